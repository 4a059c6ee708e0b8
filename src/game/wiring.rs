//! What the plugins share, so that each works alone and all work together.

use bevy::prelude::*;

/// The parts of `Update`, in order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum GameSystems {
    Input,
    Respond,
    Draw,
}

/// Adds a plugin that several others rely on.
pub(super) fn add_once<P: Plugin>(app: &mut App, plugin: P) {
    if !app.is_plugin_added::<P>() {
        app.add_plugins(plugin);
    }
}
