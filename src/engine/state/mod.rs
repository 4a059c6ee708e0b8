//! The data of a game. Nothing here decides anything: the stages do.

mod assignment;
mod body;
mod event;
mod follower;
mod group;
mod map;
mod march;
mod order;
mod policy;
mod roster;
mod sleep;
mod steering;
mod store;
mod task;
mod unit;
mod walls;
mod whole;

pub(crate) use assignment::{Access, Assignment, EXACT_METRES, Errand, OrderId, Place, Told};
pub use body::Body;
pub(crate) use event::Event;
pub(crate) use follower::{LanePosition, Leg, PathFollower, Ticket};
pub(crate) use group::{Group, GroupIndex, Groups, Model, Seed};
pub(crate) use map::{Edit, WorldMap};
pub(crate) use march::{Crossing, Crowding, March, RouteKey, Traffic};
pub(crate) use order::{Obstruction, Order, Orders, Progress, QueuedOrder, Refinement, Rework};
pub(crate) use policy::Policy;
pub(crate) use roster::Roster;
pub use roster::UnitId;
pub(crate) use sleep::Sleep;
pub(crate) use steering::{Evictions, Sidestep, Steering, Surroundings};
pub(crate) use store::{UnitRecord, UnitStore, UnitView};
pub(crate) use task::check_points;
pub use task::{Move, Task};
pub use unit::{Setting, Unit};
pub(crate) use walls::Walls;
pub(crate) use whole::State;
