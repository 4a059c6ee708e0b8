//! Adds Rapier, unless the game does. Bevy refuses a plugin twice, so this waits until all the game's are in.

use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use bevy_rapier3d::plugin::RapierContextInitialization;
use bevy_rapier3d::prelude::{NoUserData, RapierPhysicsPlugin};

/// Rapier has systems of its own in `PreStartup`, and a schedule cannot be added to while it runs.
#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
struct BeforeStartup;

pub(super) fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<MainScheduleOrder>().insert_startup_before(PreStartup, BeforeStartup);
    app.add_systems(BeforeStartup, add_rapier.run_if(not(resource_exists::<RapierContextInitialization>)));
}

/// `Plugin::finish` would be simpler, but an app that is only updated, as in a test, never calls it.
fn add_rapier(world: &mut World) {
    let mut app = App::empty();
    std::mem::swap(app.world_mut(), world);
    app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default());
    std::mem::swap(app.world_mut(), world);
}
