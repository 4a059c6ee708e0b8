//! The stand-alone game: which plugins it runs, and how Bevy is tuned for it.

mod ending;
mod frames;
mod probe;

use std::path::{Path, PathBuf};

use bevy::app::{PluginGroupBuilder, TaskPoolThreadAssignmentPolicy, TerminalCtrlCHandlerPlugin};
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::gizmos::GizmoPlugin;
use bevy::light::LightPlugin;
use bevy::log::{Level, LogPlugin};
use bevy::pbr::PbrPlugin;
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::window::{ExitCondition, WindowResolution};
use bevy_rapier3d::prelude::{Collider, PhysicsSet, RigidBody};

use ending::Report;
pub(crate) use probe::{Adapter, probe};
use tercio::battle::BattlePlugin;
use tercio::engine::seconds_of;
use tercio::error::{Context, Result};
use tercio::game::{GamePlugins, Quality, Sandbox, UnitModel, UnitsPlugin};
use tercio::scenario::{Reading, Scenario, ScriptPlugin};
use tercio::sim::{Clock, TercioPlugins, Workers};

#[derive(Default)]
pub(crate) struct Options {
    pub model: Option<UnitModel>,
    /// What the player has said that a picture stands for.
    pub reading: Option<Reading>,
    pub record: Option<PathBuf>,
    pub screenshot: Option<PathBuf>,
    pub film: Option<PathBuf>,
    pub ticks: Option<u32>,
    pub threads: Option<usize>,
    pub quality: Option<Quality>,
    #[cfg(feature = "network")]
    pub seat: Option<tercio::network::Seat>,
}

/// Plays until the window is closed, the process is interrupted or the last tick has run.
pub(crate) fn play(scenario: Scenario, source: &Path, options: Options, adapter: Adapter) -> Result<Report> {
    let units = options.model.map_or_else(UnitsPlugin::default, UnitsPlugin::with_model);
    let mut sandbox = Sandbox::default();
    sandbox.quality = options.quality;
    let is_lean = adapter.is_software && sandbox.chosen_quality().unwrap_or(adapter.quality) == Quality::Low;
    let mut app = App::new();
    app.add_plugins((
        bevy_plugins(&adapter, is_lean),
        TercioPlugins,
        BattlePlugin,
        ScriptPlugin,
        GamePlugins.set(units),
    ))
    .insert_resource(Workers::new(options.threads)?);
    app.insert_resource(adapter.quality);
    app.world_mut().resource_mut::<Clock>().set_limit(options.ticks);
    sandbox.record = options.record;
    sandbox.film = options.film.map(|path| (path, options.ticks.map(|ticks| seconds_of(ticks) as f32)));
    sandbox.guessed_from = options.reading.is_none().then(|| source.into());
    #[cfg(feature = "network")]
    let sandbox = sandbox.with_seat(options.seat);
    sandbox.install(&mut app, scenario).in_file(source)?;
    let outcome = ending::install(&mut app, options.screenshot, adapter.name)?;
    app.add_plugins(frames::FramesPlugin);
    app.configure_sets(
        PostUpdate,
        (PhysicsSet::SyncBackend, PhysicsSet::StepSimulation, PhysicsSet::Writeback).run_if(physics_has_work),
    );
    // These systems are many and small. Handing them to other threads takes longer than running them.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app.run();
    outcome.take()
}

fn bevy_plugins(adapter: &Adapter, is_lean: bool) -> PluginGroupBuilder {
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
        .set(PbrPlugin { gltf_enable_standard_materials: false, ..default() })
        .disable::<TerminalCtrlCHandlerPlugin>()
        .disable::<bevy::gizmos_render::GizmoRenderPlugin>()
        .disable::<bevy::gltf::GltfPlugin>()
        .disable::<bevy::animation::AnimationPlugin>();
    // Bevy's lighting costs a software adapter time in every frame, even when nothing uses it.
    let bevy =
        if is_lean { bevy.disable::<PbrPlugin>().disable::<LightPlugin>().disable::<GizmoPlugin>() } else { bevy };
    // Without a GPU the same cores would run both halves of a frame, so overlapping them only adds lag.
    if adapter.is_software { bevy.disable::<PipelinedRenderingPlugin>() } else { bevy }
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
