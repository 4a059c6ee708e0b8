//! How long one class takes over each cell.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{CellRect, SECTOR};

/// The weight of plain ground. Ground that takes twice as long weighs twice as much.
pub(crate) const PLAIN: u16 = 1024;
/// Slower ground than this counts as this slow, so that weights and their sums have room.
const LEAST_SHARE: f32 = 0.025;
/// A line is sampled at steps of this many metres.
const SAMPLE_STEP: f32 = 0.7;

/// The weight of ground on which a unit makes a share of its speed.
pub(crate) fn weight_of(share: f32) -> u16 {
    (f32::from(PLAIN) / share.max(LEAST_SHARE)).round() as u16
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Paces {
    size: IVec2,
    /// Closed cells have the weight of plain ground.
    weights: Vec<u16>,
    /// The least weight of an open cell in each sector.
    least: Vec<u16>,
}

impl Paces {
    pub fn plain(size: IVec2) -> Self {
        let sectors = CellRect { min: IVec2::ZERO, max: size }.blocks(SECTOR).max;
        let filled = |size: IVec2| vec![PLAIN; size.element_product() as usize];
        Self { size, weights: filled(size), least: filled(sectors) }
    }

    /// Takes the shares of a rectangle on the map, row by row.
    pub fn paint(&mut self, rect: CellRect, shares: &[f32], is_open: impl Fn(IVec2) -> bool) {
        for (cell, &share) in rect.cells().zip(shares) {
            self.weights[(cell.y * self.size.x + cell.x) as usize] = if share > 0.0 { weight_of(share) } else { PLAIN };
        }
        for sector in rect.blocks(SECTOR).cells() {
            let cells = CellRect { min: sector * SECTOR, max: (sector + 1) * SECTOR }.cells();
            let least = cells.filter(|&cell| is_open(cell)).map(|cell| self.weight(cell)).min();
            let index = self.sector_index(sector);
            self.least[index] = least.unwrap_or(u16::MAX);
        }
    }

    #[inline]
    pub fn weight(&self, cell: IVec2) -> u16 {
        let cell = cell.clamp(IVec2::ZERO, self.size - 1);
        self.weights[(cell.y * self.size.x + cell.x) as usize]
    }

    /// The least weight in the sectors that an area touches.
    pub fn least_in(&self, area: CellRect) -> u16 {
        let sectors = area.intersection(CellRect { min: IVec2::ZERO, max: self.size }).blocks(SECTOR).cells();
        sectors.map(|sector| self.least[self.sector_index(sector)]).min().unwrap_or(PLAIN)
    }

    /// The metres of plain ground that take as long as a straight line.
    pub fn along(&self, from: Vec2, to: Vec2) -> f32 {
        let length = from.distance(to);
        let steps = (length / SAMPLE_STEP) as i32 + 1;
        // Whole 65,536ths of a cell, which are quicker to step in than floats and never leave the map.
        let fixed = |point: Vec2| (point * 65_536.0).as_ivec2().clamp(IVec2::ZERO, (self.size << 16) - 1);
        let stride = (fixed(to) - fixed(from)) / steps;
        let mut at = fixed(from) + stride / 2;
        let mut sum = 0;
        for _ in 0..steps {
            sum += u32::from(self.weights[((at.y >> 16) * self.size.x + (at.x >> 16)) as usize]);
            at += stride;
        }
        sum as f32 * length / (steps as f32 * f32::from(PLAIN))
    }

    fn sector_index(&self, sector: IVec2) -> usize {
        (sector.y * ((self.size.x + SECTOR - 1) / SECTOR) + sector.x) as usize
    }
}
