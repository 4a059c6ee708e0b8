//! Who makes way for whom. One that makes way takes on the precedence of the one that asked, so it can ask others in
//! turn, and no ring of units waits for itself.

use std::cmp::Reverse;

use glam::Vec2;

use super::vehicle::{LOOK_TICKS, Vehicle, stands, way_ahead};
use crate::crowd::Crowd;
use crate::engine::movement::agent::is_following;
use crate::engine::state::{Driver, PathKind, Sidestep, State, UnitId, UnitView, Yielding};
use crate::engine::time::TICKS_PER_SECOND;
use crate::path::driving::Swath;

/// A vehicle leaves this share of its radius between itself and the way that it clears.
const VERGE_RADII: f32 = 0.3;
/// It clears this many seconds of a walker's way.
const WALKING_SECONDS: f32 = 2.5;
/// A traveller goes on this long after the other has passed, and one that was parked waits in case more are coming.
const TRAVELLER_LINGER_TICKS: u32 = TICKS_PER_SECOND / 5;
const PARKED_LINGER_TICKS: u32 = TICKS_PER_SECOND;
/// Nobody keeps clear for one that has not moved for this long.
const STALLED_TICKS: u32 = 8 * TICKS_PER_SECOND;
/// A vehicle leaves its place so many times in a row for those who are only parking.
const MAX_EVICTIONS: u8 = 2;
/// So many units make way one for another at most.
const MAX_CHAIN: usize = 64;

/// One unit wants a vehicle out of its way.
#[derive(Debug, Clone, Copy)]
pub(in crate::engine::movement) struct Request {
    pub from: UnitId,
    pub to: UnitId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Travelling,
    /// It is on its way back to a place that it had reached.
    Returning,
    Parked,
}

pub(super) fn status_of(state: &State, unit: UnitView) -> Status {
    let driver = state.units.drivers[unit.row].as_deref();
    let is_there = unit.steering.settled && driver.is_none_or(|driver| driver.path.is_empty());
    match () {
        () if unit.is_restrained() => Status::Parked,
        () if is_there || unit.follower.waiting || driver.is_some_and(Driver::is_at_a_loss) => Status::Parked,
        () if unit.steering.has_arrived => Status::Returning,
        () => Status::Travelling,
    }
}

/// The least goes first.
fn precedence(state: &State, unit: UnitView) -> impl Ord + use<> {
    let left = unit.follower.distance_left(unit.body.position, unit.assignment.place.spot);
    let serial = state.orders[unit.assignment.order].serial;
    (status_of(state, unit), unit.settings.yields, Reverse(unit.settings.priority), serial, left.to_bits(), unit.id)
}

fn yielding_of(state: &State, unit: UnitView) -> Option<Yielding> {
    state.units.drivers[unit.row].as_ref()?.yielding
}

/// A unit, the one that it makes way for, and so on.
pub(super) fn chain<'a>(state: &'a State, unit: UnitView<'a>) -> impl Iterator<Item = UnitView<'a>> {
    std::iter::successors(Some(unit), |&unit| state.units.get(yielding_of(state, unit)?.to)).take(MAX_CHAIN)
}

/// Whether another unit is a vehicle that would make way for a unit.
pub(super) fn may_ask(state: &State, unit: UnitView, other: UnitView) -> bool {
    let driver = state.units.drivers[other.row].as_deref();
    let is_boxed_in = driver.is_some_and(|driver| driver.yielding.is_some() && driver.is_at_a_loss());
    let policy = &state.orders[other.assignment.order].policy;
    let is_able = other.settings.is_vehicle() && !is_boxed_in && !other.is_restrained();
    let is_willing = (other.settings.yields || policy.escorts)
        && !policy.holds
        && !state.map.are_enemies(other.settings, unit.settings);
    if !is_able || !is_willing || chain(state, unit).any(|above| above.id == other.id) {
        return false;
    }
    let [first, second] = [unit, other].map(|unit| chain(state, unit).last().unwrap_or(unit));
    // Mates that shunt each other off their places would never all be parked. Round a target any place will do.
    let most_evictions = if policy.approach.is_some() { 0 } else { MAX_EVICTIONS };
    let has_had_enough = other.steering.has_arrived && other.steering.evictions.in_a_row(state.tick) >= most_evictions;
    let is_parking = first.assignment.order == other.assignment.order || first.steering.has_arrived;
    match () {
        () if is_following(state, second, first) => true,
        () if has_had_enough && is_parking && second.id == other.id => false,
        () if first.id == second.id => true,
        () if is_following(state, first, second) => false,
        // A walker plans round all parked vehicles but escorts.
        () if first.settings.gives_way() => policy.escorts && status_of(state, second) == Status::Parked,
        () => precedence(state, first) < precedence(state, second),
    }
}

