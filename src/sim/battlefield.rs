//! The map of a running simulation: its walls, and the view of it that paths are planned on.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{Clock, UnitId, WallsChanged};
use crate::formation::FreeGround;
use crate::map::{CellRect, Footprint, Grid, NavGrid};

const DEFAULT_SIDE: u32 = 256;
/// More separate changes than this in one tick are taken in as one rectangle.
const MAX_SEPARATE_EDITS: usize = 32;

/// A wall that clears itself.
#[derive(Debug, Clone)]
pub(crate) struct Obstacle {
    pub rect: CellRect,
    pub ends_at_tick: u32,
    /// For each cell of `rect`, whether it is solid only because of obstacles.
    temporary: Vec<bool>,
}

impl Obstacle {
    fn index(&self, cell: IVec2) -> usize {
        ((cell.y - self.rect.min.y) * self.rect.size().x + cell.x - self.rect.min.x) as usize
    }

    fn holds(&self, cell: IVec2) -> bool {
        self.rect.contains(cell) && self.temporary[self.index(cell)]
    }
}

/// The map that units move on: an open field 256 m square, unless you insert your own before the first unit.
///
/// After that, change it with [`Command::Block`](super::Command::Block) and [`Command::Clear`](super::Command::Clear).
#[derive(Resource, Debug)]
pub struct Battlefield {
    pub(crate) walls: Grid,
    /// The walls and the units that cannot be moved.
    pub(crate) map: NavGrid,
    pub(crate) obstacles: Vec<Obstacle>,
    /// What this tick changed in `map`, and whether regions may have split or merged.
    pub(crate) edits: Vec<CellRect>,
    pub(crate) rejoined: bool,
    /// What this tick changed in `walls`.
    pub(crate) wall_edits: Vec<CellRect>,
    stale: Vec<CellRect>,
    unannounced: Vec<CellRect>,
    blockers: FxHashMap<UnitId, (Vec2, f32)>,
    blockers_on_cell: FxHashMap<IVec2, u32>,
}

impl Default for Battlefield {
    fn default() -> Self {
        Self::new(Grid::new(DEFAULT_SIDE, DEFAULT_SIDE).expect("the default size is within the limits"))
    }
}

impl Battlefield {
    /// A battlefield with these walls.
    pub fn new(walls: Grid) -> Self {
        let mut map = NavGrid::new(walls.clone());
        map.prepare(Footprint::ONE_CELL);
        let (blockers, blockers_on_cell) = default();
        let (edits, wall_edits, stale, unannounced) = default();
        Self {
            walls,
            map,
            obstacles: vec![],
            edits,
            rejoined: false,
            wall_edits,
            stale,
            unannounced,
            blockers,
            blockers_on_cell,
        }
    }

    /// The walls as they stand now.
    pub fn grid(&self) -> &Grid {
        &self.walls
    }

    pub(crate) fn is_temporary(&self, cell: IVec2) -> bool {
        self.obstacles.iter().any(|obstacle| obstacle.holds(cell))
    }

    /// The nearest point on the map.
    pub(crate) fn clamp(&self, point: Vec2) -> Vec2 {
        point.max(Vec2::ZERO).min(self.walls.size().as_vec2() - 1e-3)
    }

    /// The node that a unit at `position` plans from. One that is in a wall or hemmed in takes the nearest.
    pub(crate) fn node_of(&self, position: Vec2, radius: f32) -> Option<IVec2> {
        let (footprint, grid) = (Footprint::of_radius(radius), self.map.grid());
        let near = |radius| self.map.node_near(&self.walls, position, footprint, radius);
        let anywhere = || grid.nearest_cell(footprint.to_node_space(position), 32, |node| footprint.fits(grid, node));
        near(Footprint::sight_radius(radius)).or_else(|| near(0.0)).or_else(anywhere)
    }

    /// The region that a unit at `position` can walk in.
    pub(crate) fn region_at(&self, position: Vec2, radius: f32) -> Option<u32> {
        self.map.regions(Footprint::of_radius(radius)).region(self.node_of(position, radius)?)
    }

