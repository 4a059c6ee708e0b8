//! Feeds a scenario's events to the simulation on time.

use std::collections::VecDeque;

use bevy::prelude::*;
use rustc_hash::FxHashSet;

use crate::sim::{Clock, Command, CommandRefused, Stage, Task, Tick, UnitId, Units, apply_command, apply_commands};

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
    pub(super) fn remaining<'a>(&'a self, world: &'a World) -> impl Iterator<Item = (u32, Command)> {
        self.events.iter().filter_map(|(tick, command)| Some((*tick, self.without_released(command.clone(), world)?)))
    }

    fn without_released(&self, mut command: Command, world: &World) -> Option<Command> {
        if let (false, Command::Order { units, task, .. }) = (self.released.is_empty(), &mut command) {
            let scripted = |id: &Option<UnitId>| id.is_some_and(|id| !self.released.contains(&id));
            let mut listed = units.listed(world).ok()?;
            if let Task::Targets(targets) = task {
                listed.truncate(targets.len());
                *targets =
                    targets.iter().zip(&listed).filter(|(_, id)| scripted(id)).map(|(target, _)| *target).collect();
            }
            if !listed.iter().all(scripted) || matches!(task, Task::Targets(_)) {
                let ids: Vec<UnitId> = listed.into_iter().filter(scripted).flatten().collect();
                *units = Units::Ids(Some(ids).filter(|ids| !ids.is_empty())?);
            }
        }
        Some(command)
    }
}

fn play_events(world: &mut World) {
    let now = world.resource::<Clock>().tick();
    while let Some((_, command)) = world.resource_mut::<Script>().events.pop_front_if(|(tick, _)| *tick <= now) {
        if let Some(command) = world.resource::<Script>().without_released(command, world)
            && let Err(error) = apply_command(world, command)
        {
            world.write_message(CommandRefused { error });
        }
    }
}
