//! Discs against walls: distances, lines of sight and the way out.

use glam::{IVec2, Vec2};

use super::{CellRect, Grid};

/// The nearest point of one wall, seen from somewhere outside it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Wall {
    /// From the wall towards the viewer.
    pub normal: Vec2,
    pub distance: f32,
}

/// `floor` without the library call that processors before SSE4 need.
#[inline]
fn cell_of(point: Vec2) -> IVec2 {
    (point + 64.0).as_ivec2() - 64
}

fn nearest_in_cell(point: Vec2, cell: IVec2) -> Vec2 {
    point.clamp(cell.as_vec2(), cell.as_vec2() + 1.0)
}

impl Grid {
    /// Whether the cell that a point is in is solid.
    #[inline]
    pub fn is_solid_at(&self, point: Vec2) -> bool {
        self.scattered_margin(cell_of(point)) == 0
    }

    /// A distance within which there is surely no wall; negative inside one.
    #[inline]
    pub(crate) fn free_distance(&self, point: Vec2) -> f32 {
        f32::from(self.scattered_margin(cell_of(point))) - 1.0
    }

    /// The offsets to `point` from each solid cell within `reach`.
    #[inline]
    fn each_solid(&self, point: Vec2, reach: f32, mut visit: impl FnMut(Vec2)) {
        let min = cell_of(point - reach);
        let max = cell_of(point + reach);
        for y in min.y..=max.y {
            let mut cell = IVec2::new(min.x, y);
            while cell.x <= max.x {
                let margin = self.margin(cell);
                if margin == 0 {
                    visit(point - nearest_in_cell(point, cell));
                }
                cell.x += i32::from(margin.max(1));
            }
        }
    }

    /// The exact distance to the nearest wall, or `reach` if none is that near.
    #[inline]
    pub(crate) fn wall_distance(&self, point: Vec2, reach: f32) -> f32 {
        if self.free_distance(point) >= reach {
            return reach;
        }
        let mut nearest = f32::MAX;
        self.each_solid(point, reach, |offset| nearest = nearest.min(offset.length_squared()));
        nearest.sqrt().min(reach)
    }

    /// Up to three distinct walls within `reach`, nearest first. There are none from inside a wall.
    #[inline]
    pub(crate) fn walls_near(&self, point: Vec2, reach: f32) -> impl Iterator<Item = Wall> + use<> {
        let mut walls = [Wall::default(); 3];
        let mut count = 0;
        let mut more = (0.0..reach).contains(&self.free_distance(point));
        while more && count < walls.len() {
            let mut nearest = Vec2::splat(reach);
            let mut candidates = 0;
            self.each_solid(point, reach, |offset| {
                // Cells behind the tangent of a nearer wall are part of that wall.
                let hidden = walls[..count].iter().any(|wall| offset.dot(wall.normal) >= wall.distance - 1e-4);
                if !hidden && offset.length_squared() < reach * reach {
                    candidates += 1;
                    nearest = if offset.length_squared() < nearest.length_squared() { offset } else { nearest };
                }
            });
            if candidates > 0 {
                let inwards = cell_of(point).as_vec2() + 0.5 - point;
                let normal = nearest.try_normalize().unwrap_or(inwards.normalize_or(Vec2::X));
                walls[count] = Wall { normal, distance: nearest.length() };
                count += 1;
            }
            more = candidates > 1;
        }
        walls.into_iter().take(count)
    }

    /// Moves a disc off the walls that it overlaps. A centre inside a wall stays where it is.
    #[inline]
    pub(crate) fn push_out(&self, mut centre: Vec2, radius: f32) -> Vec2 {
        for _ in 0..4 {
            let Some(wall) = self.walls_near(centre, radius - 1e-4).next() else { break };
            centre += wall.normal * (radius - wall.distance);
        }
        centre
    }

    /// How far a disc gets along a unit `direction` before a wall stops it, up to `length`.
    pub(crate) fn sweep(&self, from: Vec2, direction: Vec2, length: f32, radius: f32) -> f32 {
        let mut clear = 0.0;
        let mut at = 0.0;
        loop {
            let point = from + direction * at;
            let mut slack = self.free_distance(point) - radius;
            if slack < 0.5 {
                slack = self.wall_distance(point, radius + 0.5) - radius;
            }
            if slack < 0.0 {
                return clear;
            }
            if at + slack >= length {
                return length;
            }
            clear = at + slack;
            at = length.min(at + slack.max(radius.clamp(0.05, 0.25)));
        }
    }

    /// Whether a disc can slide straight from one point to another.
    pub fn is_clear(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        let radius = radius.max(0.01);
        if self.is_surely_clear(from, to, radius) {
            return true;
        }
        let (direction, length) = (to - from).normalize_and_length();
        self.wall_distance(to, radius) >= radius && self.sweep(from, direction, length, radius) >= length
    }

    /// A quick test that errs towards no.
    #[inline]
    pub(super) fn is_surely_clear(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        // A cell more covers the rounding.
        let reach = radius + 1.0;
        (from + to).is_finite() && self.is_surely_open(from.min(to) - reach, from.max(to) + reach)
    }

    /// The accepted cell whose centre is nearest to `point`, searching outwards ring by ring.
    pub(crate) fn nearest_cell(&self, point: Vec2, rings: i32, mut accept: impl FnMut(IVec2) -> bool) -> Option<IVec2> {
        let home = cell_of(point).clamp(IVec2::ZERO, self.size() - 1);
        let mut best: Option<(f32, IVec2)> = None;
        for ring in 0..=rings.min(self.size().max_element()) {
            if best.is_some_and(|(distance, _)| distance <= ring as f32 - 0.5) {
                break;
            }
            for edge in CellRect::of_cell(home).grown(ring).edges() {
                edge.intersection(self.bounds()).cells().for_each(|cell| {
                    let distance = (cell.as_vec2() + 0.5).distance(point);
                    if best.is_none_or(|(least, _)| distance < least) && accept(cell) {
                        best = Some((distance, cell));
                    }
                });
            }
        }
        best.map(|(_, cell)| cell)
    }
}
