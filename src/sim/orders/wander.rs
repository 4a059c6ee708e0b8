//! Wandering. Those who leave a point at the same moment draw from a few destinations, so parties form and split.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::{Orders, Place};
use crate::formation::FreeGround;
use crate::map::Footprint;
use crate::math::{chance, rotation};
use crate::sim::paths::Pilot;
use crate::sim::{Army, Battlefield, Clock, Seed, Task, ticks_in};

const REVIEW_TICKS: u32 = 15;
/// Departures are rounded up to this, which is what makes people leave together.
const DEPARTURE_TICKS: u32 = 60;
const PARTIES_PER_DEPARTURE: f32 = 3.0;
/// Square metres of ground round a point for each person who may gather there.
const GATHERING_AREA: f32 = 2.0;
/// A wanderer who is held up for this long stays where it is: within `CLOSE_ENOUGH` of its spot, and anywhere.
const PATIENCE_TICKS: (u16, u16) = (45, 240);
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
        let reach =
            (GATHERING_AREA * order.members.len() as f32 / points.len() as f32 / std::f32::consts::PI).sqrt().max(2.0);
        for &id in &order.members {
            let Some(soldier) = army.get_mut(id) else { continue };
            let draw = |purpose: u64| chance(&[seed.0, id.0.into(), clock.tick().into(), purpose]);
            let (position, duty) = (soldier.body.position, soldier.duty);
            if duty.errand.is_some() && duty.leaves_at_tick == 0 {
                let distance = position.distance(duty.place.spot);
                if duty.settled
                    || soldier.steer.stuck_ticks
                        > if distance < CLOSE_ENOUGH { PATIENCE_TICKS.0 } else { PATIENCE_TICKS.1 }
                {
                    let stay = ticks_in((pause * (0.5 + draw(0))).into());
                    duty.leaves_at_tick = (clock.tick() + stay + 1).next_multiple_of(DEPARTURE_TICKS);
                }
            }
            if duty.leaves_at_tick > clock.tick() {
                // Someone who pauses has no claim to a spot, and stays wherever the crowd leaves it.
                if !soldier.rest.asleep && !field.walls.is_solid_at(position) {
                    (duty.place, duty.settled, *soldier.pilot) = (Place::at(position), true, Pilot::default());
                }
                continue;
            }
            if duty.errand.is_some() && duty.leaves_at_tick == 0 {
                continue;
            }
            let count = points.len() as u16;
            let next = duty.errand.map_or((draw(1) * f32::from(count)) as u16, |here| {
                let party = chance(&[
                    seed.0,
                    here.into(),
                    duty.leaves_at_tick.into(),
                    (draw(1) * PARTIES_PER_DEPARTURE) as u64,
                ]);
                ((u32::from(here) + 1 + (party * f32::from(count - 1)) as u32) % u32::from(count)) as u16
            });
            (duty.errand, duty.leaves_at_tick) = (Some(next), 0);
            let radius = soldier.unit.radius;
            let region = field
                .node_of(position, radius)
                .and_then(|node| field.map.regions(Footprint::of_radius(radius)).region(node));
            let ground = FreeGround { walls: &field.walls, map: &field.map, radius, region, stride: Vec2::X };
            let wish = points[usize::from(next)] + rotation(TAU * draw(2)) * reach * draw(3).sqrt();
            let spot =
                if ground.is_reachable(wish) { wish } else { ground.nearest_reachable(wish).unwrap_or(position) };
            if let Some(soldier) = army.wake(id) {
                (soldier.duty.place, soldier.duty.settled) = (Place::at(spot), false);
                (*soldier.pilot, soldier.steer.stuck_ticks) = (Pilot::bound_for(spot, clock.tick()), 0);
            }
        }
    }
}
