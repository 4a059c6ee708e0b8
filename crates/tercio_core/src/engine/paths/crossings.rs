//! Taking turns where the roads of formations cross, however wide the streets are.
//!
//! A column enters a run of crossings only when it can have all of them, so that it never stands in one.

use std::ops::Range;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::precedence::{self, Column};
use super::stage::PathsStage;
use crate::engine::state::{Crossing, March, WorldMap};
use crate::engine::time::{TICKS_PER_SECOND, is_due};
use crate::head_counts::COLUMN_UNITS;
use crate::path::{Lanes, PATCH};

const CROSSING_TICKS: u32 = 8;
/// Roads are compared in squares of this many metres, and this many metres ahead of each column.
const SQUARE: f32 = 3.0;
const HORIZON: f32 = 60.0;
/// Two roads cross if the cosine between them is nearer to zero than this.
const ALIGNED: f32 = 0.75;
/// A column asks for a crossing this many metres and seconds before it.
const NOTICE_METRES: f32 = 2.0;
const NOTICE_SECONDS: f32 = 0.5;
/// Crossings within this many metres of each other are one run.
const RUN_GAP: f32 = 12.0;
/// A column waits no longer than this, even for an army.
const MAX_WAIT_TICKS: u32 = 50 * TICKS_PER_SECOND;

const MAX_CONTESTED_PATCHES: usize = 64;

/// One column's road in one square.
struct Passage {
    column: usize,
    along: f32,
    ahead: Vec2,
}

/// A point of a column's road at which another's crosses it.
struct Conflict {
    along: f32,
    other: usize,
    other_along: f32,
}

pub(super) fn take_turns(stage: &mut PathsStage) {
    let seen = &stage.seen;
    if !is_due(seen.tick, 0, CROSSING_TICKS) {
        return;
    }
    let mut columns = Vec::new();
    for (&id, march) in &mut stage.traffic.marches {
        match march.lanes.clone() {
            Some(lanes) if seen.members(id).len() >= COLUMN_UNITS => {
                columns.push((march, lanes, &seen.orders[id.order]))
            }
            _ => march.crossing = Crossing::default(),
        }
    }
    // Whoever has waited longest asks first.
    columns.sort_by_key(|(march, ..)| (march.crossing.waits_since.unwrap_or(u32::MAX), march.serial));
    let roads: Vec<Column> =
        columns.iter().map(|(march, lanes, order)| Column { march, lanes, ground: order.area }).collect();
    let conflicts = conflicts(seen.map, &roads);
    let halts = precedence::halts(seen.map, &roads);
    let mut held: Vec<Range<f32>> =
        columns.iter().map(|(march, ..)| march.tail - SQUARE..march.head.max(march.crossing.held_to)).collect();
    let mut waits: Vec<bool> = columns.iter().map(|(march, ..)| march.crossing.waits_since.is_some()).collect();
    let serials: Vec<u32> = columns.iter().map(|(march, ..)| march.serial).collect();
    for (index, ((march, lanes, order), conflicts)) in columns.iter_mut().zip(conflicts).enumerate() {
        let with_older = conflicts.iter().filter(|conflict| serials[conflict.other] < serials[index]);
        note_contested(march, lanes, with_older.map(|conflict| conflict.along));
        let waited_since = march.crossing.waits_since.take();
        waits[index] = false;
        let run = next_run(&conflicts, held[index].end);
        let notice = NOTICE_METRES * march.scale()
            + NOTICE_SECONDS * order.pace
            + if waited_since.is_some() { RUN_GAP } else { 0.0 };
        let since = waited_since.unwrap_or(seen.tick);
        if let Some(halt) =
            halts[index].filter(|&halt| halt < march.head + notice && seen.tick - since < MAX_WAIT_TICKS)
        {
            march.crossing =
                Crossing { held_to: 0.0, waits_since: Some(since), waits_at: halt.max(march.head + SQUARE) };
            waits[index] = true;
            continue;
        }
        let (Some(first), Some(last)) = (run.first().filter(|first| first.along < march.head + notice), run.last())
        else {
            continue;
        };
        // Waiting for one that waits itself could close a ring. Its units stand, and so they step aside.
        let is_taken =
            run.iter().any(|conflict| !waits[conflict.other] && held[conflict.other].contains(&conflict.other_along));
        if is_taken && seen.tick - since < MAX_WAIT_TICKS {
            march.crossing.waits_since = Some(since);
            march.crossing.waits_at = first.along;
            waits[index] = true;
        } else {
            march.crossing.held_to = last.along + SQUARE;
            held[index].end = march.crossing.held_to;
        }
    }
}

/// In the open there is no way round a crossing, but in a town there may be another street.
fn note_contested(march: &mut March, lanes: &Lanes, crossings: impl Iterator<Item = f32>) {
    for along in crossings.filter(|&along| along > march.head + RUN_GAP && lanes.is_walled(along)) {
        let patch = lanes.centre(along).as_ivec2() / PATCH;
        if march.contested.len() < MAX_CONTESTED_PATCHES && !march.contested.contains(&patch) {
            march.contested.push(patch);
        }
    }
}

/// For each column, its conflicts in order along its road.
fn conflicts(map: &WorldMap, columns: &[Column]) -> Vec<Vec<Conflict>> {
    let mut squares = FxHashMap::<IVec2, Vec<Passage>>::default();
    if columns.len() > 1 {
        for (column, Column { march, lanes, .. }) in columns.iter().enumerate() {
            let stretch = lanes.from(march.tail).take_while(|&(along, ..)| along < march.head + HORIZON);
            // A column that halted among bystanders would only keep them from their places.
            for (along, _, ahead) in stretch.step_by(2).filter(|&(along, ..)| !lanes.is_crowded(along)) {
                for point in lanes.across(along, SQUARE) {
                    let passages = squares.entry((point / SQUARE).as_ivec2()).or_default();
                    if passages.last().is_none_or(|last| last.column != column) {
                        passages.push(Passage { column, along, ahead });
                    }
                }
            }
        }
    }
    let mut conflicts: Vec<Vec<Conflict>> = columns.iter().map(|_| Vec::new()).collect();
    let layer = |passage: &Passage| columns[passage.column].march.traveller.layer;
    for passages in squares.values() {
        for own in passages {
            let crossing = passages.iter().filter(|other| other.ahead.dot(own.ahead).abs() < ALIGNED);
            let crossing = crossing.filter(|other| map.share_the_way(layer(own), layer(other)));
            conflicts[own.column].extend(crossing.map(|other| Conflict {
                along: own.along,
                other: other.column,
                other_along: other.along,
            }));
        }
    }
    conflicts.iter_mut().for_each(|conflicts| conflicts.sort_unstable_by(|a, b| a.along.total_cmp(&b.along)));
    conflicts
}

/// The first run of conflicts beyond a point.
fn next_run(conflicts: &[Conflict], after: f32) -> &[Conflict] {
    let ahead = &conflicts[conflicts.partition_point(|conflict| conflict.along <= after)..];
    ahead.chunk_by(|a, b| b.along - a.along < RUN_GAP).next().unwrap_or_default()
}
