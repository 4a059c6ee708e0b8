//! The map, as a game sees and chooses it.

use std::sync::Arc;

use bevy::prelude::*;

use crate::map::Grid;

const DEFAULT_SIDE: u32 = 256;

/// The map that units move on: an open field 256 m square, unless you insert your own.
///
/// Edit it with [`Command::Block`](super::Command::Block) and [`Command::Clear`](super::Command::Clear). Inserting
/// another at any time keeps the units and their orders; [`reset`](super::reset) starts afresh.
#[derive(Resource, Debug)]
pub struct Battlefield {
    /// The engine's own grid, once the engine has taken this battlefield in.
    pub(super) walls: Arc<Grid>,
}

impl Default for Battlefield {
    fn default() -> Self {
        Self::new(Grid::new(DEFAULT_SIDE, DEFAULT_SIDE).expect("the default size is within the limits"))
    }
}

impl Battlefield {
    /// A battlefield with these walls.
    pub fn new(walls: Grid) -> Self {
        Self { walls: Arc::new(walls) }
    }

    /// The walls as they stand now.
    pub fn grid(&self) -> &Grid {
        &self.walls
    }

    /// The nearest point on the map.
    #[cfg(feature = "game")]
    pub(crate) fn clamp(&self, point: Vec2) -> Vec2 {
        self.walls.bounds().nearest_point(point)
    }
}
