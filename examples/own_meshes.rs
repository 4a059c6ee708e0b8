//! Your own camera, meshes and input. Tercio only moves the entities. Click to send them there in a ring.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use tercio::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TercioPlugins))
        .add_systems(Startup, build_scene)
        .add_systems(Update, order_on_click)
        .run();
}

fn build_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let middle = Vec3::new(30.0, 0.0, 30.0);
    commands.spawn((
        Camera3d::default(),
        Tonemapping::None,
        Transform::from_xyz(30.0, 35.0, 60.0).looking_at(middle, Vec3::Y),
    ));
    commands.spawn((DirectionalLight::default(), Transform::default().looking_to(Vec3::new(0.4, -1.0, -0.6), Vec3::Y)));
    let (cube, orange) = (meshes.add(Cuboid::from_length(0.6)), materials.add(Color::srgb(0.9, 0.5, 0.1)));
    for i in 0..60 {
        let place = Transform::from_translation(middle + Vec3::new((i % 10) as f32, 0.3, (i / 10) as f32));
        commands.spawn((
            Unit::default().with(Setting::Speed, 6.0),
            place,
            Mesh3d(cube.clone()),
            MeshMaterial3d(orange.clone()),
        ));
    }
}

fn order_on_click(
    mouse: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    units: Query<Entity, With<Unit>>,
    mut queue: ResMut<CommandQueue>,
) {
    let pointer = window.cursor_position().filter(|_| mouse.just_pressed(MouseButton::Left));
    let ray = pointer.and_then(|pointer| camera.0.viewport_to_world(camera.1, pointer).ok());
    if let Some(point) = ray.and_then(|ray| ray.plane_intersection_point(Vec3::ZERO, InfinitePlane3d::new(Vec3::Y))) {
        queue.send(UnitCommand::order(
            units.iter().collect::<Vec<_>>(),
            UnitMove::to(point.xz()).formation(Shape::Ring),
        ));
    }
}
