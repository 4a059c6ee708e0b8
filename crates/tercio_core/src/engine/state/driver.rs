//! What a vehicle has in mind. The crowd stage writes it.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::UnitId;
use crate::path::driving::Stretch;

/// Where a vehicle's path came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PathKind {
    /// An arc and a line, which it lays again at every look.
    #[default]
    Direct,
    /// A search for a point on its way.
    Stage,
    /// A search for the end of its way.
    Whole,
    /// A search that found no way.
    Failure,
}

/// A vehicle keeps out of another unit's way.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Yielding {
    pub to: UnitId,
    /// Where it was in the way.
    pub from: Vec2,
    /// It goes on at this tick, unless the other still needs the room.
    pub until_tick: u32,
}

/// Only a vehicle that is awake has one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Driver {
    /// What it has yet to drive, from where it is.
    pub path: Vec<Stretch>,
    pub kind: PathKind,
    /// The end of its way when the path was laid.
    pub goal: Vec2,
    /// It does not search again before this tick.
    pub next_search_tick: u32,
    /// How far it may drive before it would be in the way of another that goes first.
    pub free_metres: Option<f32>,
    /// How long it has had a path and not moved along it.
    pub held_ticks: u32,
    pub yielding: Option<Yielding>,
}

impl Driver {
    /// Whether it has got as near to its goal as it knows how.
    pub fn is_at_a_loss(&self) -> bool {
        self.kind == PathKind::Failure && self.path.is_empty()
    }

    /// Whether it has yet to stop and go on in another gear.
    pub fn is_manoeuvring(&self) -> bool {
        self.kind != PathKind::Direct && self.path.iter().any(|stretch| stretch.gear() < 1)
    }
}
