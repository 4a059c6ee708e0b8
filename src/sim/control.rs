//! How a game's rules act on units from inside a tick.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::{Battlefield, Core, UnitEntities, UnitId};

/// Acts on units at once, for systems in [`GameRules`](super::GameRules).
///
/// A recording keeps commands but none of this, since the same rules will do the same again.
#[derive(SystemParam)]
pub struct UnitControl<'w, 's> {
    core: ResMut<'w, Core>,
    entities: ResMut<'w, UnitEntities>,
    battlefield: Res<'w, Battlefield>,
    commands: Commands<'w, 's>,
}

impl UnitControl<'_, '_> {
    /// Has a unit walk in a direction, at a share of full speed given by its length, and face a way whenever it stands.
    ///
    /// It still avoids others and slides along walls. Its order waits until it is released, or gets a new one.
    pub fn steer(&mut self, unit: UnitId, direction: Vec2, facing: Vec2) {
        let frame = self.battlefield.frame();
        self.core.steer(unit, Some([direction, facing].map(|way| frame.flip(way))));
    }

    /// Lets a unit go on with its order.
    pub fn release(&mut self, unit: UnitId) {
        self.core.steer(unit, None);
    }

    /// Despawns a unit. Its place in a formation stays empty.
    pub fn remove(&mut self, unit: UnitId) {
        self.core.remove_leaving_gaps(&[unit]);
        if let Some(entity) = self.entities.take(unit) {
            self.commands.entity(entity).try_despawn();
        }
    }
}
