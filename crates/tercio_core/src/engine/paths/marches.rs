//! Keeps a [`March`] for each formation that is on its way, and its search up to date.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use rayon::prelude::*;

use super::stage::{MAX_CUTS, NODES_PER_TICK, PathsStage, Seen, entry_for};
use crate::engine::jobs;
use crate::engine::state::{Crossing, March, MarchId, Order, Passage, Progress, Traveller, UnitId};
use crate::engine::time::is_due;
use crate::math;
use crate::path::FlowField;

/// No search gets fewer nodes than this, so under load the oldest orders go first.
const LEAST_SHARE: usize = 3_000;
/// Half the budget is for one search at most, which is all that one thread should add to a tick.
const GREATEST_SHARE: usize = NODES_PER_TICK / 2;
/// A search and a road still serve a goal that is in sight of their end and within this many metres of it.
const REUSE_METRES: f32 = 6.0;
/// A formation marches in step if this share of it is within twice its extent, and some metres, of its middle.
const GATHERED_SHARE: f32 = 0.7;
const GATHERED_METRES: f32 = 12.0;

/// A march looks this often at whether its members are bound for a link.
const VIA_TICKS: u32 = 15;

/// Plans a march for each part of each formation with a new layout, and drops those that are over.
pub(super) fn follow_orders(stage: &mut PathsStage) {
    let seen = &stage.seen;
    let marches = &mut stage.traffic.marches;
    let is_marching = |order: &Order| order.progress < Progress::AtRest && order.task.plan().is_some();
    marches.retain(|id, march| {
        let is_same = |order: &Order| order.serial == march.serial && order.part(id.part).len() > 1;
        seen.orders.get(id.order).is_some_and(|order| is_same(order) && is_marching(order))
    });
    let needs_marches = |order: &Order| order.members.len() > 1 && is_marching(order) && !order.shaping.is_under_way();
    for (order_id, order) in seen.orders.eventful().filter(|(_, order)| needs_marches(order)) {
        for part in (0..order.parts.len().max(1) as u32).filter(|&part| order.part(part).len() > 1) {
            let id = MarchId { order: order_id, part };
            let known = marches.get(&id);
            let via = match known {
                Some(march) if march.layout == order.layout && !is_due(seen.tick, order.serial, VIA_TICKS) => march.via,
                _ => via_for(seen, stage.passages, order.part(part), known),
            };
            let is_too_shy =
                |march: &March| order.confronts && planned_for(seen, order, march.traveller) != march.traveller;
            if known.is_none_or(|march| (march.layout, march.via) != (order.layout, via) || is_too_shy(march))
                && let Some(march) = plan(seen, order, order.part(part), via, marches.remove(&id))
            {
                marches.insert(id, march);
            }
        }
    }
}

/// The end of the link that most of some members are bound for, if most are for any. It takes twice as many as a
/// present march serves to turn that elsewhere.
fn via_for(
    seen: &Seen,
    passages: &[Option<Box<Passage>>],
    members: &[UnitId],
    present: Option<&March>,
) -> Option<Vec2> {
    if seen.map.links.is_empty() {
        return None;
    }
    let entries = || seen.roster.rows(members).map(|row| entry_for(seen, passages, row));
    let mut heads = BTreeMap::<Option<[u32; 2]>, usize>::new();
    for entry in entries() {
        *heads.entry(entry.map(|entry| entry.to_array().map(f32::to_bits))).or_default() += 1;
    }
    let (commonest, most) = heads.into_iter().max_by_key(|&(_, heads)| heads)?;
    match present {
        Some(march) if 2 * entries().filter(|&entry| march.serves(entry)).count() >= most => march.via,
        _ => commonest.map(|bits| bits.map(f32::from_bits).into()),
    }
}

/// The traveller that a road is planned for. A member that has grown since its order was to confront has no such map.
fn planned_for(seen: &Seen, order: &Order, largest: Traveller) -> Traveller {
    Some(largest.confronting()).filter(|&bold| order.confronts && seen.map.is_prepared(bold)).unwrap_or(largest)
}

