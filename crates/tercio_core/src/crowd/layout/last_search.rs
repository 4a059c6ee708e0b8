//! What neighbour lists are made from, and how long they last.
//!
//! In a step an agent moves a small part of its width, so its nearest neighbours hardly change. A large crowd keeps its
//! slots and lists for a few steps, as molecular dynamics does. Only who is on a list is old: positions are always new.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::extremes::Extremes;
use super::lists::ListLengths;
use super::records::{Body, Intent};
use crate::crowd::agent::{STEP_SECONDS, longest_step};
use crate::head_counts::LASTING_LISTS_AGENTS;
use crate::math;

const MAX_STEPS: u32 = 4;
/// Lists last while nobody has moved by more than so many of the smallest radius.
const MAX_DRIFT_RADII: f32 = 1.25;
/// Or by this many metres, which is well within the gaps at which sleepers and large agents are noticed.
const MAX_DRIFT_METRES: f32 = 0.75;
/// Metres that nobody looks beyond.
const MAX_RANGE: f32 = 300.0;

/// All that one search read, by slot. A saved game keeps this, since the same lists can be made from it again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct LastSearch {
    /// Padding has [`PADDING`](super::rows::PADDING).
    pub(in crate::crowd) ids: Vec<u32>,
    pub(in crate::crowd) positions: Vec<Vec2>,
    /// How many metres each looked for neighbours.
    pub(in crate::crowd) ranges: Vec<f32>,
    pub(in crate::crowd) ranks: ListLengths,
    /// `None` if the lists serve only the step that made them.
    pub(in crate::crowd) lifetime: Option<Lifetime>,
}

/// How long lists last.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(in crate::crowd) struct Lifetime {
    pub last_step: u32,
    /// The metres that an agent may be from where it was.
    pub max_drift: f32,
}

impl Lifetime {
    /// That of lists that are made in a step, for so many waking agents.
    pub fn new(step: u32, waking: usize, extremes: &Extremes) -> Option<Self> {
        let max_drift = (MAX_DRIFT_RADII * extremes.least_radius).min(MAX_DRIFT_METRES);
        let more_steps = ((max_drift / longest_step(extremes.greatest_speed)) as u32).min(MAX_STEPS - 1);
        (waking >= LASTING_LISTS_AGENTS && more_steps > 0).then_some(Self { last_step: step + more_steps, max_drift })
    }
}

/// How far an agent looks. However short-sighted it is, it must find those that it may touch while its list lasts.
#[inline]
pub(in crate::crowd) fn range(body: &Body, intent: &Intent, lifetime: Option<Lifetime>) -> f32 {
    // A sleeper needs a list only if it may wake before the next search.
    if intent.is_passive() && lifetime.is_none() {
        return 0.0;
    }
    let touching = body.radius() * 2.5 + intent.max_speed() * (2.0 * STEP_SECONDS) + 0.1;
    let touching = touching + lifetime.map_or(0.0, |lifetime| 2.0 * lifetime.max_drift);
    math::lesser(MAX_RANGE, math::greater(touching, intent.neighbor_distance()))
}
