//! Select the workers and right-click the mine, and they carry its gold to the hall. Each tenth load pays for a
//! recruit, who goes to the rally point. `B` builds a house under the pointer or razes the one there, and `R` moves the
//! rally point. The world is centred on zero.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use tercio::game::{CameraPlugin, PanelPlugin, ToolsPlugin};
use tercio::prelude::*;

const HOUSE: Vec2 = Vec2::new(6.0, 3.0);
const LOADS_PER_RECRUIT: u32 = 10;
const HALL_DOOR: Vec3 = Vec3::new(14.0, 0.0, 5.0);

#[derive(Resource)]
struct Town {
    mine: Entity,
    hall: Entity,
    gold: u32,
    rally: Vec2,
}

#[derive(Component)]
struct House;

fn main() -> Result<(), tercio::Error> {
    let game = GamePlugins.build().disable::<CameraPlugin>().disable::<PanelPlugin>().disable::<ToolsPlugin>();
    App::new()
        .add_plugins((DefaultPlugins, TercioPlugins, game))
        .insert_resource(Battlefield::new(Grid::new(64, 44)?).centred())
        .add_systems(Startup, found_town)
        .add_systems(Update, (dress_buildings, build_and_rally))
        .add_observer(gather)
        .add_observer(turn_round)
        .run();
    Ok(())
}

fn found_town(mut commands: Commands) {
    let view = Transform::from_xyz(0.0, 38.0, 32.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((CommandCamera, Camera3d::default(), Tonemapping::None, Msaa::Off, view));
    commands.spawn((DirectionalLight::default(), Transform::default().looking_to(Vec3::new(0.5, -0.8, -0.4), Vec3::Y)));
    let mine = commands.spawn((Obstacle::Circle(3.0), Transform::from_xyz(-18.0, 0.0, -4.0))).id();
    let hall = commands.spawn((Obstacle::Box(Vec2::splat(8.0)), Transform::from_xyz(14.0, 0.0, 0.0))).id();
    commands.insert_resource(Town { mine, hall, gold: 0, rally: Vec2::new(0.0, 13.0) });
    commands.spawn_batch((-8..8).map(|x| (Unit::default(), Transform::from_xyz(x as f32, 0.0, 6.0))));
}

/// Every other click keeps its usual meaning.
fn gather(mut order: On<PlayerOrder>, town: Res<Town>) {
    if order.clicked == Some(town.mine) {
        order.kind = OrderKind::Task(Approach::to(town.mine).into());
    }
}

fn turn_round(
    event: On<InRange>,
    query: UnitQuery,
    mut town: ResMut<Town>,
    mut queue: ResMut<CommandQueue>,
    mut commands: Commands,
) {
    let Some(reached) = query.target(event.entity).filter(|&target| target == town.mine || target == town.hall) else {
        return;
    };
    let is_at_hall = reached == town.hall;
    queue.send(UnitCommand::order(event.entity, Approach::to(if is_at_hall { town.mine } else { town.hall })));
    town.gold += u32::from(is_at_hall);
    if town.gold >= LOADS_PER_RECRUIT {
        town.gold -= LOADS_PER_RECRUIT;
        let recruit = commands.spawn((Unit::default(), Transform::from_translation(HALL_DOOR))).id();
        queue.send(UnitCommand::order(recruit, UnitMove::to(town.rally)));
    }
}

fn build_and_rally(
    keys: Res<ButtonInput<KeyCode>>,
    (window, camera): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    houses: Query<(Entity, &Transform), With<House>>,
    query: UnitQuery,
    mut town: ResMut<Town>,
    mut commands: Commands,
) {
    let ray = window.cursor_position().and_then(|pointer| camera.0.viewport_to_world(camera.1, pointer).ok());
    let ground = ray.and_then(|ray| ray.plane_intersection_point(Vec3::ZERO, InfinitePlane3d::new(Vec3::Y)));
    let Some(point) = ground else { return };
    if keys.just_pressed(KeyCode::KeyR) {
        town.rally = point.xz();
    }
    if keys.just_pressed(KeyCode::KeyB) {
        let site = Transform::from_translation(point).with_rotation(Quat::from_rotation_y(1.0));
        match houses.iter().find(|(_, house)| house.translation.distance(point) < HOUSE.y) {
            Some((house, _)) => commands.entity(house).despawn(),
            None if query.fits(Obstacle::Box(HOUSE), &site) => _ = commands.spawn((House, Obstacle::Box(HOUSE), site)),
            None => info!("a house does not fit there"),
        }
    }
}

fn dress_buildings(
    buildings: Query<(Entity, &Obstacle), Added<Obstacle>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    for (entity, obstacle) in &buildings {
        let (mesh, color) = match *obstacle {
            Obstacle::Box(size) => (meshes.add(Cuboid::new(size.x, 5.0, size.y)), Color::srgb(0.5, 0.25, 0.18)),
            _ => (meshes.add(Sphere::new(3.0)), Color::srgb(0.55, 0.42, 0.08)),
        };
        commands.entity(entity).insert((Mesh3d(mesh), MeshMaterial3d(materials.add(color))));
    }
}
