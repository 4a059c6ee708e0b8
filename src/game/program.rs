//! The stand-alone game: its window, its frame statistics, and an orderly end.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use bevy::app::{TaskPoolThreadAssignmentPolicy, TerminalCtrlCHandlerPlugin};
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::{ExitCondition, WindowCloseRequested, WindowResolution};
use bevy_rapier3d::prelude::{Collider, PhysicsSet, RigidBody};
use serde::Serialize;

use super::session::Session;
use super::settings::{self, Folders};
use super::{Adapter, GamePlugins, Quality, UnitModel, UnitsPlugin};
use crate::files::{Context, Error, Result, encode_png, write_whole};
use crate::scenario::{Scenario, ScriptPlugin, Summary};
use crate::sim::{Clock, StageTimes, TercioPlugins, Workers};

/// The first frames compile shaders. They are left out of the figures, and nothing ends before they are over.
const WARM_UP_FRAMES: u32 = 5;
const MAX_SCREENSHOT_FRAMES: u32 = 120;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
pub(crate) struct Options {
    pub model: Option<UnitModel>,
    pub record: Option<PathBuf>,
    pub screenshot: Option<PathBuf>,
    pub last_tick: Option<u32>,
    pub threads: Option<usize>,
    pub quality: Option<Quality>,
}

#[derive(Serialize)]
pub(crate) struct Report {
    #[serde(flatten)]
    pub summary: Summary,
    pub frames: u32,
    pub frame_ms: FrameMillis,
    pub adapter: String,
}

#[derive(Serialize)]
pub(crate) struct FrameMillis {
    /// From one frame to the next.
    pub mean: f64,
    /// The main world's schedules, less the ticks.
    pub main: f64,
}

#[derive(Resource, Default)]
struct Frames {
    count: u32,
    /// When this frame began, and how long all ticks had taken by then.
    began: Option<(Instant, Duration)>,
    whole: Duration,
    main: Duration,
}

#[derive(Resource)]
struct Ending {
    screenshot: Option<PathBuf>,
    adapter: String,
    outcome: mpsc::Sender<Result<Report>>,
    /// Set once the game has stopped.
    frames_waited: Option<u32>,
    screenshot_pending: bool,
}

/// Plays until the window is closed, the process is interrupted or the last tick has run.
pub(crate) fn play(scenario: Scenario, source: &Path, options: Options, adapter: Adapter) -> Result<Report> {
    let window = Window { title: "Tercio".into(), resolution: WindowResolution::new(1280, 720), ..default() };
    // Rayon does the heavy work, so Bevy's compute pool is kept small and the two do not fight over the cores.
    let compute = TaskPoolThreadAssignmentPolicy {
        min_threads: 1,
        max_threads: 4,
        percent: 0.25,
        on_thread_spawn: None,
        on_thread_destroy: None,
    };
    let bevy = DefaultPlugins
        .set(WindowPlugin {
            primary_window: Some(window),
            exit_condition: ExitCondition::DontExit,
            close_when_requested: false,
            ..default()
        })
        .set(TaskPoolPlugin { task_pool_options: TaskPoolOptions { compute, ..default() } })
        .set(LogPlugin { level: Level::ERROR, filter: String::new(), ..default() })
        .disable::<TerminalCtrlCHandlerPlugin>()
        // Tercio draws with its own pass, and these would cost a software adapter time in every frame.
        .disable::<bevy::pbr::PbrPlugin>()
        .disable::<bevy::light::LightPlugin>()
        .disable::<bevy::gizmos::GizmoPlugin>()
        .disable::<bevy::gizmos_render::GizmoRenderPlugin>()
        .disable::<bevy::gltf::GltfPlugin>()
        .disable::<bevy::animation::AnimationPlugin>();
    // Without a GPU the same cores would run both halves of a frame, so overlapping them only adds lag.
    let bevy = if adapter.is_software { bevy.disable::<PipelinedRenderingPlugin>() } else { bevy };
    let units = options.model.map_or_else(UnitsPlugin::default, UnitsPlugin::with_model);
    let mut app = App::new();
    app.add_plugins((bevy, TercioPlugins, ScriptPlugin, GamePlugins.set(units)))
        .insert_resource(Workers::new(options.threads)?);
    app.insert_resource(if adapter.is_software { Quality::Low } else { Quality::High });
    settings::install(&mut app, Folders::usual(), options.quality);
    Session::install(&mut app, scenario, options.record.as_deref()).in_file(source)?;
    app.world_mut().resource_mut::<Clock>().last_tick = options.last_tick.unwrap_or(u32::MAX);

    let (outcome, outcomes) = mpsc::channel();
    let ending = Ending {
        screenshot: options.screenshot,
        adapter: adapter.name,
        outcome,
        frames_waited: None,
        screenshot_pending: false,
    };
    app.insert_resource(ending).init_resource::<Frames>();
    app.add_systems(First, begin_frame)
        .add_systems(PostUpdate, (super::draw::apply_quality, end_when_asked))
        .add_systems(Last, end_frame);
    app.configure_sets(
        PostUpdate,
        (PhysicsSet::SyncBackend, PhysicsSet::StepSimulation, PhysicsSet::Writeback).run_if(physics_has_work),
    );
    // These systems are many and small. Handing them to other threads takes longer than running them.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    // A second Ctrl-C ends a game that no longer draws.
    let interrupt = || _ = INTERRUPTED.swap(true, Ordering::Relaxed).then(|| std::process::exit(130));
    ctrlc::set_handler(interrupt).within("cannot watch for Ctrl-C")?;
    app.run();
    let mut outcomes: Vec<_> = outcomes.try_iter().collect();
    outcomes.sort_by_key(Result::is_ok);
    outcomes.into_iter().next().unwrap_or(Err(Error::new("the window closed unexpectedly")))
}

