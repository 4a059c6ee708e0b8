//! Buffers with an item for each slot.

use rayon::prelude::*;

/// The least agents or slots in one job for the thread pool.
pub(in crate::crowd) const JOB_ITEMS: usize = 2048;
/// The number of slots drifts by less than one in so many, as the padding of the rows comes and goes.
const SPARE_ONE_IN: usize = 8;

/// [`Vec::resize`] with room to spare. Growing by a few slots would otherwise copy the buffer, and stall a step.
pub(in crate::crowd) fn resize<T: Clone + Send>(buffer: &mut Vec<T>, len: usize, value: T) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / SPARE_ONE_IN - buffer.len());
    }
    // Fresh memory is slow to touch, so the threads share that.
    if len > buffer.len() + JOB_ITEMS {
        buffer.par_extend(rayon::iter::repeat_n(value, len - buffer.len()).with_min_len(JOB_ITEMS));
    } else {
        buffer.resize(len, value);
    }
}
