//! The scenarios that are built into the program.

use std::path::Path;

use super::{Scenario, read};
use crate::files::Result;
use crate::map::MAX_SIDE;

/// A scenario that is built in.
#[derive(Debug)]
pub struct Demo {
    /// What it is opened by.
    pub name: &'static str,
    text: &'static str,
}

macro_rules! demos {
    ($($name:literal),+) => {
        [$(Demo { name: $name, text: include_str!(concat!("../../assets/demos/", $name, ".toml")) }),+]
    };
}

/// The demos. The first is the default.
pub const DEMOS: [Demo; 8] = demos!["battlefield", "parade", "siege", "plaza", "corridor", "circle", "horde", "blank"];

/// The battles against the computer.
pub const BATTLES: [Demo; 3] = demos!["battle", "fort", "field"];

/// The demo or battle with a name, in any case.
pub fn named(name: &Path) -> Option<&'static Demo> {
    DEMOS.iter().chain(&BATTLES).find(|demo| name.as_os_str().eq_ignore_ascii_case(demo.name))
}

pub(super) fn names() -> String {
    [&DEMOS.map(|demo| demo.name)[..], &BATTLES.map(|demo| demo.name)].concat().join(", ")
}

impl Demo {
    /// What it shows, read without loading the rest.
    #[cfg(feature = "game")]
    pub fn description(&self) -> &'static str {
        self.text.lines().find_map(|line| line.strip_prefix("description = ")).unwrap_or_default().trim_matches('"')
    }

    /// Reads it, with its army scaled to so many units and its map to suit.
    pub fn load(&self, units: Option<u32>) -> Result<Scenario> {
        let as_written = Scenario::parse(self.text, "")?;
        let Some(units) = units else { return Ok(as_written) };
        let widest = (MAX_SIDE - 1) as f32 / as_written.grid.size().max_element() as f32;
        let stretch = (units as f32 / as_written.unit_count().max(1) as f32).sqrt().clamp(1.0, widest);
        read::scenario(self.text, Path::new(""), Some(units), stretch)
    }
}
