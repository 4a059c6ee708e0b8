//! Checkpoints and saves of a marching army, each beside one of its ticks.

use std::cell::LazyCell;

use tercio::scenario::Scenario;
use tercio::sim::Checkpoint;

use crate::bench::Bench;
use crate::moment::{Moment, output};

const ARMY: usize = 10_000;

pub fn run(bench: &mut Bench) {
    let text = format!(
        "version = 1\nmap.size = [500, 460]\ngroup = {{ name = 'a', count = {ARMY}, at = [130, 330] }}\n\
         event = {{ time = 0, action = 'move', group = 'a', to = [380, 300] }}"
    );
    let march = LazyCell::new(|| Moment::new(&Scenario::parse(&text, "").expect("the scenario is valid"), 5, 1));
    let case = "march 10000, 1 thread";
    let capture = &mut || march.time(|simulation| Checkpoint::capture(simulation.world_mut()));
    bench.measure("checkpoint", case, ARMY, capture, &mut [("a tick", &mut || march.tick())]);
    let restore = &mut || march.time(|simulation| march.1.restore(simulation.world_mut()));
    bench.measure("restore", case, ARMY, restore, &mut [("a tick", &mut || march.tick())]);
    let save = &mut || march.save(&output("march.toml"));
    bench.measure("save to a file", case, ARMY, save, &mut [("a tick", &mut || march.tick())]);
}