pub(in crate::engine::movement) fn ask(state: &mut State, requests: Vec<Request>) {
    for Request { from, to } in requests {
        let Some((unit, other)) = state.units.get(from).zip(state.units.get(to)) else { continue };
        let driver = state.units.drivers[other.row].as_deref();
        // One that is on its way out of a lane finishes that first.
        let is_busy = driver
            .is_some_and(|driver| driver.yielding.is_some_and(|known| known.to == from || !driver.path.is_empty()));
        if is_busy || !may_ask(state, unit, other) {
            continue;
        }
        let (row, until_tick) = (other.row, state.tick + PARKED_LINGER_TICKS);
        let yielding = Some(Yielding { to: from, from: other.body.position, until_tick });
        state.units.drivers[row] = Some(Box::new(Driver { yielding, ..Driver::default() }));
        keep_from_its_place(state, row);
    }
}

/// Tells steering that it is out of someone's way on purpose.
fn keep_from_its_place(state: &mut State, row: usize) {
    let ends_at_tick = state.tick + 1 + LOOK_TICKS;
    state.units.step_aside(row, Sidestep { ends_at_tick, ..Sidestep::default() });
}

/// The ground that a unit is about to cover. A path that is only a stage goes straight on.
pub(super) fn swath_of(state: &State, unit: UnitView) -> Swath {
    let radius = unit.settings.radius;
    let Some(vehicle) = Vehicle::in_row(state, unit.row) else {
        return Swath::new(&way_ahead(state, unit.row, WALKING_SECONDS * unit.settings.speed), radius);
    };
    let mut line = way_ahead(state, unit.row, f32::MAX);
    if let [.., before, last] = line[..]
        && vehicle.driver.yielding.is_none()
        && vehicle.driver.kind != PathKind::Failure
    {
        line.push(
            last + (last - before).normalize_or_zero() * last.distance(vehicle.driver.goal).min(vehicle.horizon()),
        );
    }
    Swath::new(&line, radius)
}

/// The metres that a vehicle's centre keeps from a swath that it has cleared.
pub(super) fn verge(vehicle: &Vehicle) -> f32 {
    (1.0 + VERGE_RADII) * vehicle.chassis.radius
}

/// Lets the vehicles go on that are no longer in anyone's way.
pub(super) fn review(state: &mut State, crowd: &Crowd, rows: &[usize]) {
    for &row in rows {
        let Some(vehicle) = Vehicle::in_row(state, row) else { continue };
        let Some(yielding) = vehicle.driver.yielding else { continue };
        let renewed = renewed(&vehicle, crowd, yielding).or((state.tick < yielding.until_tick).then_some(yielding));
        let Some(driver) = &mut state.units.drivers[row] else { continue };
        if renewed.is_some() {
            driver.yielding = renewed;
            keep_from_its_place(state, row);
        } else {
            **driver = Driver::default();
        }
    }
}

/// Whom it still keeps clear for: the one that asked, or the next to come by.
fn renewed(vehicle: &Vehicle, crowd: &Crowd, yielding: Yielding) -> Option<Yielding> {
    let Vehicle { state, unit, .. } = *vehicle;
    let needs_room = |other: UnitView, points: &[Vec2]| {
        let held_ticks = state.units.drivers[other.row]
            .as_ref()
            .map_or(other.steering.stuck_ticks.into(), |driver| driver.held_ticks);
        let is_moving = held_ticks < STALLED_TICKS && status_of(state, other) != Status::Parked;
        is_moving && {
            let swath = swath_of(state, other);
            points.iter().any(|&point| swath.distance(point) < vehicle.chassis.radius)
        }
    };
    let still_passes = |other: &UnitView| {
        yielding_of(state, *other).is_some() || needs_room(*other, &[yielding.from, unit.body.position])
    };
    let comes_next = |other: &UnitView| {
        let is_ahead = yielding_of(state, *other).is_none() && precedence(state, *other) < precedence(state, unit);
        let is_mate = other.assignment.order == unit.assignment.order && !unit.steering.has_arrived;
        is_ahead
            && !is_mate
            && !state.map.are_enemies(other.settings, unit.settings)
            && !is_following(state, *other, unit)
            && needs_room(*other, &[yielding.from])
    };
    let next =
        || vehicle.firm_units_within(crowd, vehicle.horizon(), |other| !stands(other)).into_iter().find(comes_next);
    let other = state.units.get(yielding.to).filter(still_passes).or_else(next)?;
    let linger_ticks = if unit.steering.has_arrived { PARKED_LINGER_TICKS } else { TRAVELLER_LINGER_TICKS };
    Some(Yielding { to: other.id, until_tick: state.tick + linger_ticks, ..yielding })
}
