//! From an order to a place for each member: draw the shape, match units to it, and move places to free ground.
//!
//! This runs after all of a tick's commands, so two companies that swap ends do not count each other as in the way.

use std::collections::BTreeMap;

use bevy::prelude::*;
use rayon::prelude::*;

use super::{Order, OrderId, Orders, Place, Progress, Rework};
use crate::formation::{Assignment, Claims, FreeGround, Places, quick_match};
use crate::map::{CellRect, Footprint};
use crate::math;
use crate::sim::paths::{March, Pilot};
use crate::sim::{Army, Battlefield, Clock, Move, Task, UnitId, Unreachable};

/// Pairs that the assignments may price in one tick, and more for each unit of a great army.
const PAIRS_PER_TICK: usize = 3_000_000;
const PAIRS_PER_UNIT: usize = 60;
/// An order for more units than this is drawn in one tick and moved to free ground in the next.
const GREAT_ARMY: usize = 20_000;
/// The first waypoints of a great order are found for this many units a tick.
const PILOTS_PER_TICK: usize = 2500;
/// Units that stop in a crush overlap by about this much each, and need not look for other ground.
const CRUSH_ALLOWANCE: f32 = 0.006;

/// An assignment that is still being improved.
#[derive(Debug)]
pub(crate) struct Refinement {
    assignment: Assignment,
    units: Vec<UnitId>,
    places: Vec<Place>,
}

impl Refinement {
    /// Starts from each unit's present place. `from` and `to` are in whichever coordinates the walk is straight.
    pub fn new(units: Vec<UnitId>, places: Vec<Place>, from: Vec<Vec2>, to: Vec<Vec2>) -> Self {
        Self { assignment: Assignment::new((0..from.len() as u32).collect(), from, to), units, places }
    }
}

/// A move's places on the map, for a formation that faces along `facing`.
pub(crate) fn world_places(plan: &Move, facing: Vec2, count: usize, greatest_radius: f32) -> Places {
    let mut places = plan.formation.places(count, plan.spacing_for(greatest_radius));
    let turn = math::rotation_between(Vec2::NEG_Y, facing);
    places.points.iter_mut().for_each(|point| *point = plan.to + turn.rotate(*point));
    places
}

/// The members of one order, in its order.
struct Roll {
    positions: Vec<Vec2>,
    radii: Vec<f32>,
    places: Vec<Place>,
}

pub(super) fn lay_out(
    clock: Res<Clock>,
    field: Res<Battlefield>,
    mut army: Army,
    mut orders: ResMut<Orders>,
    mut unreachable: MessageWriter<Unreachable>,
) {
    drop_leavers(&army, &mut orders);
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
    let mut due: Vec<_> = orders
        .iter()
        .filter(|(_, order)| order.rework > Rework::None)
        .map(|(id, order)| (!order.stands(), order.serial, id))
        .collect();
    // Units that stand keep their ground, and the places of those who are still on their way move instead.
    due.sort_unstable();
    for (.., id) in due {
        let redrawn = orders[id].rework == Rework::Shape;
        let mut roll = Roll { positions: vec![], radii: vec![], places: vec![] };
        let mut pace = f32::MAX;
        for soldier in army.each(&orders[id].members) {
            roll.positions.push(soldier.body.position);
            roll.radii.push(soldier.unit.radius);
            roll.places.push(soldier.duty.place);
            pace = pace.min(soldier.unit.speed);
        }
        let order = &mut orders[id];
        (order.pace, order.greatest_radius) = (pace, roll.radii.iter().copied().fold(0.0, f32::max));
        let old_places = roll.places.clone();
        if redrawn {
            draw_shape(order, &mut roll, &army);
        }
        let mut classes = vec![(0..roll.places.len()).collect()];
        if redrawn && roll.places.len() > GREAT_ARMY {
            (order.rework, order.displaced, order.area) = (Rework::Spots, false, area_of(&roll.places));
        } else {
            let cut_off;
            let claims = others_claims(&orders, id, &army, &roll);
            let order = &mut orders[id];
            (classes, cut_off) = find_spots(order, &mut roll, &field, claims);
            if !cut_off.is_empty() && (redrawn || !order.cut_off) && order.announces {
                unreachable.write(Unreachable { units: army.entities(&cut_off) });
            }
            (order.rework, order.cut_off) = (Rework::None, !cut_off.is_empty());
        }
        let order = &mut orders[id];
        if redrawn || roll.places != old_places && sorted_spots(&roll.places) != sorted_spots(&old_places) {
            hand_out(order, &mut roll, &classes, &mut army, &clock);
            order.march = March::plan(order, &roll.positions, &roll.radii, &roll.places, &field);
        }
        if let Some(ground) = (redrawn && order.stands()).then(|| order.area.grown(2)) {
            let arriving = orders.iter_mut().filter(|(_, other)| other.is_travelling() && other.area.overlaps(ground));
            arriving.for_each(|(_, other)| other.request(Rework::Spots));
        }
    }
    // A wall that lands on a sleeper who is off its place changes no spot.
    let may_be_under = |order: &Order, edit: &CellRect| {
        edit.grown(9).overlaps(order.area) || matches!(order.task, Task::Wander { .. })
    };
    for (_, order) in orders.iter().filter(|(_, order)| field.wall_edits.iter().any(|edit| may_be_under(order, edit))) {
        for &id in &order.members {
            if army
                .get(id)
                .is_some_and(|s| field.walls.wall_distance(s.body.position, s.unit.radius) < s.unit.radius - 0.01)
            {
                army.wake(id);
            }
        }
    }
}

