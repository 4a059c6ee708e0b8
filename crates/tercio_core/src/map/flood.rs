//! Flood fill.

use glam::IVec2;
use rustc_hash::FxHashSet;

/// The accepted cells that join `seed` side by side. It stops once there are more than `most`.
pub(crate) fn connected(seed: IVec2, most: usize, accept: impl Fn(IVec2) -> bool) -> Vec<IVec2> {
    let mut cells = vec![seed];
    let mut seen = FxHashSet::from_iter([seed]);
    let mut next = 0;
    while next < cells.len() && cells.len() <= most {
        let around = super::SIDES.map(|side| cells[next] + side);
        cells.extend(around.into_iter().filter(|&cell| seen.insert(cell) && accept(cell)));
        next += 1;
    }
    cells
}
