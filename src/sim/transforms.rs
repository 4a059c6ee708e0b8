//! Moves a game's own entities with their units.

use bevy::prelude::*;

use super::{Battlefield, Body, Clock, TercioSystems, Unit};

/// Writes each unit's interpolated position and heading to its `Transform`, if it has one.
///
/// The height is left alone, unless the entity is [`OnGround`]. The map's [`Plane`](super::Plane) says which way a unit's front is.
#[derive(Debug, Default)]
pub struct TransformSyncPlugin;

/// Has a unit's `Transform` follow the height of the ground, or the water, this far above it. A unit that flies keeps
/// six cells higher.
#[derive(Component, Reflect, Debug, Clone, Copy, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct OnGround(pub f32);

impl Plugin for TransformSyncPlugin {
    fn build(&self, app: &mut App) {
        let sync = TercioSystems::TransformSync.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
        app.register_type::<OnGround>().configure_sets(RunFixedMainLoop, sync);
        app.add_systems(RunFixedMainLoop, follow_bodies.in_set(TercioSystems::TransformSync));
    }
}

fn follow_bodies(
    clock: Res<Clock>,
    battlefield: Res<Battlefield>,
    mut units: Query<(&Body, &mut Transform, Option<(&OnGround, &Unit)>)>,
) {
    let frame = battlefield.frame();
    let to_world = frame.world_from_map();
    for (body, mut transform, on_ground) in &mut units {
        let (position, heading) = body.interpolated(clock.overstep());
        let on_surface = |(&OnGround(above), unit): (&OnGround, &Unit)| {
            let height = battlefield.terrain().height_for(unit.class, frame.point_to_map(position));
            to_world.transform_point3(Vec3::Y * (height + above / frame.cell_size()))
        };
        let translation = frame.moved_to(on_ground.map_or(transform.translation, on_surface), position);
        let rotation = frame.rotation(heading);
        transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
    }
}
