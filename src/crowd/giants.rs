//! Large and unstoppable agents are seldom among anyone's nearest ten, so they announce themselves.

use glam::Vec2;

use super::agent::NEGLIGIBLE_SHARE;
use super::layout::Layout;
use super::neighbors::{self, GIANT_RANKS, NOBODY, Nearest};
use super::rows::BLOCK;

/// An agent this many times as wide as the smallest is a giant.
const GIANT_RATIO: f32 = 1.5;
const NOTICE_GAP: f32 = 1.5;
/// An unstoppable agent is seen as far away as it travels in this time.
const NOTICE_SECONDS: f32 = 1.5;

pub(super) fn is_unstoppable(mobility: f32, velocity: Vec2) -> bool {
    mobility < NEGLIGIBLE_SHARE && velocity != Vec2::ZERO
}

/// Adds each giant to the lists of the agents around it. Each agent keeps the two nearest.
pub(super) fn introduce(layout: &Layout, nearest: &mut [Nearest]) {
    let giant_radius = GIANT_RATIO * layout.extremes.least_radius;
    if layout.extremes.greatest_radius <= giant_radius && !layout.extremes.any_unstoppable {
        return;
    }
    for (slot, giant) in layout.bodies.iter().enumerate().filter(|&(slot, _)| layout.holds_agent(slot)) {
        let unstoppable = is_unstoppable(giant.mobility(), giant.velocity());
        if giant.radius() <= giant_radius && !unstoppable {
            continue;
        }
        let notice = NOTICE_GAP + if unstoppable { giant.velocity().length() * NOTICE_SECONDS } else { 0.0 };
        layout.rows.each_in_box(giant.position(), 2.0 * giant.radius() + notice, |other| {
            let gap = layout.positions[other].distance(giant.position()) - giant.radius();
            let (list, lane) = (&mut nearest[other / BLOCK], other % BLOCK);
            if other == slot || gap > giant.radius() + notice || layout.intents[other].is_passive() {
                return;
            }
            let known =
                list.ordinary(lane).take(layout.intents[other].max_neighbors().into()).any(|known| known == slot);
            if known && gap + giant.radius() < layout.intents[other].neighbor_distance() {
                return;
            }
            let ranks = &mut list.keys[list.ordinary_ranks..][..GIANT_RANKS];
            if std::mem::replace(&mut list.giant_ranks, GIANT_RANKS) == 0 {
                ranks.fill([NOBODY; BLOCK]);
            }
            let mut key = neighbors::key(gap.max(0.0).powi(2), slot);
            for held in ranks {
                (held[lane], key) = (held[lane].min(key), held[lane].max(key));
            }
        });
    }
}
