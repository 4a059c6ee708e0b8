//! The tests that use Tercio from outside. They are one program, so Bevy is linked once.

mod cli;
#[cfg(feature = "game")]
mod controls;
mod crowd;
mod files;
mod formations;
mod library;
mod marching;
mod paths;
#[cfg(feature = "game")]
mod player;
mod rollback;
mod run;
mod soak;
mod steering;
mod ticking;
mod traffic;

/// Seeded, so that a failure repeats.
fn cases(count: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases: count, rng_seed, failure_persistence: None, ..Default::default() }
}
