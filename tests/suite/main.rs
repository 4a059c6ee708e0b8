//! The tests that use Tercio from outside. They are one program, so Bevy is linked once.

mod armies;
mod battle;
mod cli;
#[cfg(feature = "game")]
mod controls;
mod crowd;
#[cfg(feature = "game")]
mod embedding;
mod fights;
mod files;
mod formations;
mod great_armies;
mod hierarchies;
mod host;
mod levels;
mod library;
mod links;
mod lockstep;
mod marching;
mod obstacles;
#[cfg(feature = "game")]
mod opponents;
#[cfg(feature = "game")]
mod own_rules;
mod paths;
#[cfg(feature = "game")]
mod pixels;
#[cfg(feature = "game")]
mod player;
#[cfg(feature = "game")]
mod player_orders;
mod questions;
mod regiments;
mod rollback;
mod run;
mod saved_components;
mod saved_resources;
mod saves;
mod soak;
mod standing_crowds;
mod steering;
mod terrain;
mod ticking;
mod traffic;
mod vehicles;

// The battle is compiled here again, as a game that had copied it would. So it can use only the public API.
use tercio::{engine, formation, math, sim};
#[path = "../../src/battle/mod.rs"]
#[allow(dead_code, unused_imports, missing_docs, reason = "it only has to compile")]
mod copied_battle;

#[cfg(feature = "game")]
#[path = "../../examples/own_rules.rs"]
#[allow(dead_code, missing_docs, reason = "its `main` opens a window")]
mod own_rules_example;

/// Seeded, so that a failure repeats.
fn cases(count: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases: count, rng_seed, failure_persistence: None, ..Default::default() }
}
