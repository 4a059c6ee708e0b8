//! The simulation as Bevy plugins: units are entities, and every change arrives as a [`Command`].
//!
//! ```text
//! Command -> orders -> paths -> steering -> crowd -> Body
//! ```
//!
//! One run of the [`Tick`] schedule is a thirtieth of a second. Its result depends only on the commands, never on
//! the frame rate, the number of threads or the order of entities.

mod army;
mod battlefield;
mod clock;
mod commands;
mod group;
mod messages;
mod movement;
pub(crate) mod orders;
pub(crate) mod paths;
pub(crate) mod steering;
mod transforms;
mod unit;

use bevy::app::PluginGroupBuilder;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;

pub(crate) use army::{Army, Roster, Soldier, SoldierRef, with_army};
pub use battlefield::Battlefield;
pub use clock::{Clock, TICKS_PER_SECOND};
pub(crate) use clock::{StageTimes, Workers, run_tick, seconds_of, ticks_in};
pub use commands::{Command, CommandQueue, Move, Task, Units};
pub(crate) use commands::{Journal, apply_command, apply_commands};
pub(crate) use group::{Group, GroupIndex, Groups, Model, Seed};
pub use messages::{Arrived, CommandRefused, Unreachable, WallsChanged};
pub(crate) use movement::Avoidance;
#[cfg(feature = "game")]
pub(crate) use movement::agent_of;
pub use transforms::TransformSyncPlugin;
pub use unit::{Body, Setting, Unit, UnitId};

/// The whole simulation, with no window, input or drawing. Insert a [`Battlefield`] to choose the map.
#[derive(Debug, Default)]
pub struct TercioPlugins;

impl PluginGroup for TercioPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(clock::ClockPlugin)
            .add(commands::CommandsPlugin)
            .add(orders::OrdersPlugin)
            .add(paths::PathsPlugin)
            .add(steering::SteeringPlugin)
            .add(movement::MovementPlugin)
            .add(TransformSyncPlugin)
    }
}

/// The schedule of one tick. [`Clock`] runs it before `Update`, as often as the time since the last frame calls for.
///
/// It is not `FixedUpdate`, so that a game keeps its own fixed rate and can pause its units alone.
#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
pub struct Tick;

/// The stages of a [`Tick`], in order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Applies commands and gives each unit a place.
    Orders,
    /// Finds each unit a waypoint on the way to its place.
    Paths,
    /// Turns waypoints into preferred velocities.
    Steering,
    /// Avoids collisions and moves the units.
    Crowd,
}

impl Stage {
    pub(crate) const ALL: [(Self, &str); 4] =
        [(Self::Orders, "orders"), (Self::Paths, "paths"), (Self::Steering, "steering"), (Self::Crowd, "crowd")];
}

/// Despawns every unit and starts again at tick 0 on another map.
pub(crate) fn reset(world: &mut World, walls: crate::map::Grid) {
    for entity in std::mem::take(&mut *world.resource_mut::<Roster>()).entities.into_iter().flatten() {
        world.despawn(entity);
    }
    let rect = walls.bounds().union(world.resource::<Battlefield>().grid().bounds());
    world.insert_resource(Battlefield::new(walls));
    world.insert_resource(CommandQueue::default());
    world.insert_resource(orders::Orders::default());
    world.insert_resource(paths::traffic::Traffic::default());
    world.insert_resource(Avoidance::default());
    world.resource_mut::<Clock>().rewind();
    world.write_message(WallsChanged { rect });
}
