//! The cells that a Rapier collider covers.

use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy_rapier3d::parry::math::Pose;
use bevy_rapier3d::parry::query::intersection_test;
use bevy_rapier3d::parry::shape::{Cuboid, SharedShape};
use bevy_rapier3d::prelude::{Collider, ColliderScale};

use crate::Frame;
use crate::obstacle::cells_where;
use tercio_core::map::{CellRect, Grid};

/// A scaled ball or capsule is replaced by a mesh with this many subdivisions.
const SUBDIVISIONS: u32 = 10;

pub(crate) fn cells(
    (collider, own_scale): (&Collider, Option<&ColliderScale>),
    world_from_local: Affine3A,
    frame: &Frame,
    map: &Grid,
) -> Vec<CellRect> {
    let (scale, rotation, translation) = world_from_local.to_scale_rotation_translation();
    let scale = match own_scale {
        Some(ColliderScale::Absolute(own)) => *own,
        Some(ColliderScale::Relative(own)) => *own * scale,
        None => scale,
    };
    if !(scale.is_finite() && rotation.is_finite() && translation.is_finite()) {
        return Vec::new();
    }
    let Some(shape) = testable(collider, scale.abs()) else { return Vec::new() };
    // Parry's shapes cannot be mirrored. Mirroring the world instead gives the same, since a column is symmetric.
    let mirror = scale.signum();
    let turn = Mat3::from_quat(rotation) * Mat3::from_diagonal(mirror);
    let flip = Vec3::new(mirror.element_product(), 1.0, 1.0);
    let pose = Pose::from_parts(translation * flip, Quat::from_mat3(&(Mat3::from_diagonal(flip) * turn)));
    let aabb = shape.compute_aabb(&pose);
    let corners = [aabb.mins, aabb.maxs].map(|corner| frame.point_to_map(frame.point(corner * flip)));
    // Each cell is a column as tall as the collider.
    let touches = |square: Rect| {
        let centre = frame.moved_to(aabb.center(), frame.point_to_world(square.center())) * flip;
        let column = Cuboid::new(frame.moved_to(aabb.half_extents() + 1.0, square.half_size() * frame.cell_size()));
        intersection_test(&pose, &*shape, &Pose::from_translation(centre), &column).unwrap_or(false)
    };
    cells_where(map, Rect::from_corners(corners[0], corners[1]), touches)
}

/// A collider's shape at a scale, in a form that Parry can test for intersections. It cannot test a height field.
fn testable(collider: &Collider, scale: Vec3) -> Option<SharedShape> {
    let mut collider = collider.clone();
    collider.set_scale(scale, SUBDIVISIONS);
    match collider.raw.as_heightfield().map(|field| field.to_trimesh()) {
        Some((vertices, triangles)) => SharedShape::trimesh(vertices, triangles).ok(),
        None => Some(collider.raw),
    }
}
