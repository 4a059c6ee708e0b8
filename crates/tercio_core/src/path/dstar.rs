//! D* Lite (Koenig and Likhachev, 2002), searching backwards from a goal towards a rectangle of starts.
//!
//! Nodes live in tiles that are loaded as the search reaches them. A tile keeps its own copy of the cells' weights,
//! so walls, crowds and corridors all change a search in one way: [`DStarLite::refresh`]. Links are edges too.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::queue::BucketQueue;
use crate::map::{CellRect, PLAIN, SECTOR};

/// Costs are integers, because float ties make D* Lite loop. 3363 / 2378 is √2 to seven digits.
pub(super) const STRAIGHT: u32 = 2378;
pub(super) const DIAGONAL: u32 = 3363;
const UNREACHED: u32 = u32::MAX;
/// Keys this close share a bucket: about a twentieth of a cell.
const BUCKET_BITS: u32 = 7;
const TILE_CELLS: usize = (SECTOR * SECTOR) as usize;
const MAX_TOUCHED: usize = 20_000;
/// Raising a node takes about as long as lowering this many, since its neighbours must each look round them.
const WORK_PER_RAISE: usize = 2;
/// Four straight steps, then the diagonals; diagonal `4 + i` lies between steps `i` and `i + 1`.
const STEPS: [IVec2; 8] =
    [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y, IVec2::ONE, IVec2::new(-1, 1), IVec2::NEG_ONE, IVec2::new(1, -1)];

/// Each cell's weight, where [`PLAIN`] is plain ground and 0 a wall. A step costs its length times the mean of its two.
pub(super) trait Ground: Fn(IVec2) -> u16 {}
impl<F: Fn(IVec2) -> u16> Ground for F {}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Node {
    /// The cost to the goal when this node was last expanded.
    g: u32,
    /// The cost to the goal by its best neighbour. The node is *consistent* when the two agree.
    rhs: u32,
}

/// A way from one cell to another that need not be its neighbour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Edge {
    pub from: IVec2,
    pub to: IVec2,
    /// It is over 0, or two nodes could vouch for each other's cost.
    pub cost: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct DStarLite {
    goal: IVec2,
    /// The starts that the heuristic aims at.
    focus: CellRect,
    /// It assumes the quickest ground that there could be.
    heuristic: Octile,
    /// The paper's `km`, less the first estimate so that ranks begin at 0.
    key_offset: i64,
    tiles: CellRect,
    /// Each tile's place in `nodes`. Tile 0 stands for all that are not loaded, and is solid.
    directory: Vec<u32>,
    nodes: Vec<Node>,
    weights: Vec<u16>,
    queue: BucketQueue,
    edges: Vec<Edge>,
    /// The cells expanded since the last change of weights, for overlays.
    #[serde(skip)]
    touched: Option<Vec<IVec2>>,
}

/// What a straight and a diagonal step cost on ground of one weight.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Octile([u32; 2]);

impl Octile {
    pub const PLAIN: Self = Self([STRAIGHT, DIAGONAL]);

    pub fn at_weight(weight: u16) -> Self {
        Self([0, 4].map(|step| step_cost(step, weight, weight)))
    }

    /// The same, scaled down until it does not overestimate an edge.
    fn no_more_than(self, edge: &Edge) -> Self {
        let estimate = self.cost(edge.to - edge.from);
        if estimate <= edge.cost {
            return self;
        }
        Self(self.0.map(|step| (u64::from(step) * u64::from(edge.cost) / u64::from(estimate)) as u32))
    }

    #[inline]
    pub fn cost(self, offset: IVec2) -> u32 {
        let Self([straight, diagonal]) = self;
        let offset = offset.abs();
        offset.max_element() as u32 * straight + offset.min_element() as u32 * (diagonal - straight)
    }
}

#[inline]
fn step_cost(step: usize, from: u16, to: u16) -> u32 {
    (if step < 4 { STRAIGHT } else { DIAGONAL }) * (u32::from(from) + u32::from(to)) / (2 * u32::from(PLAIN))
}

