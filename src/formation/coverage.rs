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

    /// The cell that holds a point, and how far into it the point is.
    pub fn locate(&self, point: Vec2) -> (usize, glam::DVec2) {
        let at = (point / self.cell_pixels as f32).clamp(Vec2::ZERO, self.cells.as_vec2());
        let cell = at.as_uvec2().min(self.cells - 1);
        ((cell.y * (self.cells.x + 1) + cell.x) as usize, (at - cell.as_vec2()).as_dvec2())
    }

    pub fn ink_before(&self, point: Vec2) -> f64 {
        let ((i, share), stride) = (self.locate(point), self.cells.x as usize + 1);
        let across = |i: usize| f64::from(self.sums[i]) + f64::from(self.sums[i + 1] - self.sums[i]) * share.x;
        across(i) + (across(i + stride) - across(i)) * share.y
    }

    /// The centre and the share of ink of each square with any, in a lattice of this pitch. It is centred on
    /// the ink, then moved by `shift` squares.
    pub fn lattice(&self, pitch: f32, shift: Vec2) -> Vec<(Vec2, f32)> {
        let squares = ((self.max - self.min) / pitch).ceil().max(Vec2::ONE) + 2.0;
        let origin = (self.min + self.max - squares * pitch) / 2.0 + shift * pitch;
        let corners = |row: u32| {
            (0..=squares.x as u32).map(move |x| self.ink_before(origin + UVec2::new(x, row).as_vec2() * pitch))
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
