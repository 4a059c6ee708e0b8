//! Large and unstoppable agents are seldom among anyone's nearest ten, so they announce themselves.

use super::search as neighbors;
use crate::crowd::agent::is_unstoppable;
use crate::crowd::layout::lists::{Keys, Lists};
use crate::crowd::layout::rows::BLOCK;
use crate::crowd::layout::slots::Layout;

const NOTICE_GAP: f32 = 1.5;
/// An unstoppable agent is seen as far away as it travels in this time.
const NOTICE_SECONDS: f32 = 1.5;

/// Adds each large agent to the lists of the agents around it. Each agent keeps the two nearest.
pub(in crate::crowd) fn introduce(layout: &Layout, lists: &mut Lists) {
    if !lists.ranks.has_large() {
        return;
    }
    lists.forget_large();
    let large_radius = layout.large_radius();
    for (slot, large) in layout.bodies.iter().enumerate().filter(|&(slot, _)| layout.holds_agent(slot)) {
        let unstoppable = is_unstoppable(large.mobility(), large.velocity());
        if large.radius() <= large_radius && !unstoppable {
            continue;
        }
        let notice = NOTICE_GAP + if unstoppable { large.velocity().length() * NOTICE_SECONDS } else { 0.0 };
        layout.rows.each_in_box(large.position(), 2.0 * large.radius() + notice, |other| {
            let gap = layout.positions[other].distance(large.position()) - large.radius();
            let lane = other % BLOCK;
            if other == slot || gap > large.radius() + notice || layout.intents[other].is_passive() {
                return;
            }
            let known =
                lists.ordinary(other).take(layout.intents[other].max_neighbors().into()).any(|known| known == slot);
            if known && gap + large.radius() < layout.intents[other].neighbor_distance() {
                return;
            }
            let mut key = neighbors::key(gap.max(0.0).powi(2), slot);
            for Keys(held) in lists.large_mut(other / BLOCK) {
                (held[lane], key) = (held[lane].min(key), held[lane].max(key));
            }
        });
    }
}
