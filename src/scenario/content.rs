//! What a scenario holds.

use bevy::prelude::*;

use crate::map::Grid;
use crate::sim::{Command, Group};

/// The format that this release writes, and the newest that it reads.
pub(super) const VERSION: u32 = 1;
pub(super) const DEFAULT_SECONDS: f64 = 60.0;

/// Where a group's units start.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Start {
    Square { count: u32, at: Vec2 },
    Exactly(Vec<Vec2>),
}

impl Start {
    pub(super) fn count(&self) -> usize {
        match self {
            Self::Square { count, .. } => *count as usize,
            Self::Exactly(positions) => positions.len(),
        }
    }
}

/// A scenario that has been read and checked, with its map and pictures in memory.
#[derive(Debug, Clone, PartialEq)]
pub struct Scenario {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) ticks: u32,
    pub(super) seed: u64,
    pub(super) grid: Grid,
    pub(super) groups: Vec<(Group, Start)>,
    /// By tick.
    pub(super) events: Vec<(u32, Command)>,
}

impl Scenario {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many ticks it asks to run for.
    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    /// Gives a scenario without groups an empty one, so that the units a player adds can be recorded.
    #[cfg(feature = "game")]
    pub(crate) fn with_a_group(mut self) -> Self {
        if self.groups.is_empty() {
            self.groups.push((Group { name: "units".into(), ..default() }, Start::Exactly(Vec::new())));
        }
        self
    }

    /// The same start with other events.
    #[cfg(feature = "game")]
    pub(crate) fn replayed(&self, events: Vec<(u32, Command)>, ticks: u32) -> Self {
        Self { events, ticks, ..self.clone() }
    }

    pub(super) fn unit_count(&self) -> usize {
        self.groups.iter().map(|(_, start)| start.count()).sum()
    }
}
