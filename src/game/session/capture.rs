//! What screenshots and films are taken from. Metal draws nothing to a covered window, so the camera then draws to an image.

use bevy::camera::{ImageRenderTarget, RenderTarget};
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::Screenshot;
use bevy::window::{PrimaryWindow, WindowOccluded};

use crate::game::view::command_camera::CommandCamera;

/// The image that stands in for the window while that is covered.
#[derive(Resource)]
struct Offscreen(RenderTarget);

pub(super) fn plugin(app: &mut App) {
    app.add_message::<WindowOccluded>().add_systems(PreUpdate, follow_occlusion);
}

/// A screenshot of the next frame, wherever that is drawn.
pub(super) fn next_frame(world: &World) -> Screenshot {
    world.get_resource().map_or_else(Screenshot::primary_window, |Offscreen(image)| Screenshot(image.clone()))
}

fn follow_occlusion(
    mut changes: MessageReader<WindowOccluded>,
    window: Single<(Entity, &Window), With<PrimaryWindow>>,
    mut camera: Single<(&mut RenderTarget, &mut Projection), With<CommandCamera>>,
    mut images: If<ResMut<Assets<Image>>>,
    offscreen: Option<Res<Offscreen>>,
    mut commands: Commands,
) {
    let (primary, window) = *window;
    let Some(change) = changes.read().filter(|change| change.window == primary).last() else { return };
    let (target, projection) = &mut *camera;
    if change.occluded && matches!(**target, RenderTarget::Window(_)) {
        let UVec2 { x, y } = window.physical_size().max(UVec2::ONE);
        let handle = images.add(Image::new_target_texture(x, y, TextureFormat::Rgba8UnormSrgb, None));
        **target = RenderTarget::Image(ImageRenderTarget { handle, scale_factor: window.scale_factor() });
        commands.insert_resource(Offscreen(target.clone()));
    } else if !change.occluded && offscreen.is_some() {
        **target = RenderTarget::default();
        commands.remove_resource::<Offscreen>();
    }
    // Bevy looks at a camera's target again only when its projection changes.
    projection.set_changed();
}
