//! The engine as a resource.

use std::sync::{Arc, LazyLock};

use bevy::prelude::*;

use crate::announce::{Report, announce};
use crate::battlefield::Placement;
use crate::{Battlefield, Frame, UnitEntities};
use tercio_core::crowd::SimdLevel;
use tercio_core::engine::{Body, Command, Engine, State, UnitId};
use tercio_core::map::{Grid, Terrain};

const FITS: &str = "a battlefield's terrain fits its walls";

/// What the [`Battlefield`] holds while the engine may edit the map that they share.
static PLACEHOLDER: LazyLock<Battlefield> =
    LazyLock::new(|| Battlefield::new(Grid::new(1, 1).expect("one cell is a map")));

/// The [`Engine`] of a world, to read in cells. It is the quickest way to look at a whole army, as drawing does.
///
/// Rules that work in the world's units and with entities have [`UnitQuery`](crate::UnitQuery) instead. To change the
/// game, send a [`Command`](crate::Command).
#[derive(Resource, Debug, Deref)]
pub struct Simulator {
    #[deref]
    pub(crate) engine: Engine,
    /// Where the map lay when the bodies were last mirrored.
    placement: Placement,
}

impl FromWorld for Simulator {
    fn from_world(world: &mut World) -> Self {
        let Battlefield { walls, terrain, placement } = &*world.get_resource_or_init::<Battlefield>();
        let state = State::new(walls.clone(), terrain.clone(), 0, Vec::new()).expect(FITS);
        Self { engine: state.into(), placement: *placement }
    }
}

impl Simulator {
    /// The state of a world that has [`TercioPlugins`](crate::TercioPlugins).
    pub fn state_of(world: &World) -> &State {
        world.resource::<Self>().state()
    }

    /// Forces an instruction set. The results are the same.
    pub fn use_simd(&mut self, level: SimdLevel) {
        self.engine.use_simd(level);
    }

    /// See [`Engine::set_recording`].
    pub fn set_recording(&mut self, is_on: bool) -> bool {
        self.engine.set_recording(is_on)
    }

    /// See [`Engine::take_recording`]. The commands are in cells.
    pub fn take_recording(&mut self) -> Vec<(u32, Command)> {
        self.engine.take_recording()
    }

    pub(crate) fn frame_of(world: &World) -> Frame {
        world.get_resource::<Battlefield>().map(Battlefield::frame).unwrap_or_default()
    }

    /// Takes in a [`Battlefield`] that the game has inserted.
    pub(crate) fn follow_battlefield(world: &mut World) {
        world.init_resource::<Battlefield>();
        let Battlefield { walls, terrain, placement } = world.resource();
        let simulator = world.resource::<Self>();
        let has_other_walls = !Arc::ptr_eq(walls, simulator.state().walls().grid());
        let has_other_terrain = !Arc::ptr_eq(terrain, simulator.state().terrain());
        if !has_other_walls && !has_other_terrain && *placement == simulator.placement {
            return;
        }
        let (walls, terrain, placement) = (walls.clone(), terrain.clone(), *placement);
        world.resource_mut::<Self>().placement = placement;
        if has_other_walls {
            Self::change(world, |engine| engine.change_map(walls, terrain)).expect(FITS);
        } else if has_other_terrain {
            Self::change(world, |engine| engine.change_terrain(terrain)).expect(FITS);
        }
        let ids: Vec<UnitId> = Self::state_of(world).unit_ids().collect();
        Self::mirror_bodies(world, &ids);
        Self::publish(world);
    }

    /// Moves the map in the world. The caller must mirror the bodies.
    pub(crate) fn place_map(world: &mut World, placement: Placement) {
        world.resource_mut::<Self>().placement = placement;
        world.resource_mut::<Battlefield>().map_unchanged(|field| &mut field.placement).set_if_neq(placement);
    }

    /// Lends the engine out.
    pub(crate) fn change<T>(world: &mut World, work: impl FnOnce(&mut Engine) -> T) -> T {
        // With a second owner, each edit would copy the whole grid.
        share(world, PLACEHOLDER.walls.clone(), PLACEHOLDER.terrain.clone());
        let mut simulator = world.resource_mut::<Self>();
        let result = work(&mut simulator.engine);
        let walls = simulator.state().walls().grid().clone();
        let terrain = simulator.state().terrain().clone();
        share(world, walls, terrain);
        result
    }

    /// Tells the game what has happened. New units must have their entities by now.
    pub(crate) fn publish(world: &mut World) {
        for event in world.resource_mut::<Self>().engine.take_events() {
            announce(world, Report::Engine(event));
        }
        world.flush();
    }

    /// Brings the [`Body`] of some units' entities up to date.
    pub(crate) fn mirror_bodies(world: &mut World, ids: &[UnitId]) {
        for &id in ids {
            if let Some((entity, record)) =
                world.resource::<UnitEntities>().get(id).zip(Self::state_of(world).record(id))
                && let shown = Self::frame_of(world).body_to_world(&record.body)
                && let Some(mut body) = world.get_mut::<Body>(entity)
            {
                *body = shown;
            }
        }
    }
}

fn share(world: &mut World, walls: Arc<Grid>, terrain: Arc<Terrain>) {
    let mut battlefield = world.resource_mut::<Battlefield>();
    battlefield.bypass_change_detection().walls = walls;
    battlefield.bypass_change_detection().terrain = terrain;
}
