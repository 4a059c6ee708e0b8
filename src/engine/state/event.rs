//! What the engine has to tell a game. Events are not part of the state, but a save keeps those that are on their way.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Runs, UnitId};
use crate::map::CellRect;

/// Tells the messages that one command leads to from those of others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CommandId(pub(crate) u64);

/// What can happen to one unit under an order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum News {
    Arrived,
    InRange,
    OutOfRange,
    TargetLost,
    CutOff,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Event {
    Arrived(Vec<UnitId>),
    Unreachable(Vec<UnitId>),
    /// The command is the one that gave the unit its order.
    Unit(UnitId, CommandId, News),
    WallsChanged(CellRect),
    TerrainChanged(CellRect),
    /// These units were put or sent to points off the map, of which this is the first.
    OffMap(Vec<UnitId>, Vec2),
    Spawned(CommandId, Runs),
    /// Why a command changed nothing.
    Refused(String),
}
