//! What the engine has to tell a game. Events are not part of the state, but a save keeps those that are on their way.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::UnitId;
use crate::map::CellRect;

/// Tells the events and messages that one command leads to from those of others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CommandId(pub u64);

/// What can happen to one unit under an order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum News {
    /// It stands in its place.
    Arrived,
    /// The target that it approaches has come into range.
    InRange,
    /// That target has left its range.
    OutOfRange,
    /// That target is gone.
    TargetLost,
    /// There is no way to its goal.
    CutOff,
}

/// What can happen to one unit on a link.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum LinkNews {
    /// It has stepped on.
    Entered,
    /// It has got this far, from 0 to 1. This comes in every tick between the other two.
    Along(f32),
    /// It has stepped off, or been lifted off.
    Left,
}

/// Something that has happened in a game. Points are in cells.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// These units of one order stand in their places.
    Arrived(Vec<UnitId>),
    /// These units of one order have no way to their places.
    Unreachable(Vec<UnitId>),
    /// News of one unit, with the command that gave it its order.
    Unit(UnitId, CommandId, News),
    /// Walls or obstacles have changed somewhere in these cells.
    WallsChanged(CellRect),
    /// The ground has changed somewhere in these cells.
    TerrainChanged(CellRect),
    /// These units were put or sent to points off the map, of which this is the first.
    OffMap(Vec<UnitId>, Vec2),
    /// A deployment has changed a drill to make it fit. This says how, in words for a player.
    Refitted(String),
    /// News of one unit on the link with a name.
    OnLink(UnitId, String, LinkNews),
}
