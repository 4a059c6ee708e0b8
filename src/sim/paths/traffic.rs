//! What marching orders know of each other: crowds cost extra to cross, oncoming columns keep right, and where
//! there is no room for two the younger order waits its turn.
//!
//! An order pays for standing units and for those of older orders only. So of two that meet, just one gives way.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::March;
use crate::map::CellRect;
use crate::path::{CongestionCosts, Lanes, PATCH};
use crate::sim::orders::{Orders, Progress};
use crate::sim::{Army, Battlefield, Clock, TICKS_PER_SECOND};

/// Each census keeps this share of the last, so a crowd's cost fades by itself.
const MEMORY: f32 = 0.4;
/// The extra metres that a metre costs in a crowd that covers all the ground. It grows with the cube of the cover.
const FULL_TOLL: f32 = 40.0;
/// A unit at full speed counts as this share of a standing one.
const MOVING_SHARE: f32 = 0.6;
/// How far ahead, in sections, a column announces its road.
const ANNOUNCED_SECTIONS: usize = 120;
/// The cosine beyond which two roads run along each other rather than across.
const ALIGNED: f32 = 0.7;
/// Fewer units than this slip through each other.
const COLUMN_UNITS: usize = 24;
/// The extra metres that a metre costs in a street that an older column, bound elsewhere, is about to fill.
const STREET_TOLL: f32 = 2.0;
/// The share of the ground that standing units cover in a crowd.
const CROWDED: f32 = 0.1;
const IMMINENT_METRES: f32 = 20.0;
/// No order waits its turn at a gate for longer than this.
const MAX_WAIT_SECONDS: u32 = 40;
const STANDING: u32 = 0;

#[derive(Resource, Default)]
pub(crate) struct Traffic {
    /// The share of each patch that is covered: by standing units, or by an order with this serial plus one.
    cover: FxHashMap<(IVec2, u32), f32>,
    /// The same, sorted.
    census: Vec<([i32; 2], u32, f32)>,
    roads: FxHashMap<IVec2, Vec<Road>>,
}

/// A stretch that an order has yet to clear.
struct Road {
    serial: u32,
    ahead: Vec2,
    /// The order is on it, or nearly.
    imminent: bool,
    /// A whole column closes its files here, so nobody can cross it.
    packed: bool,
    /// The direction of the end of its route.
    bound: Vec2,
}

pub(super) fn watch_traffic(
    clock: Res<Clock>,
    field: Res<Battlefield>,
    army: Army,
    mut orders: ResMut<Orders>,
    mut traffic: ResMut<Traffic>,
) {
    // The first tick of a second would miss the lanes of orders given on it.
    if clock.is_turn_of(TICKS_PER_SECOND - 8, TICKS_PER_SECOND) {
        traffic.count(&army, &orders);
    }
    for (_, order) in orders.iter_mut() {
        let Some(march) = order.march.as_mut().filter(|_| clock.is_turn_of(order.serial, TICKS_PER_SECOND)) else {
            continue;
        };
        if let Some(lanes) = &mut march.lanes {
            let oncoming = |point, ahead| {
                traffic.roads_at(point).any(|road| road.serial != order.serial && road.ahead.dot(ahead) < -ALIGNED)
            };
            lanes.share(oncoming, |point| {
                traffic.cover.get(&(point.as_ivec2() / PATCH, STANDING)).is_some_and(|&cover| cover > CROWDED)
            });
            let gate =
                traffic.next_wait(order.serial, order.members.len(), lanes, (march.tail, march.head), march.waits_at);
            march.waited_seconds = if gate.is_some() { march.waited_seconds + 1 } else { 0 };
            march.waits_at = gate.filter(|_| march.waited_seconds < MAX_WAIT_SECONDS);
        }
        // A search that is still catching up gets no more changes, or it might never finish.
        if let Some(search) = order.fields.get_mut(&march.key).filter(|search| !search.is_wanted()) {
            let column = march.lanes.as_ref().filter(|_| order.members.len() >= COLUMN_UNITS);
            let congestion = traffic.tolls_for(order.serial, column.map(|lanes| lanes.bound(march.tail)));
            if congestion != *search.congestion() {
                search.set_congestion(&field.map, congestion);
                march.wants_route = true;
            }
        }
    }
}

