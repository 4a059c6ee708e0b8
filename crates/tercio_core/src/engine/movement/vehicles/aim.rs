//! Where a vehicle is bound, and the point on its way that it plans for.

use glam::Vec2;

use super::vehicle::Vehicle;
use crate::engine::paths::route_ahead;
use crate::engine::state::{REACHED_METRES, UnitView};
use crate::math;
use crate::path::driving::Goal;

/// A goal that has moved by less than this share of the way to it is the same.
const SAME_GOAL_SHARE: f32 = 0.15;
/// One that a game steers is bound for a point this many metres off.
const STEERED_METRES: f32 = 100.0;

/// The way that a game steers it, if it has no place to go to.
pub(super) fn course_of(vehicle: &Vehicle) -> Option<Vec2> {
    let UnitView { assignment, .. } = vehicle.unit;
    let steered = assignment.steered.map(|share| Vec2::from(share.map(f32::from)));
    steered.or(vehicle.state.orders[assignment.order].policy.drive).map(Vec2::normalize_or_zero)
}

/// The end of its way.
pub(super) fn goal_of(vehicle: &Vehicle) -> Vec2 {
    let UnitView { body, row, .. } = vehicle.unit;
    course_of(vehicle).map_or(vehicle.state.units.end_of_walk(row), |course| body.position + course * STEERED_METRES)
}

pub(super) fn has_same_goal(vehicle: &Vehicle) -> bool {
    let goal = goal_of(vehicle);
    vehicle.driver.goal.distance(goal) <= SAME_GOAL_SHARE * goal.distance(vehicle.unit.body.position)
}

pub(super) fn has_nowhere_to_go(vehicle: &Vehicle) -> bool {
    let UnitView { body, assignment, follower, .. } = vehicle.unit;
    match course_of(vehicle) {
        Some(course) => course == Vec2::ZERO,
        None => {
            follower.waiting || assignment.place.is_loose() || body.position.distance(goal_of(vehicle)) < REACHED_METRES
        }
    }
}

/// The point that is some metres along its way, or the end of that.
pub(super) fn aim(vehicle: &Vehicle, metres: f32) -> Goal<'static> {
    let Vehicle { state, unit, .. } = *vehicle;
    let (position, radius, spot) = (unit.body.position, unit.settings.radius, state.units.end_of_walk(unit.row));
    if let Some(course) = course_of(vehicle) {
        let free = vehicle.walls().sweep(position, course, metres, radius / 2.0);
        let at = vehicle.walls().push_out(position + course * free, radius);
        return Goal::Point {
            at,
            onward: course,
            beyond: if free < metres { 0.0 } else { STEERED_METRES },
            bounds: (at, at),
        };
    }
    let mut line = route_ahead(state, unit.row, metres);
    // A way that leads back to a corner which it has swung wide of ends too near to steer by.
    let is_near =
        |end: Vec2| end.distance(position) < metres / 2.0 && state.map.view(unit.settings).sees(position, end);
    if line.last().is_some_and(|&end| is_near(end)) {
        line = route_ahead(state, unit.row, 2.0 * metres);
    }
    let bounds = math::bounds(line.iter().copied());
    let length = math::length_through(line.iter().copied());
    let [before, last] = [line[line.len() - 2], line[line.len() - 1]];
    if length + last.distance(spot) < metres + 2.0 * radius || length < metres - radius && last.distance(spot) < metres
    {
        return Goal::Point { at: spot, onward: Vec2::X, beyond: 0.0, bounds };
    }
    let beyond = (unit.follower.distance_left(position, spot) - length).max(last.distance(spot));
    Goal::Point {
        at: vehicle.walls().push_out(last, radius),
        onward: (last - before).normalize_or(Vec2::X),
        beyond,
        bounds,
    }
}
