//! The one door into the simulation: commands wait here and are applied between ticks.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::Command;
use crate::engine::{CommandId, UnitId};

/// What the points and lengths of a command are measured in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    World,
    #[cfg_attr(not(feature = "game"), expect(dead_code))]
    Cells,
}

/// The commands that wait for their ticks.
pub(super) type Stamped = BTreeMap<u32, Vec<(CommandId, Command)>>;

/// Commands that wait for the gap before the next tick. They are applied in the order in which they were sent.
#[derive(Resource, Debug, Default)]
pub struct CommandQueue {
    pub(super) commands: Vec<(CommandId, Command, Space)>,
    pub(super) stamped: Stamped,
    /// The entities whose `Unit` or `Disabled` has changed, and the units whose entities are gone.
    pub(super) changed: Vec<Entity>,
    pub(super) gone: Vec<UnitId>,
    pub(super) issued: u64,
}

impl CommandQueue {
    /// Queues a command. If it cannot be carried out, a [`CommandRefused`](super::CommandRefused) message says why.
    pub fn send(&mut self, command: Command) {
        self.submit(command);
    }

    /// Like [`CommandQueue::send`], and returns the id that its messages will carry.
    pub fn submit(&mut self, command: Command) -> CommandId {
        self.submit_in(Space::World, command)
    }

    pub(crate) fn submit_in(&mut self, space: Space, command: Command) -> CommandId {
        let id = self.next_id();
        self.commands.push((id, command, space));
        id
    }

    /// Queues a command for the start of the tick with a given number. It is refused if that tick has already run.
    ///
    /// Games that send each tick the same commands in the same order stay alike, however early each sends them.
    pub fn send_at(&mut self, tick: u32, command: Command) -> CommandId {
        let id = self.next_id();
        self.stamped.entry(tick).or_default().push((id, command));
        id
    }

    pub(super) fn next_id(&mut self) -> CommandId {
        self.issued += 1;
        CommandId(self.issued)
    }

    pub(super) fn has_work(&self) -> bool {
        !(self.commands.is_empty() && self.changed.is_empty() && self.gone.is_empty())
    }
}
