//! What a scenario holds.

use std::sync::Arc;

use glam::Vec2;

use super::combat::Combat;
use super::reader::class_number;
use crate::battle::Opponent;
use crate::engine::State;
use crate::engine::saves::Description;
use crate::files::Result;
use crate::map::{Grid, Terrain};
use crate::sim::{Command, Group, Link, SavedWorld};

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
    pub(crate) seed: u64,
    /// How much has been added to the seed, so that an opponent does not play the same game twice.
    pub(crate) rematches: u64,
    pub(crate) grid: Grid,
    pub(crate) terrain: Terrain,
    /// The units of a saved game are not here, but in its description.
    pub(super) groups: Vec<(Group, Start)>,
    pub(super) links: Vec<Link>,
    /// The teams of each.
    pub(super) alliances: Vec<Vec<u8>>,
    /// By tick.
    pub(crate) events: Vec<(u32, Command)>,
    pub(super) saved: Option<Arc<SavedGame>>,
    /// Why a saved game could not be opened exactly.
    pub(super) warning: Option<String>,
    pub(crate) combat: Combat,
    /// Its events start again once its length is up.
    pub(crate) loops: bool,
    /// In a window, its events after the first tick wait until the player asks for them.
    pub(crate) waits: bool,
    /// Its events are a game that was played.
    pub(crate) is_replay: bool,
    /// What the window keeps with a saved game, such as its camera.
    pub(crate) window: toml::Table,
}

/// A scenario's description, and what a window keeps with a saved game.
#[derive(Debug, Clone)]
pub struct Notes {
    description: String,
    window: toml::Table,
}

/// What a saved game goes on from.
#[derive(Debug)]
pub(super) struct SavedGame {
    pub description: Description,
    pub saved_world: SavedWorld,
    /// It adds only that the game goes on to the same bits.
    pub exact: Option<State>,
}

impl PartialEq for SavedGame {
    fn eq(&self, other: &Self) -> bool {
        let bits = |saved: &Self| saved.exact.as_ref().map(State::checksum);
        self.description == other.description && self.saved_world == other.saved_world && bits(self) == bits(other)
    }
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

    /// Says why, if this is an exact save that goes on from its description: from a standstill, and not to the bit.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// The tick that it starts at, which is 0 unless it is a saved game. Its length and events count from there.
    pub fn first_tick(&self) -> u32 {
        self.saved.as_ref().map_or(0, |saved| saved.description.details.tick)
    }

    /// Its opponent, in the ticks of the game.
    pub(crate) fn opponent(&self) -> Option<Opponent> {
        let opponent = self.combat.opponent?;
        Some(Opponent { first_tick: opponent.first_tick.saturating_add(self.first_tick()), ..opponent })
    }

    /// A scenario with nobody on a map.
    pub(super) fn on(grid: Grid, name: &str) -> Self {
        Self {
            name: name.into(),
            description: String::new(),
            ticks: crate::engine::ticks_in(DEFAULT_SECONDS),
            seed: 0,
            rematches: 0,
            terrain: Terrain::flat(&grid),
            grid,
            groups: Vec::new(),
            links: Vec::new(),
            alliances: Vec::new(),
            events: Vec::new(),
            saved: None,
            warning: None,
            combat: Combat::default(),
            loops: false,
            waits: false,
            is_replay: false,
            window: toml::Table::new(),
        }
    }

    /// A replay of some [recorded](crate::sim::Simulator::take_recording) commands from the same start, so many ticks
    /// long. Their ticks count from the start too.
    #[must_use]
    pub fn replayed(&self, events: Vec<(u32, Command)>, ticks: u32) -> Self {
        Self { events, ticks, is_replay: true, loops: false, waits: false, ..self.clone() }
    }

    /// The walls that it starts with.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The ground that it starts with.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The links that it starts with.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The number of its class with a name. Fails with the names that there are.
    pub fn class_named(&self, name: &str) -> Result<u8> {
        class_number(&self.terrain.classes().iter().map(|class| class.name.clone()).collect::<Vec<_>>(), name)
    }

    /// Drops all but what the simulation has no use for.
    pub fn into_notes(self) -> Notes {
        Notes { description: self.description, window: self.window }
    }

    /// Gives a save the notes of the scenario that its game began with.
    #[must_use]
    pub fn with_notes(self, Notes { description, window }: Notes) -> Self {
        Self { description, window, ..self }
    }

    pub(super) fn unit_count(&self) -> usize {
        self.groups.iter().map(|(_, start)| start.count()).sum()
    }
}
