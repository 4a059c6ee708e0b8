//! Frame times beside Bevy's stock ways of drawing units: `cargo bench --bench drawing`. It needs a display.
//!
//! A process can open only one event loop, so each contestant is a process of its own.

use std::process::Command;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::world_serialization::WorldAssetRoot;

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

fn main() {
    if let Some(peer) = std::env::args().find(|argument| argument == "capsules" || argument == "players") {
        return run_peer(peer == "players");
    }
    let ours = |units: usize| {
        frame_ms(Command::new(env!("CARGO_BIN_EXE_tercio")).args([
            "play",
            "--json",
            "--seconds",
            "7",
            "--units",
            &units.to_string(),
        ]))
    };
    let peer =
        |name: &str| frame_ms(Command::new(std::env::current_exe().expect("the benchmark has a path")).arg(name));
    println!("{:<44}{:>10}{:>16}", "at 1280 x 720", "frame, ms", "main world, ms");
    let results = [CAPSULES, ANIMATED, 10_000, 100_000].map(|units| (format!("Tercio, {units} units"), ours(units)));
    let peers = [
        (format!("{CAPSULES} capsules in StandardMaterial"), peer("capsules")),
        (format!("{ANIMATED} soldiers under AnimationPlayer"), peer("players")),
    ];
    results.iter().chain(&peers).for_each(|(name, (frame, main, _))| println!("{name:<44}{frame:>10.1}{main:>16.2}"));
    println!(
        "\nOn {}: a frame is {:.1} times as fast as the capsules',",
        results[0].1.2,
        peers[0].1.0 / results[0].1.0
    );
    println!("and the main world {:.1} times as fast as AnimationPlayer's.", peers[1].1.1 / results[1].1.1);
}

#[derive(Resource, Default)]
struct Frames {
    count: u32,
    first: Option<Instant>,
    began: Option<Instant>,
    main: Duration,
}

#[derive(Resource)]
struct Run(Handle<AnimationGraph>, AnimationNodeIndex);

fn run_peer(animated: bool) {
    let assets = AssetPlugin { file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/assets").into(), ..default() };
    // Until its pipelines are compiled Bevy draws nothing, very quickly.
    let render = bevy::render::RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    // As in our own runs on a software adapter, the main world's time is not mixed with the renderer's.
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(assets).set(render).disable::<PipelinedRenderingPlugin>())
        .init_resource::<Frames>();
    app.add_systems(Startup, move |world: &mut World| spawn(world, animated)).add_systems(Update, start_running);
    app.add_systems(First, |mut frames: ResMut<Frames>| frames.began = Some(Instant::now()));
    app.add_systems(
        Last,
        move |mut frames: ResMut<Frames>, players: Query<&AnimationGraphHandle>, mut exit: MessageWriter<AppExit>| {
            frames.count += u32::from(!animated || players.iter().len() == ANIMATED);
            if frames.count <= WARM_FRAMES {
                frames.first = Some(Instant::now());
                return;
            }
            frames.main = frames.main + frames.began.map_or(Duration::ZERO, |began| began.elapsed());
            if frames.count == WARM_FRAMES + TIMED_FRAMES {
                let [mean, main] = [frames.first.map_or(Duration::ZERO, |first| first.elapsed()), frames.main]
                    .map(|total| (total / TIMED_FRAMES).as_secs_f64() * 1e3);
                println!("{}", serde_json::json!({ "frame_ms": { "mean": mean, "main": main } }));
                exit.write(AppExit::Success);
            }
        },
    );
    app.run();
}

fn spawn(world: &mut World, animated: bool) {
    let camera = Transform::from_xyz(0.0, 75.0, 50.0).looking_at(Vec3::ZERO, Vec3::Y);
    world.spawn((Camera3d::default(), camera, Msaa::Off, bevy::core_pipeline::tonemapping::Tonemapping::None));
    world.spawn((DirectionalLight::default(), Transform::default().looking_to(Vec3::new(0.5, -0.8, -0.4), Vec3::Y)));
    let [ground, capsule] = [
        Mesh::from(Plane3d::new(Vec3::Y, Vec2::splat(200.0))),
        Capsule3d::new(0.4, 1.0).mesh().latitudes(8).longitudes(12).build(),
    ]
    .map(|mesh| Mesh3d(world.add_asset(mesh)));
    let [green, blue] = [Color::srgb(0.3, 0.5, 0.2), Color::srgb(0.2, 0.4, 0.9)]
        .map(|color| MeshMaterial3d::<StandardMaterial>(world.add_asset(color)));
    world.spawn((ground, green));
    let place = |i: usize| {
        Transform::from_xyz(
            (i % 50) as f32 * 1.2 - 30.0,
            if animated { 0.0 } else { 0.9 },
            (i / 50) as f32 * 1.2 - 20.0,
        )
    };
    if !animated {
        return drop(world.spawn_batch((0..CAPSULES).map(|i| (capsule.clone(), blue.clone(), place(i)))));
    }
    let (graph, clip) = AnimationGraph::from_clip(world.load_asset(GltfAssetLabel::Animation(2).from_asset(SOLDIER)));
    let (graph, soldier) = (world.add_asset(graph), world.load_asset(GltfAssetLabel::Scene(0).from_asset(SOLDIER)));
    world.insert_resource(Run(graph, clip));
    world.spawn_batch((0..ANIMATED).map(|i| (WorldAssetRoot(soldier.clone()), place(i))));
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
