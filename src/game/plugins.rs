//! The plugin group.

use bevy::app::PluginGroupBuilder;
use bevy::prelude::*;

use crate::game::{
    CameraPlugin, LevelPlugin, OrdersPlugin, OverlaysPlugin, PanelPlugin, RegimentsPlugin, SelectionPlugin,
    TerrainPlugin, ToolsPlugin, UnitsPlugin,
};

/// Every plugin of this module.
#[derive(Debug, Default)]
pub struct GamePlugins;

impl PluginGroup for GamePlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(CameraPlugin)
            .add(SelectionPlugin)
            .add(OrdersPlugin)
            .add(RegimentsPlugin)
            .add(ToolsPlugin)
            .add(LevelPlugin)
            .add(TerrainPlugin)
            .add(UnitsPlugin::default())
            .add(OverlaysPlugin)
            .add(PanelPlugin)
    }
}
