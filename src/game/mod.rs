//! The window's half: input, camera, selection, orders, drawing, panel and overlays. Needs the `game` feature.
//!
//! ```text
//! window events -> presses and gestures -> selection, orders, tools -> Command
//! Body, Battlefield -> units, terrain, marks -> one render pass
//! ```
//!
//! [`GamePlugins`] adds all of it on top of [`TercioPlugins`](crate::sim::TercioPlugins). Each plugin can also be
//! added alone. To keep your own camera, leave out [`CameraPlugin`] and mark yours with [`CommandCamera`].

mod camera;
mod commander;
mod draw;
mod formations;
mod input;
mod map_units;
mod notices;
mod order_gesture;
mod order_marks;
mod orders;
mod overlays;
mod panel;
mod plugins;
mod probe;
pub(crate) mod program;
mod reform;
mod selectable;
mod selection;
mod session;
mod settings;
mod terrain;
#[cfg(test)]
mod tests;
mod tools;
mod units;
mod view;
mod wiring;

pub use camera::CameraPlugin;
pub use draw::Quality;
pub use input::{Action, Tool, UiCover, Way};
use map_units::MapUnits;
use notices::Notices;
pub use orders::OrdersPlugin;
pub use overlays::{Overlays, OverlaysPlugin};
pub use panel::PanelPlugin;
pub use plugins::GamePlugins;
pub(crate) use probe::{Adapter, probe};
pub use selectable::Selectable;
pub use selection::{Selection, SelectionChanged, SelectionPlugin};
pub use terrain::TerrainPlugin;
pub use tools::ToolsPlugin;
pub use units::{UnitModel, UnitsPlugin};
pub use view::CommandCamera;
use wiring::{GameSystems, add_once};
