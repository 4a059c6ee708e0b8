//! Crowds cost extra to cross, so formations go round standing units, and a flowing army spreads over the streets.

use std::collections::BTreeMap;
use std::f32::consts::PI;
use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::stage::{PathsStage, Seen};
use crate::engine::state::{Crowding, March, MarchId, PathFollower, Progress, Traffic};
use crate::engine::time::{TICKS_PER_SECOND, is_due};
use crate::map::{CellRect, Level};
use crate::path::{CongestionCosts, PATCH};

/// Each count keeps this share of the last, so that a cost fades by itself.
const MEMORY: f32 = 0.4;
/// A patch that units cover less of than this share is forgotten.
const NEGLIGIBLE_COVER: f32 = 0.02;
/// The extra metres that a metre costs among standing units who cover all the ground. It grows with the cover's cube.
const STANDING_COST: f32 = 40.0;
/// A column pays at least this for each metre of its extent, up to a limit, since it must close to a file there.
const FILING_COST: f32 = 0.6;
const MAX_FILING_COST: f32 = 8.0;
/// Beside a crowd it pays this share of that.
const BESIDE_SHARE: f32 = 0.4;
/// Units who are held up are a queue where they cover more than this share.
const QUEUE_COVER: f32 = 0.2;
/// The extra metres that a flowing army pays among those. It grows in step with the cover.
const SLOWED_COST: f32 = 4.0;
/// The same in a street where a formation would have to wait for older ones to cross.
const CONTESTED_COST: f32 = 2.0;
/// Each unit in the queue for a door costs those behind it about as long as walking this many metres.
const METRES_PER_HEAD: f32 = 0.4;
/// The count is taken this many ticks into each second, when the units of a new game have come to rest.
const COUNT_TICK: u32 = 10;

/// A formation that queues at a chokepoint, and the patch of the way in.
struct DoorQueue {
    serial: u32,
    patch: IVec2,
    heads: usize,
}

pub(super) fn update(stage: &mut PathsStage) {
    if !is_due(stage.seen.tick, TICKS_PER_SECOND - COUNT_TICK, TICKS_PER_SECOND) {
        return;
    }
    if stage.traffic.marches.is_empty() {
        stage.traffic.crowding.clear();
        stage.traffic.congestion = Arc::default();
        return;
    }
    count(stage);
    let traffic = &mut *stage.traffic;
    let mut flowing = CongestionCosts::default();
    for &(patch, crowding) in &traffic.crowding {
        flowing.charge(patch, blocking_cost(crowding.standing) + SLOWED_COST * crowding.slowed);
    }
    traffic.congestion = Arc::new(flowing);
    let queues: Vec<_> = traffic.crowding.iter().filter(|(_, crowding)| crowding.slowed > QUEUE_COVER).collect();
    let doors = queues_at_doors(traffic, stage.followers, &stage.seen);
    let walks = |march: &March| stage.seen.map.level(march.traveller.layer.class) == Level::Ground;
    let mut standing_by_filing_cost = BTreeMap::new();
    // A search that is still catching up gets no more changes, or it might never finish.
    for march in traffic.marches.values_mut().filter(|march| !march.search.is_wanted() && walks(march)) {
        let costs = if march.in_step {
            // In whole metres, so that columns of about one size share their costs.
            let filing_cost = (FILING_COST * march.extent).min(MAX_FILING_COST) as u32;
            let layer = march.traveller.layer;
            let crowds =
                traffic.crowding.iter().filter(|(_, crowding)| march.minds(crowding, &stage.seen.map.alliances));
            let standing = standing_by_filing_cost
                .entry((filing_cost, layer.confronts.then_some(layer.team)))
                .or_insert_with(|| standing_costs(crowds.copied(), filing_cost as f32));
            column_costs(march, standing, &queues, &doors)
        } else {
            traffic.congestion.clone()
        };
        if *costs != *march.search.congestion() {
            let map = stage.seen.map.view(march.traveller);
            Arc::make_mut(&mut march.search).set_congestion(map.nav, costs);
            march.wants_road = true;
        }
    }
}

