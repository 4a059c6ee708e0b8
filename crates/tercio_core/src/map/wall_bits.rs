//! The nodes where a unit does not fit, a bit for each, so that a search can read 56 of them at once.

use glam::{IVec2, Vec2, Vec2Swizzles};

use super::{CellRect, Footprint, Grid, SECTOR};
use crate::math;

/// The bits of one read that are sure to be valid: 64, less those of a byte.
pub(crate) const WINDOW: i32 = 56;
/// Bits before each line's first node, and after its last, so that a read never leaves the line.
const PADDING: i32 = 64;
/// In cells.
const LEAST_RISE: f32 = 1e-4;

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

    /// Whether a disc that slides from one point to another touches no blocked node. Here `y` counts lines.
    fn is_clear(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        let least = from.min(to) - radius;
        let most = from.max(to) + radius;
        let way = to - from;
        // With so little rise it lies along a line for all that a float can tell.
        let rise = if way.y.abs() < LEAST_RISE { LEAST_RISE } else { way.y };
        let run = way.x / rise;
        // Half of the stretch of one line that the disc's track crosses.
        let reach = 0.5 * run.abs() + radius * (1.0 + run * run).sqrt();
        (least.y as i32..=most.y as i32).all(|line| {
            let middle = from.x + (line as f32 + 0.5 - from.y) * run;
            let first = math::greater(least.x, middle - reach) as u16;
            let last = math::lesser(most.x, middle + reach) as u16;
            self.is_open(line, first.into(), last.into())
        })
    }

    #[inline]
    fn is_open(&self, line: i32, mut first: i32, last: i32) -> bool {
        while first <= last {
            let open = self.read(line, first).trailing_zeros() as i32;
            if open <= WINDOW {
                return first + open > last;
            }
            first += WINDOW;
        }
        true
    }

    #[inline(always)]
    fn word(&self, byte: usize) -> u64 {
        u64::from_le_bytes(*self.bytes[byte..byte + 8].first_chunk().expect("there are eight"))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct WallBits {
    footprint: Footprint,
    size: Vec2,
    pub rows: Lines,
    pub columns: Lines,
}

impl WallBits {
    pub fn new(grid: &Grid, footprint: Footprint) -> Self {
        let IVec2 { x: width, y: height } = grid.size();
        let mut bits = Self {
            footprint,
            size: grid.size().as_vec2(),
            rows: Lines::open(width, height),
            columns: Lines::open(height, width),
        };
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

    /// [`Grid::is_clear`] for a unit of this footprint. It errs towards no at corners, and is far quicker along a wall.
    pub fn is_clear(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        // Blocked nodes are the walls, grown by this much.
        let grown = (self.footprint.cells() - 1) as f32 / 2.0;
        let radius = math::greater(LEAST_RISE, radius - grown);
        let from = self.footprint.to_node_space(from);
        let to = self.footprint.to_node_space(to);
        let is_on_map =
            |point: Vec2| (point - radius).cmpge(Vec2::ZERO).all() && (point + radius).cmplt(self.size).all();
        let way = (to - from).abs();
        is_on_map(from)
            && is_on_map(to)
            && if way.x >= way.y {
                self.rows.is_clear(from, to, radius)
            } else {
                self.columns.is_clear(from.yx(), to.yx(), radius)
            }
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn point() -> impl Strategy<Value = Vec2> {
        // Halves give lines that run exactly along the grid and through its corners.
        let coordinate = || prop_oneof![-1.0f32..81.0, (0..160).prop_map(|halves| halves as f32 / 2.0)];
        (coordinate(), coordinate()).prop_map(Vec2::from)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_line_is_clear_if_it_is_well_off_the_walls_and_never_if_it_touches_one(
            walls in prop::collection::vec((0..80, 0..80), 0..25),
            from in point(),
            to in point(),
            radius in 0.1f32..2.5,
        ) {
            let grid = Grid::from_fn(80, 80, |cell| walls.contains(&(cell.x, cell.y))).unwrap();
            let footprint = Footprint::of_radius(radius);
            let points = (0..=2000).map(|step| from.lerp(to, step as f32 / 2000.0));
            let room = points.map(|point| grid.wall_distance(point, 5.0)).fold(f32::MAX, f32::min);
            if WallBits::new(&grid, footprint).is_clear(from, to, radius) {
                prop_assert!(room > radius - 0.001, "{room}");
            } else {
                prop_assert!(room < radius * 1.42 + 0.03, "{room}");
            }
        }
    }
}
