//! Saving a game, going back to it, and starting afresh.

use std::sync::Arc;

use bevy::prelude::*;

use crate::announce::{Report, Unheard, announce};
use crate::buildings::{Originals, match_buildings};
use crate::hierarchy::despawn_sparing;
use crate::lifecycle::{mirror_disabled, spawn_entities};
use crate::links::{LinkEntities, OriginalLinks, match_links};
use crate::match_units::match_units;
use crate::obstacles::ObstacleEntities;
use crate::saved_components::Kept;
use crate::saved_state::SavedStates;
use crate::saved_world::SavedWorld;
use crate::stand_ins::dismiss;
use crate::{Battlefield, Clock, CommandQueue, CommandRefused, Simulator, UnitEntities, apply_queued, relay};
use tercio_core::engine::saves::{Layout3, Opened, read_checkpoint, write_checkpoint};
use tercio_core::engine::{CommandId, Event, State};
use tercio_core::error::Result;
use tercio_core::map::{Grid, Terrain};

/// A whole game between two ticks: its units and orders, its map and where that lies, its buildings, the commands and
/// messages that wait for later ticks, and the game's own [saved resources and components](crate::SavedStateApp).
///
/// A game that is restored to it goes on to the same bits as one that was never stopped.
#[derive(Debug, Clone)]
pub struct Checkpoint(Arc<Saved>);

#[derive(Debug)]
struct Saved {
    state: State,
    saved_world: SavedWorld,
    /// Bytes do not keep these.
    moment: Option<Moment>,
    is_exact: bool,
}

/// What a checkpoint knows of the very world that it was captured in.
#[derive(Debug)]
struct Moment {
    originals: Originals,
    links: OriginalLinks,
    kept: Kept,
}

/// Triggered once the game has been [`reset`] or [restarted](restart), for whatever remembers the old one.
#[derive(Event, Debug, Clone, Copy)]
pub struct Restarted;

impl Checkpoint {
    /// Applies the commands that wait for no particular tick, and copies the state.
    pub fn capture(world: &mut World) -> Self {
        apply_queued(world);
        let moment = Moment { originals: Originals::of(world), links: OriginalLinks::of(world), kept: Kept::of(world) };
        Self(Arc::new(Saved {
            state: Simulator::state_of(world).clone(),
            saved_world: SavedWorld::of(world),
            moment: Some(moment),
            is_exact: true,
        }))
    }

    /// From its two parts, for a game that has a file format of its own.
    pub fn from_parts(state: State, saved_world: SavedWorld) -> Self {
        Self(Arc::new(Saved { state, saved_world, moment: None, is_exact: true }))
    }

    /// Like [`Checkpoint::try_restore`], for a checkpoint that this run of the game has captured itself. If it fails
    /// even so, that is logged and sent as a [`CommandRefused`] message.
    pub fn restore(&self, world: &mut World) {
        if let Err(error) = self.try_restore(world) {
            log::error!("the checkpoint was not restored: {error}");
            relay::tell_frames(world, CommandRefused { error });
        }
    }

    /// Puts a world that has [`TercioPlugins`](crate::TercioPlugins) back into this state. Waiting commands are dropped.
    /// It fails, and changes nothing, if one of the game's saved resources cannot be read.
    ///
    /// Each unit goes to the entity that has a [`Unit`](crate::Unit) and its [`UnitId`](crate::UnitId), which keeps its
    /// other components. Each building goes to the entity that it had, or else to an [`Obstacle`](crate::Obstacle) that
    /// covers the same cells. A unit, building or link with no entity gets a new one, with its `Transform` and its
    /// saved and kept components. The entities of others are despawned.
    pub fn try_restore(&self, world: &mut World) -> Result<()> {
        let Saved { state, saved_world, moment, .. } = &*self.0;
        let moment = moment.as_ref().filter(|moment| moment.originals.are_of(world));
        let put_back_resources = saved_world.resources.prepare(world)?;
        Simulator::follow_battlefield(world);
        let before = Simulator::state_of(world).walls().obstacles().clone();
        if let Some(placement) = saved_world.placement {
            Simulator::place_map(world, placement);
        }
        Simulator::change(world, |engine| engine.restore(state.clone()));
        *world.resource_mut::<CommandQueue>() = saved_world.queue();
        world.resource_mut::<Clock>().tick = state.tick();
        let began = world.increment_change_tick();
        let mut surplus = match_units(world, state, &saved_world.statures);
        let buildings = (&saved_world.buildings[..], saved_world.next_building);
        surplus.extend(match_buildings(world, buildings, moment.map(|moment| &moment.originals), &before));
        surplus.extend(match_links(world, &saved_world.links, moment.map(|moment| (&moment.links, &moment.originals))));
        // A unit may have boarded something that never was, and must not go down with it.
        for entity in surplus {
            if !is_in_the_game(world, entity) {
                despawn_sparing(world, entity, &is_in_the_game);
            }
        }
        if let Some(moment) = moment {
            moment.kept.put_on(world, began);
        }
        put_back_resources(world);
        Simulator::publish(world);
        // Frames hear that the map has changed, but to the ticks nothing has happened.
        relay::forget(world);
        world.resource_mut::<Unheard>().0.clone_from(&saved_world.unheard);
        Ok(())
    }

