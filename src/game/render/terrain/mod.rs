//! The ground, the walls and the scenery. Land and walls are meshed in chunks as they come into view.

mod bridges;
mod gates;
mod ladders;
mod land;
mod masonry;
mod physics;
mod rubble;
mod scenery;

use std::sync::Arc;

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use rustc_hash::FxHashMap;

use crate::game::draw::{Canvas, Instance, Quality, Shape};
use crate::game::view::sight::{Sight, level};
use crate::game::{GameSystems, add_once};
use crate::map::CellRect;
use crate::sim::{Battlefield, Simulator, TerrainChanged, WallsChanged};

const CHUNK: i32 = 64;
const MAX_NEW_CHUNKS_PER_FRAME: usize = 96;
/// Pixels a metre from which battlements and windows are drawn, before [`Quality::detail`].
const TRIM_SCALE: f32 = 4.0;

/// Draws the [`Battlefield`], gives it Rapier colliders, and crumbles the walls that fall. It draws the gates and
/// links that commands have made too; those of a game's own entities are the game's to draw.
#[derive(Debug, Default)]
pub struct TerrainPlugin;

impl Plugin for TerrainPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, crate::game::draw::DrawPlugin);
        app.init_resource::<Chunks>().add_plugins((physics::plugin, rubble::RubblePlugin, scenery::SceneryPlugin));
        app.add_systems(
            Update,
            (lay_ground, drop_edited_chunks, draw_chunks, land::draw_land, gates::draw_gates, ladders::draw_links)
                .chain()
                .in_set(GameSystems::Draw),
        );
    }
}

struct Chunk {
    /// The bulk of the walls, which casts the shadows, and then their trim.
    shapes: [Arc<Shape>; 2],
    colliders: Vec<Entity>,
}

#[derive(Resource, Default)]
struct Chunks(FxHashMap<IVec2, Chunk>);

/// The transform of something at a point of the map's space.
fn placed(battlefield: &Battlefield, point: Vec3) -> Transform {
    Transform::from_matrix(battlefield.frame().world_from_map().into()) * Transform::from_translation(point)
}

/// The surface of an area as a height field, if the map has hills.
fn hills(battlefield: &Battlefield, area: CellRect) -> Option<(Transform, Collider)> {
    let terrain = battlefield.terrain();
    let samples = (area.size() + 1).as_usizevec2();
    let column = |x| (area.min.y..=area.max.y).map(move |y| terrain.surface_at(IVec2::new(x, y).as_vec2()));
    let heights = (!terrain.is_level()).then(|| (area.min.x..=area.max.x).flat_map(column).collect())?;
    let field = Collider::heightfield(heights, samples.y, samples.x, level(area.size().as_vec2()).with_y(1.0));
    Some((placed(battlefield, level((area.min + area.max).as_vec2() / 2.0)), field))
}

/// Keeps a level collider under all the ground.
fn lay_ground(battlefield: Res<Battlefield>, mut laid: Local<Option<(Entity, Transform)>>, mut commands: Commands) {
    let plane = placed(&battlefield, Vec3::Y * battlefield.terrain().floor()).with_scale(Vec3::ONE);
    if laid.is_none_or(|(_, known)| known != plane) {
        let ground = commands.spawn((plane, Collider::halfspace(Vec3::Y).unwrap_or_default())).id();
        if let Some((earlier, _)) = laid.replace((ground, plane)) {
            commands.entity(earlier).try_despawn();
        }
    }
}

fn drop_edited_chunks(
    (mut walls, mut ground): (MessageReader<WallsChanged>, MessageReader<TerrainChanged>),
    mut chunks: ResMut<Chunks>,
    mut commands: Commands,
) {
    for rect in walls.read().map(|change| change.rect).chain(ground.read().map(|change| change.rect)) {
        let stale = rect.grown(masonry::CONTEXT).blocks(CHUNK).cells().filter_map(|at| chunks.0.remove(&at));
        stale.flat_map(|chunk| chunk.colliders).for_each(|collider| commands.entity(collider).despawn());
    }
}

fn draw_chunks(
    sight: Sight,
    (simulator, battlefield): (Res<Simulator>, Res<Battlefield>),
    quality: Res<Quality>,
    mut chunks: ResMut<Chunks>,
    mut canvas: ResMut<Canvas>,
    mut commands: Commands,
) {
    let Some(view) = sight.view() else { return };
    canvas.ground = Some(simulator.state().grid().size().as_vec2());
    let in_view = view.cells().grown(masonry::CONTEXT).intersection(simulator.state().grid().bounds());
    let mut built = 0;
    for at in in_view.blocks(CHUNK).cells() {
        let area = CellRect { min: at * CHUNK, max: (at + 1) * CHUNK };
        if !chunks.0.contains_key(&at) && built < MAX_NEW_CHUNKS_PER_FRAME {
            built += 1;
            let mut masonry = masonry::build(simulator.state().walls(), battlefield.terrain(), area);
            bridges::build(&mut masonry, battlefield.terrain(), area);
            let masonry::Masonry { bulk, trim, boxes } = masonry;
            let solid = |&(min, max): &(Vec3, Vec3)| {
                (
                    min.midpoint(max),
                    Quat::IDENTITY,
                    Collider::cuboid((max - min).x / 2.0, (max - min).y.abs() / 2.0, (max - min).z / 2.0),
                )
            };
            let walls = (!boxes.is_empty())
                .then(|| (placed(&battlefield, Vec3::ZERO), Collider::compound(boxes.iter().map(solid).collect())));
            let colliders = walls.into_iter().chain(hills(&battlefield, area)).map(|parts| commands.spawn(parts).id());
            chunks.0.insert(at, Chunk { shapes: [bulk.into(), trim.into()], colliders: colliders.collect() });
        }
        let nearest = view.eye().xz().clamp(area.min.as_vec2(), area.max.as_vec2());
        let near = view.project(view.lift(nearest)).is_none_or(|(_, scale)| scale * quality.detail() > TRIM_SCALE);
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
