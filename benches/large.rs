//! Large maps and armies: `cargo bench --bench large`. Each case is a process of its own, for its peak memory.

#[allow(dead_code, reason = "the other benchmarks use the other maps")]
mod maps;

use std::process::Command;

use glam::{IVec2, Vec2};
use tercio::path::Pathfinder;
use tercio::scenario::{Scenario, Simulation};

const CASES: [(&str, fn() -> String); 7] = [
    ("long route", long_route),
    ("200 orders", many_orders),
    ("100,000 at rest", at_rest),
    ("100,000 to a picture", great_order),
    ("1,000,000", million),
    ("far apart", far_apart),
    ("5,000 on a point", stacked),
];

fn start(map: &str, groups: &str, events: &str) -> Simulation {
    let scenario = Scenario::parse(
        &format!("version = 1\nmap = {{ {map} }}\ngroup = [{groups}]\nevent = [{events}]"),
        env!("CARGO_TARGET_TMPDIR"),
    );
    scenario.and_then(|scenario| Simulation::new(&scenario)).expect("the case is valid")
}

/// Saves a map of rooms, shifted so that its walls do not line up with the planner's sectors.
fn rooms(side: u32) -> (tercio::map::Grid, &'static str) {
    let lattice = maps::rooms(side + 16);
    let grid = tercio::map::Grid::from_fn(side, side, |cell| lattice.is_solid(cell + 5)).expect("the size is allowed");
    let picture = image::GrayImage::from_fn(side, side, |x, y| {
        [u8::from(!grid.is_solid(IVec2::new(x as i32, y as i32))) * 255].into()
    });
    picture.save(format!("{}/rooms.png", env!("CARGO_TARGET_TMPDIR"))).expect("the map is saved");
    (grid, "file = 'rooms.png'")
}

fn army(name: &str, count: u32, from: impl Into<Vec2>, to: impl Into<Vec2>, extra: &str) -> (String, String) {
    let (from, to) = (from.into(), to.into());
    (
        format!("{{ name = '{name}', count = {count}, at = {from} }},"),
        format!("{{ time = 0, action = 'move', group = '{name}', to = {to} {extra} }},"),
    )
}

/// The mean milliseconds of some more ticks.
fn tick_ms(simulation: &mut Simulation, ticks: u32) -> f64 {
    let began = std::time::Instant::now();
    simulation.run(ticks).expect("no command is refused");
    began.elapsed().as_secs_f64() * 1e3 / f64::from(ticks)
}

fn long_route() -> String {
    let ((grid, map), from, to) = (rooms(2048), Vec2::new(35.5, 307.5), Vec2::new(2003.5, 1795.5));
    let (groups, events) = army("a", 25, from, to, "");
    let mut simulation = start(map, &groups, &events);
    tick_ms(&mut simulation, 30);
    let route = simulation.route_of(tercio::sim::UnitId(12));
    let length: f32 = route.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
    let mut finder = Pathfinder::new(grid);
    finder.set_goal(to.as_ivec2());
    let shortest = finder.length_from(route[0].as_ivec2()).expect("the rooms connect");
    let worst = simulation.summary().tick_ms["max"];
    format!(
        "after 1 s the route is {:.3} of the shortest grid path and ends {:.0} m from the goal; \
         worst tick {worst:.1} ms",
        f64::from(length) / shortest,
        route[route.len() - 1].distance(to)
    )
}

fn many_orders() -> String {
    let room = |key: usize| (Vec2::new(maps::noise(2 * key), maps::noise(2 * key + 1)) * 62.0).floor() * 16.0 + 19.0;
    let (groups, events): (String, String) =
        (0..200).map(|i| army(&i.to_string(), 9, room(i), room(i + 200), "")).unzip();
    let mut simulation = start(rooms(1024).1, &groups, &events);
    format!("{:.1} ms a tick for 30 s, worst {:.1}", tick_ms(&mut simulation, 900), simulation.summary().tick_ms["max"])
}

fn at_rest() -> String {
    let (groups, events) = army("a", 100_000, [250.0, 250.0], [750.0, 250.0], "");
    let mut simulation = start("size = [1000, 500]", &groups, &events.replace("time = 0", "time = 4"));
    let [_, resting, _, moving] = [30, 90, 60, 60].map(|ticks| tick_ms(&mut simulation, ticks));
    format!("{resting:.2} ms a tick, {:.3} of the {moving:.1} ms on the move", resting / moving)
}

fn great_order() -> String {
    let (groups, events) = army("a", 100_000, [500.0, 500.0], [500.0, 500.0], ", image = 'crown'");
    let mut simulation = start("size = [1000, 1000]", &groups, &events);
    format!("{:.1} ms a tick for 4 s, worst {:.1}", tick_ms(&mut simulation, 120), simulation.summary().tick_ms["max"])
}

fn million() -> String {
    let (groups, events) = army("a", 1_000_000, [700.0, 700.0], [1300.0, 700.0], "");
    format!("{:.0} ms a tick", tick_ms(&mut start("size = [2048, 1400]", &groups, &events), 30))
}

fn far_apart() -> String {
    let [near, far] = [400.0, 3900.0].map(|corner| {
        let armies = [
            army("a", 5000, [100.0, 100.0], [200.0, 100.0], ""),
            army("b", 5000, [corner; 2], [corner + 100.0, corner], ""),
        ];
        let (groups, events): (String, String) = armies.into_iter().unzip();
        tick_ms(&mut start("size = [4096, 4096]", &groups, &events), 150)
    });
    format!("two armies of 5,000 in opposite corners: {far:.2} ms a tick; 400 m apart: {near:.2}")
}

fn stacked() -> String {
    let mut simulation =
        start("size = [200, 200]", &format!("{{ name = 'a', positions = [{}] }}", "[100, 100],".repeat(5000)), "");
    format!("{:.2} ms a tick for 3 s, worst {:.1}", tick_ms(&mut simulation, 90), simulation.summary().tick_ms["max"])
}

fn main() -> std::io::Result<()> {
    if let Some((name, case)) = CASES.iter().find(|(name, _)| std::env::args().any(|argument| argument == *name)) {
        let (figures, status) = (case(), std::fs::read_to_string("/proc/self/status").unwrap_or_default());
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
        println!(
            "{name:<22}{figures}{}",
            peak.map(|kib| format!("; peak memory {} MB", kib * 1024 / 1_000_000)).unwrap_or_default()
        );
        return Ok(());
    }
    CASES.iter().try_for_each(|(name, _)| {
        Command::new(std::env::current_exe()?)
            .arg(name)
            .status()?
            .success()
            .then_some(())
            .ok_or(std::io::Error::other(*name))
    })
}
