//! The nodes where a unit does not fit, a bit for each, so that a search can read 56 of them at once.

use glam::IVec2;

use super::{CellRect, Footprint, Grid, SECTOR};

/// The bits of one read that are sure to be valid: 64, less those of a byte.
pub(crate) const WINDOW: i32 = 56;
/// Bits before each line's first node, and after its last, so that a read never leaves the line.
const PADDING: i32 = 64;

/// The rows of a map, or its columns.
#[derive(Debug, Clone)]
pub(crate) struct Lines {
    bytes_per_line: usize,
    /// A blocked line comes before the first and after the last, and a blocked node at both ends of each.
    bytes: Vec<u8>,
}

impl Lines {
    fn open(length: i32, count: i32) -> Self {
        let bytes_per_line = (length + 2 * PADDING) as usize / 8 + 1;
        let mut lines = Self { bytes_per_line, bytes: vec![0; bytes_per_line * (count as usize + 2)] };
        lines.bytes[..bytes_per_line].fill(u8::MAX);
        lines.bytes[bytes_per_line * (count as usize + 1)..].fill(u8::MAX);
        (0..count).for_each(|line| [-1, length].into_iter().for_each(|along| lines.set(line, along, true)));
        lines
    }

    #[inline]
    fn locate(&self, line: i32, along: i32) -> (usize, u32) {
        let bit = (along + PADDING) as usize;
        ((line + 1) as usize * self.bytes_per_line + bit / 8, bit as u32 % 8)
    }

    fn set(&mut self, line: i32, along: i32, is_blocked: bool) {
        let (byte, bit) = self.locate(line, along);
        self.bytes[byte] = self.bytes[byte] & !(1 << bit) | u8::from(is_blocked) << bit;
    }

    /// The nodes from `along` on, the first in the lowest bit. [`WINDOW`] and one more are valid.
    #[inline]
    pub fn read(&self, line: i32, along: i32) -> u64 {
        let (byte, bit) = self.locate(line, along);
        self.word(byte) >> bit
    }

    /// [`Lines::read`] for the line before one, itself and the line after.
    #[inline(always)]
    pub fn read_with_sides(&self, line: i32, along: i32) -> [u64; 3] {
        let (byte, bit) = self.locate(line, along);
        // An array's `map` would be a call here, and take a fifth of a search.
        [
            self.word(byte - self.bytes_per_line) >> bit,
            self.word(byte) >> bit,
            self.word(byte + self.bytes_per_line) >> bit,
        ]
    }

    #[inline(always)]
    fn word(&self, byte: usize) -> u64 {
        u64::from_le_bytes(*self.bytes[byte..byte + 8].first_chunk().expect("there are eight"))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct WallBits {
    footprint: Footprint,
    pub rows: Lines,
    pub columns: Lines,
}

impl WallBits {
    pub fn new(grid: &Grid, footprint: Footprint) -> Self {
        let IVec2 { x: width, y: height } = grid.size();
        let mut bits = Self { footprint, rows: Lines::open(width, height), columns: Lines::open(height, width) };
        let is_open = |corner: IVec2| i32::from(grid.open_square(corner)) >= SECTOR + footprint.cells() - 1;
        for corner in
            grid.bounds().blocks(SECTOR).cells().map(|sector| sector * SECTOR).filter(|&corner| !is_open(corner))
        {
            bits.copy(grid, CellRect { min: corner, max: corner + SECTOR });
        }
        bits
    }

    /// Takes in an edit to the grid.
    pub fn update(&mut self, grid: &Grid, edited: CellRect) {
        self.copy(grid, CellRect { min: edited.min - (self.footprint.cells() - 1), ..edited });
    }

    fn copy(&mut self, grid: &Grid, nodes: CellRect) {
        nodes.intersection(grid.bounds()).cells().for_each(|node| {
            let is_blocked = !self.footprint.fits(grid, node);
            self.rows.set(node.y, node.x, is_blocked);
            self.columns.set(node.x, node.y, is_blocked);
        });
    }

    /// Whether a diagonal step from a node on the map would end in a wall or cut its corner.
    #[inline(always)]
    pub fn bars_diagonal(&self, from: IVec2, step: IVec2) -> bool {
        let west = from.x.min(from.x + step.x);
        let beside = 1 << u32::from(step.x > 0);
        self.rows.read(from.y, west) & beside | self.rows.read(from.y + step.y, west) & 0b11 != 0
    }

    /// For a node on the map or next to it.
    #[inline]
    pub fn is_blocked(&self, node: IVec2) -> bool {
        self.rows.read(node.y, node.x) & 1 == 1
    }
}
