//! The paths stage. A unit walks straight to its place if it can see it; a formation follows [`March`] lanes; and
//! whoever can do neither reads a shared search.

mod march;
mod pilot;
pub(super) mod traffic;

use bevy::prelude::*;
use rayon::prelude::*;

pub(crate) use march::March;
pub(crate) use pilot::{Leg, Pilot};

use super::orders::{Order, Orders};
use super::{Battlefield, SoldierRef, Stage, Tick, battlefield};
use crate::map::Footprint;
use crate::path::FlowField;

/// Search nodes for one tick, shared among the searches. It counts nodes, so every machine stops at the same one.
const NODES_PER_TICK: usize = 48_000;
/// No search gets less than this, so under load the oldest orders go first.
const LEAST_SHARE: usize = 3_000;
/// Half the budget is for one search at most, which is all that one thread should add to a tick.
const GREATEST_SHARE: usize = NODES_PER_TICK / 2;

/// An order's search for one size of unit and one hub.
pub(crate) type FieldKey = (Footprint, [i32; 2]);

pub(super) struct PathsPlugin;

impl Plugin for PathsPlugin {
    fn build(&self, app: &mut App) {
        let systems = (
            take_edits,
            traffic::watch_traffic,
            grow_fields,
            march::lead_marches,
            pilot::navigate,
            battlefield::forget_edits,
        );
        app.init_resource::<traffic::Traffic>().add_systems(Tick, systems.chain().in_set(Stage::Paths));
    }
}

fn take_edits(field: Res<Battlefield>, mut orders: ResMut<Orders>) {
    if field.edits.is_empty() {
        return;
    }
    let searches: Vec<&mut FlowField> = orders.iter_mut().flat_map(|(_, order)| order.fields.values_mut()).collect();
    searches.into_par_iter().for_each(|search| field.edits.iter().for_each(|&edit| search.take_edit(&field.map, edit)));
}

fn grow_fields(field: Res<Battlefield>, mut orders: ResMut<Orders>) {
    let mut wanted: Vec<(u32, &mut FlowField)> = Vec::new();
    for (_, order) in orders.iter_mut() {
        wanted
            .extend(order.fields.values_mut().filter(|search| search.is_wanted()).map(|search| (order.serial, search)));
    }
    wanted.sort_by_key(|(serial, _)| *serial);
    let mut waiting = &mut wanted[..];
    let mut budget = NODES_PER_TICK;
    // Most searches need less than their share, so what they leave goes to the next in line.
    while budget >= LEAST_SHARE && !waiting.is_empty() {
        let share = (budget / waiting.len()).clamp(LEAST_SHARE, GREATEST_SHARE);
        let (served, rest) = waiting.split_at_mut((budget / share).min(waiting.len()));
        budget = budget.saturating_sub(served.par_iter_mut().map(|(_, search)| search.grow(&field.map, share)).sum());
        waiting = rest;
    }
}

/// The corners of the next `length` metres that a unit means to walk, from where it stands.
pub(crate) fn route_ahead(soldier: SoldierRef, order: &Order, field: &Battlefield, length: f32) -> Vec<Vec2> {
    let (pilot, spot, radius) = (soldier.pilot, soldier.duty.place.spot, soldier.unit.radius);
    let mut route = vec![soldier.body.position, if pilot.leg == Leg::Direct { spot } else { pilot.waypoint }];
    let key = pilot
        .hub
        .map(|hub| (Footprint::of_radius(radius), hub.to_array()))
        .or(order.march.as_ref().map(|march| march.key));
    if let (Leg::Lanes, Some(march @ March { lanes: Some(lanes), .. })) = (pilot.leg, &order.march) {
        let station = march.station(&soldier.duty.place);
        let from = lanes.locate(pilot.waypoint, pilot.march.x).x;
        let ahead = (1..)
            .map(|step| from + 2.0 * step as f32)
            .take_while(|&along| along < (from + length).min(lanes.length() + station.x));
        route.extend(ahead.map(|along| lanes.point(Vec2::new(along, station.y))));
    } else if let (Leg::Field, Some(search)) = (pilot.leg, key.and_then(|key| order.fields.get(&key))) {
        let next = |&from: &Vec2| {
            search.waypoint(&field.map, field.node_of(from, radius)?, from, radius).filter(|&next| next != from)
        };
        route.extend(std::iter::successors(next(&pilot.waypoint), next).take(2 + length as usize / 8));
    }
    let mut left = length;
    for end in 1..route.len() {
        let step = route[end - 1].distance(route[end]);
        if step >= left {
            route[end] = route[end - 1].move_towards(route[end], left);
            route.truncate(end + 1);
            break;
        }
        left -= step;
    }
    route
}
