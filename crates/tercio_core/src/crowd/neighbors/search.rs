//! Each agent's nearest neighbours, found for a whole vector of agents at once.
//!
//! Every candidate is broadcast to all lanes. A key packs its distance above its slot, so networks of integer `min`
//! and `max` keep each lane's list sorted, and ties never depend on the order of visiting.

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::visits::{BATCH, Visits};
use crate::crowd::MAX_NEIGHBORS;
use crate::crowd::lanes::simd::{GROUP_VECTORS, SimdLevel, Vec2s, first_bits, greater, lesser, set_bits};
use crate::crowd::layout::lists::{JOB_BLOCKS, Keys, ListLengths, Lists, NOBODY, SLOT_MASK, USUAL_NEIGHBORS};
use crate::crowd::layout::rows::{BLOCK, ROW_HEIGHT, ROWS};
use crate::crowd::layout::slots::Layout;

/// Added to a squared distance, it makes the low four bits of the float's exponent count up from zero.
const KEY_BIAS: f32 = 2.0;
/// Past this the exponent would overflow its four bits.
const GREATEST_KEYED: f32 = 131_000.0;

pub(in crate::crowd) fn key(distance_squared: f32, slot: usize) -> u32 {
    (distance_squared + KEY_BIAS).to_bits() << 5 & !SLOT_MASK | slot as u32
}

pub(in crate::crowd) fn search(simd: SimdLevel, layout: &Layout, lists: &mut Lists) {
    let ranks = lists.ranks;
    lists.jobs().with_max_len(1).enumerate().for_each(|(job, keys)| search_job(simd, layout, job, ranks, keys));
}

/// Fills the lists of one job's blocks. The ranks for large agents are left as they are.
#[inline(never)]
pub(in crate::crowd) fn search_job(
    simd: SimdLevel,
    layout: &Layout,
    job: usize,
    ranks: ListLengths,
    keys: &mut [Keys],
) {
    const MOST: usize = MAX_NEIGHBORS as usize;
    let first = job * JOB_BLOCKS * BLOCK;
    if ranks.ordinary == USUAL_NEIGHBORS {
        dispatch!(simd.level, simd => search_blocks::<_, USUAL_NEIGHBORS>(simd, layout, first, ranks, keys));
    } else {
        dispatch!(simd.level, simd => search_blocks::<_, MOST>(simd, layout, first, ranks, keys));
    }
}

/// Fills the lists of the blocks that begin at slot `first`.
#[inline(always)]
fn search_blocks<S: Simd, const K: usize>(
    simd: S,
    layout: &Layout,
    mut first: usize,
    ranks: ListLengths,
    keys: &mut [Keys],
) {
    let lanes = S::f32s::LEN;
    let mut searches = Vec::with_capacity(GROUP_VECTORS);
    let mut visits = Visits::new(simd);
    for blocks in keys.chunks_mut(GROUP_VECTORS * lanes / BLOCK * ranks.all) {
        searches.clear();
        for _ in 0..blocks.len() / ranks.all * BLOCK / lanes {
            searches.push(Search::<S, K>::new(simd, layout, first));
            first += lanes;
        }
        search_group(layout, &mut searches, &mut visits);
        for (block, searches) in blocks.chunks_mut(ranks.all).zip(searches.chunks(BLOCK / lanes)) {
            for (vector, search) in searches.iter().enumerate() {
                search.store(&mut block[..K], vector * lanes);
            }
        }
    }
}

/// Visits ever farther rows, until no lane of any vector reaches further.
#[inline(always)]
fn search_group<S: Simd, const K: usize>(layout: &Layout, searches: &mut [Search<S, K>], visits: &mut Visits<S>) {
    for (vector, search) in searches.iter().enumerate() {
        visits.add(vector, search.home_row, search.position.x, search.range_squared);
    }
    for batch in visits.take_batches(&layout.rows) {
        searches[batch.vector as usize].visit::<true>(layout, batch.first_slot);
    }
    let mut open = first_bits(searches.len());
    for rows_away in 1..ROWS {
        for vector in set_bits(open) {
            let search = &searches[vector];
            let reach_squared = search.reach_squared();
            let mut reaches = false;
            for row in [search.home_row.wrapping_sub(rows_away), search.home_row + rows_away] {
                reaches |=
                    row < ROWS && visits.add(vector, row, search.position.x, search.width_squared(row, reach_squared));
            }
            open ^= u16::from(!reaches) << vector;
        }
        if open == 0 {
            break;
        }
        for batch in visits.take_batches(&layout.rows) {
            searches[batch.vector as usize].visit::<false>(layout, batch.first_slot);
        }
    }
}

