//! How many cells a unit needs.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::Grid;

/// The radius in metres of the unit for which the distances in the traffic rules are given.
const USUAL_RADIUS: f32 = 0.4;

/// What the distances in the traffic rules are multiplied by for a unit of some radius. So a game on a finer grid plays
/// as on a coarse one. A small unit keeps the usual distances, since it has the same cells to get round.
#[inline]
pub(crate) fn scale_for(radius: f32) -> f32 {
    crate::math::greater(1.0, radius * (1.0 / USUAL_RADIUS))
}

/// The side of the square of cells that a unit needs. A *node* is the north-west cell of such a square.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Footprint(u8);

impl Footprint {
    pub const ONE_CELL: Self = Self(1);

    pub fn of_radius(radius: f32) -> Self {
        Self((2.0 * radius + 0.9999).clamp(1.0, 16.0) as u8)
    }

    pub fn cells(self) -> i32 {
        self.0.into()
    }

    #[inline]
    pub fn fits(self, grid: &Grid, node: IVec2) -> bool {
        grid.open_square(node) >= self.0
    }

    /// Whether there are `cells` open cells all round a node.
    pub fn has_clearance(self, grid: &Grid, node: IVec2, cells: u8) -> bool {
        grid.open_square(node - i32::from(cells)) >= self.0 + 2 * cells
    }

    pub fn centre(self, node: IVec2) -> Vec2 {
        node.as_vec2() + f32::from(self.0) / 2.0
    }

    /// Shifts a unit's centre into the cell of its nearest node.
    pub fn to_node_space(self, centre: Vec2) -> Vec2 {
        centre - f32::from(self.0 - 1) / 2.0
    }

    /// The radius for lines of sight. No gap is too narrow for a one-cell unit, so it may brush corners.
    pub fn sight_radius(radius: f32) -> f32 {
        if radius <= 0.5 { 0.8 * radius } else { radius - 0.005 }
    }
}
