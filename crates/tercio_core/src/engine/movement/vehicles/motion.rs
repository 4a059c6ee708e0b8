//! Moves each vehicle along its path for one tick, as fast as it may.

use glam::Vec2;
use rayon::prelude::*;

use super::vehicle::Vehicle;
use crate::crowd::{Crowd, STEP_SECONDS};
use crate::engine::state::{Body, PathKind, REACHED_METRES, State, UnitId, UnitView};
use crate::math;
use crate::path::driving::{Pose, Stretch};

/// Walls and other units jostle a vehicle aside by at most this many metres a second.
const JOSTLING_SPEED: f32 = 0.45;
/// It closes the last of the gap to its place at this many metres a second, whichever way it faces.
const CREEPING_SPEED: f32 = 0.12;
/// On a path that it had to search for, it wants at least this share of its speed.
const MANOEUVRING_SHARE: f32 = 0.5;
/// The shares of a tick's move that it tries in turn, until one is not blocked.
const SHARES: [f32; 4] = [1.0, 0.5, 0.25, 0.1];
/// It stops before it is this many metres into a wall or a unit.
const GRAZE: f32 = 0.008;
/// It stops before it is this share of their radii into a unit that it can push aside.
const PUSHED_SHARE: f32 = 0.1;
/// It is held up below this share of its speed.
const HELD_SHARE: f32 = 0.02;

/// Each is given by its agent and its row.
pub(super) fn move_all(state: &mut State, crowd: &Crowd, vehicles: &[(usize, usize)]) {
    let drive = |&(agent, row): &(usize, usize)| Some((row, drive(&Vehicle::in_row(state, row)?, crowd, agent)));
    let moves: Vec<_> = vehicles.par_iter().with_min_len(64).filter_map(drive).collect();
    for (row, (pose, path)) in moves {
        let Body { position, heading, .. } = state.units.bodies[row];
        let velocity = (pose.position - position) / STEP_SECONDS;
        state.units.bodies[row] =
            Body { position: pose.position, velocity, heading: pose.heading, previous_heading: heading };
        let least_speed = HELD_SHARE * state.units.settings[row].speed;
        let Some(driver) = &mut state.units.drivers[row] else { continue };
        let is_held =
            !path.is_empty() && (path == driver.path || path[0].gear() != 0 && velocity.length() < least_speed);
        driver.held_ticks = if is_held { driver.held_ticks + 1 } else { 0 };
        driver.free_metres = driver.free_metres.map(|metres| metres - pose.position.distance(position));
        driver.path = path;
    }
}

/// Its next pose, and what is then left of its path.
fn drive(vehicle: &Vehicle, crowd: &Crowd, agent: usize) -> (Pose, Vec<Stretch>) {
    let near = crowd.neighbors(agent).filter_map(|other| vehicle.state.units.get(UnitId(other.id)));
    let near: Vec<UnitView> = near.collect();
    let speed = next_speed(vehicle);
    let attempt = |share: f32| {
        let mut path = vehicle.driver.path.clone();
        let pose =
            if path.is_empty() { pull_up(vehicle, speed * share) } else { advance(vehicle, &mut path, speed * share) };
        let position = jostled(vehicle, pose.position, &near);
        (!is_blocked_at(vehicle, position, &near)).then_some((Pose { position, ..pose }, path))
    };
    let stay = || (vehicle.pose(), vehicle.driver.path.clone());
    SHARES.into_iter().chain([0.0]).find_map(attempt).unwrap_or_else(stay)
}

/// The metres a second that it makes in this tick, in whichever gear.
fn next_speed(vehicle: &Vehicle) -> f32 {
    let Vehicle { unit, driver, chassis, .. } = *vehicle;
    let Some(first) = driver.path.first() else {
        return (vehicle.speed().abs() - chassis.braking() * STEP_SECONDS).clamp(0.0, chassis.speed);
    };
    let least_share = match () {
        () if driver.yielding.is_some() => 1.0,
        () if driver.kind != PathKind::Direct || unit.steering.settled => MANOEUVRING_SHARE,
        () => 0.0,
    };
    let mut limit = unit.steering.preferred.length().max(least_share * chassis.speed);
    let mut metres = 0.0;
    for &stretch in driver.path.iter().take_while(|stretch| stretch.gear() == first.gear()) {
        limit = limit.min(chassis.speed_before(chassis.speed_on(stretch), metres));
        metres += stretch.metres.abs();
    }
    let present = (vehicle.speed() * f32::from(first.gear())).max(0.0);
    let to_stop = driver.free_metres.map_or(metres, |free| free.min(metres));
    // Half of this tick's move is behind it before it can brake any further.
    let stopping = chassis.speed_before(0.0, (to_stop - present * STEP_SECONDS / 2.0).max(to_stop / 2.0));
    let slowest = present - chassis.braking() * STEP_SECONDS;
    limit.max(slowest).min(stopping).min(present + chassis.acceleration() * STEP_SECONDS).min(chassis.speed)
}

