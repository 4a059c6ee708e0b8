//! The stand-alone game: which plugins it runs, and how Bevy is tuned for it.

use bevy::app::{PluginGroupBuilder, TaskPoolThreadAssignmentPolicy};
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::gizmos::GizmoPlugin;
use bevy::light::LightPlugin;
use bevy::log::{Level, LogPlugin};
use bevy::pbr::PbrPlugin;
use bevy::prelude::*;
use bevy::window::ExitCondition;
use bevy_rapier3d::prelude::{Collider, PhysicsSet, RigidBody};

use tercio::battle::BattlePlugin;
use tercio::game::{GamePlugins, Quality, UnitsPlugin};
use tercio::scenario::ScriptPlugin;
use tercio::sim::TercioPlugins;

#[derive(Debug, Clone)]
pub(crate) struct Adapter {
    #[cfg_attr(target_arch = "wasm32", expect(dead_code))]
    pub name: String,
    pub is_software: bool,
    /// The detail that it can afford.
    pub quality: Quality,
}

/// `quality` is the detail that the player has asked for.
pub(crate) fn new(window: Window, adapter: &Adapter, quality: Option<Quality>, units: UnitsPlugin) -> App {
    let is_lean = adapter.is_software && quality.unwrap_or(adapter.quality) == Quality::Low;
    let mut app = App::new();
    app.add_plugins(bevy_plugins(window, adapter, is_lean));
    app.add_plugins((TercioPlugins, BattlePlugin, ScriptPlugin, GamePlugins.set(units)));
    app.insert_resource(adapter.quality);
    app
}

/// In a browser this returns at once, and the game goes on.
pub(crate) fn run(mut app: App) {
    app.configure_sets(
        PostUpdate,
        (PhysicsSet::SyncBackend, PhysicsSet::StepSimulation, PhysicsSet::Writeback).run_if(physics_has_work),
    );
    // These systems are many and small. Handing them to other threads takes longer than running them.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app.run();
}

fn bevy_plugins(window: Window, adapter: &Adapter, is_lean: bool) -> PluginGroupBuilder {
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
            primary_window: Some(Window { title: "Tercio".into(), ..window }),
            exit_condition: ExitCondition::DontExit,
            close_when_requested: false,
            ..default()
        })
        .set(TaskPoolPlugin { task_pool_options: TaskPoolOptions { compute, ..default() } })
        .set(LogPlugin { level: Level::ERROR, filter: String::new(), ..default() })
        .set(PbrPlugin { gltf_enable_standard_materials: false, ..default() })
        .disable::<bevy::gizmos_render::GizmoRenderPlugin>()
        .disable::<bevy::gltf::GltfPlugin>()
        .disable::<bevy::animation::AnimationPlugin>();
    // Bevy's lighting costs a software adapter time in every frame, even when nothing uses it.
    let bevy =
        if is_lean { bevy.disable::<PbrPlugin>().disable::<LightPlugin>().disable::<GizmoPlugin>() } else { bevy };
    with_threads(bevy, adapter)
}

#[cfg(not(target_arch = "wasm32"))]
fn with_threads(bevy: PluginGroupBuilder, adapter: &Adapter) -> PluginGroupBuilder {
    use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
    let bevy = bevy.disable::<bevy::app::TerminalCtrlCHandlerPlugin>();
    // Without a GPU the same cores would run both halves of a frame, so overlapping them only adds lag.
    if adapter.is_software { bevy.disable::<PipelinedRenderingPlugin>() } else { bevy }
}

#[cfg(target_arch = "wasm32")]
fn with_threads(bevy: PluginGroupBuilder, _: &Adapter) -> PluginGroupBuilder {
    bevy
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
