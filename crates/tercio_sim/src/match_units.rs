//! Brings the units' entities in line with a restored state.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;

use crate::lifecycle::components;
use crate::statures::Stature;
use crate::{Simulator, UnitEntities};
use tercio_core::engine::{Body, GroupIndex, State, Unit, UnitId};

type Shown = (
    Entity,
    Option<&'static UnitId>,
    &'static Unit,
    Option<&'static GroupIndex>,
    Option<&'static mut Body>,
    Has<Disabled>,
);

/// Gives each unit of a state an entity that mirrors it. Returns the entities of other units.
pub(crate) fn match_units(world: &mut World, state: &State, statures: &[Stature]) -> Vec<Entity> {
    let mut entities = UnitEntities::default();
    let frame = Simulator::frame_of(world);
    let mut stale = Vec::new();
    let mut surplus = Vec::new();
    let mut query = world.query_filtered::<Shown, Allow<Disabled>>();
    for (entity, id, settings, group, body, is_disabled) in query.iter_mut(world) {
        let found = id.filter(|&&id| entities.get(id).is_none()).and_then(|&id| Some((id, state.record(id)?)));
        let Some((id, record)) = found else {
            // A disabled entity with no number, such as a game's template, has never been a unit.
            surplus.extend((id.is_some() || !is_disabled).then_some(entity));
            continue;
        };
        entities.set(id, entity);
        let is_alike = frame.shows(settings, &record.settings)
            && group == Some(&record.group)
            && is_disabled != state.contains(id);
        match body {
            Some(mut body) if is_alike => *body = frame.body_to_world(&record.body),
            _ => stale.push((id, entity)),
        }
    }
    for id in state.unit_ids().chain(state.disabled()) {
        if entities.get(id).is_none()
            && let Some(record) = state.record(id)
        {
            let mut entity = world.spawn_empty();
            Stature::restore(statures, (id, &frame.body_to_world(&record.body)), &frame, &mut entity);
            entities.set(id, entity.id());
            stale.push((id, entity.id()));
        }
    }
    *world.resource_mut::<UnitEntities>() = entities;
    for (id, entity) in stale {
        let Some((record, mut entity)) = state.record(id).zip(world.get_entity_mut(entity).ok()) else {
            continue;
        };
        entity.insert(components(id, &record, &frame));
        if state.contains(id) {
            entity.remove::<Disabled>()
        } else {
            entity.insert(Disabled)
        };
    }
    surplus
}