fn area_of(places: &[Place]) -> CellRect {
    CellRect::covering(math::bounds(places.iter().flat_map(|place| [place.ideal, place.spot])))
}

fn sorted_spots(places: &[Place]) -> Vec<[u32; 2]> {
    let mut spots: Vec<_> = places.iter().map(|place| place.spot.to_array().map(f32::to_bits)).collect();
    spots.par_sort_unstable();
    spots
}

fn drop_leavers(army: &Army, orders: &mut Orders) {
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
        for (_, other) in orders.iter_mut().filter(|(_, other)| other.displaced && other.progress == Progress::UnderWay)
        {
            if other.area.overlaps(vacated) {
                other.request(Rework::Spots);
            }
        }
    }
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

/// Where the units of other orders will end up, around this one's places.
fn others_claims(orders: &Orders, id: OrderId, army: &Army, roll: &Roll) -> Claims {
    let overflow = 2.0 * (roll.places.len() as f32).sqrt() * orders[id].greatest_radius;
    let window = area_of(&roll.places).grown(32 + overflow as i32);
    let stays =
        |order: &Order| order.rework < Rework::Shape && !matches!(order.task, Task::Wander { .. } | Task::Drive(_));
    let others = orders.iter().filter(|&(other, order)| {
        other != id && stays(order) && !(orders[id].stands() && order.is_travelling()) && order.area.overlaps(window)
    });
    let spots = others
        .flat_map(|(_, order)| army.each(&order.members))
        .map(|soldier| (soldier.duty.place.spot, soldier.unit.radius));
    let spots: Vec<_> = spots.filter(|(spot, _)| window.contains(spot.as_ivec2())).collect();
    let mut claims = Claims::new(spots.len() + roll.places.len());
    spots.into_iter().for_each(|(spot, radius)| claims.claim(spot, radius));
    claims
}