impl Traffic {
    fn count(&mut self, army: &Army, orders: &Orders) {
        self.census.clear();
        self.roads.clear();
        if orders.iter().all(|(_, order)| order.march.is_none()) || orders.iter().nth(1).is_none() {
            self.cover.clear();
            return;
        }
        self.cover.retain(|_, cover| {
            *cover *= MEMORY;
            *cover > 0.02
        });
        for (_, order) in orders.iter() {
            let owner = if order.progress == Progress::AtRest { STANDING } else { order.serial + 1 };
            for soldier in army.each(&order.members) {
                let weight =
                    1.0 - (1.0 - MOVING_SHARE) * (soldier.body.velocity.length() / soldier.unit.speed).min(1.0);
                let share = std::f32::consts::PI * soldier.unit.radius.powi(2) / (PATCH * PATCH) as f32;
                *self.cover.entry((soldier.body.position.as_ivec2() / PATCH, owner)).or_default() +=
                    (1.0 - MEMORY) * weight * share;
            }
            let Some(march @ March { lanes: Some(lanes), .. }) = &order.march else { continue };
            let bound = lanes.bound(march.tail);
            for (along, point, ahead) in lanes.from(march.tail).take(ANNOUNCED_SECTIONS).step_by(2) {
                let (imminent, packed) = (
                    along < march.head + IMMINENT_METRES,
                    order.members.len() >= COLUMN_UNITS && lanes.is_narrowed(along),
                );
                self.roads.entry(point.as_ivec2() / PATCH).or_default().push(Road {
                    serial: order.serial,
                    ahead,
                    imminent,
                    packed,
                    bound,
                });
            }
        }
        self.census.extend(self.cover.iter().map(|(&(patch, owner), &cover)| (patch.to_array(), owner, cover)));
        self.census.sort_unstable_by_key(|&(patch, owner, _)| (patch, owner));
    }

    /// `bound` is the direction of the order's goal, if it marches as a column.
    fn tolls_for(&self, serial: u32, bound: Option<Vec2>) -> CongestionCosts {
        let mut congestion = CongestionCosts::default();
        let is_rival = |road: &Road| {
            road.serial < serial && road.packed && bound.is_some_and(|bound| bound.dot(road.bound) < ALIGNED)
        };
        for (&patch, _) in self.roads.iter().filter(|(_, roads)| roads.iter().any(is_rival)) {
            CellRect::of_cell(patch).grown(1).cells().for_each(|patch| congestion.charge(patch, STREET_TOLL));
        }
        for patch in self.census.chunk_by(|a, b| a.0 == b.0) {
            let cover: f32 = patch.iter().filter(|entry| entry.1 <= serial).map(|entry| entry.2).sum();
            congestion.charge(patch[0].0.into(), FULL_TOLL * cover * cover * cover);
        }
        congestion
    }

    /// Where an order must next let an older one by. `waiting` is where it does so now.
    fn next_wait(
        &self,
        serial: u32,
        units: usize,
        lanes: &Lanes,
        (tail, head): (f32, f32),
        waiting: Option<f32>,
    ) -> Option<f32> {
        let must_wait = |&(along, point, ahead): &(f32, Vec2, Vec2)| {
            // A column that has begun to cross goes on, unless it only crept up while it waited.
            let can_stop = along > head || waiting == Some(along);
            self.roads_at(point).filter(|road| road.serial < serial && road.imminent).any(|road| {
                match road.ahead.dot(ahead) {
                    cosine if cosine < -ALIGNED => lanes.is_one_way(along),
                    cosine => cosine < ALIGNED && road.packed && units >= COLUMN_UNITS && can_stop,
                }
            })
        };
        lanes.from(tail).take(ANNOUNCED_SECTIONS).find(must_wait).map(|(along, ..)| along)
    }

    fn roads_at(&self, point: Vec2) -> impl Iterator<Item = &Road> {
        CellRect::covering((point - 2.0, point + 2.0))
            .blocks(PATCH)
            .cells()
            .filter_map(|patch| self.roads.get(&patch))
            .flatten()
    }
}
