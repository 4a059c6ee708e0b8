//! Carries out what waits in the queue.

use bevy::prelude::*;

use tercio_core::engine::{Command, CommandId, UnitId};
use tercio_core::error::{Error, Result};

use crate::announce::{Report, announce};
use crate::lifecycle::{carry_out, follow_entities};
use crate::links::follow_links;
use crate::obstacles::follow_obstacles;
use crate::queue::Space;
use crate::resolve::units_of;
use crate::{CommandQueue, Simulator, rule_order};

/// A game's observers may answer a command with more. After so many rounds the rest waits for the next time.
const MAX_ROUNDS: usize = 8;

/// Tells the game why a command changed nothing, with a [`CommandRefused`](crate::CommandRefused) message.
pub fn refuse(world: &mut World, error: Error) {
    announce(world, Report::Refused(error.to_string()));
}

fn apply_or_refuse(world: &mut World, id: CommandId, command: Command) {
    if let Err(error) = carry_out(world, id, command) {
        refuse(world, error);
    }
}

/// Carries out the commands that wait for no particular tick, and takes in new entities. Each frame and each tick does
/// this by itself, so call it only to see their effect at once.
pub fn apply_queued(world: &mut World) {
    Simulator::follow_battlefield(world);
    for _ in 0..MAX_ROUNDS {
        for command in [follow_obstacles(world), follow_links(world)].into_iter().flatten() {
            apply_or_refuse(world, CommandId(0), command);
        }
        if !world.resource::<CommandQueue>().has_work() {
            return;
        }
        let mut queue = world.resource_mut::<CommandQueue>();
        let gone = std::mem::take(&mut queue.gone);
        let changed = std::mem::take(&mut queue.changed);
        let commands = std::mem::take(&mut queue.commands);
        if !gone.is_empty() {
            apply_or_refuse(world, CommandId(0), Command::Remove(gone.into()));
        }
        let frame = Simulator::frame_of(world);
        let in_cells =
            |(id, command, space)| (id, if space == Space::World { frame.command_to_map(command) } else { command });
        let mut commands: Vec<_> = commands.into_iter().map(in_cells).collect();
        if !changed.is_empty() {
            place_the_disabled(world, &mut commands);
        }
        // A system that spawns a unit and orders it sends the order first, because Bevy defers the spawn.
        if let Err(error) = follow_entities(world, changed) {
            refuse(world, error);
        }
        if world.resource::<CommandQueue>().is_in_tick {
            rule_order::sort(world, &mut commands);
        }
        for (id, command) in commands {
            let id = id.unwrap_or_else(|| world.resource_mut::<CommandQueue>().next_id());
            apply_or_refuse(world, id, command);
        }
    }
}

/// Has a passenger that is placed and enabled at once come back where it is placed. It would walk back otherwise.
fn place_the_disabled(world: &mut World, commands: &mut Vec<(Option<CommandId>, Command)>) {
    commands.retain_mut(|(_, command)| {
        let is_for_disabled = matches!(command, Command::Place { .. })
            && matches!(units_of(world, command).as_deref(), Some(&[unit]) if !Simulator::state_of(world).contains(unit));
        // One that has a fault stays, to be refused in its own turn.
        !(is_for_disabled && carry_out(world, CommandId(0), command.clone()).is_ok())
    });
}

/// Applies the commands that are stamped with the tick that is starting, and refuses those that are late.
pub(crate) fn apply_stamped(world: &mut World) {
    let now = Simulator::state_of(world).tick();
    loop {
        let mut queue = world.resource_mut::<CommandQueue>();
        let Some((tick, commands)) =
            queue.stamped.first_entry().filter(|due| *due.key() <= now).map(|due| due.remove_entry())
        else {
            return;
        };
        for (id, command) in commands {
            let command = Simulator::frame_of(world).command_to_map(command);
            if tick == now {
                apply_or_refuse(world, id, command);
            } else {
                refuse(world, Error::new(format!("a command for tick {tick} came too late: it is tick {now}")));
            }
        }
    }
}

/// Carries out a command at once, ahead of those that wait. Returns the units that it was for or has made.
///
/// It is in cells, and is recorded like any other. This is for editors and scripts, which need the outcome. A player's
/// commands belong in the [`CommandQueue`].
pub fn apply_now(world: &mut World, command: Command) -> Result<Vec<UnitId>> {
    let id = world.resource_mut::<CommandQueue>().next_id();
    carry_out(world, id, command)
}
