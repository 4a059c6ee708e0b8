//! The window's half: input, camera, selection, orders, drawing, panel and overlays. Needs the `game` feature.
//!
//! ```text
//! window events -> presses and gestures -> selection, tools, PlayerOrder -> PlayerCommand
//! Body, Battlefield -> units, terrain, marks -> instanced draws
//! ```
//!
//! [`GamePlugins`] adds all of it on top of [`TercioPlugins`](crate::sim::TercioPlugins). Each plugin can also be
//! added alone. To keep your own camera, leave out [`CameraPlugin`] and mark yours with [`CommandCamera`].

mod camera;
mod command;
mod draw;
mod editor;
mod formations;
mod input;
mod interface;
mod level;
mod notices;
mod platform;
mod plugins;
mod render;
mod sandbox;
mod selection;
mod session;
mod skirmish;
#[cfg(test)]
mod tests;
mod view;
mod wiring;

pub use camera::CameraPlugin;
pub use command::orders::OrdersPlugin;
pub use command::player_order::{OrderKind, PlayerCommand, PlayerOrder};
pub use command::regiments::RegimentsPlugin;
pub use draw::Quality;
pub use editor::tools::ToolsPlugin;
pub use input::{Action, Tool, UiCover, Way};
pub use interface::PanelPlugin;
pub use level::{Level, LevelBaked, LevelPlugin, MeshObstacle};
use notices::Notices;
pub use plugins::GamePlugins;
pub use render::model::{UnitModel, UnitModelSettings};
pub use render::overlays::{Overlays, OverlaysPlugin};
pub use render::terrain::TerrainPlugin;
pub use render::units::{ClipEnded, NoFigure, UnitClip, UnitFigure, UnitTint, UnitsPlugin};
pub use sandbox::Sandbox;
pub use selection::list::Selection;
pub use selection::picking::{SelectionChanged, SelectionPlugin};
pub use session::folders::Folders;
pub use session::take_screenshot;
pub use view::command_camera::CommandCamera;
use view::map_units::MapUnits;
pub use view::players_units::{PlayerTeam, Selectable};
use wiring::{GameSystems, add_once};
