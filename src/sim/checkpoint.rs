//! Saving the exact state of a game, going back to it, and starting afresh.

use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::lifecycle::components;
use super::obstacles::ObstacleEntities;
use super::queue::Stamped;
use super::resolve::resolve_target;
use super::saved_state::{self, SavedStates};
use super::{Clock, Command, CommandQueue, Core, Frame, UnitEntities, Units, apply_commands, list_units};
use crate::engine::{Appendix, Body, Event, GroupIndex, Groups, Seed, State, Target, Unit, UnitId};
use crate::files::{Context, Error, Result, ensure};
use crate::map::{Grid, Terrain};

/// Counts the ways in which the state has been written. Raise it whenever a field of the state changes.
const LAYOUT: u32 = 3;
/// This one is the same without the [`Appendix`].
const LAYOUT_WITHOUT_APPENDIX: u32 = 2;
const COMPRESSION_LEVEL: u8 = 3;
/// No state within the limits on maps and units is larger than this many bytes.
const MAX_BYTES: usize = 1 << 30;

/// The exact state of a game between two ticks, with the commands that wait for later ticks.
///
/// A game that is restored to it goes on to the same bits as one that was never stopped.
#[derive(Debug, Clone)]
pub struct Checkpoint(Arc<Saved>);

#[derive(Debug, Serialize, Deserialize)]
struct Saved {
    state: State,
    stamped: Stamped,
    commands_issued: u64,
    own: SavedStates,
}

/// The game has been [`reset`].
#[derive(Event)]
pub(crate) struct Restarted;

impl Checkpoint {
    /// Applies the commands that wait for no particular tick, and copies the state.
    pub fn capture(world: &mut World) -> Self {
        apply_commands(world);
        let queue = world.resource::<CommandQueue>();
        let mut stamped = queue.stamped.clone();
        for units in stamped.values_mut().flatten().filter_map(|(_, command)| command.units_mut()) {
            // Entities may not outlast a restore, but numbers do. A unit that is gone keeps its place in the list.
            if let (Units::Entities(_), Ok(listed)) = (&*units, list_units(world, units)) {
                *units = Units::Ids(listed.into_iter().map(|id| id.unwrap_or(UnitId(u32::MAX))).collect());
            }
        }
        for target in stamped.values_mut().flatten().filter_map(|(_, command)| command.target_mut()) {
            if matches!(target, Target::Entity(_)) {
                *target = resolve_target(world, *target);
            }
        }
        let own = saved_state::capture(world);
        Self(Arc::new(Saved { state: Core::state_of(world).clone(), stamped, commands_issued: queue.issued, own }))
    }

    /// Puts a world that has [`TercioPlugins`](super::TercioPlugins) back into this state. Waiting commands are dropped.
    ///
    /// Each unit goes to the entity that has a [`Unit`] and its [`UnitId`], which keeps its other components. A unit with no such
    /// entity gets a new one. The entities of other units are despawned. Each [`Obstacle`](super::Obstacle) takes over
    /// the saved one that covers the same cells.
    pub fn restore(&self, world: &mut World) {
        let Saved { state, stamped, commands_issued, own } = &*self.0;
        Core::follow_battlefield(world);
        Core::change(world, |engine| {
            let [before, after] = [engine.state(), state].map(|state| state.map.walls.grid.clone());
            let is_other_land = !Arc::ptr_eq(&engine.state().map.terrain, &state.map.terrain);
            engine.restore(state.clone());
            engine.events.extend(is_other_land.then(|| Event::TerrainChanged(before.bounds().union(after.bounds()))));
            let differs = !Arc::ptr_eq(&before, &after);
            engine.events.extend(differs.then(|| before.difference(&after)).flatten().map(Event::WallsChanged));
        });
        let queue = CommandQueue { stamped: stamped.clone(), issued: *commands_issued, ..default() };
        *world.resource_mut::<CommandQueue>() = queue;
        world.resource_mut::<Clock>().tick = state.tick;
        world.resource_mut::<ObstacleEntities>().forget();
        match_entities(world, state);
        saved_state::restore(world, own);
        Core::publish(world);
    }

    /// How many ticks had run.
    pub fn tick(&self) -> u32 {
        self.0.state.tick
    }

    /// What [`checksum`] gave at that moment.
    pub fn checksum(&self) -> u64 {
        saved_state::hash(self.0.state.checksum(), &self.0.own)
    }

    /// Compressed bytes for a game's own save file. A later release may not read them, as it does a
    /// [`Scenario::exact_save`](crate::scenario::Scenario::exact_save).
    pub fn to_bytes(&self) -> Vec<u8> {
        let plain = postcard::to_allocvec(&(&*self.0, self.0.state.appendix())).expect("the state is plain data");
        let packed = miniz_oxide::deflate::compress_to_vec(&plain, COMPRESSION_LEVEL);
        [&LAYOUT.to_le_bytes()[..], &xxh3_64(&packed).to_le_bytes(), &packed].concat()
    }

