//! One step of the crowd.

use glam::Vec2;
use rayon::prelude::*;

use super::{agent_of, vehicle};
use crate::crowd::Crowd;
use crate::engine::state::{Body, Leg, State, Steering};

/// The most that a heading turns in a tick, as a cosine and sine: about 400 degrees a second.
const TURN: Vec2 = Vec2::new(0.972_37, 0.233_445);
/// Below this many metres a second a unit shuffles without turning, and an idle one below the second.
const TURNING_SPEED: f32 = 0.5;
const IDLE_TURNING_SPEED: f32 = 1.5;
/// A jostled unit keeps looking where it wants to go: its preferred velocity counts this much.
const PREFERRED_WEIGHT: f32 = 0.5;
/// A step of this many times the preferred velocity was not of the unit's own making.
const JUMP_FACTOR: f32 = 1.5;
/// Units in one job for the thread pool.
const JOB_UNITS: usize = 1024;

/// The crowd and who was in its last step. The state does not depend on it: it can be made again from the state.
#[derive(Debug, Default)]
pub(crate) struct Step {
    pub crowd: Crowd,
    pub is_in_the_air: bool,
    /// The row of each agent, in order.
    pub rows: Vec<u32>,
    /// The rows of those who fell asleep just before it.
    pub rested: Vec<u32>,
}

/// Those that fly are a crowd of their own, the second.
pub(crate) type Steps = [Step; 2];

impl Step {
    pub fn on_the_ground_and_in_the_air() -> Steps {
        [false, true].map(|is_in_the_air| Self { is_in_the_air, ..Self::default() })
    }

    pub(super) fn advance(&mut self, state: &mut State, any_flies: bool) {
        let belongs =
            |&row: &usize| !any_flies || state.map.flies(state.units.settings[row].class) == self.is_in_the_air;
        self.rows.extend(state.units.sleep.awake_rows().filter(belongs).map(|row| row as u32));
        self.crowd.begin().add(&self.rows, |&row| agent_of(state, row as usize));
        self.crowd.advance(&state.map.walls_by_class(self.is_in_the_air), state.tick);
        let units = &mut state.units;
        let jobs = units.bodies.par_chunks_mut(JOB_UNITS).enumerate().flat_map_iter(|(job, bodies)| {
            let first = job * JOB_UNITS;
            let [start, end] =
                [first, first + bodies.len()].map(|row| self.rows.partition_point(|&own| (own as usize) < row));
            let mut vehicles = Vec::new();
            for (agent, &row) in (start..).zip(&self.rows[start..end]) {
                let row = row as usize;
                let is_escaping = || units.followers[row].leg == Leg::Escape;
                if units.settings[row].is_vehicle() && !is_escaping() {
                    vehicles.push((agent, row));
                    continue;
                }
                let body = &mut bodies[row - first];
                let steering = &units.steering[row];
                (body.position, body.velocity) = self.crowd.moved(agent, body.position);
                // Being put out of a wall is a jump, and gives no momentum.
                let has_jumped = body.velocity.length_squared() > (steering.preferred * JUMP_FACTOR).length_squared();
                if has_jumped && is_escaping() {
                    body.velocity = steering.preferred;
                }
                let facing = || {
                    let assignment = &units.assignments[row];
                    let stands = steering.settled || assignment.steered.is_some();
                    assignment.facing.or(state.orders[assignment.order].facing).filter(|_| stands)
                };
                look_ahead(body, steering, units.settings[row].speed, facing);
            }
            vehicles
        });
        let vehicles: Vec<(usize, usize)> = jobs.collect();
        vehicle::drive_all(state, &self.crowd, &vehicles);
    }
}

/// Turns a walker the way it goes, or the way it should face once it stands.
#[inline]
fn look_ahead(body: &mut Body, steering: &Steering, top_speed: f32, facing: impl Fn() -> Option<Vec2>) {
    body.previous_heading = body.heading;
    let course = body.velocity + steering.preferred * PREFERRED_WEIGHT;
    let least_speed = if steering.settled { IDLE_TURNING_SPEED } else { TURNING_SPEED.min(top_speed) };
    if course.length_squared() > least_speed * least_speed {
        body.heading = turned(body.heading, course);
    } else if let Some(facing) = facing() {
        body.heading = turned(body.heading, facing);
    }
}

#[inline]
fn turned(heading: Vec2, towards: Vec2) -> Vec2 {
    let along = heading.dot(towards);
    let near = along * along.abs() >= TURN.x * TURN.x * towards.length_squared();
    let step = Vec2::new(TURN.x, TURN.y.copysign(heading.perp_dot(towards))).rotate(heading);
    let turned = if near { towards } else { step };
    turned * (1.0 / turned.length())
}
