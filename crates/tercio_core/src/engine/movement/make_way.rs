//! The crowd parts ahead of a unit that yields to nobody, along the route that it will take.

use glam::Vec2;

use super::Step;
use super::agent::{gives_way, is_following, may_yield};
use super::give_way::LINGER_TICKS;
use super::vehicles::way_ahead;
use crate::crowd::SENSING_STEPS;
use crate::engine::jobs;
use crate::engine::state::{Sidestep, State, UnitId, UnitView};

/// The way is cleared for this many seconds of travel and so many metres, so a faster unit is seen from further away.
const WARNING_SECONDS: f32 = 1.6;
const WARNING_METRES: f32 = 1.0;
/// The metres that are cleared at each side.
const CLEARANCE: f32 = 0.3;
/// Those within this many metres of the cleared lane wait there until the unit has passed.
const VERGE: f32 = 0.5;
/// Units are looked for this many metres beyond the lane.
const SEARCH_MARGIN: f32 = 2.0;
/// One who is in the lane leaves it at this many metres a second for each metre, and at least the second.
const HURRY: f32 = 4.0;
const LEAST_SPEED: f32 = 0.5;
/// A walker keeps this share of its speed along the lane meanwhile.
const ONWARD_SHARE: f32 = 0.5;
/// Within this many metres of the middle of the lane, alternate units go left and right.
const DEAD_AHEAD: f32 = 0.02;

pub(super) fn part_crowds(state: &mut State, step: &Step) {
    if !step.crowd.has_any_unyielding() {
        return;
    }
    let drivers = jobs::find(step.rows.len(), |agent| {
        let row = step.rows[agent] as usize;
        let is_moving = || state.units.steering[row].preferred != Vec2::ZERO || state.units.drivers[row].is_some();
        let policy = &state.orders[state.units.assignments[row].order].policy;
        (!gives_way(&state.units.settings[row], policy) && is_moving()).then_some(row)
    });
    let mut near = Vec::new();
    for row in drivers {
        let driver = state.units.view(row);
        let length = driver.settings.radius
            + WARNING_METRES
            + driver.steering.preferred.length().max(driver.body.velocity.length()) * WARNING_SECONDS;
        let route = way_ahead(state, row, length);
        near.clear();
        step.crowd.each_near(driver.body.position, length + driver.settings.radius + SEARCH_MARGIN, |id| {
            near.push(UnitId(id))
        });
        let sidesteps =
            state.units.roster.rows(&near).filter_map(|other| Some((other, leave_lane(state, driver, &route, other)?)));
        for (other, sidestep) in sidesteps.collect::<Vec<_>>() {
            state.units.step_aside(other, sidestep);
        }
    }
}

/// How the unit in a row gets out of a driver's route, if it has to.
fn leave_lane(state: &State, driver: UnitView, route: &[Vec2], row: usize) -> Option<Sidestep> {
    let unit = state.units.view(row);
    let is_mate = unit.assignment.order == driver.assignment.order && state.orders[unit.assignment.order].policy.mates;
    let position = unit.body.position;
    let keeps_step = is_mate && !driver.settings.is_vehicle();
    let makes_way = may_yield(state, row)
        && !keeps_step
        && !is_following(state, driver, unit)
        && !state.map.are_enemies(unit.settings, driver.settings);
    if !makes_way {
        return None;
    }
    let (offset, way) = offset_from(route, position)?;
    let intrusion = driver.settings.radius + unit.settings.radius + CLEARANCE - offset.length();
    let is_behind = (position - driver.body.position).dot(way) < -driver.settings.radius;
    let waits_on_verge = unit.steering.settled && !state.units.sleep.is_asleep(row);
    if is_behind || intrusion < if waits_on_verge { -VERGE } else { 0.0 } {
        return None;
    }
    let aside = way.perp_dot(offset) + if unit.id.0.is_multiple_of(2) { DEAD_AHEAD } else { -DEAD_AHEAD };
    let side = way.perp() * aside.signum();
    // Nobody steps towards a wall that would trap them.
    let walls = state.map.view(unit.settings).walls;
    let has_room = |side: Vec2, needed: f32| walls.sweep(position, side, needed, 0.8 * unit.settings.radius) >= needed;
    let escape = match () {
        () if intrusion <= CLEARANCE || has_room(side, intrusion - CLEARANCE) => side,
        () if has_room(-side, intrusion + 2.0 * offset.length()) => -side,
        () => way,
    };
    let onwards =
        if unit.steering.settled { Vec2::ZERO } else { way * way.dot(unit.steering.preferred) * ONWARD_SHARE };
    Some(Sidestep {
        velocity: escape * (HURRY * intrusion + LEAST_SPEED).clamp(0.0, unit.settings.speed) + onwards,
        ends_at_tick: state.tick + 1 + SENSING_STEPS,
        linger_ticks: if unit.steering.settled { LINGER_TICKS / 2 } else { 0 },
        backs_away: false,
        cause_tick: state.tick,
    })
}

/// The offset to a point from the nearest point of a route, and the route's direction there.
fn offset_from(route: &[Vec2], point: Vec2) -> Option<(Vec2, Vec2)> {
    let legs = route.windows(2).filter_map(|leg| {
        let (way, length) = (leg[1] - leg[0]).normalize_and_length();
        let along = (point - leg[0]).dot(way).clamp(0.0, length);
        (length > 0.0).then(|| (point - leg[0] - way * along, way))
    });
    legs.min_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()))
}
