//! What a search pays for each cell.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::CongestionCosts;
use crate::map::{Footprint, MAX_MARGIN, NavGrid, PLAIN};

/// Extras are in eighths of what the cell's ground costs.
const EIGHTH: u32 = PLAIN as u32 / 8;
/// Ground beside a wall costs more, so that routes keep to the middle of a street.
const BESIDE_WALL_EIGHTHS: u8 = 6;
const NEAR_WALL_EIGHTHS: u8 = 1;
/// So many heads make a metre beside a wall cost one more. That falls with the square of the distance from it.
const HEADS_PER_METRE: f32 = 120.0;
const MAX_CROWD_EIGHTHS: f32 = 120.0;

/// The weight of a node for units of one size; 0 where they do not fit.
#[inline]
pub(super) fn weight(
    map: &NavGrid,
    footprint: Footprint,
    crowd: &CrowdWeights,
    congestion: &CongestionCosts,
    node: IVec2,
) -> u16 {
    let grid = map.grid();
    let by_walls = match () {
        () if !footprint.fits(grid, node) => return 0,
        () if footprint.has_clearance(grid, node, 2) => 0,
        () if footprint.has_clearance(grid, node, 1) => NEAR_WALL_EIGHTHS,
        () => BESIDE_WALL_EIGHTHS,
    };
    let extra = u32::from(by_walls + crowd.0[usize::from(grid.margin(node))]) * EIGHTH;
    // A unit with an even footprint has its centre on the corner of four cells, and may be on any.
    let [low, high] = [footprint.cells() - 1, footprint.cells()].map(|cells| node + cells / 2);
    let by_ground = u32::from(map.weight(low).max(map.weight(high))) * (u32::from(PLAIN) + extra) / u32::from(PLAIN);
    // This is the cell that a line through the node's centre is charged for.
    let by_crowds = u32::from(congestion.weight(high));
    (by_ground + by_crowds).min(u16::MAX.into()) as u16
}

/// The eighths that each cell adds for a crowd, by the cell's distance from a wall. The more they are, the longer they
/// would take to get through a gap, and the further they go for a wider one.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct CrowdWeights([u8; MAX_MARGIN as usize + 1]);

impl CrowdWeights {
    pub fn new(heads: usize) -> Self {
        let extra_metres = |margin: usize| heads as f32 / (HEADS_PER_METRE * (margin * margin).max(1) as f32);
        let in_the_open = extra_metres(MAX_MARGIN.into());
        Self(std::array::from_fn(|margin| ((extra_metres(margin) - in_the_open) * 8.0).min(MAX_CROWD_EIGHTHS) as u8))
    }

    /// Walls further off than this many cells add nothing.
    pub fn reach(&self) -> i32 {
        self.0.iter().filter(|&&weight| weight > 0).count() as i32
    }
}
