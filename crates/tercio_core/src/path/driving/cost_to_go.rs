//! What it would cost a vehicle to get to its goal if it could move like a walker. It guides the search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, Vec2};

use super::{Goal, Obstacles};
use crate::map::CellRect;

/// The lattice has at most so many points along a side.
const MAX_POINTS: f32 = 56.0;

/// Costs on a square lattice.
pub(super) struct CostToGo {
    origin: Vec2,
    pitch: f32,
    bounds: CellRect,
    costs: Vec<f32>,
}

impl CostToGo {
    /// Dijkstra's search over a box, with points at least `pitch` metres apart.
    pub fn new(obstacles: &Obstacles, goal: Goal, (min, max): (Vec2, Vec2), pitch: f32) -> Self {
        let pitch = pitch.max((max - min).max_element() / MAX_POINTS);
        let bounds = CellRect { min: IVec2::ZERO, max: ((max - min) / pitch).as_ivec2() + 2 };
        let costs = vec![f32::INFINITY; bounds.size().element_product() as usize];
        let mut field = Self { origin: min, pitch, bounds, costs };
        let tolls: Vec<Option<f32>> =
            bounds.cells().map(|node| obstacles.toll(field.point(node), pitch / 2.0)).collect();
        let is_clear = |point: Vec2| goal.is_cleared_at(point) && obstacles.is_vacant(point);
        let ends: Vec<(IVec2, f32)> = match goal {
            Goal::Point { at, .. } => field.round(at).collect(),
            Goal::ClearOf { .. } => {
                let open = bounds.cells().filter(|&node| tolls[field.index(node)].is_some());
                open.filter(|&node| is_clear(field.point(node))).map(|node| (node, 0.0)).collect()
            }
        };
        let mut open = BinaryHeap::new();
        for (node, cost) in ends {
            field.lower(node, cost, &mut open);
        }
        while let Some(Reverse((bits, node))) = open.pop() {
            let (node, cost) = (IVec2::from(node), f32::from_bits(bits));
            if cost > field.costs[field.index(node)] {
                continue;
            }
            for next in CellRect::of_cell(node).grown(1).intersection(bounds).cells() {
                if let Some(toll) = tolls[field.index(next)] {
                    let metres = (next - node).as_vec2().length() * pitch;
                    field.lower(next, cost + metres * (1.0 + toll), &mut open);
                }
            }
        }
        field
    }

    /// It is infinite outside the box, and where there is no way.
    pub fn at(&self, point: Vec2) -> f32 {
        self.round(point).map(|(node, metres)| self.costs[self.index(node)] + metres).fold(f32::INFINITY, f32::min)
    }

    fn lower(&mut self, node: IVec2, cost: f32, open: &mut BinaryHeap<Reverse<(u32, [i32; 2])>>) {
        let index = self.index(node);
        if cost < self.costs[index] {
            self.costs[index] = cost;
            open.push(Reverse((cost.to_bits(), node.into())));
        }
    }

    /// The four nodes round a point, and their metres from it.
    fn round(&self, point: Vec2) -> impl Iterator<Item = (IVec2, f32)> {
        let first = ((point - self.origin) / self.pitch).floor().as_ivec2();
        let nodes = CellRect { min: first, max: first + 2 }.intersection(self.bounds).cells();
        nodes.map(move |node| (node, self.point(node).distance(point)))
    }

    fn point(&self, node: IVec2) -> Vec2 {
        self.origin + node.as_vec2() * self.pitch
    }

    fn index(&self, node: IVec2) -> usize {
        (node.y * self.bounds.max.x + node.x) as usize
    }
}
