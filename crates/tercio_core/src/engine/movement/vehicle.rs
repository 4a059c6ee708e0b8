//! A vehicle moves only along its heading. It steers for the velocity that ORCA chose for it by pure pursuit, and backs
//! up when its goal is inside its turning circle or something is in the way.

use glam::Vec2;
use rayon::prelude::*;

use crate::crowd::{Crowd, STEP_SECONDS};
use crate::engine::state::{Body, Leg, State, UnitId, UnitView};
use crate::map::Grid;
use crate::math;

/// Metres a second squared, unless it needs more to reach its top speed in a second. It brakes so many times as hard.
const ACCELERATION: f32 = 4.0;
const BRAKING_FACTOR: f32 = 3.0;
/// The shares of its speed that it makes in reverse, and at full lock.
const REVERSE_SHARE: f32 = 0.4;
const TURNING_SHARE: f32 = 0.5;
/// A goal that is more than this many metres inside its turning circle is out of reach going forward.
const MISS: f32 = 0.05;
/// It backs up by this share of its turning radius at a time.
const BACKING_SHARE: f32 = 0.5;
/// It backs all the way to a goal behind it within this many turning radii, or with less than the second to each side.
const NEAR_RADII: f32 = 2.0;
const ROOM_RADII: f32 = 0.6;
/// One that turns on the spot stands until the cosine to its way is this much.
const ALIGNED: f32 = 0.9;
/// It steers clear of walls within this many metres of its edge, at most at this tangent.
const WALL_CLEARANCE: f32 = 0.8;
const WALL_SLANT: f32 = 0.4;
/// It stops before it is this many metres into a wall, or this share of their radii into another unit.
const WALL_GRAZE: f32 = 0.01;
const UNIT_GRAZE: f32 = 0.005;
/// The same for a unit that it can push aside.
const PUSHED_GRAZE: f32 = 0.1;
/// Below this many metres a second ORCA has told it to stand.
const LEAST_SPEED: f32 = 0.01;

/// Moves some vehicles, each given by its agent and its row.
pub(super) fn drive_all(state: &mut State, crowd: &Crowd, vehicles: &[(usize, usize)]) {
    let drive = |&(agent, row): &(usize, usize)| {
        let unit = state.units.view(row);
        let walls = state.map.view(unit.settings).walls;
        Vehicle { state, crowd, agent, unit, walls }.drive(state.units.surroundings[row].backing)
    };
    let moved: Vec<(Body, f32)> = vehicles.par_iter().with_min_len(256).map(drive).collect();
    for (&(_, row), (body, backing)) in vehicles.iter().zip(moved) {
        state.units.bodies[row] = body;
        state.units.surroundings[row].backing = backing;
    }
}

/// What the driver does in one tick.
#[derive(Default)]
struct Controls {
    /// Metres a second along its heading, so negative in reverse.
    speed: f32,
    /// The radians to the right that it would turn at most, and for each metre that it moves.
    angle: f32,
    curvature: f32,
}

struct Vehicle<'a> {
    state: &'a State,
    crowd: &'a Crowd,
    agent: usize,
    unit: UnitView<'a>,
    walls: &'a Grid,
}

