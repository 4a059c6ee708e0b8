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

pub(crate) mod demos;
mod events;
mod fields;
mod read;
#[cfg(feature = "game")]
mod recording;
mod script;
mod simulation;
mod snapshot;
mod summary;
pub(crate) mod trace;
mod validate;
mod write;

use std::path::Path;

use bevy::prelude::*;

#[cfg(feature = "game")]
pub(crate) use recording::Recording;
pub(crate) use script::Script;
pub use script::ScriptPlugin;
pub use simulation::Simulation;
pub use summary::Summary;

use crate::files::{Context, Result, read_text, write_whole};
use crate::map::Grid;
use crate::sim::{self, Command, Group, Groups, Seed};

/// The format that this release writes, and the newest that it reads.
const VERSION: u32 = 1;
const DEFAULT_SECONDS: f64 = 60.0;

/// Where a group's units start.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Start {
    Square { count: u32, at: Vec2 },
    Exactly(Vec<Vec2>),
}

impl Start {
    fn count(&self) -> usize {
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
    seed: u64,
    grid: Grid,
    groups: Vec<(Group, Start)>,
    /// By tick.
    events: Vec<(u32, Command)>,
}

impl Scenario {
    /// Opens a scenario file, or the built-in demo of that name if there is no such file.
    pub fn open(path_or_demo: impl AsRef<Path>) -> Result<Self> {
        Self::open_with_units(path_or_demo.as_ref(), None)
    }

    /// Reads a scenario from text. The files that it names are looked for in `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        read::scenario(text, folder.as_ref(), None, 1.0)
    }

    /// With `units`, the groups that have a `count` are scaled to that total, and a demo's map grows to hold them.
    pub(crate) fn open_with_units(path: &Path, units: Option<u32>) -> Result<Self> {
        if let Some(demo) = demos::named(path).filter(|_| !path.is_file()) {
            return demo.load(units).in_file(path);
        }
        let is_bare_name = !path.exists() && path.extension().is_none() && path.components().count() == 1;
        let hint = if is_bare_name { format!("; the built-in demos are {}", demos::names()) } else { String::new() };
        let text = read_text(path).map_err(|error| crate::Error::new(format!("{error}{hint}")))?;
        read::scenario(&text, path.parent().unwrap_or(path), units, 1.0).in_file(path)
    }

    /// Like `open_with_units`, but a map or a painted picture will do too. It gets one army in its middle.
    #[cfg(feature = "game")]
    pub(crate) fn open_any(path: &Path, units: Option<u32>) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "map" && image::ImageFormat::from_extension(&extension).is_none() {
            return Self::open_with_units(path, units);
        }
        let grid = Grid::load(path)?;
        let open_cells = grid.bounds().cells().filter(|&cell| !grid.is_solid(cell)).count() as u32;
        let middle = grid.size() / 2;
        let roomiest = grid.bounds().cells().max_by_key(|&cell| (grid.margin(cell), -cell.distance_squared(middle)));
        let army = Start::Square {
            count: units.unwrap_or((open_cells / 20).clamp(1, 1000)),
            at: roomiest.unwrap_or(middle).as_vec2() + 0.5,
        };
        let (name, groups) = (
            path.file_stem().unwrap_or_default().to_string_lossy().into(),
            vec![(Group { name: "army".into(), ..default() }, army)],
        );
        let scenario = Self {
            name,
            description: String::new(),
            ticks: sim::ticks_in(DEFAULT_SECONDS),
            seed: 0,
            grid,
            groups,
            events: vec![],
        };
        validate::groups(&scenario).in_file(path).map(|()| scenario)
    }

    /// Writes the scenario as one file that needs no others, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let text = write::scenario(self);
        let too_large = "the scenario would be over the limit of 64 MiB, and could not be opened again";
        crate::files::ensure!(text.len() <= 64 << 20, "{}: {too_large}", path.as_ref().display());
        write_whole(path.as_ref(), |out| out.write_all(text.as_bytes()))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many ticks it asks to run for.
    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    /// Replaces the map and all units of a world with this scenario's start. Fails if a group does not fit.
    ///
    /// The world needs [`TercioPlugins`](sim::TercioPlugins), and [`ScriptPlugin`] if the events are to happen.
    pub fn start(&self, world: &mut World) -> Result<()> {
        let journal = world.remove_resource::<sim::Journal>();
        sim::reset(world, self.grid.clone());
        world.insert_resource(Seed(self.seed));
        world.insert_resource(Groups(self.groups.iter().map(|(group, _)| group.clone()).collect()));
        for (Group { name, .. }, start) in &self.groups {
            let spawn = match start {
                &Start::Square { count, at } => Command::Spawn { group: name.clone(), count, at },
                Start::Exactly(positions) => Command::SpawnAt { group: name.clone(), positions: positions.clone() },
            };
            sim::apply_command(world, spawn)?;
        }
        world.insert_resource(Script::new(&self.events));
        if journal.is_some() {
            world.init_resource::<sim::Journal>();
        }
        Ok(())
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

    fn unit_count(&self) -> usize {
        self.groups.iter().map(|(_, start)| start.count()).sum()
    }
}
