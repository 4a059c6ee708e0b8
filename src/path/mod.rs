//! Routes on a changing grid, by D* Lite.
//!
//! [`Pathfinder`] keeps the exact shortest path for one traveller. The simulation uses the same search as a field
//! that all the units of an order read, then pulls the route taut and lays lanes along it.

mod corridor;
mod dstar;
mod field;
mod lanes;
mod pathfinder;
mod queue;
mod smooth;
mod tolls;

pub(crate) use field::Field;
pub(crate) use lanes::Lanes;
pub use pathfinder::Pathfinder;
pub(crate) use tolls::{PATCH, Tolls};
