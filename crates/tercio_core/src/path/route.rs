//! One unit's own way to a point: nodes far apart all the way, and corners for the next stretch only.
//!
//! It keeps no search, so a thousand of them take little time and next to no memory.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::coarse::{CoarseSearch, Outcome};
use super::dstar::DStarLite;
use super::weights::{CrowdWeights, weight};
use super::{CongestionCosts, jump, smooth};
use crate::map::{CellRect, Footprint, Grid, MapView, NavGrid, SECTOR};
use crate::math;

/// A stretch runs past this many portals.
const STRETCH_PORTALS: usize = 5;
/// The next stretch is planned this many metres before the end of one, so that no unit walks up to a portal.
const STRETCH_OVERLAP: f32 = 12.0;

/// Among so many small obstacles that a jump point search expands more than this, the coarse level is quicker.
const MAX_JUMP_POINTS: usize = 4000;
/// One of its expansions takes about as long as this many of D* Lite's.
const WORK_PER_JUMP_POINT: usize = 4;

/// What a stretch pays for besides its length.
#[derive(Clone, Copy)]
pub(crate) struct RouteCosts<'a> {
    pub congestion: &'a CongestionCosts,
    /// About how many others will take the same way.
    pub heads: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Route {
    /// The corners of the present stretch, with the next one last.
    corners: Vec<Vec2>,
    /// The nodes after that stretch, from the goal's back to the next portal's.
    nodes: Vec<IVec2>,
    end: Vec2,
}

impl Route {
    /// The way between two nodes, if there is one. It adds the nodes that it expands to `work`.
    pub fn plan(
        map: &NavGrid,
        costs: RouteCosts,
        radius: f32,
        from: IVec2,
        goal: IVec2,
        work: &mut usize,
    ) -> Option<Self> {
        let footprint = Footprint::of_radius(radius);
        let nodes = match shortest(map, footprint, from, goal, work) {
            Some(path) => path.nodes().into_iter().rev().step_by(SECTOR as usize).collect(),
            None => portals(map, footprint, from, goal, work)?,
        };
        Self { corners: Vec::new(), nodes, end: footprint.centre(goal) }.extended(map, costs, radius, from, work)
    }

    /// The corners of the whole way between two nodes, after the first.
    pub fn whole(map: MapView, from: IVec2, goal: IVec2) -> Option<Vec<Vec2>> {
        let congestion = &CongestionCosts::default();
        let costs = RouteCosts { congestion, heads: 0 };
        let footprint = map.footprint();
        if let Some(path) = shortest(map.nav, footprint, from, goal, &mut 0) {
            return Some(smooth::round_corners(map.nav, path.turns(), map.radius).split_off(1));
        }
        let mut route = Self::plan(map.nav, costs, map.radius, from, goal, &mut 0)?;
        let mut path = vec![footprint.centre(from)];
        loop {
            path.extend(route.corners.iter().rev());
            if route.nodes.is_empty() {
                break;
            }
            route = route.extended(
                map.nav,
                costs,
                map.radius,
                footprint.to_node_space(route.corners[0]).as_ivec2(),
                &mut 0,
            )?;
        }
        Some(smooth::pull_taut(map.nav, congestion, &path, map.radius, 0.0).split_off(1))
    }

    /// About how many metres of plain ground take as long as the way between two nodes. It adds to `work`.
    pub fn cost_between(map: MapView, from: IVec2, goal: IVec2, work: &mut usize) -> Option<f32> {
        let footprint = map.footprint();
        if let Some(path) = shortest(map.nav, footprint, from, goal, work) {
            return Some(math::length_through(smooth::round_corners(map.nav, path.turns(), map.radius)));
        }
        let mut nodes = portals(map.nav, footprint, from, goal, work)?;
        nodes.push(from);
        let path: Vec<Vec2> = nodes.into_iter().map(|node| footprint.centre(node)).collect();
        let corners = smooth::pull_taut(map.nav, &CongestionCosts::default(), &path, map.radius, 0.0);
        Some(corners.windows(2).map(|leg| map.nav.travel(leg[0], leg[1])).sum())
    }

