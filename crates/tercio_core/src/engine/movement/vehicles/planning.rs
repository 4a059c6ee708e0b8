//! Keeps each vehicle's path up to date. Mostly an arc and a line will do. Where they do not, it searches, and keeps to
//! what it found.

use glam::Vec2;
use rayon::prelude::*;

use super::aim::{aim, course_of, goal_of, has_nowhere_to_go, has_same_goal};
use super::sighting::{QUEUEING_TICKS, is_obstacle, is_open, obstacles};
use super::vehicle::{LOOK_TICKS, Vehicle, stands};
use super::yielding::{self, Request, chain};
use crate::crowd::Crowd;
use crate::engine::state::{Driver, PathKind, State, UnitView};
use crate::engine::time::{TICKS_PER_SECOND, is_due};
use crate::path::driving::{Goal, Obstacles, Plan, Planner, Stretch, Swath};

/// A vehicle goes over the path that it has once in this many ticks.
const PLANNING_TICKS: u32 = 2 * LOOK_TICKS;
/// Vehicles search in batches of so many, those who have waited longest first, until a tick has had so many poses.
const BATCH_SEARCHES: usize = 4;
const POSES_PER_TICK: usize = 1_200;
/// Setting a search up takes about as long as this many poses.
const SETUP_POSES: usize = 100;
/// A vehicle waits this long between two searches, and longer after one that failed.
const SEARCH_TICKS: u32 = TICKS_PER_SECOND / 3;
const FAILED_SEARCH_TICKS: u32 = 3 * TICKS_PER_SECOND / 2;
/// It searches for its next stage when this share of its horizon is left.
const STAGE_SHARE: f32 = 0.6;
/// It aims up to so many horizons ahead, to get beyond parked vehicles.
const MAX_HORIZONS: f32 = 3.0;
/// An aim is among them within this many of its radii of one.
const AMONG_RADII: f32 = 2.5;
/// A path that comes only this many metres nearer to a unit than it is leads away from it.
const ROUNDING: f32 = 0.01;

enum Decision {
    Keep,
    Take(Vec<Stretch>),
    Search,
}

struct Found {
    path: Vec<Stretch>,
    kind: PathKind,
    goal: Vec2,
    /// To those who are on the path.
    requests: Vec<Request>,
    expansions: usize,
}

/// Returns the requests to those who are on the new paths.
pub(super) fn plan_all(state: &mut State, crowd: &Crowd, rows: &[usize]) -> Vec<Request> {
    let decide = |&row: &usize| {
        let vehicle = Vehicle::in_row(state, row)?;
        let looks = is_due(state.tick, vehicle.unit.id.0, PLANNING_TICKS);
        let needs_path = vehicle.driver.path.is_empty() && is_due(state.tick, vehicle.unit.id.0, LOOK_TICKS);
        let is_due = looks || needs_path || vehicle.driver.yielding.is_none() && !has_same_goal(&vehicle);
        is_due.then(|| (row, goal_of(&vehicle), decide(&vehicle, crowd)))
    };
    let decisions: Vec<_> = rows.par_iter().with_min_len(16).filter_map(decide).collect();
    let mut searchers = Vec::new();
    for (row, goal, decision) in decisions {
        let Some(driver) = &mut state.units.drivers[row] else { continue };
        match decision {
            Decision::Keep => {}
            Decision::Take(path) => take(driver, path, PathKind::Direct, goal),
            Decision::Search if driver.next_search_tick <= state.tick => searchers.push((driver.next_search_tick, row)),
            Decision::Search => {}
        }
    }
    searchers.sort_unstable();
    let mut requests = Vec::new();
    let mut spent = 0;
    for batch in searchers.chunks(BATCH_SEARCHES) {
        let search = |&(_, row): &(u32, usize)| Some((row, search(&Vehicle::in_row(state, row)?, crowd)));
        for (row, found) in batch.par_iter().filter_map(search).collect::<Vec<_>>() {
            let Some(driver) = &mut state.units.drivers[row] else { continue };
            take(driver, found.path, found.kind, found.goal);
            let has_failed = found.kind == PathKind::Failure || driver.held_ticks > QUEUEING_TICKS;
            driver.next_search_tick = state.tick + if has_failed { FAILED_SEARCH_TICKS } else { SEARCH_TICKS };
            requests.extend(found.requests);
            spent += SETUP_POSES + found.expansions;
        }
        if spent >= POSES_PER_TICK {
            break;
        }
    }
    requests
}

fn take(driver: &mut Driver, path: Vec<Stretch>, kind: PathKind, goal: Vec2) {
    driver.path = path;
    driver.kind = kind;
    driver.goal = goal;
}

