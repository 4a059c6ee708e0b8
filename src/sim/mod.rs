//! The simulation as Bevy plugins: units are entities, and every change arrives as a [`Command`].
//!
//! ```text
//! Command -> orders -> paths -> steering -> crowd -> Body, Transform, messages
//! ```
//!
//! One run of the [`Tick`] schedule is a thirtieth of a second. Its result depends only on the commands, never on
//! the frame rate, the number of threads or the order of entities. The state lives in one value, which the
//! components mirror, so a [`Checkpoint`] of it goes on to the same bits.

mod announce;
mod apply;
mod battlefield;
mod buildings;
mod checkpoint;
mod clock;
#[cfg(feature = "game")]
mod collider;
mod command;
mod components;
mod control;
mod core;
mod entities;
mod extras;
mod frame;
mod hierarchy;
mod hooks;
mod journal;
mod layout3;
mod lifecycle;
mod match_units;
mod messages;
mod obstacle;
mod obstacles;
mod plugins;
mod polling;
mod query;
mod queue;
mod relay;
mod reports;
mod resolve;
mod resource_text;
mod rule_order;
pub(crate) mod save_bytes;
mod saved_state;
mod schedule;
mod stages;
mod ticking;
mod timing;
mod transforms;
mod workers;

pub(crate) use self::core::Core;
pub(crate) use apply::{apply_command, apply_commands, report_refusal};
pub use battlefield::Battlefield;
pub use checkpoint::{Checkpoint, checksum, reset};
pub(crate) use checkpoint::{Restarted, reset_with};
pub use clock::Clock;
pub use command::{Command, Units};
pub use control::UnitControl;
pub(crate) use entities::UnitEntities;
pub(crate) use extras::Extras;
pub use frame::{Frame, Plane};
pub(crate) use journal::Journal;
pub use messages::{Arrived, CommandRefused, OffMap, Spawned, TerrainChanged, Unreachable, WallsChanged};
pub use obstacle::Obstacle;
pub use plugins::TercioPlugins;
pub use query::{Activity, UnitQuery};
pub use queue::CommandQueue;
pub(crate) use queue::Space;
pub use relay::Outbox;
pub use reports::{CutOff, InRange, OutOfRange, TargetLost, UnitArrived};
pub(crate) use resolve::list_units;
pub use saved_state::SavedStateApp;
pub(crate) use schedule::ScriptedCommands;
pub use schedule::{GameRules, Stage, TercioSystems, Tick};
#[cfg(feature = "game")]
pub(crate) use ticking::run_for;
pub use ticking::run_tick;
pub(crate) use timing::StageTimes;
pub use transforms::{OnGround, TransformSyncPlugin};
pub(crate) use workers::Workers;

pub use crate::engine::{
    Approach, Body, CommandId, EntityKey, Group, Model, Move, ObstacleId, Setting, TICKS_PER_SECOND, Target, Task,
    Unit, UnitId,
};
pub(crate) use crate::engine::{GroupIndex, Groups, Seed, seconds_of, ticks_in};
