//! Jump point search (Harabor and Grastien, 2011 and 2014): one exact query on ground that costs the same everywhere.
//!
//! Of equally short paths it follows only the one that takes its diagonal steps first. That path turns only beside
//! the end of a wall, so the search scans whole lines of bits for such ends, and queues nothing in between.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::once;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::dstar::{DIAGONAL, Octile, STRAIGHT};
use crate::map::{Lines, WINDOW, WallBits};

/// A diagonal that has made the way this much longer than its estimate is queued, and goes on only if it has to.
const DIAGONAL_SLACK: u32 = 12 * STRAIGHT;
/// Room for the nodes of a usual query, so that the table seldom grows.
const USUAL_NODES: usize = 400;

/// A shortest path, and the jump points that were expanded to find it.
pub(super) struct Found {
    /// From the start to the goal. Between two of them the path goes diagonally first, and then straight.
    points: Vec<IVec2>,
    pub expanded: usize,
}

impl Found {
    pub fn length(&self) -> f64 {
        let offsets = self.points.windows(2).map(|leg| (leg[1] - leg[0]).abs());
        let octile = |offset: IVec2| {
            f64::from(offset.max_element()) + f64::from(offset.min_element()) * (std::f64::consts::SQRT_2 - 1.0)
        };
        offsets.map(octile).fold(0.0, |sum, length| sum + length)
    }

    /// The nodes where it may turn, and both ends.
    pub fn turns(&self) -> impl Iterator<Item = IVec2> {
        let legs = self.points.windows(2).flat_map(|leg| {
            let offset = leg[1] - leg[0];
            let bend = leg[0] + offset.signum() * offset.abs().min_element();
            [Some(leg[0]), Some(bend).filter(|bend| !leg.contains(bend))]
        });
        once(self.points[0]).chain(legs.flatten().skip(1)).chain(self.points.last().copied())
    }

    /// One less than its nodes.
    pub fn steps(&self) -> usize {
        self.points.windows(2).map(|leg| (leg[1] - leg[0]).abs().max_element() as usize).sum()
    }

    /// Every node, both ends included.
    pub fn nodes(&self) -> Vec<IVec2> {
        let mut node = self.points[0];
        let mut nodes = vec![node];
        for &point in &self.points {
            while node != point {
                node += (point - node).signum();
                nodes.push(node);
            }
        }
        nodes
    }
}

struct Search<'a> {
    walls: &'a WallBits,
    goal: IVec2,
    /// The estimated whole cost above the node's number.
    open: BinaryHeap<Reverse<u64>>,
    /// Keys whose estimate is the least there is, which need no sorting. The newest is the nearest to the goal.
    ties: Vec<u64>,
    least: u32,
    /// By a node's number, its cost and the number of its parent.
    reached: FxHashMap<u32, (u32, u32)>,
}

/// Both ends must be open. `None` if there is no way, or none after expanding `limit` jump points.
pub(super) fn search(walls: &WallBits, start: IVec2, goal: IVec2, limit: usize) -> Option<Found> {
    let reached = FxHashMap::with_capacity_and_hasher(USUAL_NODES, Default::default());
    let mut search =
        Search { walls, goal, open: BinaryHeap::with_capacity(USUAL_NODES), ties: Vec::new(), least: 0, reached };
    search.reach(start, start, 0);
    let mut expanded = 0;
    while let Some(key) = search.pop()
        && expanded < limit
    {
        let node = node_of(key as u32);
        let (cost, parent) = search.reached[&(key as u32)];
        if (key >> 32) as u32 != search.estimate(node, cost) {
            continue;
        }
        if node == goal {
            let back = |&node: &IVec2| (node != start).then(|| node_of(search.reached[&number_of(node)].1));
            let mut points: Vec<IVec2> = std::iter::successors(Some(goal), back).collect();
            points.reverse();
            return Some(Found { points, expanded });
        }
        search.expand(node, cost, last_step(node - node_of(parent)));
        expanded += 1;
    }
    None
}

fn number_of(node: IVec2) -> u32 {
    (node.y << 16 | node.x) as u32
}

fn node_of(number: u32) -> IVec2 {
    IVec2::new(number as i32 & 0xFFFF, number as i32 >> 16)
}

