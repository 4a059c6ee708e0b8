//! Wandering. Those who leave a point at the same moment draw from a few destinations, so parties form and split.

use std::f32::consts::{PI, TAU};

use glam::Vec2;

use super::OrdersStage;
use crate::engine::state::{Access, Errand, Place, Seed, Task};
use crate::engine::time::{is_due, ticks_in};
use crate::formation::FreeGround;
use crate::math::{chance, rotation};

const REVIEW_TICKS: u32 = 15;
/// Departures are rounded up to this, which is what makes people leave together.
const DEPARTURE_TICKS: u32 = 60;
const PARTIES_PER_DEPARTURE: f32 = 3.0;
/// Square metres of ground round a point for each person who may gather there, and the least radius in metres.
const GATHERING_AREA: f32 = 2.0;
const LEAST_GATHERING_RADIUS: f32 = 2.0;
/// A wanderer who is held up for this long stays where it is. Within `CLOSE_ENOUGH` metres it does so sooner.
const PATIENCE_TICKS: u32 = 240;
const CLOSE_PATIENCE_TICKS: u32 = 45;
const CLOSE_ENOUGH: f32 = 3.0;

pub(super) fn send_on_errands(stage: &mut OrdersStage) {
    let due = stage.orders.eventful_where(|order| {
        matches!(order.task, Task::Wander { .. }) && is_due(stage.tick, order.serial, REVIEW_TICKS)
    });
    for id in due {
        let Task::Wander { points, pause } = stage.orders[id].task.clone() else { continue };
        let rows: Vec<usize> = stage.roster.rows(&stage.orders[id].members).collect();
        let radius = (GATHERING_AREA * rows.len() as f32 / points.len() as f32 / PI).sqrt().max(LEAST_GATHERING_RADIUS);
        for row in rows {
            let errand = stage.assignments[row].errand;
            let is_on_its_way = errand.point.is_some() && errand.leaves_at_tick == 0;
            if is_on_its_way && has_got_there(stage, row) {
                stay(stage, row, pause);
            } else if !is_on_its_way && errand.leaves_at_tick <= stage.tick {
                set_off(stage, row, &points, radius);
            }
        }
    }
}

fn draw(stage: &OrdersStage, row: usize, purpose: u64) -> f32 {
    chance(&[stage.seed.0, stage.roster.id(row).0.into(), stage.tick.into(), purpose])
}

fn has_got_there(stage: &OrdersStage, row: usize) -> bool {
    let is_close = stage.bodies[row].position.distance(stage.assignments[row].place.spot) < CLOSE_ENOUGH;
    stage.has_settled(row) || stage.ticks_stuck(row) > if is_close { CLOSE_PATIENCE_TICKS } else { PATIENCE_TICKS }
}

/// Someone who pauses has no claim to a spot, and stays wherever the crowd leaves it.
fn stay(stage: &mut OrdersStage, row: usize, pause: f32) {
    let ticks = ticks_in((pause * (0.5 + draw(stage, row, 0))).into());
    stage.assignments[row].errand.leaves_at_tick = (stage.tick + ticks + 1).next_multiple_of(DEPARTURE_TICKS);
    stage.send(row, Place { access: Access::Anywhere, ..Place::at(stage.bodies[row].position) });
}

fn set_off(stage: &mut OrdersStage, row: usize, points: &[Vec2], gathering_radius: f32) {
    let next = next_point(stage.assignments[row].errand, points.len() as u16, stage.seed, draw(stage, row, 1));
    let offset = rotation(TAU * draw(stage, row, 2)) * gathering_radius * draw(stage, row, 3).sqrt();
    let position = stage.bodies[row].position;
    let map = stage.map.view(&stage.settings[row]);
    let spot = FreeGround::new(map, map.region_at(position)).nearest_reachable(points[usize::from(next)] + offset);
    stage.assignments[row].errand = Errand { point: Some(next), leaves_at_tick: 0 };
    stage.send(row, Place::at(spot.unwrap_or(position)));
}

/// Any of `count` points at first. After that, the one that its party picks, which is never where it is.
fn next_point(errand: Errand, count: u16, seed: Seed, draw: f32) -> u16 {
    let Some(here) = errand.point else { return (draw * f32::from(count)) as u16 };
    let party = (draw * PARTIES_PER_DEPARTURE) as u64;
    let pick = chance(&[seed.0, here.into(), errand.leaves_at_tick.into(), party]);
    ((u32::from(here) + 1 + (pick * f32::from(count - 1)) as u32) % u32::from(count)) as u16
}
