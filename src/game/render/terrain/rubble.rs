//! A wall that falls collapses into Rapier bodies. They are only for show: units walk through them, and they fade.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

use super::masonry::{STONE, WALL_HEIGHT};
use crate::game::GameSystems;
use crate::game::draw::{Canvas, Instance, Shape};
use crate::game::view::sight::level;
use crate::map::Grid;
use crate::math::chance;
use crate::sim::{Battlefield, Simulator, WallsChanged};

const MAX_STONES: usize = 300;
const STONES_PER_CELL: u64 = 3;
const HALF_SIZE: Vec3 = Vec3::new(0.4, 0.26, 0.32);
const LIFE_SECONDS: f32 = 5.0;
const FADE_SECONDS: f32 = 1.5;

pub(super) struct RubblePlugin;

impl Plugin for RubblePlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(Update, (crumble, draw_rubble).in_set(GameSystems::Draw));
    }
}

#[derive(Component)]
struct Stone {
    seconds_left: f32,
}

fn crumble(
    mut changes: MessageReader<WallsChanged>,
    (simulator, battlefield): (Res<Simulator>, Res<Battlefield>),
    stones: Query<&Stone>,
    mut before: Local<Option<Grid>>,
    mut commands: Commands,
) {
    let now = simulator.state().walls();
    let to_world = battlefield.frame().world_from_map();
    let mut fallen = Vec::new();
    for change in changes.read() {
        // A change to the whole map is a new game.
        before.take_if(|before| change.rect.intersection(before.bounds()) == before.bounds());
        if let Some(before) = &mut *before {
            fallen.extend(change.rect.cells().filter(|&cell| before.is_solid(cell) && !now.is_wall(cell)));
            before.paint(change.rect, |cell| now.is_wall(cell));
        }
    }
    before.get_or_insert_with(|| {
        let mut walls = Grid::clone(now.grid());
        now.obstacles().values().flatten().for_each(|&rect| walls.paint(rect, |cell| now.is_wall(cell)));
        walls
    });
    let room = MAX_STONES.saturating_sub(stones.iter().len());
    let pieces = fallen
        .iter()
        .step_by(fallen.len() * STONES_PER_CELL as usize / MAX_STONES + 1)
        .flat_map(|&cell| (0..STONES_PER_CELL).map(move |layer| (cell, layer)));
    for (cell, layer) in pieces.take(room) {
        let draw = |purpose| chance(&[cell.x as u64, cell.y as u64, layer, purpose]) - 0.5;
        let kick = Vec3::new(draw(0), 0.3 + draw(1), draw(2));
        let height = (layer as f32 + 0.5) / STONES_PER_CELL as f32 * WALL_HEIGHT;
        let middle = cell.as_vec2() + 0.5;
        commands.spawn((
            Stone { seconds_left: LIFE_SECONDS + draw(3) },
            Transform::from_matrix(to_world.into())
                * Transform::from_translation(level(middle).with_y(battlefield.terrain().surface_at(middle) + height)),
            RigidBody::Dynamic,
            Collider::cuboid(HALF_SIZE.x, HALF_SIZE.y, HALF_SIZE.z),
            Velocity { linear: to_world.transform_vector3(kick * (2.0 + 2.5 * height)), angular: kick.zyx() * 8.0 },
        ));
    }
}

fn draw_rubble(
    (time, battlefield): (Res<Time>, Res<Battlefield>),
    mut stones: Query<(Entity, &mut Stone, &Transform)>,
    mut canvas: ResMut<Canvas>,
    mut shape: Local<Option<[Arc<Shape>; 1]>>,
    mut commands: Commands,
) {
    let shape = shape.get_or_insert_with(|| {
        let mut stone = Shape::default();
        stone.cuboid(-HALF_SIZE, HALF_SIZE, STONE);
        stone.face(
            &[(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, z)| Vec3::new(x, -1.0, z) * HALF_SIZE),
            STONE,
        );
        [stone.into()]
    });
    let to_map = battlefield.frame().world_from_map().inverse();
    let instances = stones.iter_mut().map(|(entity, mut stone, transform)| {
        stone.seconds_left -= time.delta_secs();
        if stone.seconds_left <= 0.0 {
            commands.entity(entity).despawn();
        }
        let size = (stone.seconds_left / FADE_SECONDS).clamp(0.0, 1.0);
        Instance::rigid(
            to_map.transform_point3(transform.translation) - Vec3::Y * HALF_SIZE.y * (1.0 - size),
            transform.rotation,
            size,
        )
    });
    canvas.draw(shape, shape, instances);
}
