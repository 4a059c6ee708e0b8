//! Which of two vehicles goes first where their paths meet. The other stops short of its lane, so they merge into a
//! file instead of wedging side by side.

use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::vehicle::Vehicle;
use super::yielding::{Errand, Request, chain, errand_of};
use crate::crowd::{Crowd, STEP_SECONDS};
use crate::engine::state::{State, UnitView};
use crate::engine::time::TICKS_PER_SECOND;

/// A lane is the next so many seconds of a path, and so many of the vehicle's radii.
const LANE_SECONDS: f32 = 1.5;
const LANE_RADII: f32 = 2.0;
/// Two lanes meet if the gap between them is under this share of their radii.
const LANE_GAP_SHARE: f32 = 0.05;
/// A lane may reach this many metres into a unit and still pass it.
const GRAZE: f32 = 0.015;
/// A vehicle stops this many of its radii short of what it waits for.
const STOPPING_RADII: f32 = 0.15;
/// Nobody keeps out of the lane of one that has stood for this long. One in front that has is asked to make way.
const STALLED_TICKS: u32 = 2 * TICKS_PER_SECOND;
/// One that goes faster than this share of its speed can be trusted to go on.
const UNDER_WAY_SHARE: f32 = 0.15;

/// The next stretch of a unit's path. That of one who has none is a point.
struct Lane<'a> {
    unit: UnitView<'a>,
    /// Each has the metres to it.
    points: Vec<(Vec2, f32)>,
    held_ticks: u32,
}

/// Sets how far each vehicle is free to drive. Returns the requests of those who cannot get past each other.
pub(super) fn order_all(state: &mut State, crowd: &Crowd, rows: &[usize]) -> Vec<Request> {
    let movers = rows.iter().filter_map(|&row| Vehicle::in_row(state, row));
    let movers: Vec<Vehicle> = movers.filter(|vehicle| !vehicle.driver.path.is_empty()).collect();
    let lane_of = |vehicle: &Vehicle<'_>| vehicle.points_ahead(lane_metres(vehicle));
    let lanes: FxHashMap<usize, Lane> = movers
        .iter()
        .map(|vehicle| {
            (
                vehicle.unit.row,
                Lane { unit: vehicle.unit, points: lane_of(vehicle), held_ticks: vehicle.driver.held_ticks },
            )
        })
        .collect();
    let looks: Vec<_> =
        movers.par_iter().with_min_len(16).map(|vehicle| (vehicle.unit.row, look(vehicle, crowd, &lanes))).collect();
    let mut all_requests = Vec::new();
    for (row, (free_metres, requests)) in looks {
        if let Some(driver) = &mut state.units.drivers[row] {
            driver.free_metres = free_metres;
        }
        all_requests.extend(requests);
    }
    all_requests
}

fn lane_metres(vehicle: &Vehicle) -> f32 {
    LANE_SECONDS * vehicle.chassis.speed + LANE_RADII * vehicle.chassis.radius
}

fn look(vehicle: &Vehicle, crowd: &Crowd, lanes: &FxHashMap<usize, Lane>) -> (Option<f32>, Vec<Request>) {
    let own = &lanes[&vehicle.unit.row];
    let mut limits = Vec::new();
    let mut requests = Vec::new();
    for other in vehicle.firm_units_within(crowd, 2.0 * lane_metres(vehicle)) {
        let point = || Lane { unit: other, points: vec![(other.body.position, 0.0)], held_ticks: 0 };
        let standing = (!lanes.contains_key(&other.row)).then(point);
        let Some(theirs) = standing.as_ref().or(lanes.get(&other.row)) else { continue };
        let hit = own.hit(other);
        let is_hit = theirs.hit(own.unit).is_some();
        let is_stalled = theirs.held_ticks > STALLED_TICKS;
        let limit = match hit {
            Some(_) if is_hit || is_stalled => hit,
            Some(_) => own.entry(theirs).or(hit),
            None if is_hit || is_stalled || standing.is_some() => None,
            None => own.entry(theirs).filter(|&entry| goes_second(vehicle.state, own, theirs, entry)),
        };
        if hit.is_some() && (is_hit && !will_miss(vehicle, own, theirs) || is_stalled && own.held_ticks > STALLED_TICKS)
        {
            requests.push(Request { from: own.unit.id, to: other.id });
        }
        if let Some(metres) = limit.filter(|_| !will_miss(vehicle, own, theirs)) {
            limits.push(metres + allowance(vehicle, own, other, metres) - STOPPING_RADII * vehicle.chassis.radius);
        }
    }
    (limits.into_iter().reduce(f32::min), requests)
}

/// Where neither is on the other's lane, the one that gets there first goes first, unless it is only returning.
fn goes_second(state: &State, own: &Lane, theirs: &Lane, entry: f32) -> bool {
    let way = own.direction_at(0.0) + theirs.direction_at(0.0);
    let rank = |lane: &Lane, entry: f32| {
        let is_idle = chain(state, lane.unit).last().is_some_and(|first| errand_of(state, first) != Errand::Travelling);
        (is_idle, entry, -lane.unit.body.position.dot(way), lane.unit.id)
    };
    theirs.entry(own).is_some_and(|their_entry| rank(own, entry) > rank(theirs, their_entry))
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
    vehicle.chassis.braking_metres(speed) + speed * STEP_SECONDS * super::LOOK_TICKS as f32
}

impl Lane<'_> {
    /// The metres to the last point before the first that passes a test.
    fn last_before(&self, test: impl Fn(Vec2) -> bool) -> Option<f32> {
        self.points.iter().position(|&(point, _)| test(point)).map(|index| self.points[index.saturating_sub(1)].1)
    }

    /// The metres after which it would run into a unit that stood still.
    fn hit(&self, other: UnitView) -> Option<f32> {
        let centre = other.body.position;
        let width = (self.unit.settings.radius + other.settings.radius).min(centre.distance(self.points[0].0)) - GRAZE;
        self.last_before(|point| point.distance(centre) < width)
    }

    /// The metres after which it would be on another lane.
    fn entry(&self, other: &Self) -> Option<f32> {
        let width = (self.unit.settings.radius + other.unit.settings.radius) * (1.0 + LANE_GAP_SHARE);
        self.last_before(|point| other.points.iter().any(|&(theirs, _)| point.distance_squared(theirs) < width * width))
    }

    /// The two points that some metres lie between, or the last two.
    fn leg_at(&self, metres: f32) -> [(Vec2, f32); 2] {
        let next = self.points.partition_point(|&(_, along)| along <= metres).min(self.points.len() - 1);
        [self.points[next.saturating_sub(1)], self.points[next]]
    }

    fn direction_at(&self, metres: f32) -> Vec2 {
        let [(from, _), (to, _)] = self.leg_at(metres);
        (to - from).normalize_or_zero()
    }

    fn point_at(&self, metres: f32) -> Vec2 {
        let [(from, along), (to, _)] = self.leg_at(metres);
        from.move_towards(to, metres - along)
    }
}
