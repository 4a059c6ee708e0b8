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
//! | [`sim`] | units as entities, commands, the stages of a tick, and checkpoints | yes |
//! | [`battle`] | health, blows, attack-move and an opponent | yes |
//! | [`scenario`] | scenario files and runs without a window | it brings its own |
//! | `game` | selection, orders, camera, drawing, panel and overlays | yes |

// The layers, each using only those before it.
mod cache;
mod files;
mod math;

pub mod map;

pub mod path;

pub mod formation;

pub mod crowd;

mod engine;

pub mod sim;

pub mod battle;

pub mod scenario;

#[cfg(feature = "game")]
pub mod game;

#[doc(hidden)]
pub mod cli;

pub use files::Error;

/// What most games need. `Command` is here as `UnitCommand` and `Move` as `UnitMove`, because Bevy's prelude has
/// both names too. `Move` is here as well, for games without Bevy's picking.
pub mod prelude {
    pub use crate::formation::{Formation, Ink, Picture, Shape};
    #[cfg(feature = "game")]
    pub use crate::game::{
        CommandCamera, GamePlugins, OrdersPlugin, Selectable, Selection, SelectionChanged, SelectionPlugin,
    };
    pub use crate::map::{CellRect, Class, Grid, Heights, Terrain};
    pub use crate::sim::{
        Activity, Approach, Arrived, Battlefield, Body, Command as UnitCommand, CommandQueue, CutOff, InRange, Move,
        Move as UnitMove, Obstacle, OnGround, OutOfRange, Plane, Setting, TargetLost, Task, TercioPlugins, Unit,
        UnitArrived, UnitQuery, Units, Unreachable,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;

#[cfg(all(doctest, feature = "game"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryGuide;
