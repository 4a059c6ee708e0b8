//! Tercio's simulation as Bevy plugins: units are entities, and every change arrives as a [`Command`].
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
#[cfg(feature = "rapier")]
mod collider;
mod control;
mod convert;
mod entities;
mod frame;
mod hierarchy;
mod hooks;
mod layout3_battle;
mod lifecycle;
mod links;
mod match_units;
mod messages;
mod obstacle;
mod obstacles;
mod outline;
mod parents;
mod plugins;
mod polling;
mod query;
mod queue;
mod relay;
mod reports;
mod resolve;
mod resource_text;
mod rule_order;
mod saved_components;
mod saved_state;
mod saved_world;
mod schedule;
mod simulator;
mod stages;
mod stand_ins;
mod statures;
mod ticking;
mod timing;
mod transforms;
mod workers;

pub use apply::{apply_now, apply_queued, refuse};
pub use battlefield::Battlefield;
pub use checkpoint::{Checkpoint, Restarted, checksum, reset, restart};
pub use clock::Clock;
pub use control::UnitControl;
pub use entities::UnitEntities;
pub use frame::{Frame, Plane};
pub use messages::{Arrived, CommandRefused, OffMap, Refitted, Spawned, TerrainChanged, Unreachable, WallsChanged};
pub use obstacle::{Gate, Obstacle};
pub use outline::Outline;
pub use plugins::TercioPlugins;
pub use query::UnitQuery;
pub use queue::CommandQueue;
pub use relay::Outbox;
pub use reports::{AlongLink, CutOff, EnteredLink, InRange, LeftLink, OutOfRange, TargetLost, UnitArrived};
pub use saved_state::SavedStateApp;
pub use saved_world::SavedWorld;
pub use schedule::{GameRules, ScriptedCommands, Stage, TercioSystems, Tick};
pub use simulator::Simulator;
pub use tercio_core::engine::{
    Activity, Aim, Approach, Body, Command, CommandId, Deployment, Drill, Effect, Group, Link, Model, Move, ObstacleId,
    Regiment, RegimentId, Ride, Setting, TICKS_PER_SECOND, Target, Task, Unit, UnitId, Units,
};
pub use ticking::{run_for, run_tick};
pub use timing::StageTimes;
pub use transforms::{OnGround, TransformSyncPlugin};
pub use workers::Workers;
