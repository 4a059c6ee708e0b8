//! The ground that lies together with a point by the way one would walk, and not just across a wall from it.

use std::sync::OnceLock;

use glam::{IVec2, Vec2};

use crate::map::{CellRect, MapView, SIDES};

/// A walk is short up to this many times the straight distance, plus some metres and a share of the size.
const DETOUR_FACTOR: f32 = 1.2;
const DETOUR_METRES: f32 = 4.0;
const DETOUR_SIZES: f32 = 0.25;
/// The walk is measured this many metres beyond the extent.
const MARGIN: f32 = 16.0;
/// Whole costs for a straight and a diagonal step, so that a ring of buckets can order the search.
const STRAIGHT: u32 = 5;
const DIAGONAL: u32 = 7;

pub(crate) struct Vicinity<'a> {
    map: MapView<'a>,
    pub centre: Vec2,
    size: f32,
    window: CellRect,
    is_open: bool,
    /// The cost from the centre to each node of the window. Most formations never need it.
    costs: OnceLock<Vec<u32>>,
}

impl<'a> Vicinity<'a> {
    /// Round `centre`, which units must be able to stand on, for a shape that reaches `extent` metres from it and
    /// would reach `size` metres if it were compact.
    pub fn new(map: MapView<'a>, centre: Vec2, extent: f32, size: f32) -> Self {
        let reach = extent + MARGIN;
        let window = CellRect::covering((centre - reach, centre + reach)).intersection(map.walls.bounds());
        Self { map, centre, size, window, is_open: map.nav.grid().is_open(window), costs: OnceLock::new() }
    }

    pub fn contains(&self, point: Vec2) -> bool {
        if self.is_open && self.window.contains(point.as_ivec2()) || self.map.sees(self.centre, point) {
            return true;
        }
        self.map.node_near(point).is_some_and(|node| self.is_short_walk(node, point))
    }

    /// A quicker test, which knows a cell only by the walk to it.
    pub fn is_short_walk_to(&self, cell: IVec2) -> bool {
        let mut nodes = CellRect { min: cell + 1 - self.map.footprint().cells(), max: cell + 1 }.cells();
        nodes.any(|node| self.is_short_walk(node, cell.as_vec2() + 0.5))
    }

    fn is_short_walk(&self, node: IVec2, point: Vec2) -> bool {
        let walk = || self.costs.get_or_init(|| self.measure())[self.index(node)] as f32 / STRAIGHT as f32;
        let slack = DETOUR_METRES * self.map.scale() + DETOUR_SIZES * self.size;
        self.window.contains(node) && walk() <= DETOUR_FACTOR * point.distance(self.centre) + slack
    }

    fn index(&self, node: IVec2) -> usize {
        let local = node - self.window.min;
        (local.y * self.window.size().x + local.x) as usize
    }

    /// Dijkstra's search over the window.
    fn measure(&self) -> Vec<u32> {
        let mut costs = vec![u32::MAX; self.window.size().element_product() as usize];
        let Some(start) = self.map.node_of(self.centre).filter(|&node| self.window.contains(node)) else {
            return costs;
        };
        let footprint = self.map.footprint();
        let fits = |node| self.window.contains(node) && footprint.fits(self.map.nav.grid(), node);
        let mut buckets: [Vec<IVec2>; DIAGONAL as usize + 1] = Default::default();
        let bucket_of = |cost: u32| (cost % (DIAGONAL + 1)) as usize;
        costs[self.index(start)] = 0;
        buckets[0].push(start);
        let mut cost = 0;
        while buckets.iter().any(|bucket| !bucket.is_empty()) {
            while let Some(node) = buckets[bucket_of(cost)].pop() {
                if costs[self.index(node)] < cost {
                    continue;
                }
                let open = SIDES.map(|side| fits(node + side));
                let mut reach = |next: IVec2, total: u32| {
                    if total < costs[self.index(next)] {
                        costs[self.index(next)] = total;
                        buckets[bucket_of(total)].push(next);
                    }
                };
                for side in (0..4).filter(|&side| open[side]) {
                    reach(node + SIDES[side], cost + STRAIGHT);
                    let corner = node + SIDES[side] + SIDES[(side + 1) % 4];
                    if open[(side + 1) % 4] && fits(corner) {
                        reach(corner, cost + DIAGONAL);
                    }
                }
            }
            cost += 1;
        }
        costs
    }
}
