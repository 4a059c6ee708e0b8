//! What the simulation tells the rest of a game.

use bevy::prelude::*;
use bevy::reflect::GetTypeRegistration;

use crate::{AlongLink, CommandId, EnteredLink, LeftLink};
use tercio_core::error::Error;
use tercio_core::map::CellRect;

pub(crate) struct MessagesPlugin;

impl Plugin for MessagesPlugin {
    fn build(&self, app: &mut App) {
        crate::reports::add_messages(app);
        add::<EnteredLink>(app);
        add::<AlongLink>(app);
        add::<LeftLink>(app);
        add::<Arrived>(app);
        add::<Unreachable>(app);
        add::<Spawned>(app);
        add::<OffMap>(app);
        add::<Refitted>(app);
        add::<CommandRefused>(app);
        add::<TerrainChanged>(app);
        add::<WallsChanged>(app);
    }
}

fn add<M: Message + Clone + GetTypeRegistration>(app: &mut App) {
    crate::relay::add::<M>(app);
    app.register_type::<M>();
}

/// A move order has come to rest.
#[derive(Message, Reflect, Debug, Clone)]
#[non_exhaustive]
pub struct Arrived {
    /// The units that were still under the order, and stand in their places.
    pub units: Vec<Entity>,
}

/// These units have no way to their goal.
///
/// If walls are the cause, they go as near as they can, and go on if a way opens. If other units have long held
/// them up, they stand where they are, and try again from time to time.
#[derive(Message, Reflect, Debug, Clone)]
#[non_exhaustive]
pub struct Unreachable {
    /// The units that are cut off.
    pub units: Vec<Entity>,
}

/// A command could not be carried out, and changed nothing.
#[derive(Message, Reflect, Debug, Clone)]
#[non_exhaustive]
pub struct CommandRefused {
    /// Why.
    pub error: Error,
}

/// Walls or obstacles have risen or fallen.
#[derive(Message, Reflect, Debug, Clone)]
#[non_exhaustive]
pub struct WallsChanged {
    /// The cells that may differ.
    pub rect: CellRect,
}

/// Ground has been painted, raised or lowered.
#[derive(Message, Reflect, Debug, Clone)]
#[non_exhaustive]
pub struct TerrainChanged {
    /// The cells that may differ.
    pub rect: CellRect,
}

/// A command has made entities for new units.
#[derive(Message, Reflect, Debug, Clone)]
#[non_exhaustive]
pub struct Spawned {
    /// Which command.
    pub command: CommandId,
    /// The new entities, in the order of their numbers.
    pub units: Vec<Entity>,
}

/// Units were spawned, placed or sent off the map, and have the nearest ground on it instead. It is also logged.
#[derive(Message, Reflect, Debug, Clone)]
#[non_exhaustive]
pub struct OffMap {
    /// Which units.
    pub units: Vec<Entity>,
    /// The first of the points that were asked for.
    pub point: Vec2,
}

/// A [`Command::Deploy`](crate::Command::Deploy) has changed a regiment's drill to make it fit.
#[derive(Message, Reflect, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Refitted {
    /// What was changed, in words for a player.
    pub note: String,
}
