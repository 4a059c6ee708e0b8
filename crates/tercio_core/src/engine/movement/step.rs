//! One step of the crowd.

use std::hint::cold_path;
use std::ops::Range;

use rayon::prelude::*;

use super::agent::Waking;
use super::heading::{self, Turns};
use crate::crowd::{Crowd, STEP_SECONDS};
use crate::engine::jobs::JOB_UNITS;
use crate::engine::state::{Body, Leg, Restraint, State};
use crate::map::Level;

/// A step of this many times the preferred velocity was not of the unit's own making.
const JUMP_FACTOR: f32 = 1.5;

/// The crowd and who was in its last step. The state does not depend on it: it can be made again from the state.
#[derive(Debug)]
pub(crate) struct Step {
    pub crowd: Crowd,
    pub level: Level,
    /// The row of each agent, in order.
    pub rows: Vec<u32>,
    /// The rows of those who fell asleep just before it, or are on links.
    pub also_moved: Vec<u32>,
}

/// Each level has a crowd of its own.
pub(crate) type Steps = [Step; Level::ALL.len()];

impl Step {
    pub fn on_each_level() -> Steps {
        Level::ALL.map(|level| Self { crowd: Crowd::default(), level, rows: Vec::new(), also_moved: Vec::new() })
    }

    /// The agent and the row of each in a stretch of rows.
    #[inline]
    pub(super) fn agents_in(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        let [start, end] = [rows.start, rows.end].map(|row| self.rows.partition_point(|&own| (own as usize) < row));
        (start..end).zip(self.rows[start..end].iter().map(|&row| row as usize))
    }

    /// Moves the walkers. Returns the agent and row of each vehicle.
    pub(super) fn advance(&mut self, state: &mut State, has_levels: bool) -> Vec<(usize, usize)> {
        let units = &state.units;
        units.sleep.list_awake_rows(&mut self.rows);
        if has_levels {
            self.rows.retain(|&row| state.map.level(units.settings[row as usize].class) == self.level);
        }
        if !units.affected.rides.is_empty() {
            let is_riding = |row: &mut u32| units.conditions[*row as usize].restraint == Restraint::Riding;
            self.also_moved.extend(self.rows.extract_if(.., is_riding));
        }
        let crowd = self.level as usize;
        let mut last_search = state.last_searches[crowd].take();
        let walls = state.map.walls_on(self.level);
        self.crowd.advance(
            &Waking { state, rows: &self.rows },
            &walls,
            &state.map.alliances,
            state.tick,
            &mut last_search,
        );
        state.last_searches[crowd] = last_search;
        // Taken out, they can be written while the rest is read.
        let mut bodies = std::mem::take(&mut state.units.bodies);
        let jobs = bodies.par_chunks_mut(JOB_UNITS).with_max_len(1).enumerate();
        let vehicles: Vec<_> = jobs.flat_map_iter(|(job, bodies)| self.walk(state, job * JOB_UNITS, bodies)).collect();
        state.units.bodies = bodies;
        vehicles
    }

    /// Moves and turns the walkers among the bodies from row `first` on. Returns the agent and row of each vehicle.
    fn walk(&self, state: &State, first: usize, bodies: &mut [Body]) -> Vec<(usize, usize)> {
        let units = &state.units;
        let steering = &units.steering[first..][..bodies.len()];
        let mut vehicles = Vec::new();
        let mut turns = Turns::new();
        for (agent, row) in self.agents_in(first..first + bodies.len()) {
            let body = &mut bodies[row - first];
            let settings = &units.settings[row];
            let steering = &steering[row - first];
            if units.conditions[row].is_restrained() {
                cold_path();
                *body = Body::at(body.position, body.heading);
                continue;
            }
            let is_escaping = || units.followers[row].leg == Leg::Escape;
            if settings.is_vehicle() && !is_escaping() {
                cold_path();
                vehicles.push((agent, row));
                continue;
            }
            let (mut position, mut velocity) = self.crowd.moved(agent, body.position);
            if steering.is_wedged {
                cold_path();
                position = body.position + steering.preferred * STEP_SECONDS;
                velocity = steering.preferred;
            }
            // Being put out of a wall is a jump, and gives no momentum.
            let has_jumped = velocity.length_squared() > (steering.preferred * JUMP_FACTOR).length_squared();
            if has_jumped && is_escaping() {
                cold_path();
                velocity = steering.preferred;
            }
            *body = Body { position, velocity, heading: body.heading, previous_heading: body.heading };
            let facing = || {
                let assignment = &units.assignments[row];
                let stands = steering.settled || assignment.steered.is_some();
                assignment.facing.or(state.orders[assignment.order].facing).filter(|_| stands)
            };
            if let Some(towards) = heading::course(body, steering, settings.speed).or_else(facing) {
                turns.add(bodies, row - first, towards);
            }
        }
        turns.make(bodies);
        vehicles
    }
}
