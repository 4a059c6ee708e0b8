//! Putting a scenario into a world.

use bevy::prelude::*;

use super::content::SavedGame;
use super::validate::Census;
use super::{Scenario, Script, Scripted, Start};
use crate::battle::Opponent;
use crate::engine::State;
use crate::files::{Error, Result};
use crate::sim::{self, Checkpoint, Command, Group, Simulator};

impl Scenario {
    /// Replaces the map and all units of a world with this scenario's start. Fails if a group does not fit, or one of
    /// the game's saved resources cannot be read.
    ///
    /// The world needs [`TercioPlugins`](sim::TercioPlugins), and [`ScriptPlugin`](super::ScriptPlugin) if the events
    /// are to happen.
    pub fn start(&self, world: &mut World) -> Result<()> {
        // A save that cannot be opened must not cost the game that is running.
        self.saved.iter().try_for_each(|saved| saved.saved_world.check_against(world))?;
        let groups = self.groups.iter().map(|(group, _)| group.clone()).collect();
        sim::restart(world, State::new(self.grid.clone().into(), self.terrain.clone().into(), self.seed, groups)?);
        self.saved.iter().try_for_each(|saved| saved.restore(world))?;
        self.set_going(world)
    }

    /// Like [`Scenario::start`] for a saved game, but onto a game's own entities, as
    /// [`Checkpoint::try_restore`] does. It fails, and changes nothing, for any other scenario.
    pub fn restore(&self, world: &mut World) -> Result<()> {
        self.saved.as_ref().ok_or_else(|| Error::new("this is not a saved game"))?.restore(world)?;
        self.set_going(world)
    }

    /// Its events as a script that begins at a tick.
    pub(crate) fn script_from(&self, first_tick: u32) -> Script {
        let mut census = Census::of(self);
        let event = |(tick, command): &(u32, Command)| {
            let roll = census.roll_for(command);
            // The events of a file were checked when it was read.
            _ = census.take(command);
            Scripted { tick: *tick, command: command.clone(), roll }
        };
        Script::new(self.events.iter().map(event), self.ticks, first_tick).looping(self.loops)
    }

    fn set_going(&self, world: &mut World) -> Result<()> {
        self.combat.arm(world);
        // In a replay the opponent's commands are among the events.
        match self.opponent().filter(|_| !self.is_replay) {
            Some(opponent) => world.insert_resource(opponent),
            None => _ = world.remove_resource::<Opponent>(),
        }
        // A recording has the links, alliances and groups at its head, and not as events.
        let was_recording = world.resource_mut::<Simulator>().set_recording(false);
        let outcome = self.lay_links_and_ally(world).and_then(|()| self.spawn_groups(world));
        let mut simulator = world.resource_mut::<Simulator>();
        simulator.take_recording();
        simulator.set_recording(was_recording);
        world.insert_resource(self.script_from(self.first_tick()));
        outcome
    }

    fn lay_links_and_ally(&self, world: &mut World) -> Result<()> {
        // A saved game's state has them already.
        if self.saved.is_some() {
            return Ok(());
        }
        let links = self.links.iter().cloned().map(Command::Link);
        let alliances = self.alliances.iter().cloned().map(Command::Ally);
        links.chain(alliances).try_for_each(|command| sim::apply_now(world, command).map(drop))
    }

    fn spawn_groups(&self, world: &mut World) -> Result<()> {
        for (Group { name, .. }, start) in &self.groups {
            let spawn = match start {
                &Start::Square { count, at } => Command::Spawn { group: name.clone(), count, at },
                Start::Exactly(_) if self.saved.is_some() => continue,
                Start::Exactly(positions) => Command::SpawnAt { group: name.clone(), positions: positions.clone() },
            };
            sim::apply_now(world, spawn)?;
        }
        Ok(())
    }
}

impl SavedGame {
    fn restore(&self, world: &mut World) -> Result<()> {
        let state = self.exact.clone().unwrap_or_else(|| self.description.rebuild());
        Checkpoint::from_parts(state, self.saved_world.clone()).try_restore(world)
    }
}
