//! Feeds a scenario's events to the simulation on time.

use bevy::prelude::*;
use rustc_hash::FxHashSet;

use crate::sim::{
    Command, CommandRefused, Core, Restarted, ScriptedCommands, Task, Tick, UnitId, Units, apply_command, list_units,
};

/// Plays the events of the scenario that [`Scenario::start`](super::Scenario::start) began.
#[derive(Debug, Default)]
pub struct ScriptPlugin;

impl Plugin for ScriptPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Script>().add_systems(Tick, play_events.in_set(ScriptedCommands));
        app.add_observer(|_: On<Restarted>, mut script: ResMut<Script>| *script = Script::default());
    }
}

/// Playing does not use it up, so a game can go back to an earlier tick.
#[derive(Resource, Debug, Default, Clone)]
pub(crate) struct Script {
    /// By tick.
    events: Vec<(u32, Command)>,
    first_tick: u32,
    /// The tick at which the scenario asks to end.
    pub last_tick: u32,
    /// It starts again at its last tick.
    pub loops: bool,
    /// Units that a player has taken over. The script gives them no more orders.
    pub released: FxHashSet<UnitId>,
}

impl Script {
    /// `events` and `ticks` count from `first_tick`.
    pub fn new(events: &[(u32, Command)], ticks: u32, first_tick: u32) -> Self {
        let events = events.iter().map(|(tick, command)| (first_tick.saturating_add(*tick), command.clone())).collect();
        Self { events, first_tick, last_tick: first_tick.saturating_add(ticks), loops: false, released: default() }
    }

    #[must_use]
    pub fn looping(self, loops: bool) -> Self {
        Self { loops, ..self }
    }

    /// The ticks after which it starts again, if it does.
    pub(crate) fn period(&self) -> Option<u32> {
        Some(self.last_tick - self.first_tick).filter(|&ticks| self.loops && ticks > 0)
    }

    /// The tick of its first round that is like a tick of the game.
    fn place_of(&self, tick: u32) -> u32 {
        self.period().map_or(tick, |period| self.first_tick + tick.saturating_sub(self.first_tick) % period)
    }

    fn events_from(&self, tick: u32) -> &[(u32, Command)] {
        &self.events[self.events.partition_point(|(own, _)| *own < tick)..]
    }

    /// The events to come, without the released units. Of a loop they are one round.
    pub(crate) fn remaining(&self, world: &World) -> Vec<(u32, Command)> {
        let mut unborn = Vec::new();
        let now = Core::state_of(world).tick;
        let place = self.place_of(now);
        let ticks_until = |tick: u32| match self.period() {
            Some(period) => (tick < self.last_tick).then(|| (tick + period - place) % period),
            None => tick.checked_sub(place),
        };
        let mut coming: Vec<(u32, &Command)> =
            self.events.iter().filter_map(|(tick, command)| Some((now + ticks_until(*tick)?, command))).collect();
        coming.sort_by_key(|&(tick, _)| tick);
        let events = coming.into_iter().filter_map(|(tick, command)| {
            match command {
                Command::Spawn { group, count, .. } => unborn.extend(std::iter::repeat_n(group, *count as usize)),
                Command::SpawnAt { group, positions } => unborn.extend(std::iter::repeat_n(group, positions.len())),
                _ => {}
            }
            Some((tick, self.without_released(command.clone(), world, &unborn)?))
        });
        events.collect()
    }

    /// `unborn` has the group of each unit that will have been spawned by the time of the command.
    fn without_released(&self, mut command: Command, world: &World, unborn: &[&String]) -> Option<Command> {
        let (false, Command::Order { units, task, .. }) = (self.released.is_empty(), &mut command) else {
            return Some(command);
        };
        let mut listed = list_units(world, units).ok()?;
        let to_come = (Core::state_of(world).units.roster.next_id().0..).map(UnitId).zip(unborn);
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
    let now = world.resource::<Script>().place_of(Core::state_of(world).tick);
    let due = world.resource::<Script>().events_from(now).iter().take_while(|(tick, _)| *tick == now);
    for command in due.map(|(_, command)| command.clone()).collect::<Vec<_>>() {
        if let Some(command) = world.resource::<Script>().without_released(command, world, &[])
            && let Err(error) = apply_command(world, command)
        {
            world.write_message(CommandRefused { error });
        }
    }
}
