//! The one door into the simulation: commands wait in a queue and are applied between ticks.

mod command;
mod muster;

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

pub use command::{Command, Move, Task, Units};

use super::army::Traits;
use super::orders::{self, Duty, OrderId};
use super::steering::Rest;
use super::{
    Battlefield, Body, Clock, CommandRefused, GroupIndex, Groups, Roster, Seed, Unit, UnitId, WallsChanged, ticks_in,
};
use crate::files::{Error, Result, ensure};

/// The group of the units that a game spawns as its own entities.
const OWN_GROUP: &str = "units";

#[derive(Debug)]
enum Request {
    Command(Command),
    /// `Unit` was inserted on these entities.
    Enlist(Vec<Entity>),
    /// These units' entities were despawned.
    Discharge(Vec<(UnitId, OrderId)>),
}

/// Commands that wait for the gap before the next tick. They are applied in the order in which they were sent.
#[derive(Resource, Debug, Default)]
pub struct CommandQueue(Vec<Request>);

impl CommandQueue {
    /// Queues a command. If it cannot be carried out, a [`CommandRefused`] message says why.
    pub fn send(&mut self, command: Command) {
        self.0.push(Request::Command(command));
    }
}

/// While this resource exists, each command that is applied is noted in it with its tick.
#[derive(Resource, Debug, Default)]
pub(crate) struct Journal(pub Vec<(u32, Command)>);

pub(super) struct CommandsPlugin;

impl Plugin for CommandsPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<CommandQueue>().init_resource::<Roster>().init_resource::<Groups>().init_resource::<Seed>();
        app.init_resource::<Battlefield>().add_message::<CommandRefused>().add_message::<WallsChanged>();
    }
}

pub(super) fn on_unit_inserted(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let known = world.get::<Traits>(entity).map(|traits| &traits.0) == world.get::<Unit>(entity);
    if let Some(mut queue) = world.get_resource_mut::<CommandQueue>().filter(|_| !known) {
        match queue.0.last_mut() {
            Some(Request::Enlist(entities)) => entities.push(entity),
            _ => queue.0.push(Request::Enlist(vec![entity])),
        }
    }
}

pub(super) fn on_unit_removed(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Ok((&id, body, duty, rest)) = world.entity(entity).get_components::<(&UnitId, &Body, &Duty, &Rest)>() else {
        return;
    };
    let (lay_at, order) = (rest.asleep.then_some((id, body.position)), duty.order);
    let mut roster = world.resource_mut::<Roster>();
    if roster.entities.get_mut(id.0 as usize).and_then(Option::take).is_none() {
        return;
    }
    roster.living -= 1;
    roster.risen.extend(lay_at);
    let mut queue = world.resource_mut::<CommandQueue>();
    match queue.0.last_mut() {
        Some(Request::Discharge(units)) => units.push((id, order)),
        _ => queue.0.push(Request::Discharge(vec![(id, order)])),
    }
    world.commands().entity(entity).try_remove::<muster::Kit>();
}

pub(crate) fn apply_commands(world: &mut World) {
    let mut requests = std::mem::take(&mut world.resource_mut::<CommandQueue>().0);
    // A system that spawns a unit and orders it sends the order first, because Bevy defers the spawn.
    requests.sort_by_key(|request| !matches!(request, Request::Enlist(_)));
    for request in requests {
        let outcome = match request {
            Request::Command(command) => apply_command(world, command),
            Request::Enlist(entities) => enlist(world, entities),
            Request::Discharge(units) => {
                note(world, || Command::Remove(Units::Ids(units.iter().map(|unit| unit.0).collect())));
                orders::close_ranks(world, units.iter().map(|unit| unit.1));
                Ok(())
            }
        };
        if let Err(error) = outcome {
            world.write_message(CommandRefused { error });
        }
    }
}

/// Carries out one command at once.
pub(crate) fn apply_command(world: &mut World, mut command: Command) -> Result<()> {
    command.check()?;
    let ids = resolve(world, &mut command)?;
    match &command {
        Command::Order { task, queue, .. } => orders::issue(world, ids, task.clone(), *queue),
        Command::Block { rect, lasts: Some(seconds) } => {
            let end = world.resource::<Clock>().tick().saturating_add(ticks_in((*seconds).into()).max(1));
            world.resource_mut::<Battlefield>().drop_obstacle(*rect, end);
        }
        Command::Block { rect, lasts: None } => world.resource_mut::<Battlefield>().set_solid(*rect, true),
        Command::Clear(rect) => world.resource_mut::<Battlefield>().set_solid(*rect, false),
        Command::Spawn { group, count, at } => muster::spawn_square(world, group, *count as usize, *at)?,
        Command::SpawnAt { group, positions } => muster::spawn_exactly(world, group, positions)?,
        Command::Remove(_) => muster::remove(world, &ids),
        Command::Place { to, .. } => {
            ensure!(ids.len() <= 1, "`place` takes one unit, not {}", ids.len());
            ids.iter().for_each(|&id| muster::place(world, id, *to));
        }
        Command::Tune { settings, .. } => muster::tune(world, &ids, settings),
    }
    let changes: Vec<_> = world.resource_mut::<Battlefield>().announcements().collect();
    world.write_message_batch(changes);
    note(world, || command);
    Ok(())
}

