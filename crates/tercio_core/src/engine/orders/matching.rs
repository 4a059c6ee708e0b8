//! Who takes which place. The match improves while the units are already walking, on a budget for each tick.

use glam::Vec2;

use super::OrdersStage;
use super::members::{Members, lots};
use crate::crowd::SimdLevel;
use crate::engine::state::{MarchId, Order, OrderId, Place, Refinement, Rework, Traffic, UnitId};
use crate::formation::{Matching, PRICINGS_PER_PAIR, quick_match};
use crate::map::Footprint;
use crate::math;

/// Pairs that the matchings may price in one tick, and more for each unit of a great army.
const PAIRS_PER_TICK: usize = 2_000_000;
const PAIRS_PER_UNIT: usize = 60;

/// Starts from each unit's present place. `from` and `to` are in whichever coordinates the walk is straight.
fn refinement(units: Vec<UnitId>, places: Vec<Place>, from: Vec<Vec2>, to: Vec<Vec2>) -> Refinement {
    Refinement { matching: Matching::new((0..from.len() as u32).collect(), from, to), units, places }
}

/// Matches each role of each class to its spots, and starts improving the match.
pub(super) fn match_places(stage: &mut OrdersStage, members: &mut Members, classes: Vec<Vec<usize>>) {
    let role = |index: usize| stage.assignments[members.rows[index]].role;
    let classes: Vec<Vec<usize>> = classes.into_iter().flat_map(|class| lots(class.into_iter(), role)).collect();
    let order = &mut stage.orders[members.order];
    order.refinements.clear();
    order.matched_roads.clear();
    // Drawing a shape matches the units to its ideal places, which is as good unless some have moved.
    let is_unmatched = order.displaced || order.policy.approach.is_some();
    let is_matched = order.policy.mates && (order.task.plan().is_some() || is_unmatched);
    for class in classes.iter().filter(|class| is_matched && class.len() > 1) {
        let mut places: Vec<Place> = class.iter().map(|&index| members.places[index]).collect();
        let from: Vec<Vec2> = class.iter().map(|&index| members.positions[index]).collect();
        let spots = |places: &[Place]| places.iter().map(|place| place.spot).collect::<Vec<_>>();
        if is_unmatched {
            places = quick_match(&from, &spots(&places)).into_iter().map(|index| places[index as usize]).collect();
            class.iter().zip(&places).for_each(|(&index, &place)| members.places[index] = place);
        }
        let units = class.iter().map(|&index| order.members[index]).collect();
        let to = spots(&places);
        order.refinements.push(refinement(units, places, from, to));
    }
}

/// On a road with bends a formation wheels, so those who are in front at its start take the places in front at its end.
pub(super) fn match_for_roads(stage: &mut OrdersStage) {
    for (&id, march) in &stage.traffic.marches {
        let is_news = |order: &Order| {
            let is_matched = order.matched_roads.get(&id.part) == Some(&march.road);
            (order.serial, order.layout) == (march.serial, march.layout) && !is_matched
        };
        let first_leg = if stage.orders.get(id.order).is_some_and(is_news) { march.first_leg } else { None };
        let Some(first_leg) = first_leg else { continue };
        let order = &mut stage.orders[id.order];
        order.matched_roads.insert(id.part, march.road);
        let rows: Vec<usize> = stage.roster.rows(order.part(id.part)).collect();
        let is_alike = |&row: &usize| {
            let on_road = !stage.followers[row].on_last_leg && !stage.assignments[row].place.is_loose();
            on_road && Footprint::of_radius(stage.settings[row].radius) == march.search.footprint()
        };
        if march.lanes.is_none() || order.cut_off || !rows.iter().all(is_alike) {
            continue;
        }
        let to_march = math::rotation_between(first_leg, Vec2::X);
        let is_under_way =
            rows.iter().all(|&row| stage.followers[row].lane.road == march.road) && march.along > march.extent;
        let on_road = |&row: &usize| {
            if is_under_way { stage.followers[row].lane.here } else { to_march.rotate(stage.bodies[row].position) }
        };
        let is_of_part = |unit: UnitId| stage.roster.row(unit).is_none_or(|row| stage.assignments[row].march() == id);
        order.refinements.retain(|refinement| !is_of_part(refinement.units[0]));
        for rows in lots(rows.iter().copied(), |row| stage.assignments[row].role) {
            let units = rows.iter().map(|&row| stage.roster.id(row)).collect();
            let places: Vec<Place> = rows.iter().map(|&row| stage.assignments[row].place).collect();
            let stations = places.iter().map(|place| march.station(place)).collect();
            order.refinements.push(refinement(units, places, rows.iter().map(on_road).collect(), stations));
        }
    }
}

/// The `busy` orders have had enough work for this tick.
pub(super) fn refine(stage: &mut OrdersStage, busy: &[OrderId], simd: SimdLevel) {
    let mut spent = 0;
    let due = stage.orders.eventful_where(|order| order.rework == Rework::None && !order.refinements.is_empty());
    for id in due.into_iter().filter(|&id| !busy.contains(&id) && !awaits_road(stage.traffic, id)) {
        let refinements = &mut stage.orders[id].refinements;
        if spent >= PAIRS_PER_TICK {
            break;
        }
        let Some(last) = refinements.last_mut() else { break };
        let budget = PAIRS_PER_TICK.max(last.units.len() * PAIRS_PER_UNIT);
        spent += budget.min(PRICINGS_PER_PAIR * last.units.len().pow(2));
        let Some(done) = refinements.pop_if(|last| last.matching.refine(simd.level, budget)) else { continue };
        for (&unit, &index) in done.units.iter().zip(done.matching.place_of_unit()) {
            let place = done.places[index as usize];
            if let Some(row) = stage.roster.row(unit).filter(|&row| stage.assignments[row].place != place) {
                stage.send(row, place);
            }
        }
    }
}

/// A road that winds would have the order matched anew, and the search for it is work enough.
fn awaits_road(traffic: &Traffic, order: OrderId) -> bool {
    let mut marches = traffic.marches.range(MarchId { order, part: 0 }..=MarchId { order, part: u32::MAX });
    marches.any(|(_, march)| march.in_step && march.wants_road && march.road == 0)
}

/// Swaps the places of the mates that the crowd stage paired.
pub(super) fn make_trades(stage: &mut OrdersStage) {
    for &[first, second] in stage.trades {
        let Some((a, b)) = stage.roster.row(first).zip(stage.roster.row(second)) else { continue };
        let order = &stage.orders[stage.assignments[a].order];
        // Since they were paired, a command may have sent either elsewhere.
        if stage.assignments[a].order != stage.assignments[b].order || order.rework > Rework::None {
            continue;
        }
        let both_idle = stage.has_settled(a) && stage.has_settled(b);
        for (row, place) in [(a, stage.assignments[b].place), (b, stage.assignments[a].place)] {
            if both_idle {
                stage.swap_place(row, place);
            } else {
                stage.send(row, place);
            }
        }
    }
}
