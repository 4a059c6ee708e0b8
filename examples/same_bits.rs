//! Shows that this machine gives the stored bits, and goes on to them from saves that other machines have made.
//!
//! `cargo run --release --example same_bits -- FOLDER [OTHERS...]` saves five scenes into the first folder when they are
//! half over, and then plays the saves of every folder to their ends.

use std::path::{Path, PathBuf};

use tercio::error::{Error, Result};
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{self, Simulator};

/// A demo, the units that it is scaled to, and its ticks.
const SCENES: [(&str, Option<u32>, u32); 5] = [
    ("siege", None, 600),
    ("plaza", None, 600),
    ("corridor", None, 600),
    ("battle", None, 2700),
    ("horde", Some(6000), 200),
];

/// If a hash differs and the change was meant, store the new one. If a checksum differs alone, a field of the state
/// has changed, and `LAYOUT` in `engine/saves/bytes.rs` must be raised.
const STORED: &str = include_str!("../tests/hashes.txt");

fn save_in(folder: &Path, demo: &str) -> PathBuf {
    folder.join(format!("{demo}.toml"))
}

/// The scene's line of the stored hashes.
fn finish(mut simulation: Simulation, demo: &str, ticks: u32) -> Result<String> {
    simulation.run(ticks - ticks / 2)?;
    let state = Simulator::state_of(simulation.world());
    assert!(demo != "horde" || state.awake_count() > 5000, "{} are awake", state.awake_count());
    assert!(demo != "battle" || state.regiments().iter().any(|regiment| regiment.losses > 0), "nobody has fallen");
    Ok(format!("{demo} {} {:016x}", simulation.summary().hash, sim::checksum(simulation.world())))
}

fn compare(found: &[String], source: &str) -> Result<String> {
    if !STORED.lines().eq(found) {
        return Err(Error::new(format!("other bits from {source}:\n{}", found.join("\n"))));
    }
    Ok(format!("the stored bits from {source}\n"))
}

/// Returns what has been compared.
fn check(folders: &[PathBuf]) -> Result<String> {
    let own = folders.first().ok_or_else(|| Error::new("name a folder for the saves"))?;
    let from_the_start = |(demo, units, ticks): (&str, _, u32)| {
        let mut simulation = Simulation::new(&Scenario::open_with_units(demo.as_ref(), units)?)?;
        simulation.run(ticks / 2)?;
        Scenario::exact_save(simulation.world_mut(), demo).save(save_in(own, demo))?;
        finish(simulation, demo, ticks)
    };
    let mut report = compare(&SCENES.into_iter().map(from_the_start).collect::<Result<Vec<_>>>()?, "the start")?;
    for folder in folders {
        let from_a_save =
            |(demo, _, ticks)| finish(Simulation::new(&Scenario::open(save_in(folder, demo))?)?, demo, ticks);
        let found = SCENES.into_iter().map(from_a_save).collect::<Result<Vec<_>>>()?;
        report += &compare(&found, &format!("the saves in {}", folder.display()))?;
    }
    Ok(report)
}

#[cfg(not(target_arch = "wasm32"))]
fn main() {
    match check(&std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()) {
        Ok(report) => print!("{report}"),
        Err(error) => {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
    }
}

#[cfg(target_arch = "wasm32")]
fn main() {}

/// wasm has no arguments and no disk, so `tools/same_bits.js` carries the files in and out.
#[cfg(target_arch = "wasm32")]
mod under_node {
    use tercio::files::{read_bytes, write_whole};
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen]
    pub fn check(folders: Vec<String>) -> Result<String, JsError> {
        Ok(super::check(&folders.into_iter().map(Into::into).collect::<Vec<_>>())?)
    }

    #[wasm_bindgen]
    pub fn put(path: &str, bytes: &[u8]) -> Result<(), JsError> {
        Ok(write_whole(path.as_ref(), |out| out.write_all(bytes))?)
    }

    #[wasm_bindgen]
    pub fn get(path: &str) -> Result<Vec<u8>, JsError> {
        Ok(read_bytes(path.as_ref(), 64)?)
    }
}

#[test]
fn five_scenes_and_their_saves_end_in_the_stored_hashes() {
    let folder = tempfile::tempdir().unwrap();
    if let Err(error) = check(&[folder.path().into()]) {
        panic!("{error}");
    }
}