/// The search of the agents in the lanes of one vector.
struct Search<S: Simd, const K: usize> {
    position: Vec2s<S>,
    range_squared: S::f32s,
    best: [S::u32s; K],
    first_slot: usize,
    home_row: usize,
}

impl<S: Simd, const K: usize> Search<S, K> {
    #[inline(always)]
    fn new(simd: S, layout: &Layout, first_slot: usize) -> Self {
        let positions = &layout.last_search.positions[first_slot..][..S::f32s::LEN];
        let x = S::f32s::from_fn(simd, |lane| positions[lane].x);
        let y = S::f32s::from_fn(simd, |lane| positions[lane].y);
        let range = S::f32s::from_slice(simd, &layout.last_search.ranges[first_slot..][..S::f32s::LEN]);
        let range_squared = range * range;
        Self {
            position: Vec2s { x, y },
            range_squared,
            // Lists start full of this key, so nobody out of range gets in.
            best: [least_key::<S>(range_squared); K],
            first_slot,
            home_row: layout.rows.row_of_slot(first_slot),
        }
    }

    /// The reach shrinks to the farthest neighbour of a full list, rounded up past its key's precision.
    #[inline(always)]
    fn reach_squared(&self) -> S::f32s {
        let farthest = S::f32s::from_bits((self.best[K - 1] | SLOT_MASK) >> 5 | KEY_BIAS.to_bits()) - (KEY_BIAS - 0.01);
        lesser::<S>(farthest, self.range_squared)
    }

    /// The square of how far east and west each lane reaches in a row.
    #[inline(always)]
    fn width_squared(&self, row: usize, reach_squared: S::f32s) -> S::f32s {
        let gap = (self.position.y - (f32::from(row as i16) + 0.5) * ROW_HEIGHT).abs() - (ROW_HEIGHT / 2.0 + 0.01);
        let gap = greater::<S>(gap, S::f32s::splat(gap.token(), 0.0));
        reach_squared - gap * gap
    }

    /// Merges the agents of a batch into the lists. In the `HOME` row each lane must skip itself.
    #[inline(always)]
    fn visit<const HOME: bool>(&mut self, layout: &Layout, first_slot: u32) {
        let simd = self.range_squared.token();
        let nobody = S::u32s::splat(simd, NOBODY);
        let own_slots = S::u32s::from_fn(simd, |lane| lane as u32) + self.first_slot as u32;
        let others = &layout.last_search.positions[first_slot as usize..][..BATCH];
        let mut keys = [nobody; BATCH];
        for (index, (key, other)) in keys.iter_mut().zip(others).enumerate() {
            let slot = S::u32s::splat(simd, first_slot) + index as u32;
            let offset = Vec2s::<S> { x: self.position.x - other.x, y: self.position.y - other.y };
            let biased = (offset.dot(offset) + KEY_BIAS).to_bits().min(GREATEST_KEYED.to_bits());
            *key = biased << 5 & !SLOT_MASK | slot;
            if HOME {
                *key = slot.simd_eq(own_slots).select(nobody, *key);
            }
        }
        merge::<S, K>(&mut self.best, keys);
    }

    #[inline(always)]
    fn store(&self, block: &mut [Keys], first_lane: usize) {
        let out_of_range = least_key::<S>(self.range_squared);
        let nobody = S::u32s::splat(out_of_range.token(), NOBODY);
        for (keys, rank) in self.best.iter().zip(block) {
            keys.simd_eq(out_of_range).select(nobody, *keys).store_slice(&mut rank.0[first_lane..][..S::f32s::LEN]);
        }
    }
}

#[inline(always)]
fn least_key<S: Simd>(distance_squared: S::f32s) -> S::u32s {
    (distance_squared + KEY_BIAS).to_bits() << 5 & !SLOT_MASK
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
