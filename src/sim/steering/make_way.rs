//! The crowd parts ahead of a unit that yields to nobody, along the route that it will take.

use bevy::prelude::*;

use super::Notes;
use super::courtesy::{LINGER_TICKS, Sidestep};
use crate::sim::orders::Orders;
use crate::sim::paths::route_ahead;
use crate::sim::{Army, Avoidance, Battlefield, Task, UnitId};

/// The way is cleared for this many seconds of travel, so a faster unit is seen from further away.
const WARNING_SECONDS: f32 = 1.6;
const CLEARANCE: f32 = 0.3;
/// Those just outside the cleared lane wait there until the unit has passed.
const VERGE: f32 = 0.5;

pub(super) fn part_crowds(
    field: Res<Battlefield>,
    orders: Res<Orders>,
    avoidance: Res<Avoidance>,
    mut notes: ResMut<Notes>,
    mut army: Army,
) {
    let mut near = Vec::new();
    for id in notes.unstoppable.drain() {
        let Some(driver) = army.get(id) else { continue };
        let (start, radius, own_order) = (driver.body.position, driver.unit.radius, driver.duty.order);
        let length = radius + 1.0 + driver.steer.preferred.length() * WARNING_SECONDS;
        let route = route_ahead(driver, &orders[own_order], &field, length);
        near.clear();
        avoidance.crowd.each_near(start, length + radius + 2.0, |other| near.push(UnitId(other)));
        near.sort_unstable();
        near.dedup();
        for &other in &near {
            let Some(soldier) = army.get(other) else { continue };
            let order = &orders[soldier.duty.order];
            if !soldier.unit.yields
                || matches!(order.task, Task::Hold)
                || soldier.duty.order == own_order && order.is_company()
            {
                continue;
            }
            let position = soldier.body.position;
            let legs = route.windows(2).filter_map(|leg| {
                let (way, length) = (leg[1] - leg[0]).normalize_and_length();
                (length > 0.0).then(|| (position - leg[0] - way * (position - leg[0]).dot(way).clamp(0.0, length), way))
            });
            let Some((offset, way)) = legs.min_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared())) else {
                continue;
            };
            let intrusion = radius + soldier.unit.radius + CLEARANCE - offset.length();
            let behind = (position - start).dot(way) < -radius;
            if intrusion < -VERGE || behind || intrusion < 0.0 && !soldier.duty.settled {
                continue;
            }
            // Dead ahead, alternate units go left and right. Nobody steps towards a wall that would trap them.
            let aside = way.perp_dot(offset) + if other.0 % 2 == 0 { 0.02 } else { -0.02 };
            let side = way.perp() * aside.signum();
            let has_room = |side: Vec2, needed: f32| {
                field.walls.sweep(position, side, needed, 0.8 * soldier.unit.radius) >= needed
            };
            let trapped = intrusion > CLEARANCE && !has_room(side, intrusion - CLEARANCE);
            let escape = match () {
                () if !trapped => side,
                () if has_room(-side, intrusion + 2.0 * offset.length()) => -side,
                () => way,
            };
            let onwards = if soldier.duty.settled { Vec2::ZERO } else { way * way.dot(soldier.steer.preferred) * 0.5 };
            let velocity = escape * (4.0 * intrusion + 0.5).clamp(0.0, soldier.unit.speed) + onwards;
            let linger_ticks = if soldier.duty.settled { LINGER_TICKS / 2 } else { 0 };
            if (intrusion > 0.0 || !soldier.rest.asleep)
                && let Some(soldier) = army.wake(other)
            {
                soldier.steer.sidestep =
                    Sidestep { velocity, ticks: super::WARNING_TICKS as u8, linger_ticks, retreating: false };
            }
        }
    }
}
