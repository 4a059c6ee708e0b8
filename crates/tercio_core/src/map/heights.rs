//! The height of the ground, as samples that span a map.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use glam::{IVec2, UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{CellRect, height_packing};
use crate::error::{Error, Result, ensure};

/// No height is further than this many cells from 0.
pub(crate) const MAX_HEIGHT: f32 = 10_000.0;
/// More samples than this along a side would be finer than two to a cell on the largest map.
const MAX_SAMPLES: u32 = 2 * super::MAX_SIDE + 1;

/// Heights in rows from north to south. The corner samples lie on a map's corners, and heights between are bilinear.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Heights {
    size: IVec2,
    samples: Vec<f32>,
    /// No sample is lower.
    lowest: f32,
    /// Kept, because every save of a game writes the same heights.
    #[serde(skip)]
    packed: OnceLock<String>,
}

impl PartialEq for Heights {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.samples == other.samples
    }
}

impl Heights {
    /// From a game's own array. Fails unless it holds `columns` × `rows` finite heights.
    pub fn new(columns: u32, rows: u32, samples: Vec<f32>) -> Result<Self> {
        Self::check_size(columns, rows)?;
        let count = samples.len();
        ensure!(count == columns as usize * rows as usize, "{count} heights are not {columns} × {rows}");
        let stray = samples.iter().find(|height| !(-MAX_HEIGHT..=MAX_HEIGHT).contains(height));
        ensure!(stray.is_none(), "a height must be from -{MAX_HEIGHT} to {MAX_HEIGHT}, not {}", stray.unwrap_or(&0.0));
        let lowest = samples.iter().copied().fold(MAX_HEIGHT, f32::min);
        Ok(Self { size: UVec2::new(columns, rows).as_ivec2(), samples, lowest, packed: OnceLock::new() })
    }

    /// From a game's own function, which is asked for each corner of the cells of a map with a size.
    pub fn from_fn(map_size: IVec2, height: impl FnMut(Vec2) -> f32) -> Result<Self> {
        let corners = CellRect { min: IVec2::ZERO, max: map_size.max(IVec2::ZERO).saturating_add(IVec2::ONE) };
        let UVec2 { x: columns, y: rows } = corners.max.as_uvec2();
        Self::check_size(columns, rows)?;
        Self::new(columns, rows, corners.cells().map(|corner| corner.as_vec2()).map(height).collect())
    }

    /// Fails for a range of heights that is upside down, or beyond the limits.
    pub fn check_range(range: &RangeInclusive<f32>) -> Result<()> {
        let (low, high) = (*range.start(), *range.end());
        ensure!(low <= high, "`height_range` is upside down: {low} is over {high}");
        ensure!(-MAX_HEIGHT <= low && high <= MAX_HEIGHT, "`height_range` must be from -{MAX_HEIGHT} to {MAX_HEIGHT}");
        Ok(())
    }

    /// Fails for more samples than it can have, so that a reader need not allocate them.
    pub fn check_size(columns: u32, rows: u32) -> Result<()> {
        ensure!(columns.min(rows) > 0, "there are no heights");
        ensure!(columns.max(rows) <= MAX_SAMPLES, "{columns} × {rows} heights are over the limit of 8,193 a side");
        Ok(())
    }

    /// Its columns and rows.
    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// The heights, in rows from north to south.
    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// The exact heights as text.
    pub fn packed(&self) -> &str {
        self.packed.get_or_init(|| height_packing::pack(self.size.as_uvec2(), &self.samples))
    }

    /// Reads what [`Heights::packed`] wrote.
    pub fn unpack(text: &str) -> Result<Self> {
        let text = text.trim();
        let (size, samples) =
            height_packing::unpack(text).ok_or_else(|| Error::new("the heights cannot be unpacked"))?;
        Ok(Self { packed: text.to_owned().into(), ..Self::new(size.x, size.y, samples)? })
    }

    /// A height that nothing is below.
    pub fn lowest(&self) -> f32 {
        self.lowest
    }

    /// The height at a point of a map with a size. Off the map it is that of the nearest edge.
    #[inline]
    pub(super) fn at(&self, point: Vec2, map_size: IVec2) -> f32 {
        let last = self.size - 1;
        let at = (point * (last.as_vec2() / map_size.as_vec2())).max(Vec2::ZERO).min(last.as_vec2());
        bilinear(&self.samples, self.size, at)
    }
}

/// The height at a point among some rows of samples, which lie one apart.
#[inline]
pub(super) fn bilinear(samples: &[f32], size: IVec2, at: Vec2) -> f32 {
    let first = at.as_ivec2();
    let next = (first + 1).min(size - 1);
    let share = at - first.as_vec2();
    let sample = |x: i32, y: i32| samples[(y * size.x + x) as usize];
    let along_row = |y: i32| sample(first.x, y) + (sample(next.x, y) - sample(first.x, y)) * share.x;
    along_row(first.y) + (along_row(next.y) - along_row(first.y)) * share.y
}
