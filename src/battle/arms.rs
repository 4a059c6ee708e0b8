//! What a unit fights with.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::sim::TICKS_PER_SECOND;

/// A unit whose reach is over this long shoots, and does not close in.
const LONGEST_MELEE_REACH: f32 = 4.0;

/// Makes a unit a fighter. It is read once, in the unit's first tick with it. Lengths are in the world's units.
///
/// A unit strikes an enemy in reach wherever it is. It leaves its place only under an [attack](super::ATTACK), or to
/// step up into the gap of a fallen mate.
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
    /// Its regiment runs once it has lost this share of its men, and sooner if it is shaken. At 1 it never does.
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

    pub(super) fn reload_ticks(&self) -> u32 {
        ((self.reload * TICKS_PER_SECOND as f32).round() as u32).max(1)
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
    /// All three.
    pub const ALL: [Self; 3] = [Self::Pike, Self::Shot, Self::Horse];

    /// The arms that it has in the built-in battles.
    pub fn usual_arms(self) -> Arms {
        let (health, damage, reload, reach) = match self {
            Self::Pike => (16.0, 1.5, 1.0, 1.8),
            Self::Shot => (10.0, 2.0, 3.0, 28.0),
            Self::Horse => (28.0, 3.0, 1.0, 1.0),
        };
        Arms { health: Some(health), damage, reload, reach, arm: Some(self), flank: 0.5, footing: 1.0, morale: 0.6 }
    }

    /// The arm that it beats.
    pub fn prey(self) -> Self {
        match self {
            Self::Pike => Self::Horse,
            Self::Shot => Self::Pike,
            Self::Horse => Self::Shot,
        }
    }
}