/// Rapier only moves rubble here, so it can rest unless there is some or a collider has just come or gone.
fn physics_has_work(
    work: Query<(), Or<(With<RigidBody>, Added<Collider>)>>,
    mut removed: RemovedComponents<Collider>,
    mut frames_left: Local<u8>,
) -> bool {
    *frames_left = if removed.read().count() > 0 || !work.is_empty() { 3 } else { frames_left.saturating_sub(1) };
    *frames_left > 0
}

fn begin_frame(times: Res<StageTimes>, mut frames: ResMut<Frames>) {
    let previous = frames.began.replace((Instant::now(), times.ticking));
    if let Some((began, _)) = previous.filter(|_| frames.count > WARM_UP_FRAMES) {
        frames.whole += began.elapsed();
    }
}

fn end_frame(times: Res<StageTimes>, mut frames: ResMut<Frames>) {
    frames.count += 1;
    if let Some((began, ticking)) = frames.began.filter(|_| frames.count > WARM_UP_FRAMES) {
        frames.main += began.elapsed().saturating_sub(times.ticking - ticking);
    }
}

fn end_when_asked(world: &mut World) {
    let clock = world.resource::<Clock>();
    let out_of_time = clock.tick() >= clock.last_tick;
    if !world.resource::<Messages<WindowCloseRequested>>().is_empty() {
        INTERRUPTED.store(true, Ordering::Relaxed);
    }
    if !(out_of_time || INTERRUPTED.load(Ordering::Relaxed)) || world.resource::<Frames>().count <= WARM_UP_FRAMES {
        return;
    }
    world.resource_scope(|world, mut ending: Mut<Ending>| {
        if ending.frames_waited.is_none() {
            let mut clock = world.resource_mut::<Clock>();
            clock.last_tick = clock.tick();
            if let Some(path) = ending.screenshot.take() {
                ending.screenshot_pending = true;
                world.spawn(Screenshot::primary_window()).observe(
                    move |shot: On<ScreenshotCaptured>, mut ending: ResMut<Ending>| {
                        let picture = shot.image.clone().try_into_dynamic().in_file(&path);
                        if let Err(error) = picture.and_then(|picture| {
                            write_whole(&path, |out| out.write_all(&encode_png(picture.into_rgb8())))
                        }) {
                            _ = ending.outcome.send(Err(error));
                        }
                        ending.screenshot_pending = false;
                    },
                );
            }
        }
        let waited = ending.frames_waited.map_or(0, |frames| frames + 1);
        ending.frames_waited = Some(waited);
        if ending.screenshot_pending && waited < MAX_SCREENSHOT_FRAMES {
            return;
        }
        let concluded = Session::conclude(world).and(if ending.screenshot_pending {
            Err(Error::new("the window gave no screenshot"))
        } else {
            Ok(())
        });
        let frames = world.resource::<Frames>();
        let mean = |total: Duration| total.as_secs_f64() * 1e3 / f64::from(frames.count - WARM_UP_FRAMES);
        let frame_ms = FrameMillis { mean: mean(frames.whole), main: mean(frames.main) };
        let report =
            Report { summary: Summary::of(world), frames: frames.count, frame_ms, adapter: ending.adapter.clone() };
        _ = ending.outcome.send(concluded.map(|()| report));
        world.write_message(AppExit::Success);
    });
}
