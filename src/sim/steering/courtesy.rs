//! What a unit does about its neighbours: notices the oncoming, steps aside, and backs out of narrow places.

use bevy::prelude::*;

use super::behaviours::Situation;
use crate::crowd::{Agent, Neighbor};
use crate::map::Grid;
use crate::sim::army::Outbox;
use crate::sim::{Avoidance, Soldier, Task, UnitId};

const ONCOMING_DISTANCE: f32 = 6.0;
/// The gap within which units count as touching.
const TOUCH_GAP: f32 = 0.08;
/// How far ahead of a walker idle units wake and step aside.
const STEP_ASIDE_GAP: f32 = 1.0;
/// A junior unit backs out of a narrow place once it is this impatient.
const YIELDING_IMPATIENCE: f32 = 0.3;
const SIDESTEP_TICKS: u8 = 5;
const RETREAT_TICKS: u8 = 15;
/// After stepping aside, an idle unit waits this long in case more are coming.
pub(super) const LINGER_TICKS: u8 = 20;
const SIDESTEP_SPEED_SHARE: f32 = 0.5;

/// A move out of someone's way, which overrides the unit's own wish for a moment.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sidestep {
    pub(super) velocity: Vec2,
    pub(super) ticks: u8,
    pub(super) linger_ticks: u8,
    /// Those behind it must back out too.
    pub retreating: bool,
}

impl Sidestep {
    pub fn is_over(&self) -> bool {
        self.ticks == 0 && self.linger_ticks == 0
    }
}

#[inline]
pub(super) fn give_way(wish: Vec2, soldier: &mut Soldier, situation: &Situation) -> Vec2 {
    let sidestep = &mut soldier.steer.sidestep;
    if sidestep.retreating {
        let (way, width) = (sidestep.velocity.normalize_or_zero(), 2.0 * soldier.unit.radius);
        let inside = is_too_narrow(situation.walls, soldier.body.position, way, width);
        soldier.duty.backing_ticks = if inside { soldier.duty.backing_ticks.saturating_add(1) } else { 0 };
    }
    if sidestep.ticks > 0 {
        sidestep.ticks -= 1;
        sidestep.retreating &= sidestep.ticks > 0;
        sidestep.velocity
    } else if sidestep.linger_ticks > 0 {
        sidestep.linger_ticks -= 1;
        Vec2::ZERO
    } else {
        wish
    }
}

#[inline]
pub(super) fn look_around(
    soldier: &mut Soldier,
    situation: &Situation,
    avoidance: &Avoidance,
    in_the_way: &Outbox<UnitId>,
) {
    let Some(around) = avoidance.crowd.surroundings(soldier.rest.agent as usize) else { return };
    soldier.steer.course = Agent::pack_course(situation.direction);
    let travelling = !soldier.duty.settled;
    let oncoming = if travelling { (1.0 - around.oncoming_distance / ONCOMING_DISTANCE).max(0.0) } else { 0.0 };
    soldier.steer.oncoming += (oncoming - soldier.steer.oncoming) * 0.5;
    soldier.steer.flow = around.flow.filter(|_| travelling);
    let blocked_in_passage = soldier.steer.impatience > YIELDING_IMPATIENCE
        && situation.walls.free_distance(soldier.body.position) < 4.0 * soldier.unit.radius;
    if !(around.needs_a_look || blocked_in_passage || soldier.steer.sidestep.retreating) {
        return;
    }
    let may_yield = soldier.unit.yields && !matches!(situation.order.task, Task::Hold);
    for other in avoidance.neighbors(soldier.rest) {
        let (offset, width) = (other.position - soldier.body.position, soldier.unit.radius + other.radius);
        if other.asleep && other.mobility > 0.0 && situation.distance > 0.1 {
            let reach = width + situation.distance.min(STEP_ASIDE_GAP + 0.5);
            if (0.0..reach).contains(&offset.dot(situation.direction))
                && situation.direction.perp_dot(offset).abs() < width + TOUCH_GAP
            {
                in_the_way.push(UnitId(other.id));
            }
        } else if may_yield {
            consider_yielding(
                soldier,
                situation,
                &other,
                situation.order.is_company() && other.team == situation.order.team(),
            );
        }
    }
}

fn consider_yielding(soldier: &mut Soldier, situation: &Situation, other: &Neighbor, mate: bool) {
    let (offset, width) = (soldier.body.position - other.position, soldier.unit.radius + other.radius);
    if (other.idle || mate) && !other.retreating || offset.length_squared() > (width + STEP_ASIDE_GAP).powi(2) {
        return;
    }
    let (way, speed) = other.preferred.normalize_and_length();
    let aside = way.perp_dot(offset);
    if speed < 0.3 || offset.dot(way) < 0.0 || aside.abs() > width + TOUCH_GAP {
        return;
    }
    let too_narrow_at = |point| is_too_narrow(situation.walls, point, way, width);
    let senior = (other.team, other.id) < (situation.order.team(), soldier.id.0);
    let retreats = match () {
        () if other.retreating => other.team <= situation.order.team() && offset.length() < width + 0.4,
        () if soldier.duty.settled => too_narrow_at(soldier.body.position),
        () if !senior || situation.direction.dot(way) > 0.0 => false,
        () if soldier.steer.sidestep.retreating => true,
        () => {
            soldier.steer.impatience > YIELDING_IMPATIENCE
                && (too_narrow_at(soldier.body.position) || too_narrow_at(other.position))
        }
    };
    if retreats || soldier.duty.settled && !other.retreating && !soldier.steer.sidestep.retreating {
        // Dead ahead, it steps to the walker's left, since the walker bears right.
        let side = way.perp() * if aside > 0.05 { 1.0 } else { -1.0 };
        let velocity = if retreats { (way + side * 0.6).normalize() * 0.8 } else { side * SIDESTEP_SPEED_SHARE }
            * soldier.unit.speed;
        let linger_ticks = if soldier.duty.settled { LINGER_TICKS } else { 0 };
        let ticks = if retreats { RETREAT_TICKS } else { SIDESTEP_TICKS };
        soldier.steer.sidestep = Sidestep { velocity, ticks, linger_ticks, retreating: retreats };
    }
}

/// Whether two units whose radii add up to `width` cannot pass each other at a point, going along `way`.
fn is_too_narrow(walls: &Grid, point: Vec2, way: Vec2, width: f32) -> bool {
    let room = |side: Vec2| walls.sweep(point, side, 2.0 * width, 0.05);
    walls.free_distance(point) < 2.0 * width && room(way.perp()) + room(-way.perp()) < 2.0 * width + 0.1
}
