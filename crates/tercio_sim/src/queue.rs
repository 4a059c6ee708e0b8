//! The one door into the simulation: commands wait here and are applied between ticks.

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use crate::Command;
use tercio_core::engine::{CommandId, Task, UnitId, Units};

/// The id of a stamped command has this bit, then its tick, its player, and its place among that player's commands.
const STAMPED_BIT: u64 = 1 << 62;
const TICK_SHIFT: u32 = 30;
const PLAYER_SHIFT: u32 = 22;

/// What the points and lengths of a command are measured in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    World,
    Cells,
}

/// The commands that wait for their ticks, each in the order of its ids.
pub(crate) type Stamped = BTreeMap<u32, Vec<(CommandId, Command)>>;

/// Commands that wait for the gap before the next tick.
///
/// They are applied in the order in which they were sent. Those that are sent during a tick are the exception, since a
/// query's order differs between the players of one game: edits of the map go first, then commands for units by
/// number, and then spawns. Two that share a unit or a cell keep their order, and none passes a command for a group or
/// for all units.
#[derive(Resource, Debug, Default)]
pub struct CommandQueue {
    /// One with no id gets it when it is applied.
    pub(crate) commands: Vec<(Option<CommandId>, Command, Space)>,
    pub(crate) stamped: Stamped,
    /// The entities whose `Unit` or `Disabled` has changed, and the units whose entities are gone.
    pub(crate) changed: Vec<Entity>,
    pub(crate) gone: Vec<UnitId>,
    /// The `Transform` that each new clone of a unit came with.
    pub(crate) cloned: EntityHashMap<Transform>,
    pub(crate) issued: u64,
    /// Whatever comes now is the work of a tick's own systems.
    pub(crate) is_in_tick: bool,
}

impl CommandQueue {
    /// Queues a command. If it cannot be carried out, a [`CommandRefused`](crate::CommandRefused) message says why.
    pub fn send(&mut self, command: Command) {
        let id = (!self.is_in_tick).then(|| self.next_id());
        self.commands.push((id, command, Space::World));
    }

    /// Like [`CommandQueue::send`], and returns the id that its messages will carry. Ids count up and are part of the
    /// state, so a rule that submits must [visit units by number](crate::UnitQuery::units).
    pub fn submit(&mut self, command: Command) -> CommandId {
        self.submit_in(Space::World, command)
    }

    /// Like [`CommandQueue::submit`], for a command whose points and lengths are in cells, wherever the map lies.
    pub fn submit_in_cells(&mut self, command: Command) -> CommandId {
        self.submit_in(Space::Cells, command)
    }

    /// Gives units other orders to follow their present one, which goes on.
    ///
    /// Each is a new order for just these units, and one that was interrupted is replaced too. To drop some and leave the rest as they are, send
    /// [`Command::Unqueue`].
    pub fn replace_queue(&mut self, units: impl Into<Units>, tasks: impl IntoIterator<Item = Task>) {
        let units = units.into();
        self.send(Command::Unqueue { units: units.clone(), first: 0, count: u32::MAX });
        tasks.into_iter().for_each(|task| self.send(Command::queued(units.clone(), task)));
    }

    fn submit_in(&mut self, space: Space, command: Command) -> CommandId {
        let id = self.next_id();
        self.commands.push((Some(id), command, space));
        id
    }

    /// Queues a command for the start of the tick with a given number. It is refused if that tick has already run.
    ///
    /// Games that send each tick the same commands in the same order stay alike, however early each sends them, and
    /// whichever tick each hears of first.
    pub fn send_at(&mut self, tick: u32, command: Command) -> CommandId {
        self.send_for(0, tick, command)
    }

    /// Like [`CommandQueue::send_at`], for one of several players. A tick takes their commands by the players' numbers,
    /// so it does not matter whose come first.
    pub fn send_for(&mut self, player: u8, tick: u32, command: Command) -> CommandId {
        let first = STAMPED_BIT | u64::from(tick) << TICK_SHIFT | u64::from(player) << PLAYER_SHIFT;
        let waiting = self.stamped.entry(tick).or_default();
        let [start, end] =
            [first, first + (1 << PLAYER_SHIFT)].map(|bound| waiting.partition_point(|(id, _)| id.0 < bound));
        let id = CommandId(first + (end - start) as u64);
        waiting.insert(end, (id, command));
        id
    }

    pub(crate) fn next_id(&mut self) -> CommandId {
        self.issued += 1;
        CommandId(self.issued)
    }

    pub(crate) fn has_work(&self) -> bool {
        !(self.commands.is_empty() && self.changed.is_empty() && self.gone.is_empty())
    }
}
