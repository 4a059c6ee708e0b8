//! Where an entity is in the world when it has parents. `GlobalTransform` would be a frame late.

use bevy::math::Affine3A;
use bevy::prelude::*;

/// From the space of a parent's children to the world's. `link` gives an entity's `Transform` and its parent. An
/// entity with no `Transform` ends the chain, as it does for Bevy.
pub(super) fn space_of(parent: Entity, link: impl Fn(Entity) -> Option<(Transform, Option<Entity>)>) -> Affine3A {
    let chain = std::iter::successors(link(parent), |&(_, parent)| link(parent?));
    chain.fold(Affine3A::IDENTITY, |inner, (transform, _)| transform.compute_affine() * inner)
}

/// From an entity's own space to the world's, if it has a `Transform`.
pub(super) fn world_from_local(world: &World, entity: Entity) -> Option<Affine3A> {
    let link = |entity| Some((*world.get::<Transform>(entity)?, world.get::<ChildOf>(entity).map(ChildOf::parent)));
    let (transform, parent) = link(entity)?;
    let own = transform.compute_affine();
    Some(parent.map_or(own, |parent| space_of(parent, link) * own))
}

/// The rotation that turns an entity's forward and up where a change of space takes them. Unlike the rotation of the
/// product, it is sound under a mirror.
pub(super) fn rotation_through(space: Affine3A, rotation: Quat) -> Quat {
    let [forward, up] = [Vec3::NEG_Z, Vec3::Y].map(|axis| space.transform_vector3(rotation * axis));
    Transform::IDENTITY.looking_to(forward, up).rotation
}

/// An entity's translation and rotation in the world, if it has a `Transform`.
pub(super) fn world_pose(world: &World, entity: Entity) -> Option<(Vec3, Quat)> {
    let own = world.get::<Transform>(entity)?;
    Some(match world.get::<ChildOf>(entity).and_then(|child| world_from_local(world, child.parent())) {
        Some(space) => (space.transform_point3(own.translation), rotation_through(space, own.rotation)),
        None => (own.translation, own.rotation),
    })
}
