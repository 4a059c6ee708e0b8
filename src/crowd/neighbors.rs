//! Each agent's nearest neighbours, found for a whole vector of agents at once.
//!
//! Every candidate is broadcast to all lanes. A key packs its distance above its slot, so networks of integer `min`
//! and `max` keep each lane's list sorted, and ties never depend on the order of visiting.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::layout::Layout;
use super::records::PASSIVE;
use super::rows::{BLOCK, ROW_HEIGHT, ROWS};
use super::simd::{SimdLevel, Vec2s, greater, lesser};
use super::transpose::gather;
use super::{MAX_NEIGHBORS, STEP_SECONDS};

pub(super) const NOBODY: u32 = u32::MAX;
pub(super) const SLOT_MASK: u32 = (1 << 20) - 1;
/// Lists are this long unless some agent asks for more.
const USUAL_NEIGHBORS: usize = 10;
pub(super) const LARGE_RANKS: usize = 2;
pub(super) const RANKS: usize = MAX_NEIGHBORS as usize + LARGE_RANKS;
/// Added to a squared distance, it makes the low four bits of the float's exponent count up from zero.
const KEY_BIAS: f32 = 2.0;
const MAX_RANGE: f32 = 300.0;
/// Past this the exponent would overflow its four bits.
const GREATEST_KEYED: f32 = 131_000.0;
/// Candidates that are sorted together before they are merged into the lists.
const BATCH: usize = 8;

/// The neighbour lists of one block, as keys by rank and lane: ordinary neighbours, then large agents.
#[derive(Debug, Clone)]
#[repr(align(64))]
pub(super) struct Nearest {
    pub keys: [[u32; BLOCK]; RANKS],
    pub ordinary_ranks: usize,
    pub large_ranks: usize,
}

impl Nearest {
    #[inline]
    pub fn ordinary(&self, lane: usize) -> impl Iterator<Item = usize> {
        Self::slots(&self.keys[..self.ordinary_ranks], lane)
    }

    #[inline]
    pub fn large(&self, lane: usize) -> impl Iterator<Item = usize> {
        Self::slots(&self.keys[self.ordinary_ranks..][..self.large_ranks], lane)
    }

    #[inline]
    fn slots(ranks: &[[u32; BLOCK]], lane: usize) -> impl Iterator<Item = usize> {
        ranks.iter().map(move |keys| keys[lane]).take_while(|&key| key != NOBODY).map(|key| (key & SLOT_MASK) as usize)
    }
}

pub(super) fn key(distance_squared: f32, slot: usize) -> u32 {
    (distance_squared + KEY_BIAS).to_bits() << 5 & !SLOT_MASK | slot as u32
}

pub(super) fn search(simd: SimdLevel, layout: &Layout, nearest: &mut Vec<Nearest>) {
    nearest.resize(
        layout.bodies.len() / BLOCK,
        Nearest { keys: [[NOBODY; BLOCK]; RANKS], ordinary_ranks: 0, large_ranks: 0 },
    );
    nearest.par_iter_mut().with_min_len(16).enumerate().for_each(|(block, nearest)| {
        if usize::from(layout.extremes.most_neighbors) <= USUAL_NEIGHBORS {
            dispatch!(simd.level, simd => search_block::<_, USUAL_NEIGHBORS>(simd, layout, block, nearest));
        } else {
            dispatch!(simd.level, simd => search_block::<_, { MAX_NEIGHBORS as usize }>(simd, layout, block, nearest));
        }
    });
}

#[inline(always)]
fn search_block<S: Simd, const K: usize>(simd: S, layout: &Layout, block: usize, nearest: &mut Nearest) {
    nearest.ordinary_ranks = K;
    nearest.large_ranks = 0;
    for lane in (0..BLOCK).step_by(S::f32s::LEN) {
        let keys = search_vector::<S, K>(simd, layout, block * BLOCK + lane);
        for (rank, keys) in keys.iter().enumerate() {
            keys.store_slice(&mut nearest.keys[rank][lane..lane + S::f32s::LEN]);
        }
    }
}

#[inline(always)]
fn search_vector<S: Simd, const K: usize>(simd: S, layout: &Layout, first: usize) -> [S::u32s; K] {
    let bodies = &layout.bodies[first..][..S::f32s::LEN];
    let intents = &layout.intents[first..][..S::f32s::LEN];
    let [x, y, _, _, radius, ..] = gather(simd, |lane| &bodies[lane].0);
    let [_, _, speed, distance, _, _, _, flags] = gather(simd, |lane| &intents[lane].0);
    let zero = S::f32s::splat(simd, 0.0);
    let nobody = S::u32s::splat(simd, NOBODY);
    // However short-sighted an agent is, it must find those it may touch.
    let range = greater::<S>(distance, radius * 2.5 + speed * (2.0 * STEP_SECONDS) + 0.1);
    let range = range.simd_lt(MAX_RANGE).select(range, S::f32s::splat(simd, MAX_RANGE));
    let range_squared = (flags.to_bits() & PASSIVE).simd_eq(0).select(range * range, zero);
    // Lists start full of this key, so nobody out of range gets in.
    let out_of_range = (range_squared + KEY_BIAS).to_bits() << 5 & !SLOT_MASK;
    let searchers = Searchers {
        position: Vec2s::<S> { x, y },
        slots: S::u32s::from_fn(simd, |lane| (first + lane) as u32),
        layout,
    };
    let home = layout.rows.row_of_slot(first);

    let mut best = [out_of_range; K];
    if let Some(span) = searchers.span(home, range_squared, true) {
        searchers.visit::<K, true>(span, &mut best);
    }
    for rows_away in 1..ROWS {
        // The reach shrinks to the farthest neighbour of a full list, rounded up past its key's precision.
        let farthest = S::f32s::from_bits((best[K - 1] | SLOT_MASK) >> 5 | KEY_BIAS.to_bits()) - (KEY_BIAS - 0.01);
        let reach_squared = lesser::<S>(farthest, range_squared);
        // Both are looked up before either is visited, so that the two waits overlap.
        let north = searchers.span(home.wrapping_sub(rows_away), reach_squared, false);
        let south = searchers.span(home + rows_away, reach_squared, false);
        if north.is_none() && south.is_none() {
            break;
        }
        for span in [north, south] {
            searchers.visit::<K, false>(span.unwrap_or_default(), &mut best);
        }
    }
    for key in &mut best {
        *key = key.simd_lt(out_of_range).select(*key, nobody);
    }
    best
}

