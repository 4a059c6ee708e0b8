//! The ground: a grid of one-metre cells, its terrain, how much room there is, and which cells connect.
//!
//! `x` runs east and `y` south. Cell `(x, y)` covers `[x, x + 1) × [y, y + 1)`, and outside the map is solid.

mod bake;
mod chokepoints;
mod class;
mod flood;
mod footprint;
mod grid;
mod height_packing;
mod heights;
mod hop;
mod nav;
mod paces;
mod rect;
mod regions;
mod reshaped;
mod sight;
mod sparse;
mod terrain;
pub(crate) mod terrain_description;
mod view;
mod wall_bits;
mod width;

pub use bake::bake;
pub(crate) use chokepoints::{Chokepoints, Viewer};
pub(crate) use class::Level;
pub use class::{Class, find_named};
pub(crate) use flood::connected;
pub(crate) use footprint::{Footprint, scale_for};
pub use grid::{Grid, MAX_SIDE};
pub(crate) use grid::{MAX_MARGIN, MAX_SQUARE};
pub use heights::Heights;
pub(crate) use hop::Hop;
pub(crate) use nav::NavGrid;
pub(crate) use paces::{PLAIN, Paces, weight_of};
pub use rect::CellRect;
pub(crate) use rect::SECTOR;
pub use rect::SIDES;
pub(crate) use regions::Regions;
pub(crate) use sight::Wall;
pub(crate) use sparse::SparseGrid;
pub use terrain::Terrain;
pub(crate) use view::MapView;
pub(crate) use wall_bits::{Lines, WINDOW, WallBits};
pub(crate) use width::Width;
