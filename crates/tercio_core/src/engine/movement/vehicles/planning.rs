//! Keeps each vehicle's path up to date. Mostly an arc and a line will do. Where they do not, it searches, and keeps to
//! what it found.

use glam::Vec2;
use rayon::prelude::*;

use super::vehicle::{Vehicle, stands};
use super::yielding::{self, Errand, Request, chain, errand_of, may_ask};
use crate::crowd::Crowd;
use crate::engine::paths::route_ahead;
use crate::engine::state::{Driver, REACHED_METRES, Source, State, UnitView};
use crate::engine::time::TICKS_PER_SECOND;
use crate::math;
use crate::path::driving::{Disc, Goal, Obstacles, Plan, Planner, Stretch, Swath};

/// So many vehicles search in one tick, those who have waited longest first.
const SEARCHES_PER_TICK: usize = 8;
/// A vehicle waits this long between two searches, and longer after one that failed.
const SEARCH_TICKS: u32 = TICKS_PER_SECOND / 3;
const FAILED_SEARCH_TICKS: u32 = 3 * TICKS_PER_SECOND / 2;
/// It searches for its next stage when this share of its horizon is left.
const STAGE_SHARE: f32 = 0.6;
/// A goal that has moved by less than this share of the way to it is the same.
const SAME_GOAL_SHARE: f32 = 0.15;
/// It aims up to so many horizons ahead, to get beyond parked vehicles.
const MAX_HORIZONS: f32 = 3.0;
/// An aim is among them within this many of its radii of one.
const AMONG_RADII: f32 = 2.5;
/// After standing behind a friend for this long it looks for a way round, and sooner behind anyone else.
const QUEUEING_TICKS: u32 = 4 * TICKS_PER_SECOND;
const BLOCKED_TICKS: u32 = TICKS_PER_SECOND / 2;
/// One that a game steers is bound for a point this many metres off.
const STEERED_METRES: f32 = 100.0;

enum Decision {
    Keep,
    Take(Vec<Stretch>),
    Search,
}

/// Returns the requests to those who are on the new paths.
pub(super) fn plan_all(state: &mut State, crowd: &Crowd, rows: &[usize], looks: bool) -> Vec<Request> {
    let decide = |&row: &usize| {
        let vehicle = Vehicle::in_row(state, row)?;
        let is_due = looks || vehicle.driver.yielding.is_none() && !has_same_goal(&vehicle);
        is_due.then(|| (row, goal_of(&vehicle), decide(&vehicle, crowd)))
    };
    let decisions: Vec<_> = rows.par_iter().with_min_len(16).filter_map(decide).collect();
    let mut searchers = Vec::new();
    for (row, goal, decision) in decisions {
        let Some(driver) = &mut state.units.drivers[row] else { continue };
        match decision {
            Decision::Keep => {}
            Decision::Take(path) => take(driver, path, Source::Direct, goal),
            Decision::Search if driver.next_search_tick <= state.tick => searchers.push((driver.next_search_tick, row)),
            Decision::Search => {}
        }
    }
    searchers.sort_unstable();
    searchers.truncate(SEARCHES_PER_TICK);
    let search = |&(_, row): &(u32, usize)| {
        let vehicle = Vehicle::in_row(state, row)?;
        Some((row, goal_of(&vehicle), search(&vehicle, crowd)))
    };
    let found: Vec<_> = searchers.par_iter().filter_map(search).collect();
    let mut all_requests = Vec::new();
    for (row, goal, (path, source, requests)) in found {
        let Some(driver) = &mut state.units.drivers[row] else { continue };
        take(driver, path, source, goal);
        let has_failed = source == Source::Failure || driver.held_ticks > QUEUEING_TICKS;
        driver.next_search_tick = state.tick + if has_failed { FAILED_SEARCH_TICKS } else { SEARCH_TICKS };
        all_requests.extend(requests);
    }
    all_requests
}

fn take(driver: &mut Driver, path: Vec<Stretch>, source: Source, goal: Vec2) {
    driver.path = path;
    driver.source = source;
    driver.goal = goal;
}

/// The way that a game steers it, if it has no place to go to.
fn course_of(vehicle: &Vehicle) -> Option<Vec2> {
    let UnitView { assignment, .. } = vehicle.unit;
    let steered = assignment.steered.map(|share| Vec2::from(share.map(f32::from)));
    steered.or(vehicle.state.orders[assignment.order].policy.drive).map(Vec2::normalize_or_zero)
}

/// The end of its way.
fn goal_of(vehicle: &Vehicle) -> Vec2 {
    let UnitView { body, assignment, .. } = vehicle.unit;
    course_of(vehicle).map_or(assignment.place.spot, |course| body.position + course * STEERED_METRES)
}

fn has_same_goal(vehicle: &Vehicle) -> bool {
    let goal = goal_of(vehicle);
    vehicle.driver.goal.distance(goal) <= SAME_GOAL_SHARE * goal.distance(vehicle.unit.body.position)
}

