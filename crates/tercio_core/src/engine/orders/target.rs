//! Where a target is in this tick, and who has it in range.

use glam::Vec2;

use super::OrdersStage;
use crate::engine::state::Target;
use crate::map::{CellRect, Grid};
use crate::math;

/// A line of sight ends this many metres short of a target, which may be solid itself.
const SIGHT_GAP: f32 = 0.05;
/// A unit is in range this many metres beyond it, which covers standing a little off its place.
const RANGE_TOLERANCE: f32 = 0.03;

/// Some cells or a point, grown by a radius.
pub(super) struct Outline {
    cells: Vec<CellRect>,
    /// The corners of a box round the cells, or the point twice.
    pub bounds: (Vec2, Vec2),
    pub radius: f32,
    pub velocity: Vec2,
    /// It is not on its way anywhere.
    pub stands: bool,
}

impl Outline {
    /// `None` if the target is gone.
    #[inline]
    pub fn of(stage: &OrdersStage, target: Target) -> Option<Self> {
        let point = |at| Self { cells: Vec::new(), bounds: (at, at), radius: 0.0, velocity: Vec2::ZERO, stands: true };
        let cells = |cells: Vec<CellRect>| {
            let bounds = math::bounds(cells.iter().flat_map(|rect| [rect.min.as_vec2(), rect.max.as_vec2()]));
            Self { cells, bounds, ..point(Vec2::ZERO) }
        };
        match target {
            Target::Unit(id) => stage.roster.row(id).map(|row| Self {
                radius: stage.settings[row].radius,
                velocity: stage.bodies[row].velocity,
                stands: stage.has_settled(row),
                ..point(stage.bodies[row].position)
            }),
            Target::Point(at) => Some(point(stage.map.clamp(at))),
            Target::Rect(rect) => Some(cells(vec![rect])),
            Target::Obstacle(id) => stage.map.walls.obstacles.get(&id).cloned().map(cells),
            #[cfg(feature = "bevy")]
            Target::Entity(_) => None,
        }
    }

    pub fn centre(&self) -> Vec2 {
        self.bounds.0.midpoint(self.bounds.1)
    }

    /// The nearest point of it, before it is grown.
    #[inline]
    pub fn nearest(&self, to: Vec2) -> Vec2 {
        math::nearest(self.cells.iter().map(|rect| rect.nearest_point(to)), to).unwrap_or(self.bounds.0)
    }

    /// The metres from the edge of a disc to its own.
    #[inline]
    pub fn gap(&self, centre: Vec2, radius: f32) -> f32 {
        self.nearest(centre).distance(centre) - self.radius - radius
    }

    pub fn is_seen_from(&self, point: Vec2, walls: &Grid) -> bool {
        walls.is_clear(point, self.nearest(point).move_towards(point, SIGHT_GAP), 0.0)
    }

    pub fn is_in_range(&self, centre: Vec2, radius: f32, range: f32, walls: &Grid) -> bool {
        self.gap(centre, radius) <= range + RANGE_TOLERANCE && self.is_seen_from(centre, walls)
    }

    /// The way that a unit at a point turns to face it.
    pub fn direction_from(&self, point: Vec2) -> Option<Vec2> {
        (self.nearest(point) - point).try_normalize()
    }
}
