//! Frame times beside Bevy's stock ways of drawing units: `cargo bench --bench drawing`. It needs a display.
//!
//! A process can open only one event loop, so each contestant is a process of its own.

use std::process::Command;
use std::time::{Duration, Instant};

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::world_serialization::WorldAssetRoot;
use tercio::game::{UnitClip, UnitFigure, UnitModel, UnitsPlugin};
use tercio::prelude::*;
use tercio::sim::StageTimes;

const SOLDIER: &str = "models/soldier.glb";
const ANIMATED: usize = 2000;
const CAPSULES: usize = 1000;
const WARM_FRAMES: u32 = 6;
const TIMED_FRAMES: u32 = 10;

/// Runs a program, and reads `frame_ms` and `adapter` from its last line.
fn frame_ms(command: &mut Command) -> (f64, f64, String) {
    let output = command.output().expect("the program starts");
    let last_line = String::from_utf8_lossy(&output.stdout).lines().last().unwrap_or_default().to_owned();
    let report: serde_json::Value =
        serde_json::from_str(&last_line).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let figure = |key: &str| report["frame_ms"][key].as_f64().unwrap_or(f64::NAN);
    (figure("mean"), figure("main"), report["adapter"].as_str().unwrap_or_default().into())
}

/// What is drawn in the lit scene.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Crowd {
    Figures,
    Players,
    Capsules,
}

const CROWDS: [Crowd; 3] = [Crowd::Figures, Crowd::Players, Crowd::Capsules];

fn main() {
    let is_asked = |crowd: &Crowd| std::env::args().any(|argument| argument == format!("{crowd:?}"));
    if let Some(crowd) = CROWDS.into_iter().find(is_asked) {
        return run_lit_scene(crowd);
    }
    let demo = |units: usize| {
        let arguments = ["play", "--json", "--seconds", "7", "--quality", "low", "--units", &units.to_string()];
        frame_ms(Command::new(env!("CARGO_BIN_EXE_tercio")).args(arguments))
    };
    let own_path = std::env::current_exe().expect("the benchmark has a path");
    let demos = [CAPSULES, ANIMATED, 10_000, 100_000]
        .map(|units| (format!("the demo, lowest detail, {units} units"), demo(units)));
    let [figures, players, capsules] = CROWDS.map(|crowd| frame_ms(Command::new(&own_path).arg(format!("{crowd:?}"))));
    let lit = [
        (format!("lit, {ANIMATED} of our units"), figures.clone()),
        (format!("lit, {ANIMATED} soldiers under AnimationPlayer"), players.clone()),
        (format!("lit, {CAPSULES} capsules in StandardMaterial"), capsules.clone()),
    ];
    println!("{:<44}{:>10}{:>16}", "at 1280 x 720", "frame, ms", "main world, ms");
    demos.iter().chain(&lit).for_each(|(name, (frame, main, _))| println!("{name:<44}{frame:>10.1}{main:>16.2}"));
    let (_, (smallest_demo, _, adapter)) = &demos[0];
    println!(
        "\nOn {adapter}, in the lit scene, our units draw {:.1} times as fast as under AnimationPlayer,",
        players.0 / figures.0
    );
    println!("and their main world is {:.1} times as fast.", players.1 / figures.1);
    println!("The demo of {CAPSULES} units draws {:.1} times as fast as the capsules.", capsules.0 / smallest_demo);
}

#[derive(Resource, Default)]
struct Frames {
    count: u32,
    first: Option<Instant>,
    began: Option<Instant>,
    main: Duration,
    /// How long all ticks had taken at the last frame.
    ticking: Duration,
}

#[derive(Resource)]
struct Run(Handle<AnimationGraph>, AnimationNodeIndex);

fn run_lit_scene(crowd: Crowd) {
    let assets = AssetPlugin { file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/assets").into(), ..default() };
    // Until its pipelines are compiled Bevy draws nothing, very quickly.
    let render = bevy::render::RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    // As in our own runs on a software adapter, the main world's time is not mixed with the renderer's.
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(assets).set(render).disable::<PipelinedRenderingPlugin>())
        .init_resource::<Frames>();
    if crowd == Crowd::Figures {
        app.add_plugins((TercioPlugins, UnitsPlugin::default()));
        app.insert_resource(Battlefield::new(Grid::new(100, 100).expect("the size is within the limits")).centred());
    }
    app.add_systems(Startup, move |world: &mut World| spawn(world, crowd)).add_systems(Update, start_running);
    app.add_systems(First, |mut frames: ResMut<Frames>| frames.began = Some(Instant::now()));
    app.add_systems(Last, move |world: &mut World| end_frame(world, crowd));
    app.run();
}

