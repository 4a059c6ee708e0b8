//! What the window knows of a game of two, in a build that may have no network.

use bevy::prelude::*;

use crate::sim::Command;

/// It is there while the game is one of two. Nothing but orders may change such a game, and no tick may run out of turn.
#[derive(Resource, Debug, Default)]
pub(crate) struct Shared {
    /// The commands that have yet to be written down, and the tick that they reach to. No rollback will undo them.
    pub recording: Vec<(u32, Command)>,
    pub settled_tick: Option<u32>,
    pub is_closed: bool,
}
