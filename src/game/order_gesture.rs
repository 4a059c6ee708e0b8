//! From a click or a drag of the order button to a move.

use bevy::prelude::*;

use super::formations::Entry;
use super::input::Gesture;
use super::view::Sight;
use crate::formation::Formation;
use crate::math;
use crate::sim::{Battlefield, Move};

/// A drag of the order button shorter than this many pixels is a wobble, and sets no facing.
const WOBBLE_PIXELS: f32 = 14.0;
const CURVE_STEP_METRES: f32 = 0.5;

/// The move that a gesture would give if it ended now.
pub(crate) fn plan_of_gesture(
    gesture: &Gesture,
    sight: &Sight,
    entry: &Entry,
    battlefield: &Battlefield,
) -> Option<Move> {
    let view = sight.view()?;
    let plan = entry.plan(battlefield.clamp(sight.pick(gesture.from())?), view.up());
    if gesture.trail.iter().all(|pixel| pixel.distance(gesture.from()) < WOBBLE_PIXELS) {
        return Some(plan);
    }
    if gesture.modifiers.freehand {
        let mut curve: Vec<Vec2> = gesture.trail.iter().map(|&pixel| battlefield.clamp(view.ground(pixel))).collect();
        curve.dedup_by(|point, kept| point.distance(*kept) < CURVE_STEP_METRES);
        // The line is stored as a formation, so it is turned to face to the left of the way it was drawn.
        let centre = math::centroid(curve.iter().copied());
        let facing = -(curve[curve.len() - 1] - curve[0]).perp().normalize_or(Vec2::Y);
        let to_local = math::rotation_between(facing, Vec2::NEG_Y);
        let formation = Formation::Curve(curve.iter().map(|&point| to_local.rotate(point - centre)).collect());
        return Some(Move {
            to: centre,
            formation,
            facing: Some(math::direction_to_bearing(facing)),
            tint: false,
            ..plan
        });
    }
    let dragged = gesture.from().distance(gesture.to()) >= WOBBLE_PIXELS;
    Some(if dragged {
        plan.facing(math::direction_to_bearing(view.ground(gesture.to()) - view.ground(gesture.from())))
    } else {
        plan
    })
}
