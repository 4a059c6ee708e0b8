//! The schedule of a tick, and the system sets that a game orders its own systems by.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;

/// The schedule of one tick. [`Clock`](crate::Clock) runs it before `Update`, as often as the time since the last
/// frame calls for.
///
/// It is not `FixedUpdate`, so that a game keeps its own fixed rate and can pause its units alone. Otherwise it is
/// alike: `Time` is the tick's, messages wait for it, and it runs on the main thread. Its systems all hear Tercio's
/// messages in the tick after they were sent, which is what lets those roll back.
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
    /// Every stage in order, with its name.
    pub const ALL: [(Self, &str); 4] =
        [(Self::Orders, "orders"), (Self::Paths, "paths"), (Self::Steering, "steering"), (Self::Crowd, "crowd")];
}

/// Tercio's systems in `RunFixedMainLoop`. Give one a run condition to tie it to a state of your game.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TercioSystems {
    /// Applies commands, and runs the ticks that are due.
    Ticking,
    /// Writes each unit's `Transform`.
    TransformSync,
}

/// Where a script [applies](crate::apply_now) its commands in [`Tick`]: after the queue's, and before [`GameRules`].
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScriptedCommands;

/// Where a game's own rules go in [`Tick`]: after all of the tick's commands, and before places are chosen.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct GameRules;