fn decide(vehicle: &Vehicle, crowd: &Crowd) -> Decision {
    let Vehicle { driver, unit, .. } = *vehicle;
    let near = || {
        vehicle.firm_units_within(crowd, vehicle.horizon() + 2.0 * vehicle.chassis.radius, |other| {
            is_obstacle(vehicle, other)
        })
    };
    if driver.yielding.is_some() {
        let swaths = swaths_to_clear(vehicle);
        let end = vehicle.pose().after_all(&driver.path).position;
        let is_clear = Goal::ClearOf { swaths: &swaths, metres: vehicle.chassis.radius }.is_cleared_at(end);
        let is_rolling_on = driver.path.is_empty() && !stands(unit);
        return if is_clear && !is_rolling_on && is_open(vehicle, &near()) { Decision::Keep } else { Decision::Search };
    }
    if has_nowhere_to_go(vehicle) {
        let is_pulling_up = !unit.follower.waiting && has_same_goal(vehicle) && driver.kind != PathKind::Failure;
        return if is_pulling_up && !unit.assignment.place.is_loose() {
            Decision::Keep
        } else {
            Decision::Take(Vec::new())
        };
    }
    let near = near();
    let left: f32 = driver.path.iter().map(|stretch| stretch.metres.abs()).sum();
    let lasts = match driver.kind {
        PathKind::Direct => false,
        PathKind::Stage => {
            driver.is_manoeuvring() && left > vehicle.chassis.radius || left > STAGE_SHARE * vehicle.horizon()
        }
        PathKind::Whole | PathKind::Failure => !driver.path.is_empty(),
    };
    let keeps = lasts && has_same_goal(vehicle) && is_open(vehicle, &near);
    if keeps && driver.is_manoeuvring() {
        return Decision::Keep;
    }
    let goal = aim(vehicle, vehicle.horizon());
    let obstacles = obstacles(vehicle, near.iter().copied(), goal);
    match planner(vehicle, &obstacles, goal).direct() {
        Some(path) if driver.held_ticks < QUEUEING_TICKS || !keeps => Decision::Take(path),
        _ if keeps => Decision::Keep,
        // Its route is still being found.
        _ if !unit.follower.is_sure && course_of(vehicle).is_none() => Decision::Take(Vec::new()),
        _ => Decision::Search,
    }
}

fn planner<'a>(vehicle: &Vehicle, obstacles: &'a Obstacles, goal: Goal<'a>) -> Planner<'a> {
    Planner { chassis: vehicle.chassis, obstacles, start: vehicle.pose(), speed: vehicle.speed(), goal }
}

fn swaths_to_clear(vehicle: &Vehicle) -> Vec<Swath> {
    chain(vehicle.state, vehicle.unit).skip(1).map(|other| yielding::swath_of(vehicle.state, other)).collect()
}

fn search(vehicle: &Vehicle, crowd: &Crowd) -> Found {
    let Vehicle { unit, driver, .. } = *vehicle;
    let radius = unit.settings.radius;
    let near =
        vehicle.firm_units_within(crowd, (MAX_HORIZONS + 1.0) * vehicle.horizon(), |other| is_obstacle(vehicle, other));
    let swaths = swaths_to_clear(vehicle);
    let gap = |other: &UnitView, point: Vec2| other.body.position.distance(point) - other.settings.radius;
    let goal = if driver.yielding.is_some() {
        Goal::ClearOf { swaths: &swaths, metres: yielding::verge(vehicle) }
    } else {
        let is_free = |goal: &Goal| match *goal {
            Goal::Point { at, beyond, .. } => {
                beyond == 0.0 || near.iter().all(|other| gap(other, at) > AMONG_RADII * radius)
            }
            Goal::ClearOf { .. } => true,
        };
        let distances = (0..).map(|step| vehicle.horizon() + 2.0 * radius * step as f32);
        let mut aims = distances
            .take_while(|&metres| metres < MAX_HORIZONS * vehicle.horizon())
            .map(|metres| aim(vehicle, metres));
        aims.find(is_free).unwrap_or_else(|| aim(vehicle, vehicle.horizon()))
    };
    let obstacles = obstacles(vehicle, near.iter().copied(), goal);
    let Plan { path, reaches_goal, expansions } = planner(vehicle, &obstacles, goal).search();
    let kind = match goal {
        _ if !reaches_goal => PathKind::Failure,
        Goal::Point { beyond, .. } if beyond > 0.0 => PathKind::Stage,
        _ => PathKind::Whole,
    };
    let points: Vec<Vec2> = vehicle.pose().along(&path, radius / 4.0).map(|(point, _)| point).collect();
    let is_on_path = |other: &&UnitView| {
        let least = radius.min(gap(other, unit.body.position) - ROUNDING);
        points.iter().any(|&point| gap(other, point) < least)
    };
    let requests = near.iter().filter(is_on_path).map(|other| Request { from: unit.id, to: other.id }).collect();
    Found { path, kind, goal: goal_of(vehicle), requests, expansions }
}
