//! Keeps the thread pool's workers awake through the serial parts of a large stage.
//!
//! Rayon puts a worker to sleep after some microseconds without a job, and a sleeper is slow to come back. That is
//! worst in a virtual machine, whose host gives an idle core away.

use std::sync::{Arc, Weak};

use rayon::Yield;

/// One thread is kept awake for each so many waking units. Fewer would not keep it busy.
const UNITS_PER_THREAD: usize = 4096;

/// While it lives, workers of the current pool look for jobs instead of sleeping.
#[must_use]
pub(crate) struct Polling {
    _alive: Arc<()>,
}

impl Polling {
    /// For a stage with so many waking units, which one thread need not count.
    pub fn start(units: impl FnOnce() -> usize) -> Self {
        let alive = Arc::new(());
        let pool = rayon::current_num_threads();
        let threads = if pool > 1 { pool.min(units() / UNITS_PER_THREAD) } else { pool };
        if threads > 1 {
            (0..threads).for_each(|_| poll(Arc::downgrade(&alive)));
        }
        Self { _alive: alive }
    }
}

/// Each look is a job of its own. A loop could trap a worker that took it up while waiting inside another job.
fn poll(alive: Weak<()>) {
    rayon::spawn(move || {
        if alive.strong_count() == 0 {
            return;
        }
        if rayon::yield_now() == Some(Yield::Idle) {
            std::thread::yield_now();
        }
        poll(alive);
    });
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn worlds_that_share_a_pool_all_finish_and_then_its_threads_end() {
        let (exited, exits) = mpsc::channel();
        let builder = rayon::ThreadPoolBuilder::new().num_threads(3);
        let pool = builder.exit_handler(move |thread| exited.send(thread).unwrap()).build().unwrap();
        let stage = |_| {
            let _polling = Polling::start(|| usize::MAX);
            (0..100u32).into_par_iter().with_max_len(1).sum::<u32>()
        };
        let sums: Vec<u32> = pool.install(|| (0..50).into_par_iter().map(stage).collect());
        assert_eq!(sums, [4950; 50]);
        // A pool's threads end only when it has no jobs left.
        drop(pool);
        assert_eq!(exits.iter().take(3).count(), 3);
    }
}
