//! A game's own components on units, buildings and links, as saves and checkpoints keep them.

use std::collections::BTreeMap;
use std::fmt;

use bevy::ecs::change_detection::Tick as ChangeTick;
use bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::UnitEntities;
use crate::links::LinkEntities;
use crate::obstacles::ObstacleEntities;
use crate::parents::{ParentId, Parents};
use tercio_core::engine::{ObstacleId, UnitId};

/// One type of component, by the numbers and names that stay the same when entities do not.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "C: DeserializeOwned"))]
pub(crate) struct Owned<C> {
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    units: BTreeMap<u32, C>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    buildings: BTreeMap<u32, C>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    links: BTreeMap<String, C>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    parents: BTreeMap<ParentId, C>,
}

impl<C> Owned<C> {
    pub fn gather(world: &World, get: impl Fn(Entity) -> Option<C>) -> Self {
        let units = world.resource::<UnitEntities>().iter();
        let buildings = world.resource::<ObstacleEntities>().iter();
        let links = world.resource::<LinkEntities>().iter();
        Self {
            units: units.filter_map(|(id, entity)| Some((id.0, get(entity)?))).collect(),
            buildings: buildings.filter_map(|(id, entity)| Some((id.0, get(entity)?))).collect(),
            links: links.filter_map(|(name, entity)| Some((name.clone(), get(entity)?))).collect(),
            parents: Parents::of(world).0.into_iter().filter_map(|(id, entity)| Some((id, get(entity)?))).collect(),
        }
    }

    /// Each value with the entity that its owner has now.
    fn by_entity<'a>(&'a self, world: &World) -> Vec<(Entity, &'a C)> {
        let units = self.units.iter().map(|(&id, value)| (world.resource::<UnitEntities>().get(UnitId(id)), value));
        let known = world.resource::<ObstacleEntities>();
        let buildings = self.buildings.iter().map(|(&id, value)| (known.entity_of(ObstacleId(id)), value));
        let links = self.links.iter().map(|(name, value)| (world.resource::<LinkEntities>().entity_of(name), value));
        let parents = self.parents.iter().map(|(&id, value)| (Parents::find(world, id), value));
        units
            .chain(buildings)
            .chain(links)
            .chain(parents)
            .filter_map(|(entity, value)| Some((entity?, value)))
            .collect()
    }
}

impl<C: Component> Owned<C> {
    /// Gives each unit, building and link its value, and takes the component off those that had none.
    pub fn put_back(mut self, world: &mut World) {
        let units = world.resource::<UnitEntities>().iter().map(|(id, entity)| (entity, self.units.remove(&id.0)));
        let buildings = world.resource::<ObstacleEntities>().iter();
        let buildings = buildings.map(|(id, entity)| (entity, self.buildings.remove(&id.0)));
        let links = world.resource::<LinkEntities>().iter().map(|(name, entity)| (entity, self.links.remove(name)));
        let parents = self.parents.into_iter().filter_map(|(id, value)| Some((Parents::find(world, id)?, Some(value))));
        let mut values: Vec<(Entity, Option<C>)> = units.chain(buildings).chain(links).chain(parents).collect();
        let has_none = |parent: &Entity| values.iter().all(|(entity, _)| entity != parent);
        let bare: Vec<Entity> = Parents::of(world).0.into_values().filter(has_none).collect();
        values.extend(bare.into_iter().map(|parent| (parent, None)));
        for (entity, value) in values {
            let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
            match value {
                Some(value) => entity.insert(value),
                None => entity.remove::<C>(),
            };
        }
    }
}

type Revival = Box<dyn Fn(&mut World, ChangeTick) + Send + Sync>;

/// The types of component that checkpoints keep clones of.
#[derive(Resource, Default)]
pub(crate) struct Keepers(pub Vec<fn(&World) -> Revival>);

pub(crate) fn keep<C: Component + Clone>(world: &World) -> Revival {
    let clones = Owned::gather(world, |entity| world.get::<C>(entity).cloned());
    Box::new(move |world, since| {
        let is_revived =
            |entity: Entity| world.entity(entity).spawn_tick().is_newer_than(since, world.read_change_tick());
        let owners = clones.by_entity(world).into_iter().filter(|&(entity, _)| is_revived(entity));
        let values: Vec<(Entity, C)> = owners.map(|(entity, value)| (entity, value.clone())).collect();
        _ = world.try_insert_batch(values);
    })
}

/// Clones of the [kept components](crate::SavedStateApp::add_kept_component) at some moment.
pub(crate) struct Kept(Vec<Revival>);

impl Kept {
    pub fn of(world: &World) -> Self {
        let keepers = world.get_resource::<Keepers>().into_iter().flat_map(|keepers| &keepers.0);
        Self(keepers.map(|keep| keep(world)).collect())
    }

    /// Gives them to the entities that have been spawned since a restore began.
    pub fn put_on(&self, world: &mut World, since: ChangeTick) {
        self.0.iter().for_each(|revive| revive(world, since));
    }
}

impl fmt::Debug for Kept {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} kept components", self.0.len())
    }
}
