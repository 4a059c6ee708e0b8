//! Which entity stands for which unit.

use bevy::prelude::*;

use tercio_core::engine::UnitId;

/// The entity of each unit, disabled ones too.
#[derive(Resource, Debug, Default)]
pub struct UnitEntities(Vec<Option<Entity>>);

impl UnitEntities {
    /// The entity of the unit with a number.
    #[inline]
    pub fn get(&self, id: UnitId) -> Option<Entity> {
        *self.0.get(id.0 as usize)?
    }

    /// The entities of those of some units that still have one.
    pub fn of(&self, ids: &[UnitId]) -> Vec<Entity> {
        ids.iter().filter_map(|&id| self.get(id)).collect()
    }

    /// The unit that an entity stands for. A [`UnitId`] that a game has copied from elsewhere does not count.
    pub fn unit_of(world: &World, entity: Entity) -> Option<UnitId> {
        world.get::<UnitId>(entity).copied().filter(|&id| world.resource::<Self>().get(id) == Some(entity))
    }

    /// By number.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (UnitId, Entity)> {
        (0..).zip(&self.0).filter_map(|(number, entity)| Some((UnitId(number), (*entity)?)))
    }

    pub(crate) fn set(&mut self, id: UnitId, entity: Entity) {
        self.0.resize(self.0.len().max(id.0 as usize + 1), None);
        self.0[id.0 as usize] = Some(entity);
    }

    pub(crate) fn take(&mut self, id: UnitId) -> Option<Entity> {
        self.0.get_mut(id.0 as usize)?.take()
    }

    /// Despawns the entities of some units that have left the engine.
    pub(crate) fn despawn(world: &mut World, ids: &[UnitId]) {
        for &id in ids {
            if let Some(entity) = world.resource_mut::<Self>().take(id) {
                _ = world.try_despawn(entity);
            }
        }
    }

    pub(crate) fn take_all(&mut self) -> Vec<Entity> {
        self.0.drain(..).flatten().collect()
    }
}
