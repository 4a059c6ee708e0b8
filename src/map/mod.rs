//! The ground: a grid of one-metre cells, how much room there is at each, and which ones connect.
//!
//! `x` runs east and `y` south. Cell `(x, y)` covers `[x, x + 1) × [y, y + 1)`, and outside the map is solid.

mod chokepoints;
mod file;
mod footprint;
mod grid;
mod nav;
mod rect;
mod regions;
mod sight;
mod sparse;
mod view;

pub(crate) use chokepoints::Chokepoints;
pub(crate) use footprint::Footprint;
pub(crate) use grid::MAX_MARGIN;
pub use grid::{Grid, MAX_SIDE};
pub(crate) use nav::NavGrid;
pub use rect::CellRect;
pub(crate) use rect::SIDES;
pub(crate) use regions::{Regions, SECTOR};
pub(crate) use sight::Wall;
pub(crate) use sparse::SparseGrid;
pub(crate) use view::MapView;
