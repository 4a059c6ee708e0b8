//! The map as units of each size see it.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};

use super::{CellRect, Grid, Regions};

/// The side of the square of cells that a unit needs. A *node* is the north-west cell of such a square.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    pub fn has_berth(self, grid: &Grid, node: IVec2, cells: u8) -> bool {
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

/// A grid with its regions for each size of unit in use.
#[derive(Debug, Clone)]
pub(crate) struct NavGrid {
    grid: Grid,
    regions: BTreeMap<Footprint, Regions>,
}

impl NavGrid {
    pub fn new(grid: Grid) -> Self {
        Self { grid, regions: BTreeMap::new() }
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Must come before any question about this size.
    pub fn prepare(&mut self, footprint: Footprint) {
        self.regions.entry(footprint).or_insert_with(|| Regions::new(&self.grid, footprint));
    }

    pub fn regions(&self, footprint: Footprint) -> &Regions {
        &self.regions[&footprint]
    }

    /// Edits the grid, and tells whether regions may have split or merged.
    pub fn paint(&mut self, rect: CellRect, solid: impl FnMut(IVec2) -> bool) -> bool {
        let rect = rect.intersection(self.grid.bounds());
        self.grid.paint(rect, solid);
        let rejoined = self.regions.values_mut().map(|regions| !rect.is_empty() && regions.update(&self.grid, rect));
        rejoined.filter(|&rejoined| rejoined).count() > 0
    }

    /// The nearest node that a disc can reach in a straight line past `walls`, which may lack this grid's obstacles.
    pub fn node_near(&self, walls: &Grid, centre: Vec2, footprint: Footprint, radius: f32) -> Option<IVec2> {
        let point = footprint.to_node_space(centre);
        let nearest = point.as_ivec2();
        if footprint.fits(&self.grid, nearest) {
            return Some(nearest);
        }
        self.grid.nearest_cell(point, 2 + footprint.cells() / 2, |node| {
            footprint.fits(&self.grid, node) && walls.is_clear(centre, footprint.centre(node), radius)
        })
    }
}
