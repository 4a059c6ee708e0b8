//! Which of the units round a vehicle it plans round.

use super::vehicle::{Vehicle, stands};
use super::yielding::{Status, chain, may_ask, status_of};
use crate::engine::state::UnitView;
use crate::engine::time::TICKS_PER_SECOND;
use crate::path::driving::{Disc, Goal, Obstacles};

/// After standing behind a friend for this long it looks for a way round.
pub(super) const QUEUEING_TICKS: u32 = 4 * TICKS_PER_SECOND;
/// It waits longer behind a mate, who is bound the same way.
const MATE_TICKS: u32 = 10 * TICKS_PER_SECOND;
/// It hardly waits behind anyone else.
const BLOCKED_TICKS: u32 = TICKS_PER_SECOND / 2;
/// A path that it already has is tested with this share of each radius, so that a little jostling does not void it.
const LENIENT_SHARE: f32 = 0.93;

/// Whether none of the obstacles `near` it is on its path, but for those who are making way for it.
pub(super) fn is_open(vehicle: &Vehicle, near: &[UnitView]) -> bool {
    let Vehicle { state, unit, driver, .. } = *vehicle;
    let is_leaving = |other: UnitView| {
        chain(state, other).nth(1).is_some_and(|above| above.id == unit.id) && may_ask(state, unit, other)
    };
    let staying = near.iter().copied().filter(|&other| !is_leaving(other));
    let discs = staying.map(|other| Disc {
        centre: other.body.position,
        radius: other.settings.radius * LENIENT_SHARE,
        makes_way: false,
    });
    let end = vehicle.pose().after_all(&driver.path).position;
    let obstacles =
        Obstacles::new(vehicle.walls(), discs.collect(), LENIENT_SHARE * unit.settings.radius, unit.body.position, end);
    driver.held_ticks < QUEUEING_TICKS && obstacles.toll_along(vehicle.pose(), &driver.path).is_some()
}

/// Whether it plans round a unit. One that is only held up in a queue is followed instead.
pub(super) fn is_obstacle(vehicle: &Vehicle, other: UnitView) -> bool {
    let Vehicle { state, unit, driver, .. } = *vehicle;
    if chain(state, unit).any(|above| above.id == other.id) {
        return true;
    }
    if !stands(other) {
        return false;
    }
    let is_friend = other.settings.is_vehicle() && !state.map.are_enemies(other.settings, unit.settings);
    let has_no_path = state.units.drivers[other.row].as_ref().is_none_or(|driver| driver.path.is_empty());
    let is_parked = has_no_path && (status_of(state, other) == Status::Parked || chain(state, other).nth(1).is_some());
    let patience = match () {
        () if is_friend && other.assignment.order == unit.assignment.order => MATE_TICKS,
        () if is_friend => QUEUEING_TICKS,
        () => BLOCKED_TICKS,
    };
    is_parked || driver.yielding.is_some() || driver.held_ticks >= patience
}

pub(super) fn obstacles<'a>(
    vehicle: &Vehicle<'a>,
    units: impl Iterator<Item = UnitView<'a>>,
    goal: Goal,
) -> Obstacles<'a> {
    let Vehicle { state, unit, .. } = *vehicle;
    let disc = |other: UnitView| Disc {
        centre: other.body.position,
        radius: other.settings.radius,
        makes_way: may_ask(state, unit, other),
    };
    let end = if let Goal::Point { at, .. } = goal { at } else { unit.body.position };
    Obstacles::new(vehicle.walls(), units.map(disc).collect(), unit.settings.radius, unit.body.position, end)
}
