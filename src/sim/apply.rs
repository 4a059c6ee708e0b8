//! Carries out what waits in the queue.

use bevy::prelude::*;

use super::announce::announce;
use super::journal::note;
use super::lifecycle::{check_classes, follow_entities, remove, spawn_entities, tune};
use super::obstacles::follow_obstacles;
use super::resolve::resolve;
use super::{Command, CommandId, CommandQueue, Core, Space, list_units, rule_order};
use crate::engine::{Event, Task, ticks_in};
use crate::files::{Error, Result, ensure};
use crate::map::{CellRect, Terrain};

/// A game's observers may answer a command with more. After so many rounds the rest waits for the next time.
const MAX_ROUNDS: usize = 8;

/// Tells the game if a command was refused.
pub(crate) fn report_refusal(world: &mut World, outcome: Result<()>) {
    if let Err(error) = outcome {
        announce(world, Event::Refused(error.to_string()));
    }
}

pub(crate) fn apply_commands(world: &mut World) {
    Core::follow_battlefield(world);
    for _ in 0..MAX_ROUNDS {
        for command in follow_obstacles(world) {
            let outcome = apply(world, CommandId(0), command);
            report_refusal(world, outcome);
        }
        if !world.resource::<CommandQueue>().has_work() {
            return;
        }
        let mut queue = world.resource_mut::<CommandQueue>();
        let mut gone = std::mem::take(&mut queue.gone);
        let changed = std::mem::take(&mut queue.changed);
        let commands = std::mem::take(&mut queue.commands);
        if !gone.is_empty() {
            gone.sort_unstable();
            Core::change(world, |engine| engine.remove(&gone));
            note(world, || Command::Remove(gone.into()));
        }
        let frame = Core::frame_of(world);
        let in_cells =
            |(id, command, space)| (id, if space == Space::World { frame.command_to_map(command) } else { command });
        let mut commands: Vec<_> = commands.into_iter().map(in_cells).collect();
        if !changed.is_empty() {
            place_the_disabled(world, &commands);
        }
        // A system that spawns a unit and orders it sends the order first, because Bevy defers the spawn.
        let outcome = follow_entities(world, changed);
        report_refusal(world, outcome);
        if world.resource::<CommandQueue>().is_in_tick {
            rule_order::sort(world, &mut commands);
        }
        for (id, command) in commands {
            let id = id.unwrap_or_else(|| world.resource_mut::<CommandQueue>().next_id());
            let outcome = apply(world, id, command);
            report_refusal(world, outcome);
        }
    }
}

/// Has a passenger that is placed and enabled at once come back where it is placed. It would walk back otherwise.
fn place_the_disabled(world: &mut World, commands: &[(Option<CommandId>, Command)]) {
    for (_, command) in commands {
        if let Command::Place { unit, to } = command
            && command.check().is_ok()
            && let Ok(&[Some(id)]) = list_units(world, unit).as_deref()
        {
            Core::change(world, |engine| engine.place_suspended(id, *to));
        }
    }
}

/// Applies the commands that are stamped with the tick that is starting, and refuses those that are late.
pub(super) fn apply_stamped(world: &mut World) {
    let now = Core::state_of(world).tick;
    loop {
        let mut queue = world.resource_mut::<CommandQueue>();
        let Some((tick, commands)) =
            queue.stamped.first_entry().filter(|due| *due.key() <= now).map(|due| due.remove_entry())
        else {
            return;
        };
        for (id, command) in commands {
            let command = Core::frame_of(world).command_to_map(command);
            let late = || Err(Error::new(format!("a command for tick {tick} came too late: it is tick {now}")));
            let outcome = if tick == now { apply(world, id, command) } else { late() };
            report_refusal(world, outcome);
        }
    }
}

/// Carries out one command at once. It is in cells.
pub(crate) fn apply_command(world: &mut World, command: Command) -> Result<()> {
    let id = world.resource_mut::<CommandQueue>().next_id();
    apply(world, id, command)
}

fn edit_terrain(world: &mut World, edit: impl FnOnce(&mut Terrain) -> Result<CellRect>) -> Result<()> {
    Core::change(world, |engine| engine.edit_terrain(edit))
}

fn apply(world: &mut World, id: CommandId, mut command: Command) -> Result<()> {
    command.check()?;
    Core::follow_battlefield(world);
    let units = resolve(world, &mut command)?;
    match &command {
        Command::Order { task, queue, .. } => {
            Core::change(world, |engine| engine.order(units, task.clone(), *queue, id))
        }
        Command::Block { rect, lasts } => {
            Core::change(world, |engine| engine.block(*rect, lasts.map(|seconds| ticks_in(seconds.into()))));
        }
        Command::Clear(rect) => Core::change(world, |engine| engine.clear(*rect)),
        Command::Spawn { group, count, at } => {
            let units = Core::change(world, |engine| engine.spawn_square(group, *count as usize, *at))?;
            spawn_entities(world, id, &units);
        }
        Command::SpawnAt { group, positions } => {
            let poses: Vec<_> = positions.iter().map(|&position| (position, Vec2::NEG_Y)).collect();
            let units = Core::change(world, |engine| engine.spawn_exactly(group, &poses))?;
            spawn_entities(world, id, &units);
        }
        Command::Remove(_) => remove(world, &units),
        Command::Place { to, .. } | Command::Teleport { to, .. } => {
            ensure!(units.len() <= 1, "`place` takes one unit, not {}", units.len());
            units.iter().for_each(|&unit| Core::change(world, |engine| engine.place(unit, *to)));
            Core::mirror_bodies(world, &units);
            if matches!(command, Command::Teleport { .. }) {
                let in_game =
                    units.into_iter().filter(|&unit| Core::state_of(world).units.get(unit).is_some()).collect();
                Core::change(world, |engine| engine.order(in_game, Task::Stop, false, id));
            }
        }
        Command::Face { target, .. } => Core::change(world, |engine| engine.face(&units, *target)),
        Command::Obstacle { id, cells } => Core::change(world, |engine| engine.set_obstacle(*id, cells)),
        Command::Paint { rect, kind } => edit_terrain(world, |terrain| terrain.paint(*rect, kind).map(|()| *rect))?,
        &Command::Raise { at, radius, by } => edit_terrain(world, |terrain| Ok(terrain.raise(at, radius, by)))?,
        &Command::Smooth { at, radius } => edit_terrain(world, |terrain| Ok(terrain.smooth(at, radius)))?,
        Command::Unpaint(rect) => edit_terrain(world, |terrain| Ok(terrain.unpaint(*rect)))?,
        Command::SetHeights { rect, heights } => edit_terrain(world, |terrain| terrain.set_heights(*rect, heights))?,
        Command::AddGroup(group) => Core::change(world, |engine| engine.add_group(group.clone()))?,
        Command::Tune { settings, .. } => {
            check_classes(world, settings)?;
            tune(world, &units, settings);
        }
    }
    Core::publish(world);
    note(world, || command);
    Ok(())
}
