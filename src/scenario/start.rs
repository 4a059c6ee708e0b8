//! Putting a scenario into a world.

use bevy::prelude::*;

use super::{Scenario, Script, Start};
use crate::files::Result;
use crate::sim::{self, Command, Group, Groups, Seed};

impl Scenario {
    /// Replaces the map and all units of a world with this scenario's start. Fails if a group does not fit.
    ///
    /// The world needs [`TercioPlugins`](sim::TercioPlugins), and [`ScriptPlugin`](super::ScriptPlugin) if the events are to happen.
    pub fn start(&self, world: &mut World) -> Result<()> {
        let journal = world.remove_resource::<sim::Journal>();
        sim::reset(world, self.grid.clone());
        world.insert_resource(Seed(self.seed));
        world.insert_resource(Groups(self.groups.iter().map(|(group, _)| group.clone()).collect()));
        for (Group { name, .. }, start) in &self.groups {
            let spawn = match start {
                &Start::Square { count, at } => Command::Spawn { group: name.clone(), count, at },
                Start::Exactly(positions) => Command::SpawnAt { group: name.clone(), positions: positions.clone() },
            };
            sim::apply_command(world, spawn)?;
        }
        world.insert_resource(Script::new(&self.events));
        if journal.is_some() {
            world.init_resource::<sim::Journal>();
        }
        Ok(())
    }
}
