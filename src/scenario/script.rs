//! Feeds a scenario's events to the simulation on time.

use std::collections::VecDeque;

use bevy::prelude::*;
use rustc_hash::FxHashSet;

use crate::sim::{
    Clock, Command, CommandRefused, Roster, Stage, Task, Tick, UnitId, Units, apply_command, apply_commands,
};

/// Plays the events of the scenario that [`Scenario::start`](super::Scenario::start) began.
#[derive(Debug, Default)]
pub struct ScriptPlugin;

impl Plugin for ScriptPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Script>().add_systems(Tick, play_events.in_set(Stage::Orders).before(apply_commands));
    }
}

#[derive(Resource, Debug, Default, Clone)]
pub(crate) struct Script {
    events: VecDeque<(u32, Command)>,
    /// Units that a player has taken over. The script gives them no more orders.
    pub released: FxHashSet<UnitId>,
}

impl Script {
    pub fn new(events: &[(u32, Command)]) -> Self {
        Self { events: events.iter().cloned().collect(), released: default() }
    }

    /// The events to come, without the released units.
    pub(super) fn remaining(&self, world: &World) -> Vec<(u32, Command)> {
        let mut unborn = Vec::new();
        let events = self.events.iter().filter_map(|(tick, command)| {
            match command {
                Command::Spawn { group, count, .. } => unborn.extend(std::iter::repeat_n(group, *count as usize)),
                Command::SpawnAt { group, positions } => unborn.extend(std::iter::repeat_n(group, positions.len())),
                _ => {}
            }
            Some((*tick, self.without_released(command.clone(), world, &unborn)?))
        });
        events.collect()
    }

    /// `unborn` has the group of each unit that will have been spawned by the time of the command.
    fn without_released(&self, mut command: Command, world: &World, unborn: &[&String]) -> Option<Command> {
        let (false, Command::Order { units, task, .. }) = (self.released.is_empty(), &mut command) else {
            return Some(command);
        };
        let mut listed = units.listed(world).ok()?;
        let to_come = (world.resource::<Roster>().entities.len() as u32..).map(UnitId).zip(unborn);
        match units {
            Units::Ids(ids) => listed = ids.iter().copied().map(Some).collect(),
            Units::Groups(names) => {
                listed.extend(to_come.filter(|(_, group)| names.contains(group)).map(|(id, _)| Some(id)))
            }
            _ => {}
        }
        let scripted = |id: &Option<UnitId>| id.is_some_and(|id| !self.released.contains(&id));
        if let Task::Targets(targets) = task {
            listed.truncate(targets.len());
            *targets = targets.iter().zip(&listed).filter(|(_, id)| scripted(id)).map(|(target, _)| *target).collect();
        }
        if !listed.iter().all(scripted) || matches!(task, Task::Targets(_)) {
            let ids: Vec<UnitId> = listed.into_iter().filter(scripted).flatten().collect();
            *units = Units::Ids(Some(ids).filter(|ids| !ids.is_empty())?);
        }
        Some(command)
    }
}

fn play_events(world: &mut World) {
    let now = world.resource::<Clock>().tick();
    while let Some((_, command)) = world.resource_mut::<Script>().events.pop_front_if(|(tick, _)| *tick <= now) {
        if let Some(command) = world.resource::<Script>().without_released(command, world, &[])
            && let Err(error) = apply_command(world, command)
        {
            world.write_message(CommandRefused { error });
        }
    }
}
