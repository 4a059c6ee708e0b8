//! Asks for memory before it is needed, so that the wait overlaps other work.
//!
//! An army of 100,000 does not stay in the cache from one pass to the next, and the processor foresees only a few
//! quick streams. None of this changes a result, and it does nothing on processors other than x86-64.

const LINE_BYTES: usize = 64;

/// Prefetches the start of the item at an index. Nothing is read, so the index may be past the end.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    prefetch_line(items.as_ptr().wrapping_add(index).cast());
}

/// Prefetches all of so many items in a row.
#[inline(always)]
pub(crate) fn prefetch_run<T>(items: &[T], first: usize, count: usize) {
    let start = items.as_ptr().wrapping_add(first).cast::<i8>();
    for line in 0..(count * size_of::<T>()).div_ceil(LINE_BYTES) {
        prefetch_line(start.wrapping_add(line * LINE_BYTES));
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    fearless_simd::kernel!(
        #[inline]
        fn hint(sse2: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T0>(address);
        }
    );
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        hint(sse2, address);
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line(_: *const i8) {}
