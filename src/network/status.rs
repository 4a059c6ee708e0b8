//! How a game of two stands.

use std::fmt;

/// How a game of two stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    /// The other player has yet to come.
    Waiting,
    /// Both are there.
    Playing,
    /// It has stopped, at the last tick that both had agreed on.
    Ended(Ending),
}

/// Why a game of two has stopped. It displays as a sentence for the player.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Both have reached the [clock's limit](crate::sim::Clock::set_limit), in the same state.
    Finished,
    /// The other player has left.
    Left,
    /// The host has not answered in ten seconds.
    NoAnswer,
    /// The other end has been silent for ten seconds.
    Silent,
    /// The other end runs this release of Tercio.
    OtherRelease(String),
    /// The other end has set up another game, of this name.
    OtherScenario(String),
    /// The checksums differ after this many ticks. Each end has been put back to that tick.
    Desync(u32),
    /// The other end has sent what no release of Tercio would.
    Garbled,
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finished => write!(out, "The game is over."),
            Self::Left => write!(out, "The other player has left."),
            Self::NoAnswer => write!(out, "No host has answered in 10 seconds."),
            Self::Silent => write!(out, "The other player has been silent for 10 seconds."),
            Self::OtherRelease(theirs) => {
                write!(
                    out,
                    "The release differs: the other player has {theirs:?}, and this is {}.",
                    super::note::RELEASE
                )
            }
            Self::OtherScenario(name) => write!(out, "The scenario differs: the other player has one named {name:?}."),
            Self::Desync(tick) => write!(out, "The two games differ by tick {tick}: their checksums do not match."),
            Self::Garbled => write!(out, "The other player has sent something that cannot be read."),
        }
    }
}
