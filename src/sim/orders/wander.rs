//! Wandering. Those who leave a point at the same moment draw from a few destinations, so parties form and split.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;

use super::{Duty, Orders, Place};
use crate::math::{chance, rotation};
use crate::sim::paths::Pilot;
use crate::sim::{Army, Battlefield, Clock, Seed, Soldier, Task, ticks_in};

const REVIEW_TICKS: u32 = 15;
/// Departures are rounded up to this, which is what makes people leave together.
const DEPARTURE_TICKS: u32 = 60;
const PARTIES_PER_DEPARTURE: f32 = 3.0;
/// Square metres of ground round a point for each person who may gather there.
const GATHERING_AREA: f32 = 2.0;
/// A wanderer who is held up for this long stays where it is. Within `CLOSE_ENOUGH` of its spot it does so sooner.
const PATIENCE_TICKS: u16 = 240;
const CLOSE_PATIENCE_TICKS: u16 = 45;
const CLOSE_ENOUGH: f32 = 3.0;

pub(super) fn send_on_errands(
    clock: Res<Clock>,
    seed: Res<Seed>,
    field: Res<Battlefield>,
    mut army: Army,
    orders: Res<Orders>,
) {
    for (_, order) in orders.iter().filter(|(_, order)| clock.is_turn_of(order.serial, REVIEW_TICKS)) {
        let Task::Wander { points, pause } = &order.task else { continue };
        let reach = (GATHERING_AREA * order.members.len() as f32 / points.len() as f32 / PI).sqrt().max(2.0);
        for &id in &order.members {
            let Some(soldier) = army.get_mut(id) else { continue };
            let draw = |purpose: u64| chance(&[seed.0, id.0.into(), clock.tick().into(), purpose]);
            if soldier.duty.is_on_errand() && has_got_there(&soldier) {
                let stay = ticks_in((pause * (0.5 + draw(0))).into());
                soldier.duty.leaves_at_tick = (clock.tick() + stay + 1).next_multiple_of(DEPARTURE_TICKS);
            }
            let (position, radius) = (soldier.body.position, soldier.unit.radius);
            if soldier.duty.leaves_at_tick > clock.tick() {
                // Someone who pauses has no claim to a spot, and stays wherever the crowd leaves it.
                if !soldier.rest.asleep && !field.walls.is_solid_at(position) {
                    (soldier.duty.place, soldier.duty.settled) = (Place::at(position), true);
                    *soldier.pilot = Pilot::default();
                }
            } else if !soldier.duty.is_on_errand() {
                let next = soldier.duty.next_errand(points.len() as u16, *seed, draw(1));
                let wish = points[usize::from(next)] + rotation(TAU * draw(2)) * reach * draw(3).sqrt();
                let ground = field.free_ground(radius, field.region_at(position, radius), Vec2::X);
                let spot =
                    if ground.is_reachable(wish) { wish } else { ground.nearest_reachable(wish).unwrap_or(position) };
                if let Some(soldier) = army.wake(id) {
                    *soldier.duty =
                        Duty { settled: false, errand: Some(next), ..Duty::standing(soldier.duty.order, spot) };
                    (*soldier.pilot, soldier.steer.stuck_ticks) = (Pilot::bound_for(spot, clock.tick()), 0);
                }
            }
        }
    }
}

fn has_got_there(soldier: &Soldier) -> bool {
    let is_close = soldier.body.position.distance(soldier.duty.place.spot) < CLOSE_ENOUGH;
    soldier.duty.settled || soldier.steer.stuck_ticks > if is_close { CLOSE_PATIENCE_TICKS } else { PATIENCE_TICKS }
}

impl Duty {
    fn is_on_errand(&self) -> bool {
        self.errand.is_some() && self.leaves_at_tick == 0
    }

    /// Any of `count` points at first. After that, the one that its party picks, which is never where it is.
    fn next_errand(&self, count: u16, seed: Seed, draw: f32) -> u16 {
        let Some(here) = self.errand else { return (draw * f32::from(count)) as u16 };
        let party = (draw * PARTIES_PER_DEPARTURE) as u64;
        let pick = chance(&[seed.0, here.into(), self.leaves_at_tick.into(), party]);
        ((u32::from(here) + 1 + (pick * f32::from(count - 1)) as u32) % u32::from(count)) as u16
    }
}
