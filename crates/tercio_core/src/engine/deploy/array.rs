//! Where each party goes when several get one order: they keep their array, and stay clear of each other.

use glam::Vec2;

use super::fitting::{Fitted, turned};
use super::party::Party;
use crate::engine::state::Move;
use crate::head_counts::MAX_PUSHED_PARTIES;
use crate::math;

/// The metres between the outer places of two parties, besides their units' own width.
pub(super) const GAP_METRES: f32 = 2.0;
/// A step is short up to this many metres beyond a formation's own ground. Within the cosine of its front it turns.
const SHORT_STEP_METRES: f32 = 8.0;
const FORWARD_COSINE: f32 = 0.5;
/// A party that is further from the rest than this many metres, and all their widths, is called in to that distance.
const STRAY_METRES: f32 = 40.0;
/// An array faces about if the cosine of its turn is under this, which is at 135 degrees.
const ABOUT_COSINE: f32 = -0.707;
const MAX_PUSHING_ROUNDS: usize = 60;

/// The order for one party.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Posting {
    /// Whom it is for.
    pub party: Party,
    /// Their move.
    pub plan: Move,
    /// The way that they will face.
    pub facing: Vec2,
    /// Width and depth, with the units' own.
    pub size: Vec2,
    /// What was changed against their drill, in words for a player.
    pub note: Option<&'static str>,
}

impl Party {
    /// The order that has it take up its drill where it is. `up` is the bearing along which a picture reads upright.
    pub fn reformed(self, up: f32) -> Posting {
        reform(vec![self], |party| party.centre, up).remove(0)
    }
}

impl Posting {
    /// With no `facing`, it faces along `natural`.
    pub(super) fn new(party: Party, to: Vec2, facing: Option<Vec2>, natural: Vec2, up: f32) -> Self {
        let mut plan = party.drill.plan(to, up);
        plan.facing = facing.map(math::direction_to_bearing).or(plan.facing);
        let facing = plan.facing.map_or(natural, math::bearing_to_direction);
        let fitted = party.army.fit(plan, facing);
        let size = fitted.size() + 2.0 * party.army.radius;
        let Fitted { plan, note, .. } = fitted;
        Self { party, plan, facing, size, note }
    }

    fn with_its_facing(mut self) -> Self {
        self.plan.facing = self.plan.facing.or(Some(math::direction_to_bearing(self.facing)));
        self
    }
}

/// The mean of something over all the units of some parties.
fn mean(parties: &[Party], value: impl Fn(&Party) -> Vec2) -> Vec2 {
    let heads: usize = parties.iter().map(|party| party.units.len()).sum();
    parties.iter().map(|party| value(party) * (party.units.len() as f32 / heads as f32)).sum()
}

/// Where the parties set out from, and where their array is read from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub start: fn(&Party) -> Vec2,
    pub array: fn(&Party) -> Vec2,
}

/// Sends the middle of the array to a point. The array turns only for a `facing`.
pub(super) fn march(parties: Vec<Party>, origin: Origin, to: Vec2, facing: Option<Vec2>, up: f32) -> Vec<Posting> {
    let middle = mean(&parties, origin.array);
    let front = mean(&parties, |party| party.facing).normalize_or(Vec2::NEG_Y);
    let travel = to - mean(&parties, origin.start);
    let side = |party: &Party| 3.0 * party.army.radius * (party.units.len() as f32).sqrt();
    let is_short = travel.length() < SHORT_STEP_METRES + parties.iter().map(side).fold(0.0, f32::max) / 2.0;
    let steps_back = is_short && travel.normalize_or_zero().dot(front) < FORWARD_COSINE;
    let reach = STRAY_METRES + parties.iter().map(side).sum::<f32>();
    let turn = facing.map_or(Vec2::X, |facing| math::rotation_between(front, facing));
    // An array that is to face about does so on the spot, or its wings would march through each other.
    let turn = if turn.x < ABOUT_COSINE { -turn } else { turn };
    let is_alone = parties.len() == 1;
    let post = |party: Party| {
        let offset = turn.rotate(((origin.array)(&party) - middle).clamp_length_max(reach));
        let natural = if steps_back { party.facing } else { travel.normalize_or(party.facing) };
        let posting = Posting::new(party, to + offset, facing, natural, up);
        // With no facing, a click near the last one goes on as the same order.
        if is_alone && !steps_back { posting } else { posting.with_its_facing() }
    };
    kept_apart(parties.into_iter().map(post).collect())
}

/// Has each party take its formation round a centre of its own.
pub(super) fn reform(parties: Vec<Party>, centre: fn(&Party) -> Vec2, up: f32) -> Vec<Posting> {
    let post = |party: Party| {
        let [to, natural] = [centre(&party), party.facing];
        Posting::new(party, to, None, natural, up).with_its_facing()
    };
    kept_apart(parties.into_iter().map(post).collect())
}

/// Pushes overlapping formations apart, along or across the front of the first. The smaller of two gives way more.
fn kept_apart(mut postings: Vec<Posting>) -> Vec<Posting> {
    if postings.len() > MAX_PUSHED_PARTIES {
        return postings;
    }
    let Some(front) = postings.first().map(|first| first.facing) else {
        return postings;
    };
    let upright = math::rotation_between(front, Vec2::NEG_Y);
    let half = |posting: &Posting| (turned(posting.size, upright.rotate(posting.facing)) + GAP_METRES) / 2.0;
    let halves: Vec<Vec2> = postings.iter().map(half).collect();
    for _ in 0..MAX_PUSHING_ROUNDS {
        let mut is_clear = true;
        for (a, b) in (0..postings.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let between = upright.rotate(postings[b].plan.to - postings[a].plan.to);
            let depth = halves[a] + halves[b] - between.abs();
            if depth.min_element() > 0.1 {
                let push = if depth.x <= depth.y + GAP_METRES { Vec2::X } else { Vec2::Y } * depth * between.signum();
                let push = math::rotation_between(Vec2::NEG_Y, front).rotate(push);
                let [heads_a, heads_b] = [a, b].map(|index| postings[index].party.units.len() as f32);
                postings[a].plan.to -= push * heads_b / (heads_a + heads_b);
                postings[b].plan.to += push * heads_a / (heads_a + heads_b);
                is_clear = false;
            }
        }
        if is_clear {
            break;
        }
    }
    postings
        .iter_mut()
        .for_each(|posting| posting.plan.to = posting.plan.to.clamp(Vec2::ZERO, posting.party.army.map_size));
    postings
}
