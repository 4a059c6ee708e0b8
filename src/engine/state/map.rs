//! The map of a running game: its walls, and the view of it that paths are planned on.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{Unit, UnitId, Walls};
use crate::map::{CellRect, Footprint, Grid, MapView, NavGrid, SparseGrid};

/// Edits in one square of this many cells a side are taken in as one.
const EDIT_BLOCK: i32 = 32;
/// A unit blocks the cells that it reaches more than this many metres into.
const GRAZE: f32 = 0.01;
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
    /// The walls and the units that cannot be moved.
    nav: Arc<NavGrid>,
    blockers: BTreeMap<UnitId, (Vec2, f32)>,
    blockers_on_cell: SparseGrid<u16>,
    /// The edits that `nav` has yet to take in.
    pending: Vec<Edit>,
    /// The edits that the stages of this tick have to act on, and whether regions may have split or merged.
    pub edits: Vec<Edit>,
    pub rejoined: bool,
}

impl WorldMap {
    pub fn new(grid: Arc<Grid>) -> Self {
        Self {
            nav: Arc::new(NavGrid::new(Grid::clone(&grid))),
            walls: Walls::new(grid),
            blockers: BTreeMap::new(),
            blockers_on_cell: SparseGrid::default(),
            pending: Vec::new(),
            edits: Vec::new(),
            rejoined: false,
        }
    }

    pub fn grid(&self) -> &Grid {
        &self.walls.grid
    }

    /// Must come before any view for a unit of this size.
    pub fn prepare(&mut self, unit: &Unit) {
        let footprint = Footprint::of_radius(unit.radius);
        if !self.nav.is_prepared(footprint) {
            Arc::make_mut(&mut self.nav).prepare(footprint);
        }
    }

    #[inline]
    pub fn view(&self, unit: &Unit) -> MapView<'_> {
        MapView { walls: &self.walls.grid, nav: &self.nav, radius: unit.radius }
    }

    /// The nearest point on the map.
    pub fn clamp(&self, point: Vec2) -> Vec2 {
        point.max(Vec2::ZERO).min(self.grid().size().as_vec2() - EDGE_GAP)
    }

    /// Notes that the walls in a rectangle have been changed.
    pub fn note_wall_edit(&mut self, rect: CellRect, opens: bool) {
        self.pending.push(Edit { rect, opens, of_walls: true });
    }

    /// Makes paths go round a disc for a unit, or no longer.
    pub fn set_blocker(&mut self, id: UnitId, disc: Option<(Vec2, f32)>) {
        let old = match disc {
            Some(disc) => self.blockers.insert(id, disc),
            None => self.blockers.remove(&id),
        };
        if old != disc {
            old.into_iter().for_each(|old| self.count_blocker(old, -1));
            disc.into_iter().for_each(|disc| self.count_blocker(disc, 1));
        }
    }

    fn count_blocker(&mut self, (centre, radius): (Vec2, f32), change: i16) {
        let rect = CellRect::covering((centre - radius, centre + radius));
        let is_covered =
            |&cell: &IVec2| CellRect::of_cell(cell).nearest_point(centre).distance(centre) < radius - GRAZE;
        for cell in rect.cells().filter(is_covered) {
            self.blockers_on_cell.set(cell, self.blockers_on_cell.get(cell).saturating_add_signed(change));
        }
        self.pending.push(Edit { rect, opens: change < 0, of_walls: false });
    }

    /// Brings the planning map up to date.
    pub fn refresh(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        let edits = merge_neighbors(std::mem::take(&mut self.pending));
        let rects: Vec<CellRect> = edits.iter().map(|edit| edit.rect).collect();
        let solid = |cell| self.walls.grid.is_solid(cell) || self.blockers_on_cell.get(cell) > 0;
        self.rejoined |= Arc::make_mut(&mut self.nav).paint(&rects, solid);
        self.edits.extend(edits);
    }

    pub fn forget_edits(&mut self) {
        self.edits.clear();
        self.rejoined = false;
    }
}

/// Joins the edits that touch the same blocks, since each edit costs a margin round itself too.
fn merge_neighbors(edits: Vec<Edit>) -> Vec<Edit> {
    let mut merged = BTreeMap::new();
    for edit in edits {
        let blocks = edit.rect.blocks(EDIT_BLOCK);
        let key = (blocks.min.to_array(), blocks.max.to_array(), edit.opens, edit.of_walls);
        let joined = merged.entry(key).or_insert(edit);
        joined.rect = joined.rect.union(edit.rect);
    }
    merged.into_values().collect()
}
