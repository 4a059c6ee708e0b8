//! Whether a unit is getting on, has got there, and is ready to sleep.

use glam::Vec2;

use super::situation::Situation;
use crate::crowd::STEP_SECONDS;
use crate::engine::state::{EXACT_METRES, Evictions, Leg, REACHED_METRES, Restraint, Steering};
use crate::engine::time::{TICKS_PER_SECOND, is_due};

/// Headway is judged once in this many ticks, which is about a stride.
const TRACKING_TICKS: u16 = 3;
/// A unit is held up when it makes less than this share of the progress that it prefers.
const HELD_UP: f32 = 0.25;
/// It is wholly impatient after so long.
const PATIENCE_SECONDS: f32 = 1.0;
/// Getting nearer by what it walks in this time is headway.
const STRIDE_SECONDS: f32 = 0.1;
/// A way that has grown by more than it walks in this time is a new way, and not a setback.
const REROUTE_SECONDS: f32 = 2.0;
/// An idle unit that is pushed this many metres beyond its own width makes its way back like any traveller.
const CARRIED_OFF: f32 = 1.6;
/// So does one that has not got back in this time, since idle units do not make way for each other.
const SHUT_OUT_TICKS: u32 = 3 * TICKS_PER_SECOND;
/// A unit is still below this many metres a second.
const STILL: f32 = 0.05;
/// It sleeps once it has been still on its place for this long, or beside it for longer.
const CALM_TICKS: u8 = 8;
const CALM_BESIDE_TICKS: u8 = 24;
/// Beside a target it is soon sent on, and enemies should not plan round it meanwhile.
const CALM_IN_RANGE_TICKS: u8 = 45;
/// The cosine within which it faces the way that it should.
const FACING: f32 = 0.9999;

#[inline]
pub(super) fn track(steering: &mut Steering, situation: &Situation) {
    if steering.journey != situation.assignment.journey {
        let Steering { preferred, impatience, .. } = *steering;
        let count = steering.evictions.count.min(Evictions::MOST - Evictions::IN_PASSAGE);
        let evictions = Evictions { count, ..steering.evictions };
        let journey = situation.assignment.journey;
        *steering = Steering { journey, settled: false, preferred, impatience, evictions, ..Steering::default() };
    }
    if is_judged(situation.tick) {
        judge_headway(steering, situation);
    }
}

/// For a unit that is frozen, thrown or on a link. It wants nothing, and loses no patience meanwhile.
#[cold]
pub(super) fn wait_out(steering: &mut Steering, situation: &Situation) -> Option<Milestone> {
    track(steering, situation);
    let Steering { journey, has_arrived, has_slept, evictions, calm_ticks, .. } = *steering;
    let settled = steering.settled && situation.condition.restraint == Restraint::Frozen;
    *steering = Steering { journey, settled, has_arrived, has_slept, evictions, calm_ticks, ..Steering::default() };
    if settled { settle(steering, situation) } else { None }
}

/// For a unit that a game steers. Told to stand, it sleeps where it is, and its order goes on waiting.
#[inline]
pub(super) fn obey(steering: &mut Steering, situation: &Situation, preferred: Vec2) -> Option<Milestone> {
    let Situation { assignment, body, settings, order, .. } = *situation;
    // Any other would be immovable in its sleep, though no path goes round it.
    let would_make_way = settings.gives_way() && !order.policy.holds;
    let is_still = preferred == Vec2::ZERO
        && body.velocity.length_squared() < STILL * STILL
        && assignment.facing.is_none_or(|facing| body.heading.dot(facing) > FACING)
        && would_make_way;
    let is_ready = is_still && steering.calm_ticks >= CALM_TICKS;
    let calm_ticks = if is_still && !is_ready { steering.calm_ticks + 1 } else { 0 };
    *steering = Steering { preferred, settled: false, journey: assignment.journey, calm_ticks, ..Steering::default() };
    is_ready.then_some(Milestone::Halted)
}

/// Whether headway is judged in a tick.
#[inline]
pub(super) fn is_judged(tick: u32) -> bool {
    is_due(tick, 1, TRACKING_TICKS.into())
}

