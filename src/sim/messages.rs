//! What the simulation tells the rest of a game.

use bevy::prelude::*;

use crate::map::CellRect;

/// A move order has come to rest.
#[derive(Message, Debug, Clone)]
#[non_exhaustive]
pub struct Arrived {
    /// The units that were still under the order, and stand in their places.
    pub units: Vec<Entity>,
}

/// These units have no way to their goal.
///
/// If walls are the cause, they go as near as they can, and go on if a way opens. If other units have long held
/// them up, they stand where they are until the next order.
#[derive(Message, Debug, Clone)]
#[non_exhaustive]
pub struct Unreachable {
    /// The units that are cut off.
    pub units: Vec<Entity>,
}

/// A command could not be carried out, and changed nothing.
#[derive(Message, Debug, Clone)]
#[non_exhaustive]
pub struct CommandRefused {
    /// Why.
    pub error: crate::Error,
}

/// Walls have risen or fallen.
#[derive(Message, Debug, Clone)]
#[non_exhaustive]
pub struct WallsChanged {
    /// The cells that may differ.
    pub rect: CellRect,
}
