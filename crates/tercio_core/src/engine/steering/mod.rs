//! The steering stage: from a waypoint to a preferred velocity, as a short list of rules.
//!
//! ORCA only keeps units from colliding. These rules keep them from jamming, shoving and trembling.

mod cruise;
mod progress;
mod rules;
mod situation;

use glam::Vec2;
use rayon::prelude::*;

use super::jobs::{self, JOB_UNITS};
use super::state::{Alertness, Leg, State, Steering};
use crate::cache::prefetch;
use cruise::Cruise;
use progress::Milestone;
use situation::{Bearing, Inputs, Situation};

/// So many units find their bearings together. The roots and divisions overlap only in so short a loop.
const RUN_UNITS: usize = 32;

/// Writes the steering column, and puts the units that have come to rest to sleep.
pub(super) fn run(state: &mut State) {
    let cruise = Cruise::new(state);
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
        conditions: &units.conditions,
    };
    let stretches = (units.steering.par_chunks_mut(JOB_UNITS), units.sleep.stretches(JOB_UNITS));
    let stretches = stretches.into_par_iter().with_max_len(1).enumerate();
    let milestones = stretches.flat_map_iter(|(job, (steering, alertness))| {
        let rows = job * JOB_UNITS..job * JOB_UNITS + steering.len();
        steer_stretch(&inputs.of_rows(rows), cruise, steering, alertness)
    });
    state.arrivals.clear();
    for (row, milestone) in milestones.collect::<Vec<_>>() {
        if milestone == Milestone::Settled {
            state.arrivals.push(units.roster.id(row));
            continue;
        }
        if milestone == Milestone::ReadyToSleep {
            let Steering { journey, evictions, ground_share, .. } = units.steering[row];
            units.steering[row] = Steering {
                journey,
                evictions,
                ground_share,
                has_arrived: true,
                has_slept: true,
                ..Steering::default()
            };
        }
        units.sleep.put_to_sleep(row, units.roster.id(row));
    }
}

/// Returns the rows of those who have reached a milestone.
#[inline]
fn steer_stretch(
    inputs: &Inputs,
    cruise: Cruise,
    steering: &mut [Steering],
    alertness: &mut [Alertness],
) -> Vec<(usize, Milestone)> {
    let mut milestones = Vec::new();
    let mut bearings = [Bearing::default(); RUN_UNITS];
    let picked = jobs::pick(alertness.iter(), |&alertness| cruise.needs_steering(alertness));
    let mut of_next_run = picked.iter().skip(RUN_UNITS).map(|&index| usize::from(index));
    for run in picked.chunks(RUN_UNITS) {
        for (&index, bearing) in run.iter().zip(&mut bearings) {
            *bearing = inputs.bearing(index.into());
        }
        for (index, &bearing) in run.iter().map(|&index| usize::from(index)).zip(&bearings) {
            if let Some(later) = of_next_run.next() {
                inputs.prefetch(later);
                prefetch(steering, later);
            }
            let steering = &mut steering[index];
            let situation = inputs.situation(index, bearing);
            let milestone = steer(steering, &situation);
            steering.ground_share = situation.ground_share;
            let stance = situation.stance(steering);
            alertness[index] = cruise.alertness(steering, stance, &situation);
            if let Some(milestone) = milestone {
                milestones.push((inputs.first_row + index, milestone));
            }
        }
    }
    milestones
}

#[inline]
fn steer(steering: &mut Steering, situation: &Situation) -> Option<Milestone> {
    if situation.condition.is_restrained() {
        return progress::wait_out(steering, situation);
    }
    if let Some(share) = situation.assignment.steered
        && situation.follower.leg != Leg::Escape
    {
        let preferred = Vec2::from(share.map(f32::from)) * (situation.top_speed / f32::from(i8::MAX));
        return progress::obey(steering, situation, preferred);
    }
    progress::track(steering, situation);
    let velocity = rules::seek(steering, situation);
    let velocity = rules::bear_right(velocity, situation);
    steering.preferred = rules::give_way(velocity, situation);
    steering.course = rules::course(steering, situation);
    steering.insists = rules::insists(steering, situation);
    steering.is_wedged = situation.is_wedged();
    progress::settle(steering, situation)
}
