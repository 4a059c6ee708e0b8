//! Gives each of an order's places a spot: ground that its unit can reach and that nobody else is to end up on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bevy::prelude::*;

use super::layout::Roll;
use super::{Order, OrderId, Orders, Rework};
use crate::formation::{Claims, FreeGround};
use crate::map::Footprint;
use crate::math;
use crate::sim::{Army, Battlefield, UnitId};

/// Units that stop in a crush overlap by about this much each, and need not look for other ground.
const CRUSH_ALLOWANCE: f32 = 0.006;
/// Other orders' spots count within this many cells of the ground that displaced places could fill.
const CLAIM_MARGIN: i32 = 32;

/// What became of an order's places.
pub(super) struct Spotted {
    /// Indices into the roll. Members of one class have the same size and region, so they can trade places.
    pub classes: Vec<Vec<usize>>,
    /// The members who have no way to the place that the order wants.
    pub cut_off: Vec<UnitId>,
    /// Whether any spot is not the ideal one.
    pub displaced: bool,
}

/// One class of members on its way to spots.
struct Class<'a> {
    members: Vec<usize>,
    ground: FreeGround<'a>,
    spots: Vec<Vec2>,
    /// The indices of the `spots` that were not free.
    refused: Vec<usize>,
}

pub(super) fn find_spots(orders: &Orders, id: OrderId, roll: &mut Roll, army: &Army, field: &Battlefield) -> Spotted {
    let (order, mut claims) = (&orders[id], others_claims(orders, id, army, roll));
    let mut classes = classes(order, roll, field);
    // Everyone whose ideal place is free claims it before the rest look for ground.
    for class in classes.iter_mut().filter(|_| order.has_fixed_places()) {
        class.refused = class.ground.claim_free(&class.spots, &mut claims);
    }
    let displaced = classes.iter().any(|class| !class.refused.is_empty());
    let mut cut_off = Vec::new();
    for class in &mut classes {
        let sealed_off = class.sealed_off();
        if !sealed_off.is_empty() && class.refused.len() == class.spots.len() {
            class.wait_together(order, roll);
        }
        class.relocate(order, roll, &mut claims);
        cut_off.extend(sealed_off.into_iter().map(|index| order.members[index]));
    }
    Spotted { classes: classes.into_iter().map(|class| class.members).collect(), cut_off, displaced }
}

/// Where the units of other orders will end up, around this one's places.
fn others_claims(orders: &Orders, id: OrderId, army: &Army, roll: &Roll) -> Claims {
    let overflow = 2.0 * (roll.places.len() as f32).sqrt() * orders[id].greatest_radius;
    let window = roll.area().grown(CLAIM_MARGIN + overflow as i32);
    let others = orders.iter().filter(|&(other, order)| {
        let gives_way = orders[id].stands() && order.is_travelling();
        let stays = order.rework < Rework::Shape && order.has_fixed_places();
        other != id && stays && !gives_way && order.area.overlaps(window)
    });
    let taken: Vec<_> = others
        .flat_map(|(_, order)| army.each(&order.members))
        .map(|soldier| (soldier.duty.place.spot, soldier.unit.radius))
        .filter(|(spot, _)| window.contains(spot.as_ivec2()))
        .collect();
    let mut claims = Claims::new(taken.len() + roll.places.len());
    for (spot, radius) in taken {
        claims.claim(spot, radius);
    }
    claims
}

/// The members by size and region, the largest first.
fn classes<'a>(order: &Order, roll: &Roll, field: &'a Battlefield) -> Vec<Class<'a>> {
    let mut members_of = BTreeMap::<_, Vec<usize>>::new();
    for (index, (&position, &radius)) in roll.positions.iter().zip(&roll.radii).enumerate() {
        // Those who stay where they are need no way there, unless they must first get out of a wall.
        let travels = !order.stands() || field.walls.is_solid_at(position);
        let region = if travels { field.region_at(position, radius) } else { None };
        members_of.entry((Reverse(Footprint::of_radius(radius)), region)).or_default().push(index);
    }
    let class = |((Reverse(footprint), region), members): (_, Vec<usize>)| {
        let radius = members.iter().map(|&index| roll.radii[index]).fold(0.0, f32::max);
        let pitch = order.plan().map_or(2.0 * radius + 0.2, |plan| plan.spacing_for(order.greatest_radius));
        let stride = order.facing.map_or(Vec2::X, Vec2::perp) * pitch;
        let crushed = radius - CRUSH_ALLOWANCE;
        let radius = if order.stands() && Footprint::of_radius(crushed) == footprint { crushed } else { radius };
        let spots = members.iter().map(|&index| roll.places[index].ideal).collect();
        Class { members, ground: field.free_ground(radius, region, stride), spots, refused: Vec::new() }
    };
    members_of.into_iter().map(class).collect()
}

impl Class<'_> {
    /// The members whose places are open ground in another region.
    fn sealed_off(&self) -> Vec<usize> {
        let anywhere = FreeGround { region: None, ..self.ground };
        let is_sealed_off = |spot| anywhere.is_reachable(spot) && !self.ground.is_reachable(spot);
        self.refused.iter().filter(|&&i| is_sealed_off(self.spots[i])).map(|&i| self.members[i]).collect()
    }

    /// A formation that is shut out waits on the near side, instead of ringing the walls.
    fn wait_together(&mut self, order: &Order, roll: &Roll) {
        let approach = math::centroid(self.members.iter().map(|&index| roll.positions[index]));
        if let Some(plan) = order.plan()
            && let Some(near) = self.ground.nearest_reachable(plan.to.move_towards(approach, 2.0))
        {
            self.spots.iter_mut().for_each(|spot| *spot += near - plan.to);
        }
    }

    /// Moves the refused spots to free ground, and writes all to the roll. A unit with no room stays where it is.
    fn relocate(&mut self, order: &Order, roll: &mut Roll, claims: &mut Claims) {
        let Self { members, ground, spots, refused } = self;
        let cluster_side =
            if order.plan().is_some() { f32::INFINITY } else { (refused.len() as f32).sqrt() / 4.0 + 1.0 };
        for i in ground.relocate(spots, refused, cluster_side, claims) {
            spots[i] = ground.walls.push_out(roll.positions[members[i]], ground.radius);
        }
        for (&index, &spot) in members.iter().zip(spots.iter()) {
            (roll.places[index].spot, roll.places[index].given_up) = (spot, false);
        }
    }
}
