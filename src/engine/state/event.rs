//! What the engine has to tell a game. Events are not part of the state.

use glam::Vec2;

use super::UnitId;
use crate::map::CellRect;

#[derive(Debug, Clone)]
pub(crate) enum Event {
    Arrived(Vec<UnitId>),
    Unreachable(Vec<UnitId>),
    WallsChanged(CellRect),
    /// These units were put or sent to points off the map, of which this is the first.
    OffMap(Vec<UnitId>, Vec2),
}
