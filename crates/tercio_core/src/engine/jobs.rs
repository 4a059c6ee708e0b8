//! Passes over all units, cut into jobs for the thread pool.
//!
//! A job is a plain loop. Rayon's own `filter` and `fold` hand their results on at every item, which costs more than
//! most of our tests do. Passes ask for `with_max_len(1)`, or rayon would join the jobs into a few long pieces, and the
//! other threads would wait for the last.

use std::ops::Range;

use rayon::prelude::*;

/// Units in one job.
pub(super) const JOB_UNITS: usize = 1024;
const WORD_BITS: usize = u64::BITS as usize;

/// What `job` makes of each stretch of `0..count`, in order.
pub(super) fn each_stretch<T: Send>(count: usize, job: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    if count <= JOB_UNITS {
        return Vec::from_iter((count > 0).then(|| job(0..count)));
    }
    let firsts = (0..count).into_par_iter().step_by(JOB_UNITS).with_max_len(1);
    firsts.map(|first| job(first..count.min(first + JOB_UNITS))).collect()
}

/// Two passes over so many units, side by side if that is worth waking a thread for.
pub(super) fn both<A: Send, B: Send>(
    count: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if count > JOB_UNITS { rayon::join(first, second) } else { (first(), second()) }
}

/// A parallel `filter_map` over `0..count`, for a test that few pass.
pub(super) fn find<T: Send>(count: usize, test: impl Fn(usize) -> Option<T> + Sync + Copy) -> Vec<T> {
    each_stretch(count, |stretch| find_in(stretch, test)).into_iter().flatten().collect()
}

/// The indices of the items of one job that pass a cheap test, which becomes vector code.
#[inline]
pub(super) fn pick<T>(items: impl IntoIterator<Item = T>, test: impl Fn(T) -> bool) -> Vec<u16> {
    let mut passes = [0; JOB_UNITS];
    passes.iter_mut().zip(items).for_each(|(passes, item)| *passes = u8::from(test(item)));
    let mut picked = Vec::with_capacity(JOB_UNITS);
    for (first, bytes) in (0..).step_by(WORD_BITS).zip(passes.as_chunks().0) {
        let mut bits = as_bits(bytes);
        picked.extend((0..bits.count_ones()).map(|_| {
            let bit = bits.trailing_zeros() as u16;
            bits &= bits - 1;
            first + bit
        }));
    }
    picked
}

/// A bit for each byte, which must be 0 or 1.
#[inline]
fn as_bits(bytes: &[u8; WORD_BITS]) -> u64 {
    // The product has the low bit of each of eight bytes in its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let eights = bytes.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56);
    eights.rfold(0, |bits, eight| bits << 8 | eight)
}

/// One stretch of [`find`]. It has its own copy of the test, so what that has captured can stay in registers.
fn find_in<T>(stretch: Range<usize>, test: impl Fn(usize) -> Option<T>) -> Vec<T> {
    let mut found = Vec::new();
    for index in stretch {
        if let Some(item) = test(index) {
            found.push(item);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picking_is_a_filter_at_any_length_and_density() {
        for count in [0, 1, 63, 64, 65, 1000, JOB_UNITS as u16] {
            for one_in in [1, 2, 7, 64, 2000] {
                let test = |index: u16| (index + 1).is_multiple_of(one_in);
                assert_eq!(pick(0..count, test), Vec::from_iter((0..count).filter(|&index| test(index))));
            }
        }
    }
}
