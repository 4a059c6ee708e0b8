//! The cells that a Rapier collider covers.

use bevy::prelude::*;
use bevy_rapier3d::parry::math::Pose;
use bevy_rapier3d::parry::query::intersection_test;
use bevy_rapier3d::parry::shape::Cuboid;
use bevy_rapier3d::prelude::Collider;

use super::Frame;
use super::obstacle::cells_where;
use crate::map::{CellRect, Grid};

/// A scaled ball or capsule is replaced by a mesh with this many subdivisions.
const SUBDIVISIONS: u32 = 10;

pub(super) fn cells(collider: &Collider, transform: &Transform, frame: &Frame, map: &Grid) -> Vec<CellRect> {
    if !transform.is_finite() {
        return Vec::new();
    }
    let mut collider = collider.clone();
    collider.set_scale(transform.scale, SUBDIVISIONS);
    let pose = Pose::from_parts(transform.translation, transform.rotation);
    let aabb = collider.raw.compute_aabb(&pose);
    let corners = [aabb.mins, aabb.maxs].map(|corner| frame.point_to_map(frame.point(corner)));
    // Each cell is a column as tall as the collider.
    let touches = |square: Rect| {
        let centre = frame.moved_to(aabb.center(), frame.point_to_world(square.center()));
        let column = Cuboid::new(frame.moved_to(aabb.half_extents() + 1.0, square.half_size() * frame.cell_size()));
        intersection_test(&pose, &*collider.raw, &Pose::from_translation(centre), &column).unwrap_or(false)
    };
    cells_where(map, Rect::from_corners(corners[0], corners[1]), touches)
}
