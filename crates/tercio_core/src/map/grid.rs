//! Walls, and two measures of clearance that an edit updates locally.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{CellRect, Width};
use crate::error::{Result, ensure};

/// The greatest width and height of a map, in cells.
pub const MAX_SIDE: u32 = 4096;
/// Clearances stop growing here, which bounds how far an edit reaches.
pub(crate) const MAX_SQUARE: u8 = 32;
pub(crate) const MAX_MARGIN: u8 = 16;
/// The side of a block, in cells.
const BLOCK_SIDE: i32 = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
struct Clearance {
    /// Side of the largest open square whose north-west cell is this one; 0 in a wall.
    square: u8,
    /// King's moves to the nearest wall; 0 in a wall.
    margin: u8,
}

/// How near a block of cells is to any wall.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Block {
    Walled,
    Open,
    /// Every cell has the greatest margin.
    FarFromWalls,
}

/// A map of open and solid cells.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grid {
    size: IVec2,
    /// Row by row, inside a solid border one cell thick.
    cells: Vec<Clearance>,
    /// Row by row. So few bytes stay in the cache.
    blocks: Vec<Block>,
    /// For each block, whether any cell is [narrow](Grid::is_narrow) for soldiers.
    has_narrows: Vec<bool>,
}

#[inline]
fn blocks_across(size: IVec2) -> IVec2 {
    (size + (BLOCK_SIDE - 1)) / BLOCK_SIDE
}

impl Grid {
    /// An open field. Fails if a side is 0 or over [`MAX_SIDE`].
    pub fn new(width: u32, height: u32) -> Result<Self> {
        Self::from_fn(width, height, |_| false)
    }

    /// A map whose walls are where `solid` says. Fails if a side is 0 or over [`MAX_SIDE`].
    pub fn from_fn(width: u32, height: u32, solid: impl FnMut(IVec2) -> bool) -> Result<Self> {
        Self::check_size(width, height)?;
        let cells = vec![Clearance::default(); (width as usize + 2) * (height as usize + 2)];
        let size = IVec2::new(width as i32, height as i32);
        let blocks = vec![Block::Open; blocks_across(size).element_product() as usize];
        let mut grid = Self { size, cells, has_narrows: vec![false; blocks.len()], blocks };
        grid.paint(grid.bounds(), solid);
        Ok(grid)
    }

    /// Fails for a size that a map cannot have, so that a reader need not allocate it.
    pub fn check_size(width: u32, height: u32) -> Result<()> {
        ensure!(width.min(height) > 0, "a map of {width} × {height} cells is empty");
        ensure!(width.max(height) <= MAX_SIDE, "a map of {width} × {height} cells is over the limit of 4,096 × 4,096");
        Ok(())
    }

    /// Width and height in cells.
    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// All the cells.
    pub fn bounds(&self) -> CellRect {
        CellRect { min: IVec2::ZERO, max: self.size }
    }

    /// Whether a cell is a wall or off the map.
    #[inline]
    pub fn is_solid(&self, cell: IVec2) -> bool {
        self.open_square(cell) == 0
    }

    /// Raises or removes a wall. The part of `rect` that is off the map is ignored.
    pub fn set_solid(&mut self, rect: CellRect, solid: bool) {
        self.paint(rect, |_| solid);
    }

    /// An open field of the same size.
    pub(crate) fn cleared(&self) -> Self {
        let mut open = self.clone();
        open.set_solid(self.bounds(), false);
        open
    }

    #[inline]
    pub(crate) fn open_square(&self, cell: IVec2) -> u8 {
        self.at(cell).square
    }

    /// How many rings of open cells lie round a cell, up to a limit: its distance from the nearest wall.
    #[inline]
    pub fn margin(&self, cell: IVec2) -> u8 {
        self.at(cell).margin
    }

    /// The same as [`Grid::margin`], for reads that are scattered over the map. Far from walls it touches no cell.
    #[inline]
    pub(super) fn scattered_margin(&self, cell: IVec2) -> u8 {
        if !self.holds(cell) {
            return 0;
        }
        let block = self.blocks[self.block_index((cell.as_uvec2() / BLOCK_SIDE as u32).as_ivec2())];
        if block == Block::FarFromWalls { MAX_MARGIN } else { self.cells[self.index(cell)].margin }
    }