    /// The same route with its next stretch planned from a node. `None` if walls have closed that stretch.
    pub fn extended(
        &self,
        map: &NavGrid,
        costs: RouteCosts,
        radius: f32,
        from: IVec2,
        work: &mut usize,
    ) -> Option<Self> {
        let footprint = Footprint::of_radius(radius);
        let (later, stretch) = self.nodes.split_at(self.nodes.len().saturating_sub(STRETCH_PORTALS));
        let target = *stretch.first()?;
        let is_free = |corners: &Vec<Vec2>| corners.windows(2).all(|leg| costs.congestion.along(leg[0], leg[1]) == 0.0);
        let alone = (costs.heads == 0).then(|| shortest(map, footprint, from, target, work)).flatten();
        let mut corners = match alone.map(|path| smooth::round_corners(map, path.turns(), radius)).filter(is_free) {
            Some(corners) => corners,
            None => cheapest(map, costs, radius, from, stretch, work)?,
        };
        corners.reverse();
        // The first corner is where it set out from.
        corners.truncate((corners.len() - 1).max(1));
        Some(Self { corners, nodes: later.to_vec(), end: self.end })
    }

    /// The centre of the goal's node.
    pub fn end(&self) -> Vec2 {
        self.end
    }

    pub fn next_corner(&self) -> Vec2 {
        self.corners[self.corners.len() - 1]
    }

    pub fn corner_after_next(&self) -> Option<Vec2> {
        self.corners.iter().rev().nth(1).copied()
    }

    /// Drops the next corner, unless it is the last of the stretch.
    pub fn pass_corner(&mut self) {
        self.corners.truncate((self.corners.len() - 1).max(1));
    }

    /// Whether a unit at `position` should have the route [`extended`](Self::extended).
    pub fn runs_out(&self, position: Vec2) -> bool {
        self.corners.len() == 1 && !self.nodes.is_empty() && position.distance(self.corners[0]) < STRETCH_OVERLAP
    }

    /// The points that it leads through, from the next corner on. Those after this stretch are only portals.
    pub fn points(&self, radius: f32) -> impl Iterator<Item = Vec2> + Clone {
        let later = self.nodes.iter().rev().map(move |&node| Footprint::of_radius(radius).centre(node));
        self.corners.iter().rev().copied().chain(later)
    }

    /// Whether no wall has risen across this stretch.
    pub fn is_open(&self, grid: &Grid, radius: f32) -> bool {
        self.corners.windows(2).all(|leg| grid.is_clear(leg[0], leg[1], Footprint::sight_radius(radius)))
    }
}

/// A shortest path, if all ground costs the same and one is soon found.
fn shortest(map: &NavGrid, footprint: Footprint, from: IVec2, goal: IVec2, work: &mut usize) -> Option<jump::Found> {
    if map.paces().is_some() || !map.regions(footprint).connects(from, goal) {
        return None;
    }
    let found = jump::search(map.wall_bits(footprint), from, goal, MAX_JUMP_POINTS);
    *work += found
        .as_ref()
        .map_or(WORK_PER_JUMP_POINT * MAX_JUMP_POINTS, |found| WORK_PER_JUMP_POINT * found.expanded + found.steps());
    found
}

/// The goal, and the nodes beyond each portal from there back to the first.
fn portals(map: &NavGrid, footprint: Footprint, from: IVec2, goal: IVec2, work: &mut usize) -> Option<Vec<IVec2>> {
    let mut budget = usize::MAX;
    let outcome = CoarseSearch::new(from).run(map, footprint, goal, |_| false, &mut budget);
    *work += usize::MAX - budget;
    let Outcome::Found(mut nodes, _) = outcome else { return None };
    nodes.pop();
    nodes.insert(0, goal);
    Some(nodes)
}

/// The corners of the way to the first node of a stretch that costs least, crowds and ground counted.
fn cheapest(
    map: &NavGrid,
    costs: RouteCosts,
    radius: f32,
    from: IVec2,
    stretch: &[IVec2],
    work: &mut usize,
) -> Option<Vec<Vec2>> {
    let footprint = Footprint::of_radius(radius);
    let span = stretch.iter().fold(CellRect::of_cell(from), |span, &node| span.union(CellRect::of_cell(node)));
    let window = span.grown(SECTOR).intersection(map.grid().bounds());
    let crowd = CrowdWeights::new(costs.heads);
    let ground = |node| if window.contains(node) { weight(map, footprint, &crowd, costs.congestion, node) } else { 0 };
    let mut search = DStarLite::new(window, stretch[0], CellRect::of_cell(from), map.least_weight(), &ground);
    *work += search.settle(from, &ground);
    search.cost(from)?;
    let path: Vec<Vec2> = search.descend(from).map(|node| footprint.centre(node)).collect();
    Some(smooth::pull_taut(map, costs.congestion, &path, radius, 0.0))
}
