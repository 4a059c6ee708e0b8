//! The ground, the walls and the scenery. Walls are meshed in chunks as they come into view.

mod masonry;
mod rubble;
mod scenery;

use std::sync::Arc;

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use rustc_hash::FxHashMap;

use super::draw::{Canvas, Instance, Quality, Shape};
use super::view::{Sight, lift};
use super::{GameSystems, add_once};
use crate::map::CellRect;
use crate::sim::{Battlefield, Core, Frame, WallsChanged};

const CHUNK: i32 = 64;
const MAX_NEW_CHUNKS_PER_FRAME: usize = 96;
/// Pixels a metre from which battlements and windows are drawn, before [`Quality::detail`].
const TRIM_SCALE: f32 = 4.0;

/// Draws the [`Battlefield`], gives it Rapier colliders, and crumbles the walls that fall.
#[derive(Debug, Default)]
pub struct TerrainPlugin;

impl Plugin for TerrainPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, super::draw::DrawPlugin);
        add_once(app, RapierPhysicsPlugin::<NoUserData>::default());
        app.init_resource::<Chunks>().add_plugins((rubble::RubblePlugin, scenery::SceneryPlugin));
        app.add_systems(Update, (lay_ground, drop_edited_chunks, draw_chunks).chain().in_set(GameSystems::Draw));
    }
}

struct Chunk {
    /// The bulk of the walls, which casts the shadows, and then their trim.
    shapes: [Arc<Shape>; 2],
    collider: Option<Entity>,
}

#[derive(Resource, Default)]
struct Chunks(FxHashMap<IVec2, Chunk>);

/// Keeps a collider in the map's plane.
fn lay_ground(battlefield: Res<Battlefield>, mut laid: Local<Option<(Entity, Frame)>>, mut commands: Commands) {
    let frame = battlefield.frame();
    if laid.is_none_or(|(_, known)| known != frame) {
        let plane = Transform::from_matrix(frame.world_from_map().into()).with_scale(Vec3::ONE);
        let ground = commands.spawn((plane, Collider::halfspace(Vec3::Y).unwrap_or_default())).id();
        if let Some((earlier, _)) = laid.replace((ground, frame)) {
            commands.entity(earlier).try_despawn();
        }
    }
}

fn drop_edited_chunks(mut changes: MessageReader<WallsChanged>, mut chunks: ResMut<Chunks>, mut commands: Commands) {
    for change in changes.read() {
        let stale =
            change.rect.grown(masonry::CONTEXT).blocks(CHUNK).cells().filter_map(|at| chunks.0.remove(&at)?.collider);
        stale.for_each(|collider| commands.entity(collider).despawn());
    }
}

fn draw_chunks(
    sight: Sight,
    (core, battlefield): (Res<Core>, Res<Battlefield>),
    quality: Res<Quality>,
    mut chunks: ResMut<Chunks>,
    mut canvas: ResMut<Canvas>,
    mut commands: Commands,
) {
    let Some(view) = sight.view() else { return };
    canvas.ground = Some(core.state().map.grid().size().as_vec2());
    let in_view = CellRect::covering(crate::math::bounds(view.footprint()))
        .grown(masonry::CONTEXT)
        .intersection(core.state().map.grid().bounds());
    let mut built = 0;
    for at in in_view.blocks(CHUNK).cells() {
        let area = CellRect { min: at * CHUNK, max: (at + 1) * CHUNK };
        if !chunks.0.contains_key(&at) && built < MAX_NEW_CHUNKS_PER_FRAME {
            built += 1;
            let masonry::Masonry { bulk, trim, boxes } = masonry::build(&core.state().map.walls, area);
            let solid = |&(min, max): &(Vec3, Vec3)| {
                (
                    min.midpoint(max),
                    Quat::IDENTITY,
                    Collider::cuboid((max - min).x / 2.0, (max - min).y / 2.0, (max - min).z / 2.0),
                )
            };
            let collider = (!boxes.is_empty()).then(|| {
                let place = Transform::from_matrix(battlefield.frame().world_from_map().into());
                commands.spawn((place, Collider::compound(boxes.iter().map(solid).collect()))).id()
            });
            chunks.0.insert(at, Chunk { shapes: [bulk.into(), trim.into()], collider });
        }
        let nearest = view.eye().xz().clamp(area.min.as_vec2(), area.max.as_vec2());
        let near = view.project(lift(nearest)).is_none_or(|(_, scale)| scale * quality.detail() > TRIM_SCALE);
        if let Some(Chunk { shapes, .. }) = chunks.0.get(&at) {
            let casters = 1 + usize::from(near && *quality != Quality::Low);
            canvas.draw(
                &shapes[..1 + usize::from(near)],
                &shapes[..casters],
                [Instance::rigid(Vec3::ZERO, Quat::IDENTITY, 1.0)],
            );
        }
    }
}
