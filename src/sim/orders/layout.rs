//! From an order to a place for each member: draw the shape, match units to it, and move places to free ground.
//!
//! This runs after all of a tick's commands, so two companies that swap ends do not count each other as in the way.

use bevy::prelude::*;
use rayon::prelude::*;

use super::spots::find_spots;
use super::{Order, OrderId, Orders, Place, Progress, Refinement, Rework};
use crate::formation::{Places, quick_match};
use crate::map::CellRect;
use crate::math;
use crate::sim::paths::{March, Pilot};
use crate::sim::{Army, Battlefield, Clock, Move, Unreachable};

/// An order for more units than this is drawn in one tick and moved to free ground in the next.
const GREAT_ARMY: usize = 20_000;
/// The first waypoints of a great order are found for this many units a tick, over this many ticks at most.
const PILOTS_PER_TICK: usize = 2500;
const MAX_PILOT_TICKS: usize = 15;

/// A move's places on the map, for a formation that faces along `facing`.
pub(crate) fn world_places(plan: &Move, facing: Vec2, count: usize, greatest_radius: f32) -> Places {
    let mut places = plan.formation.places(count, plan.spacing_for(greatest_radius));
    let turn = math::rotation_between(Vec2::NEG_Y, facing);
    places.points.iter_mut().for_each(|point| *point = plan.to + turn.rotate(*point));
    places
}

/// The members of one order, in its order.
#[derive(Default)]
pub(super) struct Roll {
    pub positions: Vec<Vec2>,
    pub radii: Vec<f32>,
    pub places: Vec<Place>,
}

impl Roll {
    /// Reads the members, and brings the order's pace and greatest radius up to date.
    fn call(order: &mut Order, army: &Army) -> Self {
        let mut roll = Self::default();
        (order.pace, order.greatest_radius) = (f32::MAX, 0.0);
        for soldier in army.each(&order.members) {
            roll.positions.push(soldier.body.position);
            roll.radii.push(soldier.unit.radius);
            roll.places.push(soldier.duty.place);
            order.pace = order.pace.min(soldier.unit.speed);
            order.greatest_radius = order.greatest_radius.max(soldier.unit.radius);
        }
        roll
    }

    /// The cells that the places, ideal and actual, lie in.
    pub fn area(&self) -> CellRect {
        CellRect::covering(math::bounds(self.places.iter().flat_map(|place| [place.ideal, place.spot])))
    }

    /// Whether it has the same spots as before, whoever holds them now.
    fn has_spots_of(&self, before: &[Place]) -> bool {
        let sorted = |places: &[Place]| {
            let mut spots: Vec<_> = places.iter().map(|place| place.spot.to_array().map(f32::to_bits)).collect();
            spots.par_sort_unstable();
            spots
        };
        self.places == before || sorted(&self.places) == sorted(before)
    }
}

pub(super) fn lay_out(
    clock: Res<Clock>,
    field: Res<Battlefield>,
    mut army: Army,
    mut orders: ResMut<Orders>,
    mut unreachable: MessageWriter<Unreachable>,
) {
    for id in due_orders(&orders) {
        let order = &mut orders[id];
        let (mut roll, redrawn) = (Roll::call(order, &army), order.rework == Rework::Shape);
        let old_places = (!redrawn).then(|| roll.places.clone());
        if redrawn {
            draw_shape(order, &mut roll, &army);
        }
        let classes = if redrawn && roll.places.len() > GREAT_ARMY {
            (order.rework, order.displaced) = (Rework::Spots, false);
            vec![(0..roll.places.len()).collect()]
        } else {
            let spotted = find_spots(&orders, id, &mut roll, &army, &field);
            let (order, cut_off) = (&mut orders[id], !spotted.cut_off.is_empty());
            if cut_off && (redrawn || !order.cut_off) && order.announces {
                unreachable.write(Unreachable { units: army.entities(&spotted.cut_off) });
            }
            (order.rework, order.cut_off, order.displaced) = (Rework::None, cut_off, spotted.displaced);
            spotted.classes
        };
        let order = &mut orders[id];
        order.area = roll.area();
        if old_places.is_none_or(|before| !roll.has_spots_of(&before)) {
            match_places(order, &mut roll, &classes);
            hand_out(order, &roll, &mut army, &clock);
            order.march = March::plan(order, &roll.positions, &roll.radii, &roll.places, &field);
        }
        if redrawn && order.stands() {
            let ground = order.area.grown(2);
            for (_, other) in orders.iter_mut().filter(|(_, other)| other.is_travelling()) {
                if other.area.overlaps(ground) {
                    other.request(Rework::Spots);
                }
            }
        }
    }
}

