//! What the members of one attack share, so that they close with the enemy as one body.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::sim::{CommandId, TICKS_PER_SECOND};

/// Every member looks round within this many ticks, and the party then acts on what the nearest to an enemy saw.
pub(super) const COUNCIL_TICKS: u32 = TICKS_PER_SECOND / 2;
/// A party that has seen no enemy for this long goes on its way.
const CONTACT_TICKS: u32 = TICKS_PER_SECOND;
/// A party that an enemy has drawn on for this distance lets it go, and for so long meets nobody.
const LEASH: f32 = 14.0;
const BREAK_OFF_TICKS: u32 = 5 * TICKS_PER_SECOND;
/// While the enemy stands, the leash is taken in again at this speed.
const LEASH_RETURN_SPEED: f32 = 0.3;

/// An attack order by its command and its serial, and whether it is its shooters that are meant. They stop to fire
/// while its pikes go on.
pub(super) type Party = (CommandId, u32, bool);

/// One member's sight of an enemy.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Meeting {
    /// Where the enemy is.
    pub point: Vec2,
    /// The way that the party would go to meet it.
    pub way: Vec2,
    /// How far beyond its reach the enemy is.
    pub beyond_reach: f32,
    /// The speed at which the enemy draws off.
    pub receding: f32,
    /// It is of the regiment that the party was sent against.
    pub is_quarry: bool,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Contact {
    /// Where the nearest enemy was at the last council.
    pub point: Vec2,
    /// When any member last met an enemy.
    tick: u32,
    /// The way that all advance, side by side.
    pub way: Vec2,
    pub receding: f32,
    /// How far the enemy has drawn the party on.
    led: f32,
    /// The closest meeting since the last council.
    closest: Option<Meeting>,
}

impl Contact {
    pub fn first(meeting: Meeting, tick: u32) -> Self {
        Self { point: meeting.point, tick, way: meeting.way, receding: meeting.receding, ..default() }
    }

    /// Whether the party is fighting. Otherwise it has broken off.
    pub fn is_kept(&self) -> bool {
        self.led <= LEASH
    }

    pub fn is_over(&self, tick: u32) -> bool {
        tick.saturating_sub(self.tick) > if self.is_kept() { CONTACT_TICKS } else { BREAK_OFF_TICKS }
    }

    pub fn hear(&mut self, meeting: Meeting, tick: u32) {
        self.tick = tick;
        if self.closest.is_none_or(|closest| meeting.beyond_reach < closest.beyond_reach) {
            self.closest = Some(meeting);
        }
    }

    pub fn hold_council(&mut self) {
        let Some(closest) = self.closest.take() else { return };
        self.point = closest.point;
        self.receding = closest.receding;
        // Once blows fall the ranks keep their way, or they would swing with each man that falls.
        if closest.beyond_reach > 0.0 || self.way == Vec2::ZERO {
            self.way = closest.way;
        }
        let speed = if closest.is_quarry { 0.0 } else { closest.receding };
        let seconds = COUNCIL_TICKS as f32 / TICKS_PER_SECOND as f32;
        self.led = (self.led + (speed - LEASH_RETURN_SPEED) * seconds).max(0.0);
    }
}