impl DStarLite {
    /// No open cell may ever weigh less than `least_weight`.
    pub fn new(map: CellRect, goal: IVec2, focus: CellRect, least_weight: u16, ground: &impl Ground) -> Self {
        let tiles = map.blocks(SECTOR).grown(1);
        let mut search = Self {
            goal,
            focus,
            heuristic: Octile::at_weight(least_weight),
            key_offset: 0,
            tiles,
            directory: vec![0; tiles.size().element_product() as usize],
            nodes: vec![Node { g: UNREACHED, rhs: UNREACHED }; TILE_CELLS],
            weights: vec![0; TILE_CELLS],
            queue: BucketQueue::default(),
            edges: Vec::new(),
            touched: None,
        };
        search.key_offset = -i64::from(search.estimate(goal));
        search.load(goal, ground);
        search.reconsider(goal);
        search
    }

    /// Replaces the edges, and queues the nodes that this has made inconsistent.
    pub fn set_edges(&mut self, edges: Vec<Edge>, ground: &impl Ground) {
        let old = std::mem::replace(&mut self.edges, edges);
        let slowest = self.edges.iter().fold(self.heuristic, |heuristic, edge| heuristic.no_more_than(edge));
        if slowest.0 != self.heuristic.0 {
            self.heuristic = slowest;
            self.rank_afresh();
        }
        for edge in old.into_iter().chain(self.edges.clone()) {
            self.load(edge.from, ground);
            self.load(edge.to, ground);
            self.reconsider(edge.from);
        }
    }

    /// Keys that were made with a greater heuristic are no longer lower bounds.
    fn rank_afresh(&mut self) {
        self.queue = BucketQueue::default();
        self.key_offset = 0;
        for tile in
            self.tiles.cells().filter(|&tile| self.directory[self.tile_index(tile * SECTOR)] != 0).collect::<Vec<_>>()
        {
            for cell in (CellRect { min: tile * SECTOR, max: (tile + 1) * SECTOR }).cells() {
                self.enqueue(cell, self.nodes[self.index(cell)]);
            }
        }
    }

    /// The cheapest edge from a cell, after the cost to the goal by it.
    fn best_edge(&self, cell: IVec2) -> Option<(u32, Edge)> {
        let is_open = |edge: &&Edge| edge.from == cell && self.weights[self.index(edge.to)] > 0;
        let offers = self.edges.iter().filter(is_open);
        let offers = offers.map(|&edge| (self.nodes[self.index(edge.to)].g.saturating_add(edge.cost), edge));
        offers.min_by_key(|&(cost, _)| cost)
    }

    /// Recomputes the nodes that edges lead to a cell from.
    fn reconsider_edges_to(&mut self, cell: IVec2) {
        for index in 0..self.edges.len() {
            if self.edges[index].to == cell {
                self.reconsider(self.edges[index].from);
            }
        }
    }

    pub fn focus(&self) -> CellRect {
        self.focus
    }

    /// Aims at other starts. Queued keys stay valid as lower bounds, because new keys rise by as much as any
    /// estimate can have fallen.
    pub fn refocus(&mut self, focus: CellRect) {
        let overhang = (self.focus.min - focus.min).max(focus.max - self.focus.max).max(IVec2::ZERO);
        self.key_offset += i64::from(self.heuristic.cost(overhang));
        self.focus = focus;
    }

    /// Takes in the weights inside `area`, and queues the nodes that a change has made inconsistent.
    pub fn refresh(&mut self, area: CellRect, ground: &impl Ground) {
        let mut changed = Vec::new();
        for tile in area.blocks(SECTOR).intersection(self.tiles).cells() {
            if self.directory[self.tile_index(tile * SECTOR)] == 0 {
                continue;
            }
            for cell in (CellRect { min: tile * SECTOR, max: (tile + 1) * SECTOR }).intersection(area).cells() {
                let index = self.index(cell);
                let weight = ground(cell);
                if std::mem::replace(&mut self.weights[index], weight) != weight {
                    changed.push(cell);
                }
            }
        }
        if !changed.is_empty() {
            self.touched = Some(Vec::new());
        }
        for cell in changed {
            CellRect::of_cell(cell).grown(1).cells().for_each(|near| self.reconsider(near));
            self.reconsider_edges_to(cell);
        }
    }

    /// Expands nodes until `start` is settled, and tells how many.
    pub fn settle(&mut self, start: IVec2, ground: &impl Ground) -> usize {
        let mut no_limit = usize::MAX;
        self.grow(start, &mut no_limit, ground)
    }

