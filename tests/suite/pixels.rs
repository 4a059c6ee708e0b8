//! What reaches a real window. A process can open only one, so this is one test:
//! `xvfb-run cargo test --release --test suite -- --ignored pixels`.

use std::sync::mpsc;

use base64::prelude::*;
use bevy::camera::{Exposure, ScalingMode};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::input::ButtonState;
use bevy::input::mouse::MouseButtonInput;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::{PrimaryWindow, WindowEvent, WindowResolution};
use bevy::winit::WinitPlugin;
use serde_json::json;
use tercio::game::{UnitFigure, UnitModel, UnitsPlugin};
use tercio::prelude::*;

const WINDOW: UVec2 = UVec2::new(480, 240);
const PIXELS_PER_METRE: f32 = 30.0;
/// The unit stands this far west of the middle, and its twin as far east. Both are balls of this radius.
const APART: f32 = 4.0;
const BALL: f32 = 1.5;
const COLOR: [f32; 4] = [0.7, 0.45, 0.3, 1.0];
const ROUGHNESS: f32 = 0.45;
/// Bevy's shaders load in the first frames, and a change takes a few to show.
const WARM_UP_FRAMES: u32 = 25;
const STEP_FRAMES: u32 = 8;

/// The brightness of the unit's side of the picture and of its twin's, and how many units a click has selected.
#[derive(Debug, Clone, Copy)]
struct Seen {
    balls: [f32; 2],
    shadows: [f32; 2],
    selected: usize,
}

type Step = fn(&mut World);

const STEPS: [Step; 6] = [
    |world| _ = world.spawn(sun(Vec3::new(0.0, -0.6, 0.8), 3000.0)),
    |world| {
        put_out(world);
        let lamp = PointLight { color: Color::srgb(0.4, 0.7, 1.0), intensity: 4e6, range: 40.0, ..default() };
        world.spawn((PointLight { shadow_maps_enabled: true, ..lamp }, Transform::from_xyz(0.0, 8.0, 5.0)));
    },
    |world| {
        let fog = DistanceFog { color: Color::WHITE, falloff: FogFalloff::Exponential { density: 0.02 }, ..default() };
        camera(world).insert((fog, Exposure { ev100: 8.7 }, Tonemapping::AcesFitted));
    },
    |world| {
        put_out(world);
        camera(world).remove::<DistanceFog>();
        world.spawn(sun(Vec3::new(0.0, -0.6, -0.8), 3000.0));
    },
    // A roof behind the camera's back shades them both.
    |world| {
        let roof = (Mesh3d(world.add_asset(Cuboid::new(30.0, 0.1, 12.0))), paint(world));
        world.spawn((roof, Transform::from_xyz(0.0, 10.5, 12.0 + BALL).with_scale(Vec3::new(1.0, 1.0, 0.5))));
    },
    |world| {
        let unit = world.query_filtered::<Entity, With<Unit>>().single(world).unwrap();
        world.entity_mut(unit).insert(Visibility::Hidden);
    },
];

#[test]
#[ignore = "it needs a display"]
fn a_unit_is_lit_like_its_twin_and_a_hidden_one_is_neither_drawn_nor_clicked() {
    let seen = play();
    for Seen { balls: [unit, twin], shadows, selected } in &seen[..5] {
        assert!((unit - twin).abs() < 0.03 * twin + 1.0 && *selected == 1, "{seen:#?}");
        assert!((shadows[0] - shadows[1]).abs() < 0.05 * shadows[1] + 1.0, "{seen:#?}");
    }
    for pair in seen[..5].windows(2) {
        assert!((pair[0].balls[0] - pair[1].balls[0]).abs() > 10.0, "each step must show: {seen:#?}");
    }
    assert!(seen[0].shadows[0] < 0.6 * seen[3].shadows[0], "only the first sun casts towards the camera: {seen:#?}");
    assert!(seen[5].selected == 0 && seen[5].balls[0] == 0.0 && seen[5].balls[1] > 0.0, "{seen:#?}");
}

fn play() -> Vec<Seen> {
    let window = Window { resolution: WindowResolution::from(WINDOW).with_scale_factor_override(1.0), ..default() };
    let bevy = DefaultPlugins
        .set(WinitPlugin { run_on_any_thread: true })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .set(WindowPlugin { primary_window: Some(window), ..default() });
    let (sender, receiver) = mpsc::channel();
    let mut app = App::new();
    app.add_plugins((bevy, TercioPlugins, UnitsPlugin::default(), SelectionPlugin));
    app.insert_resource(Battlefield::new(Grid::new(40, 40).unwrap()).centred())
        .insert_resource(ClearColor(Color::BLACK));
    app.add_systems(Startup, set_the_scene).add_systems(PreUpdate, move |world: &mut World, mut frames: Local<u32>| {
        *frames += 1;
        let Some(frame) = frames.checked_sub(WARM_UP_FRAMES) else { return };
        let sender = sender.clone();
        match (STEPS.get((frame / STEP_FRAMES) as usize), frame % STEP_FRAMES) {
            (Some(step), 0) => step(world),
            (Some(_), 2) => click(world, pixel_of(Vec3::new(-APART, BALL, 0.0))),
            (Some(_), 5) => {
                let selected = world.resource::<Selection>().units().len();
                world.resource_mut::<Selection>().set([]);
                world.write_message(WindowEvent::from(CursorLeft { window: primary_window(world) }));
                let look = move |shot: On<ScreenshotCaptured>| sender.send(look_at(&shot.image, selected)).unwrap();
                world.spawn(Screenshot::primary_window()).observe(look);
            }
            (None, 5) => _ = world.write_message(AppExit::Success),
            _ => {}
        }
    });
    app.run();
    receiver.try_iter().collect()
}

