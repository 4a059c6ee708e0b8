//! Routes on a changing grid, by D* Lite, and single queries by jump point search.
//!
//! [`Pathfinder`] keeps the exact shortest path for one traveller. The simulation uses the same search as a flow
//! field that all the units of a formation read, then pulls the route taut and lays lanes along it. A unit on its own
//! takes one quick query for its whole way, and plans round crowds one stretch at a time. On a map with links, an
//! itinerary first cuts the way into walks between them.

mod coarse;
mod congestion;
mod corridor;
pub(crate) mod driving;
mod dstar;
mod flow_field;
mod itinerary;
mod jump;
mod lanes;
mod pathfinder;
mod queue;
mod route;
mod smooth;
mod sorted;
mod weights;

pub(crate) use congestion::{CongestionCosts, PATCH};
pub(crate) use flow_field::FlowField;
pub(crate) use itinerary::{Detours, Trip};
pub(crate) use lanes::Lanes;
pub use pathfinder::Pathfinder;
pub(crate) use route::{Route, RouteCosts};
pub(crate) use smooth::is_no_slower;
