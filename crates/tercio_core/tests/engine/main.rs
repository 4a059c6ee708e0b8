//! The engine from outside, with no Bevy. Without `--release` these run the assertions that guard its caches.

mod armies;
mod regiments;

use tercio_core::engine::{Command, Engine, TICKS_PER_SECOND, UnitId};
use tercio_core::glam::Vec2;
use tercio_core::map::Grid;

fn field(side: u32) -> Engine {
    Engine::new(Grid::new(side, side).unwrap())
}

fn spawn(engine: &mut Engine, group: &str, count: u32, x: f32, y: f32) -> Vec<UnitId> {
    engine.apply(Command::Spawn { group: group.into(), count, at: Vec2::new(x, y) }).unwrap()
}

fn wait(engine: &mut Engine, seconds: u32) {
    (0..seconds * TICKS_PER_SECOND).for_each(|_| engine.tick());
}
