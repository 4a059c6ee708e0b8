//! A scenario as two players play it.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Scenario, demos, read, write};
use crate::files::{Context, Error, Result, ensure, read_text};
use crate::sim::Command;

impl Scenario {
    /// The same with no computer on either side, and the host's and the guest's team: the lowest two above 0.
    pub fn for_two(&self) -> Result<(Self, [u8; 2])> {
        ensure!(!self.is_replay, "a replay cannot be played by two");
        let teams: BTreeSet<u8> =
            self.groups.iter().map(|(group, _)| group.unit.team).filter(|&team| team > 0).collect();
        let teams: Vec<u8> = teams.into_iter().collect();
        let &teams =
            teams.first_chunk().ok_or_else(|| Error::new("a game of two needs two teams above 0, as a battle has"))?;
        let mut scenario = Self { waits: false, ..self.first_match() };
        scenario.combat.opponent.take_if(|opponent| teams.contains(&opponent.team));
        Ok((scenario, teams))
    }

    /// The text of a file that gives the same game. `None` for one that is built in.
    pub fn file_for_a_guest(&self) -> Option<String> {
        let scenario = Self { window: toml::Table::new(), ..self.first_match() };
        let demo = demos::named(self.name.as_ref()).and_then(|demo| demo.load(None).ok());
        demo.is_none_or(|demo| demo.digest() != scenario.digest()).then(|| write::scenario(&scenario, true))
    }

    fn first_match(&self) -> Self {
        Self { seed: self.seed.wrapping_sub(self.rematches), rematches: 0, ..self.clone() }
    }

    /// A hash of all in it that decides how a game goes.
    pub fn digest(&self) -> u64 {
        write::digest(self)
    }

    /// Reads a file of `[[event]]` tables for this scenario's map. Returns the commands by tick.
    pub fn read_orders(&self, path: &Path) -> Result<Vec<(u32, Command)>> {
        read::orders(&read_text(path)?, path.parent().unwrap_or(path), self).in_file(path)
    }
}
