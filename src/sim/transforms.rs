//! Moves a game's own entities with their units.

use bevy::prelude::*;

use super::{Battlefield, Body, Clock, TercioSystems};

/// Writes each unit's interpolated position and heading to its `Transform`, if it has one.
///
/// The height is left alone. The map's [`Plane`](super::Plane) says which way a unit's front is.
#[derive(Debug, Default)]
pub struct TransformSyncPlugin;

impl Plugin for TransformSyncPlugin {
    fn build(&self, app: &mut App) {
        let sync = TercioSystems::TransformSync.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
        app.configure_sets(RunFixedMainLoop, sync);
        app.add_systems(RunFixedMainLoop, follow_bodies.in_set(TercioSystems::TransformSync));
    }
}

fn follow_bodies(clock: Res<Clock>, battlefield: Res<Battlefield>, mut units: Query<(&Body, &mut Transform)>) {
    let frame = battlefield.frame();
    for (body, mut transform) in &mut units {
        let (position, heading) = body.interpolated(clock.overstep());
        let translation = frame.moved_to(transform.translation, position);
        let rotation = frame.rotation(heading);
        transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
    }
}
