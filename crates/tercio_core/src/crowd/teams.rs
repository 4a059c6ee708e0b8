//! Which teams are against each other.

use serde::{Deserialize, Serialize};

/// Whether two [teams](super::Agent::team) are against each other, unless they are allies.
#[inline]
pub(crate) fn are_rivals(team: u8, other: u8) -> bool {
    team != other && team.min(other) > 0
}

/// The teams of each alliance, in order. An ally's ally is no ally, unless one alliance has all three.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Alliances(Vec<Vec<u8>>);

impl Alliances {
    pub fn as_slice(&self) -> &[Vec<u8>] {
        &self.0
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn are_enemies(&self, team: u8, other: u8) -> bool {
        are_rivals(team, other) && !self.are_allies(team, other)
    }

    /// A team is its own ally.
    #[inline]
    pub fn are_allies(&self, team: u8, other: u8) -> bool {
        let has_both = |teams: &Vec<u8>| teams.binary_search(&team).is_ok() && teams.binary_search(&other).is_ok();
        team == other || self.0.iter().any(has_both)
    }

    pub fn form(&mut self, teams: &[u8]) {
        let mut teams = teams.to_vec();
        teams.sort_unstable();
        teams.dedup();
        if !self.0.contains(&teams) {
            self.0.push(teams);
        }
    }

    /// Dissolves each alliance that has all of some teams.
    pub fn dissolve(&mut self, teams: &[u8]) {
        self.0.retain(|allies| !teams.iter().all(|team| allies.contains(team)));
    }
}
