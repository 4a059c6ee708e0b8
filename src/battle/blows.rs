//! How hard a blow falls.

use bevy::prelude::*;

use super::{Arm, Arms};

/// A blow is from the front within 60 degrees of it, and from behind within 45 of that. These are the cosines.
const FRONT: f32 = 0.5;
const REAR: f32 = -0.707;
/// How many times as hard an arm strikes the one that it beats, and the one that beats it.
const AGAINST_PREY: f32 = 3.0;
const AGAINST_BANE: f32 = 0.25;
/// Shot is as weak as that against anyone who is within this distance.
const HAND_TO_HAND: f32 = 2.5;
/// A slope steeper than this rise counts for no more.
const STEEPEST_RISE: f32 = 0.4;
const RISE_WEIGHT: f32 = 1.5;

/// One side of a blow.
pub(super) struct Stance<'a> {
    pub arms: &'a Arms,
    pub position: Vec2,
    /// The way that its formation faces. One that faces all ways has none.
    pub front: Option<Vec2>,
    pub height: f32,
    /// The share of its speed that its kind of ground leaves it.
    pub going: f32,
}

impl Stance<'_> {
    /// 0 for a point in front, 1 for one at the side and 2 for one behind.
    pub fn quarter_of(&self, point: Vec2) -> f32 {
        let cosine = self.front.map_or(1.0, |front| front.dot((point - self.position).normalize_or(front)));
        f32::from(cosine < FRONT) + f32::from(cosine < REAR)
    }
}

pub(super) fn damage(from: &Stance, to: &Stance) -> f32 {
    let distance = from.position.distance(to.position).max(f32::EPSILON);
    let quarter = to.quarter_of(from.position);
    let by_arms = match (from.arms.arm, to.arms.arm) {
        (Some(Arm::Pike), Some(Arm::Horse)) if from.quarter_of(to.position) == 0.0 => AGAINST_PREY,
        (Some(Arm::Horse), Some(Arm::Pike)) if quarter == 0.0 => AGAINST_BANE,
        (Some(Arm::Horse), Some(Arm::Shot)) => AGAINST_PREY,
        (Some(Arm::Shot), Some(Arm::Horse)) => AGAINST_BANE,
        (Some(Arm::Shot), _) if distance < HAND_TO_HAND => AGAINST_BANE,
        _ => 1.0,
    };
    let rise = ((from.height - to.height) / distance).clamp(-STEEPEST_RISE, STEEPEST_RISE);
    let by_ground = (1.0 + RISE_WEIGHT * rise) * from.going.min(1.0);
    from.arms.damage * by_arms * (1.0 + to.arms.flank * quarter) * (1.0 + from.arms.footing * (by_ground - 1.0))
}
