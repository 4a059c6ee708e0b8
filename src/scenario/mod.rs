//! Scenario files: a map, groups of units and a script of timed commands. Recordings and saved games are scenarios too.
//!
//! ```
//! use tercio::scenario::{Scenario, Simulation};
//!
//! let mut simulation = Simulation::new(&Scenario::open("corridor")?)?;
//! for _ in 0..30 {
//!     simulation.tick()?;
//! }
//! assert_eq!(simulation.summary().units, 200);
//! # Ok::<(), tercio::Error>(())
//! ```

mod combat;
mod content;
pub mod demos;
mod events;
mod fields;
#[cfg(feature = "game")]
mod from_picture;
mod land;
mod open;
mod outline;
pub mod pictures;
mod read;
mod reader;
#[cfg(feature = "game")]
mod recording;
mod rules;
mod saved;
mod script;
mod simulation;
#[cfg(feature = "game")]
mod skirmish;
mod snapshot;
mod start;
mod summary;
mod two_players;
mod validate;
mod write;

#[cfg(feature = "game")]
pub(crate) use combat::{Combat, SKILL_NAMES, model_of};
use content::{DEFAULT_SECONDS, Start, VERSION};
pub use content::{Notes, Scenario};
#[cfg(feature = "game")]
pub use from_picture::Reading;
#[cfg(feature = "game")]
pub(crate) use recording::Recording;
pub use script::ScriptPlugin;
pub(crate) use script::{Script, Scripted};
pub use simulation::Simulation;
pub use summary::Summary;
