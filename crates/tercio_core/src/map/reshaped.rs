//! The ground that has been raised, lowered or smoothed, in tiles that lie over a terrain's first heights.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::CellRect;
use super::heights::{MAX_HEIGHT, bilinear};

const TILE_CELLS: i32 = 32;
/// A tile has every corner of its cells, so neighbours both hold the corners along their seam.
const TILE_CORNERS: IVec2 = IVec2::splat(TILE_CELLS + 1);

/// An edit costs only the tiles that it touches, in time, in memory and in a save. Clones share their tiles.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Reshaped {
    /// Row by row. It is empty until a corner moves.
    tiles: Vec<Option<Arc<Vec<f32>>>>,
    /// No corner has been moved lower.
    lowest: Option<f32>,
}

fn tiles_of(map_size: IVec2) -> CellRect {
    CellRect { min: IVec2::ZERO, max: map_size }.blocks(TILE_CELLS)
}

impl Reshaped {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty()
    }

    pub fn lowest(&self) -> Option<f32> {
        self.lowest
    }

    /// The height at a point of a map with a size, or `None` where the ground is as it was.
    #[inline]
    pub fn at(&self, point: Vec2, map_size: IVec2) -> Option<f32> {
        if self.is_empty() {
            return None;
        }
        let across = tiles_of(map_size).max;
        let point = point.max(Vec2::ZERO).min(map_size.as_vec2());
        let tile = (point.as_ivec2() / TILE_CELLS).min(across - 1);
        let samples = self.tiles[(tile.y * across.x + tile.x) as usize].as_ref()?;
        Some(bilinear(samples, TILE_CORNERS, point - (tile * TILE_CELLS).as_vec2()))
    }

    /// Moves one corner. `first_height` gives the ground of a tile that has not been reshaped yet.
    pub fn set(&mut self, corner: IVec2, height: f32, map_size: IVec2, first_height: impl Fn(Vec2) -> f32) {
        let all = tiles_of(map_size);
        let height = height.clamp(-MAX_HEIGHT, MAX_HEIGHT);
        self.lowest = Some(self.lowest.map_or(height, |lowest| lowest.min(height)));
        self.tiles.resize(all.max.element_product() as usize, None);
        let cells_at_corner = CellRect { min: corner - 1, max: corner + 1 };
        for tile in cells_at_corner.blocks(TILE_CELLS).intersection(all).cells() {
            let origin = tile * TILE_CELLS;
            let corners = CellRect { min: origin, max: origin + TILE_CORNERS };
            let as_it_was = || Arc::new(corners.cells().map(|corner| first_height(corner.as_vec2())).collect());
            let samples = self.tiles[(tile.y * all.max.x + tile.x) as usize].get_or_insert_with(as_it_was);
            let local = corner - origin;
            Arc::make_mut(samples)[(local.y * TILE_CORNERS.x + local.x) as usize] = height;
        }
    }

    /// The cells of each tile that has been reshaped.
    pub fn areas(&self, map_size: IVec2) -> impl Iterator<Item = CellRect> {
        let in_use = tiles_of(map_size).cells().zip(&self.tiles).filter(|(_, samples)| samples.is_some());
        in_use.map(move |(tile, _)| CellRect { min: tile * TILE_CELLS, max: ((tile + 1) * TILE_CELLS).min(map_size) })
    }
}
