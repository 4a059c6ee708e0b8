//! Notices what has put an order's places out of date: members who left, and changes to the ground.

use bevy::prelude::*;

use super::{Order, OrderId, Orders, Progress, Rework};
use crate::map::CellRect;
use crate::sim::{Army, Battlefield, SoldierRef, Task};

/// A resting unit is never this many cells outside its order's area.
const MAX_STRAY_CELLS: i32 = 9;
/// A wall that reaches less than this many metres into a unit leaves it asleep.
const GRAZE: f32 = 0.01;

/// Takes leavers off the rolls, closes empty orders, and lets displaced places move back onto the ground they free.
pub(super) fn drop_leavers(army: Army, mut orders: ResMut<Orders>) {
    let thinned: Vec<OrderId> = orders.iter().filter(|(_, order)| order.has_leavers).map(|(id, _)| id).collect();
    for id in thinned {
        let order = &mut orders[id];
        order.members.retain(|&member| army.get(member).is_some_and(|soldier| soldier.duty.order == id));
        order.refinements.clear();
        order.has_leavers = false;
        let vacated = order.area;
        if order.members.is_empty() {
            orders.close(id);
        }
        for (_, other) in orders.iter_mut() {
            if other.displaced && other.progress == Progress::UnderWay && other.area.overlaps(vacated) {
                other.request(Rework::Spots);
            }
        }
    }
}

/// Asks for new spots wherever this tick's edits may have covered one, or opened the way to a better one.
pub(super) fn heed_edits(field: Res<Battlefield>, mut orders: ResMut<Orders>) {
    for (_, order) in orders.iter_mut() {
        let near = |edit: &CellRect| edit.grown(2 + order.greatest_radius as i32).overlaps(order.area);
        let moving = order.progress < Progress::AtRest && !order.stands();
        if field.wall_edits.iter().any(near)
            || moving && field.edits.iter().any(near)
            || order.cut_off && !field.edits.is_empty()
        {
            order.request(Rework::Spots);
        }
    }
}

/// Wakes the sleepers that a wall has landed on. For one who is off its place, that changes no spot.
pub(super) fn wake_buried(field: Res<Battlefield>, orders: Res<Orders>, mut army: Army) {
    let may_be_under = |order: &Order| {
        let roams = matches!(order.task, Task::Wander { .. });
        field.wall_edits.iter().any(|edit| roams || edit.grown(MAX_STRAY_CELLS).overlaps(order.area))
    };
    let is_buried = |SoldierRef { body, unit, .. }: SoldierRef| {
        field.walls.wall_distance(body.position, unit.radius) < unit.radius - GRAZE
    };
    for &id in orders.iter().filter(|(_, order)| may_be_under(order)).flat_map(|(_, order)| &order.members) {
        if army.get(id).is_some_and(is_buried) {
            army.wake(id);
        }
    }
}