    /// How many ticks had run.
    pub fn tick(&self) -> u32 {
        self.0.state.tick()
    }

    /// What [`checksum`] gave at that moment.
    pub fn checksum(&self) -> u64 {
        self.0.saved_world.resources.hash(self.0.state.checksum())
    }

    /// Compressed bytes for a game's own save file. This release goes on from them to the same bits. Every later one
    /// opens them whole, though its units may start from a standstill.
    pub fn to_bytes(&self) -> Vec<u8> {
        write_checkpoint(&self.0.state, &self.0.saved_world).expect("a saved world is plain data")
    }

    /// Reads what [`Checkpoint::to_bytes`] wrote, in this release or an earlier one. Fails if its description is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Opened { state, own: saved_world, is_exact } = match Layout3::read(bytes).transpose()? {
            Some(old) => {
                let (description, own) = SavedWorld::from_layout3(old);
                Opened { state: description.rebuild(), own, is_exact: false }
            }
            None => read_checkpoint(bytes)?,
        };
        saved_world.check()?;
        Ok(Self(Arc::new(Saved { state, saved_world, moment: None, is_exact })))
    }

    /// Whether it goes on to the same bits. It does not if it was read from bytes whose exact state is damaged or from
    /// another release, so a network game should then ask for them again.
    pub fn is_exact(&self) -> bool {
        self.0.is_exact
    }
}

fn is_in_the_game(world: &World, entity: Entity) -> bool {
    let is_link = || world.resource::<LinkEntities>().iter().any(|(_, link)| link == entity);
    UnitEntities::unit_of(world, entity).is_some()
        || world.resource::<ObstacleEntities>().obstacle_of(entity).is_some()
        || is_link()
}

/// A hash of the whole state. Two games that give the same one after a tick are alike to the bit.
pub fn checksum(world: &World) -> u64 {
    SavedStates::of(world).hash(Simulator::state_of(world).checksum())
}

/// Despawns every unit, drops every waiting command, and starts again at tick 0 on another map. It is flat until
/// you insert a [`Battlefield`] with terrain.
pub fn reset(world: &mut World, walls: Grid) {
    let terrain = Terrain::flat(&walls);
    restart(world, State::new(walls.into(), terrain.into(), 0, Vec::new()).expect("flat ground fits its walls"));
}

/// Like [`reset`], from any state, such as one with terrain, a seed and groups. Its units get new entities.
pub fn restart(world: &mut World, state: State) {
    let mut old = world.resource_mut::<UnitEntities>().take_all();
    old.extend(world.resource::<ObstacleEntities>().stand_ins.keys());
    old.extend(world.resource_mut::<LinkEntities>().stand_ins.drain());
    for entity in old {
        dismiss(world, entity, None);
    }
    // Entities that have yet to become units belong to the new game.
    let CommandQueue { changed, cloned, .. } = std::mem::take(&mut *world.resource_mut());
    *world.resource_mut::<CommandQueue>() = CommandQueue { changed, cloned, ..default() };
    world.init_resource::<Battlefield>();
    let cells = state.grid().bounds().union(Simulator::state_of(world).grid().bounds());
    let (tick, units): (u32, Vec<_>) = (state.tick(), state.unit_ids().chain(state.disabled()).collect());
    Simulator::change(world, |engine| {
        engine.restore(state);
        engine.take_events();
    });
    world.resource_mut::<ObstacleEntities>().forget();
    world.resource_mut::<LinkEntities>().forget();
    world.resource_mut::<Clock>().tick = tick;
    SavedStates::default().prepare(world).expect("a default needs no reading")(world);
    relay::forget(world);
    world.resource_mut::<Unheard>().0.clear();
    for event in [Event::WallsChanged(cells), Event::TerrainChanged(cells)] {
        announce(world, Report::Engine(event));
    }
    if !units.is_empty() {
        spawn_entities(world, CommandId(0), &units);
        mirror_disabled(world, &units);
    }
    world.flush();
    world.trigger(Restarted);
}
