//! The entities above buildings that have saved components, as a prefab's root has the health of its walls.

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::hierarchy::{ancestors, world_from_local};
use crate::obstacles::ObstacleEntities;
use crate::stand_ins::{MadeParent, SavedTypes};
use crate::{Obstacle, Unit};

/// The lowest number of a building under a parent, and how many generations lie between the two.
pub(crate) type ParentId = (u32, u32);

/// The entities of parents, which stay the same through a restore only by their ids.
#[derive(Debug, Clone, Default)]
pub(crate) struct Parents(pub BTreeMap<ParentId, Entity>);

/// A building's ancestors up to the last that has a saved component. One that is a unit or a building is saved as such.
pub(crate) fn line_of(world: &World, building: Entity) -> Vec<Entity> {
    let is_plain = |&entity: &Entity| world.get::<Unit>(entity).is_none() && world.get::<Obstacle>(entity).is_none();
    let mut line: Vec<Entity> = ancestors(world, building).take_while(is_plain).collect();
    let last = line.iter().rposition(|&parent| SavedTypes::are_on(world, parent));
    line.truncate(last.map_or(0, |last| last + 1));
    line
}

impl Parents {
    /// Those that have saved components, and those in between.
    pub fn of(world: &World) -> Self {
        Self(Self::ids(world).into_iter().map(|(entity, id)| (id, entity)).collect())
    }

    pub fn ids(world: &World) -> EntityHashMap<ParentId> {
        let mut ids = EntityHashMap::default();
        for (obstacle, building) in world.resource::<ObstacleEntities>().iter() {
            for (parent, generation) in line_of(world, building).into_iter().zip(0..) {
                ids.entry(parent).or_insert((obstacle.0, generation));
            }
        }
        ids
    }

    /// The entity that is a parent now, whether or not it has saved components yet.
    pub fn find(world: &World, (building, generation): ParentId) -> Option<Entity> {
        let building = world.resource::<ObstacleEntities>().entity_of(tercio_core::engine::ObstacleId(building))?;
        ancestors(world, building).nth(generation as usize)
    }

    /// Takes the ancestors of a building that has an entity for the parents that were saved with it.
    pub fn recognise(&mut self, world: &World, building: Entity, line: &[SavedParent]) {
        self.0.extend(line.iter().map(|parent| parent.id).zip(ancestors(world, building)));
    }

    /// Puts a building that has been brought back under its parents, and makes those that are gone.
    pub fn adopt(&mut self, world: &mut World, building: Entity, line: &[SavedParent]) {
        let mut child = building;
        for &SavedParent { id, translation, rotation, scale } in line {
            if let Some(&parent) = self.0.get(&id).filter(|&&parent| world.get_entity(parent).is_ok()) {
                world.entity_mut(child).insert(ChildOf(parent));
                return;
            }
            child = world.spawn((MadeParent, Transform { translation, rotation, scale })).add_child(child).id();
            self.0.insert(id, child);
        }
    }
}

/// A parent as a save describes it. The last of a line is in the world's space, and the others in that of the next.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedParent {
    id: ParentId,
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
}

impl SavedParent {
    pub fn line_of(world: &World, building: Entity, ids: &EntityHashMap<ParentId>) -> Vec<Self> {
        let line = line_of(world, building);
        let describe = |&parent: &Entity| {
            let transform = match world.get::<ChildOf>(parent) {
                Some(_) if line.last() == Some(&parent) => {
                    world_from_local(world, parent).map(|space| Transform::from_matrix(space.into()))
                }
                _ => world.get(parent).copied(),
            };
            let Transform { translation, rotation, scale } = transform.unwrap_or_default();
            Self { id: ids[&parent], translation, rotation, scale }
        };
        line.iter().map(describe).collect()
    }
}
