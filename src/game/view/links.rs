//! What a link looks like, and how high a unit on one is shown.

use bevy::prelude::*;

use crate::engine::{State, UnitView, seconds_of};

/// A link that is quicker than this many metres a second is a portal, and one longer than so many a ferry.
const PORTAL_SPEED: f32 = 20.0;
pub(crate) const LONGEST_LADDER: f32 = 14.0;
/// Ladders meet this many metres above a wall's foot.
const STILE_HEIGHT: f32 = 3.0;

/// The simulation knows only links. This tells them apart by their length and speed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Look {
    Ladder,
    Ferry,
    Portal,
}

impl Look {
    pub fn of(from: Vec2, to: Vec2, seconds: f32) -> Self {
        match from.distance(to) {
            metres if metres >= PORTAL_SPEED * seconds => Self::Portal,
            metres if metres > LONGEST_LADDER => Self::Ferry,
            _ => Self::Ladder,
        }
    }
}

/// How far a ladder's middle is above the line between its ends. Over a wall it is two that meet at the top.
pub(crate) fn arch_of(state: &State, from: Vec2, to: Vec2) -> f32 {
    if state.grid().is_clear(from, to, 0.0) { 0.0 } else { STILE_HEIGHT }
}

/// The height at which a unit is shown at a point.
#[inline]
pub(crate) fn shown_height(state: &State, unit: UnitView, point: Vec2) -> f32 {
    let height = state.height_of(unit, point);
    let ride = if unit.is_restrained() { state.ride_of(unit.id) } else { None };
    match ride {
        Some(ride) if Look::of(ride.from, ride.to, seconds_of(ride.ticks) as f32) == Look::Ladder => {
            let share = (point.distance(ride.from) / ride.from.distance(ride.to).max(1e-3)).min(1.0);
            height + arch_of(state, ride.from, ride.to) * (1.0 - (2.0 * share - 1.0).abs())
        }
        _ => height,
    }
}
