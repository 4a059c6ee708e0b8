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
mod describe;
mod description;
mod index;
mod jobs;
mod movement;
mod orders;
mod paths;
#[cfg(feature = "game")]
mod preview;
mod rebuild;
mod runner;
mod spawning;
mod state;
mod steering;
mod time;

pub(crate) use description::{Description, Details, GivenOrder, Member, Muster, Tune, by_value, is_off_place};
#[cfg(feature = "game")]
pub(crate) use movement::agent_of;
pub(crate) use orders::is_pulling_up;
pub(crate) use paths::route_ahead;
#[cfg(feature = "game")]
pub(crate) use preview::preview;
pub(crate) use runner::Engine;
pub use state::{
    Approach, Body, CommandId, EntityKey, Group, Model, Move, ObstacleId, Setting, Target, Task, Unit, UnitId,
};
pub(crate) use state::{
    Event, GroupIndex, Groups, MAX_NUMBERS, News, Order, Runs, Seed, State, Told, UnitRecord, UnitView, check_points,
    check_target,
};
#[cfg(feature = "game")]
pub(crate) use state::{Progress, UnitStore, Walls};
pub use time::TICKS_PER_SECOND;
pub(crate) use time::{seconds_of, ticks_in};
