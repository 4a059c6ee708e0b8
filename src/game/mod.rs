//! The window's half: input, camera, selection, orders, drawing, panel and overlays. Needs the `game` feature.
//!
//! ```text
//! window events -> presses and gestures -> selection, tools, aim -> Command
//! Body, Battlefield -> units, terrain, marks -> one render pass
//! ```
//!
//! [`GamePlugins`] adds all of it on top of [`TercioPlugins`](crate::sim::TercioPlugins). Each plugin can also be
//! added alone. To keep your own camera, leave out [`CameraPlugin`] and mark yours with [`CommandCamera`].

mod artwork;
mod banners;
mod brush;
mod camera;
mod chart;
mod command_camera;
mod commander;
mod draw;
mod finder;
mod folders;
mod formations;
mod input;
mod intent;
mod interface;
mod map_units;
mod model;
mod notices;
mod order_marks;
mod orders;
mod organise;
mod overlays;
mod panel;
mod plugins;
mod probe;
pub(crate) mod program;
mod recruits;
mod reform;
mod selectable;
mod selected;
mod selection;
mod session;
mod settings;
mod show;
mod tallies;
mod terrain;
#[cfg(test)]
mod tests;
mod tools;
mod undo;
mod units;
mod view;
mod wiring;

pub use camera::CameraPlugin;
pub use command_camera::CommandCamera;
pub use draw::Quality;
pub use input::{Action, Tool, UiCover, Way};
use map_units::MapUnits;
pub use model::UnitModel;
use notices::Notices;
pub use orders::OrdersPlugin;
pub use organise::RegimentsPlugin;
pub use overlays::{Overlays, OverlaysPlugin};
pub use panel::PanelPlugin;
pub use plugins::GamePlugins;
pub(crate) use probe::{Adapter, probe};
pub use selectable::Selectable;
pub use selected::Selection;
pub use selection::{SelectionChanged, SelectionPlugin};
pub use terrain::TerrainPlugin;
pub use tools::ToolsPlugin;
pub use units::UnitsPlugin;
use wiring::{GameSystems, add_once};
