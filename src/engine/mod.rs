//! The simulation in plain Rust: the whole state as one value, and the four stages that advance it.
//!
//! ```text
//! commands -> orders -> paths -> steering -> crowd
//!             place     waypoint preferred   position
//!                                velocity
//! ```
//!
//! Each stage writes its own columns of the state. What a later stage has to tell an earlier one is a column or a
//! list that the earlier one reads in the next tick.

mod changes;
mod index;
mod jobs;
mod movement;
mod orders;
mod paths;
#[cfg(feature = "game")]
mod preview;
mod runner;
mod spawning;
mod state;
mod steering;
mod time;

#[cfg(feature = "game")]
pub(crate) use movement::agent_of;
pub(crate) use paths::route_ahead;
#[cfg(feature = "game")]
pub(crate) use preview::preview;
pub(crate) use runner::Engine;
pub(crate) use state::{
    Appendix, Event, GroupIndex, Groups, News, Order, Seed, State, UnitRecord, UnitView, check_points, check_target,
};
pub use state::{
    Approach, Body, CommandId, EntityKey, Group, Model, Move, ObstacleId, Setting, Target, Task, Unit, UnitId,
};
#[cfg(feature = "game")]
pub(crate) use state::{Progress, UnitStore, Walls};
pub use time::TICKS_PER_SECOND;
pub(crate) use time::{seconds_of, ticks_in};
