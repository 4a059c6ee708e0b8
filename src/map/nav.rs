//! The map as units of each size see it.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{CellRect, Footprint, Grid, Regions};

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

    pub fn is_prepared(&self, footprint: Footprint) -> bool {
        self.regions.contains_key(&footprint)
    }

    /// Edits the grid, and tells whether regions may have split or merged.
    pub fn paint(&mut self, rects: &[CellRect], solid: impl Fn(IVec2) -> bool) -> bool {
        let rects: Vec<CellRect> = rects.iter().map(|rect| rect.intersection(self.grid.bounds())).collect();
        for &rect in &rects {
            self.grid.paint(rect, &solid);
        }
        let mut rejoined = false;
        for regions in self.regions.values_mut() {
            rejoined |= regions.update(&self.grid, &rects);
        }
        rejoined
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

/// Only the walls and the sizes are written. The regions follow from them.
impl Serialize for NavGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.grid, self.regions.keys().collect::<Vec<_>>()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for NavGrid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (grid, footprints) = <(Grid, Vec<Footprint>)>::deserialize(deserializer)?;
        let mut map = Self::new(grid);
        footprints.into_iter().for_each(|footprint| map.prepare(footprint));
        Ok(map)
    }
}