impl Vehicle<'_> {
    /// Takes and returns the metres that it has yet to back up.
    fn drive(&self, mut backing: f32) -> (Body, f32) {
        let Body { position, heading, .. } = *self.unit.body;
        let controls = self.controls(&mut backing);
        let speed = self.accelerate(controls.speed);
        let metres = speed * STEP_SECONDS;
        let turning_radius = self.unit.settings.turning_radius;
        let by_wheels = if turning_radius > 0.0 { metres.abs() * controls.curvature } else { f32::MAX };
        let most = by_wheels.min(self.turn_rate() * STEP_SECONDS);
        let new_heading = math::rotation(controls.angle.clamp(-most, most)).rotate(heading).normalize();
        let velocity = (heading + new_heading).normalize_or(heading) * speed;
        let new_position = position + velocity * STEP_SECONDS;
        if self.is_blocked_at(new_position) {
            let backing = if speed > 0.0 { BACKING_SHARE * turning_radius } else { 0.0 };
            let kept = if turning_radius > 0.0 { heading } else { new_heading };
            return (Body { previous_heading: heading, ..Body::at(position, kept) }, backing);
        }
        let body = Body { position: new_position, velocity, heading: new_heading, previous_heading: heading };
        (body, (backing + metres.min(0.0)).max(0.0))
    }

    /// Radians a second.
    fn turn_rate(&self) -> f32 {
        Some(self.unit.settings.turn_rate.to_radians()).filter(|&rate| rate > 0.0).unwrap_or(f32::MAX)
    }

    fn accelerate(&self, wanted: f32) -> f32 {
        let speed = self.unit.body.velocity.dot(self.unit.body.heading);
        let brakes = (wanted - speed) * speed < 0.0;
        let most =
            ACCELERATION.max(self.unit.settings.speed) * if brakes { BRAKING_FACTOR } else { 1.0 } * STEP_SECONDS;
        // Mud stops it sooner than its brakes would.
        let top_speed = self.state.map.top_speed(self.unit.settings, self.unit.body.position);
        (speed + (wanted - speed).clamp(-most, most)).clamp(-top_speed, top_speed)
    }

    fn angle_to(&self, direction: Vec2) -> f32 {
        let local = math::rotation_between(self.unit.body.heading, direction);
        libm::atan2f(local.y, local.x)
    }

    fn controls(&self, backing: &mut f32) -> Controls {
        let UnitView { body, settings, assignment, follower, steering, .. } = self.unit;
        let (way, speed) = self.crowd.chosen_velocity(self.agent).unwrap_or_default().normalize_and_length();
        if steering.settled || steering.preferred == Vec2::ZERO {
            *backing = 0.0;
            let facing =
                if steering.settled { assignment.facing.or(self.state.orders[assignment.order].facing) } else { None };
            let angle = facing.map_or(0.0, |facing| self.angle_to(facing));
            return Controls { speed: steering.preferred.dot(body.heading), angle, curvature: 0.0 };
        }
        // A goal straight ahead is worth edging up to even where ORCA sees no way.
        let way = if speed > LEAST_SPEED { way } else { steering.preferred.normalize() };
        let is_last_leg = follower.leg == Leg::Direct;
        let left = follower.distance_left(body.position, assignment.place.spot);
        let way = if is_last_leg && left < 2.0 * settings.radius { way } else { self.clear_of_walls(way) };
        let angle = self.angle_to(way);
        let ahead = way.dot(body.heading);
        let turning_radius = settings.turning_radius;
        if turning_radius == 0.0 {
            return Controls { speed: speed * ((ahead - ALIGNED) / (1.0 - ALIGNED)).max(0.0), angle, curvature: 0.0 };
        }
        let full_lock = 1.0 / turning_radius;
        let pivot = body.position + body.heading.perp() * turning_radius.copysign(angle);
        if is_last_leg && pivot.distance(assignment.place.spot) < turning_radius - MISS {
            *backing = backing.max(BACKING_SHARE * turning_radius.min(left));
        }
        let top_speed = self.state.map.top_speed(settings, body.position);
        let reverse_speed = REVERSE_SHARE * top_speed;
        if *backing > 0.0 {
            return Controls { speed: -reverse_speed, angle, curvature: full_lock };
        }
        let reverses = ahead < 0.0 && (is_last_leg && left < NEAR_RADII * turning_radius || self.has_no_room_to_turn());
        let angle = if reverses { self.angle_to(-way) } else { angle };
        let reach = settings.radius.min(if is_last_leg { left } else { f32::MAX });
        let aside = if ahead < 0.0 && !reverses { 1.0 } else { way.perp_dot(body.heading).abs() };
        let curvature = (2.0 * aside / reach).min(full_lock);
        let in_bend = top_speed * (1.0 - (1.0 - TURNING_SHARE) * aside);
        let speed =
            speed.max(steering.impatience * reverse_speed.min(left)).min(in_bend).min(self.turn_rate() / curvature);
        Controls { speed: if reverses { -speed.min(reverse_speed) } else { speed }, angle, curvature }
    }

    /// A walker slides along a wall that it brushes, but a vehicle has to steer round in time.
    fn clear_of_walls(&self, way: Vec2) -> Vec2 {
        let radius = self.unit.settings.radius;
        let pushes = self.walls.walls_near(self.unit.body.position, radius + WALL_CLEARANCE).map(|wall| {
            let closeness = (1.0 - (wall.distance - radius) / WALL_CLEARANCE).powi(2);
            wall.normal * closeness * (WALL_SLANT + (-way.dot(wall.normal)).max(0.0))
        });
        pushes.fold(way, |way, push| way + push).normalize_or(way)
    }

    fn has_no_room_to_turn(&self) -> bool {
        let UnitView { body, settings, .. } = self.unit;
        let needed = ROOM_RADII * settings.turning_radius;
        let room = |point: Vec2, side: Vec2| self.walls.sweep(point, side, needed, settings.radius - 2.0 * WALL_GRAZE);
        let is_narrow = |point: Vec2| room(point, body.heading.perp()) + room(point, -body.heading.perp()) < needed;
        // One that has backed out of an alley must not turn straight back into it.
        let is_reversing = body.velocity.dot(body.heading) < 0.0;
        let ahead = body.position + body.heading * settings.turning_radius;
        is_narrow(body.position) || is_reversing && !self.walls.is_solid_at(ahead) && is_narrow(ahead)
    }

    /// Whether moving to a point would take it into a wall or a unit, or deeper into one.
    fn is_blocked_at(&self, point: Vec2) -> bool {
        let UnitView { body, settings, .. } = self.unit;
        let from_walls = |point| self.walls.wall_distance(point, settings.radius);
        let hits_wall = from_walls(point) < (settings.radius - WALL_GRAZE).min(from_walls(body.position));
        let mut others = self.crowd.neighbors(self.agent).filter_map(|other| self.state.units.get(UnitId(other.id)));
        hits_wall
            || others.any(|other| {
                let is_pushed = other.settings.gives_way() && !other.settings.is_enemy_of(settings);
                let graze = if is_pushed { PUSHED_GRAZE } else { UNIT_GRAZE };
                let least = (settings.radius + other.settings.radius) * (1.0 - graze);
                point.distance(other.body.position) < least.min(body.position.distance(other.body.position))
            })
    }
}
