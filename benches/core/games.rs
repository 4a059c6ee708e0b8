//! Ticks of games in full swing. Each is left in `target/tmp` as a save, for `rvo2.py` and for profilers.

use std::cell::LazyCell;

use tercio::scenario::Scenario;

use crate::bench::Bench;
use crate::maps::noise;
use crate::moment::{Moment, output};
use crate::plot::Profile;

const REGIMENT: usize = 500;
const WORKERS: usize = 5000;

struct Game {
    name: &'static str,
    units: usize,
    /// When it is in full swing.
    seconds: u32,
    text: fn() -> String,
}

const GAMES: [Game; 4] = [
    Game { name: "battle", units: 40 * REGIMENT, seconds: 15, text: || battle(1e6) },
    Game { name: "melee", units: 40 * REGIMENT, seconds: 15, text: || battle(20.0) },
    Game { name: "hills", units: 20 * REGIMENT, seconds: 25, text: hills },
    Game { name: "workers", units: WORKERS, seconds: 8, text: workers },
];

/// Twenty regiments a side, with pikes in front and shot behind. Where nobody falls, all soon stand and strike.
fn battle(health: f32) -> String {
    let regiment = |number: i32| {
        let (team, south) = if number < 20 { (1, -1) } else { (2, 1) };
        let line = number % 20 / 10;
        let arms = if line == 0 { "reload = 1\nreach = 0.8" } else { "reload = 4\nreach = 50" };
        let x = 30 + 32 * (number % 10);
        let y = 100 + south * (22 + 30 * line);
        format!(
            "[[group]]\nname = 'r{number}'\ncount = {REGIMENT}\nat = [{x}, {y}]\nteam = {team}\nhealth = {health}\ndamage = 1\n{arms}\n\
             [[event]]\ntime = 0\naction = 'attack'\ngroup = 'r{number}'\nto = [{x}, {}]\n",
            100 - 40 * south
        )
    };
    format!("version = 1\nmap.size = [350, 200]\n{}", (0..40).map(regiment).collect::<String>())
}

/// Twenty regiments cross rolling ground with patches of mud.
fn hills() -> String {
    let height = |x: u32, y: u32| 32768.0 + 30000.0 * (x as f32 / 31.0).sin() * (y as f32 / 23.0).cos();
    let heights = image::ImageBuffer::from_fn(601, 401, |x, y| image::Luma([height(x, y) as u16]));
    heights.save(output("rolling.png")).expect("the heights are saved");
    let mud = |number: usize| {
        let x = (110.0 + 470.0 * noise(2 * number)) as u32;
        let y = (384.0 * noise(2 * number + 1)) as u32;
        format!("{{ kind = 'mud', rect = [{x}, {y}, 16, 16] }},")
    };
    let regiment = |number: u32| {
        let x = 25 + 36 * (number / 10);
        let y = 30 + 37 * (number % 10);
        format!(
            "[[group]]\nname = 'r{number}'\ncount = {REGIMENT}\nat = [{x}, {y}]\nclass = 'foot'\n\
             [[event]]\ntime = 0\naction = 'move'\ngroup = 'r{number}'\nto = [{}, {y}]\n",
            x + 500
        )
    };
    format!(
        "version = 1\nclass = {{ name = 'foot', slope_drag = 1, speeds.mud = 0.4 }}\n\
         map = {{ size = [600, 400], heights = 'rolling.png', height_range = [0, 12], ground = [{}] }}\n{}",
        (0..120).map(mud).collect::<String>(),
        (0..20).map(regiment).collect::<String>()
    )
}

/// Each has an order of its own, across a town.
fn workers() -> String {
    let corners = || (8..400).step_by(20);
    let houses: Vec<_> = corners().flat_map(|x| corners().map(move |y| [x, y, 12, 12])).collect();
    let odd = || (1..400).step_by(2);
    let mut streets: Vec<_> = odd().flat_map(|x| odd().map(move |y| [x, y])).collect();
    streets.retain(|&[x, y]| x % 20 < 7 || y % 20 < 7);
    streets.sort_by_key(|&[x, y]| noise(400 * x + y).to_bits());
    let points: Vec<_> = streets.iter().map(|cell| cell.map(|side| side as f32 + 0.5)).collect();
    let errand = |(unit, to)| format!("[[event]]\ntime = 0\naction = 'move'\nunits = [{unit}]\nto = {to:?}\n");
    format!(
        "version = 1\nmap = {{ size = [408, 408], walls = {houses:?} }}\n[[group]]\nname = 'a'\npositions = {:?}\n{}",
        &points[..WORKERS],
        (0..WORKERS).zip(points.iter().rev()).map(errand).collect::<String>()
    )
}

pub fn run(bench: &mut Bench) -> Vec<Profile> {
    let threads = rayon::current_num_threads();
    let profile = |Game { name, units, seconds, text }| {
        let scenario = LazyCell::new(|| Scenario::parse(&text(), output("")).expect("the scenario is valid"));
        let alone = LazyCell::new(|| Moment::new(&scenario, seconds, 1));
        let shared = LazyCell::new(|| Moment::new(&scenario, seconds, threads));
        let case = format!("{name} {units}, 1 thread");
        let peers = &mut [("all threads", &mut (|| shared.tick()) as _)];
        let (stages, ratios) = bench.measure_tick(&case, units, &mut || alone.stages(), peers)?;
        alone.save(&output(&format!("{name}.toml")));
        Some(Profile { name, units, stages, threads, speed_up: 1.0 / ratios[0] })
    };
    GAMES.into_iter().filter_map(profile).collect()
}
