//! The engine as a resource, and the one way to change it from outside the stages.

use std::sync::{Arc, LazyLock};

use bevy::prelude::*;

use super::{Arrived, Battlefield, Frame, OffMap, TerrainChanged, UnitEntities, Unreachable, WallsChanged, reports};
use crate::engine::{Body, Engine, Event, State, UnitId};
use crate::map::{Grid, Terrain};

/// What the [`Battlefield`] holds while the engine may edit the map that they share.
static PLACEHOLDER: LazyLock<Battlefield> =
    LazyLock::new(|| Battlefield::new(Grid::new(1, 1).expect("one cell is a map")));

#[derive(Resource, Debug, Deref, DerefMut)]
pub(crate) struct Core(Engine);

impl FromWorld for Core {
    fn from_world(world: &mut World) -> Self {
        let battlefield = world.get_resource_or_init::<Battlefield>();
        Self(Engine::new(battlefield.walls.clone(), battlefield.terrain.clone()))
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
        let Battlefield { walls, terrain, .. } = world.resource();
        if !Arc::ptr_eq(walls, &Self::state_of(world).map.walls.grid) {
            let walls = walls.clone();
            let terrain = terrain.clone();
            Self::change(world, |engine| engine.change_map(walls, terrain));
            let ids: Vec<UnitId> = Self::state_of(world).units.roster.ids().collect();
            Self::mirror_bodies(world, &ids);
            Self::publish(world);
        }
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
            publish(world, event);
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

fn publish(world: &mut World, event: Event) {
    let entities = world.resource::<UnitEntities>();
    match event {
        Event::Arrived(ids) => _ = world.write_message(Arrived { units: entities.of(&ids) }),
        Event::Unreachable(ids) => _ = world.write_message(Unreachable { units: entities.of(&ids) }),
        Event::Unit(id, order, news) => {
            if let Some(entity) = entities.get(id) {
                reports::publish(world, entity, order, news);
            }
        }
        Event::WallsChanged(rect) => {
            world.resource_mut::<Battlefield>().set_changed();
            world.write_message(WallsChanged { rect });
        }
        Event::TerrainChanged(rect) => {
            world.resource_mut::<Battlefield>().set_changed();
            world.write_message(TerrainChanged { rect });
        }
        Event::OffMap(ids, point) => {
            let size = Core::state_of(world).map.grid().size();
            log::warn!(
                "{point} is off the map of {} × {} cells; {} unit(s) take the nearest ground on it",
                size.x,
                size.y,
                ids.len()
            );
            world
                .write_message(OffMap { units: entities.of(&ids), point: Core::frame_of(world).point_to_world(point) });
        }
    }
}
