//! A unit that others keep from its place stands where it is, and tries again later.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use glam::{IVec2, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::OrdersStage;
use super::review::tell;
use crate::engine::jobs;
use crate::engine::state::{Access, Driver, Evictions, Obstruction, Order, OrderId, Place, Progress, Rework, Told};
use crate::engine::time::{TICKS_PER_SECOND, is_due};
use crate::map::CellRect;

const CHECK_TICKS: u32 = TICKS_PER_SECOND / 2;
/// How long a unit gets nowhere before it gives up. Nobody under its order may have got on for half as long.
const PATIENCE_TICKS: u32 = 10 * TICKS_PER_SECOND;
/// A vehicle may have to back up many times before it gets any nearer.
const MANOEUVRE_PATIENCE_TICKS: u32 = 30 * TICKS_PER_SECOND;
/// One that has just been told to stop has little reason to try.
const STOPPING_PATIENCE_TICKS: u32 = TICKS_PER_SECOND;
/// Nor has one that is within `TOUCHING` metres of its place, unless it has slept there and so is known to fit.
const TOUCHING_PATIENCE_TICKS: u32 = 3 * TICKS_PER_SECOND;
const TOUCHING: f32 = 0.15;
/// In the queue for a chokepoint that others are getting through, it waits for longer.
const QUEUE_PATIENCE_TICKS: u32 = 60 * TICKS_PER_SECOND;
/// A queue reaches up to two squares of this many metres from its chokepoint.
const QUEUE_SQUARE: f32 = 20.0;
/// One that was at rest waits as long while there are travellers in the squares of this many metres round it.
const TRAFFIC_SQUARE: f32 = 10.0;
/// One that stops within this many metres of its place has arrived.
const NEAR_ENOUGH: f32 = 1.5;
/// Strangers in the squares of this many metres round a unit that gives up count as obstructions.
const OBSTRUCTION_SQUARE: f32 = 2.5;
/// An obstruction has gone once it has moved this many metres.
const GONE: f32 = 2.0;
/// An order first tries again after this long, and waits twice as long each time.
const FIRST_RETRY_TICKS: u32 = 2 * TICKS_PER_SECOND;
/// After so many tries it waits until an obstruction is sent off. Two orders could otherwise keep moving each other
/// out of the way for ever.
const MAX_RETRIES: u8 = 6;

fn squares_round(point: Vec2, side: f32, rings: i32) -> impl Iterator<Item = IVec2> {
    CellRect::of_cell((point / side).as_ivec2()).grown(rings).cells()
}

pub(super) fn give_up(stage: &mut OrdersStage) {
    if !is_due(stage.tick, 0, CHECK_TICKS) {
        return;
    }
    let gives_up = |row: usize| !stage.is_asleep(row) && is_out_of_patience(stage, row);
    let mut rows = jobs::find(stage.roster.len(), |row| gives_up(row).then_some(row));
    if rows.is_empty() {
        return;
    }
    spare_those_who_wait(stage, &mut rows);
    let mut stalled = BTreeMap::<OrderId, Vec<Vec2>>::new();
    for row in rows {
        if is_turned_out(stage, row) {
            stage.stand_here(row);
            continue;
        }
        let spot = stage.bodies[row].position;
        let place = stage.assignments[row].place;
        let access =
            if is_near_enough(stage, row) && place.is_fulfilling() { Access::Anywhere } else { Access::GivenUp };
        stage.send(row, Place { spot, access, ..place });
        let id = stage.assignments[row].order;
        stage.orders[id].area = stage.orders[id].area.union(CellRect::of_cell(spot.as_ivec2()));
        if access == Access::GivenUp {
            stalled.entry(id).or_default().push(spot);
        }
    }
    note_obstructions(stage, &stalled);
    for id in stalled.into_keys() {
        let order = &mut stage.orders[id];
        // An approach looks for better places by itself.
        let wait = (order.retries < MAX_RETRIES && order.policy.approach.is_none())
            .then(|| FIRST_RETRY_TICKS << order.retries);
        order.retry_tick = order.retry_tick.or(wait.map(|ticks| stage.tick + ticks));
        tell(stage, id, Told::Unreachable, |place| place.access == Access::GivenUp);
    }
}

fn distance_to_spot(stage: &OrdersStage, row: usize) -> f32 {
    stage.followers[row].distance_left(stage.bodies[row].position, stage.assignments[row].place.spot)
}

fn is_near_enough(stage: &OrdersStage, row: usize) -> bool {
    stage.orders[stage.assignments[row].order].policy.stands
        || distance_to_spot(stage, row) < NEAR_ENOUGH * stage.settings[row].scale()
}

/// Whether it was told to stand where a wall now is, or to hold beside those who were. Any ground outside will do for it.
fn is_turned_out(stage: &OrdersStage, row: usize) -> bool {
    let assignment = &stage.assignments[row];
    let is_in_wall = || stage.map.view(&stage.settings[row]).is_buried_at(assignment.place.ideal);
    let order = &stage.orders[assignment.order];
    order.is_at_ease() || order.policy.stands && is_in_wall()
}

fn is_evicted(stage: &OrdersStage, row: usize) -> bool {
    let evictions = &stage.steering[row].evictions;
    let assignment = &stage.assignments[row];
    let is_evicted = evictions.count >= Evictions::MOST && stage.steering[row].journey == assignment.journey;
    let order = || &stage.orders[assignment.order];
    is_evicted && order().policy.claims_places && order().refinements.is_empty()
}

