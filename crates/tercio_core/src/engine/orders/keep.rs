//! Reads an order to keep the present array as one with a list of places.

use glam::Vec2;

use super::OrdersStage;
use super::repeat::sole_order;
use crate::engine::state::{Progress, Task, UnitId};
use crate::formation::Formation;
use crate::math;

pub(super) fn list_places(stage: &OrdersStage, units: &[UnitId], task: &mut Task) {
    let Some(plan) = task.plan_mut().filter(|plan| plan.formation == Formation::Keep) else { return };
    // An array on the march may be squeezed into a gate, so it is the one that set out that is kept.
    let marching = sole_order(stage, units).map(|id| &stage.orders[id]);
    let earlier = marching.filter(|order| order.progress < Progress::AtRest).and_then(|order| order.task.plan());
    if let Some(earlier) = earlier.filter(|earlier| matches!(earlier.formation, Formation::Places(_))) {
        plan.formation = earlier.formation.clone();
        plan.facing = plan.facing.or(earlier.facing);
        return;
    }
    let bodies = || stage.roster.rows(units).map(|row| &stage.bodies[row]);
    let middle = math::centroid(bodies().map(|body| body.position));
    let front = math::centroid(bodies().map(|body| body.heading)).normalize_or(Vec2::NEG_Y);
    let upright = math::rotation_between(front, Vec2::NEG_Y);
    plan.formation = Formation::Places(bodies().map(|body| upright.rotate(body.position - middle)).collect());
    plan.facing = plan.facing.or(Some(math::direction_to_bearing(front)));
}