    /// Reads what [`Checkpoint::to_bytes`] wrote. Fails if it is damaged, or if another release wrote it differently.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let cut_short = || Error::new("the saved state is cut short");
        let (layout, rest) = bytes.split_first_chunk().ok_or_else(cut_short)?;
        let (hash, packed) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let layout = u32::from_le_bytes(*layout);
        ensure!(matches!(layout, LAYOUT | LAYOUT_WITHOUT_APPENDIX), "the saved state is from another release");
        ensure!(u64::from_le_bytes(*hash) == xxh3_64(packed), "the saved state is damaged");
        let plain = miniz_oxide::inflate::decompress_to_vec_with_limit(packed, MAX_BYTES)
            .within("the saved state is damaged")?;
        let read = match layout {
            LAYOUT => postcard::from_bytes(&plain),
            _ => postcard::from_bytes(&plain).map(|saved| (saved, Appendix::default())),
        };
        let (mut saved, appendix): (Saved, _) = read.within("the saved state is from another release")?;
        saved.state.append(appendix);
        Ok(Self(Arc::new(saved)))
    }

    /// The commands that wait for later ticks, in cells.
    pub(crate) fn stamped(&self, frame: Frame) -> impl Iterator<Item = (u32, Command)> {
        self.0.stamped.iter().flat_map(move |(&tick, commands)| {
            commands.iter().map(move |(_, command)| (tick, frame.command_to_map(command.clone())))
        })
    }
}

/// A hash of the whole state. Two games that give the same one after a tick are alike to the bit.
pub fn checksum(world: &World) -> u64 {
    saved_state::hash(Core::state_of(world).checksum(), &saved_state::capture(world))
}

/// Despawns every unit, drops every waiting command, and starts again at tick 0 on another map. It is flat until
/// you insert a [`Battlefield`](super::Battlefield) with terrain.
pub fn reset(world: &mut World, walls: Grid) {
    let terrain = Terrain::flat(&walls);
    reset_with(world, walls, terrain, Seed::default(), Groups::default());
}

pub(crate) fn reset_with(world: &mut World, walls: Grid, terrain: Terrain, seed: Seed, groups: Groups) {
    for entity in world.resource_mut::<UnitEntities>().take_all() {
        _ = world.try_despawn(entity);
    }
    // Entities that have yet to become units belong to the new game.
    let changed = std::mem::take(&mut world.resource_mut::<CommandQueue>().changed);
    *world.resource_mut::<CommandQueue>() = CommandQueue { changed, ..default() };
    world.init_resource::<super::Battlefield>();
    Core::change(world, |engine| engine.reset(Arc::new(walls), Arc::new(terrain), seed, groups));
    world.resource_mut::<ObstacleEntities>().forget();
    world.resource_mut::<Clock>().tick = 0;
    saved_state::restore(world, &SavedStates::new());
    Core::publish(world);
    world.trigger(Restarted);
}

type Shown = (
    Entity,
    Option<&'static UnitId>,
    &'static Unit,
    Option<&'static GroupIndex>,
    Option<&'static mut Body>,
    Has<Disabled>,
);

/// Gives each unit of a state an entity that mirrors it, and despawns those of other units.
fn match_entities(world: &mut World, state: &State) {
    let mut entities = UnitEntities::default();
    let frame = Core::frame_of(world);
    let mut stale = Vec::new();
    let mut surplus = Vec::new();
    let mut query = world.query_filtered::<Shown, Allow<Disabled>>();
    for (entity, id, settings, group, body, is_disabled) in query.iter_mut(world) {
        let found = id.filter(|&&id| entities.get(id).is_none()).and_then(|&id| Some((id, state.units.record(id)?)));
        let Some((id, record)) = found else {
            // A disabled entity with no number, such as a game's template, has never been a unit.
            surplus.extend((id.is_some() || !is_disabled).then_some(entity));
            continue;
        };
        entities.set(id, entity);
        let is_alike = frame.shows(settings, &record.settings)
            && group == Some(&record.group)
            && is_disabled == state.units.roster.row(id).is_none();
        match body {
            Some(mut body) if is_alike => *body = frame.body_to_world(&record.body),
            _ => stale.push((id, entity)),
        }
    }
    for id in state.units.roster.ids().chain(state.units.suspended.keys().copied()) {
        if entities.get(id).is_none() {
            let entity = world.spawn_empty().id();
            entities.set(id, entity);
            stale.push((id, entity));
        }
    }
    *world.resource_mut::<UnitEntities>() = entities;
    for (id, entity) in stale {
        let Some((record, mut entity)) = state.units.record(id).zip(world.get_entity_mut(entity).ok()) else {
            continue;
        };
        entity.insert(components(id, &record, &frame));
        if state.units.roster.row(id).is_some() {
            entity.remove::<Disabled>()
        } else {
            entity.insert(Disabled)
        };
    }
    for entity in surplus {
        _ = world.try_despawn(entity);
    }
}
