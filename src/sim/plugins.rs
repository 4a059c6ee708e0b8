//! The plugin group.

use bevy::app::PluginGroupBuilder;
use bevy::prelude::*;

use super::TransformSyncPlugin;
use super::hooks::EntitiesPlugin;
use super::messages::MessagesPlugin;
use super::stages::StagesPlugin;
use super::ticking::TickingPlugin;

/// The whole simulation, with no window, input or drawing. Insert a [`Battlefield`](super::Battlefield) to choose
/// the map.
#[derive(Debug, Default)]
pub struct TercioPlugins;

impl PluginGroup for TercioPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(MessagesPlugin)
            .add(EntitiesPlugin)
            .add(StagesPlugin)
            .add(TickingPlugin)
            .add(TransformSyncPlugin)
    }
}
