//! What a battle is fought for.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// The attacker takes the area with at least this many in it, and so many for each defender there.
const LEAST_TO_TAKE: usize = 20;
const ODDS_TO_TAKE: usize = 3;
/// An army leaves the field once no more than one in so many of it still stands.
const ROUT_ONE_IN: usize = 4;

/// A team wins when three quarters of the other have fallen or run. Otherwise the attacker must take the area in time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// The team that has to win.
    pub attacker: u8,
    /// The team that only has to last.
    pub defender: u8,
    /// Two opposite corners of the ground that is fought for, if any is.
    pub area: Option<[Vec2; 2]>,
    /// The tick at which the defender has won.
    pub last_tick: u32,
}

impl Goal {
    /// The team that fights another.
    pub fn foe_of(&self, team: u8) -> u8 {
        if team == self.attacker { self.defender } else { self.attacker }
    }

    /// `raised` tells how many a team has had. `standing` has the team and position of each fighter who has not run.
    pub(super) fn winner(
        &self,
        tick: u32,
        raised: impl Fn(u8) -> u32,
        standing: impl Iterator<Item = (u8, Vec2)>,
    ) -> Option<u8> {
        let area = self.area.map(|[a, b]| Rect::from_corners(a, b));
        let mut heads = [0, 0];
        let mut inside = [0, 0];
        for (team, position) in standing.filter(|&(team, _)| team == self.attacker || team == self.defender) {
            let side = usize::from(team == self.defender);
            heads[side] += 1;
            inside[side] += usize::from(area.is_some_and(|area| area.contains(position)));
        }
        let is_taken = inside[0] >= LEAST_TO_TAKE.min(heads[0]).max(1 + ODDS_TO_TAKE * inside[1]);
        match () {
            () if is_routed(heads[0], raised(self.attacker)) => Some(self.defender),
            () if is_routed(heads[1], raised(self.defender)) || is_taken => Some(self.attacker),
            () => (tick >= self.last_tick).then_some(self.defender),
        }
    }
}

/// A side that has yet to arrive has not lost.
pub(super) fn is_routed(standing: usize, raised: u32) -> bool {
    raised > 0 && standing * ROUT_ONE_IN <= raised as usize
}
