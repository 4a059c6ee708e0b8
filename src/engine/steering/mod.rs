//! The steering stage: from a waypoint to a preferred velocity, as a short list of rules.
//!
//! ORCA only keeps units from colliding. These rules keep them from jamming, shoving and trembling.

mod progress;
mod rules;
mod situation;

use glam::Vec2;
use rayon::prelude::*;

use super::jobs::JOB_UNITS;
use super::state::{Leg, State, Steering};
use progress::Milestone;
use situation::{Bearing, Inputs, Situation};

/// So many units find their bearings together. The roots and divisions overlap only in so short a loop.
const RUN_UNITS: usize = 32;

/// Writes the steering column, and puts the units that have come to rest to sleep.
pub(super) fn run(state: &mut State) {
    let units = &mut state.units;
    let inputs = Inputs {
        tick: state.tick,
        map: &state.map,
        orders: &state.orders,
        first_row: 0,
        settings: &units.settings,
        assignments: &units.assignments,
        followers: &units.followers,
        bodies: &units.bodies,
        surroundings: &units.surroundings,
    };
    let jobs = units.steering.par_chunks_mut(JOB_UNITS).enumerate().flat_map_iter(|(job, steering)| {
        let mut milestones = Vec::new();
        let mut bearings = [Bearing::default(); RUN_UNITS];
        for (first, steering) in (job * JOB_UNITS..).step_by(RUN_UNITS).zip(steering.chunks_mut(RUN_UNITS)) {
            let rows = first..first + steering.len();
            let asleep = units.sleep.of_rows(rows.clone());
            let inputs = inputs.of_rows(rows);
            let awake = || (0..asleep.len()).filter(|&index| !asleep[index]);
            for index in awake() {
                bearings[index] = inputs.bearing(index);
            }
            for index in awake() {
                let steering = &mut steering[index];
                let situation = inputs.situation(index, bearings[index]);
                let milestone = steer(steering, &situation);
                steering.stance_key = Some(situation.stance(steering).key());
                if let Some(milestone) = milestone {
                    milestones.push((first + index, milestone));
                }
            }
        }
        milestones
    });
    state.arrivals.clear();
    for (row, milestone) in jobs.collect::<Vec<_>>() {
        if milestone == Milestone::Settled {
            state.arrivals.push(units.roster.id(row));
            continue;
        }
        let Steering { journey, evictions, .. } = units.steering[row];
        units.steering[row] = Steering { journey, evictions, has_slept: true, ..Steering::default() };
        units.sleep.put_to_sleep(row, units.roster.id(row));
    }
}

#[inline]
fn steer(steering: &mut Steering, situation: &Situation) -> Option<Milestone> {
    if let Some(share) = situation.assignment.steered.filter(|_| situation.follower.leg != Leg::Escape) {
        let preferred = Vec2::from(share.map(f32::from)) * (situation.top_speed / f32::from(i8::MAX));
        *steering =
            Steering { preferred, settled: false, journey: situation.assignment.journey, ..Steering::default() };
        return None;
    }
    progress::track(steering, situation);
    let velocity = rules::seek(steering, situation);
    let velocity = rules::bear_right(velocity, situation);
    steering.preferred = rules::give_way(velocity, situation);
    steering.course = rules::course(steering, situation);
    steering.insists = rules::insists(situation);
    progress::settle(steering, situation)
}
