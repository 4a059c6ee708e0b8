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
pub(crate) mod demos;
mod events;
mod fields;
#[cfg(feature = "game")]
mod from_picture;
mod land;
mod open;
mod outline;
pub(crate) mod pictures;
mod read;
mod reader;
#[cfg(feature = "game")]
mod recording;
mod saved;
mod script;
mod simulation;
mod snapshot;
mod start;
mod summary;
pub(crate) mod trace;
mod validate;
mod write;

pub use content::Scenario;
use content::{DEFAULT_SECONDS, Start, VERSION};
#[cfg(feature = "game")]
pub(crate) use from_picture::Reading;
pub(crate) use reader::class_number;
#[cfg(feature = "game")]
pub(crate) use recording::Recording;
pub use script::ScriptPlugin;
pub(crate) use script::{Script, Scripted};
pub use simulation::Simulation;
pub use summary::Summary;