/// The agents in the lanes of one vector.
struct Searchers<'a, S: Simd> {
    position: Vec2s<S>,
    slots: S::u32s,
    layout: &'a Layout,
}

impl<S: Simd> Searchers<'_, S> {
    /// The slots of a row that some lane may reach, in whole batches. `None` if no lane reaches the row.
    #[inline(always)]
    fn span(&self, row: usize, reach_squared: S::f32s, is_home: bool) -> Option<Range<usize>> {
        let simd = reach_squared.token();
        let Vec2s { x, y } = self.position;
        let zero = S::f32s::splat(simd, 0.0);
        let gap = (y - (row as f32 + 0.5) * ROW_HEIGHT).abs() - (ROW_HEIGHT / 2.0 + 0.01);
        let gap = if is_home { zero } else { greater::<S>(gap, zero) };
        let width_squared = reach_squared - gap * gap;
        let reaches = width_squared.simd_gt(zero);
        if row >= ROWS || !reaches.any_true() {
            return None;
        }
        let width = width_squared.sqrt() + 0.01;
        let west = reaches.select(x - width, S::f32s::splat(simd, f32::MAX)).reduce_min();
        let east = reaches.select(x + width, S::f32s::splat(simd, f32::MIN)).reduce_max();
        Some(self.layout.rows.span_in_batches(row, west, east, BATCH))
    }

    /// Merges the agents of a span into the lists. In the `HOME` row each lane must skip itself.
    #[inline(always)]
    fn visit<const K: usize, const HOME: bool>(&self, span: Range<usize>, best: &mut [S::u32s; K]) {
        let simd = self.slots.token();
        let mut slot = S::u32s::splat(simd, span.start as u32);
        let nobody = S::u32s::splat(simd, NOBODY);
        for others in self.layout.positions[span].as_chunks::<BATCH>().0 {
            let mut keys = [nobody; BATCH];
            for (key, other) in keys.iter_mut().zip(others) {
                let offset = Vec2s::<S> { x: self.position.x - other.x, y: self.position.y - other.y };
                let biased = (offset.dot(offset) + KEY_BIAS).to_bits().min(GREATEST_KEYED.to_bits());
                *key = biased << 5 & !SLOT_MASK | slot;
                if HOME {
                    *key = slot.simd_ne(self.slots).select(*key, nobody);
                }
                slot += 1;
            }
            merge::<S, K>(best, keys);
        }
    }
}

#[inline(always)]
fn order<S: Simd>(keys: &mut [S::u32s], low: usize, high: usize) {
    (keys[low], keys[high]) = (keys[low].min(keys[high]), keys[low].max(keys[high]));
}

/// Keeps the least of two sets of keys in `best`, sorted. This takes half the work of inserting them one by one.
#[inline(always)]
fn merge<S: Simd, const K: usize>(best: &mut [S::u32s; K], mut batch: [S::u32s; BATCH]) {
    // Spelled out by macros, since the keys stay in registers only if every index is a constant.
    macro_rules! sort_batch {
        ($($low:literal $high:literal),+) => { $(order::<S>(&mut batch, $low, $high);)+ };
    }
    // Batcher's odd-even merge sort.
    sort_batch!(0 1, 2 3, 4 5, 6 7, 0 2, 1 3, 4 6, 5 7, 1 2, 5 6, 0 4, 1 5, 2 6, 3 7, 2 4, 3 5, 1 2, 3 4, 5 6);
    for (i, key) in batch.into_iter().enumerate() {
        best[K - 1 - i] = best[K - 1 - i].min(key);
    }
    // The list now rises and then falls, so a bitonic merge sorts it. A shorter list is the tail of one of sixteen.
    macro_rules! merge_list {
        ($($stride:literal: $($low:literal)+;)+) => {
            $($(if $low + K >= 16 {
                order::<S>(best, $low + K - 16, $low + K - 16 + $stride);
            })+)+
        };
    }
    merge_list!(8: 0 1 2 3 4 5 6 7; 4: 0 1 2 3 8 9 10 11; 2: 0 1 4 5 8 9 12 13; 1: 0 2 4 6 8 10 12 14;);
}