fn has_nowhere_to_go(vehicle: &Vehicle) -> bool {
    let UnitView { body, assignment, follower, .. } = vehicle.unit;
    match course_of(vehicle) {
        Some(course) => course == Vec2::ZERO,
        None => follower.waiting || assignment.place.is_loose() || body.position.distance(assignment.place.spot) < REACHED_METRES,
    }
}

fn decide(vehicle: &Vehicle, crowd: &Crowd) -> Decision {
    let Vehicle { driver, unit, .. } = *vehicle;
    let near = || vehicle.firm_units_within(crowd, vehicle.horizon() + 2.0 * vehicle.chassis.radius);
    if driver.yielding.is_some() {
        let swaths = swaths_to_clear(vehicle);
        let end = vehicle.pose().after_all(&driver.path).position;
        let is_clear = Goal::ClearOf { swaths: &swaths, metres: vehicle.chassis.radius }.is_cleared_at(end);
        let is_rolling_on = driver.path.is_empty() && !stands(unit);
        return if is_clear && !is_rolling_on && is_open(vehicle, &near()) { Decision::Keep } else { Decision::Search };
    }
    if has_nowhere_to_go(vehicle) {
        let is_pulling_up = !unit.follower.waiting && has_same_goal(vehicle) && driver.source != Source::Failure;
        return if is_pulling_up && !unit.assignment.place.is_loose() { Decision::Keep } else { Decision::Take(Vec::new()) };
    }
    let near = near();
    let left: f32 = driver.path.iter().map(|stretch| stretch.metres.abs()).sum();
    let lasts = match driver.source {
        Source::Direct => false,
        Source::Stage => driver.is_manoeuvring() && left > vehicle.chassis.radius || left > STAGE_SHARE * vehicle.horizon(),
        Source::Whole | Source::Failure => !driver.path.is_empty(),
    };
    let keeps = lasts && has_same_goal(vehicle) && is_open(vehicle, &near);
    if keeps && driver.is_manoeuvring() {
        return Decision::Keep;
    }
    let goal = aim(vehicle, vehicle.horizon());
    let obstacles = obstacles(vehicle, near.iter().copied().filter(|&other| is_obstacle(vehicle, other)), goal);
    match planner(vehicle, &obstacles, goal).direct() {
        Some(path) if driver.held_ticks < QUEUEING_TICKS || !keeps => Decision::Take(path),
        _ if keeps => Decision::Keep,
        // Its route is still being found.
        _ if !unit.follower.is_sure && course_of(vehicle).is_none() => Decision::Take(Vec::new()),
        _ => Decision::Search,
    }
}

/// Whether nothing is on its path but those who are making way for it.
fn is_open(vehicle: &Vehicle, near: &[UnitView]) -> bool {
    let Vehicle { state, unit, driver, .. } = *vehicle;
    let is_leaving = |other: UnitView| chain(state, other).nth(1).is_some_and(|above| above.id == unit.id) && may_ask(state, unit, other);
    let staying = near.iter().copied().filter(|&other| is_obstacle(vehicle, other) && !is_leaving(other));
    let discs = staying.map(|other| Disc { centre: other.body.position, radius: other.settings.radius * 0.9, makes_way: false });
    let end = vehicle.pose().after_all(&driver.path).position;
    let obstacles = Obstacles::new(vehicle.walls(), discs.collect(), 0.95 * unit.settings.radius, unit.body.position, end);
    driver.held_ticks < QUEUEING_TICKS && obstacles.toll_along(vehicle.pose(), &driver.path).is_some()
}

/// Whether it plans round a unit. One that is only held up in a queue is followed instead.
fn is_obstacle(vehicle: &Vehicle, other: UnitView) -> bool {
    let Vehicle { state, unit, driver, .. } = *vehicle;
    if chain(state, unit).any(|above| above.id == other.id) {
        return true;
    }
    let is_friend = other.settings.is_vehicle() && !other.settings.is_enemy_of(unit.settings);
    let has_no_path = state.units.drivers[other.row].as_ref().is_none_or(|driver| driver.path.is_empty());
    let is_parked = has_no_path && (errand_of(state, other) == Errand::Parked || chain(state, other).nth(1).is_some());
    let patience = if is_friend { QUEUEING_TICKS } else { BLOCKED_TICKS };
    stands(other) && (is_parked || driver.yielding.is_some() || driver.held_ticks >= patience)
}

fn obstacles<'a>(vehicle: &Vehicle<'a>, units: impl Iterator<Item = UnitView<'a>>, goal: Goal) -> Obstacles<'a> {
    let Vehicle { state, unit, .. } = *vehicle;
    let disc = |other: UnitView| Disc { centre: other.body.position, radius: other.settings.radius, makes_way: may_ask(state, unit, other) };
    let end = if let Goal::Point { at, .. } = goal { at } else { unit.body.position };
    Obstacles::new(vehicle.walls(), units.map(disc).collect(), unit.settings.radius, unit.body.position, end)
}

