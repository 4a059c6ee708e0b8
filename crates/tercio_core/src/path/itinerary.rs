//! Which links to take: A* whose edges are links, and walks between their ends.
//!
//! A walk counts as a straight line until it comes to the top of the queue, so most are never searched for.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::Route;
use crate::map::{Hop, MapView, PLAIN};

/// Walks are taken to be alike if they start and end in the same squares of this many cells.
const SQUARE_CELLS: i32 = 4;
/// Stepping on and off a link is as much trouble as walking this many metres.
const BOARDING_METRES: f32 = 2.0;

/// The part and the square that a walk starts or ends in.
type End = (Option<u32>, [i32; 2]);

/// The metres by which the walks that have been searched for are longer than a straight line.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Detours(BTreeMap<[End; 2], f32>);

/// A way to be found. Its costs are in metres of plain ground.
pub(crate) struct Trip<'a> {
    pub map: MapView<'a>,
    pub from: IVec2,
    pub goal: IVec2,
    /// Metres a second.
    pub speed: f32,
}

/// A walk, and then a hop unless it ends at the goal. Hops are named by their indices.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Leg {
    /// The bits of the least that the whole trip can cost by it.
    estimate: u32,
    /// Whether that still counts the walk as a straight line.
    is_guess: bool,
    hop: Option<usize>,
    after: Option<usize>,
    /// The bits of the cost at its start, or at its end once it is no guess.
    cost: u32,
}

impl Trip<'_> {
    /// The hops of the quickest way, in turn. `None` if there is no way. It adds the nodes that it expands to `work`.
    ///
    /// `free_in` gives the seconds from now until a hop is free for it. `penalty` is added to a way by its first hop.
    pub fn hops(
        &self,
        free_in: impl Fn(&Hop) -> f32,
        penalty: impl Fn(Option<&Hop>) -> f32,
        detours: &mut Detours,
        work: &mut usize,
    ) -> Option<Vec<Hop>> {
        let hops = self.map.regions().hops();
        let least_left = self.heuristic();
        let start_of = |after: Option<usize>| after.map_or(self.from, |hop| hops[hop].exit_node);
        let end_of = |hop: Option<usize>| hop.map_or(self.goal, |hop| hops[hop].entry_node);
        let finished = |leg: Leg, walk: f32, is_guess: bool| {
            let hop = leg.hop.map(|hop| &hops[hop]);
            let walked = f32::from_bits(leg.cost) + walk;
            let ridden = |hop: &Hop| walked.max(free_in(hop) * self.speed) + hop.seconds * self.speed + BOARDING_METRES;
            let cost = hop.map_or(walked, ridden) + if leg.after.is_none() { penalty(hop) } else { 0.0 };
            let estimate = (cost + hop.map_or(0.0, |hop| least_left(hop.exit_node))).to_bits();
            Reverse(Leg { estimate, is_guess, cost: if is_guess { leg.cost } else { cost.to_bits() }, ..leg })
        };
        let legs_after = |after: Option<usize>, cost: u32| {
            let all = (0..hops.len()).map(Some).chain([None]);
            let on_foot = all.filter(move |&hop| self.map.regions().connects(start_of(after), end_of(hop)));
            on_foot.map(move |hop| {
                let leg = Leg { estimate: 0, is_guess: true, hop, after, cost };
                finished(leg, self.least_walk(start_of(after), end_of(hop)), true)
            })
        };
        let mut open: BinaryHeap<_> = legs_after(None, 0).collect();
        let mut taken_after: Vec<Option<Option<usize>>> = vec![None; hops.len()];
        *work += hops.len();
        while let Some(Reverse(leg)) = open.pop() {
            match leg.hop {
                Some(hop) if taken_after[hop].is_some() => {}
                _ if leg.is_guess => {
                    let walk = self.walk(start_of(leg.after), end_of(leg.hop), detours, work);
                    open.extend(walk.map(|walk| finished(leg, walk, false)));
                }
                Some(hop) => {
                    taken_after[hop] = Some(leg.after);
                    open.extend(legs_after(Some(hop), leg.cost));
                    *work += hops.len();
                }
                None => {
                    let backwards = std::iter::successors(leg.after, |&hop| taken_after[hop].flatten());
                    let mut taken: Vec<Hop> = backwards.map(|hop| hops[hop]).collect();
                    taken.reverse();
                    return Some(taken);
                }
            }
        }
        None
    }

    /// No way beats a straight line by more than all the links together do, and each ends with a walk from some exit.
    fn heuristic(&self) -> impl Fn(IVec2) -> f32 {
        let hops = self.map.regions().hops();
        let saving = |hop: &Hop| (self.least_walk(hop.entry_node, hop.exit_node) - hop.seconds * self.speed).max(0.0);
        let savings: f32 = hops.iter().map(saving).sum();
        let last_walk = hops.iter().map(|hop| self.least_walk(hop.exit_node, self.goal)).fold(f32::MAX, f32::min);
        move |exit| (self.least_walk(exit, self.goal) - savings).max(last_walk)
    }

    fn least_walk(&self, from: IVec2, to: IVec2) -> f32 {
        (to - from).as_vec2().length() * f32::from(self.map.nav.least_weight()) / f32::from(PLAIN)
    }

    fn walk(&self, from: IVec2, to: IVec2, detours: &mut Detours, work: &mut usize) -> Option<f32> {
        let key = [from, to].map(|node| (self.map.regions().part(node), (node / SQUARE_CELLS).to_array()));
        let [start, end] = [from, to].map(|node| self.map.footprint().centre(node));
        let straight = start.distance(end);
        if let Some(detour) = detours.0.get(&key) {
            return Some((straight + detour).max(0.0));
        }
        let is_direct = self.map.is_quick(start, end) && self.map.sees(start, end);
        let cost =
            if is_direct { self.map.nav.travel(start, end) } else { Route::cost_between(self.map, from, to, work)? };
        *work += straight as usize;
        detours.0.insert(key, cost - straight);
        Some(cost)
    }
}
