//! One search that many units read, grown on a budget as far as they ask.

use glam::{IVec2, Vec2};

use super::corridor::Corridor;
use super::dstar::{DStarLite, Ground, PLAIN};
use super::{CongestionCosts, smooth};
use crate::map::{CellRect, Footprint, Grid, NavGrid};

/// Maps with more cells than this plan on the coarse level first.
const LARGE_MAP_CELLS: i32 = 400 * 400;
/// How many cells ahead a unit looks for a waypoint, farthest first.
const LOOK_AHEAD: [usize; 6] = [40, 20, 10, 5, 3, 2];
/// The room that a line to a waypoint leaves beside a unit, where it can.
const WALL_CLEARANCE: f32 = 0.3;

/// What decides each cell's weight, besides the map.
#[derive(Debug)]
struct Costs {
    footprint: Footprint,
    corridor: Option<Corridor>,
    congestion: CongestionCosts,
}

impl Costs {
    fn ground(&self, grid: &Grid) -> impl Ground {
        move |node| {
            if !self.footprint.fits(grid, node) || self.corridor.as_ref().is_some_and(|corridor| !corridor.admits(node))
            {
                return 0;
            }
            // Ground beside a wall costs more, so routes keep to the middle of a street.
            let beside_wall =
                match (self.footprint.has_clearance(grid, node, 1), self.footprint.has_clearance(grid, node, 2)) {
                    (_, true) => 0,
                    (true, false) => PLAIN / 8,
                    (false, false) => PLAIN * 3 / 4,
                };
            PLAIN + beside_wall + self.congestion.weight(node)
        }
    }
}

/// The way to one *hub* for units of one size.
#[derive(Debug)]
pub(crate) struct FlowField {
    hub: IVec2,
    costs: Costs,
    search: Option<DStarLite>,
    /// Nodes that units stand on and the search has yet to settle.
    wanted: Vec<IVec2>,
    edited: bool,
}

impl FlowField {
    /// `half_width` is how far to each side of a route its users spread.
    pub fn new(map: &NavGrid, footprint: Footprint, hub: IVec2, half_width: f32) -> Self {
        let corridor = (map.grid().size().element_product() > LARGE_MAP_CELLS).then(|| Corridor::new(half_width));
        let costs = Costs { footprint, corridor, congestion: CongestionCosts::default() };
        Self { hub, costs, search: None, wanted: Vec::new(), edited: false }
    }

    pub fn hub(&self) -> IVec2 {
        self.hub
    }

    pub fn congestion(&self) -> &CongestionCosts {
        &self.costs.congestion
    }

    /// Asks for the way from a node.
    pub fn want(&mut self, node: IVec2) {
        self.wanted.push(node);
    }

    pub fn is_wanted(&self) -> bool {
        !self.wanted.is_empty()
    }

    /// Whether the best way from a node is known.
    pub fn knows(&self, node: IVec2) -> bool {
        self.search.as_ref().is_some_and(|search| search.cost(node).is_some() && search.is_settled(node))
            && !(self.edited && self.costs.corridor.is_some())
    }

    pub fn take_edit(&mut self, map: &NavGrid, edited: CellRect) {
        self.edited = true;
        if let Some(corridor) = &mut self.costs.corridor {
            corridor.forget_routes();
        }
        self.refresh(map, [edited.grown(self.costs.footprint.cells() + 2)]);
    }

    pub fn set_congestion(&mut self, map: &NavGrid, congestion: CongestionCosts) {
        let changed = congestion.differences(&self.costs.congestion);
        self.costs.congestion = congestion;
        self.refresh(map, changed);
    }

    /// Works on the wanted nodes for about `allowed` expansions, and tells how many it took.
    pub fn grow(&mut self, map: &NavGrid, allowed: usize) -> usize {
        let mut budget = allowed;
        let regions = map.regions(self.costs.footprint);
        self.wanted.sort_unstable_by_key(IVec2::to_array);
        self.wanted.dedup();
        self.wanted.retain(|&node| regions.connects(node, self.hub));
        for index in 0..self.wanted.len() {
            let node = self.wanted[index];
            while let Some(corridor) = self.costs.corridor.as_mut().filter(|corridor| !corridor.serves(regions, node)) {
                if budget == 0 {
                    return allowed;
                }
                let admitted = corridor.extend(regions, node, self.hub, &mut budget);
                self.refresh(map, admitted);
            }
        }
        let Some(starts) = self.wanted.iter().copied().map(CellRect::of_cell).reduce(CellRect::union) else { return 0 };
        let ground = self.costs.ground(map.grid());
        let search = self.search.get_or_insert_with(|| DStarLite::new(map.grid().bounds(), self.hub, starts, &ground));
        // A focus that only grows unsettles nothing. A repair is cheaper aimed at where the units are now.
        search.refocus(if std::mem::take(&mut self.edited) { starts } else { starts.union(search.focus()) });
        self.wanted.retain(|&node| {
            budget -= search.grow(node, budget, &ground);
            !search.is_settled(node)
        });
        allowed - budget
    }

    /// The farthest point along the way from `node` that a unit at `from` can walk straight to.
    pub fn waypoint(&self, map: &NavGrid, node: IVec2, from: Vec2, radius: f32) -> Option<Vec2> {
        let (mut ahead, mut count) = ([Vec2::ZERO; LOOK_AHEAD[0] + 1], 0);
        for (slot, node) in ahead.iter_mut().zip(self.search.as_ref()?.descend(node)) {
            (*slot, count) = (self.costs.footprint.centre(node), count + 1);
        }
        let way = &ahead[..count];
        let last = count.checked_sub(1)?;
        let roomy = map.grid().wall_distance(from, radius + WALL_CLEARANCE) - 0.01;
        let in_sight = |&end: &usize| {
            let paid = || way[..=end].windows(2).map(|step| self.congestion().along(step[0], step[1])).sum::<f32>();
            map.grid().is_clear(from, way[end], if end > 3 { roomy } else { 0.0 }.max(Footprint::sight_radius(radius)))
                && (end <= 3 || self.congestion().along(from, way[end]) <= paid() + 2.0)
        };
        Some(way[LOOK_AHEAD.map(|cells| cells.min(last)).into_iter().find(in_sight).unwrap_or(last.min(1))])
    }

    /// The corners of the whole way from a known node to the hub.
    pub fn route(&self, map: &NavGrid, node: IVec2, radius: f32) -> Option<Vec<Vec2>> {
        let path: Vec<Vec2> =
            self.search.as_ref()?.descend(node).map(|node| self.costs.footprint.centre(node)).collect();
        (path.last() == Some(&self.costs.footprint.centre(self.hub)))
            .then(|| smooth::pull_taut(map.grid(), self.congestion(), &path, radius))
    }

    /// A cell's cost in metres and whether it is on the open list, if the search has reached it.
    #[cfg(feature = "game")]
    pub fn inspect(&self, cell: IVec2) -> Option<(f32, bool)> {
        let (cost, open) = self.search.as_ref()?.inspect(cell)?;
        Some((cost as f32 / super::dstar::STRAIGHT as f32, open))
    }

    /// The cells that the last repair expanded.
    #[cfg(feature = "game")]
    pub fn touched(&self) -> &[IVec2] {
        self.search.as_ref().map_or(&[], DStarLite::touched)
    }

    fn refresh(&mut self, map: &NavGrid, areas: impl IntoIterator<Item = CellRect>) {
        if let Some(search) = &mut self.search {
            for area in areas {
                search.refresh(area.intersection(map.grid().bounds()), &self.costs.ground(map.grid()));
            }
        }
    }
}
