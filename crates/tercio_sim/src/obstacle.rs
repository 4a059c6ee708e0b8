//! The shape of a building, and the cells that it covers.

use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::Frame;
use tercio_core::map::{CellRect, Grid};

/// A shape covers a cell that it reaches more than this share of a cell into, so that rounding adds no row.
const GRAZE: f32 = 0.02;

/// Makes the cells under an entity solid, wherever its `Transform` puts, turns and scales it.
///
/// Moving, disabling or despawning the entity updates the map. Obstacles are counted by cell, so walls and other
/// obstacles under one stay when it goes. The entity may have parents, as in a glTF level, and moves with them.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Debug, Clone, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub enum Obstacle {
    /// A rectangle with this width and depth.
    Box(Vec2),
    /// A circle with this radius.
    Circle(f32),
    /// All that the entity's Rapier `Collider` is above or below, at any `ColliderScale`. It needs the `game` feature.
    #[cfg(feature = "rapier")]
    Collider,
    /// All that the entity's [`Outline`](crate::Outline) is above or below. That component adds this by itself.
    Outline,
}

/// Makes an entity's [`Obstacle`] a gate. These teams and their allies pass, and it is a wall to all others.
///
/// It blocks sight even so. Change the list to open or shut it.
#[derive(Component, Reflect, Debug, Clone, Default, PartialEq)]
#[reflect(Component, Debug, Clone, PartialEq)]
pub struct Gate(pub Vec<u8>);

/// The cells in a box of the map that a shape `touches`, which is asked about squares.
pub(crate) fn cells_where(map: &Grid, bounds: Rect, touches: impl Fn(Rect) -> bool) -> Vec<CellRect> {
    // One row beyond the map is enough to tell that a shape is partly off it.
    let area = CellRect::covering((bounds.min, bounds.max)).intersection(map.bounds().grown(1));
    area.rects_where(|cell| touches(square_of(cell)))
}

/// The part of a cell that a shape must reach to cover it.
pub(crate) fn square_of(cell: IVec2) -> Rect {
    Rect { min: cell.as_vec2() + GRAZE, max: cell.as_vec2() + (1.0 - GRAZE) }
}

impl Obstacle {
    /// The cells that it covers. A collider or an outline is not at hand here, and covers none.
    pub(crate) fn cells(&self, world_from_local: Affine3A, frame: &Frame, map: &Grid) -> Vec<CellRect> {
        // In the map's space, x and z are the map's x and y.
        let placement = frame.world_from_map().inverse() * world_from_local;
        let centre = placement.translation.xz();
        let on_map = |axis: Vec2| placement.transform_vector3(frame.moved_to(Vec3::ZERO, axis)).xz();
        match *self {
            _ if !placement.is_finite() => Vec::new(),
            Self::Box(size) => {
                let [a, b] = [Vec2::X, Vec2::Y].map(|axis| on_map(axis * size / 2.0));
                // A square within the box's bounds misses it only if one of the box's sides parts them.
                let is_apart = |square: Rect, normal: Vec2| {
                    let reach = a.dot(normal).abs() + b.dot(normal).abs() + square.half_size().dot(normal.abs());
                    (square.center() - centre).dot(normal).abs() > reach
                };
                let normals = [Vec2::X, Vec2::Y, a.perp(), b.perp()];
                let bounds = Rect { min: centre - a.abs() - b.abs(), max: centre + a.abs() + b.abs() };
                cells_where(map, bounds, |square| {
                    size.is_finite() && !normals.iter().any(|&normal| is_apart(square, normal))
                })
            }
            Self::Circle(radius) => {
                let radius = on_map(Vec2::X * radius).length().max(on_map(Vec2::Y * radius).length());
                let bounds = Rect { min: centre - radius, max: centre + radius };
                cells_where(map, bounds, |square| centre.clamp(square.min, square.max).distance(centre) < radius)
            }
            #[cfg(feature = "rapier")]
            Self::Collider => Vec::new(),
            Self::Outline => Vec::new(),
        }
    }
}
