//! Keeps units and their entities alike as either comes, changes and goes.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::journal::note;
use super::{Command, CommandId, CommandQueue, Core, Frame, Spawned, UnitEntities};
use crate::engine::{Body, GroupIndex, Setting, Unit, UnitId, UnitRecord};
use crate::files::Result;

/// The group of the units that a game spawns as its own entities.
const OWN_GROUP: &str = "units";

/// What a unit's entity shows of it.
pub(super) fn components(id: UnitId, record: &UnitRecord, frame: &Frame) -> (UnitId, GroupIndex, Unit, Body) {
    (id, record.group, frame.unit_to_world(&record.settings), frame.body_to_world(&record.body))
}

pub(super) fn spawn_entities(world: &mut World, command: CommandId, ids: &[UnitId]) {
    let units = &Core::state_of(world).units;
    let frame = Core::frame_of(world);
    let bundle = |&id: &UnitId| units.record(id).map(|record| components(id, &record, &frame));
    let bundles: Vec<_> = ids.iter().filter_map(bundle).collect();
    let noted = world.resource::<CommandQueue>().changed.len();
    let units: Vec<Entity> = world.spawn_batch(bundles).collect();
    // Each spawn is noted as a change, which is no news to the engine. What a game's observers then change comes after.
    let changed = &mut world.resource_mut::<CommandQueue>().into_inner().changed;
    if changed.get(noted..).is_some_and(|new| new.starts_with(&units)) {
        changed.drain(noted..noted + units.len());
        changed.shrink_to_fit();
    }
    let mut entities = world.resource_mut::<UnitEntities>();
    ids.iter().zip(&units).for_each(|(&id, &entity)| entities.set(id, entity));
    world.write_message(Spawned { command, units });
}

pub(super) fn remove(world: &mut World, ids: &[UnitId]) {
    Core::change(world, |engine| engine.remove(ids));
    for &id in ids {
        if let Some(entity) = world.resource_mut::<UnitEntities>().take(id) {
            _ = world.try_despawn(entity);
        }
    }
}

pub(super) fn check_classes(world: &World, settings: &[(Setting, f32)]) -> Result<()> {
    let mut classes = settings.iter().filter(|(setting, _)| *setting == Setting::Class);
    classes.try_for_each(|&(_, class)| Core::state_of(world).map.terrain.check_class(class as u8))
}

pub(super) fn tune(world: &mut World, ids: &[UnitId], settings: &[(Setting, f32)]) {
    Core::change(world, |engine| engine.tune(ids, settings));
    let frame = Core::frame_of(world);
    for &id in ids {
        if let Some((entity, record)) =
            world.resource::<UnitEntities>().get(id).zip(Core::state_of(world).units.record(id))
            && world.get::<Unit>(entity).is_some_and(|shown| !frame.shows(shown, &record.settings))
        {
            world.entity_mut(entity).insert(frame.unit_to_world(&record.settings));
        }
    }
}

/// Has the engine catch up with some entities: new units, new settings, and being disabled or enabled.
pub(super) fn follow_entities(world: &mut World, mut entities: Vec<Entity>) -> Result<()> {
    let mut seen = EntityHashSet::new();
    entities.retain(|&entity| world.get::<Unit>(entity).is_some() && seen.insert(entity));
    let is_disabled = |world: &World, entity| world.get::<Disabled>(entity).is_some();
    let is_new = |&entity: &Entity| UnitEntities::unit_of(world, entity).is_none() && !is_disabled(world, entity);
    let new: Vec<Entity> = entities.iter().copied().filter(is_new).collect();
    let mut outcome = register(world, &new);
    let frame = Core::frame_of(world);
    let mut changes = Vec::new();
    for entity in entities {
        let Some((id, wanted)) = UnitEntities::unit_of(world, entity).zip(world.get::<Unit>(entity).copied()) else {
            continue;
        };
        let units = &Core::state_of(world).units;
        let Some(record) = units.record(id) else { continue };
        match (is_disabled(world, entity), units.roster.row(id)) {
            (true, Some(_)) => Core::change(world, |engine| engine.suspend(id)),
            (false, None) => Core::change(world, |engine| engine.resume(id)),
            _ => {}
        }
        if world.get::<Body>(entity).is_some_and(|body| body.velocity != Vec2::ZERO) {
            Core::mirror_bodies(world, &[id]);
        }
        changes
            .extend((!frame.shows(&wanted, &record.settings)).then(|| (id, frame.changes(&wanted, &record.settings))));
    }
    for alike in changes.chunk_by(|a, b| a.1 == b.1) {
        let ids: Vec<UnitId> = alike.iter().map(|&(id, _)| id).collect();
        let mut settings = alike[0].1.clone();
        if let Err(error) = check_classes(world, &settings) {
            settings.retain(|(setting, _)| *setting != Setting::Class);
            outcome = Err(error);
        }
        tune(world, &ids, &settings);
        note(world, || Command::Tune { units: ids.into(), settings });
    }
    outcome
}

/// Makes units of a game's own entities, standing at their `Transform`s.
fn register(world: &mut World, entities: &[Entity]) -> Result<()> {
    if entities.is_empty() {
        return Ok(());
    }
    let frame = Core::frame_of(world);
    let pose = |&entity: &Entity| match (
        world.get::<Transform>(entity).filter(|at| at.is_finite()),
        world.get::<Body>(entity),
    ) {
        (Some(at), _) => (frame.point_to_map(frame.point(at.translation)), frame.heading(at.rotation)),
        // The clone of a unit that has no `Transform`.
        (None, Some(body)) if body.position.is_finite() => {
            (frame.point_to_map(body.position), frame.flip(body.heading).normalize_or(Vec2::NEG_Y))
        }
        (None, _) => (Vec2::ZERO, Vec2::NEG_Y),
    };
    let poses: Vec<(Vec2, Vec2)> = entities.iter().map(pose).collect();
    let ids = Core::change(world, |engine| engine.spawn_exactly(OWN_GROUP, &poses))?;
    let mut known = world.resource_mut::<UnitEntities>();
    ids.iter().zip(entities).for_each(|(&id, &entity)| known.set(id, entity));
    let units = &Core::state_of(world).units;
    let added = || ids.iter().filter_map(|&id| units.get(id));
    let mirrors: Vec<_> = added().map(|unit| (unit.id, unit.group, frame.body_to_world(unit.body))).collect();
    let positions = added().map(|unit| unit.body.position).collect();
    _ = world.try_insert_batch(entities.iter().copied().zip(mirrors));
    Core::publish(world);
    note(world, || Command::SpawnAt { group: OWN_GROUP.into(), positions });
    Ok(())
}
