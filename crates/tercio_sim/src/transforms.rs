//! Moves a game's own entities with their units.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;

use crate::hierarchy::{rotation_through, space_of};
use crate::{Battlefield, Body, Clock, Simulator, TercioSystems, Unit, UnitId};
use tercio_core::engine::State;

/// A child within this share of a cell of where it belongs is left alone, or rounding would move it in every frame.
const SETTLED_CELLS: f32 = 1e-3;

/// Writes each unit's interpolated position and heading to its `Transform`, if it has one.
///
/// The height is left alone, unless the entity is [`OnGround`]. The map's [`Plane`](crate::Plane) says which way a unit's
/// front is. An entity with parents gets the `Transform` that puts it there in the world.
#[derive(Debug, Default)]
pub struct TransformSyncPlugin;

/// Has a unit's `Transform` follow the height of the ground, or the water, this far above it. A unit that flies keeps
/// six cells higher, and one on a link goes evenly from the height of one end to the other's.
#[derive(Component, Reflect, Debug, Clone, Copy, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct OnGround(pub f32);

impl Plugin for TransformSyncPlugin {
    fn build(&self, app: &mut App) {
        let sync = TercioSystems::TransformSync.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
        app.register_type::<OnGround>().configure_sets(RunFixedMainLoop, sync);
        app.add_systems(
            RunFixedMainLoop,
            (follow_bodies, follow_bodies_in_hierarchies).chain().in_set(TercioSystems::TransformSync),
        );
    }
}

type Ground<'a> = Option<(&'a OnGround, &'a Unit, &'a UnitId)>;

/// Gives a unit's translation and rotation in the world, from its last translation there.
fn poser(clock: &Clock, battlefield: &Battlefield, state: &State) -> impl Fn(&Body, Ground, Vec3) -> (Vec3, Quat) {
    let frame = battlefield.frame();
    let to_world = frame.world_from_map();
    let overstep = clock.overstep();
    move |body, on_ground, last| {
        let (position, heading) = body.interpolated(overstep);
        let on_surface = |(&OnGround(above), unit, &id): (&OnGround, &Unit, &UnitId)| {
            let point = frame.point_to_map(position);
            let height = match state.ride_of(id).and_then(|_| state.unit(id)) {
                Some(rider) => state.height_of(rider, point),
                None => battlefield.terrain().height_for(unit.class, point),
            };
            to_world.transform_point3(Vec3::Y * (height + above / frame.cell_size()))
        };
        (frame.moved_to(on_ground.map_or(last, on_surface), position), frame.rotation(heading))
    }
}

fn follow_bodies(
    clock: Res<Clock>,
    (battlefield, simulator): (Res<Battlefield>, Res<Simulator>),
    mut units: Query<(&Body, &mut Transform, Ground), Without<ChildOf>>,
) {
    let pose_of = poser(&clock, &battlefield, simulator.state());
    for (body, mut transform, on_ground) in &mut units {
        let (translation, rotation) = pose_of(body, on_ground, transform.translation);
        transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
    }
}

fn follow_bodies_in_hierarchies(
    clock: Res<Clock>,
    (battlefield, simulator): (Res<Battlefield>, Res<Simulator>),
    units: Query<(Entity, &Body, &ChildOf, Ground)>,
    parents: Query<&ChildOf, Allow<Disabled>>,
    mut transforms: Query<&mut Transform, Allow<Disabled>>,
) {
    let pose_of = poser(&clock, &battlefield, simulator.state());
    let tolerance = SETTLED_CELLS * battlefield.frame().cell_size();
    let parent_of = |entity| parents.get(entity).ok().map(ChildOf::parent);
    let mut units: Vec<_> = units.iter().collect();
    // A unit may be another's parent, and must have moved first.
    units.sort_by_cached_key(|&(entity, ..)| std::iter::successors(Some(entity), |&child| parent_of(child)).count());
    for (entity, body, child, on_ground) in units {
        let space = space_of(child.parent(), |entity| Some((*transforms.get(entity).ok()?, parent_of(entity))));
        let local_from_world = space.inverse();
        if !local_from_world.is_finite() {
            continue;
        }
        let Some(mut transform) = transforms.get_mut(entity).ok() else {
            continue;
        };
        let last = space.transform_point3(transform.translation);
        let (translation, rotation) = pose_of(body, on_ground, last);
        let is_there = translation.distance(last) <= tolerance;
        let translation = if is_there { transform.translation } else { local_from_world.transform_point3(translation) };
        let rotation = rotation_through(local_from_world, rotation);
        transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
    }
}