fn planner<'a>(vehicle: &Vehicle, obstacles: &'a Obstacles, goal: Goal<'a>) -> Planner<'a> {
    Planner { chassis: vehicle.chassis, obstacles, start: vehicle.pose(), speed: vehicle.speed(), goal }
}

fn swaths_to_clear(vehicle: &Vehicle) -> Vec<Swath> {
    chain(vehicle.state, vehicle.unit).skip(1).map(|other| yielding::swath_of(vehicle.state, other)).collect()
}

/// The point that is some metres along its way, or the end of that.
fn aim(vehicle: &Vehicle, metres: f32) -> Goal<'static> {
    let Vehicle { state, unit, .. } = *vehicle;
    let (position, radius, spot) = (unit.body.position, unit.settings.radius, unit.assignment.place.spot);
    if let Some(course) = course_of(vehicle) {
        let free = vehicle.walls().sweep(position, course, metres, radius / 2.0);
        let at = vehicle.walls().push_out(position + course * free, radius);
        return Goal::Point { at, onward: course, beyond: if free < metres { 0.0 } else { STEERED_METRES } };
    }
    let mut line = route_ahead(state, unit.row, metres);
    // A way that leads back to a corner which it has swung wide of ends too near to steer by.
    let is_near = |end: Vec2| end.distance(position) < metres / 2.0 && state.map.view(unit.settings).sees(position, end);
    if line.last().is_some_and(|&end| is_near(end)) {
        line = route_ahead(state, unit.row, 2.0 * metres);
    }
    let length = math::length_through(line.iter().copied());
    let [before, last] = [line[line.len() - 2], line[line.len() - 1]];
    if length + last.distance(spot) < metres + 2.0 * radius || length < metres - radius && last.distance(spot) < metres {
        return Goal::Point { at: spot, onward: Vec2::X, beyond: 0.0 };
    }
    let beyond = (unit.follower.distance_left(position, spot) - length).max(last.distance(spot));
    Goal::Point { at: vehicle.walls().push_out(last, radius), onward: (last - before).normalize_or(Vec2::X), beyond }
}

fn search(vehicle: &Vehicle, crowd: &Crowd) -> (Vec<Stretch>, Source, Vec<Request>) {
    let Vehicle { unit, driver, .. } = *vehicle;
    let radius = unit.settings.radius;
    let mut near = vehicle.firm_units_within(crowd, (MAX_HORIZONS + 1.0) * vehicle.horizon());
    near.retain(|&other| is_obstacle(vehicle, other));
    let swaths = swaths_to_clear(vehicle);
    let gap = |other: &UnitView, point: Vec2| other.body.position.distance(point) - other.settings.radius;
    let goal = if driver.yielding.is_some() {
        Goal::ClearOf { swaths: &swaths, metres: yielding::verge(vehicle) }
    } else {
        let is_free = |goal: &Goal| match *goal {
            Goal::Point { at, beyond, .. } => beyond == 0.0 || near.iter().all(|other| gap(other, at) > AMONG_RADII * radius),
            Goal::ClearOf { .. } => true,
        };
        let distances = (0..).map(|step| vehicle.horizon() + 2.0 * radius * step as f32);
        let mut aims = distances.take_while(|&metres| metres < MAX_HORIZONS * vehicle.horizon()).map(|metres| aim(vehicle, metres));
        aims.find(is_free).unwrap_or_else(|| aim(vehicle, vehicle.horizon()))
    };
    let obstacles = obstacles(vehicle, near.iter().copied(), goal);
    let Plan { path, reaches_goal } = planner(vehicle, &obstacles, goal).search();
    let source = match goal {
        _ if !reaches_goal => Source::Failure,
        Goal::Point { beyond, .. } if beyond > 0.0 => Source::Stage,
        _ => Source::Whole,
    };
    if std::env::var_os("DBG").is_some() { eprintln!("{:.1} u{} {:?} at {:.1} h {:.2} y {:?} leg {:?} goal {:.1?} held {} {:.1?}", vehicle.state.tick as f32 / 30.0, unit.id.0, source, unit.body.position, unit.body.heading, driver.yielding.map(|y| y.to.0), unit.follower.leg, if driver.yielding.is_some() { None } else { Some(goal) }, driver.held_ticks, path.iter().map(|s| (s.metres, s.turn)).collect::<Vec<_>>()); } // DBG
    let points: Vec<Vec2> = vehicle.pose().along(&path, radius / 4.0).map(|(point, _)| point).collect();
    let is_on_path = |other: &&UnitView| {
        let least = radius.min(gap(other, unit.body.position) - 0.01);
        points.iter().any(|&point| gap(other, point) < least)
    };
    let requests = near.iter().filter(is_on_path).map(|other| Request { from: unit.id, to: other.id }).collect();
    (path, source, requests)
}