fn note(world: &mut World, command: impl FnOnce() -> Command) {
    let tick = world.resource::<Clock>().tick();
    if let Some(mut journal) = world.get_resource_mut::<Journal>() {
        journal.0.push((tick, command()));
    }
}

impl Units {
    /// One entry for each unit named, in the order that targets go by. It is `None` if the unit is gone.
    pub(crate) fn listed(&self, world: &World) -> Result<Vec<Option<UnitId>>> {
        let roster = world.resource::<Roster>();
        let members = |names: &[String]| {
            let find = |name: &String| {
                world.resource::<Groups>().find(name).ok_or_else(|| Error::new(format!("no group is named `{name}`")))
            };
            let groups: Vec<GroupIndex> = names.iter().map(find).collect::<Result<_>>()?;
            let group_of = |id| roster.entity(id).and_then(|entity| world.get::<GroupIndex>(entity));
            Ok::<Vec<_>, Error>(
                roster.ids().filter(|&id| group_of(id).is_some_and(|group| groups.contains(group))).map(Some).collect(),
            )
        };
        Ok(match self {
            Self::All => roster.ids().map(Some).collect(),
            Self::Ids(ids) => ids.iter().map(|&id| roster.entity(id).map(|_| id)).collect(),
            Self::Entities(entities) => entities.iter().map(|&entity| world.get::<UnitId>(entity).copied()).collect(),
            Self::Groups(names) => members(names)?,
            Self::Newest(name, count) => {
                members(std::slice::from_ref(name))?.into_iter().rev().take(*count as usize).collect()
            }
        })
    }
}

/// The living units that a command is for, by number. Rewrites the command to mean the same in a recording.
fn resolve(world: &World, command: &mut Command) -> Result<Vec<UnitId>> {
    let Some(units) = command.units_mut() else { return Ok(Vec::new()) };
    let mut living: Vec<(UnitId, usize)> = Vec::new();
    let listed = units.listed(world)?;
    living.extend(listed.iter().enumerate().filter_map(|(index, id)| Some(((*id)?, index))));
    living.sort_unstable();
    living.dedup_by_key(|(id, _)| *id);
    let ids: Vec<UnitId> = living.iter().map(|&(id, _)| id).collect();
    if !matches!(units, Units::Groups(_)) {
        *units = Units::Ids(ids.clone());
    }
    if let Command::Order { task: Task::Targets(targets), .. } = command {
        ensure!(targets.len() == listed.len(), "`targets` has {} points for {} units", targets.len(), listed.len());
        *targets = living.iter().map(|&(_, index)| targets[index]).collect();
    }
    Ok(ids)
}

/// Takes a game's own entities into the simulation, or passes on their new settings.
fn enlist(world: &mut World, mut entities: Vec<Entity>) -> Result<()> {
    let mut seen = bevy::ecs::entity::EntityHashSet::new();
    entities.retain(|&entity| world.get::<Unit>(entity).is_some() && seen.insert(entity));
    let wanted: Vec<(Entity, Unit)> =
        entities.iter().filter_map(|&e| Some((e, world.get::<Unit>(e)?.clamped()))).collect();
    entities.retain(|&entity| world.get::<UnitId>(entity).is_none());
    if !entities.is_empty() {
        let positions = muster::adopt(world, OWN_GROUP, &entities)?;
        note(world, || Command::SpawnAt { group: OWN_GROUP.into(), positions });
    }
    let change = |&(entity, unit): &(Entity, Unit)| Some((entity, unit.changes_from(world.get::<Traits>(entity)?)));
    let changes: Vec<_> = wanted.iter().filter_map(change).filter(|(_, settings)| !settings.is_empty()).collect();
    changes.chunk_by(|a, b| a.1 == b.1).try_for_each(|alike| {
        let units = Units::Entities(alike.iter().map(|(entity, _)| *entity).collect());
        apply_command(world, Command::Tune { units, settings: alike[0].1.clone() })
    })
}
