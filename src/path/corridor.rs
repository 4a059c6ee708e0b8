//! The coarse level: A* from portal to portal picks the sectors that a long search may enter.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dstar::{STRAIGHT, octile};
use crate::map::{CellRect, Regions, SECTOR};

/// One coarse expansion takes about as long as this many fine ones.
const WORK_PER_NODE: usize = 5;
/// A route shorter than this can afford room for detours round crowds.
const SHORT_ROUTE_COST: u32 = 200 * STRAIGHT;
const SHORT_ROUTE_EXTRA_SECTORS: i32 = 3;

/// A coarse search that can pause when its budget runs out.
#[derive(Debug)]
struct CoarseSearch {
    open: BinaryHeap<Reverse<(u32, u32, [i32; 2])>>,
    cost_and_parent: FxHashMap<IVec2, (u32, Option<IVec2>)>,
}

#[derive(Debug)]
pub(super) struct Corridor {
    /// Sectors admitted on each side of a route.
    breadth: i32,
    sectors: FxHashSet<IVec2>,
    /// The parts from which the corridor is known to lead to the goal.
    spine: FxHashSet<u32>,
    coarse: Option<CoarseSearch>,
}

impl Corridor {
    pub fn new(half_width: f32) -> Self {
        let breadth = 1 + half_width as i32 / SECTOR;
        Self { breadth, sectors: FxHashSet::default(), spine: FxHashSet::default(), coarse: None }
    }

    #[inline]
    pub fn admits(&self, cell: IVec2) -> bool {
        self.sectors.contains(&(cell >> SECTOR.ilog2()))
    }

    /// After an edit the routes are found again. The sectors stay, so the fine search stays valid.
    pub fn forget_routes(&mut self) {
        self.spine.clear();
        self.coarse = None;
    }

    pub fn serves(&self, regions: &Regions, start: IVec2) -> bool {
        regions.part(start).is_some_and(|part| self.spine.contains(&part))
    }

    /// Works on joining `start` to the corridor, which it must be able to reach. Returns the areas newly admitted.
    pub fn extend(&mut self, regions: &Regions, start: IVec2, goal: IVec2, budget: &mut usize) -> Vec<CellRect> {
        let coarse = self.coarse.get_or_insert_with(|| CoarseSearch {
            open: [Reverse((0, 0, start.into()))].into(),
            cost_and_parent: FxHashMap::from_iter([(start, (0, None))]),
        });
        let (end, length) = loop {
            if *budget == 0 {
                return Vec::new();
            }
            *budget = budget.saturating_sub(WORK_PER_NODE);
            let Some(Reverse((estimate, cost, cell))) = coarse.open.pop() else {
                self.coarse = None;
                return Vec::new();
            };
            let cell = IVec2::from(cell);
            if cost > coarse.cost_and_parent[&cell].0 {
                continue;
            }
            if regions.part(cell).is_some_and(|part| self.spine.contains(&part) || regions.part(goal) == Some(part)) {
                break (cell, estimate);
            }
            for next in regions.exits(cell) {
                let cost = cost.saturating_add(octile(next - cell));
                let known = coarse.cost_and_parent.entry(next).or_insert((u32::MAX, None));
                if cost < known.0 {
                    *known = (cost, Some(cell));
                    coarse.open.push(Reverse((cost.saturating_add(octile(goal - next)), cost, next.into())));
                }
            }
        };
        let breadth = self.breadth + if length < SHORT_ROUTE_COST { SHORT_ROUTE_EXTRA_SECTORS } else { 0 };
        let mut admitted = Vec::new();
        for cell in std::iter::successors(Some(end), |cell| coarse.cost_and_parent[cell].1) {
            self.spine.extend(regions.part(cell));
            let new = CellRect::of_cell(cell / SECTOR).grown(breadth).cells().filter(|&at| self.sectors.insert(at));
            admitted.extend(new.map(|at| CellRect { min: at * SECTOR, max: (at + 1) * SECTOR }));
        }
        self.coarse = None;
        admitted
    }
}
