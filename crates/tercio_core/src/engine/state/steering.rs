//! What a unit wants to do in this tick, and what it has noticed of those round it.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Assignment, Unit};
use crate::engine::time::TICKS_PER_SECOND;
use crate::math;

/// Arrival speed at `d` metres is the lesser of √(`BRAKING` d) and `CREEP` d.
const BRAKING: f32 = 10.0;
const CREEP: f32 = 6.0;
/// A large unit brakes harder in proportion, as far as it is also faster than this many metres a second.
const USUAL_SPEED: f32 = 4.0;

#[inline]
fn braking_of(unit: &Unit) -> f32 {
    BRAKING * math::lesser(unit.scale(), math::greater(1.0, unit.speed * (1.0 / USUAL_SPEED)))
}

/// The most metres a second that a unit makes with some metres left to its place.
#[inline]
pub(crate) fn arrival_speed(unit: &Unit, metres: f32) -> f32 {
    (braking_of(unit) * metres).sqrt().min(CREEP * metres)
}

/// Whether [`arrival_speed`] may be under a speed. It takes no root.
#[inline]
pub(crate) fn must_brake(speed: f32, metres: f32) -> bool {
    BRAKING * metres <= speed * speed || CREEP * metres <= speed
}

/// The inverse of [`arrival_speed`].
pub(crate) fn arrival_distance(unit: &Unit, speed: f32) -> f32 {
    (speed * speed / braking_of(unit)).max(speed / CREEP)
}

/// The steering stage writes it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Steering {
    pub preferred: Vec2,
    /// The direction of its waypoint, packed for the crowd. It is zero for one who claims no right of way.
    pub course: [i16; 2],
    /// The share of its speed that the ground left it when it was last steered.
    pub ground_share: f32,
    /// From 0 to 1: it rises while the unit is held up.
    pub impatience: f32,
    /// The least distance that it has had left on this journey.
    pub least_left: f32,
    /// The ticks since [`Steering::least_left`] last fell by a stride.
    pub stuck_ticks: u16,
    /// Where it was then. A way that only gets shorter on paper is no headway.
    pub anchor: Vec2,
    /// The [`Assignment::journey`] that all this is about.
    pub journey: u16,
    /// It has reached its place, and counts as idle even if it has been pushed off it since.
    pub settled: bool,
    /// It has reached its place since this journey began, so it gives way to those who have yet to reach theirs.
    pub has_arrived: bool,
    /// It has slept since this journey began.
    pub has_slept: bool,
    pub evictions: Evictions,
    /// How long it has stood still on its place.
    pub calm_ticks: u8,
    /// It forces its preferred velocity on the crowd, as far as it is impatient. One who does is steered in every
    /// tick, so this need not be saved.
    #[serde(skip)]
    pub insists: bool,
    /// It is in a gap that is too narrow for it, and leaves through the walls. This need not be saved either.
    #[serde(skip)]
    pub is_wedged: bool,
}

/// How often in a row a unit has had to back out of its place, and when it last did.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Evictions {
    pub count: u8,
    pub last_tick: u32,
}

impl Evictions {
    /// At so many it gives up. Two whose places are past each other would drive each other out for ever.
    pub const MOST: u8 = 6;
    /// One from a passage counts as so many. In the open, those who were pushed about mostly sort themselves out.
    pub const IN_PASSAGE: u8 = 2;
    /// Those that are less than this far apart are in a row.
    const ROW_TICKS: u32 = 40 * TICKS_PER_SECOND;

    /// The count, unless the last was long ago.
    pub fn in_a_row(self, tick: u32) -> u8 {
        if tick - self.last_tick < Self::ROW_TICKS { self.count } else { 0 }
    }
}

impl Default for Steering {
    fn default() -> Self {
        Self {
            preferred: Vec2::ZERO,
            course: [0; 2],
            ground_share: 1.0,
            impatience: 0.0,
            least_left: f32::MAX,
            stuck_ticks: 0,
            anchor: Vec2::MAX,
            journey: 0,
            settled: true,
            has_arrived: false,
            has_slept: false,
            evictions: Evictions::default(),
            calm_ticks: 0,
            insists: false,
            is_wedged: false,
        }
    }
}

impl Steering {
    /// For the stages before steering, which may see a journey that it has yet to hear of.
    #[inline]
    pub fn has_settled(&self, assignment: &Assignment) -> bool {
        self.settled && self.journey == assignment.journey
    }

    /// Whether it has been on its place, for the stages that may see a journey that it has yet to hear of.
    #[inline]
    pub fn has_arrived(&self, assignment: &Assignment) -> bool {
        self.has_arrived && self.journey == assignment.journey
    }

    /// It is 0 for a journey that steering has yet to hear of.
    #[inline]
    pub fn ticks_stuck(&self, assignment: &Assignment) -> u32 {
        if self.journey == assignment.journey { self.stuck_ticks.into() } else { 0 }
    }
}

/// The crowd stage writes it, for the next tick's steering.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Surroundings {
    /// From 0 to 1: how near a stranger is coming head-on.
    pub oncoming: f32,
    pub sidestep: Sidestep,
    /// It does not yield, but has someone pinned who cannot get away. So it lets them push back.
    pub is_pinning: bool,
}

/// A move out of someone's way, which overrides the unit's own preferred velocity for a moment.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Sidestep {
    pub velocity: Vec2,
    pub ends_at_tick: u32,
    /// After that it stands for so many ticks, in case more are coming.
    pub linger_ticks: u8,
    /// There is no room at the side, so it backs away, and those behind it must too.
    pub backs_away: bool,
    /// When the first of such a line last met the one that they all back away from.
    pub cause_tick: u32,
}

impl Sidestep {
    #[inline]
    pub fn is_over(&self, tick: u32) -> bool {
        tick >= self.ends_at_tick + u32::from(self.linger_ticks)
    }

    #[inline]
    pub fn is_retreating(&self, tick: u32) -> bool {
        self.backs_away && tick < self.ends_at_tick
    }
}
