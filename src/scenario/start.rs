//! Putting a scenario into a world.

use bevy::prelude::*;

use super::{Scenario, Script, Start};
use crate::battle::Opponent;
use crate::files::{Error, Result};
use crate::sim::{self, Command, Group, Groups, Journal, Seed};

impl Scenario {
    /// Replaces the map and all units of a world with this scenario's start. Fails if a group does not fit.
    ///
    /// The world needs [`TercioPlugins`](sim::TercioPlugins), and [`ScriptPlugin`](super::ScriptPlugin) if the events
    /// are to happen.
    pub fn start(&self, world: &mut World) -> Result<()> {
        let journal = world.remove_resource::<Journal>();
        let groups = Groups(self.groups.iter().map(|(group, _)| group.clone()).collect());
        sim::reset_with(world, self.grid.clone(), self.terrain.clone(), Seed(self.seed), groups);
        self.combat.arm(world);
        // In a replay the opponent's commands are among the events.
        match self.opponent().filter(|_| !self.is_replay) {
            Some(opponent) => world.insert_resource(opponent),
            None => _ = world.remove_resource::<Opponent>(),
        }
        let outcome = if self.exact.is_some() { self.restore(world) } else { self.spawn_groups(world) };
        if journal.is_some() {
            world.init_resource::<Journal>();
        }
        outcome
    }

    /// Like [`Scenario::start`] for an [exact save](Scenario::exact_save), but onto a game's own entities, as
    /// [`Checkpoint::restore`](sim::Checkpoint::restore) does. It fails, and changes nothing, for any other scenario.
    pub fn restore(&self, world: &mut World) -> Result<()> {
        let exact =
            self.exact.as_ref().ok_or_else(|| Error::new(self.warning().unwrap_or("this is not an exact save")))?;
        exact.checkpoint.restore(world);
        world.insert_resource(Script::new(&self.events, self.ticks, self.first_tick()).looping(self.loops));
        Ok(())
    }

    fn spawn_groups(&self, world: &mut World) -> Result<()> {
        for (Group { name, .. }, start) in &self.groups {
            let spawn = match start {
                &Start::Square { count, at } => Command::Spawn { group: name.clone(), count, at },
                Start::Exactly(positions) => Command::SpawnAt { group: name.clone(), positions: positions.clone() },
            };
            sim::apply_command(world, spawn)?;
        }
        world.insert_resource(Script::new(&self.events, self.ticks, 0).looping(self.loops));
        Ok(())
    }
}