#[inline]
fn judge_headway(steering: &mut Steering, situation: &Situation) {
    let left = situation.distance_left;
    let held_up = situation.body.velocity.dot(steering.preferred) < HELD_UP * steering.preferred.length_squared();
    let change = f32::from(TRACKING_TICKS) * STEP_SECONDS / PATIENCE_SECONDS;
    steering.impatience =
        (steering.impatience + if held_up && left > REACHED_METRES { change } else { -change }).clamp(0.0, 1.0);

    let speed = situation.top_speed;
    let is_excused =
        situation.follower.waiting || steering.settled && !situation.surroundings.sidestep.is_over(situation.tick);
    let stride = STRIDE_SECONDS * speed;
    let has_moved = || situation.body.position.distance_squared(steering.anchor) > stride * stride;
    if left < steering.least_left - stride && has_moved() || is_excused {
        steering.anchor = situation.body.position;
        steering.least_left = left;
        steering.stuck_ticks = 0;
    } else if left > EXACT_METRES {
        steering.stuck_ticks = steering.stuck_ticks.saturating_add(TRACKING_TICKS);
    }
    // An idle unit measures its way back from wherever it was pushed to.
    let reroute = if steering.settled { 0.0 } else { REROUTE_SECONDS * situation.settings.speed };
    // A vehicle that loops round in sight of its place has no new way.
    let is_looping = || situation.settings.is_vehicle() && situation.follower.leg == Leg::Direct && !steering.settled;
    if left > steering.least_left + reroute && !is_looping() {
        steering.least_left = left;
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Milestone {
    /// It has just reached its place.
    Settled,
    ReadyToSleep,
    /// It is ready to sleep away from its place.
    Halted,
}

#[inline]
pub(super) fn settle(steering: &mut Steering, situation: &Situation) -> Option<Milestone> {
    let Situation { order, body, distance_left, .. } = *situation;
    let sidestep = &situation.surroundings.sidestep;
    if distance_left > REACHED_METRES || situation.follower.leg != Leg::Direct || order.shaping.is_under_way() {
        let is_carried_off =
            || distance_left >= CARRIED_OFF * situation.settings.scale() + 2.0 * situation.settings.radius;
        let is_shut_out = || u32::from(steering.stuck_ticks) > SHUT_OUT_TICKS;
        let has_driven_off = || situation.settings.is_vehicle() && !sidestep.is_over(situation.tick);
        if steering.settled
            && (is_carried_off() || is_shut_out() || has_driven_off())
            && !sidestep.is_retreating(situation.tick)
        {
            steering.settled = false;
            let weight = if situation.has_place_in_passage() { Evictions::IN_PASSAGE } else { 1 };
            let count = steering.evictions.in_a_row(situation.tick);
            let count =
                count.saturating_add(if sidestep.backs_away || situation.settings.is_vehicle() { weight } else { 0 });
            steering.evictions = Evictions { count, last_tick: situation.tick };
        }
        steering.calm_ticks = 0;
        return None;
    }
    let was_settled = std::mem::replace(&mut steering.settled, true);
    steering.has_arrived = true;
    let is_still = body.velocity.length_squared() < STILL * STILL && sidestep.is_over(situation.tick);
    steering.calm_ticks = if is_still { steering.calm_ticks.saturating_add(1) } else { 0 };
    let needed = match () {
        () if order.policy.approach.is_some() => CALM_IN_RANGE_TICKS,
        () if distance_left > EXACT_METRES => CALM_BESIDE_TICKS,
        () if order.policy.holds => 1,
        () => CALM_TICKS,
    };
    let facing =
        if situation.settings.turning_radius == 0.0 { situation.assignment.facing.or(order.facing) } else { None };
    let is_ready = steering.calm_ticks >= needed && facing.is_none_or(|facing| body.heading.dot(facing) > FACING);
    if is_ready { Some(Milestone::ReadyToSleep) } else { (!was_settled).then_some(Milestone::Settled) }
}
