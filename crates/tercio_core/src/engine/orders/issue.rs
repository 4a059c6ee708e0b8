//! Putting units under orders, or in their queues.

use super::OrdersStage;
use super::keep::list_places;
use super::repeat::renew;
use super::shape::is_great_formation;
use crate::engine::state::{
    CommandId, Errand, Move, OrderId, Place, Progress, QueuedOrder, Rework, Shaping, Task, Told, UnitId, UnitView,
};

/// A unit told to stop picks its place this many seconds of travel ahead, so that it need not turn back.
const BRAKING_SECONDS: f32 = 0.2;

/// Whether a unit that has been told to stop has no further to go than it takes to brake.
pub(crate) fn is_pulling_up(unit: UnitView) -> bool {
    let braking_metres = BRAKING_SECONDS * unit.body.velocity.length().max(unit.settings.speed);
    unit.body.position.distance(unit.assignment.place.spot) <= braking_metres + unit.settings.radius
}

/// The units are sorted, and all are in the game.
pub(crate) fn issue(stage: &mut OrdersStage, mut new: QueuedOrder, queue: bool) {
    if queue {
        stage.orders.queued.push(new);
        return;
    }
    stage.orders.queued.take_out(&new.units, |_| true);
    list_places(stage, &new.units, &mut new.task);
    if !renew(stage, &new) {
        begin(stage, new.units, new.task, Some(new.command));
    }
}

pub(crate) fn begin(stage: &mut OrdersStage, units: Vec<UnitId>, task: Task, command: Option<CommandId>) {
    if units.is_empty() {
        return;
    }
    let order = stage.orders.open(units.clone(), task);
    stage.orders[order].command = command;
    let is_shaping = |row: usize| stage.orders[stage.assignments[row].order].shaping.is_under_way();
    if is_great_formation(&stage.orders[order]) && stage.roster.rows(&units).next().is_some_and(is_shaping) {
        stage.orders[order].shaping = Shaping::Outdated;
    }
    for (index, row) in stage.roster.rows(&units).enumerate() {
        let body = &stage.bodies[row];
        let goal = match &stage.orders[order].task {
            Task::Targets(targets) => targets[index],
            Task::Stop if !stage.conditions[row].is_restrained() => body.position + body.velocity * BRAKING_SECONDS,
            _ => stage.footing(row),
        };
        // A picture that is told to stand is still a picture.
        let tint = if stage.orders[order].policy.stands { stage.assignments[row].place.tint } else { None };
        transfer(stage, row, order);
        stage.send(row, Place { tint, ..Place::at(goal) });
    }
}

fn transfer(stage: &mut OrdersStage, row: usize, order: OrderId) {
    let assignment = &mut stage.assignments[row];
    if stage.orders.thinned.last() != Some(&assignment.order) {
        stage.orders.thinned.push(assignment.order);
    }
    assignment.order = order;
    assignment.part = 0;
    assignment.role = 0;
    assignment.told = Told::Nothing;
    assignment.news = None;
    assignment.facing = None;
    assignment.errand = Errand::default();
    if assignment.steered.take().is_some() {
        stage.wake(row);
    }
}

/// Starts the next leg of each patrol that has finished one.
pub(super) fn turn_patrols(stage: &mut OrdersStage) {
    for id in stage.orders.eventful_where(|order| order.policy.is_endless && order.progress > Progress::UnderWay) {
        let order = &mut stage.orders[id];
        if let Task::Patrol(Move { to, .. }, further) = &mut order.task
            && let Some(next) = further.first_mut()
        {
            std::mem::swap(to, next);
            further.rotate_left(1);
            order.facing = None;
            order.progress = Progress::UnderWay;
            order.request(Rework::Shape);
        }
    }
}

/// Adds new units, which have the highest numbers, to a formation and to the orders queued behind it.
pub(crate) fn join(stage: &mut OrdersStage, formation: OrderId, recruits: &[UnitId]) {
    let is_member = |&row: &usize| stage.assignments[row].order == formation;
    let member = stage.roster.rows(&stage.orders[formation].members).find(is_member).map(|row| stage.roster.id(row));
    for queued in stage.orders.queued.all_mut().iter_mut().filter(|queued| !matches!(queued.task, Task::Targets(_))) {
        if member.is_some_and(|id| queued.units.binary_search(&id).is_ok()) {
            queued.units.extend(recruits);
        }
    }
    let told = member.and_then(|id| stage.roster.row(id)).map_or(Told::Nothing, |row| stage.assignments[row].told);
    for row in stage.roster.rows(recruits) {
        transfer(stage, row, formation);
        stage.assignments[row].told = told;
    }
    stage.orders[formation].members.extend(recruits);
    stage.orders[formation].request(Rework::Shape);
}