/// Of a way that goes diagonally first.
fn last_step(offset: IVec2) -> IVec2 {
    let longest = offset.abs().max_element();
    IVec2::select(offset.abs().cmpeq(IVec2::splat(longest)), offset.signum(), IVec2::ZERO)
}

impl Search<'_> {
    #[inline]
    fn estimate(&self, node: IVec2, cost: u32) -> u32 {
        cost.saturating_add(Octile::PLAIN.cost(self.goal - node))
    }

    #[inline]
    fn reach(&mut self, node: IVec2, parent: IVec2, parent_cost: u32) {
        let cost = parent_cost.saturating_add(Octile::PLAIN.cost(node - parent));
        let known = self.reached.entry(number_of(node)).or_insert((u32::MAX, 0));
        if cost < known.0 {
            *known = (cost, number_of(parent));
            let estimate = self.estimate(node, cost);
            let key = u64::from(estimate) << 32 | u64::from(number_of(node));
            if estimate == self.least { self.ties.push(key) } else { self.open.push(Reverse(key)) }
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<u64> {
        let key = self.ties.pop().or_else(|| Some(self.open.pop()?.0))?;
        self.least = (key >> 32) as u32;
        Some(key)
    }

    fn expand(&mut self, node: IVec2, cost: u32, step: IVec2) {
        if step == IVec2::ZERO {
            for straight in crate::map::SIDES {
                self.go_straight(node, straight, node, cost);
                self.go_diagonally(node, straight + straight.perp(), cost);
            }
        } else if step.x != 0 && step.y != 0 {
            self.go_straight(node, step.with_y(0), node, cost);
            self.go_straight(node, step.with_x(0), node, cost);
            self.go_diagonally(node, step, cost);
        } else {
            self.go_straight(node, step, node, cost);
            for side in [step.perp(), -step.perp()] {
                if self.walls.is_blocked(node + side - step) && !self.walls.is_blocked(node + side) {
                    self.go_straight(node, side, node, cost);
                    self.go_diagonally(node, step + side, cost);
                }
            }
        }
    }

    #[inline(always)]
    fn go_straight(&mut self, from: IVec2, step: IVec2, parent: IVec2, cost: u32) {
        let goal = self.goal;
        let found = if step.y == 0 {
            scan(&self.walls.rows, from.y, from.x, step.x, (goal.y == from.y).then_some(goal.x)).map(|x| from.with_x(x))
        } else {
            scan(&self.walls.columns, from.x, from.y, step.y, (goal.x == from.x).then_some(goal.y))
                .map(|y| from.with_y(y))
        };
        if let Some(point) = found {
            self.reach(point, parent, cost);
        }
    }

    fn go_diagonally(&mut self, from: IVec2, step: IVec2, cost: u32) {
        let worst = self.estimate(from, cost).saturating_add(DIAGONAL_SLACK);
        let mut at = from;
        let mut cost_there = cost;
        while !self.walls.bars_diagonal(at, step) {
            at += step;
            cost_there = cost_there.saturating_add(DIAGONAL);
            if at == self.goal || self.estimate(at, cost_there) > worst {
                return self.reach(at, from, cost);
            }
            self.go_straight(at, step.with_y(0), from, cost);
            self.go_straight(at, step.with_x(0), from, cost);
        }
    }
}

/// The first node along a line that is the goal or is just past the end of a wall beside it, unless a wall comes first.
#[inline(always)]
fn scan(lines: &Lines, line: i32, from: i32, step: i32, goal: Option<i32>) -> Option<i32> {
    let mut at = from;
    let (stop, is_wall) = loop {
        // Each window holds the node `at`, and so many more in the direction of travel.
        let first = if step > 0 { at } else { at - WINDOW };
        let [before, own, after] = lines.read_with_sides(line, first);
        let wall_ends = |side: u64| !side & if step > 0 { side << 1 } else { side >> 1 };
        let ahead = ((1 << WINDOW) - 1) << u32::from(step > 0);
        let stops = (own | wall_ends(before) | wall_ends(after)) & ahead;
        if stops != 0 {
            let bit = if step > 0 { stops.trailing_zeros() } else { stops.ilog2() };
            break (first + bit as i32, own >> bit & 1 == 1);
        }
        at += step * WINDOW;
    };
    let is_on_the_way = |goal: &i32| (goal - from) * step > 0 && (stop - goal) * step >= 0;
    goal.filter(is_on_the_way).or((!is_wall).then_some(stop))
}
