//! What is solid in a running game: walls, some of which clear themselves, and the obstacles that stand on the map.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::crowd::Alliances;
use crate::map::{CellRect, Grid, SparseGrid};

/// An obstacle's number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObstacleId(pub u32);

/// What stands on a cell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Cover {
    obstacles: u32,
    /// Whether there is a wall under them.
    hides_wall: bool,
}

/// What is solid in a game: walls, some of which clear themselves, and obstacles.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Walls {
    /// Solid where there is a wall or an obstacle. Saved states share it until it changes.
    pub(crate) grid: Arc<Grid>,
    /// For each cell that is a wall only for a while, the tick at which it clears.
    ends_at_tick: SparseGrid<u32>,
    /// The walls that clear themselves, by the tick at which they do.
    pub(crate) expiries: BTreeMap<u32, Vec<CellRect>>,
    pub(crate) obstacles: BTreeMap<ObstacleId, Vec<CellRect>>,
    /// The obstacles that are gates, each with the teams that it is open to.
    pub(crate) gates: BTreeMap<ObstacleId, Vec<u8>>,
    covers: SparseGrid<Cover>,
    /// One more than the highest number that an obstacle has had.
    pub(crate) next_obstacle: u32,
}

impl Walls {
    pub(crate) fn new(grid: Arc<Grid>) -> Self {
        Self {
            grid,
            ends_at_tick: SparseGrid::default(),
            expiries: BTreeMap::new(),
            obstacles: BTreeMap::new(),
            gates: BTreeMap::new(),
            covers: SparseGrid::default(),
            next_obstacle: 0,
        }
    }

    /// Solid where there is a wall or an obstacle. It is shared with clones of the state until it changes.
    pub fn grid(&self) -> &Arc<Grid> {
        &self.grid
    }

    /// The cells of each obstacle.
    pub fn obstacles(&self) -> &BTreeMap<ObstacleId, Vec<CellRect>> {
        &self.obstacles
    }

    /// The obstacles that are gates, each with the teams that it is open to. Their allies pass too.
    pub fn gates(&self) -> &BTreeMap<ObstacleId, Vec<u8>> {
        &self.gates
    }

    /// The cells of the gates that a team may pass.
    pub(crate) fn gates_open_to(&self, team: u8, alliances: &Alliances) -> Vec<CellRect> {
        let open = self.gates.iter().filter(|(_, teams)| teams.iter().any(|&own| alliances.are_allies(own, team)));
        open.flat_map(|(id, _)| &self.obstacles[id]).copied().collect()
    }

    /// Whether a cell is solid to those who may pass some gates.
    pub(crate) fn stops(&self, cell: IVec2, open_gates: &[CellRect]) -> bool {
        let gates = || open_gates.iter().filter(|gate| gate.contains(cell)).count();
        self.grid.is_solid(cell) && (self.is_wall(cell) || self.covers.get(cell).obstacles as usize > gates())
    }

    /// The lowest number above all that obstacles have had.
    pub fn next_obstacle(&self) -> ObstacleId {
        ObstacleId(self.next_obstacle)
    }

    /// Whether a cell would be solid with no obstacle on it.
    pub fn is_wall(&self, cell: IVec2) -> bool {
        self.grid.is_solid(cell)
            && matches!(self.covers.get(cell), Cover { obstacles: 0, .. } | Cover { hides_wall: true, .. })
    }

    /// Whether a cell is a wall that will clear itself.
    pub fn is_temporary(&self, cell: IVec2) -> bool {
        self.ends_at_tick.get(cell) > 0
    }

    /// The cells that are walls until a tick, by that tick.
    pub(crate) fn temporary(&self) -> impl Iterator<Item = (u32, CellRect)> {
        self.expiries.iter().flat_map(move |(&tick, rects)| {
            let standing =
                rects.iter().flat_map(move |rect| rect.rects_where(|cell| self.ends_at_tick.get(cell) == tick));
            standing.map(move |rect| (tick, rect))
        })
    }

    /// The walls that are there for good, without the obstacles.
    pub(crate) fn lasting(&self) -> Arc<Grid> {
        let mut grid = self.grid.clone();
        for &rect in self.expiries.values().chain(self.obstacles.values()).flatten() {
            Arc::make_mut(&mut grid).paint(rect, |cell| self.is_wall(cell) && !self.is_temporary(cell));
        }
        grid
    }

    pub(crate) fn set_solid(&mut self, rect: CellRect, solid: bool) {
        if !self.expiries.is_empty() {
            rect.cells().for_each(|cell| self.ends_at_tick.set(cell, 0));
        }
        self.paint(rect, |_| solid);
    }

    pub(crate) fn block_until(&mut self, rect: CellRect, tick: u32) {
        for cell in rect.cells() {
            let earlier = self.ends_at_tick.get(cell);
            if earlier > 0 || !self.is_wall(cell) {
                self.ends_at_tick.set(cell, earlier.max(tick));
            }
        }
        self.expiries.entry(tick).or_default().push(rect);
        self.paint(rect, |_| true);
    }

    /// Clears the walls whose time is up, and returns where they were.
    pub(crate) fn expire(&mut self, now: u32) -> Vec<CellRect> {
        let mut cleared = Vec::new();
        while let Some(due) = self.expiries.first_entry().filter(|due| *due.key() <= now) {
            cleared.extend(due.remove());
        }
        for &rect in &cleared {
            let mut stays = Vec::new();
            for cell in rect.cells() {
                let ended = (1..=now).contains(&self.ends_at_tick.get(cell));
                stays.push(!ended && self.is_wall(cell));
                if ended {
                    self.ends_at_tick.set(cell, 0);
                }
            }
            let mut stays = stays.into_iter();
            self.paint(rect, |_| stays.next() == Some(true));
        }
        cleared
    }

    /// Puts an obstacle, which must not be there yet, on some cells of the map. With teams it is their gate.
    pub(crate) fn add_obstacle(&mut self, id: ObstacleId, cells: Vec<CellRect>, open_to: &[u8]) {
        self.gates.extend((!open_to.is_empty()).then(|| (id, open_to.to_vec())));
        self.count_obstacle(&cells, 1);
        self.obstacles.insert(id, cells);
        self.next_obstacle = self.next_obstacle.max(id.0.saturating_add(1));
    }

    /// Returns the cells that it stood on.
    pub(crate) fn remove_obstacle(&mut self, id: ObstacleId) -> Vec<CellRect> {
        self.gates.remove(&id);
        let cells = self.obstacles.remove(&id).unwrap_or_default();
        self.count_obstacle(&cells, -1);
        cells
    }

    fn count_obstacle(&mut self, cells: &[CellRect], change: i32) {
        for &rect in cells {
            let mut walls = rect.cells().map(|cell| self.is_wall(cell)).collect::<Vec<_>>().into_iter();
            for cell in rect.cells() {
                let obstacles = self.covers.get(cell).obstacles.saturating_add_signed(change);
                self.covers.set(cell, Cover { obstacles, hides_wall: false });
            }
            self.paint(rect, |_| walls.next() == Some(true));
        }
    }

    /// Sets where there are walls in a rectangle of the map, row by row.
    fn paint(&mut self, rect: CellRect, mut is_wall: impl FnMut(IVec2) -> bool) {
        Arc::make_mut(&mut self.grid).paint(rect, |cell| {
            let is_wall = is_wall(cell);
            let Cover { obstacles, .. } = self.covers.get(cell);
            if obstacles > 0 {
                self.covers.set(cell, Cover { obstacles, hides_wall: is_wall });
            }
            is_wall || obstacles > 0
        });
    }
}