    /// Whether a cell is open, but no open square of some width covers it.
    #[inline]
    pub(crate) fn is_narrow(&self, cell: IVec2, width: Width) -> bool {
        let width = width.cells() as u8;
        let may_be = (1..=width / 2).contains(&self.margin(cell));
        let corners = CellRect { min: cell - i32::from(width - 1), max: cell + 1 };
        may_be && corners.cells().all(|corner| self.open_square(corner) < width)
    }

    /// Sets each cell of `rect` and mends the clearances around it.
    pub fn paint(&mut self, rect: CellRect, mut solid: impl FnMut(IVec2) -> bool) {
        let rect = rect.intersection(self.bounds());
        if rect.is_empty() {
            return;
        }
        rect.cells().for_each(|cell| {
            let index = self.index(cell);
            self.cells[index].square = u8::from(!solid(cell));
        });
        // Squares extend south-east, so an edit changes only those that start north-west of it.
        let window = CellRect { min: rect.min - i32::from(MAX_SQUARE), max: rect.max + i32::from(MAX_MARGIN) };
        let window = window.intersection(self.bounds());
        let stride = self.size.x as usize + 2;
        let first = self.index(window.min);
        let width = window.size().x as usize;
        let rows = (0..window.size().y as usize).map(|row| first + row * stride..first + row * stride + width);
        let cells = &mut self.cells;
        // A chamfer transform: one sweep from the north-west, one from the south-east.
        rows.clone().flatten().for_each(|i| {
            let before = [i - 1, i - stride - 1, i - stride, i - stride + 1].map(|n| cells[n].margin);
            cells[i].margin =
                if cells[i].square == 0 { 0 } else { before.into_iter().fold(MAX_MARGIN - 1, u8::min) + 1 };
        });
        rows.flatten().rev().for_each(|i| {
            if cells[i].square > 0 {
                let after = [i + 1, i + stride, i + stride + 1, i + stride - 1].map(|n| cells[n]);
                cells[i].square = after[..3].iter().fold(MAX_SQUARE - 1, |least, n| least.min(n.square)) + 1;
                cells[i].margin = after.iter().fold(cells[i].margin, |least, n| least.min(n.margin + 1));
            }
        });
        self.mend_blocks(rect);
    }

    /// Brings the blocks up to date after the cells of `rect` have changed.
    fn mend_blocks(&mut self, rect: CellRect) {
        let reach = i32::from(MAX_MARGIN) - 1;
        for block in rect.grown(reach).intersection(self.bounds()).blocks(BLOCK_SIDE).cells() {
            let area = CellRect { min: block * BLOCK_SIDE, max: (block + 1) * BLOCK_SIDE }.intersection(self.bounds());
            let index = self.block_index(block);
            self.blocks[index] = match () {
                () if self.is_open(area.grown(reach)) => Block::FarFromWalls,
                () if self.is_open(area) => Block::Open,
                () => Block::Walled,
            };
            if area.overlaps(rect.grown(Width::USUAL.cells())) {
                let is_by_a_wall = !self.is_open(area.grown(Width::USUAL.cells() / 2));
                self.has_narrows[index] = is_by_a_wall && area.cells().any(|cell| self.is_narrow(cell, Width::USUAL));
            }
        }
    }

    /// A quick test that errs towards no: whether a box lies on the map, in blocks that hold no wall.
    #[inline]
    pub(crate) fn is_surely_open(&self, min: Vec2, max: Vec2) -> bool {
        if !(min.cmpge(Vec2::ZERO).all() && max.cmplt(self.size.as_vec2()).all()) {
            return false;
        }
        let [first, last] = [min, max].map(|corner| corner.as_usizevec2() / BLOCK_SIDE as usize);
        let stride = blocks_across(self.size).x as usize;
        let is_open = |blocks: &[Block]| blocks.iter().all(|&block| block != Block::Walled);
        (first.y..=last.y).all(|row| is_open(&self.blocks[row * stride..][first.x..=last.x]))
    }

    /// A quick test that errs towards yes: whether a cell within `reach` of a point is narrow for soldiers.
    #[inline]
    pub(crate) fn may_have_narrows(&self, point: Vec2, reach: f32) -> bool {
        let [first, last] = [point - reach, point + reach]
            .map(|corner| corner.as_ivec2().clamp(IVec2::ZERO, self.size - 1).as_usizevec2() / BLOCK_SIDE as usize);
        let stride = blocks_across(self.size).x as usize;
        (first.y..=last.y).any(|row| self.has_narrows[row * stride..][first.x..=last.x].iter().any(|&has| has))
    }

