//! The rules that shape one unit's preferred velocity.

use glam::Vec2;

use super::situation::Situation;
use crate::crowd::Agent;
use crate::engine::state::{Leg, Progress, Steering, arrival_speed, must_brake};

/// An idle unit returns to its place at this share of its speed.
const STROLL: f32 = 0.6;
/// The tangent of the sharpest turn to the right: 45 degrees.
const MAX_BEARING: f32 = 1.0;
/// A unit is opposed from this [`Surroundings::oncoming`](crate::engine::state::Surroundings::oncoming) on.
const OPPOSED: f32 = 0.1;

/// Head for the waypoint at the formation's pace, and brake to stop on the place.
#[inline]
pub(super) fn seek(steering: &Steering, situation: &Situation) -> Vec2 {
    let Situation { order, follower, .. } = *situation;
    let own = situation.top_speed;
    let cruise = match (follower.leg, order.policy.drive) {
        (Leg::Escape, _) => own,
        _ if follower.waiting => 0.0,
        (Leg::Lanes, _) => (follower.lane.speed * situation.condition.speed_factor).min(own),
        (_, Some(direction)) => own * direction.length(),
        _ if steering.settled => own * STROLL,
        _ if order.policy.keeps_pace && order.progress == Progress::UnderWay => {
            (order.pace * (own / situation.settings.speed)).min(own)
        }
        _ => own,
    };
    if follower.leg == Leg::Link {
        let to_link = situation.distance_left - follower.beyond;
        return situation.direction * cruise.min(arrival_speed(situation.settings, to_link.max(0.0)));
    }
    if !matches!(follower.leg, Leg::Direct | Leg::Escape) || !must_brake(cruise, situation.distance_left) {
        return situation.direction * cruise;
    }
    situation.direction * cruise.min(arrival_speed(situation.settings, situation.distance_left))
}

/// Everyone turning the same way breaks the symmetry that freezes ORCA.
#[inline]
pub(super) fn bear_right(velocity: Vec2, situation: &Situation) -> Vec2 {
    let turn = if situation.is_arriving() { 0.0 } else { MAX_BEARING * situation.surroundings.oncoming };
    (velocity + velocity.perp() * turn) * (1.0 / (1.0 + turn * turn).sqrt())
}

/// Get out of the way of someone who has more right to it.
#[inline]
pub(super) fn give_way(velocity: Vec2, situation: &Situation) -> Vec2 {
    let sidestep = &situation.surroundings.sidestep;
    match () {
        () if sidestep.is_over(situation.tick) || situation.follower.leg == Leg::Escape => velocity,
        () if situation.tick < sidestep.ends_at_tick => sidestep.velocity,
        () => Vec2::ZERO,
    }
}

/// Push on in a queue, through bystanders, or against someone who comes head-on. Elsewhere it would only make a deep
/// crowd seethe.
#[inline]
pub(super) fn insists(steering: &Steering, situation: &Situation) -> bool {
    let Situation { follower, surroundings, .. } = *situation;
    let is_passing = follower.among_bystanders & !steering.has_arrived;
    (steering.impatience > 0.0) & (follower.queueing | is_passing | (surroundings.oncoming > OPPOSED))
}

/// The direction in which it claims the right of way. One that stands, backs out or is forming up claims none.
#[inline]
pub(super) fn course(steering: &Steering, situation: &Situation) -> [i16; 2] {
    let is_retreating = situation.surroundings.sidestep.is_retreating(situation.tick);
    let claims = !(steering.settled || situation.follower.waiting || is_retreating || situation.is_arriving());
    Agent::pack_course(if claims { situation.direction } else { Vec2::ZERO })
}
