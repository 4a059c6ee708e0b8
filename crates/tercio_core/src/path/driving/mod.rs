//! Short paths that a vehicle can drive: arcs and lines, forward and in reverse.

mod chassis;
mod cost_to_go;
mod goal;
mod hybrid_a_star;
mod obstacles;
mod stretch;

pub(crate) use chassis::Chassis;
pub(crate) use goal::{Goal, Swath};
pub(crate) use hybrid_a_star::{Plan, Planner};
pub(crate) use obstacles::{Disc, Obstacles};
pub(crate) use stretch::{Pose, Stretch};
