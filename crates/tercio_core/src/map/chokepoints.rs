//! Doors, alleys and crossings: ground that is too narrow for two crowds to pass each other.

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CellRect, Grid, Width, connected};

/// A patch of narrow ground that is larger than so many squares of its width, as a whole maze is, is too large for one side to
/// have to itself.
const MAX_SQUARES: usize = 41;

/// A connected patch of narrow ground. Patches and their mouths are named by their first cells, so that classes which
/// see the same door agree on it.
#[derive(Debug)]
pub(crate) struct Chokepoint {
    pub name: [i32; 2],
    /// The wide cells round it, each with the mouth that it is part of.
    mouths: FxHashMap<IVec2, [i32; 2]>,
}

impl Chokepoint {
    /// Two cells have the same mouth if they lie at the same way in.
    pub fn mouth(&self, cell: IVec2) -> Option<[i32; 2]> {
        self.mouths.get(&cell).copied()
    }
}

/// A class, and a team if gates are open to it. Those who have the same one see the same walls.
pub(crate) type Viewer = (u8, Option<u8>);

/// The chokepoints that have been asked about, by viewer and width. It is a cache: clear it when the walls change.
#[derive(Debug, Default)]
pub(crate) struct Chokepoints {
    /// `None` in a patch that is too large.
    index_of_cell: FxHashMap<(Viewer, Width, IVec2), Option<usize>>,
    found: Vec<Chokepoint>,
}

impl Chokepoints {
    /// The chokepoint that a cell is in, for a viewer and the grid that is closed to it.
    pub fn at(&mut self, viewer: Viewer, width: Width, grid: &Grid, cell: IVec2) -> Option<&Chokepoint> {
        if !self.index_of_cell.contains_key(&(viewer, width, cell)) && grid.is_narrow(cell, width) {
            self.explore(viewer, width, grid, cell);
        }
        Some(&self.found[(*self.index_of_cell.get(&(viewer, width, cell))?)?])
    }

    fn explore(&mut self, viewer: Viewer, width: Width, grid: &Grid, seed: IVec2) {
        let most = MAX_SQUARES * width.cells().pow(2) as usize;
        let cells = connected(seed, most, |cell| grid.is_narrow(cell, width));
        let index = (cells.len() <= most).then_some(self.found.len());
        self.index_of_cell.extend(cells.iter().map(|&cell| ((viewer, width, cell), index)));
        if index.is_none() {
            return;
        }
        let around = cells.iter().flat_map(|&cell| CellRect::of_cell(cell).grown(1).cells());
        let rim: FxHashSet<IVec2> =
            around.filter(|&cell| !grid.is_solid(cell) && !grid.is_narrow(cell, width)).collect();
        let mut mouths = FxHashMap::default();
        for &start in &rim {
            if !mouths.contains_key(&start) {
                let mouth = connected(start, usize::MAX, |cell| rim.contains(&cell));
                let name = first_of(&mouth);
                mouths.extend(mouth.into_iter().map(|cell| (cell, name)));
            }
        }
        self.found.push(Chokepoint { name: first_of(&cells), mouths });
    }
}

fn first_of(cells: &[IVec2]) -> [i32; 2] {
    cells.iter().map(IVec2::to_array).min().unwrap_or_default()
}
