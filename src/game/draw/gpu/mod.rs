//! The render world's half. It uploads the [`Canvas`], plans each view's draws, and makes them beside Bevy's own.
//!
//! ```text
//! Canvas -> uploads -> plan (pipelines, scene) -> passes
//! ```

mod passes;
mod pipelines;
mod plan;
mod scene;
mod uploads;

use bevy::prelude::*;
use bevy::render::sync_world::RenderEntity;
use bevy::render::{Extract, ExtractSchedule, MainWorld, Render, RenderApp, RenderSystems};

use super::canvas::Canvas;
use crate::game::view::command_camera::CommandCamera;

/// Does nothing in an app that does not render.
pub(super) fn install(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    let pipelines = pipelines::Pipelines::new(&mut app.world_mut().resource_mut());
    let render_app = app.sub_app_mut(RenderApp);
    render_app.insert_resource(pipelines).init_resource::<Canvas>().init_resource::<plan::Plans>();
    render_app.add_systems(ExtractSchedule, (take_canvas, mark_cameras));
    render_app.add_systems(Render, plan::make_plans.in_set(RenderSystems::PrepareBindGroups));
    passes::install(render_app);
}

/// Swapping copies nothing, and gives the main world buffers to fill again.
fn take_canvas(mut main_world: ResMut<MainWorld>, mut canvas: ResMut<Canvas>) {
    std::mem::swap(&mut *canvas, &mut *main_world.resource_mut::<Canvas>());
}

/// Bevy's `ExtractComponentPlugin` would panic here if the game had spawned its camera already.
fn mark_cameras(cameras: Extract<Query<(RenderEntity, Has<CommandCamera>), With<Camera>>>, mut commands: Commands) {
    for (camera, is_marked) in &cameras {
        if is_marked {
            commands.entity(camera).try_insert(CommandCamera);
        } else {
            commands.entity(camera).try_remove::<CommandCamera>();
        }
    }
}
