//! Measures the ink of a picture, rectangle by rectangle.

use glam::{UVec2, Vec2};
use image::RgbaImage;

/// Large pictures are measured in cells of several pixels, so that no side has more than this many.
const MAX_CELLS_ACROSS: u32 = 1024;

/// How much ink lies in any rectangle of a picture.
pub(super) struct Coverage {
    pub cell_pixels: u32,
    pub cells: UVec2,
    /// Summed areas: the ink north-west of each cell corner.
    pub sums: Vec<u32>,
    /// The pixel box round all the ink.
    pub min: Vec2,
    pub max: Vec2,
    /// For each cell, one of its ink pixels or else the nearest such in its row or column.
    pub ink_pixel: Vec<[u32; 2]>,
}

impl Coverage {
    pub fn of(pixels: &RgbaImage) -> Self {
        let size = UVec2::from(pixels.dimensions());
        let cell_pixels = size.max_element().div_ceil(MAX_CELLS_ACROSS);
        let cells = (size + cell_pixels - 1) / cell_pixels;
        let stride = cells.x as usize + 1;
        let mut sums = vec![0; stride * (cells.y as usize + 1)];
        let mut ink_pixel = vec![[u32::MAX; 2]; sums.len()];
        let mut min = size;
        let mut max = UVec2::ZERO;
        for (x, y, _) in pixels.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 0) {
            let cell = (y / cell_pixels) as usize * stride + (x / cell_pixels) as usize;
            sums[cell + stride + 1] += 1;
            ink_pixel[cell] = [x, y];
            min = min.min(UVec2::new(x, y));
            max = max.max(UVec2::new(x, y) + 1);
        }
        for i in (stride..sums.len()).filter(|i| i % stride > 0) {
            sums[i] += sums[i - 1] + sums[i - stride] - sums[i - stride - 1];
        }
        for step in [1, stride] {
            let forwards = (step..sums.len()).map(|i| (i - step, i));
            let pairs = forwards.clone().chain(forwards.rev().map(|(from, to)| (to, from)));
            for (from, to) in pairs {
                let centre = UVec2::new((to % stride) as u32, (to / stride) as u32) * cell_pixels;
                let distance =
                    |pixel: [u32; 2]| pixel[0].abs_diff(centre.x).saturating_add(pixel[1].abs_diff(centre.y));
                if ink_pixel[from][0] != u32::MAX && distance(ink_pixel[from]) < distance(ink_pixel[to]) {
                    ink_pixel[to] = ink_pixel[from];
                }
            }
        }
        Self { cell_pixels, cells, sums, min: min.as_vec2(), max: max.as_vec2(), ink_pixel }
    }

    /// The index of the cell that holds a point.
    pub fn cell_at(&self, point: Vec2) -> usize {
        self.locate(1, point.y).0 * (self.cells.x as usize + 1) + self.locate(0, point.x).0
    }

    /// Along one axis, the cell that holds a coordinate, and how far into it that is.
    fn locate(&self, axis: usize, pixels: f32) -> (usize, f64) {
        let at = (pixels / self.cell_pixels as f32).max(0.0).min(self.cells[axis] as f32);
        let cell = (at as u32).min(self.cells[axis] - 1);
        (cell as usize, f64::from(at - cell as f32))
    }

    /// The ink north-west of a point, from where it is along each axis.
    fn ink_before(&self, (column, east): (usize, f64), (row, south): (usize, f64)) -> f64 {
        let stride = self.cells.x as usize + 1;
        let i = row * stride + column;
        let across = |i: usize| f64::from(self.sums[i]) + f64::from(self.sums[i + 1] - self.sums[i]) * east;
        across(i) + (across(i + stride) - across(i)) * south
    }

    /// The centre and the share of ink of each square with any, in a lattice of this pitch. It is centred on
    /// the ink, then moved by `shift` squares.
    pub fn lattice(&self, pitch: f32, shift: Vec2) -> Vec<(Vec2, f32)> {
        let squares = ((self.max - self.min) / pitch).ceil().max(Vec2::ONE) + 2.0;
        let origin = (self.min + self.max - squares * pitch) / 2.0 + shift * pitch;
        let line = |axis: usize, index: u32| self.locate(axis, origin[axis] + index as f32 * pitch);
        let columns: Vec<_> = (0..=squares.x as u32).map(|x| line(0, x)).collect();
        let corners = |y: u32| {
            let row = line(1, y);
            columns.iter().map(move |&column| self.ink_before(column, row))
        };
        let mut inked = Vec::new();
        let mut above = corners(0).collect::<Vec<_>>();
        let mut below = Vec::new();
        for y in 0..squares.y as u32 {
            below.clear();
            below.extend(corners(y + 1));
            for x in 0..squares.x as usize {
                let share = (below[x + 1] - below[x] - above[x + 1] + above[x]) as f32 / (pitch * pitch);
                if share > 1e-3 {
                    inked.push((origin + (Vec2::new(x as f32, y as f32) + 0.5) * pitch, share));
                }
            }
            std::mem::swap(&mut above, &mut below);
        }
        inked
    }
}
