//! The ground: a grid of one-metre cells, how much room there is at each, and which ones connect.
//!
//! `x` runs east and `y` south. Cell `(x, y)` covers `[x, x + 1) × [y, y + 1)`, and outside the map is solid.

mod file;
mod footprint;
mod grid;
mod nav;
mod rect;
mod regions;
mod sight;

pub(crate) use footprint::Footprint;
pub use grid::{Grid, MAX_SIDE};
pub(crate) use nav::NavGrid;
pub use rect::CellRect;
pub(crate) use regions::{Regions, SECTOR};
pub(crate) use sight::Wall;
