//! The window's half: input, camera, selection, orders, drawing, panel and overlays. Needs the `game` feature.
//!
//! ```text
//! window events -> presses and strokes -> selection, orders, tools -> Command
//! Body, Battlefield -> units, terrain, marks -> one render pass
//! ```
//!
//! [`GamePlugins`] adds all of it on top of [`TercioPlugins`](crate::sim::TercioPlugins). Each plugin can also be
//! added alone. To keep your own camera, leave out [`CameraPlugin`] and mark yours with [`CommandCamera`].

mod camera;
mod draw;
mod formations;
mod input;
mod order_marks;
mod orders;
mod overlays;
mod panel;
mod probe;
pub(crate) mod program;
mod reform;
mod selection;
mod session;
mod settings;
mod terrain;
#[cfg(test)]
mod tests;
mod tools;
mod units;
mod view;

use bevy::app::PluginGroupBuilder;
use bevy::prelude::*;

pub use camera::CameraPlugin;
pub use draw::Quality;
pub use input::{Action, Tool, UiCover, Way};
pub use orders::OrdersPlugin;
pub use overlays::{Overlays, OverlaysPlugin};
pub use panel::PanelPlugin;
pub(crate) use probe::{Adapter, probe};
pub use selection::{Selection, SelectionChanged, SelectionPlugin};
pub use terrain::TerrainPlugin;
pub use tools::ToolsPlugin;
pub use units::{UnitModel, UnitsPlugin};
pub use view::CommandCamera;

/// Every plugin of this module.
#[derive(Debug, Default)]
pub struct GamePlugins;

impl PluginGroup for GamePlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(CameraPlugin)
            .add(SelectionPlugin)
            .add(OrdersPlugin)
            .add(ToolsPlugin)
            .add(TerrainPlugin)
            .add(UnitsPlugin::default())
            .add(OverlaysPlugin)
            .add(PanelPlugin)
    }
}

/// The parts of `Update`, in order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum GameSystems {
    Input,
    Respond,
    Draw,
}

/// Adds a plugin that several others rely on.
fn add_once<P: Plugin>(app: &mut App, plugin: P) {
    if !app.is_plugin_added::<P>() {
        app.add_plugins(plugin);
    }
}

/// Short messages for the player, each with the seconds that it has left on screen.
#[derive(Resource, Debug, Default)]
struct Notices(Vec<(String, f32)>);

impl Notices {
    const SECONDS: f32 = 9.0;
    const MOST: usize = 4;

    fn post(&mut self, text: impl ToString) {
        let text = text.to_string();
        self.0.retain(|(shown, _)| *shown != text);
        self.0.insert(0, (text, Self::SECONDS));
        self.0.truncate(Self::MOST);
    }

    /// Also says it on standard error, where it outlasts the window.
    fn warn(&mut self, text: impl ToString) {
        if !self.texts().any(|shown| shown == text.to_string()) {
            _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{}\n", text.to_string()).as_bytes());
        }
        self.post(text);
    }

    fn age(&mut self, seconds: f32) {
        self.0.retain_mut(|(_, left)| {
            *left -= seconds.min(0.25);
            *left > 0.0
        });
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(text, _)| text.as_str())
    }
}
