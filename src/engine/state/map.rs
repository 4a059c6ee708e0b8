//! The map of a running game: its walls, and the views of it that paths are planned on.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::layer::Layer;
use super::{Blocker, Traveller, UnitId, Walls};
use crate::map::{CellRect, Footprint, Grid, MapView};

/// Points on the map keep this many metres from its east and south edges, which belong to no cell.
const EDGE_GAP: f32 = 1e-3;

/// A change to where units can go.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub rect: CellRect,
    /// It may have opened a way, and not only closed one.
    pub opens: bool,
    /// Walls changed, and not only the units that paths go round.
    pub of_walls: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct WorldMap {
    pub walls: Walls,
    /// One for each key that a unit has had.
    layers: Vec<Layer>,
    blockers: BTreeMap<UnitId, Blocker>,
    /// The edits that the layers have yet to take in.
    pending: Vec<Edit>,
    /// The edits that the stages of this tick have to act on, and whether regions may have split or merged.
    pub edits: Vec<Edit>,
    pub rejoined: bool,
}

impl WorldMap {
    pub fn new(grid: Arc<Grid>) -> Self {
        Self {
            walls: Walls::new(grid),
            layers: Vec::new(),
            blockers: BTreeMap::new(),
            pending: Vec::new(),
            edits: Vec::new(),
            rejoined: false,
        }
    }

    pub fn grid(&self) -> &Grid {
        &self.walls.grid
    }

    /// Must come before any view for such a traveller.
    pub fn prepare(&mut self, traveller: impl Into<Traveller>) {
        let Traveller { layer: key, radius } = traveller.into();
        let index = self.layers.iter().position(|layer| layer.key == key).unwrap_or_else(|| {
            let mut layer = Layer::new(key, &self.walls.grid);
            for blocker in self.blockers.values() {
                layer.count_blocker(blocker, 1);
            }
            layer.refresh(&self.walls.grid);
            self.layers.push(layer);
            self.layers.len() - 1
        });
        let footprint = Footprint::of_radius(radius);
        let nav = &mut self.layers[index].nav;
        if !nav.is_prepared(footprint) {
            Arc::make_mut(nav).prepare(footprint);
        }
    }

    #[inline]
    pub fn view(&self, traveller: impl Into<Traveller>) -> MapView<'_> {
        let Traveller { layer: key, radius } = traveller.into();
        let layer = self.layers.iter().find(|layer| layer.key == key).expect("the map is prepared for every unit");
        MapView { walls: &self.walls.grid, nav: &layer.nav, radius }
    }

    /// The nearest point on the map.
    pub fn clamp(&self, point: Vec2) -> Vec2 {
        point.max(Vec2::ZERO).min(self.grid().size().as_vec2() - EDGE_GAP)
    }

    /// Notes that the walls in a rectangle have been changed.
    pub fn note_wall_edit(&mut self, rect: CellRect, opens: bool) {
        self.layers.iter_mut().for_each(|layer| layer.mark_stale(rect));
        self.pending.push(Edit { rect, opens, of_walls: true });
    }

    /// Makes paths go round a unit, or no longer.
    pub fn set_blocker(&mut self, id: UnitId, blocker: Option<Blocker>) {
        let old = match blocker {
            Some(blocker) => self.blockers.insert(id, blocker),
            None => self.blockers.remove(&id),
        };
        if old != blocker {
            old.iter().for_each(|old| self.count_blocker(old, -1));
            blocker.iter().for_each(|blocker| self.count_blocker(blocker, 1));
        }
    }

    fn count_blocker(&mut self, blocker: &Blocker, change: i16) {
        let mut blocks_any = false;
        for layer in &mut self.layers {
            blocks_any |= layer.count_blocker(blocker, change);
        }
        if blocks_any {
            self.pending.push(Edit { rect: blocker.area(), opens: change < 0, of_walls: false });
        }
    }

    /// Brings the layers up to date.
    pub fn refresh(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        for layer in &mut self.layers {
            self.rejoined |= layer.refresh(&self.walls.grid);
        }
        self.pending.sort_by_key(|edit| (edit.opens, edit.of_walls));
        for alike in self.pending.chunk_by(|a, b| (a.opens, a.of_walls) == (b.opens, b.of_walls)) {
            let rects = CellRect::merge_neighbors(alike.iter().map(|edit| edit.rect));
            self.edits.extend(rects.into_iter().map(|rect| Edit { rect, ..alike[0] }));
        }
        self.pending.clear();
    }

    pub fn forget_edits(&mut self) {
        self.edits.clear();
        self.rejoined = false;
    }
}
