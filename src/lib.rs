//! RTS unit control for Bevy: formations of any shape, D\* Lite paths on a changing map, and parallel ORCA crowds.
//!
//! Add [`TercioPlugins`](sim::TercioPlugins), put a [`Unit`](sim::Unit) on your own entities, and send
//! [`Command`](sim::Command)s. Their `Transform`s follow.
//!
//! ```
//! use std::time::Duration;
//!
//! use bevy::prelude::*;
//! use bevy::time::TimeUpdateStrategy;
//! use tercio::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, TercioPlugins));
//! app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
//!
//! let world = app.world_mut();
//! let mut spawn = |x| world.spawn((Unit::default(), Transform::from_xyz(x, 0.0, 10.0))).id();
//! let squad = vec![spawn(10.0), spawn(11.0), spawn(12.0), spawn(13.0)];
//! let wedge = UnitMove::to(Vec2::new(30.0, 20.0)).formation(Shape::Wedge);
//! world.resource_mut::<CommandQueue>().send(UnitCommand::order(squad.clone(), wedge));
//!
//! (0..100).for_each(|_| app.update());
//! let position = app.world().get::<Transform>(squad[0]).unwrap().translation;
//! assert!(position.distance(Vec3::new(30.0, 0.0, 20.0)) < 1.5);
//! ```
//!
//! | module | what it is | needs an `App` |
//! |---|---|---|
//! | [`map`] | the grid of walls, and terrain | no |
//! | [`path`] | D\* Lite and jump point search | no |
//! | [`formation`] | shapes, pictures, words and assignment | no |
//! | [`crowd`] | ORCA and contacts | no |
//! | [`engine`] | a whole game in plain Rust: commands in, ticks, views out, and saves | no |
//! | [`sim`] | units as entities, commands, the stages of a tick, and checkpoints | yes |
//! | [`battle`] | health, blows, attack-move and an opponent | yes |
//! | [`scenario`] | scenario files and runs without a window | it brings its own |
//! | `network` | two players, on `ggrs` | yes |
//! | `game` | selection, orders, camera, drawing, panel and overlays | yes |

// The layers, each using only those before it.
pub mod files;
mod looks;

pub mod battle;

pub mod scenario;

#[cfg(feature = "network")]
pub mod network;

#[cfg(feature = "game")]
pub mod game;

pub use tercio_core::{Error, crowd, engine, error, math, path};

/// The ground: a grid of one-metre cells, and its terrain.
pub mod map {
    pub use tercio_core::map::*;

    pub use crate::files::{GridFile, HeightsFile};
}

/// Where units stand: built-in shapes, pictures and words, and who takes which place.
pub mod formation {
    pub use tercio_core::formation::*;

    pub use crate::files::PictureFile;
}

/// The simulation as Bevy plugins: units are entities, and every change arrives as a [`Command`](sim::Command).
pub mod sim {
    pub use tercio_sim::*;

    pub use crate::looks::{BuiltInModels, livery};
}

/// What most games need. `Command` is here as `UnitCommand` and `Move` as `UnitMove`, because Bevy's prelude has
/// both names too.
pub mod prelude {
    pub use crate::formation::{Formation, Ink, Picture, PictureFile, Shape};
    #[cfg(feature = "game")]
    pub use crate::game::{
        CommandCamera, GamePlugins, OrderKind, OrdersPlugin, PlayerOrder, PlayerTeam, Selectable, Selection,
        SelectionChanged, SelectionPlugin,
    };
    pub use crate::map::{CellRect, Class, Grid, GridFile, Heights, HeightsFile, Terrain};
    pub use crate::sim::{
        Activity, AlongLink, Approach, Arrived, Battlefield, Body, BuiltInModels, Command as UnitCommand, CommandQueue,
        CutOff, EnteredLink, Gate, InRange, LeftLink, Link, Move as UnitMove, Obstacle, OnGround, OutOfRange, Outline,
        Plane, Setting, TargetLost, Task, TercioPlugins, Unit, UnitArrived, UnitQuery, Units, Unreachable,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;

#[cfg(all(doctest, feature = "game"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryGuide;
