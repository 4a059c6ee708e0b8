//! Moves a game's own entities with their units.

use bevy::prelude::*;

use super::{Body, Clock, TercioSystems};

/// Writes each unit's interpolated position and heading to its `Transform`, if it has one.
///
/// The map's x and y are the world's x and z. The height is left alone, and `forward` points along the heading.
#[derive(Debug, Default)]
pub struct TransformSyncPlugin;

impl Plugin for TransformSyncPlugin {
    fn build(&self, app: &mut App) {
        let sync = TercioSystems::TransformSync.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
        app.configure_sets(RunFixedMainLoop, sync);
        app.add_systems(RunFixedMainLoop, follow_bodies.in_set(TercioSystems::TransformSync));
    }
}

fn follow_bodies(clock: Res<Clock>, mut units: Query<(&Body, &mut Transform)>) {
    for (body, mut transform) in &mut units {
        let (position, heading) = body.interpolated(clock.overstep());
        let translation = Vec3::new(position.x, transform.translation.y, position.y);
        let rotation = Quat::from_rotation_y(f32::atan2(-heading.x, -heading.y));
        transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
    }
}
