//! Orders that wait their turn, and those that have been put aside for another.

use std::collections::BTreeMap;

use glam::Vec2;
use rustc_hash::FxHashSet;

use super::OrdersStage;
use super::issue::begin;
use super::keep::list_places;
use crate::engine::state::{CommandId, Order, OrderId, Progress, QueuedOrder, Rework, Target, Task, UnitId};
use crate::formation::Formation;
use crate::math;

/// The units are sorted, and all are in the game.
pub(crate) fn interrupt(stage: &mut OrdersStage, mut new: QueuedOrder) {
    let mut by_order = BTreeMap::<OrderId, Vec<UnitId>>::new();
    for row in stage.roster.rows(&new.units) {
        by_order.entry(stage.assignments[row].order).or_default().push(stage.roster.id(row));
    }
    // A rule may give the same one in every tick, which must not pile up.
    if by_order.keys().all(|&id| stage.orders[id].task == new.task) {
        return;
    }
    let aside: Vec<QueuedOrder> = by_order.into_iter().map(|(id, units)| put_aside(stage, id, &units)).collect();
    stage.orders.queued.all_mut().splice(0..0, aside);
    list_places(stage, &new.units, &mut new.task);
    begin(stage, new.units, new.task, Some(new.command));
}

/// What is left of an order for some of its members.
fn put_aside(stage: &OrdersStage, id: OrderId, leavers: &[UnitId]) -> QueuedOrder {
    let order = &stage.orders[id];
    let task = if order.command.is_none() && !order.policy.stands { Task::Stop } else { order.task.clone() };
    let command = order.command.unwrap_or(CommandId(0));
    let mut aside = QueuedOrder { units: order.members.clone(), task, command, is_put_aside: true };
    aside.retain(|unit| leavers.binary_search(&unit).is_ok());
    // Drawn for them alone, the shape would lie in the middle of the others.
    let is_part = order.has_gaps || leavers.len() < order.members.len();
    let facing = if is_part && order.rework < Rework::Shape { order.facing } else { None };
    let is_patrol = order.policy.is_endless;
    if let Some((plan, facing)) = aside.task.plan_mut().zip(facing) {
        let upright = math::rotation_between(facing, Vec2::NEG_Y);
        let places = stage.roster.rows(leavers).map(|row| stage.assignments[row].place.ideal + order.shift);
        plan.formation = Formation::Places(places.map(|place| upright.rotate(place - plan.to)).collect());
        plan.facing = if is_patrol { plan.facing } else { Some(math::direction_to_bearing(facing)) };
    }
    aside
}

/// Whether an order keeps the next from beginning.
fn delays(order: &Order, next: &QueuedOrder) -> bool {
    let has_quarry = order.policy.approach.is_some_and(|to| matches!(to.target, Target::Unit(_) | Target::Obstacle(_)));
    let goes_on = order.policy.is_endless || order.policy.holds || order.is_at_ease() || has_quarry;
    order.policy.delays_queue && order.progress == Progress::UnderWay || next.is_put_aside && goes_on
}

/// Starts the queued orders whose units are all free, and have no earlier order queued. None waits for those who have
/// been called away by an interruption, and they keep it in their queue.
pub(super) fn start_queued_orders(stage: &mut OrdersStage) {
    let mut spoken_for = FxHashSet::default();
    let mut away = FxHashSet::<UnitId>::default();
    for mut queued in std::mem::take(stage.orders.queued.all_mut()) {
        let at_hand = || queued.units.iter().filter(|id| !away.contains(*id));
        let is_busy = |id: &UnitId| {
            let order = stage.roster.row(*id).map(|row| &stage.orders[stage.assignments[row].order]);
            order.is_some_and(|order| delays(order, &queued) || spoken_for.contains(id))
        };
        if at_hand().any(is_busy) || at_hand().next().is_none() && !queued.units.is_empty() {
            spoken_for.extend(queued.units.iter().copied());
            away.extend(if queued.is_put_aside { &queued.units[..] } else { &[] });
            stage.orders.queued.push(queued);
            continue;
        }
        if queued.units.iter().any(|id| away.contains(id)) {
            let mut later = queued.clone();
            later.retain(|id| away.contains(&id));
            stage.orders.queued.push(later);
        }
        queued.retain(|id| stage.roster.row(id).is_some() && !away.contains(&id));
        list_places(stage, &queued.units, &mut queued.task);
        begin(stage, queued.units, queued.task, Some(queued.command));
    }
}
