//! A whole game in plain Rust: its [`State`] as one value, and the four stages that advance it.
//!
//! ```text
//! commands -> orders -> paths -> steering -> crowd
//!             place     waypoint preferred   position
//!                                velocity
//! ```
//!
//! Each stage writes its own columns of the state. What a later stage has to tell an earlier one is a column or a
//! list that the earlier one reads in the next tick.

mod apply;
mod changes;
mod command;
mod deploy;
mod deployment;
mod effects;
mod inspect;
mod jobs;
mod links;
mod movement;
mod ordering;
mod orders;
mod paths;
mod preview;
mod regiments;
mod resolve;
mod running;
pub mod saves;
mod spawning;
mod state;
mod steering;
mod time;
mod views;
mod ways;

pub use command::{Command, Units};
pub use deploy::{Army, Fitted, Party, Posting};
pub use deployment::{Aim, Deployment};
pub use inspect::SearchView;
pub use running::Engine;
pub use state::{
    Approach, Body, CommandId, Drill, Effect, Event, Group, GroupIndex, Groups, Link, LinkNews, MAX_LINKS, MAX_NUMBERS,
    Model, Move, News, ObstacleId, Order, OrderId, Quarry, Regiment, RegimentId, Ride, Runs, Setting, State, Target,
    Task, Unit, UnitId, UnitRecord, UnitView, Walls,
};
pub use time::{TICKS_PER_SECOND, seconds_of, ticks_in};
pub use views::Activity;
