//! Rectangles of cells.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// The side of a sector in cells.
pub(crate) const SECTOR: i32 = 16;

/// The steps to the four cells beside one, clockwise from east.
pub const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// Rectangles in one square of this many cells a side are neighbours.
const NEIGHBORHOOD_CELLS: i32 = 32;

/// A rectangle of whole cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct CellRect {
    /// The north-west cell.
    pub min: IVec2,
    /// One past the south-east cell.
    pub max: IVec2,
}

impl CellRect {
    /// The rectangle with a north-west cell and a size.
    pub fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        let min = IVec2::new(x, y);
        Self { min, max: min.saturating_add(IVec2::new(width, height)) }
    }

    /// Just one cell.
    pub fn of_cell(cell: IVec2) -> Self {
        Self::new(cell.x, cell.y, 1, 1)
    }

    /// The cells that a box of points touches.
    pub fn covering((min, max): (Vec2, Vec2)) -> Self {
        Self { min: min.floor().as_ivec2(), max: max.floor().as_ivec2().saturating_add(IVec2::ONE) }
    }

    /// Width and height.
    pub fn size(self) -> IVec2 {
        self.max.saturating_sub(self.min)
    }

    /// Whether a cell is inside.
    pub fn contains(self, cell: IVec2) -> bool {
        cell.cmpge(self.min).all() && cell.cmplt(self.max).all()
    }

    /// The cells, row by row.
    pub fn cells(self) -> impl DoubleEndedIterator<Item = IVec2> {
        (self.min.y..self.max.y).flat_map(move |y| (self.min.x..self.max.x).map(move |x| IVec2::new(x, y)))
    }

    /// The point of the rectangle that is nearest to `point`.
    pub fn nearest_point(self, point: Vec2) -> Vec2 {
        point.max(self.min.as_vec2()).min(self.max.as_vec2())
    }

    /// The corners of its cells, row by row.
    pub fn corners(self) -> impl Iterator<Item = IVec2> {
        Self { max: self.max + 1, ..self }.cells()
    }

    /// Whether it has no cell.
    pub fn is_empty(self) -> bool {
        self.min.cmpge(self.max).any()
    }

    /// Whether the two share a cell.
    pub fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    /// With so many more cells on each side.
    pub fn grown(self, cells: i32) -> Self {
        Self { min: self.min.saturating_sub(IVec2::splat(cells)), max: self.max.saturating_add(IVec2::splat(cells)) }
    }

    /// The cells that are in both.
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The least rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Rectangles that cover the accepted cells in it exactly, without overlapping.
    pub fn rects_where(self, accept: impl Fn(IVec2) -> bool) -> Vec<Self> {
        let mut rects: Vec<Self> = Vec::new();
        let mut latest_at_column = vec![usize::MAX; self.size().x.max(0) as usize];
        for y in self.min.y..self.max.y {
            let mut x = self.min.x;
            while x < self.max.x {
                let run = (x..self.max.x).take_while(|&x| accept(IVec2::new(x, y))).count() as i32;
                let latest = &mut latest_at_column[(x - self.min.x) as usize];
                match rects.get_mut(*latest) {
                    _ if run == 0 => {}
                    Some(above) if above.max == IVec2::new(x + run, y) => above.max.y += 1,
                    _ => {
                        *latest = rects.len();
                        rects.push(Self::new(x, y, run, 1));
                    }
                }
                x += run + 1;
            }
        }
        rects
    }

    /// Its outermost cells, as four rectangles that do not overlap. Some may be empty.
    pub(crate) fn edges(self) -> [Self; 4] {
        let Self { min, max } = self;
        let IVec2 { x: width, y: height } = self.size();
        [
            Self::new(min.x, min.y, width, 1),
            Self::new(min.x, max.y - 1, width, (height > 1).into()),
            Self::new(min.x, min.y + 1, 1, height - 2),
            Self::new(max.x - 1, min.y + 1, (width > 1).into(), height - 2),
        ]
    }

    /// Joins the rectangles that lie close together, for work that costs a margin round each.
    pub(crate) fn merge_neighbors(rects: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut merged = BTreeMap::new();
        for rect in rects {
            let blocks = rect.blocks(NEIGHBORHOOD_CELLS);
            let joined = merged.entry((blocks.min.to_array(), blocks.max.to_array())).or_insert(rect);
            *joined = joined.union(rect);
        }
        merged.into_values().collect()
    }

    /// The square blocks of `side` cells that this rectangle touches, in block coordinates.
    pub fn blocks(self, side: i32) -> Self {
        let side = IVec2::splat(side);
        Self { min: self.min.div_euclid(side), max: (self.max - 1).div_euclid(side) + 1 }
    }
}