/// Units that stand come first and keep their ground. The places of those who are on their way move instead.
fn due_orders(orders: &Orders) -> Vec<OrderId> {
    let mut due: Vec<_> = orders.iter().filter(|(_, order)| order.rework > Rework::None).map(|(id, _)| id).collect();
    due.sort_unstable_by_key(|&id| (!orders[id].stands(), orders[id].serial));
    due
}

fn draw_shape(order: &mut Order, roll: &mut Roll, army: &Army) {
    let Some(plan) = order.plan() else { return };
    let travel = Some(plan.to - math::centroid(roll.positions.iter().copied())).filter(|travel| travel.length() > 1.0);
    let present = || math::centroid(army.each(&order.members).map(|soldier| soldier.body.heading));
    let facing = plan.facing.map(math::bearing_to_direction).or(order.facing);
    let facing = facing.unwrap_or_else(|| travel.unwrap_or_else(present).normalize_or(Vec2::NEG_Y));
    let Places { points, colors } = world_places(plan, facing, roll.places.len(), order.greatest_radius);
    for (place, index) in roll.places.iter_mut().zip(quick_match(&roll.positions, &points)) {
        *place = Place {
            tint: colors.get(index as usize).copied().filter(|_| plan.tint),
            ..Place::at(points[index as usize])
        };
    }
    order.facing = Some(facing);
}

/// Matches each class to its spots, and starts improving the match.
fn match_places(order: &mut Order, roll: &mut Roll, classes: &[Vec<usize>]) {
    order.refinements.clear();
    let matched = order.is_company() && (order.plan().is_some() || order.displaced);
    for class in classes.iter().filter(|class| matched && class.len() > 1) {
        let mut places: Vec<Place> = class.iter().map(|&index| roll.places[index]).collect();
        let from: Vec<Vec2> = class.iter().map(|&index| roll.positions[index]).collect();
        let spots = |places: &[Place]| places.iter().map(|place| place.spot).collect::<Vec<_>>();
        // Drawing the shape matched the units to its ideal places, which is as good unless some have moved.
        if order.displaced {
            places = quick_match(&from, &spots(&places)).into_iter().map(|index| places[index as usize]).collect();
            class.iter().zip(&places).for_each(|(&index, &place)| roll.places[index] = place);
        }
        let (units, to) = (class.iter().map(|&index| order.members[index]).collect(), spots(&places));
        order.refinements.push(Refinement::new(units, places, from, to));
    }
}

/// Sends the members to their places.
fn hand_out(order: &mut Order, roll: &Roll, army: &mut Army, clock: &Clock) {
    let turns = (order.members.len() / PILOTS_PER_TICK + 1).min(MAX_PILOT_TICKS);
    for (index, (&id, &place)) in order.members.iter().zip(&roll.places).enumerate() {
        if let Some(soldier) = army.wake(id) {
            soldier.duty.settled &= soldier.duty.place.spot == place.spot;
            soldier.duty.place = place;
            *soldier.pilot = Pilot::bound_for(place.spot, clock.tick() + (index / 16 % turns) as u32);
            soldier.steer.stuck_ticks = 0;
        }
    }
    (order.progress, order.last_headway_tick) = (Progress::UnderWay, clock.tick());
}
