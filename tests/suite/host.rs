//! A game with no window that is ticked by hand.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use tercio::prelude::*;
use tercio::sim::{Clock, CommandId, run_tick};

pub struct Host {
    pub app: App,
}

impl Host {
    pub fn on(battlefield: Battlefield) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TercioPlugins)).insert_resource(battlefield);
        app.world_mut().resource_mut::<Clock>().paused = true;
        Self { app }
    }

    /// A field 60 m square, with some walls.
    pub fn with_walls(walls: &[CellRect]) -> Self {
        Self::on(Battlefield::new(Grid::from_fn(60, 60, |cell| walls.iter().any(|wall| wall.contains(cell))).unwrap()))
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn spawn(&mut self, what: impl Bundle, x: f32, z: f32) -> Entity {
        self.world().spawn((what, Transform::from_xyz(x, 0.0, z))).id()
    }

    pub fn send(&mut self, command: UnitCommand) -> CommandId {
        self.world().resource_mut::<CommandQueue>().submit(command)
    }

    /// Runs ticks, and then a frame, which moves the transforms.
    pub fn wait(&mut self, seconds: f32) -> &mut Self {
        (0..(seconds * 30.0).round() as u32).for_each(|_| run_tick(self.world()));
        self.app.update();
        self
    }

    pub fn body(&self, unit: Entity) -> Body {
        *self.app.world().get::<Body>(unit).unwrap()
    }

    pub fn is_solid(&self, x: i32, y: i32) -> bool {
        self.app.world().resource::<Battlefield>().grid().is_solid(IVec2::new(x, y))
    }

    pub fn ask<T: 'static>(&mut self, question: impl Fn(&UnitQuery) -> T + Send + Sync + 'static) -> T {
        self.world().run_system_once(move |query: UnitQuery| question(&query)).unwrap()
    }

    /// The messages of a kind since this was last asked.
    pub fn heard<M: Message>(&mut self) -> Vec<M> {
        self.world().resource_mut::<Messages<M>>().drain().collect()
    }
}
