//! What becomes of the entities that a restore has made, once the game brings its own.

use std::any::TypeId;

use bevy::prelude::*;

use crate::hierarchy::ancestors;

/// The types of component that the game saves, each with what moves one between entities.
#[derive(Resource, Default, Clone)]
pub(crate) struct SavedTypes(Vec<(TypeId, fn(&mut World, Entity, Entity))>);

impl SavedTypes {
    pub fn add<C: Component>(&mut self) {
        self.0.push((TypeId::of::<C>(), |world, from, to| {
            if let Some(value) = world.entity_mut(from).take::<C>() {
                world.entity_mut(to).insert(value);
            }
        }));
    }

    /// Whether an entity has a saved component.
    pub fn are_on(world: &World, entity: Entity) -> bool {
        let mut types = world.get_resource::<Self>().into_iter().flat_map(|types| &types.0);
        types.any(|&(id, _)| world.entity(entity).contains_type_id(id))
    }
}

/// Marks a building's parent that a restore has made.
#[derive(Component)]
pub(crate) struct MadeParent;

/// Despawns a stand-in, and the parents that were made for it alone. An heir's line gets their saved components.
pub(crate) fn dismiss(world: &mut World, stand_in: Entity, heir: Option<Entity>) {
    let is_made = |&parent: &Entity| world.get::<MadeParent>(parent).is_some();
    let line: Vec<Entity> = std::iter::once(stand_in).chain(ancestors(world, stand_in).take_while(is_made)).collect();
    let heirs: Vec<Entity> =
        heir.into_iter().flat_map(|heir| [heir].into_iter().chain(ancestors(world, heir))).collect();
    let types = world.get_resource::<SavedTypes>().cloned().unwrap_or_default();
    for (&from, &to) in line.iter().zip(&heirs) {
        types.0.iter().for_each(|(_, hand_over)| hand_over(world, from, to));
    }
    for entity in line {
        if entity == stand_in || world.get::<Children>(entity).is_none_or(|children| children.is_empty()) {
            _ = world.try_despawn(entity);
        }
    }
}
