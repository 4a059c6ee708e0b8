//! What a unit's `Transform` holds that the engine does not, so that a restore can give a new entity the same.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::hierarchy::world_pose;
use crate::{Frame, OnGround, Simulator, UnitEntities};
use tercio_core::engine::{Body, Runs, UnitId};

/// The scale of some units' entities, and how high they are.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stature {
    units: Runs,
    scale: Vec3,
    /// In the world, or above the ground.
    height: f32,
    on_ground: bool,
}

impl Stature {
    /// Those of the units that have a `Transform`, by number.
    pub fn all(world: &World) -> Vec<Self> {
        let query = world.try_query_filtered::<(Entity, &UnitId, &Transform), Allow<Disabled>>();
        let Some(mut query) = query else { return Vec::new() };
        let entities = world.resource::<UnitEntities>();
        let mut units: Vec<_> =
            query.iter(world).filter(|&(entity, &id, _)| entities.get(id) == Some(entity)).collect();
        units.sort_unstable_by_key(|&(_, &id, _)| id);
        let frame = Simulator::frame_of(world);
        let mut statures: Vec<Self> = Vec::new();
        for (entity, &id, &Transform { scale, .. }) in units {
            let above = world.get::<OnGround>(entity).map(|ground| ground.0);
            let in_world =
                || world_pose(world, entity).map_or(0.0, |(at, _)| frame.moved_to(at, Vec2::ZERO).element_sum());
            let height = above.unwrap_or_else(in_world);
            let on_ground = above.is_some();
            match statures.last_mut() {
                Some(last) if (last.scale, last.height, last.on_ground) == (scale, height, on_ground) => {
                    last.units.push([id.0; 2]);
                }
                _ => statures.push(Self { units: Runs::from_iter([id]), scale, height, on_ground }),
            }
        }
        statures
    }

    /// Gives a unit's new entity the `Transform` that it had, if it had one. The body is in the world's units.
    pub fn restore(statures: &[Self], (id, body): (UnitId, &Body), frame: &Frame, entity: &mut EntityWorldMut) {
        let is_before = |stature: &Self| stature.units.as_slice().last().is_some_and(|&[_, last]| last < id.0);
        let found = statures.get(statures.partition_point(is_before)).filter(|stature| stature.units.contains(id));
        let Some(&Self { scale, height, on_ground, .. }) = found else { return };
        let translation = frame.moved_to(Vec3::splat(height), body.position());
        entity.insert(Transform { translation, rotation: frame.rotation(body.heading()), scale });
        if on_ground {
            entity.insert(OnGround(height));
        }
    }
}
