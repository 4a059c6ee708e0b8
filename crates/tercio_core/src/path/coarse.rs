//! The coarse level: A* from portal to portal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::dstar::Octile;
use super::sorted;
use crate::map::{Footprint, NavGrid};

/// One coarse expansion takes about as long as this many fine ones, on plain ground and on any other.
const WORK_PER_NODE: usize = 5;
const WORK_PER_PACED_NODE: usize = 15;

/// A search that can pause when its budget runs out.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct CoarseSearch {
    /// The estimated whole cost, the cost so far, and the cell.
    #[serde(serialize_with = "sorted::heap")]
    open: BinaryHeap<Reverse<(u32, u32, [i32; 2])>>,
    #[serde(serialize_with = "sorted::map")]
    cost_and_parent: FxHashMap<IVec2, (u32, Option<IVec2>)>,
}

/// How a [`CoarseSearch`] stands.
pub(super) enum Outcome {
    Paused,
    NoWay,
    /// The cells beyond each portal, from the last back to the start, and the estimated cost to the goal.
    Found(Vec<IVec2>, u32),
}

impl CoarseSearch {
    pub fn new(start: IVec2) -> Self {
        Self {
            open: [Reverse((0, 0, start.into()))].into(),
            cost_and_parent: FxHashMap::from_iter([(start, (0, None))]),
        }
    }

    /// Heads for `goal` until it enters the goal's part or one that `is_known` to lead there.
    pub fn run(
        &mut self,
        map: &NavGrid,
        footprint: Footprint,
        goal: IVec2,
        is_known: impl Fn(u32) -> bool,
        budget: &mut usize,
    ) -> Outcome {
        let regions = map.regions(footprint);
        let heuristic = Octile::at_weight(map.least_weight());
        // Between two portals it is taken to go straight, over the ground that lies there.
        let step = |from: IVec2, to: IVec2| {
            let length = Octile::PLAIN.cost(to - from);
            let [from, to] = [from, to].map(|node| footprint.centre(node));
            map.paces().map_or(length, |paces| (length as f32 * paces.along(from, to) / from.distance(to)) as u32)
        };
        let goal_part = regions.part(goal);
        while *budget > 0 {
            let Some(Reverse((estimate, cost, cell))) = self.open.pop() else { return Outcome::NoWay };
            let cell = IVec2::from(cell);
            if cost > self.cost_and_parent[&cell].0 {
                continue;
            }
            if regions.part(cell).is_some_and(|part| goal_part == Some(part) || is_known(part)) {
                let cells = std::iter::successors(Some(cell), |cell| self.cost_and_parent[cell].1);
                return Outcome::Found(cells.collect(), estimate);
            }
            *budget = budget.saturating_sub(if map.paces().is_some() { WORK_PER_PACED_NODE } else { WORK_PER_NODE });
            for next in regions.exits(cell) {
                let cost = cost.saturating_add(step(cell, next));
                let known = self.cost_and_parent.entry(next).or_insert((u32::MAX, None));
                if cost < known.0 {
                    *known = (cost, Some(cell));
                    self.open.push(Reverse((cost.saturating_add(heuristic.cost(goal - next)), cost, next.into())));
                }
            }
        }
        Outcome::Paused
    }
}