/// Keeps what still serves of the `earlier` march of some members.
fn plan(seen: &Seen, order: &Order, members: &[UnitId], via: Option<Vec2>, earlier: Option<March>) -> Option<March> {
    let rows = || seen.roster.rows(members);
    let travellers = rows().map(|row| Traveller::from(&seen.settings[row]));
    let places = || rows().map(|row| &seen.assignments[row].place);
    let ideal_centre =
        if order.parts.is_empty() { order.task.plan()?.to } else { math::centroid(places().map(|place| place.ideal)) };
    let ranks = || rows().map(|row| seen.settings[row].rank);
    let of_units = || {
        let traveller = travellers.max_by(|a, b| a.radius.total_cmp(&b.radius));
        let front_rank = ranks().min().filter(|&least| ranks().any(|rank| rank > least));
        (traveller, front_rank, math::centroid(rows().map(|row| seen.bodies[row].position)))
    };
    let of_places = || {
        let extent = math::extent(places().map(|place| place.ideal), ideal_centre);
        (extent, math::centroid(places().map(|place| place.spot)))
    };
    let ((traveller, front_rank, start), (extent, middle)) = jobs::both(members.len(), of_units, of_places);
    let kind = traveller?.kind();
    let traveller = planned_for(seen, order, traveller?);
    let map = seen.map.view(traveller);
    let centre = via.unwrap_or(ideal_centre + order.shift);
    let largest = rows().filter(|&row| Traveller::from(&seen.settings[row]).kind() == kind);
    let is_gathered =
        |&row: &usize| seen.bodies[row].position.distance(start) < 2.0 * extent + GATHERED_METRES * map.scale();
    let (goal, gathered) = jobs::both(
        members.len(),
        || math::nearest(largest.map(|row| seen.assignments[row].place.spot), middle.move_towards(start, 1.0)),
        || rows().filter(is_gathered).count(),
    );
    let goal = via.or(goal)?;
    let hub = map.node_of(goal)?;
    let in_step = order.policy.keeps_pace && gathered as f32 >= GATHERED_SHARE * members.len() as f32;
    let serves = |end: Vec2, point: Vec2| end.distance(point) < REUSE_METRES && map.sees(end, point);
    let road = earlier.as_ref().map_or(0, |earlier| earlier.road);
    let kept = earlier.filter(|earlier| {
        earlier.traveller.kind() == traveller.kind()
            && earlier.via == via
            && serves(map.footprint().centre(earlier.search.hub()), goal)
    });
    let mut march = kept.unwrap_or_else(|| March {
        serial: order.serial,
        layout: order.layout,
        traveller,
        via,
        front_rank: None,
        search: Arc::new(FlowField::new(map.nav, map.footprint(), hub, members.len(), extent)),
        centre,
        ideal_centre,
        extent,
        in_step,
        lanes: None,
        road,
        to_march: Vec2::X,
        first_leg: None,
        along: 0.0,
        head: 0.0,
        tail: 0.0,
        ground_share: 1.0,
        is_easy_going: false,
        crossing: Crossing::default(),
        contested: Vec::new(),
        wants_road: true,
        times_cut: 0,
    });
    march.layout = order.layout;
    march.traveller = traveller;
    march.front_rank = front_rank;
    march.centre = centre;
    march.ideal_centre = ideal_centre;
    march.extent = extent;
    march.wants_road |= march.lanes.is_none();
    Some(march)
}

/// Repairs the searches, and drops the roads that a wall has risen on.
pub(super) fn take_edits(stage: &mut PathsStage) {
    let seen = &stage.seen;
    if seen.map.edits.is_empty() {
        return;
    }
    stage.traffic.marches.par_iter_mut().for_each(|(_, march)| {
        let edits =
            || seen.map.edits.iter().filter(|edit| edit.concerns(march.traveller.layer.team, &seen.map.alliances));
        if edits().next().is_none() {
            return;
        }
        let map = seen.map.view(march.traveller);
        let any_opening = edits().any(|edit| edit.opens);
        Arc::make_mut(&mut march.search).take_edits(map.nav, edits().map(|edit| edit.rect), seen.map.rejoined);
        if march.lanes.take_if(|lanes| !lanes.is_open(map.nav.grid(), march.tail)).is_some() {
            march.times_cut = march.times_cut.saturating_add(1);
        }
        march.wants_road |= march.lanes.is_none() || any_opening && march.times_cut < MAX_CUTS;
    });
}

/// Returns the marches whose searches have now found all that they were asked for.
pub(super) fn grow_searches(stage: &mut PathsStage) -> Vec<MarchId> {
    let seen = &stage.seen;
    let mut wanted: Vec<_> = stage.traffic.marches.iter_mut().filter(|(_, march)| march.search.is_wanted()).collect();
    wanted.sort_by_key(|(_, march)| march.serial);
    let mut waiting = &mut wanted[..];
    let mut budget = NODES_PER_TICK;
    // Most searches need less than their share, so what they leave goes to the next in line.
    while budget >= LEAST_SHARE && !waiting.is_empty() {
        let share = (budget / waiting.len()).clamp(LEAST_SHARE, GREATEST_SHARE);
        let (served, rest) = waiting.split_at_mut((budget / share).min(waiting.len()));
        let grow = served
            .par_iter_mut()
            .map(|(_, march)| Arc::make_mut(&mut march.search).grow(seen.map.view(march.traveller).nav, share));
        budget = budget.saturating_sub(grow.sum());
        waiting = rest;
    }
    wanted.into_iter().filter(|(_, march)| !march.search.is_wanted()).map(|(&id, _)| id).collect()
}
