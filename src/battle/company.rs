//! What a battle remembers of each body of fighters, and the sum of that for a regiment.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Arm, Arms};

/// A regiment wavers with less than this share of its nerve left.
const WAVERING_NERVE: f32 = 0.35;

/// The fighters in one regiment that are of one group and have the same arms. Most regiments are a single company.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Company {
    /// The name of its regiment, unless that is its group's.
    pub regiment: Option<String>,
    pub group: String,
    pub team: u8,
    pub arms: Arms,
    pub raised: u32,
    pub fallen: u32,
    /// How many have left the game otherwise.
    pub gone: u32,
    pub kills: u32,
    /// How shaken it is, as a number of men that it might as well have lost.
    pub shock: f32,
    pub ran_at_tick: Option<u32>,
    /// It runs, but has not lost too many to stand again.
    pub may_rally: bool,
    /// The last blow that it took and the tick of the last that it dealt, while those are recent.
    pub hit: Option<Hit>,
    pub struck_tick: Option<u32>,
}

/// A blow that a regiment has taken.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// When.
    pub tick: u32,
    /// Where the striker stood.
    pub from: Vec2,
    /// Whether it came from afar.
    pub is_shot: bool,
}

impl Company {
    /// The name and the team that its regiment goes by.
    pub fn regiment(&self) -> (&str, u8) {
        (self.regiment.as_ref().unwrap_or(&self.group), self.team)
    }

    /// How many are on the field.
    pub fn heads(&self) -> u32 {
        self.raised.saturating_sub(self.fallen + self.gone)
    }

    /// How many it can lose before it runs.
    pub fn bearable(&self) -> f32 {
        self.arms.morale * self.raised.saturating_sub(self.gone) as f32
    }
}

/// How a regiment fares.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Its name.
    pub name: String,
    /// Its team.
    pub team: u8,
    /// The arm of most of its men.
    pub arm: Option<Arm>,
    /// The longest reach of any of them.
    pub reach: f32,
    /// How many it has had.
    pub raised: u32,
    /// How many of them have fallen.
    pub fallen: u32,
    /// How many have neither fallen, run nor left.
    pub standing: u32,
    /// How many enemies it has felled.
    pub kills: u32,
    /// Its morale, from 1 when it is fresh to 0 when it runs.
    pub nerve: f32,
    /// The last blow that it took, if that was in the last few seconds.
    pub hit: Option<Hit>,
    /// Whether it has shot in the last few seconds.
    pub is_firing: bool,
}

impl Report {
    /// The companies are those of one regiment, and there is at least one.
    pub(super) fn of(companies: &[&Company]) -> Self {
        let all = || companies.iter().copied();
        let firm = || all().filter(|company| company.ran_at_tick.is_none());
        let bearable: f32 = firm().map(Company::bearable).sum();
        let strain: f32 = firm().map(|company| company.fallen as f32 + company.shock).sum();
        let nerve = match () {
            () if firm().next().is_none() => 0.0,
            () if firm().all(|company| company.arms.morale >= 1.0) => 1.0,
            () if strain == 0.0 => 1.0,
            () => (1.0 - strain / bearable).max(0.0),
        };
        let (name, team) = companies[0].regiment();
        Self {
            name: name.into(),
            team,
            arm: all().max_by_key(|company| company.raised).and_then(|company| company.arms.arm),
            reach: all().filter(|company| company.heads() > 0).map(|company| company.arms.reach).fold(0.0, f32::max),
            raised: all().map(|company| company.raised).sum(),
            fallen: all().map(|company| company.fallen).sum(),
            standing: firm().map(Company::heads).sum(),
            kills: all().map(|company| company.kills).sum(),
            nerve,
            hit: all().filter_map(|company| company.hit).max_by_key(|hit| hit.tick),
            is_firing: all().any(|company| company.arms.shoots() && company.struck_tick.is_some()),
        }
    }

    /// Whether it is close to running.
    pub fn is_wavering(&self) -> bool {
        self.standing > 0 && self.nerve < WAVERING_NERVE
    }
}