fn is_out_of_patience(stage: &OrdersStage, row: usize) -> bool {
    let stuck_ticks = stage.ticks_stuck(row);
    if stuck_ticks > 0 && is_turned_out(stage, row) {
        return !stage.is_buried(row);
    }
    if stuck_ticks <= STOPPING_PATIENCE_TICKS {
        return is_evicted(stage, row);
    }
    let order = &stage.orders[stage.assignments[row].order];
    let is_at_a_loss = stage.drivers[row].as_deref().is_some_and(Driver::is_at_a_loss);
    let patience = match () {
        () if order.policy.stands && order.progress < Progress::AtRest => STOPPING_PATIENCE_TICKS,
        () if distance_to_spot(stage, row) < TOUCHING && !stage.steering[row].has_slept => TOUCHING_PATIENCE_TICKS,
        () if is_at_a_loss && is_near_enough(stage, row) => TOUCHING_PATIENCE_TICKS,
        () if stage.settings[row].is_vehicle() && !is_at_a_loss => MANOEUVRE_PATIENCE_TICKS,
        () => PATIENCE_TICKS,
    };
    let all_stuck = stage.tick - order.last_headway_tick > patience / 2;
    stuck_ticks > patience
        && all_stuck
        && order.policy.claims_places
        && order.refinements.is_empty()
        && !stage.is_buried(row)
}

/// Takes out the rows of those whose way will clear: they queue, or were pushed off their places by passers-by.
fn spare_those_who_wait(stage: &OrdersStage, rows: &mut Vec<usize>) {
    let queues = moving_queues(stage);
    let traffic = LazyCell::new(|| squares_with_travellers(stage));
    rows.retain(|&row| {
        let position = stage.bodies[row].position;
        let is_queueing = queues.contains(&(position / QUEUE_SQUARE).as_ivec2()) && !is_near_enough(stage, row);
        let is_in_traffic = stage.orders[stage.assignments[row].order].progress == Progress::AtRest
            && squares_round(position, TRAFFIC_SQUARE, 1).any(|square| traffic.contains(&square));
        let waits = is_queueing || is_in_traffic;
        !waits || is_evicted(stage, row) || stage.ticks_stuck(row) > QUEUE_PATIENCE_TICKS
    });
}

fn squares_with_travellers(stage: &OrdersStage) -> FxHashSet<IVec2> {
    let travels = |&row: &usize| !stage.has_settled(row) && stage.orders[stage.assignments[row].order].is_travelling();
    let travellers = (0..stage.roster.len()).filter(travels);
    travellers.map(|row| (stage.bodies[row].position / TRAFFIC_SQUARE).as_ivec2()).collect()
}

/// The squares round the chokepoints that units are getting through.
fn moving_queues(stage: &OrdersStage) -> FxHashSet<IVec2> {
    let is_moving = |id| stage.roster.row(id).is_some_and(|row| stage.ticks_stuck(row) < TICKS_PER_SECOND);
    let moving = stage.traffic.tickets.iter().filter(|(id, ticket)| ticket.admitted && is_moving(*id));
    moving.flat_map(|(_, ticket)| squares_round(ticket.entry.as_vec2(), QUEUE_SQUARE, 2)).collect()
}

/// Notes the strangers near the points where members of some orders have given up.
fn note_obstructions(stage: &mut OrdersStage, stalled: &BTreeMap<OrderId, Vec<Vec2>>) {
    if stalled.is_empty() {
        return;
    }
    let mut watchers = FxHashMap::<IVec2, Vec<OrderId>>::default();
    for (&id, points) in stalled {
        for square in points.iter().flat_map(|&point| squares_round(point, OBSTRUCTION_SQUARE, 1)) {
            let orders = watchers.entry(square).or_default();
            orders.extend((orders.last() != Some(&id)).then_some(id));
        }
    }
    for (row, body) in stage.bodies.iter().enumerate() {
        let own = stage.assignments[row].order;
        let obstruction =
            Obstruction { unit: stage.roster.id(row), position: body.position, serial: stage.orders[own].serial };
        let square = (body.position / OBSTRUCTION_SQUARE).as_ivec2();
        for &id in watchers.get(&square).into_iter().flatten().filter(|&&id| id != own) {
            stage.orders[id].obstructions.push(obstruction);
        }
    }
}

pub(super) fn try_again(stage: &mut OrdersStage) {
    let waits = |order: &Order| order.retry_tick.is_some() || !order.obstructions.is_empty();
    for id in stage.orders.eventful_where(|order| waits(order) && is_due(stage.tick, order.serial, CHECK_TICKS)) {
        let is_sent_off = |obstruction: &Obstruction| {
            stage.roster.row(obstruction.unit).is_none_or(|row| {
                let has_moved =
                    stage.bodies[row].position.distance(obstruction.position) > GONE * stage.settings[row].scale();
                has_moved && stage.orders[stage.assignments[row].order].serial != obstruction.serial
            })
        };
        let is_cleared = stage.orders[id].obstructions.iter().any(is_sent_off);
        let order = &mut stage.orders[id];
        if is_cleared || order.retry_tick.is_some_and(|tick| tick <= stage.tick) {
            order.retries += u8::from(!is_cleared);
            order.retry_tick = None;
            order.obstructions.clear();
            order.request(Rework::Spots);
        }
    }
}