/// The main world's time leaves out the ticks, since the peers have no simulation.
fn end_frame(world: &mut World, crowd: Crowd) {
    let is_loaded = match crowd {
        Crowd::Figures => !world.resource::<Assets<UnitModel>>().is_empty(),
        Crowd::Players => world.query::<&AnimationGraphHandle>().iter(world).len() == ANIMATED,
        Crowd::Capsules => true,
    };
    let ticking = world.get_resource::<StageTimes>().map_or(Duration::ZERO, |times| times.ticking);
    let mut frames = world.resource_mut::<Frames>();
    let ticks = ticking - std::mem::replace(&mut frames.ticking, ticking);
    frames.count += u32::from(is_loaded);
    if frames.count <= WARM_FRAMES {
        frames.first = Some(Instant::now());
        return;
    }
    frames.main = frames.main + frames.began.map_or(Duration::ZERO, |began| began.elapsed()).saturating_sub(ticks);
    if frames.count == WARM_FRAMES + TIMED_FRAMES {
        let whole = frames.first.map_or(Duration::ZERO, |first| first.elapsed());
        let [mean, main] = [whole, frames.main].map(|total| (total / TIMED_FRAMES).as_secs_f64() * 1e3);
        println!("{}", serde_json::json!({ "frame_ms": { "mean": mean, "main": main } }));
        world.write_message(AppExit::Success);
    }
}

/// A ground in `StandardMaterial`, a sun with shadows, fog, and a block of soldiers who run on the spot.
fn spawn(world: &mut World, crowd: Crowd) {
    let eye = Transform::from_xyz(0.0, 75.0, 50.0).looking_at(Vec3::ZERO, Vec3::Y);
    let fog = DistanceFog { falloff: FogFalloff::Linear { start: 60.0, end: 400.0 }, ..default() };
    world.spawn((Camera3d::default(), CommandCamera, eye, fog, Msaa::Off, Tonemapping::AcesFitted));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    let cascade = CascadeShadowConfigBuilder { num_cascades: 1, ..default() }.build();
    world.spawn((sun, cascade, Transform::IDENTITY.looking_to(Vec3::new(0.5, -0.8, -0.4), Vec3::Y)));
    let paint = |world: &mut World, color: Color| MeshMaterial3d::<StandardMaterial>(world.add_asset(color));
    let ground =
        (Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(200.0)))), paint(world, Color::srgb(0.3, 0.5, 0.2)));
    world.spawn(ground);
    let place = |index: usize, y: f32| {
        Transform::from_xyz((index % 50) as f32 * 1.2 - 30.0, y, (index / 50) as f32 * 1.2 - 20.0)
    };
    match crowd {
        Crowd::Figures => {
            let looks = (UnitFigure(world.load_asset(SOLDIER)), UnitClip::looping("Run"));
            world.spawn_batch((0..ANIMATED).map(|index| (Unit::default(), looks.clone(), place(index, 0.0))));
        }
        Crowd::Players => {
            let clip = world.load_asset(GltfAssetLabel::Animation(2).from_asset(SOLDIER));
            let (graph, clip) = AnimationGraph::from_clip(clip);
            let run = Run(world.add_asset(graph), clip);
            world.insert_resource(run);
            let soldier = world.load_asset(GltfAssetLabel::Scene(0).from_asset(SOLDIER));
            world.spawn_batch((0..ANIMATED).map(|index| (WorldAssetRoot(soldier.clone()), place(index, 0.0))));
        }
        Crowd::Capsules => {
            let capsule = Mesh3d(world.add_asset(Capsule3d::new(0.4, 1.0).mesh().latitudes(8).longitudes(12).build()));
            let blue = paint(world, Color::srgb(0.2, 0.4, 0.9));
            world.spawn_batch((0..CAPSULES).map(|index| (capsule.clone(), blue.clone(), place(index, 0.9))));
        }
    }
}

fn start_running(
    mut players: Query<(Entity, &mut AnimationPlayer), Added<AnimationPlayer>>,
    run: Option<Res<Run>>,
    mut commands: Commands,
) {
    for ((entity, mut player), run) in players.iter_mut().zip(run.iter().cycle()) {
        player.play(run.1).repeat();
        commands.entity(entity).insert(AnimationGraphHandle(run.0.clone()));
    }
}