    pub(crate) fn free_ground(&self, radius: f32, region: Option<u32>, stride: Vec2) -> FreeGround<'_> {
        FreeGround { walls: &self.walls, map: &self.map, radius, region, stride }
    }

    pub(super) fn set_solid(&mut self, rect: CellRect, solid: bool) {
        for obstacle in &mut self.obstacles {
            for cell in rect.intersection(obstacle.rect).cells() {
                let index = obstacle.index(cell);
                obstacle.temporary[index] = false;
            }
        }
        self.paint(rect, |_| solid);
    }

    pub(super) fn drop_obstacle(&mut self, rect: CellRect, ends_at_tick: u32) {
        let rect = rect.intersection(self.walls.bounds());
        let temporary = rect.cells().map(|cell| !self.walls.is_solid(cell) || self.is_temporary(cell)).collect();
        self.obstacles.push(Obstacle { rect, ends_at_tick, temporary });
        self.paint(rect, |_| true);
    }

    /// Makes paths go round a unit.
    pub(super) fn add_blocker(&mut self, id: UnitId, centre: Vec2, radius: f32) {
        self.blockers.insert(id, (centre, radius));
        self.count_blocker(centre, radius, 1);
    }

    pub(super) fn remove_blocker(&mut self, id: UnitId) {
        if let Some((centre, radius)) = self.blockers.remove(&id) {
            self.count_blocker(centre, radius, -1);
        }
    }

    pub(super) fn announcements(&mut self) -> impl Iterator<Item = WallsChanged> {
        self.unannounced.drain(..).map(|rect| WallsChanged { rect })
    }

    fn count_blocker(&mut self, centre: Vec2, radius: f32, change: i32) {
        let area = CellRect::covering((centre - radius, centre + radius));
        for cell in area
            .cells()
            .filter(|cell| centre.clamp(cell.as_vec2(), cell.as_vec2() + 1.0).distance(centre) < radius - 0.01)
        {
            let count = self.blockers_on_cell.entry(cell).or_default();
            *count = count.saturating_add_signed(change);
            if *count == 0 {
                self.blockers_on_cell.remove(&cell);
            }
        }
        self.stale.push(area);
    }

    fn paint(&mut self, rect: CellRect, solid: impl FnMut(IVec2) -> bool) {
        let rect = rect.intersection(self.walls.bounds());
        if !rect.is_empty() {
            self.walls.paint(rect, solid);
            [&mut self.stale, &mut self.wall_edits, &mut self.unannounced].into_iter().for_each(|list| list.push(rect));
        }
    }

    /// Brings `map` up to date.
    pub(super) fn refresh_map(&mut self) {
        if self.stale.len() > MAX_SEPARATE_EDITS {
            self.stale = self.stale.drain(..).reduce(CellRect::union).into_iter().collect();
        }
        for rect in self.stale.drain(..) {
            self.rejoined |=
                self.map.paint(rect, |cell| self.walls.is_solid(cell) || self.blockers_on_cell.contains_key(&cell));
            self.edits.push(rect);
        }
    }
}

/// Clears the obstacles whose time is up, and takes this tick's changes into the planning map.
pub(super) fn update_map(clock: Res<Clock>, mut field: ResMut<Battlefield>, mut changed: MessageWriter<WallsChanged>) {
    while let Some(index) = field.obstacles.iter().position(|obstacle| obstacle.ends_at_tick <= clock.tick()) {
        let ended = field.obstacles.remove(index);
        let stays = |cell| if ended.holds(cell) { field.is_temporary(cell) } else { field.walls.is_solid(cell) };
        let solid: Vec<bool> = ended.rect.cells().map(stays).collect();
        field.paint(ended.rect, |cell| solid[ended.index(cell)]);
    }
    field.refresh_map();
    changed.write_batch(field.announcements());
}

pub(super) fn forget_edits(mut field: ResMut<Battlefield>) {
    field.edits.clear();
    field.wall_edits.clear();
    field.rejoined = false;
}
