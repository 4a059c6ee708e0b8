//! The sectors that a long search may enter, as the coarse level picks them.

use std::collections::BTreeSet;

use glam::IVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::coarse::{CoarseSearch, Outcome};
use super::dstar::STRAIGHT;
use super::sorted;
use crate::map::{CellRect, Footprint, NavGrid, Regions, SECTOR};

/// A route shorter than 200 m can afford room for detours round crowds.
const SHORT_ROUTE_COST: u32 = 200 * STRAIGHT;
const SHORT_ROUTE_EXTRA_SECTORS: i32 = 3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Corridor {
    /// Sectors admitted on each side of a route.
    breadth: i32,
    #[serde(serialize_with = "sorted::map")]
    sectors: FxHashMap<IVec2, ()>,
    /// The parts from which the corridor is known to lead to the goal.
    spine: BTreeSet<u32>,
    search: Option<CoarseSearch>,
}

impl Corridor {
    pub fn new(half_width: f32) -> Self {
        let breadth = 1 + half_width as i32 / SECTOR;
        Self { breadth, sectors: FxHashMap::default(), spine: BTreeSet::new(), search: None }
    }

    #[inline]
    pub fn admits(&self, cell: IVec2) -> bool {
        self.sectors.contains_key(&(cell >> SECTOR.ilog2()))
    }

    /// When parts have been renumbered the routes are found again. The sectors stay, so the fine search stays valid.
    pub fn forget_routes(&mut self) {
        self.spine.clear();
        self.search = None;
    }

    pub fn serves(&self, regions: &Regions, start: IVec2) -> bool {
        regions.part(start).is_some_and(|part| self.spine.contains(&part))
    }

    /// Works on joining `start` to the corridor, which it must be able to reach. Returns the areas newly admitted.
    pub fn extend(
        &mut self,
        map: &NavGrid,
        footprint: Footprint,
        start: IVec2,
        goal: IVec2,
        budget: &mut usize,
    ) -> Vec<CellRect> {
        let regions = map.regions(footprint);
        let mut search = self.search.take().unwrap_or_else(|| CoarseSearch::new(start));
        let (cells, cost) = match search.run(map, footprint, goal, |part| self.spine.contains(&part), budget) {
            Outcome::Found(cells, cost) => (cells, cost),
            Outcome::NoWay => return Vec::new(),
            Outcome::Paused => {
                self.search = Some(search);
                return Vec::new();
            }
        };
        let breadth = self.breadth + if cost < SHORT_ROUTE_COST { SHORT_ROUTE_EXTRA_SECTORS } else { 0 };
        let mut admitted = Vec::new();
        for cell in cells {
            self.spine.extend(regions.part(cell));
            let around = CellRect::of_cell(cell / SECTOR).grown(breadth).cells();
            let new = around.filter(|&at| self.sectors.insert(at, ()).is_none());
            admitted.extend(new.map(|at| CellRect { min: at * SECTOR, max: (at + 1) * SECTOR }));
        }
        admitted
    }
}
