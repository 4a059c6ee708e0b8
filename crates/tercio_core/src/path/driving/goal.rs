//! Where a vehicle's path has to end.

use glam::Vec2;

use crate::math;

/// A swath's line has a corner wherever it has turned by the angle with this cosine.
const CORNER_COSINE: f32 = 0.98;

/// The ground that another unit is about to cover.
#[derive(Debug, Clone)]
pub(crate) struct Swath {
    /// The line that its centre takes. It has at least one point.
    line: Vec<Vec2>,
    radius: f32,
}

impl Swath {
    /// Leaves out the points that lie about straight between their neighbours.
    pub fn new(points: &[Vec2], radius: f32) -> Self {
        let mut line = vec![points[0]];
        let mut way = Vec2::ZERO;
        for leg in points.windows(2) {
            let direction = (leg[1] - leg[0]).normalize_or(way);
            if direction.dot(way) >= CORNER_COSINE {
                line.pop();
            } else {
                way = direction;
            }
            line.push(leg[1]);
        }
        Self { line, radius }
    }

    /// The metres from a point to its edge.
    pub fn distance(&self, point: Vec2) -> f32 {
        let from_leg = |leg: &[Vec2]| math::distance_squared_to_segment(point, [leg[0], leg[1]]);
        self.line.windows(2).map(from_leg).fold(point.distance_squared(self.line[0]), f32::min).sqrt() - self.radius
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Goal<'a> {
    /// A point, from which it has some metres to go in a direction. A walker's way there lies within the `bounds`.
    Point { at: Vec2, onward: Vec2, beyond: f32, bounds: (Vec2, Vec2) },
    /// Anywhere that is so many metres from all of some swaths.
    ClearOf { swaths: &'a [Swath], metres: f32 },
}

impl Goal<'_> {
    /// Whether a vehicle at a point is out of the way. That is never so for a goal that is a point.
    pub fn is_cleared_at(&self, point: Vec2) -> bool {
        matches!(*self, Self::ClearOf { swaths, metres } if swaths.iter().all(|swath| swath.distance(point) >= metres))
    }

    /// The points that a search must have room for.
    pub(super) fn landmarks(&self) -> Vec<Vec2> {
        match *self {
            Self::Point { at, bounds: (min, max), .. } => vec![at, min, max],
            Self::ClearOf { swaths, .. } => swaths.iter().flat_map(|swath| &swath.line).copied().collect(),
        }
    }
}
