//! Finds units by where they are, for a game's questions.

use glam::{IVec2, Vec2};

use super::UnitId;
use crate::map::CellRect;
use crate::math;

/// Squares are at least this many metres a side, and otherwise about as many as the units.
const LEAST_SIDE: f32 = 2.0;
/// Metres that cover the rounding of a coordinate.
const ROUNDING: f32 = 0.01;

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
    pub fn new(units: &[(Vec2, UnitId)]) -> Self {
        let positions = || units.iter().map(|&(position, _)| position);
        let (min, max) = math::bounds(positions().chain(units.is_empty().then_some(Vec2::ZERO)));
        let side = ((max - min).element_product() / (units.len() + 1) as f32).sqrt().max(LEAST_SIDE);
        let squares = CellRect::covering((Vec2::ZERO, (max - min) / side));
        let mut index = Self { corner: min, side, squares, starts: Vec::new(), units: Vec::new() };
        let slots: Vec<usize> = positions().map(|position| index.slot(index.square(position))).collect();
        index.starts = vec![0; squares.max.element_product() as usize + 1];
        slots.iter().for_each(|&slot| index.starts[slot] += 1);
        (1..index.starts.len()).for_each(|slot| index.starts[slot] += index.starts[slot - 1]);
        index.units = vec![(Vec2::ZERO, UnitId(0)); slots.len()];
        for (&unit, &slot) in units.iter().zip(&slots) {
            index.starts[slot] -= 1;
            index.units[index.starts[slot] as usize] = unit;
        }
        index
    }

    /// The units whose centres are within `radius` of a point.
    pub fn within(&self, point: Vec2, radius: f32) -> impl Iterator<Item = UnitId> {
        let area = CellRect { min: self.square(point - radius), max: self.square(point + radius) + 1 };
        self.in_squares(area).filter(move |(position, _)| position.distance(point) <= radius).map(|&(_, id)| id)
    }

    /// The nearest unit within `radius` that is accepted, after its distance. The lower number wins a tie.
    pub fn nearest(&self, point: Vec2, radius: f32, mut accept: impl FnMut(UnitId) -> bool) -> Option<(f32, UnitId)> {
        let home = self.square(point);
        let mut best = (radius, UnitId(u32::MAX));
        // Rows of squares are taken outwards from the point's, and each from the point's column outwards both ways.
        for rows_away in 0..self.squares.max.y {
            let mut is_any_in_reach = false;
            for y in [home.y + rows_away, home.y - rows_away].into_iter().take(1 + usize::from(rows_away > 0)) {
                let north = self.corner.y + y as f32 * self.side;
                let gap = ((north - point.y).max(point.y - north - self.side) - ROUNDING).max(0.0);
                if !(0..self.squares.max.y).contains(&y) || gap > best.0 {
                    continue;
                }
                is_any_in_reach = true;
                let [first, middle, end] =
                    [0, home.x, self.squares.max.x].map(|x| self.starts[self.slot(IVec2::new(x, y))] as usize);
                // Within a square, units are in no order.
                let mut consider = |&(position, id): &(Vec2, UnitId)| {
                    let offer = (position.distance(point), id);
                    if offer < best && accept(id) {
                        best = offer;
                    }
                    Vec2::new(((position.x - point.x).abs() - self.side - ROUNDING).max(0.0), gap).length() <= best.0
                };
                _ = self.units[middle..end].iter().all(&mut consider);
                _ = self.units[first..middle].iter().rev().all(&mut consider);
            }
            if !is_any_in_reach {
                break;
            }
        }
        Some(best).filter(|(_, id)| id.0 != u32::MAX)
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
