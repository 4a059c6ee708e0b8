//! Tercio's algorithms and its engine, in plain Rust. It needs no Bevy, reads no file and looks at no clock.
//!
//! ```
//! use tercio_core::engine::{Command, Engine, Move, Units};
//! use tercio_core::formation::Shape;
//! use tercio_core::glam::Vec2;
//! use tercio_core::map::Grid;
//!
//! let mut engine = Engine::new(Grid::new(64, 64)?);
//! engine.apply(Command::Spawn { group: "pikes".into(), count: 20, at: Vec2::new(10.0, 32.0) })?;
//! engine.apply(Command::order(Units::All, Move::to(Vec2::new(40.0, 32.0)).formation(Shape::Wedge)))?;
//! (0..450).for_each(|_| engine.tick());
//! assert!(engine.state().units().all(|unit| unit.has_arrived()));
//! # Ok::<(), tercio_core::Error>(())
//! ```
//!
//! | module | what it is |
//! |---|---|
//! | [`map`] | the grid of walls, and terrain |
//! | [`path`] | D\* Lite and jump point search |
//! | [`formation`] | shapes, pictures and assignment |
//! | [`crowd`] | ORCA and contacts |
//! | [`engine`] | a whole game: commands in, ticks, views out, and saves |

// The layers, each using only those before it.
mod cache;
pub mod error;
mod head_counts;
pub mod math;

pub mod map;

pub mod path;

pub mod formation;

pub mod crowd;

pub mod engine;

#[cfg(feature = "bevy")]
mod bevy;

pub use error::Error;
pub use {glam, image};
