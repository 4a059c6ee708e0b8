//! An order that is given again, or moved a little, goes on as the same order. So it keeps its road, places, speed
//! and right of way.

use glam::Vec2;

use super::OrdersStage;
use super::approach::give_chase;
use crate::engine::state::{Move, OrderId, Place, Progress, QueuedOrder, Rework, Task, Told, UnitId};

/// A goal has moved a little if it is within this many metres of the old one, or this share of the way there.
const SLIGHT_METRES: f32 = 3.0;
const SLIGHT_SHARE: f32 = 0.1;

/// Tells whether the units' present order could stand for the new one.
pub(super) fn renew(stage: &mut OrdersStage, QueuedOrder { units, task, command, .. }: &QueuedOrder) -> bool {
    let Some(id) = sole_order(stage, units) else { return false };
    // For units that are already there, even a step is a new move, with its own direction to face.
    let is_under_way = stage.orders[id].progress == Progress::UnderWay;
    let is_slight = |row: usize, old: Vec2, new: Vec2| {
        let slight = SLIGHT_METRES.max(SLIGHT_SHARE * stage.bodies[row].position.distance(old));
        old == new || is_under_way && old.distance(new) <= slight
    };
    let mut rows = stage.roster.rows(units);
    match (&stage.orders[id].task, task) {
        (Task::Move(old), Task::Move(new)) if old == new => {}
        (Task::Move(old), Task::Move(new)) => {
            if *old != (Move { to: old.to, ..new.clone() }) || !rows.all(|row| is_slight(row, old.to, new.to)) {
                return false;
            }
            let step = new.to - old.to;
            stage.roster.rows(units).for_each(|row| stage.assignments[row].place.ideal += step);
            stage.orders[id].request(Rework::Spots);
        }
        (Task::Targets(_), Task::Targets(targets)) => {
            let moves = || stage.roster.rows(units).zip(targets);
            if !moves().all(|(row, &new)| is_slight(row, stage.assignments[row].place.ideal, new)) {
                return false;
            }
            for (row, &new) in stage.roster.rows(units).zip(targets) {
                if stage.assignments[row].place.ideal != new {
                    stage.send(row, Place::at(new));
                    stage.orders[id].request(Rework::Shape);
                }
            }
        }
        (Task::Approach(old), Task::Approach(new)) if old == new => {}
        (Task::Approach(_), Task::Approach(new)) => {
            stage.orders[id].policy.approach = Some(*new);
            give_chase(stage, id);
        }
        _ => return false,
    }
    stage.orders[id].command = Some(*command);
    restart(stage, id, task);
    true
}

/// The order that has just these members.
pub(super) fn sole_order(stage: &OrdersStage, units: &[UnitId]) -> Option<OrderId> {
    let id = stage.assignments[stage.roster.row(*units.first()?)?].order;
    let is_member = |&row: &usize| stage.assignments[row].order == id;
    let members = stage.roster.rows(&stage.orders[id].members).filter(is_member);
    members.eq(stage.roster.rows(units)).then_some(id)
}

/// Has the outcome told again, and those who gave up try again.
fn restart(stage: &mut OrdersStage, id: OrderId, task: &Task) {
    let order = &mut stage.orders[id];
    order.task = task.clone();
    order.retries = 0;
    order.progress = order.progress.min(Progress::NearlyThere);
    let mut any_loose = false;
    for row in stage.roster.rows(&order.members) {
        stage.assignments[row].told = Told::Nothing;
        stage.assignments[row].news = None;
        any_loose |= stage.assignments[row].place.is_loose();
    }
    if any_loose {
        order.request(Rework::Spots);
    }
    if order.rework > Rework::None {
        order.progress = Progress::UnderWay;
    }
}
