//! What a search pays for each cell of plain ground.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::dstar::PLAIN;
use crate::map::{Footprint, Grid, MAX_MARGIN};

/// Ground beside a wall costs more, so that routes keep to the middle of a street.
const BESIDE_WALL: u8 = PLAIN * 3 / 4;
const NEAR_WALL: u8 = PLAIN / 8;
/// So many heads make a metre beside a wall cost one more. That falls with the square of the distance from it.
const HEADS_PER_METRE: f32 = 120.0;
const MAX_CROWD_WEIGHT: f32 = 120.0;

/// The weight of a node for units of one size; 0 where they do not fit.
#[inline]
pub(super) fn weight(grid: &Grid, footprint: Footprint, node: IVec2) -> u8 {
    if !footprint.fits(grid, node) {
        0
    } else if footprint.has_clearance(grid, node, 2) {
        PLAIN
    } else if footprint.has_clearance(grid, node, 1) {
        PLAIN + NEAR_WALL
    } else {
        PLAIN + BESIDE_WALL
    }
}

/// What each cell adds for a crowd, by the cell's distance from a wall. The more they are, the longer they would take
/// to get through a gap, and the further they go for a wider one.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct CrowdWeights([u8; MAX_MARGIN as usize + 1]);

impl CrowdWeights {
    pub fn new(heads: usize) -> Self {
        let extra_metres = |margin: usize| heads as f32 / (HEADS_PER_METRE * (margin * margin).max(1) as f32);
        let in_the_open = extra_metres(MAX_MARGIN.into());
        Self(std::array::from_fn(|margin| {
            ((extra_metres(margin) - in_the_open) * f32::from(PLAIN)).min(MAX_CROWD_WEIGHT) as u8
        }))
    }

    #[inline]
    pub fn weight(&self, grid: &Grid, node: IVec2) -> u8 {
        self.0[usize::from(grid.margin(node))]
    }

    /// Walls further off than this many cells add nothing.
    pub fn reach(&self) -> i32 {
        self.0.iter().filter(|&&weight| weight > 0).count() as i32
    }
}