    /// A rectangle round all the cells in which two maps differ, if any do.
    pub(crate) fn difference(&self, other: &Self) -> Option<CellRect> {
        if self.size != other.size {
            return Some(self.bounds().union(other.bounds()));
        }
        let differing = self.bounds().cells().filter(|&cell| self.is_solid(cell) != other.is_solid(cell));
        differing.map(CellRect::of_cell).reduce(CellRect::union)
    }

    /// Whether `area` has no wall and lies on the map.
    pub fn is_open(&self, area: CellRect) -> bool {
        let side = area.size().min_element().clamp(1, MAX_SQUARE.into());
        let squares = CellRect { min: IVec2::ZERO, max: area.size() }.blocks(side);
        let mut corners = squares.cells().map(|square| (area.min + square * side).min(area.max - side));
        corners.all(|corner| i32::from(self.open_square(corner)) >= side)
    }

    /// Rectangles that cover the walls inside `area` exactly, without overlapping.
    pub fn wall_rects(&self, area: CellRect) -> Vec<CellRect> {
        area.intersection(self.bounds()).rects_where(|cell| self.is_solid(cell))
    }

    #[inline]
    fn holds(&self, cell: IVec2) -> bool {
        (cell.x as u32) < self.size.x as u32 && (cell.y as u32) < self.size.y as u32
    }

    #[inline]
    fn at(&self, cell: IVec2) -> Clearance {
        if self.holds(cell) { self.cells[self.index(cell)] } else { Clearance::default() }
    }

    #[inline]
    fn block_index(&self, block: IVec2) -> usize {
        (block.y * blocks_across(self.size).x + block.x) as usize
    }

    #[inline]
    fn index(&self, cell: IVec2) -> usize {
        ((cell.y + 1) * (self.size.x + 2) + cell.x + 1) as usize
    }
}

/// The width, the height and a bit for each cell, row by row.
impl Serialize for Grid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut bits = vec![0u8; (self.size.element_product() as usize).div_ceil(8)];
        self.bounds().cells().enumerate().for_each(|(index, cell)| {
            bits[index / 8] |= u8::from(self.is_solid(cell)) << (index % 8);
        });
        (self.size.x as u32, self.size.y as u32, bits).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (width, height, bits) = <(u32, u32, Vec<u8>)>::deserialize(deserializer)?;
        if bits.len() as u64 != (u64::from(width) * u64::from(height)).div_ceil(8) {
            return Err(serde::de::Error::custom("a map's cells do not match its size"));
        }
        let solid = |cell: IVec2| {
            let index = cell.y as usize * width as usize + cell.x as usize;
            bits[index / 8] >> (index % 8) & 1 == 1
        };
        Self::from_fn(width, height, solid).map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alley_is_known_from_each_block_that_it_is_in() {
        for offset in 0..BLOCK_SIDE {
            let mut grid = Grid::new(80, 80).unwrap();
            let [west, east] = [30, 35].map(|x| CellRect::new(x + offset, 20 + offset, 1, 6));
            grid.set_solid(west, true);
            for solid in [true, false] {
                grid.set_solid(east, solid);
                let narrow: Vec<_> = grid.bounds().cells().filter(|&cell| grid.is_narrow(cell, Width::USUAL)).collect();
                assert!(narrow.iter().all(|cell| grid.may_have_narrows(cell.as_vec2() + 0.5, 0.0)));
                assert_eq!((grid.has_narrows.contains(&true), !narrow.is_empty()), (solid, solid));
            }
        }
    }

    #[test]
    fn blocks_agree_with_their_cells_as_walls_rise_and_fall() {
        // No side is a whole number of blocks, and the walls fall on every offset within one.
        let mut grid = Grid::new(109, 94).unwrap();
        for offset in 0..BLOCK_SIDE {
            let corner = IVec2::new(40 + offset, 56 - offset);
            let wall = CellRect { min: corner, max: corner + IVec2::new(1 + offset % 3, 1) };
            for solid in [true, false] {
                grid.set_solid(wall, solid);
                assert!(grid.bounds().grown(2).cells().all(|cell| grid.scattered_margin(cell) == grid.margin(cell)));
                assert_eq!(grid.is_surely_open(corner.as_vec2(), corner.as_vec2() + 0.5), !solid);
            }
            assert_eq!(grid, Grid::new(109, 94).unwrap());
        }
        assert!(grid.blocks.contains(&Block::FarFromWalls));
    }
}