    /// Expands nodes until `start` is settled, or stops when the `budget` is spent. That counts the nodes whose cost falls as one each.
    pub fn grow(&mut self, start: IVec2, budget: &mut usize, ground: &impl Ground) -> usize {
        self.load(start, ground);
        let start_index = self.index(start);
        let mut expanded = 0;
        while *budget > 0 && !self.is_final(start, self.nodes[start_index]) {
            let Some((queued_rank, packed)) = self.queue.pop() else { break };
            let cell = IVec2::new((packed & 0xFFFF) as i32, (packed >> 16) as i32);
            let index = self.index(cell);
            let node = self.nodes[index];
            if node.g == node.rhs {
                continue;
            }
            if self.rank(cell, node) > queued_rank {
                self.enqueue(cell, node);
                continue;
            }
            self.expand(cell, index, ground);
            self.reconsider_edges_to(cell);
            *budget = budget.saturating_sub(if node.rhs < node.g { 1 } else { WORK_PER_RAISE });
            expanded += 1;
        }
        expanded
    }

    /// Whether a cell's cost, finite or not, is known to be right.
    pub fn is_settled(&self, cell: IVec2) -> bool {
        self.is_final(cell, self.nodes[self.index(cell)])
    }

    pub fn cost(&self, cell: IVec2) -> Option<u32> {
        Some(self.nodes[self.index(cell)].g).filter(|&g| g != UNREACHED)
    }

    /// The cells from `start` downhill to the goal. It may end early if `start` is not settled.
    pub fn descend(&self, start: IVec2) -> impl Iterator<Item = IVec2> {
        std::iter::successors(self.cost(start).map(|_| start), |&cell| self.downhill_from(cell))
    }

    /// Of equally good steps, the one that points most nearly at the goal gives the straightest line.
    fn downhill_from(&self, cell: IVec2) -> Option<IVec2> {
        let index = self.index(cell);
        let mut best = u64::MAX;
        for (step, near) in self.around(cell, index).into_iter().enumerate() {
            let beyond = self.nodes[near].g;
            let cost = beyond.saturating_add(step_cost(step, self.weights[index], self.weights[near]));
            let veer = (cell + STEPS[step] - self.goal).length_squared();
            // As one number they compare without a branch, which would be mispredicted.
            let rank = u64::from(cost) << 32 | (veer as u64) << 3 | step as u64;
            best = best.min(std::hint::select_unpredictable(beyond < self.nodes[index].g, rank, u64::MAX));
        }
        if !self.edges.is_empty()
            && let Some((cost, edge)) = self.best_edge(cell)
            && cost <= self.nodes[index].g
            && u64::from(cost) < best >> 32
        {
            return Some(edge.to);
        }
        (best != u64::MAX).then(|| cell + STEPS[best as usize % STEPS.len()])
    }

    /// A cell's cost so far and whether it is on the open list, if the search has reached it.
    pub fn inspect(&self, cell: IVec2) -> Option<(u32, bool)> {
        let Node { g, rhs } = self.nodes[self.index(cell)];
        (g.min(rhs) != UNREACHED).then_some((g.min(rhs), g != rhs))
    }

    pub fn touched(&self) -> &[IVec2] {
        self.touched.as_deref().unwrap_or_default()
    }

    #[inline]
    fn expand(&mut self, cell: IVec2, index: usize, ground: &impl Ground) {
        if !Self::is_inside_tile(cell) {
            STEPS[4..].iter().for_each(|&step| self.load(cell + step, ground));
        }
        if let Some(touched) = self.touched.as_mut().filter(|touched| touched.len() < MAX_TOUCHED) {
            touched.push(cell);
        }
        let Node { g, rhs } = self.nodes[index];
        let around = self.around(cell, index);
        let weight = self.weights[index];
        if rhs < g {
            self.nodes[index].g = rhs;
            for (step, near) in around.into_iter().enumerate() {
                let cost = rhs.saturating_add(step_cost(step, weight, self.weights[near]));
                if near != 0 && cost < self.nodes[near].rhs {
                    self.nodes[near].rhs = cost;
                    self.enqueue(cell + STEPS[step], self.nodes[near]);
                }
            }
        } else {
            self.nodes[index].g = UNREACHED;
            self.enqueue(cell, self.nodes[index]);
            for (step, near) in around.into_iter().enumerate() {
                if self.nodes[near].rhs == g.saturating_add(step_cost(step, weight, self.weights[near])) {
                    self.reconsider(cell + STEPS[step]);
                }
            }
        }
    }

