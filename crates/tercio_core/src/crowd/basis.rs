//! What neighbour lists are made from, and how long they last.
//!
//! In a step an agent moves a small part of its width, so its nearest neighbours hardly change. A large crowd keeps its
//! slots and lists for a few steps, as molecular dynamics does. Only who is on a list is old: positions are always new.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::agent::{STEP_SECONDS, longest_step};
use super::extremes::Extremes;
use super::lists::Ranks;
use super::records::{Body, Intent};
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
pub(crate) struct Basis {
    /// Padding has [`PADDING`](super::rows::PADDING).
    pub(super) ids: Vec<u32>,
    pub(super) positions: Vec<Vec2>,
    /// How many metres each looked for neighbours.
    pub(super) ranges: Vec<f32>,
    pub(super) ranks: Ranks,
    /// `None` if the lists serve only the step that made them.
    pub(super) life: Option<Life>,
}

/// How long lists last.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Life {
    pub last_step: u32,
    /// The metres that an agent may be from where it was.
    pub max_drift: f32,
}

impl Life {
    /// That of lists that are made in a step, for so many waking agents.
    pub fn new(step: u32, waking: usize, extremes: &Extremes) -> Option<Self> {
        let max_drift = (MAX_DRIFT_RADII * extremes.least_radius).min(MAX_DRIFT_METRES);
        let more_steps = ((max_drift / longest_step(extremes.greatest_speed)) as u32).min(MAX_STEPS - 1);
        (waking >= LASTING_LISTS_AGENTS && more_steps > 0).then_some(Self { last_step: step + more_steps, max_drift })
    }
}

/// How far an agent looks. However short-sighted it is, it must find those that it may touch while its list lasts.
#[inline]
pub(super) fn range(body: &Body, intent: &Intent, life: Option<Life>) -> f32 {
    // A sleeper needs a list only if it may wake before the next search.
    if intent.is_passive() && life.is_none() {
        return 0.0;
    }
    let touching = body.radius() * 2.5 + intent.max_speed() * (2.0 * STEP_SECONDS) + 0.1;
    let touching = touching + life.map_or(0.0, |life| 2.0 * life.max_drift);
    math::lesser(MAX_RANGE, math::greater(touching, intent.neighbor_distance()))
}
