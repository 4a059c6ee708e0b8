//! Which camera and which window are Tercio's, in a game that may have others.

use bevy::camera::RenderTarget;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::extract_component::ExtractComponent;
use bevy::window::{PrimaryWindow, WindowRef};

/// Marks the camera that the player selects and orders through, and that Tercio draws on. Of several, the active one
/// with the highest order counts, and only its window's input is read.
#[derive(Component, Reflect, Debug, Clone, Copy, Default, ExtractComponent)]
#[reflect(Component, Default)]
pub struct CommandCamera;

#[derive(SystemParam)]
pub(crate) struct Cameras<'w, 's> {
    cameras: Query<'w, 's, (Entity, &'static Camera), With<CommandCamera>>,
    targets: Query<'w, 's, &'static RenderTarget>,
    windows: Query<'w, 's, (Entity, &'static Window, Has<PrimaryWindow>)>,
}

impl Cameras<'_, '_> {
    pub fn active(&self) -> Option<Entity> {
        let active = self.cameras.iter().filter(|(_, camera)| camera.is_active);
        active.max_by_key(|(_, camera)| camera.order).map(|(entity, _)| entity)
    }

    /// The active camera's window, or else the primary one.
    pub fn window(&self) -> Option<(Entity, &Window)> {
        let found = match self.active().and_then(|camera| self.targets.get(camera).ok()) {
            Some(&RenderTarget::Window(WindowRef::Entity(window))) => self.windows.get(window).ok(),
            _ => self.windows.iter().find(|&(.., is_primary)| is_primary),
        };
        found.map(|(entity, window, _)| (entity, window))
    }

    /// In logical pixels. `None` while it is minimised, which some systems report as a size of nothing.
    pub fn window_size(&self) -> Option<Vec2> {
        self.window().map(|(_, window)| window.size()).filter(|size| size.min_element() > 1.0)
    }
}
