//! Many small orders for one goal find their spots together. One by one, each would search all that the others took.

use std::collections::BTreeMap;

use glam::Vec2;

use super::OrdersStage;
use super::members::Members;
use super::spots::{find_loose_spots, note_outcome};
use super::target::Outline;
use crate::engine::state::Order;
use crate::formation::{Claims, quick_match};
use crate::map::Footprint;

/// Fewer orders than this are quick enough one by one.
const LEAST_ORDERS: usize = 8;
/// An approach for more units than this keeps its own matching.
const MAX_SQUAD_UNITS: usize = 16;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    /// A point, by its bits.
    Point([u32; 2]),
    /// The bits of a target's corners, radius and range, and the eighth of the compass that the units come from.
    Target([u32; 6], [bool; 3]),
}

fn goal_of(stage: &OrdersStage, members: &Members) -> Option<Goal> {
    let order = &stage.orders[members.order];
    let Some(approach) = order.policy.approach else {
        let is_lone = members.rows.len() == 1 && order.policy.claims_places && !order.policy.stands;
        return is_lone.then(|| Goal::Point(members.places[0].ideal.to_array().map(f32::to_bits)));
    };
    let is_squad = members.rows.len() <= MAX_SQUAD_UNITS && order.policy.claims_places;
    let outline = Outline::of(stage, approach.target).filter(|_| is_squad)?;
    let (min, max) = outline.bounds;
    let side = *members.positions.first()? - outline.centre();
    let target = [min.x, min.y, max.x, max.y, outline.radius, approach.range()].map(f32::to_bits);
    Some(Goal::Target(target, [side.x < 0.0, side.y < 0.0, side.x.abs() < side.y.abs()]))
}

/// The indices of the orders of each crowded goal, by the first of them.
pub(super) fn find<'a>(stage: &OrdersStage, orders: impl Iterator<Item = &'a Members>) -> BTreeMap<usize, Vec<usize>> {
    // A lot is spaced as its first order is.
    let room_of = |order: &Order| {
        let spacing = order.task.plan().and_then(|plan| plan.spacing);
        (Footprint::of_radius(order.greatest_radius), spacing.map(f32::to_bits))
    };
    let key_of = |members: &Members| Some((goal_of(stage, members)?, room_of(&stage.orders[members.order])));
    let mut goals: Vec<_> = orders.enumerate().filter_map(|(index, members)| Some((key_of(members)?, index))).collect();
    goals.sort_unstable();
    let crowded = goals.chunk_by(|a, b| a.0 == b.0).filter(|lot| lot.len() >= LEAST_ORDERS);
    crowded.map(|lot| (lot[0].1, lot.iter().map(|&(_, index)| index).collect())).collect()
}

/// Sets the spots of the members of some orders that have one goal, and claims them.
pub(super) fn find_spots(stage: &mut OrdersStage, orders: Vec<&mut Members>, claims: &mut Claims) {
    let mut all = Members {
        order: orders[0].order,
        rows: orders.iter().flat_map(|members| &members.rows).copied().collect(),
        positions: orders.iter().flat_map(|members| &members.positions).copied().collect(),
        places: orders.iter().flat_map(|members| &members.places).copied().collect(),
    };
    let held: Vec<Vec2> = all.places.iter().map(|place| place.spot).collect();
    for mut class in find_loose_spots(stage, &mut all, claims) {
        class.retain(|&index| all.places[index].spot != held[index]);
        let places: Vec<_> = class.iter().map(|&index| all.places[index]).collect();
        let from: Vec<Vec2> = class.iter().map(|&index| all.positions[index]).collect();
        let to: Vec<Vec2> = places.iter().map(|place| place.spot).collect();
        class.iter().zip(quick_match(&from, &to)).for_each(|(&index, pick)| all.places[index] = places[pick as usize]);
    }
    let mut places = all.places.into_iter();
    for members in orders {
        members.places = places.by_ref().take(members.rows.len()).collect();
        note_outcome(stage, members, Vec2::ZERO);
    }
}
