//! The map that the units of one team plan on: the walls, and the units that will not move for them.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::Unit;
use crate::crowd::are_enemies;
use crate::map::{CellRect, Footprint, Grid, NavGrid, SparseGrid};

/// A unit blocks the cells that it reaches more than this many metres into.
const GRAZE: f32 = 0.01;

/// Units with the same key plan on the same [`Layer`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct LayerKey {
    pub team: u8,
}

/// All of a unit that decides where it can go.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Traveller {
    pub layer: LayerKey,
    pub radius: f32,
}

impl From<&Unit> for Traveller {
    #[inline]
    fn from(unit: &Unit) -> Self {
        Self { layer: LayerKey { team: unit.team }, radius: unit.radius }
    }
}

impl Traveller {
    /// Travellers for which this is equal can use the same ways.
    pub fn kind(self) -> (Footprint, LayerKey) {
        (Footprint::of_radius(self.radius), self.layer)
    }
}

/// A unit at rest that some others must go round.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blocker {
    pub centre: Vec2,
    pub unit: Traveller,
    /// It moves for nobody, and not only for no enemy.
    pub is_immovable: bool,
}

impl Blocker {
    pub fn area(&self) -> CellRect {
        CellRect::covering((self.centre - self.unit.radius, self.centre + self.unit.radius))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Layer {
    pub key: LayerKey,
    pub nav: Arc<NavGrid>,
    blockers_on_cell: SparseGrid<u16>,
    /// What has changed since `nav` was last brought up to date.
    stale: Vec<CellRect>,
}

impl Layer {
    pub fn new(key: LayerKey, walls: &Grid) -> Self {
        let nav = Arc::new(NavGrid::new(walls.clone()));
        Self { key, nav, blockers_on_cell: SparseGrid::default(), stale: Vec::new() }
    }

    /// Adds or takes away a blocker, and tells whether it is one on this layer.
    pub fn count_blocker(&mut self, blocker: &Blocker, change: i16) -> bool {
        if !blocker.is_immovable && !are_enemies(self.key.team, blocker.unit.layer.team) {
            return false;
        }
        let distance = |cell: IVec2| CellRect::of_cell(cell).nearest_point(blocker.centre).distance(blocker.centre);
        for cell in blocker.area().cells().filter(|&cell| distance(cell) < blocker.unit.radius - GRAZE) {
            self.blockers_on_cell.set(cell, self.blockers_on_cell.get(cell).saturating_add_signed(change));
        }
        self.mark_stale(blocker.area());
        true
    }

    pub fn mark_stale(&mut self, rect: CellRect) {
        self.stale.push(rect);
    }

    /// Brings `nav` up to date, and tells whether its regions may have split or merged.
    pub fn refresh(&mut self, walls: &Grid) -> bool {
        if self.stale.is_empty() {
            return false;
        }
        let rects = CellRect::merge_neighbors(self.stale.drain(..));
        let solid = |cell| walls.is_solid(cell) || self.blockers_on_cell.get(cell) > 0;
        Arc::make_mut(&mut self.nav).paint(&rects, solid)
    }
}
