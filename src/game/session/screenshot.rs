//! Pictures of the window.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy::render::view::screenshot::ScreenshotCaptured;

use super::folders::Folders;
use super::game::Session;
use crate::files::{Context, Result, encode_png, write_whole};
use crate::game::input::{Action, Press};
use crate::game::{Notices, platform};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(|press: On<Press>, folders: Res<Folders>, session: Res<Session>, mut commands: Commands| {
        if press.action != Action::Screenshot {
            return;
        }
        let path = folders.unused_picture(session.scenario.name(), "png");
        take_screenshot(&mut commands, path.clone(), move |world, outcome| {
            match outcome.and_then(|()| platform::hand_over(&path)) {
                Ok(name) => world.resource_mut::<Notices>().post(format!("Saved as {name}")),
                Err(error) => world.resource_mut::<Notices>().warn(error),
            }
        });
    });
}

/// Saves the next frame as a PNG, and tells how that went.
pub fn take_screenshot(
    commands: &mut Commands,
    path: PathBuf,
    then: impl Fn(&mut World, Result<()>) + Clone + Send + Sync + 'static,
) {
    let save = move |shot: On<ScreenshotCaptured>, mut commands: Commands| {
        let png = shot.image.clone().try_into_dynamic().in_file(&path).map(|picture| encode_png(picture.into_rgb8()));
        let outcome = png.and_then(|png| write_whole(&path, |out| out.write_all(&png)));
        let then = then.clone();
        commands.queue(move |world: &mut World| then(world, outcome));
    };
    commands.queue(|world: &mut World| _ = world.spawn(super::capture::next_frame(world)).observe(save));
}
