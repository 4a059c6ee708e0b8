//! The selection, and those that the player has put by.

use bevy::prelude::*;

/// The units that the player's orders go to.
#[derive(Resource, Debug, Default, Clone, PartialEq)]
pub struct Selection(pub(in crate::game) Vec<Entity>);

impl Selection {
    /// The selected units. Despawned and disabled ones drop out within a frame.
    pub fn units(&self) -> &[Entity] {
        &self.0
    }

    /// Selects exactly these units.
    pub fn set(&mut self, units: impl IntoIterator<Item = Entity>) {
        self.0 = units.into_iter().collect();
        self.0.sort_unstable();
        self.0.dedup();
    }

    /// Whether a unit is selected.
    pub fn contains(&self, unit: Entity) -> bool {
        self.0.binary_search(&unit).is_ok()
    }
}

/// By digit.
#[derive(Resource, Default)]
pub(crate) struct ControlGroups(pub [Selection; 10]);
