//! Buffers with an item for each slot.

/// The number of slots drifts by less than one in so many, as the padding of the rows comes and goes.
const SPARE_ONE_IN: usize = 8;

/// [`Vec::resize`] with room to spare. Growing by a few slots would otherwise copy the buffer, and stall a step.
pub(super) fn resize<T: Clone>(buffer: &mut Vec<T>, len: usize, value: T) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / SPARE_ONE_IN - buffer.len());
    }
    buffer.resize(len, value);
}
