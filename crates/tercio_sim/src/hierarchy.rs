//! Where an entity is in the world when it has parents. `GlobalTransform` would be a frame late.

use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::{Body, Simulator};

/// From the space of a parent's children to the world's. `link` gives an entity's `Transform` and its parent. An
/// entity with no `Transform` ends the chain, as it does for Bevy.
pub(crate) fn space_of(parent: Entity, link: impl Fn(Entity) -> Option<(Transform, Option<Entity>)>) -> Affine3A {
    let chain = std::iter::successors(link(parent), |&(_, parent)| link(parent?));
    chain.fold(Affine3A::IDENTITY, |inner, (transform, _)| transform.compute_affine() * inner)
}

/// From an entity's own space to the world's, if it has a `Transform`.
pub(crate) fn world_from_local(world: &World, entity: Entity) -> Option<Affine3A> {
    let own = world.get::<Transform>(entity)?.compute_affine();
    Some(world.get::<ChildOf>(entity).map_or(own, |child| space_at_tick(world, child.parent()) * own))
}

/// Like [`space_of`], with each unit where the last tick left it. Its `Transform` goes by the frame rate.
fn space_at_tick(world: &World, parent: Entity) -> Affine3A {
    space_of(parent, |entity| {
        let transform = *world.get::<Transform>(entity)?;
        let parent = world.get::<ChildOf>(entity).map(ChildOf::parent);
        let Some(body) = world.get::<Body>(entity) else { return Some((transform, parent)) };
        let frame = Simulator::frame_of(world);
        let outer = parent.map_or(Affine3A::IDENTITY, |parent| space_at_tick(world, parent));
        let translation = frame.moved_to(outer.transform_point3(transform.translation), body.position());
        let scale = outer.to_scale_rotation_translation().0 * transform.scale;
        Some((Transform { translation, rotation: frame.rotation(body.heading()), scale }, None))
    })
}

/// An entity's parent, its parent's parent, and so on.
pub(crate) fn ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    let parent_of = |&child: &Entity| world.get::<ChildOf>(child).map(ChildOf::parent);
    std::iter::successors(parent_of(&entity), parent_of)
}

/// Despawns an entity and its descendants, except those that `survives` holds for. They lose their parents instead.
pub(crate) fn despawn_sparing(world: &mut World, entity: Entity, survives: &impl Fn(&World, Entity) -> bool) {
    let mut unvisited = vec![entity];
    while let Some(parent) = unvisited.pop() {
        for child in world.get::<Children>(parent).map_or(Vec::new(), |children| children.to_vec()) {
            if survives(world, child) {
                world.entity_mut(child).remove::<ChildOf>();
            } else {
                unvisited.push(child);
            }
        }
    }
    _ = world.try_despawn(entity);
}

/// The rotation that turns an entity's forward and up where a change of space takes them. Unlike the rotation of the
/// product, it is sound under a mirror.
pub(crate) fn rotation_through(space: Affine3A, rotation: Quat) -> Quat {
    let [forward, up] = [Vec3::NEG_Z, Vec3::Y].map(|axis| space.transform_vector3(rotation * axis));
    Transform::IDENTITY.looking_to(forward, up).rotation
}

/// An entity's translation and rotation in the world, if it has a `Transform`.
pub(crate) fn world_pose(world: &World, entity: Entity) -> Option<(Vec3, Quat)> {
    let own = world.get::<Transform>(entity)?;
    Some(match world.get::<ChildOf>(entity).map(|child| space_at_tick(world, child.parent())) {
        Some(space) => (space.transform_point3(own.translation), rotation_through(space, own.rotation)),
        None => (own.translation, own.rotation),
    })
}
