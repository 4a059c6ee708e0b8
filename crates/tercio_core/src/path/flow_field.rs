//! One search that many units read, grown on a budget as far as they ask.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::corridor::Corridor;
use super::dstar::{DStarLite, Ground};
use super::weights::{CrowdWeights, weight};
use super::{CongestionCosts, smooth};
use crate::map::{CellRect, Footprint, NavGrid};

/// Maps with more cells than this plan on the coarse level first.
const LARGE_MAP_CELLS: i32 = 400 * 400;
/// How many cells ahead a unit looks for a waypoint, farthest first.
const LOOK_AHEAD: [usize; 6] = [40, 20, 10, 5, 3, 2];
/// The room that a line to a waypoint leaves beside a unit, where it can.
const WALL_CLEARANCE: f32 = 0.3;
/// A shortcut may cross this many metres' worth of crowd more than the way that it replaces.
const CROWD_TOLERANCE: f32 = 2.0;

/// What decides each cell's weight, besides the map.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Costs {
    footprint: Footprint,
    crowd: CrowdWeights,
    corridor: Option<Corridor>,
    congestion: Arc<CongestionCosts>,
}

impl Costs {
    fn ground(&self, map: &NavGrid) -> impl Ground {
        move |node| {
            let admitted = self.corridor.as_ref().is_none_or(|corridor| corridor.admits(node));
            if admitted { weight(map, self.footprint, &self.crowd, &self.congestion, node) } else { 0 }
        }
    }
}

/// The way to one *hub* for units of one size.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct FlowField {
    hub: IVec2,
    costs: Costs,
    search: Option<DStarLite>,
    /// Nodes that units stand on and the search has yet to settle.
    wanted: Vec<IVec2>,
    /// Weights have changed since it last grew.
    edited: bool,
    corridor_is_stale: bool,
}

impl FlowField {
    /// For so many users, who spread `half_width` metres to each side of a route.
    pub fn new(map: &NavGrid, footprint: Footprint, hub: IVec2, heads: usize, half_width: f32) -> Self {
        let corridor = (map.grid().size().element_product() > LARGE_MAP_CELLS).then(|| Corridor::new(half_width));
        let costs = Costs { footprint, crowd: CrowdWeights::new(heads), corridor, congestion: Arc::default() };
        Self { hub, costs, search: None, wanted: Vec::new(), edited: false, corridor_is_stale: false }
    }

    pub fn footprint(&self) -> Footprint {
        self.costs.footprint
    }

    /// The cost from a node to the hub in metres, if the search has reached it.
    pub fn metres_from(&self, node: IVec2) -> Option<f32> {
        Some(self.search.as_ref()?.cost(node)? as f32 / super::dstar::STRAIGHT as f32)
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
            && !self.corridor_is_stale
    }

    /// Takes in changes to the map. `rejoined` says that its regions may have split or merged.
    pub fn take_edits(&mut self, map: &NavGrid, edits: impl Iterator<Item = CellRect>, rejoined: bool) {
        self.edited = true;
        if let Some(corridor) = self.costs.corridor.as_mut()
            && rejoined
        {
            corridor.forget_routes();
            self.corridor_is_stale = true;
        }
        let reach = self.costs.footprint.cells() + self.costs.crowd.reach().max(2);
        self.refresh(map, edits.map(|edit| edit.grown(reach)));
    }

    pub fn set_congestion(&mut self, map: &NavGrid, congestion: Arc<CongestionCosts>) {
        let changed = congestion.differences(&self.costs.congestion);
        self.costs.congestion = congestion;
        self.edited |= !changed.is_empty();
        let to_node = self.costs.footprint.cells() / 2;
        self.refresh(
            map,
            changed.into_iter().map(|area| CellRect { min: area.min - to_node, max: area.max - to_node }),
        );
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
                let admitted = corridor.extend(map, self.costs.footprint, node, self.hub, &mut budget);
                self.refresh(map, admitted);
            }
        }
        let Some(starts) = self.wanted.iter().copied().map(CellRect::of_cell).reduce(CellRect::union) else { return 0 };
        self.corridor_is_stale = false;
        let ground = self.costs.ground(map);
        let search = self
            .search
            .get_or_insert_with(|| DStarLite::new(map.grid().bounds(), self.hub, starts, map.least_weight(), &ground));
        // A focus that only grows unsettles nothing. A repair is cheaper aimed at where the units are now.
        search.refocus(if std::mem::take(&mut self.edited) { starts } else { starts.union(search.focus()) });
        self.wanted.retain(|&node| {
            search.grow(node, &mut budget, &ground);
            !search.is_settled(node)
        });
        allowed - budget
    }

    /// The farthest point along the way from `node` that a unit at `from` can walk straight to.
    pub fn waypoint(&self, map: &NavGrid, node: IVec2, from: Vec2, radius: f32) -> Option<Vec2> {
        let mut ahead = [Vec2::ZERO; LOOK_AHEAD[0] + 1];
        let mut count = 0;
        for (slot, node) in ahead.iter_mut().zip(self.search.as_ref()?.descend(node)) {
            *slot = self.costs.footprint.centre(node);
            count += 1;
        }
        let way = &ahead[..count];
        let last = count.checked_sub(1)?;
        let roomy = map.grid().wall_distance(from, radius + WALL_CLEARANCE) - 0.01;
        let in_sight = |&end: &usize| {
            let paid = || way[..=end].windows(2).map(|step| self.congestion().along(step[0], step[1])).sum::<f32>();
            let meets_no_more_crowd = || {
                let on_line = self.congestion().along(from, way[end]);
                on_line <= CROWD_TOLERANCE || on_line <= paid() + CROWD_TOLERANCE
            };
            map.grid().is_clear(from, way[end], if end > 3 { roomy } else { 0.0 }.max(Footprint::sight_radius(radius)))
                && (end <= 3 || meets_no_more_crowd())
                && smooth::is_no_slower(map, from, &way[1.min(end)..=end])
        };
        Some(way[LOOK_AHEAD.map(|cells| cells.min(last)).into_iter().find(in_sight).unwrap_or(last.min(1))])
    }

    /// The corners of the whole way from a known node to the hub.
    pub fn route(&self, map: &NavGrid, node: IVec2, radius: f32) -> Option<Vec<Vec2>> {
        let path: Vec<Vec2> =
            self.search.as_ref()?.descend(node).map(|node| self.costs.footprint.centre(node)).collect();
        (path.last() == Some(&self.costs.footprint.centre(self.hub)))
            .then(|| smooth::pull_taut(map, self.congestion(), &path, radius, self.costs.crowd.reach() as f32))
    }

    /// A cell's cost in metres and whether it is on the open list, if the search has reached it.
    pub fn inspect(&self, cell: IVec2) -> Option<(f32, bool)> {
        let (cost, open) = self.search.as_ref()?.inspect(cell)?;
        Some((cost as f32 / super::dstar::STRAIGHT as f32, open))
    }

    /// The cells that the last repair expanded.
    pub fn touched(&self) -> &[IVec2] {
        self.search.as_ref().map_or(&[], DStarLite::touched)
    }

    fn refresh(&mut self, map: &NavGrid, areas: impl IntoIterator<Item = CellRect>) {
        if let Some(search) = &mut self.search {
            for area in areas {
                search.refresh(area.intersection(map.grid().bounds()), &self.costs.ground(map));
            }
        }
    }
}
