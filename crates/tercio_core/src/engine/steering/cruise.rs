//! In a large crowd, a unit that only walks on is steered once a stride. Whatever would wake a sleeper ends that.

use super::progress;
use super::situation::Situation;
use crate::engine::state::{Alertness, Stance, State, Steering, must_brake};
use crate::head_counts::CRUISING_UNITS;

/// It must be this many seconds from its waypoint and from braking, so that its way hardly changes in a stride.
const CLEAR_SECONDS: f32 = 0.5;

/// How one tick treats cruising.
#[derive(Clone, Copy)]
pub(super) struct Cruise {
    may_begin: bool,
    goes_on: bool,
}

impl Cruise {
    pub fn new(state: &State) -> Self {
        Self {
            may_begin: state.units.sleep.count_awake() >= CRUISING_UNITS,
            goes_on: !progress::is_judged(state.tick) && state.map.edits.is_empty(),
        }
    }

    #[inline]
    pub fn needs_steering(self, alertness: Alertness) -> bool {
        (alertness == Alertness::Alert) | (alertness == Alertness::Cruising) & !self.goes_on
    }

    /// That of a unit that has just been steered.
    #[inline]
    pub fn alertness(self, steering: &Steering, stance: Stance, situation: &Situation) -> Alertness {
        let cruises = self.may_begin && stance.is_plain() && !steering.insists && has_clear_way(situation);
        if cruises { Alertness::Cruising } else { Alertness::Alert }
    }
}

#[inline]
fn has_clear_way(situation: &Situation) -> bool {
    let Situation { assignment, follower, top_speed, distance_left, .. } = *situation;
    let (_, beyond_waypoint) = follower.target(assignment.place.spot);
    let left_later = distance_left - CLEAR_SECONDS * top_speed;
    let is_own_master = assignment.steered.is_none()
        && situation.condition.is_normal()
        && situation.surroundings.sidestep.is_over(situation.tick);
    is_own_master && left_later > beyond_waypoint && !must_brake(top_speed, left_later)
}
