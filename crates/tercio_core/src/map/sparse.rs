//! A value for each cell, stored only in the sectors where one is set.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::SECTOR;

/// Cells that were never set hold the default. Clones share their sectors until one changes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct SparseGrid<T>(BTreeMap<[i32; 2], Arc<Vec<T>>>);

fn locate(cell: IVec2) -> ([i32; 2], usize) {
    let local = cell & (SECTOR - 1);
    ((cell >> SECTOR.ilog2()).to_array(), (local.y * SECTOR + local.x) as usize)
}

impl<T: Copy + Default + PartialEq> SparseGrid<T> {
    pub fn get(&self, cell: IVec2) -> T {
        let (sector, index) = locate(cell);
        self.0.get(&sector).map_or(T::default(), |values| values[index])
    }

    pub fn set(&mut self, cell: IVec2, value: T) {
        if self.get(cell) != value {
            let (sector, index) = locate(cell);
            let values = self.0.entry(sector).or_insert_with(|| vec![T::default(); (SECTOR * SECTOR) as usize].into());
            Arc::make_mut(values)[index] = value;
        }
    }
}
