//! How the crowd sees a unit.

use std::ops::Range;

use glam::Vec2;

use crate::crowd::{Agent, Motion, Source};
use crate::engine::state::{Condition, MAX_SPEED, OrderId, Policy, Restraint, Stance, State, Target, Unit, UnitView};

/// The share of its preferred velocity that a wholly impatient unit forces on the crowd, and that of one who
/// [insists](crate::engine::state::Steering::insists).
const INSISTENCE: [f32; 2] = [0.03, 0.3];
/// Two units share avoiding and pushing by their mobilities. Each step of priority multiplies a unit's by this.
const PER_PRIORITY: f32 = 0.7;
/// Being idle multiplies its mobility by this.
const IDLE: f32 = 2.0;
/// Being urgent multiplies its mobility by this.
const URGENT: f32 = 0.3;
/// Being followed by friends multiplies its mobility by this.
const FOLLOWED: f32 = 0.1;
/// A large or a slowed unit is the less mobile for it, down to this share.
const LEAST_SIZE_FACTOR: f32 = 0.25;
/// The mobilities of those who give way only to their own kind.
const UNYIELDING: f32 = 1e-6;
const HOLDING: f32 = 1e-9;

/// Whether others can get the unit in a row to move.
pub(crate) fn may_yield(state: &State, row: usize) -> bool {
    let policy = &state.orders[state.units.assignments[row].order].policy;
    gives_way(&state.units.settings[row], policy) && !policy.holds && !state.units.conditions[row].is_restrained()
}

#[inline]
pub(super) fn gives_way(settings: &Unit, policy: &Policy) -> bool {
    settings.gives_way() || policy.escorts && !settings.is_vehicle()
}

/// Whether one unit is approaching another.
pub(super) fn is_following(state: &State, follower: UnitView, leader: UnitView) -> bool {
    let approach = state.orders[follower.assignment.order].policy.approach;
    approach.is_some_and(|approach| approach.target == Target::Unit(leader.id))
}

/// All that a unit's agent depends on, apart from its id and its [`Motion`].
#[derive(PartialEq)]
pub(super) struct Likeness {
    settings_entry: u32,
    /// A byte each for whether its order has mates, holds, and escorts.
    policy: u32,
    stance: Stance,
    condition: Condition,
}

/// The units in some rows, as agents.
pub(super) struct Waking<'a> {
    pub state: &'a State,
    pub rows: &'a [u32],
}

impl Source for Waking<'_> {
    type Likeness = Likeness;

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
        let settings = &self.state.units.settings;
        self.rows[indices].iter().map(|&row| (bodies[row as usize].position, settings[row as usize].radius))
    }

    #[inline(always)]
    fn agent(&self, index: usize) -> Agent {
        agent_of(self.state, self.state.units.view(self.rows[index] as usize))
    }

    #[inline(always)]
    fn motions(&self) -> impl FnMut(usize) -> (Motion, Option<Likeness>) {
        let Self { state, rows } = *self;
        let view = state.units.views();
        let mut last_order = OrderId(u32::MAX);
        let mut squad = 0;
        let mut policy = 0;
        #[inline(always)]
        move |index| {
            let unit = view(rows[index] as usize);
            if unit.assignment.order != last_order {
                last_order = unit.assignment.order;
                let order = &state.orders[last_order];
                let Policy { mates, holds, escorts, .. } = order.policy;
                squad = order.serial;
                policy = u32::from_le_bytes([mates, holds, escorts, false].map(u8::from));
            }
            let settings_entry = state.units.settings.entry(unit.row);
            let likeness =
                Likeness { settings_entry, policy, stance: stance_of(state, unit), condition: *unit.condition };
            (motion_of(state, unit, squad), Some(likeness))
        }
    }
}

#[inline(always)]
fn motion_of(state: &State, unit: UnitView, squad: u32) -> Motion {
    if unit.condition.restraint == Restraint::Thrown {
        return motion_in_flight(state, unit, squad);
    }
    Motion {
        position: unit.body.position,
        velocity: unit.body.velocity,
        preferred: unit.steering.preferred,
        max_speed: unit.condition.top_speed(unit.settings, unit.steering.ground_share),
        insistence: unit.steering.impatience * INSISTENCE[usize::from(unit.steering.insists)],
        course: unit.steering.course,
        squad,
    }
}

/// The crowd does not move it, but the others see it coming.
#[cold]
fn motion_in_flight(state: &State, unit: UnitView, squad: u32) -> Motion {
    let velocity = state.units.affected.throw_of(unit.id).unwrap_or_default().clamp_length_max(MAX_SPEED);
    let max_speed = velocity.length().max(unit.settings.speed);
    Motion {
        position: unit.body.position,
        velocity,
        preferred: velocity,
        max_speed,
        insistence: 0.0,
        course: [0; 2],
        squad,
    }
}

#[inline(always)]
fn stance_of(state: &State, unit: UnitView) -> Stance {
    if state.units.sleep.is_cruising(unit.row) {
        return Stance::PLAIN;
    }
    let stance = Stance::of(unit.assignment, unit.follower, unit.steering, unit.surroundings, state.tick);
    // Queues form and end round a sleeper without waking it, so they must not change how it is seen.
    if state.units.sleep.is_asleep(unit.row) { Stance { waiting: false, queueing: false, ..stance } } else { stance }
}

#[inline(always)]
pub(crate) fn agent_of(state: &State, unit: UnitView) -> Agent {
    let settings = unit.settings;
    let order = &state.orders[unit.assignment.order];
    let motion = motion_of(state, unit, order.serial);
    let stance = stance_of(state, unit);
    let Condition { speed_factor, restraint } = *unit.condition;
    let idle = restraint == Restraint::Frozen || stance.settled || stance.waiting || stance.returning;
    let state_factor = match () {
        () if stance.retreating || stance.escaping => URGENT,
        () if stance.followed => FOLLOWED,
        () if idle => IDLE,
        () => 1.0,
    };
    let radius = settings.radius;
    // One that is slowed could not get out of the way if it tried.
    let size_factor = (speed_factor.min(1.0) / settings.scale()).max(LEAST_SIZE_FACTOR);
    let mobility = match () {
        () if restraint == Restraint::Frozen => HOLDING,
        () if restraint == Restraint::Thrown => UNYIELDING,
        () if order.policy.holds && stance.settled || stance.receiving => HOLDING,
        () if !gives_way(settings, &order.policy) && !stance.pinning => UNYIELDING,
        () => (0..settings.priority).fold(state_factor * size_factor, |mobility, _| mobility * PER_PRIORITY),
    };
    Agent {
        id: unit.id.0,
        position: motion.position,
        velocity: motion.velocity,
        preferred: motion.preferred,
        radius,
        max_speed: motion.max_speed,
        neighbor_distance: settings.neighbor_distance,
        max_neighbors: settings.max_neighbors,
        time_horizon: settings.time_horizon,
        personal_space: settings.personal_space,
        mobility,
        insistence: motion.insistence,
        interval: settings.interval,
        squad: motion.squad,
        loner: !order.policy.mates,
        idle,
        class: settings.class,
        team: settings.team,
        retreating: stance.retreating,
        queueing: stance.queueing,
        course: motion.course,
    }
}

/// How it sees a sleeper. Nothing in this changes until the sleeper wakes.
pub(super) fn sleeper_of(state: &State, row: usize) -> Agent {
    let agent = agent_of(state, state.units.view(row));
    let mobility = if may_yield(state, row) { agent.mobility } else { 0.0 };
    Agent { mobility, max_speed: state.units.settings[row].speed, ..agent }
}
