//! Turns whatever happens to a unit's entity into work for the queue.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::announce::Unheard;
use crate::lifecycle::Mirror;
use crate::links::LinksPlugin;
use crate::obstacles::ObstaclesPlugin;
use crate::{CommandQueue, Simulator, UnitEntities};
use tercio_core::engine::{Body, Unit, UnitId};

pub(crate) struct EntitiesPlugin;

impl Plugin for EntitiesPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<CommandQueue>().init_resource::<UnitEntities>().init_resource::<Simulator>();
        app.init_resource::<Unheard>();
        app.add_plugins((ObstaclesPlugin, LinksPlugin));
        app.register_type::<Unit>().register_type::<Body>().register_type::<UnitId>();
        app.add_observer(note_insertion);
        app.add_observer(|added: On<Add, Disabled>, world: DeferredWorld| note_change(world, added.entity));
        app.add_observer(|removed: On<Remove, Disabled>, world: DeferredWorld| note_change(world, removed.entity));
        app.add_observer(unregister);
    }
}

fn note_insertion(inserted: On<Insert, Unit>, mut world: DeferredWorld) {
    let entity = world.entity(inserted.entity);
    // A clone comes with a body, but with no number.
    let is_clone = entity.contains::<Body>() && !entity.contains::<UnitId>();
    if is_clone && let Some(&transform) = entity.get::<Transform>() {
        world.resource_mut::<CommandQueue>().cloned.entry(inserted.entity).or_insert(transform);
    }
    world.resource_mut::<CommandQueue>().changed.push(inserted.entity);
}

fn note_change(mut world: DeferredWorld, entity: Entity) {
    if world.get::<Unit>(entity).is_some() {
        world.resource_mut::<CommandQueue>().changed.push(entity);
    }
}

fn unregister(removed: On<Remove, Unit>, mut world: DeferredWorld) {
    if let Some(id) = UnitEntities::unit_of(&world, removed.entity) {
        world.resource_mut::<UnitEntities>().take(id);
        world.resource_mut::<CommandQueue>().gone.push(id);
        world.commands().entity(removed.entity).try_remove::<Mirror>();
    }
}
