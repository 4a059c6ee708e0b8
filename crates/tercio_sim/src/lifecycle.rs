//! Keeps units and their entities alike as either comes, changes and goes.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use crate::announce::{Report, announce};
use crate::hierarchy::world_pose;
use crate::resolve::by_number;
use crate::{Command, CommandId, CommandQueue, Frame, Simulator, UnitEntities};
use tercio_core::engine::{Body, GroupIndex, Setting, Unit, UnitId, UnitRecord};
use tercio_core::error::Result;

/// The group of the units that a game spawns as its own entities.
const OWN_GROUP: &str = "units";

/// What the simulation adds to a unit's entity.
pub(crate) type Mirror = (UnitId, GroupIndex, Body);

/// What a unit's entity shows of it.
pub(crate) fn components(id: UnitId, record: &UnitRecord, frame: &Frame) -> (UnitId, GroupIndex, Unit, Body) {
    (id, record.group, frame.unit_to_world(&record.settings), frame.body_to_world(&record.body))
}

/// Has the engine carry out a command that is in cells, and brings the entities in line with what it did.
pub(crate) fn carry_out(world: &mut World, id: CommandId, mut command: Command) -> Result<Vec<UnitId>> {
    Simulator::follow_battlefield(world);
    by_number(world, &mut command);
    let update_entities: fn(&mut World, CommandId, &[UnitId]) = match command {
        Command::Spawn { .. } | Command::SpawnAt { .. } => spawn_entities,
        Command::Remove(_) => |world, _, ids| UnitEntities::despawn(world, ids),
        Command::Place { .. } | Command::Teleport { .. } => |world, _, ids| Simulator::mirror_bodies(world, ids),
        Command::Tune { .. } => |world, _, ids| mirror_settings(world, ids),
        Command::Disable(_) | Command::Enable(_) => |world, _, ids| mirror_disabled(world, ids),
        _ => |_, _, _| {},
    };
    let units = Simulator::change(world, |engine| engine.apply_as(id, command))?;
    update_entities(world, id, &units);
    Simulator::publish(world);
    Ok(units)
}

pub(crate) fn spawn_entities(world: &mut World, command: CommandId, ids: &[UnitId]) {
    let state = Simulator::state_of(world);
    let frame = Simulator::frame_of(world);
    let bundle = |&id: &UnitId| state.record(id).map(|record| components(id, &record, &frame));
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
    announce(world, Report::Spawned(command, ids.iter().copied().collect()));
}

pub(crate) fn mirror_disabled(world: &mut World, ids: &[UnitId]) {
    Simulator::mirror_bodies(world, ids);
    for &id in ids {
        let Some(entity) = world.resource::<UnitEntities>().get(id) else { continue };
        if Simulator::state_of(world).contains(id) {
            world.entity_mut(entity).remove::<Disabled>();
        } else {
            world.entity_mut(entity).insert_if_new(Disabled);
        }
    }
}

fn mirror_settings(world: &mut World, ids: &[UnitId]) {
    let frame = Simulator::frame_of(world);
    for &id in ids {
        if let Some((entity, record)) =
            world.resource::<UnitEntities>().get(id).zip(Simulator::state_of(world).record(id))
            && world.get::<Unit>(entity).is_some_and(|shown| !frame.shows(shown, &record.settings))
        {
            world.entity_mut(entity).insert(frame.unit_to_world(&record.settings));
        }
    }
}

/// Has the engine catch up with some entities: new units, new settings, and being disabled or enabled.
pub(crate) fn follow_entities(world: &mut World, mut entities: Vec<Entity>) -> Result<()> {
    let mut seen = EntityHashSet::new();
    entities.retain(|&entity| world.get::<Unit>(entity).is_some() && seen.insert(entity));
    let is_disabled = |world: &World, entity| world.get::<Disabled>(entity).is_some();
    let is_new = |&entity: &Entity| UnitEntities::unit_of(world, entity).is_none() && !is_disabled(world, entity);
    let new: Vec<Entity> = entities.iter().copied().filter(is_new).collect();
    let mut outcome = register(world, new);
    // A query's order differs between the players of one game.
    entities.sort_by_cached_key(|&entity| UnitEntities::unit_of(world, entity));
    let frame = Simulator::frame_of(world);
    let state = Simulator::state_of(world);
    let [mut disabled, mut enabled] = [Vec::new(), Vec::new()];
    let mut changes = Vec::new();
    for entity in entities {
        let Some((id, wanted)) = UnitEntities::unit_of(world, entity).zip(world.get::<Unit>(entity)) else { continue };
        let Some(record) = state.record(id) else { continue };
        match (is_disabled(world, entity), state.contains(id)) {
            (true, true) => disabled.push(id),
            (false, false) => enabled.push(id),
            _ => {}
        }
        if !frame.shows(wanted, &record.settings) {
            changes.push((id, frame.changes(wanted, &record.settings)));
        }
    }
    if !disabled.is_empty() {
        carry_out(world, CommandId(0), Command::Disable(disabled.into()))?;
    }
    if !enabled.is_empty() {
        carry_out(world, CommandId(0), Command::Enable(enabled.into()))?;
    }
    for alike in changes.chunk_by(|a, b| a.1 == b.1) {
        let ids: Vec<UnitId> = alike.iter().map(|&(id, _)| id).collect();
        let mut settings = alike[0].1.clone();
        let tune = |settings| Command::Tune { units: ids.clone().into(), settings };
        // Only a class can be refused, and the other settings must not be lost with it.
        if let Err(error) = carry_out(world, CommandId(0), tune(settings.clone())) {
            settings.retain(|(setting, _)| *setting != Setting::Class);
            carry_out(world, CommandId(0), tune(settings))?;
            outcome = Err(error);
        }
    }
    outcome
}

/// Where a game's own entity starts on the map, and its heading.
fn first_pose(world: &World, frame: &Frame, entity: Entity) -> (Vec2, Vec2) {
    let shown =
        world_pose(world, entity).filter(|(translation, rotation)| translation.is_finite() && rotation.is_finite());
    let shown =
        shown.map(|(translation, rotation)| (frame.point_to_map(frame.point(translation)), frame.heading(rotation)));
    let Some(body) = world.get::<Body>(entity).filter(|body| body.position().is_finite()) else {
        return shown.unwrap_or((Vec2::ZERO, Vec2::NEG_Y));
    };
    // A clone's `Transform` is between two ticks, by the frame rate. It counts only where the game has changed it since.
    let exact = (frame.point_to_map(body.position()), frame.flip(body.heading()).normalize_or(Vec2::NEG_Y));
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
    let frame = Simulator::frame_of(world);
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
    let ids = Simulator::change(world, |engine| engine.spawn_facing(OWN_GROUP, &poses))?;
    let mut known = world.resource_mut::<UnitEntities>();
    ids.iter().zip(&entities).for_each(|(&id, &entity)| known.set(id, entity));
    let added = ids.iter().filter_map(|&id| Simulator::state_of(world).unit(id));
    let mirrors: Vec<Mirror> = added.map(|unit| (unit.id, unit.group, frame.body_to_world(unit.body))).collect();
    _ = world.try_insert_batch(entities.iter().copied().zip(mirrors));
    Simulator::publish(world);
    Ok(())
}
