//! The engine from outside, with no Bevy. Without `--release` these run the assertions that guard its caches.

mod armies;
mod driving;
mod effects;
mod getting_there;
mod links;
mod many;
mod queues;
mod regiments;
mod steered;

use tercio_core::engine::{Command, Engine, Setting, TICKS_PER_SECOND, Task, UnitId};
use tercio_core::glam::Vec2;
use tercio_core::map::{CellRect, Grid};

fn field(side: u32) -> Engine {
    Engine::new(Grid::new(side, side).unwrap())
}

fn spawn(engine: &mut Engine, group: &str, count: u32, x: f32, y: f32) -> Vec<UnitId> {
    engine.apply(Command::Spawn { group: group.into(), count, at: Vec2::new(x, y) }).unwrap()
}

/// Units with some settings, each at its point.
fn spawn_each(
    engine: &mut Engine,
    group: &str,
    settings: &[(Setting, f32)],
    points: impl IntoIterator<Item = Vec2>,
) -> Vec<UnitId> {
    let mut units = Vec::new();
    for point in points {
        let unit = spawn(engine, group, 1, point.x, point.y)[0];
        engine.apply(Command::Tune { units: vec![unit].into(), settings: settings.to_vec() }).unwrap();
        engine.apply(Command::Place { unit: vec![unit].into(), to: point }).unwrap();
        units.push(unit);
    }
    engine.apply(Command::order(units.clone(), Task::Stop)).unwrap();
    units
}

/// The points of a block with so many columns, from its north-west corner.
fn block(corner: Vec2, columns: u32, count: u32, spacing: f32) -> impl Iterator<Item = Vec2> {
    (0..count).map(move |index| corner + Vec2::new((index % columns) as f32, (index / columns) as f32) * spacing)
}

fn build(engine: &mut Engine, walls: &[[i32; 4]]) {
    for &[x, y, width, height] in walls {
        engine.apply(Command::Block { rect: CellRect::new(x, y, width, height), lasts: None }).unwrap();
    }
}

fn position(engine: &Engine, unit: UnitId) -> Vec2 {
    engine.state().unit(unit).unwrap().body.position()
}

#[track_caller]
fn assert_all_rest_in_place(engine: &Engine) {
    for unit in engine.state().units() {
        let rests = unit.has_arrived()
            && unit.body.position().distance(unit.goal()) < 0.15
            && unit.body.velocity() == Vec2::ZERO;
        assert!(rests, "{:?} is at {}, not {}", unit.id, unit.body.position(), unit.goal());
    }
}

fn wait(engine: &mut Engine, seconds: u32) {
    (0..seconds * TICKS_PER_SECOND).for_each(|_| engine.tick());
}
