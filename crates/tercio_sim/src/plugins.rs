//! The plugin group.

use bevy::app::PluginGroupBuilder;
use bevy::prelude::*;

use crate::TransformSyncPlugin;
use crate::hooks::EntitiesPlugin;
use crate::messages::MessagesPlugin;
use crate::stages::StagesPlugin;
use crate::ticking::TickingPlugin;

/// The whole simulation, with no window, input or drawing. Insert a [`Battlefield`](crate::Battlefield) to choose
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
