//! What a unit fights with.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// A unit whose reach is over this long shoots, and does not close in.
const LONGEST_MELEE_REACH: f32 = 4.0;

/// Makes a unit a fighter. It is read once, in the unit's first tick with it. Lengths are in the world's units.
///
/// A unit strikes an enemy in reach wherever it stands, but leaves its place only under an [attack](super::ATTACK).
#[derive(Component, Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Arms {
    /// With none, it cannot be hurt.
    pub health: Option<f32>,
    /// The health that a blow takes.
    pub damage: f32,
    /// The seconds from one blow to the next.
    pub reload: f32,
    /// From its own edge to the enemy's.
    pub reach: f32,
    /// Which others it beats, and is beaten by.
    pub arm: Option<Arm>,
    /// A blow from the side hurts it by this share more, and one from behind by twice that.
    pub flank: f32,
    /// How much the ground counts, from 0 to 1: its blows are harder downhill, and weaker uphill and from slow ground.
    pub footing: f32,
    /// Its regiment runs once it has lost this share of its men, or the mean of theirs. At 1 it never does.
    pub morale: f32,
}

impl Default for Arms {
    fn default() -> Self {
        Self { health: None, damage: 0.0, reload: 1.0, reach: 0.5, arm: None, flank: 0.0, footing: 0.0, morale: 1.0 }
    }
}

impl Arms {
    /// Whether it strikes from afar.
    pub fn shoots(&self) -> bool {
        self.reach > LONGEST_MELEE_REACH
    }
}

/// The three arms, of which each beats one of the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arm {
    /// Stops horse from the front.
    Pike,
    /// Wears down pikes from afar, and is weak hand to hand.
    Shot,
    /// Rides down shot.
    Horse,
}

impl Arm {
    /// The arm that it beats.
    pub fn prey(self) -> Self {
        match self {
            Self::Pike => Self::Horse,
            Self::Shot => Self::Pike,
            Self::Horse => Self::Shot,
        }
    }
}
