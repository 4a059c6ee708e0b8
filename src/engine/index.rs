//! Finds units by where they are, for a game's questions. It is built when first asked after they have moved.

use glam::{IVec2, Vec2};

use super::state::{UnitId, UnitStore};
use crate::map::CellRect;
use crate::math;

/// Squares are at least this many metres a side, and otherwise about as many as the units.
const LEAST_SIDE: f32 = 2.0;

/// The units' centres, sorted into a grid of squares.
#[derive(Debug)]
pub(crate) struct UnitIndex {
    corner: Vec2,
    side: f32,
    squares: CellRect,
    /// Where each square's units begin, and one more.
    starts: Vec<u32>,
    units: Vec<(Vec2, UnitId)>,
}

impl UnitIndex {
    pub fn new(store: &UnitStore) -> Self {
        let positions = || store.bodies.iter().map(|body| body.position);
        let (min, max) = math::bounds(positions().chain(store.bodies.is_empty().then_some(Vec2::ZERO)));
        let side = ((max - min).element_product() / (store.bodies.len() + 1) as f32).sqrt().max(LEAST_SIDE);
        let squares = CellRect::covering((Vec2::ZERO, (max - min) / side));
        let mut index = Self { corner: min, side, squares, starts: Vec::new(), units: Vec::new() };
        let slots: Vec<usize> = positions().map(|position| index.slot(index.square(position))).collect();
        index.starts = vec![0; squares.max.element_product() as usize + 1];
        slots.iter().for_each(|&slot| index.starts[slot] += 1);
        (1..index.starts.len()).for_each(|slot| index.starts[slot] += index.starts[slot - 1]);
        index.units = vec![(Vec2::ZERO, UnitId(0)); slots.len()];
        for (row, &slot) in slots.iter().enumerate() {
            index.starts[slot] -= 1;
            index.units[index.starts[slot] as usize] = (store.bodies[row].position, store.roster.id(row));
        }
        index
    }

    /// The units whose centres are within `radius` of a point.
    pub fn within(&self, point: Vec2, radius: f32) -> impl Iterator<Item = UnitId> {
        let area = CellRect { min: self.square(point - radius), max: self.square(point + radius) + 1 };
        self.in_squares(area).filter(move |(position, _)| position.distance(point) <= radius).map(|&(_, id)| id)
    }

    /// The nearest unit within `radius` that is accepted. The lower number wins a tie.
    pub fn nearest(&self, point: Vec2, radius: f32, mut accept: impl FnMut(UnitId) -> bool) -> Option<UnitId> {
        let home = CellRect::of_cell(self.square(point));
        let mut best = (radius, UnitId(u32::MAX));
        for ring in 0..self.squares.max.max_element() {
            if (ring - 1) as f32 * self.side > best.0 {
                break;
            }
            for &(position, id) in home.grown(ring).edges().into_iter().flat_map(|edge| self.in_squares(edge)) {
                let offer = (position.distance(point), id);
                if offer < best && accept(id) {
                    best = offer;
                }
            }
        }
        Some(best.1).filter(|id| id.0 != u32::MAX)
    }

    /// The nearest square to a point.
    fn square(&self, point: Vec2) -> IVec2 {
        ((point - self.corner) / self.side).as_ivec2().clamp(IVec2::ZERO, self.squares.max - 1)
    }

    fn slot(&self, square: IVec2) -> usize {
        (square.y * self.squares.max.x + square.x) as usize
    }

    fn in_squares(&self, area: CellRect) -> impl Iterator<Item = &(Vec2, UnitId)> {
        let area = Some(area.intersection(self.squares)).filter(|area| !area.is_empty()).unwrap_or_default();
        (area.min.y..area.max.y).flat_map(move |y| {
            let [first, end] = [area.min.x, area.max.x].map(|x| self.starts[self.slot(IVec2::new(x, y))] as usize);
            &self.units[first..end]
        })
    }
}
