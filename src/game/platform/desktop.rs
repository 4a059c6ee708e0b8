//! A window on a desktop.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bevy::prelude::*;
use bevy::window::WindowEvent;

use crate::files::Result;
use crate::game::view::command_camera::Cameras;

pub fn local_date(time: SystemTime) -> String {
    jiff::Zoned::try_from(time).map_or(String::new(), |time| time.strftime("%-d %b %Y, %H:%M").to_string())
}

/// By what the player finds a save again.
pub fn name_of_save(path: &Path) -> String {
    path.display().to_string()
}

/// Gives the player a file that has been made for them, and tells by what they find it.
pub fn hand_over(path: &Path) -> Result<String> {
    Ok(path.display().to_string())
}

/// The files that have been dropped on the window since the last frame.
pub fn dropped_files(mut events: MessageReader<WindowEvent>, cameras: Cameras) -> Vec<PathBuf> {
    let ours = cameras.window().map(|(window, _)| window);
    let dropped = |event: &WindowEvent| match event {
        WindowEvent::FileDragAndDrop(FileDragAndDrop::DroppedFile { path_buf, window }) if Some(*window) == ours => {
            Some(path_buf.clone())
        }
        _ => None,
    };
    events.read().filter_map(dropped).collect()
}

#[cfg(feature = "network")]
pub fn own_addresses() -> Vec<std::net::IpAddr> {
    if_addrs::get_if_addrs().unwrap_or_default().iter().map(if_addrs::Interface::ip).collect()
}
