//! The walls of a running game, some of which clear themselves.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::map::{CellRect, Grid, SparseGrid};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Walls {
    /// Saved states share it until it changes.
    pub grid: Arc<Grid>,
    /// For each cell that is solid only for a while, the tick at which it clears.
    ends_at_tick: SparseGrid<u32>,
    /// The walls that clear themselves, by the tick at which they do.
    pub expiries: BTreeMap<u32, Vec<CellRect>>,
}

impl Walls {
    pub fn new(grid: Arc<Grid>) -> Self {
        Self { grid, ends_at_tick: SparseGrid::default(), expiries: BTreeMap::new() }
    }

    pub fn is_temporary(&self, cell: IVec2) -> bool {
        self.ends_at_tick.get(cell) > 0
    }

    pub fn set_solid(&mut self, rect: CellRect, solid: bool) {
        if !self.expiries.is_empty() {
            rect.cells().for_each(|cell| self.ends_at_tick.set(cell, 0));
        }
        Arc::make_mut(&mut self.grid).set_solid(rect, solid);
    }

    pub fn block_until(&mut self, rect: CellRect, tick: u32) {
        for cell in rect.cells() {
            let earlier = self.ends_at_tick.get(cell);
            if earlier > 0 || !self.grid.is_solid(cell) {
                self.ends_at_tick.set(cell, earlier.max(tick));
            }
        }
        self.expiries.entry(tick).or_default().push(rect);
        Arc::make_mut(&mut self.grid).set_solid(rect, true);
    }

    /// Clears the walls whose time is up, and returns where they were.
    pub fn expire(&mut self, now: u32) -> Vec<CellRect> {
        let mut cleared = Vec::new();
        while let Some(due) = self.expiries.first_entry().filter(|due| *due.key() <= now) {
            cleared.extend(due.remove());
        }
        for &rect in &cleared {
            let mut stays = Vec::new();
            for cell in rect.cells() {
                let ended = (1..=now).contains(&self.ends_at_tick.get(cell));
                stays.push(!ended && self.grid.is_solid(cell));
                if ended {
                    self.ends_at_tick.set(cell, 0);
                }
            }
            let mut stays = stays.into_iter();
            Arc::make_mut(&mut self.grid).paint(rect, |_| stays.next() == Some(true));
        }
        cleared
    }
}
