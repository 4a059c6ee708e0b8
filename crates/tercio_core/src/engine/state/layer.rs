//! The map that the units of one team and class plan on: the walls, the ground, and the units that will not move for
//! them.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::Unit;
use crate::crowd::are_enemies;
use crate::map::{CellRect, Footprint, Grid, NavGrid, SparseGrid, Terrain};

/// A unit blocks the cells that it reaches more than this many metres into.
const GRAZE: f32 = 0.01;

/// Units with the same key plan on the same [`Layer`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct LayerKey {
    pub team: u8,
    pub class: u8,
    /// They are vehicles, for which parked ones make way.
    pub drives: bool,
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
        Self { layer: LayerKey { team: unit.team, class: unit.class, drives: unit.is_vehicle() }, radius: unit.radius }
    }
}

impl Traveller {
    /// Travellers for which this is equal can use the same ways.
    pub fn kind(self) -> (Footprint, LayerKey) {
        (Footprint::of_radius(self.radius), self.layer)
    }
}

/// Whom a unit at rest does not move for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Firmness {
    Enemies,
    /// It is a parked vehicle.
    EnemiesAndWalkers,
    Everyone,
}

/// A unit at rest that some others must go round.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blocker {
    pub centre: Vec2,
    pub unit: Traveller,
    pub firmness: Firmness,
}

impl Blocker {
    pub fn area(&self) -> CellRect {
        CellRect::covering((self.centre - self.unit.radius, self.centre + self.unit.radius))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Layer {
    pub key: LayerKey,
    pub flies: bool,
    /// What is closed to the class, unless that is just the walls.
    pub closed: Option<Arc<Grid>>,
    pub nav: Arc<NavGrid>,
    blockers_on_cell: SparseGrid<u16>,
    /// Where the ground or walls, and where anything, has changed since it was last brought up to date.
    stale_ground: Vec<CellRect>,
    stale: Vec<CellRect>,
}

impl Layer {
    /// It must be refreshed before it is used.
    pub fn new(key: LayerKey, walls: &Grid, terrain: &Terrain) -> Self {
        let class = terrain.class(key.class);
        let sky = class.flies.then(|| Arc::new(walls.cleared()));
        let nav = Arc::new(NavGrid::for_class(sky.as_deref().unwrap_or(walls).clone(), class));
        let mut layer = Self {
            key,
            flies: class.flies,
            closed: sky,
            nav,
            blockers_on_cell: SparseGrid::default(),
            stale_ground: Vec::new(),
            stale: Vec::new(),
        };
        if layer.minds_the_ground(terrain) {
            layer.mark_stale(walls.bounds());
        }
        layer
    }

    fn minds_the_ground(&self, terrain: &Terrain) -> bool {
        !self.flies && (!terrain.is_plain() || terrain.share(self.key.class, IVec2::ZERO) != 1.0)
    }

    /// Adds or takes away a blocker, and tells whether it is one on this layer.
    pub fn count_blocker(&mut self, blocker: &Blocker, terrain: &Terrain, change: i16) -> bool {
        let LayerKey { team, class, .. } = blocker.unit.layer;
        let stays = match blocker.firmness {
            Firmness::Enemies => are_enemies(self.key.team, team),
            Firmness::EnemiesAndWalkers => are_enemies(self.key.team, team) || !self.key.drives,
            Firmness::Everyone => true,
        };
        if terrain.class(class).flies != self.flies || !stays {
            return false;
        }
        let distance = |cell: IVec2| CellRect::of_cell(cell).nearest_point(blocker.centre).distance(blocker.centre);
        for cell in blocker.area().cells().filter(|&cell| distance(cell) < blocker.unit.radius - GRAZE) {
            self.blockers_on_cell.set(cell, self.blockers_on_cell.get(cell).saturating_add_signed(change));
        }
        self.stale.push(blocker.area());
        true
    }

    /// Notes that the walls or the ground have changed.
    pub fn mark_stale(&mut self, rect: CellRect) {
        if !self.flies {
            self.stale_ground.push(rect);
            self.stale.push(rect);
        }
    }

    /// Brings it up to date, and tells whether its regions may have split or merged.
    pub fn refresh(&mut self, walls: &Grid, terrain: &Terrain) -> bool {
        if self.stale.is_empty() {
            return false;
        }
        if self.minds_the_ground(terrain) {
            let closed = self.closed.get_or_insert_with(|| Arc::new(walls.clone()));
            for rect in CellRect::merge_neighbors(self.stale_ground.iter().copied()) {
                Arc::make_mut(&mut self.nav).paint_ground(rect, terrain, self.key.class, walls, Arc::make_mut(closed));
            }
        }
        self.stale_ground.clear();
        let closed = self.closed.as_deref().unwrap_or(walls);
        let rects = CellRect::merge_neighbors(self.stale.drain(..));
        Arc::make_mut(&mut self.nav).paint(&rects, |cell| closed.is_solid(cell) || self.blockers_on_cell.get(cell) > 0)
    }
}
