//! Feeds a scenario's events to the simulation on time.

use bevy::prelude::*;
use rustc_hash::FxHashSet;

use crate::engine::Runs;
use crate::sim::{Command, Restarted, ScriptedCommands, Simulator, Task, Tick, UnitId, Units, apply_now, refuse};

/// Plays the events of the scenario that [`Scenario::start`](super::Scenario::start) began.
#[derive(Debug, Default)]
pub struct ScriptPlugin;

impl Plugin for ScriptPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Script>().add_systems(Tick, play_events.in_set(ScriptedCommands));
        app.add_observer(|_: On<Restarted>, mut script: ResMut<Script>| *script = Script::default());
    }
}

/// An event of a script.
#[derive(Debug, Clone)]
pub(crate) struct Scripted {
    pub tick: u32,
    pub command: Command,
    /// For an order with a point for each unit of some groups, the units that those were meant for.
    pub roll: Option<Runs>,
}

impl From<(u32, Command)> for Scripted {
    fn from((tick, command): (u32, Command)) -> Self {
        Self { tick, command, roll: None }
    }
}

impl Scripted {
    /// Its command for the units of its roll, so that each survivor still has its own point.
    pub fn by_roll(mut self) -> Command {
        if let Some((units, roll)) = self.command.units_mut().zip(self.roll) {
            *units = roll.into();
        }
        self.command
    }
}

/// Playing does not use it up, so a game can go back to an earlier tick.
#[derive(Resource, Debug, Default, Clone)]
pub(crate) struct Script {
    /// By tick.
    events: Vec<Scripted>,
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
    pub fn new(events: impl IntoIterator<Item = impl Into<Scripted>>, ticks: u32, first_tick: u32) -> Self {
        let in_game = |event: Scripted| Scripted { tick: first_tick.saturating_add(event.tick), ..event };
        let events = events.into_iter().map(Into::into).map(in_game).collect();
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

    /// The events to come, without the released units. Of a loop they are one round.
    pub(crate) fn remaining(&self, world: &World) -> Vec<Scripted> {
        let now = Simulator::state_of(world).tick();
        let place = self.place_of(now);
        let ticks_until = |tick: u32| match self.period() {
            Some(period) => (tick < self.last_tick).then(|| (tick + period - place) % period),
            None => tick.checked_sub(place),
        };
        let mut coming: Vec<(u32, &Scripted)> =
            self.events.iter().filter_map(|event| Some((now + ticks_until(event.tick)?, event))).collect();
        coming.sort_by_key(|&(tick, _)| tick);
        let mut unborn = Vec::new();
        let events = coming.into_iter().filter_map(|(tick, event)| {
            match &event.command {
                Command::Spawn { group, count, .. } => unborn.push((group, *count)),
                Command::SpawnAt { group, positions } => unborn.push((group, positions.len() as u32)),
                _ => {}
            }
            Some(Scripted { tick, command: self.addressed(event, world, &unborn)?, roll: event.roll.clone() })
        });
        events.collect()
    }

    /// An event's command for those that it is still for. `None` if they have all been released.
    ///
    /// `unborn` has the group and the count of each spawn that is yet to come before it.
    fn addressed(&self, event: &Scripted, world: &World, unborn: &[(&String, u32)]) -> Option<Command> {
        let mut command = event.command.clone();
        let (units, task) = match &mut command {
            Command::Order { units, task, .. } | Command::Interrupt { units, task } => (units, task),
            Command::Deploy { units, .. } => (units, &mut Task::Stop),
            _ => return Some(command),
        };
        if self.released.is_empty() && event.roll.is_none() {
            return Some(command);
        }
        let mut listed = list_with_unborn(world, units, unborn);
        if let Some(roll) = event.roll.as_ref().filter(|roll| roll.len() != listed.len()) {
            *units = roll.clone().into();
            listed = list_with_unborn(world, units, unborn);
        }
        if listed.iter().any(|id| self.released.contains(id)) {
            task.retain(&mut listed, |id| !self.released.contains(&id));
            *units = Units::Ids(Some(listed).filter(|ids| !ids.is_empty())?);
        }
        Some(command)
    }
}

/// Units that are named by number are listed whether they are there or not.
fn list_with_unborn(world: &World, units: &Units, unborn: &[(&String, u32)]) -> Vec<UnitId> {
    match units {
        Units::Ids(ids) => ids.clone(),
        Units::Runs(runs) => runs.iter().flat_map(|&[first, last]| first..=last).map(UnitId).collect(),
        _ => {
            let mut listed: Vec<UnitId> =
                Simulator::state_of(world).list(units).into_iter().flatten().flatten().collect();
            let mut next = Simulator::state_of(world).next_unit().0;
            for &(group, count) in unborn {
                let numbers = next..next.saturating_add(count);
                next = numbers.end;
                if matches!(units, Units::Groups(names) if names.contains(group)) {
                    listed.extend(numbers.map(UnitId));
                }
            }
            listed
        }
    }
}

fn play_events(world: &mut World) {
    let script = world.resource::<Script>();
    let now = script.place_of(Simulator::state_of(world).tick());
    let due = script.events.partition_point(|event| event.tick < now)
        ..script.events.partition_point(|event| event.tick <= now);
    for index in due {
        let script = world.resource::<Script>();
        if let Some(command) = script.events.get(index).and_then(|event| script.addressed(event, world, &[])) {
            apply_now(world, command).map(drop).unwrap_or_else(|error| refuse(world, error));
        }
    }
}
