//! Which slots the vectors of a group must visit in one round of the neighbour search.
//!
//! They go into one list of batches. A loop for each vector and row would end at a moment that the processor cannot
//! predict.

use fearless_simd::prelude::*;

use crate::crowd::lanes::simd::{GROUP_VECTORS, greater, lesser};
use crate::crowd::layout::rows::{COLUMNS, COLUMNS_PER_METRE, Rows};

/// Candidates that are sorted together before they are merged into the lists.
pub(in crate::crowd) const BATCH: usize = 8;
/// Few stretches have more batches than this.
const USUAL_BATCHES: usize = 4;
/// Metres that cover the rounding of a coordinate.
const ROUNDING: f32 = 0.01;

/// [`BATCH`] slots that one vector visits.
#[derive(Clone, Copy)]
pub(in crate::crowd) struct Batch {
    pub vector: u32,
    pub first_slot: u32,
}

/// The part of a row that one vector reaches.
#[derive(Clone, Copy)]
struct Stretch<S: Simd> {
    x: S::f32s,
    width_squared: S::f32s,
    vector: u32,
    row: u32,
    columns: [u16; 2],
}

pub(in crate::crowd) struct Visits<S: Simd> {
    /// A vector has at most two in a round.
    stretches: [Stretch<S>; 2 * GROUP_VECTORS],
    count: usize,
    batches: Vec<Batch>,
}

impl<S: Simd> Visits<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let stretch = Stretch { x: zero, width_squared: zero, vector: 0, row: 0, columns: [0; 2] };
        let stretches = [stretch; 2 * GROUP_VECTORS];
        Self { stretches, count: 0, batches: Vec::with_capacity(stretches.len() * USUAL_BATCHES) }
    }

    /// Takes the square of how far each lane of a vector reaches east and west of `x` in a row. Tells whether any does.
    #[inline(always)]
    pub fn add(&mut self, vector: usize, row: usize, x: S::f32s, width_squared: S::f32s) -> bool {
        let reaches = width_squared.simd_gt(0.0).any_true();
        self.stretches[self.count] =
            Stretch { x, width_squared, vector: vector as u32, row: row as u32, columns: [0; 2] };
        self.count += usize::from(reaches);
        reaches
    }

    /// The batches that cover all that was added since the last time.
    #[inline(always)]
    pub fn take_batches(&mut self, rows: &Rows) -> &[Batch] {
        let stretches = &mut self.stretches[..std::mem::take(&mut self.count)];
        for stretch in stretches.iter_mut() {
            stretch.columns = columns::<S>(stretch.x, stretch.width_squared);
        }
        self.batches.clear();
        for &Stretch { vector, row, columns, .. } in &*stretches {
            let span = rows.span_in_batches(row as usize, columns, BATCH);
            let batch = |index: usize| Batch { vector, first_slot: (span.start + index * BATCH) as u32 };
            let count = span.len() / BATCH;
            let end = self.batches.len() + count;
            // Writing too many and cutting back takes no branch.
            self.batches.extend(std::array::from_fn::<_, USUAL_BATCHES, _>(batch));
            if count > USUAL_BATCHES {
                self.batches.extend((USUAL_BATCHES..count).map(batch));
            }
            self.batches.truncate(end);
        }
        &self.batches
    }
}

/// The westernmost and easternmost column that any lane reaches.
#[inline(always)]
fn columns<S: Simd>(x: S::f32s, width_squared: S::f32s) -> [u16; 2] {
    let first = S::f32s::splat(x.token(), 0.0);
    let last = S::f32s::splat(x.token(), (COLUMNS - 1) as f32);
    let reaches = width_squared.simd_gt(0.0);
    let width = width_squared.sqrt() + ROUNDING;
    let west = reaches.select((x - width) * COLUMNS_PER_METRE, last);
    let east = reaches.select((x + width) * COLUMNS_PER_METRE, first);
    let west: S::i32s = lesser::<S>(greater::<S>(west, first), last).to_int();
    let east: S::i32s = lesser::<S>(greater::<S>(east, first), last).to_int();
    [west.reduce_min() as u16, east.reduce_max() as u16]
}
