//! A walker that yields to nobody lets one that it has pinned push back.

use super::Step;
use super::give_way::TOUCH_GAP;
use crate::crowd::Neighbor;
use crate::engine::jobs;
use crate::engine::state::State;

/// One that is this many metres into another and gets no further is crushing it.
const CRUSHING_DEPTH: f32 = 0.02;

/// Notes which of the walkers that do not yield are crushing someone, until they no longer touch.
pub(super) fn note_pinning(state: &mut State, step: &Step) {
    if !state.units.settings.any(|unit| !unit.yields) {
        return;
    }
    let changed = jobs::find(step.rows.len(), |agent| {
        let unit = state.units.view(step.rows[agent] as usize);
        let was_pinning = unit.surroundings.is_pinning;
        let pins = |other: Neighbor| {
            let depth = unit.settings.radius + other.radius - other.position.distance(unit.body.position);
            let is_at_wall = || {
                state.map.view(unit.settings).walls.wall_distance(other.position, other.radius + TOUCH_GAP)
                    < other.radius + TOUCH_GAP
            };
            if was_pinning {
                depth > -TOUCH_GAP
            } else {
                depth > CRUSHING_DEPTH && (unit.steering.settled || is_at_wall())
            }
        };
        let is_pinning = !unit.settings.yields && !unit.settings.is_vehicle() && step.crowd.neighbors(agent).any(pins);
        (is_pinning != was_pinning).then_some(unit.row)
    });
    for row in changed {
        state.units.surroundings[row].is_pinning ^= true;
        state.units.wake(row);
    }
}