/// Finds each place a spot. Returns the members in classes that can trade places, and those who are cut off.
fn find_spots(
    order: &mut Order,
    roll: &mut Roll,
    field: &Battlefield,
    mut claims: Claims,
) -> (Vec<Vec<usize>>, Vec<UnitId>) {
    let stands = order.stands();
    let region_of = |(&position, &radius): (&Vec2, &f32)| {
        let footprint = Footprint::of_radius(radius);
        let node = field.node_of(position, radius).filter(|_| !stands || field.walls.is_solid_at(position));
        (std::cmp::Reverse(footprint), node.and_then(|node| field.map.regions(footprint).region(node)))
    };
    let mut classes = BTreeMap::<_, Vec<usize>>::new();
    for (index, class) in roll.positions.iter().zip(&roll.radii).map(region_of).enumerate() {
        classes.entry(class).or_default().push(index);
    }
    let mut searches = Vec::new();
    for (&(std::cmp::Reverse(footprint), region), members) in &classes {
        let radius = members.iter().map(|&index| roll.radii[index]).fold(0.0, f32::max);
        let pitch = order.plan().map_or(2.0 * radius + 0.2, |plan| plan.spacing_for(order.greatest_radius));
        let stride = order.facing.map_or(Vec2::X, Vec2::perp) * pitch;
        let radius = Some(radius - CRUSH_ALLOWANCE)
            .filter(|&less| stands && Footprint::of_radius(less) == footprint)
            .unwrap_or(radius);
        let ground = FreeGround { walls: &field.walls, map: &field.map, radius, region, stride };
        let spots: Vec<Vec2> = members.iter().map(|&index| roll.places[index].ideal).collect();
        let refused = match order.task {
            Task::Wander { .. } | Task::Drive(_) => Vec::new(),
            _ => ground.claim_free(&spots, &mut claims),
        };
        searches.push((members, ground, spots, refused));
    }
    let mut cut_off = Vec::new();
    order.displaced = searches.iter().any(|(.., refused)| !refused.is_empty());
    for (members, ground, mut spots, refused) in searches {
        let anywhere = FreeGround { region: None, ..ground };
        let sealed_off = |&&i: &&usize| anywhere.is_reachable(spots[i]) && !ground.is_reachable(spots[i]);
        cut_off.extend(refused.iter().filter(sealed_off).map(|&i| order.members[members[i]]));
        // A formation that is shut out waits together on the near side, instead of ringing the walls.
        if let Some(plan) =
            order.plan().filter(|_| refused.len() == spots.len() && refused.iter().any(|i| sealed_off(&i)))
        {
            let approach = math::centroid(members.iter().map(|&index| roll.positions[index]));
            let shift =
                ground.nearest_reachable(plan.to.move_towards(approach, 2.0)).map_or(Vec2::ZERO, |near| near - plan.to);
            spots.iter_mut().for_each(|spot| *spot += shift);
        }
        let cluster_side =
            if order.plan().is_some() { f32::INFINITY } else { (refused.len() as f32).sqrt() / 4.0 + 1.0 };
        for i in ground.relocate(&mut spots, &refused, cluster_side, &mut claims) {
            spots[i] = field.walls.push_out(roll.positions[members[i]], ground.radius);
        }
        members.iter().zip(spots).for_each(|(&index, spot)| roll.places[index].spot = spot);
    }
    order.area = area_of(&roll.places);
    (classes.into_values().collect(), cut_off)
}

/// Sends the members to their places, and starts improving who takes which.
fn hand_out(order: &mut Order, roll: &mut Roll, classes: &[Vec<usize>], army: &mut Army, clock: &Clock) {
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
    let turns = (order.members.len() / PILOTS_PER_TICK + 1).min(15);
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

pub(super) fn refine_assignments(mut army: Army, mut orders: ResMut<Orders>) {
    let mut spent = 0;
    for (_, order) in orders.iter_mut() {
        let Some(refinement) =
            order.refinements.last_mut().filter(|_| spent < PAIRS_PER_TICK && order.rework == Rework::None)
        else {
            continue;
        };
        let budget = PAIRS_PER_TICK.max(refinement.units.len() * PAIRS_PER_UNIT);
        spent += budget.min(30 * refinement.units.len().pow(2));
        if refinement.assignment.refine(budget) {
            for (&id, &index) in refinement.units.iter().zip(refinement.assignment.place_of_unit()) {
                let place = refinement.places[index as usize];
                if army.get(id).is_some_and(|soldier| soldier.duty.place != place) {
                    army.wake(id).into_iter().for_each(|mut soldier| soldier.take_place(place));
                }
            }
            order.refinements.pop();
        }
    }
}

impl crate::sim::Soldier<'_> {
    /// Changes its place within the same order.
    pub(crate) fn take_place(&mut self, place: Place) {
        self.pilot.redirect(self.duty.place.spot, place.spot);
        (self.duty.place, self.duty.settled) = (place, false);
    }
}
