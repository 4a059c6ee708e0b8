//! The three opponents.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::sim::TICKS_PER_SECOND;

/// How well the [`Opponent`](super::Opponent) plays.
#[derive(Resource, Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Skill {
    /// It sends its regiments forward one by one, and picks no targets.
    Easy,
    /// It keeps a line and a reserve, sends each arm against the one that it beats, and takes its horse round a wing.
    #[default]
    Middle,
    /// It also guards its shot and draws it back from pikes, keeps its horse off them, and pulls out to charge again.
    Hard,
}

impl Skill {
    /// The share of its turns in which a troop gets no order. The seed says which.
    pub(super) fn hesitation_share(self) -> f32 {
        match self {
            Self::Easy => 0.5,
            Self::Middle => 0.3,
            Self::Hard => 0.05,
        }
    }

    pub(super) fn thinking_ticks(self) -> u32 {
        TICKS_PER_SECOND
            * match self {
                Self::Easy => 4,
                Self::Middle => 2,
                Self::Hard => 1,
            }
    }
}
