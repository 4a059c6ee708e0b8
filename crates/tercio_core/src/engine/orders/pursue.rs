//! Keeps a move aimed at the regiment that it pursues, by giving it again.

use super::{OrdersStage, issue};
use crate::engine::state::{CommandId, Move, OrderId, Quarry, QueuedOrder, Task};
use crate::engine::time::{TICKS_PER_SECOND, is_due};
use crate::math;

const AIMING_TICKS: u32 = TICKS_PER_SECOND;
/// An order stands until its quarry has moved this many metres.
const SAME_PLACE_METRES: f32 = 6.0;

pub(super) fn aim_again(stage: &mut OrdersStage) {
    if !is_due(stage.tick, 0, AIMING_TICKS) {
        return;
    }
    for id in stage.orders.eventful_where(|order| matches!(order.task, Task::Move(Move { quarry: Some(_), .. }))) {
        if let Some(order) = aimed_again(stage, id) {
            issue::issue(stage, order, false);
        }
    }
}

/// `None` if the order stands.
fn aimed_again(stage: &OrdersStage, id: OrderId) -> Option<QueuedOrder> {
    let order = &stage.orders[id];
    let plan = order.task.plan()?;
    let quarry = plan.quarry?;
    let rows: Vec<usize> =
        stage.roster.rows(&order.members).filter(|&row| stage.assignments[row].order == id).collect();
    let units: Vec<_> = rows.iter().map(|&row| stage.roster.id(row)).collect();
    // Those whom a game's rules steer are busy, as in a fight, and a new order would drop those that are queued.
    let is_busy = rows.iter().any(|&row| stage.assignments[row].steered.is_some());
    if units.is_empty() || is_busy || stage.orders.queued.has_any_of(&units) {
        return None;
    }
    let hunted = stage.regiments.iter().zip(stage.bodies).filter(|&(&regiment, _)| regiment == quarry.regiment);
    let mut positions = hunted.map(|(_, body)| body.position).peekable();
    positions.peek()?;
    let seen_at = math::centroid(positions);
    (seen_at.distance(quarry.seen_at) > SAME_PLACE_METRES).then(|| {
        let to = stage.map.clamp(plan.to + seen_at - quarry.seen_at);
        let plan = Move { to, facing: None, quarry: Some(Quarry { seen_at, ..quarry }), ..plan.clone() };
        QueuedOrder::new(units, plan.into(), order.command.unwrap_or(CommandId(0)))
    })
}
