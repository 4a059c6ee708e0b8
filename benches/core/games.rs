//! Ticks of whole games on one thread, each beside its plainer twin: a battle, terrain, and saving.

use std::cell::{LazyCell, RefCell};
use std::time::Duration;

use glam::Vec2;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Checkpoint, Command, Move, TICKS_PER_SECOND, Task, Units};

use crate::bench::{Bench, timed};

/// Two seconds, which is the longest period of any work that is spread over ticks.
const TIMED_TICKS: u32 = 2 * TICKS_PER_SECOND;
const ARMY: usize = 10_000;
/// The regiments of the `field` battle that are left to the player.
const BLUE: [&str; 8] =
    ["west muskets", "west pikes", "pikes", "reserve", "east pikes", "east muskets", "west horse", "east horse"];
/// The thickest of the fight is looked for in this many seconds.
const BATTLE_SECONDS: u32 = 80;

/// A game that can be run again and again from one tick.
struct Moment(RefCell<Simulation>, Checkpoint);

impl Moment {
    fn of(mut simulation: Simulation) -> Self {
        let checkpoint = Checkpoint::capture(simulation.world_mut());
        Self(simulation.into(), checkpoint)
    }

    fn time<T>(&self, work: impl FnOnce(&mut Simulation) -> T) -> Duration {
        let mut simulation = self.0.borrow_mut();
        self.1.restore(simulation.world_mut());
        timed(|| work(&mut simulation))
    }

    fn tick(&self) -> Duration {
        self.time(|simulation| simulation.run(TIMED_TICKS)) / TIMED_TICKS
    }
}

fn start(scenario: Result<Scenario, tercio::Error>) -> Simulation {
    scenario.and_then(|scenario| Simulation::new(&scenario)?.with_threads(1)).expect("the scenario is valid")
}

fn run_for(simulation: &mut Simulation, seconds: u32) {
    simulation.run(seconds * TICKS_PER_SECOND).expect("no command is refused");
}

/// Both armies attack, and the moment is the one after which the most fall.
fn thickest_fight() -> Moment {
    let mut simulation = start(Scenario::open("field"));
    let columns = [120.0, 178.0, 232.0, 288.0, 342.0, 400.0, 60.0, 460.0];
    for (group, x) in BLUE.into_iter().zip(columns) {
        simulation.send(Command::order(
            Units::Groups(vec![group.into()]),
            Move::to(Vec2::new(x, 150.0)).tagged(tercio::battle::ATTACK),
        ));
    }
    let moments = (0..BATTLE_SECONDS / 2).map(|_| {
        let checkpoint = Checkpoint::capture(simulation.world_mut());
        let before = simulation.bodies().count();
        run_for(&mut simulation, 2);
        // Later the count also drops by those who have run from the field.
        (if before > 3 * ARMY / 2 { before - simulation.bodies().count() } else { 0 }, checkpoint)
    });
    let (_, checkpoint) = moments.max_by_key(|&(fallen, _)| fallen).expect("the battle lasts");
    Moment(simulation.into(), checkpoint)
}

/// The same units, all marching south, with nobody to fight yet.
fn march_of_both_armies() -> Moment {
    let mut simulation = start(Scenario::open("field"));
    run_for(&mut simulation, 1);
    let targets = simulation.bodies().map(|(_, body)| body.position());
    let centre = targets.sum::<Vec2>() / (2 * ARMY) as f32;
    let keep = Move::to(centre + Vec2::Y * 40.0).formation(tercio::formation::Formation::Keep);
    simulation.send(Command::order(Units::All, Task::Move(keep)));
    run_for(&mut simulation, 3);
    Moment::of(simulation)
}

fn march(land: &str) -> Moment {
    let text = format!(
        "version = 1\nmap = {{ size = [500, 460] {land} }}\nclass = {{ name = 'foot', slope_drag = 1, speeds.mud = 0.4 }}\n\
         group = {{ name = 'a', count = {ARMY}, at = [130, 330], class = 'foot' }}\n\
         event = {{ time = 0, action = 'move', group = 'a', to = [380, 300] }}"
    );
    let text = if land.is_empty() { text.replace(", class = 'foot'", "") } else { text };
    let mut simulation = start(Scenario::parse(&text, ""));
    run_for(&mut simulation, 5);
    Moment::of(simulation)
}

pub fn run(bench: &mut Bench) {
    let fight = LazyCell::new(thickest_fight);
    let marching = LazyCell::new(march_of_both_armies);
    bench.measure(
        "melee tick",
        "10,000 a side, 1 thread",
        2 * ARMY,
        &mut || fight.tick(),
        &mut [("marching", &mut || marching.tick())],
    );

    let case = "march 10000, 1 thread";
    let flat = LazyCell::new(|| march(""));
    let hills = LazyCell::new(|| {
        march(", heights = 'valley', height_range = [0, 50], ground = { kind = 'mud', rect = [150, 300, 40, 50] }")
    });
    bench.measure("terrain tick", case, ARMY, &mut || hills.tick(), &mut [("flat", &mut || flat.tick())]);

    let capture = &mut || flat.time(|simulation| Checkpoint::capture(simulation.world_mut()));
    bench.measure("checkpoint", case, ARMY, capture, &mut [("a tick", &mut || flat.tick())]);
    let restore = &mut || flat.time(|simulation| flat.1.restore(simulation.world_mut()));
    bench.measure("restore", case, ARMY, restore, &mut [("a tick", &mut || flat.tick())]);
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("save.toml");
    let save = &mut || {
        flat.time(|simulation| Scenario::exact_save(simulation.world_mut(), "bench").save(&path).expect("it is saved"))
    };
    bench.measure("save to a file", case, ARMY, save, &mut [("a tick", &mut || flat.tick())]);
}
