//! Routes on a changing grid, by D* Lite.
//!
//! [`Pathfinder`] keeps the exact shortest path for one traveller. The simulation uses the same search as a field
//! that all the units of an order read, then pulls the route taut and lays lanes along it.

mod congestion;
mod corridor;
mod dstar;
mod flow_field;
mod lanes;
mod pathfinder;
mod queue;
mod smooth;

pub(crate) use congestion::{CongestionCosts, PATCH};
pub(crate) use flow_field::FlowField;
pub(crate) use lanes::Lanes;
pub use pathfinder::Pathfinder;
