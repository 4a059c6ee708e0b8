//! Saving a game, going back to it, and starting afresh.

use std::sync::Arc;

use bevy::prelude::*;

use super::announce::Unheard;
use super::buildings::{Originals, match_buildings};
use super::extras::Extras;
use super::match_units::match_units;
use super::obstacles::ObstacleEntities;
use super::saved_state::SavedStates;
use super::{Battlefield, Clock, CommandQueue, CommandRefused, Core, UnitEntities, apply_commands, relay, save_bytes};
use crate::engine::{Event, Groups, Seed, State};
use crate::files::Result;
use crate::map::{Grid, Terrain};

/// A whole game between two ticks: its units and orders, its map and where that lies, its buildings, the commands and
/// messages that wait for later ticks, and the game's own [saved resources](super::SavedStateApp).
///
/// A game that is restored to it goes on to the same bits as one that was never stopped.
#[derive(Debug, Clone)]
pub struct Checkpoint(Arc<Saved>);

#[derive(Debug)]
struct Saved {
    state: State,
    extras: Extras,
    /// Bytes do not keep these.
    originals: Option<Originals>,
}

/// The game has been [`reset`].
#[derive(Event)]
pub(crate) struct Restarted;

impl Checkpoint {
    /// Applies the commands that wait for no particular tick, and copies the state.
    pub fn capture(world: &mut World) -> Self {
        apply_commands(world);
        let originals = Some(Originals::of(world));
        Self(Arc::new(Saved { state: Core::state_of(world).clone(), extras: Extras::of(world), originals }))
    }

    pub(crate) fn new(state: State, extras: Extras) -> Self {
        Self(Arc::new(Saved { state, extras, originals: None }))
    }

    /// Like [`Checkpoint::try_restore`], for a checkpoint that this run of the game has captured itself. If it fails
    /// even so, that is logged and sent as a [`CommandRefused`] message.
    pub fn restore(&self, world: &mut World) {
        if let Err(error) = self.try_restore(world) {
            log::error!("the checkpoint was not restored: {error}");
            relay::tell_frames(world, CommandRefused { error });
        }
    }

    /// Puts a world that has [`TercioPlugins`](super::TercioPlugins) back into this state. Waiting commands are dropped.
    /// It fails, and changes nothing, if one of the game's saved resources cannot be read.
    ///
    /// Each unit goes to the entity that has a [`Unit`](super::Unit) and its [`UnitId`](super::UnitId), which keeps its
    /// other components. Each building goes to the entity that it had, or else to an [`Obstacle`](super::Obstacle) that
    /// covers the same cells. A unit or building with no entity gets a new one, and the entities of others are despawned.
    pub fn try_restore(&self, world: &mut World) -> Result<()> {
        let Saved { state, extras, originals } = &*self.0;
        let put_back_resources = extras.resources.prepare(world)?;
        Core::follow_battlefield(world);
        let before = Core::state_of(world).map.walls.obstacles.clone();
        if let Some(placement) = extras.placement {
            Core::place_map(world, placement);
        }
        Core::change(world, |engine| {
            let [before, after] = [engine.state(), state].map(|state| state.map.walls.grid.clone());
            let is_other_land = !Arc::ptr_eq(&engine.state().map.terrain, &state.map.terrain);
            engine.restore(state.clone());
            engine.events.extend(is_other_land.then(|| Event::TerrainChanged(before.bounds().union(after.bounds()))));
            let differs = !Arc::ptr_eq(&before, &after);
            engine.events.extend(differs.then(|| before.difference(&after)).flatten().map(Event::WallsChanged));
        });
        *world.resource_mut::<CommandQueue>() = extras.queue();
        world.resource_mut::<Clock>().tick = state.tick;
        match_units(world, state);
        match_buildings(world, (&extras.buildings, extras.next_building), originals.as_ref(), &before);
        put_back_resources(world);
        Core::publish(world);
        // Frames hear that the map has changed, but to the ticks nothing has happened.
        relay::forget(world);
        world.resource_mut::<Unheard>().0.clone_from(&extras.unheard);
        Ok(())
    }

    /// How many ticks had run.
    pub fn tick(&self) -> u32 {
        self.0.state.tick
    }

    /// What [`checksum`] gave at that moment.
    pub fn checksum(&self) -> u64 {
        self.0.extras.resources.hash(self.0.state.checksum())
    }

    /// Compressed bytes for a game's own save file. This release goes on from them to the same bits. Every later one
    /// opens them whole, though its units may start from a standstill.
    pub fn to_bytes(&self) -> Vec<u8> {
        save_bytes::write_checkpoint(&self.0.state, &self.0.extras)
    }

    /// Reads what [`Checkpoint::to_bytes`] wrote, in this release or an earlier one. Fails if it is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        save_bytes::read_checkpoint(bytes).map(|(state, extras)| Self::new(state, extras))
    }
}

/// A hash of the whole state. Two games that give the same one after a tick are alike to the bit.
pub fn checksum(world: &World) -> u64 {
    SavedStates::of(world).hash(Core::state_of(world).checksum())
}

/// Despawns every unit, drops every waiting command, and starts again at tick 0 on another map. It is flat until
/// you insert a [`Battlefield`] with terrain.
pub fn reset(world: &mut World, walls: Grid) {
    let terrain = Terrain::flat(&walls);
    reset_with(world, walls, terrain, Seed::default(), Groups::default());
}

pub(crate) fn reset_with(world: &mut World, walls: Grid, terrain: Terrain, seed: Seed, groups: Groups) {
    let mut old = world.resource_mut::<UnitEntities>().take_all();
    old.extend(world.resource::<ObstacleEntities>().stand_ins.keys());
    for entity in old {
        _ = world.try_despawn(entity);
    }
    // Entities that have yet to become units belong to the new game.
    let CommandQueue { changed, cloned, .. } = std::mem::take(&mut *world.resource_mut());
    *world.resource_mut::<CommandQueue>() = CommandQueue { changed, cloned, ..default() };
    world.init_resource::<Battlefield>();
    Core::change(world, |engine| engine.reset(Arc::new(walls), Arc::new(terrain), seed, groups));
    world.resource_mut::<ObstacleEntities>().forget();
    world.resource_mut::<Clock>().tick = 0;
    SavedStates::default().prepare(world).expect("a default needs no reading")(world);
    relay::forget(world);
    world.resource_mut::<Unheard>().0.clear();
    Core::publish(world);
    world.trigger(Restarted);
}
