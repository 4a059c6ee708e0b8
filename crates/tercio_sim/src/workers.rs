//! The threads that the stages run on.

use std::sync::Arc;

use bevy::prelude::*;

use tercio_core::error::{Context, Result};

/// The threads that ticks run on. Without this resource they use rayon's global pool.
#[derive(Resource, Debug, Clone)]
pub struct Workers(Option<Arc<rayon::ThreadPool>>);

impl Workers {
    /// A pool of so many threads, or of one for each core. In a browser, ticks run on the page's one thread.
    pub fn new(threads: Option<usize>) -> Result<Self> {
        if cfg!(target_arch = "wasm32") {
            return Ok(Self(None));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
        Ok(Self(Some(Arc::new(pool.within("cannot start the threads")?))))
    }

    /// Runs a whole job on the pool, so that each parallel loop in it starts without waking a thread.
    pub fn install<T: Send>(workers: Option<&Self>, job: impl FnOnce() -> T + Send) -> T {
        match workers {
            Some(Self(Some(pool))) => pool.install(job),
            _ => rayon::scope(|_| job()),
        }
    }

    /// Runs a job on a world's pool, so that all the ticks in it start without waking a thread.
    pub fn run<T: Send>(world: &mut World, job: impl FnOnce(&mut World) -> T + Send) -> T {
        Self::install(world.get_resource().cloned().as_ref(), || job(world))
    }
}
