//! Two players over a network, on `ggrs`. Needs the `network` feature.
//!
//! ```text
//! Command -> Note -> bytes -> a Piece in each frame -> ggrs -> Guard -> socket
//! ```
//!
//! Add [`NetworkPlugin`], set the same game up at both ends, and insert a [`Network`]. The stock controls then send the
//! player's orders through it. The traffic is not encrypted, and each end knows the whole state.

mod exchange;
mod guard;
mod note;
mod piece;
mod players;
mod rights;
mod seat;
mod status;
#[cfg(test)]
mod tests;
mod timeline;
mod udp;

use bevy::prelude::*;

pub use note::MAX_COMMAND_BYTES;
pub use players::Network;
pub use seat::Seat;
pub use status::{Ending, Status};

use crate::sim::TercioSystems;

/// While there is a [`Network`], it runs the ticks in place of the [`Clock`](crate::sim::Clock).
#[derive(Debug, Default)]
pub struct NetworkPlugin;

impl Plugin for NetworkPlugin {
    fn build(&self, app: &mut App) {
        app.configure_sets(RunFixedMainLoop, TercioSystems::Ticking.run_if(not(resource_exists::<Network>)));
        app.add_systems(RunFixedMainLoop, Network::update.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop));
    }
}
