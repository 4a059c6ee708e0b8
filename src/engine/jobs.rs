//! Passes over all units, cut into jobs for the thread pool.
//!
//! A job is a plain loop. Rayon's own `filter` and `fold` hand their results on at every item, which costs more than
//! most of our tests do. Passes ask for `with_max_len(1)`, or rayon would join the jobs into a few long pieces, and the
//! other threads would wait for the last.

use std::ops::Range;

use rayon::prelude::*;

/// Units in one job.
pub(super) const JOB_UNITS: usize = 1024;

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

/// The indices of the items of one job that pass a cheap test. It takes no branch, however many pass.
#[inline]
pub(super) fn pick<T>(items: impl IntoIterator<Item = T>, test: impl Fn(T) -> bool) -> Vec<u16> {
    let mut picked = [0; JOB_UNITS];
    let mut count = 0;
    for (index, item) in (0..JOB_UNITS as u16).zip(items) {
        picked[count % JOB_UNITS] = index;
        count += usize::from(test(item));
    }
    picked[..count].to_vec()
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
