//! The engine as a resource, and the one way to change it from outside the stages.

use std::sync::{Arc, LazyLock};

use bevy::prelude::*;

use super::announce::announce;
use super::battlefield::Placement;
use super::{Battlefield, Frame, UnitEntities};
use crate::engine::{Body, Engine, State, UnitId};
use crate::map::{Grid, Terrain};

/// What the [`Battlefield`] holds while the engine may edit the map that they share.
static PLACEHOLDER: LazyLock<Battlefield> =
    LazyLock::new(|| Battlefield::new(Grid::new(1, 1).expect("one cell is a map")));

#[derive(Resource, Debug, Deref, DerefMut)]
pub(crate) struct Core {
    #[deref]
    engine: Engine,
    /// Where the map lay when the bodies were last mirrored.
    placement: Placement,
}

impl FromWorld for Core {
    fn from_world(world: &mut World) -> Self {
        let Battlefield { walls, terrain, placement } = &*world.get_resource_or_init::<Battlefield>();
        Self { engine: Engine::new(walls.clone(), terrain.clone()), placement: *placement }
    }
}

impl Core {
    pub fn state_of(world: &World) -> &State {
        world.resource::<Self>().state()
    }

    pub fn frame_of(world: &World) -> Frame {
        world.get_resource::<Battlefield>().map(Battlefield::frame).unwrap_or_default()
    }

    /// Takes in a [`Battlefield`] that the game has inserted.
    pub(super) fn follow_battlefield(world: &mut World) {
        world.init_resource::<Battlefield>();
        let Battlefield { walls, terrain, placement } = world.resource();
        let core = world.resource::<Self>();
        let has_other_walls = !Arc::ptr_eq(walls, &core.state().map.walls.grid);
        let has_other_terrain = !Arc::ptr_eq(terrain, &core.state().map.terrain);
        if !has_other_walls && !has_other_terrain && *placement == core.placement {
            return;
        }
        let (walls, terrain, placement) = (walls.clone(), terrain.clone(), *placement);
        world.resource_mut::<Self>().placement = placement;
        if has_other_walls {
            Self::change(world, |engine| engine.change_map(walls, terrain));
        } else if has_other_terrain {
            Self::change(world, |engine| engine.change_terrain(terrain));
        }
        let ids: Vec<UnitId> = Self::state_of(world).units.roster.ids().collect();
        Self::mirror_bodies(world, &ids);
        Self::publish(world);
    }

    /// Moves the map in the world. The caller must mirror the bodies.
    pub(super) fn place_map(world: &mut World, placement: Placement) {
        world.resource_mut::<Self>().placement = placement;
        world.resource_mut::<Battlefield>().map_unchanged(|field| &mut field.placement).set_if_neq(placement);
    }

    /// Lends the engine out.
    pub(super) fn change<T>(world: &mut World, work: impl FnOnce(&mut Engine) -> T) -> T {
        // With a second owner, each edit would copy the whole grid.
        share(world, PLACEHOLDER.walls.clone(), PLACEHOLDER.terrain.clone());
        let mut core = world.resource_mut::<Self>();
        let result = work(&mut core);
        let walls = core.state().map.walls.grid.clone();
        let terrain = core.state().map.terrain.clone();
        share(world, walls, terrain);
        result
    }

    /// Tells the game what has happened. New units must have their entities by now.
    pub(super) fn publish(world: &mut World) {
        for event in std::mem::take(&mut world.resource_mut::<Self>().events) {
            announce(world, event);
        }
        world.flush();
    }

    /// Brings the [`Body`] of some units' entities up to date.
    pub(super) fn mirror_bodies(world: &mut World, ids: &[UnitId]) {
        for &id in ids {
            if let Some((entity, record)) =
                world.resource::<UnitEntities>().get(id).zip(Self::state_of(world).units.record(id))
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