/// What standing units cost a column, which pays at least `filing_cost` wherever it must close to a file. A wide one
/// pays part of that beside them too, or it would take any crack between two crowds for a road.
fn standing_costs(crowding: impl Iterator<Item = (IVec2, Crowding)>, filing_cost: f32) -> Arc<CongestionCosts> {
    let mut costs = CongestionCosts::default();
    for (patch, crowding) in crowding {
        costs.charge(patch, blocking_cost(crowding.standing));
        if crowding.is_crowded() {
            costs.charge(patch, filing_cost);
            CellRect::of_cell(patch)
                .grown(1)
                .cells()
                .for_each(|beside| costs.charge(beside, filing_cost * BESIDE_SHARE));
        }
    }
    Arc::new(costs)
}

/// A column pays only for the queues of older orders. So it does not flee its own, and two never flip together.
fn column_costs(
    march: &March,
    standing: &Arc<CongestionCosts>,
    queues: &[&(IVec2, Crowding)],
    doors: &[DoorQueue],
) -> Arc<CongestionCosts> {
    let mut costs = standing.clone();
    let mut charge =
        |patches: CellRect, cost: f32| patches.cells().for_each(|patch| Arc::make_mut(&mut costs).charge(patch, cost));
    for (patch, crowding) in
        queues.iter().filter(|(_, crowding)| crowding.oldest.is_some_and(|serial| serial < march.serial))
    {
        charge(CellRect::of_cell(*patch), blocking_cost(crowding.standing + crowding.slowed));
    }
    for door in doors.iter().filter(|door| door.serial < march.serial) {
        let patches = CellRect::of_cell(door.patch).grown(1);
        charge(patches, METRES_PER_HEAD * door.heads as f32 / (patches.size().x * PATCH) as f32);
    }
    for &patch in &march.contested {
        charge(CellRect::of_cell(patch).grown(1), CONTESTED_COST);
    }
    costs
}

fn queues_at_doors(traffic: &Traffic, followers: &[PathFollower], seen: &Seen) -> Vec<DoorQueue> {
    let mut entries = BTreeMap::new();
    for (id, ticket) in traffic.tickets.iter().filter(|(_, ticket)| ticket.mouth.is_some()) {
        entries.extend(seen.roster.row(*id).map(|row| (seen.assignments[row].march(), ticket.entry / PATCH)));
    }
    let queue = |(id, patch): (MarchId, IVec2)| {
        let heads = seen.roster.rows(seen.members(id)).filter(|&row| followers[row].queueing).count();
        DoorQueue { serial: seen.orders[id.order].serial, patch, heads }
    };
    entries.into_iter().filter(|(id, _)| traffic.marches.contains_key(id)).map(queue).collect()
}

fn blocking_cost(cover: f32) -> f32 {
    STANDING_COST * cover * cover * cover
}

fn count(stage: &mut PathsStage) {
    let seen = &stage.seen;
    let faded = |(patch, old): (IVec2, Crowding)| {
        (patch, Crowding { standing: old.standing * MEMORY, slowed: old.slowed * MEMORY, oldest: None, team: 0 })
    };
    let mut patches: FxHashMap<IVec2, Crowding> = stage.traffic.crowding.drain(..).map(faded).collect();
    let is_on_ground = |row: usize| seen.map.level(seen.settings[row].class) == Level::Ground;
    for (row, body) in seen.bodies.iter().enumerate().filter(|&(row, _)| is_on_ground(row)) {
        let order = &seen.orders[seen.assignments[row].order];
        let cover = (1.0 - MEMORY) * PI * seen.settings[row].radius.powi(2) / (PATCH * PATCH) as f32;
        let patch = body.position.as_ivec2() / PATCH;
        let wanted_speed = seen.steering[row].preferred.length();
        let lost_share = match () {
            () if stage.followers[row].waiting => 1.0,
            () if wanted_speed > 0.0 => 1.0 - body.velocity.length() / wanted_speed,
            () => 0.0,
        };
        if order.progress == Progress::AtRest {
            let crowding = patches.entry(patch).or_default();
            crowding.standing += cover;
            // The greatest, so that the order of the rows does not matter.
            crowding.team = crowding.team.max(seen.settings[row].team);
        } else if lost_share > NEGLIGIBLE_COVER {
            let crowding = patches.entry(patch).or_default();
            crowding.slowed += cover * lost_share;
            crowding.oldest = Some(crowding.oldest.map_or(order.serial, |oldest| oldest.min(order.serial)));
        }
    }
    let crowded = patches.into_iter().filter(|(_, crowding)| crowding.standing + crowding.slowed > NEGLIGIBLE_COVER);
    stage.traffic.crowding.extend(crowded);
    stage.traffic.crowding.sort_unstable_by_key(|(patch, _)| patch.to_array());
}
