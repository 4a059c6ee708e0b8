//! Keeps units and their entities alike as either comes, changes and goes.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::announce::announce;
use super::hierarchy::world_pose;
use super::journal::note;
use super::{Command, CommandId, CommandQueue, Core, Frame, UnitEntities};
use crate::engine::{Body, Event, GroupIndex, Setting, Unit, UnitId, UnitRecord};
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
    announce(world, Event::Spawned(command, ids.iter().copied().collect()));
}

pub(super) fn remove(world: &mut World, ids: &[UnitId]) {
    Core::change(world, |engine| engine.remove(ids));
    UnitEntities::despawn(world, ids);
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
    let mut outcome = register(world, new);
    // A query's order differs between the players of one game.
    entities.sort_by_cached_key(|&entity| UnitEntities::unit_of(world, entity));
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

/// Where a game's own entity starts on the map, and its heading.
fn first_pose(world: &World, frame: &Frame, entity: Entity) -> (Vec2, Vec2) {
    let shown =
        world_pose(world, entity).filter(|(translation, rotation)| translation.is_finite() && rotation.is_finite());
    let shown =
        shown.map(|(translation, rotation)| (frame.point_to_map(frame.point(translation)), frame.heading(rotation)));
    let Some(body) = world.get::<Body>(entity).filter(|body| body.position.is_finite()) else {
        return shown.unwrap_or((Vec2::ZERO, Vec2::NEG_Y));
    };
    // A clone's `Transform` is between two ticks, by the frame rate. It counts only where the game has changed it since.
    let exact = (frame.point_to_map(body.position), frame.flip(body.heading).normalize_or(Vec2::NEG_Y));
    let (position, heading) = shown.unwrap_or(exact);
    let transforms = world.resource::<CommandQueue>().cloned.get(&entity).zip(world.get::<Transform>(entity));
    let is_unmoved = transforms.is_some_and(|(then, now)| then.translation == now.translation);
    let is_unturned = transforms.is_some_and(|(then, now)| then.rotation == now.rotation);
    (if is_unmoved { exact.0 } else { position }, if is_unturned { exact.1 } else { heading })
}

/// Makes units of a game's own entities, standing at their `Transform`s.
fn register(world: &mut World, entities: Vec<Entity>) -> Result<()> {
    if entities.is_empty() {
        return Ok(());
    }
    let frame = Core::frame_of(world);
    let mut posed: Vec<_> = entities.into_iter().map(|entity| (entity, first_pose(world, &frame, entity))).collect();
    let mut queue = world.resource_mut::<CommandQueue>();
    queue.cloned.clear();
    // A rule may have spawned them in a query's order, which must not show in their numbers.
    if queue.is_in_tick {
        posed.sort_by_cached_key(|&(entity, (position, heading))| {
            let settings =
                world.get::<Unit>(entity).map(|unit| Setting::ALL.map(|setting| unit.get(setting).to_bits()));
            ([position.y, position.x, heading.y, heading.x].map(f32::to_bits), settings)
        });
    }
    let (entities, poses): (Vec<Entity>, Vec<(Vec2, Vec2)>) = posed.into_iter().unzip();
    let ids = Core::change(world, |engine| engine.spawn_exactly(OWN_GROUP, &poses))?;
    let mut known = world.resource_mut::<UnitEntities>();
    ids.iter().zip(&entities).for_each(|(&id, &entity)| known.set(id, entity));
    let units = &Core::state_of(world).units;
    let added = || ids.iter().filter_map(|&id| units.get(id));
    let mirrors: Vec<_> = added().map(|unit| (unit.id, unit.group, frame.body_to_world(unit.body))).collect();
    let positions = added().map(|unit| unit.body.position).collect();
    _ = world.try_insert_batch(entities.iter().copied().zip(mirrors));
    Core::publish(world);
    note(world, || Command::SpawnAt { group: OWN_GROUP.into(), positions });
    Ok(())
}
