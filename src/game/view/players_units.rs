//! Which units are the player's.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

/// Marks a unit as the player's. Once any entity has had this, the player can select only units that have it.
/// In a game that never uses it, the player can select them all.
#[derive(Component, Reflect, Debug, Clone, Copy, Default)]
#[reflect(Component, Default)]
#[component(on_add = note_mark)]
pub struct Selectable;

/// It outlasts the last mark, so that a player who has lost every unit does not get the enemy's.
#[derive(Resource, Default)]
pub(crate) struct OnlyMarkedUnits;

/// Insert this to say which team is the player's. Only its units can be selected, and new gates are open to it.
#[derive(Resource, Reflect, Debug, Clone, Copy, PartialEq, Eq)]
#[reflect(Resource)]
pub struct PlayerTeam(pub u8);

fn note_mark(mut world: DeferredWorld, _: HookContext) {
    world.commands().init_resource::<OnlyMarkedUnits>();
}
