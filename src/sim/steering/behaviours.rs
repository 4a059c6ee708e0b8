//! The rules that shape one unit's own wish.

use bevy::prelude::*;

use crate::crowd::STEP_SECONDS;
use crate::map::Grid;
use crate::sim::orders::{Order, Progress};
use crate::sim::paths::Leg;
use crate::sim::{Soldier, Task};

/// Arrival speed at `d` metres is the lesser of √(`BRAKING` d) and `CREEP` d.
const BRAKING: f32 = 10.0;
const CREEP: f32 = 6.0;
/// An idle unit returns to its place at this share of its speed.
const STROLL: f32 = 0.6;
/// The tangent of the sharpest turn to the right: 0.8 radians.
const MAX_BEARING: f32 = 1.0;
/// More than this jams doors.
const MATES_SHARE: f32 = 0.2;
/// A unit is held up when it makes less than this share of the progress that it wishes for.
const HELD_UP: f32 = 0.25;
const PATIENCE_SECONDS: f32 = 1.0;
/// The gap that a moving unit likes to keep from walls.
const WALL_GAP: f32 = 0.25;
/// A unit with no wall within `OPEN_SECONDS` at its speed looks again after `OPEN_TICKS`.
const OPEN_SECONDS: f32 = 0.4;
const OPEN_TICKS: u8 = 8;
/// Within this of its place, a unit heads straight for it.
const FINAL_APPROACH: f32 = 1.5;

pub(super) struct Situation<'a> {
    pub order: &'a Order,
    pub walls: &'a Grid,
    /// Towards the waypoint.
    pub direction: Vec2,
    /// To its place, as the crow flies.
    pub distance: f32,
}

impl<'a> Situation<'a> {
    #[inline]
    pub fn of(soldier: &Soldier, order: &'a Order, walls: &'a Grid) -> Self {
        let to_place = soldier.duty.place.spot - soldier.body.position;
        let distance = to_place.length();
        let direction = match soldier.pilot.leg {
            Leg::Direct => to_place * (1.0 / distance.max(1e-6)),
            _ => (soldier.pilot.waypoint - soldier.body.position).normalize_or_zero(),
        };
        Self { order, walls, direction, distance }
    }

    /// The unit has got nowhere for `ticks`, and nobody under its order has for half as long.
    #[inline]
    pub fn is_stuck_for(&self, ticks: u32, soldier: &Soldier, now: u32) -> bool {
        u32::from(soldier.steer.stuck_ticks) > ticks && now - self.order.last_headway_tick > ticks / 2
    }

    pub fn is_arriving(&self, soldier: &Soldier) -> bool {
        soldier.pilot.leg == Leg::Direct && self.distance < FINAL_APPROACH
    }
}

/// Head for the waypoint at the formation's pace, and brake to stop on the place.
#[inline]
pub(super) fn seek(soldier: &Soldier, situation: &Situation) -> Vec2 {
    let (order, own) = (situation.order, soldier.unit.speed);
    let cruise = match (&order.task, soldier.pilot.leg) {
        (_, Leg::Escape) => own,
        _ if soldier.rest.is_content() && soldier.duty.settled => 0.0,
        (_, Leg::Lanes) => soldier.pilot.lane_speed.min(own),
        (Task::Drive(direction), _) => own * direction.length().min(1.0),
        _ if soldier.duty.settled => own * STROLL,
        (Task::Move(_) | Task::Patrol(..), _) if order.progress == Progress::UnderWay => order.pace.min(own),
        _ => own,
    };
    let distance = situation.distance;
    let arrival =
        if soldier.pilot.leg == Leg::Direct { (BRAKING * distance).sqrt().min(CREEP * distance) } else { cruise };
    situation.direction * cruise.min(arrival)
}

/// Everyone turning the same way breaks the symmetry that freezes ORCA.
#[inline]
pub(super) fn bear_right(wish: Vec2, soldier: &Soldier, situation: &Situation) -> Vec2 {
    let turn = if situation.is_arriving(soldier) { 0.0 } else { MAX_BEARING * soldier.steer.oncoming };
    (wish + wish.perp() * turn) * (1.0 / (1.0 + turn * turn).sqrt())
}

/// Mates in a press move as one instead of grinding against each other.
#[inline]
pub(super) fn go_with_mates(wish: Vec2, soldier: &Soldier, situation: &Situation) -> Vec2 {
    soldier.steer.flow.filter(|_| !situation.is_arriving(soldier)).map_or(wish, |flow| wish.lerp(flow, MATES_SHARE))
}

/// Round corners without touching them.
#[inline]
pub(super) fn keep_off_walls(wish: Vec2, soldier: &mut Soldier, situation: &Situation) -> Vec2 {
    // In a large crowd each look at the map is a cache miss, so a unit far from walls skips some.
    if soldier.steer.open_ticks > 0 {
        soldier.steer.open_ticks -= 1;
        return wish;
    }
    let (position, reach) = (soldier.body.position, soldier.unit.radius + WALL_GAP);
    let room = situation.walls.free_distance(position) - reach;
    if room > OPEN_SECONDS * soldier.unit.speed {
        soldier.steer.open_ticks = OPEN_TICKS;
    }
    if room >= 0.0 || situation.is_arriving(soldier) {
        return wish;
    }
    let speed = wish.length();
    let push: Vec2 = situation
        .walls
        .walls_near(position, reach)
        .map(|wall| wall.normal * ((reach - wall.distance) / WALL_GAP).min(1.0))
        .sum();
    // Only sideways, or the jambs of a narrow door would push the unit back out.
    let side = wish.perp().normalize_or_zero();
    (wish + side * (side.dot(push) * 0.6 * speed)).clamp_length_max(speed)
}

/// A unit that is held up starts to push. The crowd stage turns this into insistence.
#[inline]
pub(super) fn grow_impatient(soldier: &mut Soldier, situation: &Situation) {
    let (steer, body) = (&mut *soldier.steer, &*soldier.body);
    let held_up =
        body.velocity.dot(steer.preferred) < HELD_UP * steer.preferred.length_squared() && situation.distance > 0.02;
    let change = STEP_SECONDS / PATIENCE_SECONDS;
    steer.impatience = (steer.impatience + if held_up { change } else { -change }).clamp(0.0, 1.0);
    steer.stuck_ticks = steer.stuck_ticks.saturating_add(1);
    if body.position.distance_squared(steer.anchor) > 1.5 * 1.5 {
        (steer.anchor, steer.stuck_ticks) = (body.position, 0);
    }
}