    /// Recomputes a node's `rhs` from its neighbours.
    fn reconsider(&mut self, cell: IVec2) {
        let index = self.index(cell);
        let weight = self.weights[index];
        let by_edge = self.best_edge(cell).map_or(UNREACHED, |(cost, _)| cost);
        let rhs = match weight {
            0 => UNREACHED,
            _ if cell == self.goal => 0,
            _ => (0..8).zip(self.around(cell, index)).fold(by_edge, |least, (step, near)| {
                least.min(self.nodes[near].g.saturating_add(step_cost(step, weight, self.weights[near])))
            }),
        };
        if std::mem::replace(&mut self.nodes[index].rhs, rhs) != rhs {
            self.enqueue(cell, self.nodes[index]);
        }
    }

    /// The node at the end of each step, or node 0 where a wall forbids it.
    #[inline(always)]
    fn around(&self, cell: IVec2, index: usize) -> [usize; 8] {
        let mut near = [0; 8];
        if Self::is_inside_tile(cell) {
            for (near, step) in near.iter_mut().zip(STEPS) {
                *near = index.wrapping_add_signed((step.y * SECTOR + step.x) as isize);
            }
        } else {
            for (near, step) in near.iter_mut().zip(STEPS) {
                *near = self.index(cell + step);
            }
        }
        for step in 0..8 {
            let cuts_corner = step >= 4 && (near[step % 4] == 0) | (near[(step + 1) % 4] == 0);
            if (self.weights[near[step]] == 0) | cuts_corner {
                near[step] = 0;
            }
        }
        near
    }

    #[inline]
    fn is_final(&self, cell: IVec2, node: Node) -> bool {
        self.queue
            .lowest_rank()
            .is_none_or(|lowest| node.g == node.rhs && node.g != UNREACHED && self.rank(cell, node) < lowest)
    }

    #[inline]
    fn enqueue(&mut self, cell: IVec2, node: Node) {
        if node.g != node.rhs {
            self.queue.push(self.rank(cell, node), (cell.y << 16 | cell.x) as u32);
        }
    }

    /// The paper's first key, coarsened. In place of its second key, raises go before the bucket's lowerings, so no
    /// node is lowered on the word of a stale neighbour.
    #[inline]
    fn rank(&self, cell: IVec2, node: Node) -> usize {
        let key = i64::from(node.g.min(node.rhs)) + i64::from(self.estimate(cell)) + self.key_offset;
        (key.max(0) as usize >> BUCKET_BITS) * 2 + usize::from(node.rhs <= node.g)
    }

    #[inline]
    fn estimate(&self, cell: IVec2) -> u32 {
        self.heuristic.cost(cell - cell.max(self.focus.min).min(self.focus.max - 1))
    }

    #[inline]
    fn load(&mut self, cell: IVec2, ground: &impl Ground) {
        let tile = self.tile_index(cell);
        if self.directory[tile] == 0 {
            self.directory[tile] = self.nodes.len() as u32;
            self.nodes.resize(self.nodes.len() + TILE_CELLS, self.nodes[0]);
            let corner = cell & !(SECTOR - 1);
            self.weights.extend((0..TILE_CELLS as i32).map(|i| ground(corner + IVec2::new(i % SECTOR, i / SECTOR))));
        }
    }

    #[inline]
    fn is_inside_tile(cell: IVec2) -> bool {
        ((cell + 1) & (SECTOR - 1)).min_element() >= 2
    }

    #[inline]
    fn tile_index(&self, cell: IVec2) -> usize {
        let tile = (cell >> SECTOR.ilog2()) - self.tiles.min;
        (tile.y * (self.tiles.max.x - self.tiles.min.x) + tile.x) as usize
    }

    #[inline]
    fn index(&self, cell: IVec2) -> usize {
        let local = cell & (SECTOR - 1);
        self.directory[self.tile_index(cell)] as usize + (local.y * SECTOR + local.x) as usize
    }
}
