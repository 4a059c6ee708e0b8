//! One end of a scenario that two play.

use super::Network;
use crate::files::Result;
use crate::scenario::Scenario;

/// Which end of a game of two this is, with the host's UDP address.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Seat {
    /// It waits there.
    Host(String),
    /// It calls there.
    Guest(String),
}

impl Seat {
    /// Opens the socket. Returns the scenario [for two](Scenario::for_two), and the network to insert once that has started.
    pub fn take(&self, scenario: &Scenario) -> Result<(Scenario, Network)> {
        let (for_two, teams) = scenario.for_two()?;
        let network = match self {
            Self::Host(address) => match scenario.file_for_a_guest() {
                Some(file) => Network::host(address, teams)?.offering(file),
                None => Network::host(address, teams)?,
            },
            Self::Guest(address) => Network::join(address, teams)?,
        };
        let network = network.playing(for_two.name(), for_two.digest());
        Ok((for_two, network))
    }
}
