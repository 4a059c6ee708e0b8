//! Which of two vehicles goes first where their paths meet. The other stops short of its lane, so they merge into a
//! file instead of wedging side by side.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::lane::{LANE_GAP_SHARE, Lane, lane_metres};
use super::vehicle::{LOOK_TICKS, Vehicle};
use super::yielding::{Request, Status, chain, status_of};
use crate::crowd::{Crowd, STEP_SECONDS};
use crate::engine::state::{State, UnitView};
use crate::engine::time::TICKS_PER_SECOND;

const LOOK_SECONDS: f32 = LOOK_TICKS as f32 * STEP_SECONDS;
/// A vehicle stops this many of its radii short of what it waits for.
const STOPPING_RADII: f32 = 0.15;
/// Nobody keeps out of the lane of one that has stood for this long. One in front that has is asked to make way.
const STALLED_TICKS: u32 = 2 * TICKS_PER_SECOND;
/// One that goes faster than this share of its speed can be trusted to go on.
const UNDER_WAY_SHARE: f32 = 0.15;

/// Sets how far each vehicle is free to drive. Returns the requests of those who cannot get past each other.
pub(super) fn order_all(state: &mut State, crowd: &Crowd, rows: &[usize]) -> Vec<Request> {
    let movers = rows.iter().filter_map(|&row| Vehicle::in_row(state, row));
    let movers: Vec<Vehicle> = movers.filter(|vehicle| !vehicle.driver.path.is_empty()).collect();
    let lanes: FxHashMap<usize, Lane> = movers.iter().map(|vehicle| (vehicle.unit.row, Lane::of(vehicle))).collect();
    let looks = movers.par_iter().with_min_len(16).map(|vehicle| (vehicle.unit.row, look(vehicle, crowd, &lanes)));
    let mut all_requests = Vec::new();
    for (row, (free_metres, requests)) in looks.collect::<Vec<_>>() {
        if let Some(driver) = &mut state.units.drivers[row] {
            driver.free_metres = free_metres;
        }
        all_requests.extend(requests);
    }
    all_requests
}

fn look(vehicle: &Vehicle, crowd: &Crowd, lanes: &FxHashMap<usize, Lane>) -> (Option<f32>, Vec<Request>) {
    let own = &lanes[&vehicle.unit.row];
    let chassis = vehicle.chassis;
    // It need not brake yet for what is further off than this.
    let speed = (vehicle.speed().abs() + chassis.acceleration() * LOOK_SECONDS).min(chassis.speed);
    let reach = chassis.braking_metres(speed) + 2.0 * LOOK_SECONDS * speed + chassis.radius;
    let near = &own.points[..own.points.partition_point(|&(_, metres)| metres <= reach)];
    let may_meet = |other: UnitView| {
        let may_touch = |theirs: &Lane| {
            theirs.may_pass(
                own.unit.body.position,
                (chassis.radius + other.settings.radius) * (1.0 + LANE_GAP_SHARE) + reach,
            )
        };
        own.may_pass(other.body.position, chassis.radius + other.settings.radius)
            || lanes.get(&other.row).is_some_and(may_touch)
    };
    let mut free: Option<f32> = None;
    let mut requests = Vec::new();
    for other in vehicle.firm_units_within(crowd, lane_metres(vehicle) + reach + 2.0 * chassis.radius, may_meet) {
        let standing = (!lanes.contains_key(&other.row)).then(|| Lane::new(other, vec![(other.body.position, 0.0)], 0));
        let Some(theirs) = standing.as_ref().or(lanes.get(&other.row)) else { continue };
        let hit = own.hit(other);
        let is_hit = theirs.hit(own.unit).is_some();
        let is_stalled = theirs.held_ticks > STALLED_TICKS;
        let is_deadlocked =
            || is_hit && !will_miss(vehicle, own, theirs) || is_stalled && own.held_ticks > STALLED_TICKS;
        if hit.is_some() && is_deadlocked() {
            requests.push(Request { from: own.unit.id, to: other.id });
        }
        let entry = || theirs.entry_of(own.unit, near);
        let limit = match hit {
            _ if free.is_some_and(|metres| metres <= 0.0) => None,
            Some(_) if is_hit || is_stalled => hit,
            Some(_) => entry().or(hit),
            None if is_hit || is_stalled || standing.is_some() => None,
            None => entry().filter(|&entry| goes_second(vehicle.state, own, theirs, entry)),
        };
        if let Some(metres) = limit
            && metres <= reach
            && !will_miss(vehicle, own, theirs)
        {
            let metres = metres + allowance(vehicle, own, other, metres) - STOPPING_RADII * chassis.radius;
            free = Some(free.map_or(metres, |free| free.min(metres)));
        }
    }
    (free, requests)
}

/// Where neither is on the other's lane, the one that gets there first goes first, unless it is only returning.
fn goes_second(state: &State, own: &Lane, theirs: &Lane, entry: f32) -> bool {
    let way = own.direction_at(0.0) + theirs.direction_at(0.0);
    let rank = |lane: &Lane, entry: f32| {
        let is_idle = chain(state, lane.unit).last().is_some_and(|first| status_of(state, first) != Status::Travelling);
        (is_idle, entry, -lane.unit.body.position.dot(way), lane.unit.id)
    };
    own.entry_of(theirs.unit, &theirs.points).is_some_and(|their_entry| rank(own, entry) > rank(theirs, their_entry))
}

/// Whether the two pass clear of each other if one hurries and the other goes on as it does.
fn will_miss(vehicle: &Vehicle, own: &Lane, theirs: &Lane) -> bool {
    let their_speed = theirs.unit.body.velocity.length();
    if their_speed < UNDER_WAY_SHARE * theirs.unit.settings.speed || theirs.points.len() < 2 {
        return false;
    }
    let chassis = vehicle.chassis;
    let width = (chassis.radius + theirs.unit.settings.radius) * (1.0 + 2.0 * LANE_GAP_SHARE);
    let top_speed = vehicle.unit.steering.preferred.length().max(vehicle.speed().abs());
    let (mut speed, mut seconds, mut last) = (vehicle.speed().abs(), 0.0, 0.0);
    own.points[1..].iter().all(|&(point, metres)| {
        let before = speed;
        speed = (speed * speed + 2.0 * chassis.acceleration() * (metres - last)).sqrt().min(top_speed);
        seconds += 2.0 * (metres - last) / (before + speed).max(f32::MIN_POSITIVE);
        last = metres;
        point.distance(theirs.point_at(their_speed * seconds)) > width
    })
}

/// The metres by which one that drives off ahead will have moved on, even if it brakes at once.
fn allowance(vehicle: &Vehicle, own: &Lane, other: UnitView, metres: f32) -> f32 {
    let speed = other.body.velocity.dot(own.direction_at(metres)).max(0.0);
    vehicle.chassis.braking_metres(speed) + speed * LOOK_SECONDS
}