fn eye() -> Transform {
    Transform::from_xyz(0.0, BALL + 8.0, 24.0).looking_at(Vec3::Y * BALL, Vec3::Y)
}

fn pixel_of(point: Vec3) -> Vec2 {
    let in_view = eye().compute_affine().inverse().transform_point3(point);
    WINDOW.as_vec2() / 2.0 + PIXELS_PER_METRE * Vec2::new(in_view.x, -in_view.y)
}

fn set_the_scene(world: &mut World) {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: WINDOW.y as f32 / PIXELS_PER_METRE };
    let lens = Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() });
    world.spawn((CommandCamera, Camera3d::default(), lens, eye(), Tonemapping::None, Msaa::Off));
    let ball = Sphere::new(BALL).mesh().uv(32, 18);
    let figure = UnitFigure(world.add_asset(model_of(&ball)));
    // A model is scaled to be three radii wide.
    world.spawn((Unit::default().with_radius(BALL / 1.5), figure, Transform::from_xyz(-APART, 0.0, 0.0)));
    let twin = (Mesh3d(world.add_asset(ball)), paint(world));
    world.spawn((twin, Transform::from_xyz(APART, BALL, 0.0)));
    // The floor ends just behind them, so that their upper halves stand against nothing.
    let floor = (Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, Vec2::new(10.0, 4.0)))), paint(world));
    world.spawn((floor, Transform::from_xyz(0.0, 0.0, 3.0)));
}

fn paint(world: &mut World) -> MeshMaterial3d<StandardMaterial> {
    let base_color = LinearRgba::from_f32_array(COLOR).into();
    MeshMaterial3d(world.add_asset(StandardMaterial { base_color, perceptual_roughness: ROUGHNESS, ..default() }))
}

/// By way of a glTF file, as a game's would come.
fn model_of(mesh: &Mesh) -> UnitModel {
    let mesh = mesh.clone().with_duplicated_vertices();
    let bytes = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL].map(|id| mesh.attribute(id).unwrap().get_bytes());
    let accessor = |offset: usize| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": mesh.count_vertices(), "type": "VEC3" });
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes.concat()));
    let surface = json!({ "baseColorFactor": COLOR, "metallicFactor": 0, "roughnessFactor": ROUGHNESS });
    let file = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": surface }],
        "accessors": [accessor(0), accessor(bytes[0].len())],
        "bufferViews": [{ "buffer": 0, "byteLength": 2 * bytes[0].len() }],
        "buffers": [{ "byteLength": 2 * bytes[0].len(), "uri": uri }],
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ball.gltf"), file.to_string()).unwrap();
    UnitModel::load(folder.path().join("ball.gltf")).unwrap()
}

fn sun(way: Vec3, illuminance: f32) -> impl Bundle {
    (
        DirectionalLight { illuminance, shadow_maps_enabled: true, ..default() },
        Transform::IDENTITY.looking_to(way, Vec3::Y),
    )
}

fn put_out(world: &mut World) {
    let light = world.query_filtered::<Entity, Or<(With<DirectionalLight>, With<PointLight>)>>().single(world).unwrap();
    world.despawn(light);
}

fn camera(world: &mut World) -> EntityWorldMut<'_> {
    let camera = world.query_filtered::<Entity, With<CommandCamera>>().single(world).unwrap();
    world.entity_mut(camera)
}

fn primary_window(world: &World) -> Entity {
    world.try_query_filtered::<Entity, With<PrimaryWindow>>().unwrap().single(world).unwrap()
}

fn click(world: &mut World, position: Vec2) {
    let window = primary_window(world);
    world.write_message(WindowEvent::from(CursorMoved { window, position, delta: None }));
    for state in [ButtonState::Pressed, ButtonState::Released] {
        world.write_message(WindowEvent::from(MouseButtonInput { button: MouseButton::Left, state, window }));
    }
}

fn look_at(image: &Image, selected: usize) -> Seen {
    let picture = image.clone().try_into_dynamic().unwrap().into_luma8();
    let brightness = |point: Vec3, size: IVec2| {
        let corner = pixel_of(point).as_ivec2() - size / 2;
        let pixels = CellRect { min: corner, max: corner + size }.cells();
        pixels.map(|at| f32::from(picture[(at.x as u32, at.y as u32)][0])).sum::<f32>() / size.element_product() as f32
    };
    Seen {
        balls: [-APART, APART].map(|x| brightness(Vec3::new(x, 1.25 * BALL, 0.0), IVec2::new(56, 36))),
        shadows: [-APART, APART].map(|x| brightness(Vec3::new(x, 0.0, 3.3), IVec2::new(30, 8))),
        selected,
    }
}
