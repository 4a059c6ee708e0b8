//! How the crowd sees a unit.

use std::ops::Range;

use glam::Vec2;

use crate::crowd::{Agent, Source};
use crate::engine::state::{Leg, Order, State, UnitView};

/// The share of its preferred velocity that a wholly impatient unit forces on the crowd.
const MAX_INSISTENCE: f32 = 0.3;
/// That is in a queue, or against someone who comes head-on. Elsewhere it would only make a deep crowd seethe.
const LEAST_INSISTENCE: f32 = 0.03;
/// How near such a stranger must be, as [`Surroundings::oncoming`](crate::engine::state::Surroundings::oncoming).
const OPPOSED: f32 = 0.1;
/// Two units share avoiding and pushing by their mobilities. Each step of priority multiplies a unit's by this.
const PER_PRIORITY: f32 = 0.7;
/// So do its state, and its size down to a limit.
const IDLE: f32 = 2.0;
const URGENT: f32 = 0.3;
const USUAL_RADIUS: f32 = 0.4;
const LEAST_SIZE_FACTOR: f32 = 0.25;
/// The mobilities of those who give way only to their own kind.
const UNYIELDING: f32 = 1e-6;
const HOLDING: f32 = 1e-9;

/// Whether others can get the unit in a row to move.
pub(super) fn may_yield(state: &State, row: usize) -> bool {
    state.units.settings[row].gives_way() && !state.orders[state.units.assignments[row].order].policy.holds
}

pub(crate) fn agent_of(state: &State, unit: UnitView) -> Agent {
    agent_under(state, unit, &state.orders[unit.assignment.order])
}

/// The units in some rows, as agents.
pub(super) struct Waking<'a> {
    pub state: &'a State,
    pub rows: &'a [u32],
}

impl Source for Waking<'_> {
    fn count(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    fn ids(&self, indices: Range<usize>) -> impl Iterator<Item = u32> {
        let ids = self.state.units.roster.by_row();
        self.rows[indices].iter().map(|&row| ids[row as usize].0)
    }

    #[inline]
    fn discs(&self, indices: Range<usize>) -> impl Iterator<Item = (Vec2, f32)> {
        let bodies = &self.state.units.bodies[..];
        let settings = &self.state.units.settings[..bodies.len()];
        self.rows[indices].iter().map(|&row| (bodies[row as usize].position, settings[row as usize].radius))
    }

    #[inline(always)]
    fn reader(&self) -> impl FnMut(usize) -> Agent {
        let Self { state, rows } = *self;
        let view = state.units.views();
        let mut order_of = state.orders.lookup();
        #[inline(always)]
        move |index| {
            let unit = view(rows[index] as usize);
            agent_under(state, unit, order_of(unit.assignment.order))
        }
    }
}

#[inline(always)]
fn agent_under(state: &State, unit: UnitView, order: &Order) -> Agent {
    let retreating = unit.surroundings.sidestep.is_retreating(state.tick);
    let idle = unit.steering.settled || unit.follower.waiting;
    let state_factor = match () {
        () if retreating || unit.follower.leg == Leg::Escape => URGENT,
        () if idle => IDLE,
        () => 1.0,
    };
    let radius = unit.settings.radius;
    let size_factor = if radius > USUAL_RADIUS { (USUAL_RADIUS / radius).max(LEAST_SIZE_FACTOR) } else { 1.0 };
    let mobility = match () {
        () if order.policy.holds && unit.steering.settled => HOLDING,
        () if !unit.settings.gives_way() => UNYIELDING,
        () => (0..unit.settings.priority).fold(state_factor * size_factor, |mobility, _| mobility * PER_PRIORITY),
    };
    let insists = unit.follower.queueing || unit.surroundings.oncoming > OPPOSED;
    Agent {
        id: unit.id.0,
        position: unit.body.position,
        velocity: unit.body.velocity,
        preferred: unit.steering.preferred,
        radius,
        max_speed: state.map.top_speed(unit.settings, unit.body.position),
        neighbor_distance: unit.settings.neighbor_distance,
        max_neighbors: unit.settings.max_neighbors,
        time_horizon: unit.settings.time_horizon,
        personal_space: unit.settings.personal_space,
        mobility,
        insistence: unit.steering.impatience * if insists { MAX_INSISTENCE } else { LEAST_INSISTENCE },
        interval: unit.settings.interval,
        team: order.serial,
        loner: !order.policy.mates,
        idle,
        class: unit.settings.class,
        side: unit.settings.team,
        retreating,
        queueing: unit.follower.queueing,
        course: if retreating { [0; 2] } else { unit.steering.course },
    }
}

/// How it sees a sleeper. Nothing in this changes until the sleeper wakes.
pub(super) fn sleeper_of(state: &State, row: usize) -> Agent {
    let agent = agent_of(state, state.units.view(row));
    let mobility = if may_yield(state, row) { agent.mobility } else { 0.0 };
    Agent { mobility, max_speed: state.units.settings[row].speed, ..agent }
}