/// Takes a tick's worth off the front of a path, and returns the pose after that.
fn advance(vehicle: &Vehicle, path: &mut Vec<Stretch>, speed: f32) -> Pose {
    let chassis = vehicle.chassis;
    let gear = path[0].gear();
    let mut pose = vehicle.pose();
    let mut seconds = STEP_SECONDS;
    while let Some(stretch) = path.first_mut().filter(|stretch| stretch.gear() == gear) {
        let needed = match gear {
            0 => stretch.turn.abs() / chassis.turn_rate,
            _ => stretch.metres.abs() / speed.min(chassis.speed_on(*stretch)),
        };
        if needed > seconds {
            pose = pose.after(stretch.scaled(seconds / needed));
            *stretch = stretch.scaled(1.0 - seconds / needed);
            break;
        }
        pose = pose.after(path.remove(0));
        seconds -= needed;
    }
    pose
}

/// With no path it rolls to a stop. On its place it closes the last gap, and turns to its front if it can.
fn pull_up(vehicle: &Vehicle, speed: f32) -> Pose {
    let Vehicle { state, unit, driver, chassis } = *vehicle;
    let mut pose = vehicle.pose();
    let place = unit.assignment.place;
    let is_there = !place.is_loose() && pose.position.distance(place.spot) < REACHED_METRES;
    if is_there && driver.yielding.is_none() && speed < 2.0 * chassis.braking() * STEP_SECONDS {
        pose.position +=
            without_backing(vehicle, (place.spot - pose.position).clamp_length_max(CREEPING_SPEED * STEP_SECONDS));
    } else {
        pose = pose.after(Stretch::line(speed.copysign(vehicle.speed()) * STEP_SECONDS));
    }
    let stands = unit.steering.settled || unit.assignment.steered.is_some();
    let facing = unit.assignment.facing.or(state.orders[unit.assignment.order].facing);
    if let Some(facing) = facing
        && stands
        && chassis.turning_radius == 0.0
        && driver.yielding.is_none()
    {
        let most = chassis.turn_rate * STEP_SECONDS;
        pose = pose.after(Stretch { metres: 0.0, turn: pose.angle_to(facing).clamp(-most, most) });
    }
    pose
}

/// A flyer never moves backwards.
fn without_backing(vehicle: &Vehicle, shift: Vec2) -> Vec2 {
    let heading = vehicle.unit.body.heading;
    if vehicle.chassis.reverses { shift } else { shift - heading * shift.dot(heading).min(0.0) }
}

/// Moves a point a little way out of the walls and the firm units that a vehicle would overlap there.
fn jostled(vehicle: &Vehicle, point: Vec2, near: &[UnitView]) -> Vec2 {
    let radius = vehicle.chassis.radius;
    let away_from = |other: &UnitView| {
        let offset = point - other.body.position;
        let depth = radius + other.settings.radius - offset.length() - GRAZE;
        // Two that stand on one point part in directions of their own.
        offset.try_normalize().unwrap_or_else(|| math::rotation(vehicle.unit.id.0 as f32)) * depth.max(0.0)
    };
    let apart: Vec2 = near.iter().filter(|&&other| !vehicle.can_push(other)).map(away_from).sum();
    let most = JOSTLING_SPEED * STEP_SECONDS;
    let free = vehicle.walls().push_out(point + apart.clamp_length_max(most), radius);
    point + without_backing(vehicle, (free - point).clamp_length_max(most))
}

/// Whether moving to a point would take it into a wall or a unit, or deeper into one.
fn is_blocked_at(vehicle: &Vehicle, point: Vec2, near: &[UnitView]) -> bool {
    let (position, radius) = (vehicle.unit.body.position, vehicle.chassis.radius);
    let from_walls = |point| vehicle.walls().wall_distance(point, radius);
    let runs_into = |other: &UnitView| {
        let width = radius + other.settings.radius;
        let least = if vehicle.can_push(*other) { width * (1.0 - PUSHED_SHARE) } else { width - 2.0 * GRAZE };
        point.distance(other.body.position) < least.min(position.distance(other.body.position))
    };
    from_walls(point) < (radius - GRAZE).min(from_walls(position)) || near.iter().any(runs_into)
}
