//! Obstacles of any shape, and the cells that they cover.

use std::sync::Arc;

use bevy::math::Affine3A;
use bevy::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::obstacle::square_of;
use crate::{Frame, Obstacle};
use tercio_core::map::{CellRect, Grid};

/// Makes an entity an [`Obstacle`] in the shape of a polygon or a mesh, in the entity's own space. A clone is cheap.
#[derive(Component, Debug, Clone, PartialEq, Serialize, Deserialize)]
#[require(Obstacle::Outline)]
pub struct Outline(Shape);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Shape {
    Polygon(Arc<[Vec2]>),
    Triangles(Arc<[[Vec3; 3]]>),
}

impl Outline {
    /// From its corners in turn, either way round, as points of the map's [plane](crate::Plane). It may be concave.
    pub fn polygon(corners: impl IntoIterator<Item = Vec2>) -> Self {
        Self(Shape::Polygon(corners.into_iter().collect()))
    }

    /// All that some triangles are above or below.
    pub fn triangles(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        Self(Shape::Triangles(triangles.into_iter().collect()))
    }

    pub(crate) fn cells(&self, world_from_local: Affine3A, frame: &Frame, map: &Grid) -> Vec<CellRect> {
        let placement = frame.world_from_map().inverse() * world_from_local;
        let on_map = |corner: Vec3| placement.transform_point3(corner).xz();
        // One row beyond the map is enough to tell that a shape is partly off it.
        let bounds = map.bounds().grown(1);
        let mut covered = FxHashSet::default();
        match &self.0 {
            Shape::Polygon(corners) => {
                let corners: Vec<Vec2> = corners.iter().map(|&at| on_map(frame.moved_to(Vec3::ZERO, at))).collect();
                covered.extend(cells_under(&corners, bounds));
            }
            Shape::Triangles(triangles) => {
                triangles.iter().for_each(|triangle| covered.extend(cells_under(&triangle.map(on_map), bounds)));
            }
        }
        let area = covered.iter().copied().map(CellRect::of_cell).reduce(CellRect::union);
        area.map_or(Vec::new(), |area| area.rects_where(|cell| covered.contains(&cell)))
    }
}

/// A polygon with a corner that is not finite covers none.
fn cells_under(corners: &[Vec2], bounds: CellRect) -> impl Iterator<Item = IVec2> {
    let least = corners.iter().copied().reduce(Vec2::min);
    let most = corners.iter().copied().reduce(Vec2::max);
    let extent = if corners.iter().all(|corner| corner.is_finite()) { least.zip(most) } else { None };
    let area = extent.map(|extent| CellRect::covering(extent).intersection(bounds));
    area.into_iter().flat_map(CellRect::cells).filter(|&cell| touches(corners, square_of(cell)))
}

/// A square that no side crosses is wholly inside a polygon, or wholly outside.
fn touches(corners: &[Vec2], square: Rect) -> bool {
    let sides = || corners.iter().copied().zip(corners.iter().copied().cycle().skip(1));
    let middle = square.center();
    let crosses_square = |(a, b): (Vec2, Vec2)| {
        let normal = (b - a).perp();
        let overlaps = a.min(b).cmple(square.max).all() && a.max(b).cmpge(square.min).all();
        overlaps && (middle - a).dot(normal).abs() <= square.half_size().dot(normal.abs())
    };
    let passes_east = |&(a, b): &(Vec2, Vec2)| {
        (a.y > middle.y) != (b.y > middle.y) && a.x + (b.x - a.x) * (middle.y - a.y) / (b.y - a.y) > middle.x
    };
    sides().any(crosses_square) || sides().filter(passes_east).count() % 2 == 1
}
