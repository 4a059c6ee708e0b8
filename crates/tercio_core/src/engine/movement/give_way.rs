//! A unit that stands steps out of a walker's line. Where there is no room at the side, the one with less right to
//! the way backs out.

use glam::Vec2;
use rayon::prelude::*;

use super::Step;
use super::agent::{is_following, may_yield};
use super::vehicles::{self, Request};
use crate::crowd::{NEGLIGIBLE_SHARE, Neighbor};
use crate::engine::jobs::JOB_UNITS;
use crate::engine::state::{Leg, Progress, Sidestep, State, Surroundings, UnitId, UnitView};
use crate::map::{Grid, MapView, scale_for};

/// A unit begins to bear right of a stranger who comes head-on within this many metres.
const ONCOMING_DISTANCE: f32 = 6.0;
/// Each look moves its measure of that this share of the way to the new one.
const ONCOMING_RESPONSE: f32 = 0.5;
/// The gap in metres within which units count as touching.
pub(super) const TOUCH_GAP: f32 = 0.08;
/// How many metres ahead of a walker idle units step aside, and wake.
const STEP_ASIDE_GAP: f32 = 1.0;
const WAKING_GAP: f32 = 1.5;
/// One who backs out passes the word to those within this many metres behind it.
const RETREAT_GAP: f32 = 0.4;
/// Nobody backs out of the open towards a chokepoint within this many metres.
const RETREAT_LOOKAHEAD: u8 = 8;
/// Nobody makes way for a unit that prefers less than this share of their own speed, or is this near to its place.
const LEAST_SPEED_SHARE: f32 = 0.075;
const LEAST_WALK: f32 = 0.1;
/// A walker backs out for an older order once it is this impatient.
const YIELDING_IMPATIENCE: f32 = 0.3;
/// So does one that has got nowhere for this long against someone who comes head-on, within the cosine.
const DEADLOCK_TICKS: u16 = 90;
const HEAD_ON: f32 = -0.7;
/// The word to back out is passed on for this long, or it could go round a ring of units for ever.
const MAX_RELAY_TICKS: u32 = 75;
const SIDESTEP_TICKS: u32 = 5;
const RETREAT_TICKS: u32 = 15;
/// After stepping aside, an idle unit waits this long in case more are coming.
pub(super) const LINGER_TICKS: u8 = 20;
const SIDESTEP_SPEED_SHARE: f32 = 0.5;
const RETREAT_SPEED_SHARE: f32 = 0.8;
/// The tangent at which one who backs out also edges aside, so that it leaves the line as soon as there is room.
const RETREAT_SLANT: f32 = 0.6;
/// Within this many metres of the line it is dead ahead, and steps to the walker's left, since walkers bear right.
const DEAD_AHEAD: f32 = 0.05;
/// A measure of oncoming strangers below this is none. Numbers that shrink for ever become slow to work with.
const NEGLIGIBLE_ONCOMING: f32 = 1e-3;
/// So many units look at their neighbours in one job. A look costs far more than a unit's share of other passes.
const JOB_LOOKS: usize = 128;

/// What one job of the parallel pass found.
#[derive(Default)]
struct Found {
    /// The rows that must give way, and how.
    sidesteps: Vec<(usize, Sidestep)>,
    /// The sleepers that are in someone's way.
    in_the_way: Vec<UnitId>,
    /// The parked vehicles that hold walkers up.
    requests: Vec<Request>,
}

pub(super) fn look_around(state: &mut State, step: &Step) {
    let looking = note_surroundings(state, step);
    let jobs = looking.par_chunks(JOB_LOOKS).with_max_len(1).map(|agents| {
        let mut found = Found::default();
        agents.iter().for_each(|&agent| look(state, step, agent, &mut found));
        found
    });
    let jobs: Vec<Found> = jobs.collect();
    for Found { sidesteps, in_the_way, requests } in jobs {
        vehicles::ask(state, requests);
        let units = &mut state.units;
        for (row, sidestep) in sidesteps {
            units.step_aside(row, sidestep);
        }
        for id in in_the_way {
            units.roster.row(id).into_iter().for_each(|row| units.wake(row));
        }
    }
}

/// Notes who is oncoming, and returns the agents that have reason to look at their neighbours.
fn note_surroundings(State { units, map, tick, .. }: &mut State, step: &Step) -> Vec<usize> {
    let jobs = units.surroundings.par_chunks_mut(JOB_UNITS).with_max_len(1).enumerate().map(|(job, surroundings)| {
        let first = job * JOB_UNITS;
        let mut looking = Vec::new();
        for (agent, row) in step.agents_in(first..first + surroundings.len()) {
            let sensed = step.crowd.surroundings(agent);
            let Surroundings { oncoming, sidestep, .. } = &mut surroundings[row - first];
            let nearness =
                (1.0 - sensed.oncoming_distance / (ONCOMING_DISTANCE * units.settings[row].scale())).max(0.0);
            let eased = *oncoming + (nearness - *oncoming) * ONCOMING_RESPONSE;
            *oncoming = if eased < NEGLIGIBLE_ONCOMING { 0.0 } else { eased };
            let is_blocked_by_a_wall = || {
                let settings = &units.settings[row];
                units.steering[row].impatience > YIELDING_IMPATIENCE
                    && map.view(settings).walls.free_distance(units.bodies[row].position) < 4.0 * settings.radius
            };
            let is_held_by_firm = step.crowd.has_any_unyielding() && units.steering[row].impatience == 1.0;
            let has_reason =
                sensed.needs_a_look || is_held_by_firm || sidestep.is_retreating(*tick) || is_blocked_by_a_wall();
            // One that a game has told to stand neither steps aside nor needs anyone else to.
            if has_reason && units.assignments[row].steered != Some([0; 2]) {
                looking.push(agent);
            }
        }
        looking
    });
    jobs.collect::<Vec<_>>().concat()
}

fn look(state: &State, step: &Step, agent: usize, Found { sidesteps, in_the_way, requests }: &mut Found) {
    let row = step.rows[agent] as usize;
    let unit = state.units.view(row);
    let walls = state.map.view(unit.settings).walls;
    let is_retreating = unit.surroundings.sidestep.is_retreating(state.tick);
    let mut sidestep: Option<Sidestep> = None;
    for other in
        step.crowd.neighbors(agent).filter(|other| !state.map.alliances.are_enemies(unit.settings.team, other.team))
    {
        let is_held_up = unit.steering.impatience == 1.0 && !unit.settings.is_vehicle();
        if is_held_up && other.mobility < NEGLIGIBLE_SHARE && is_in_its_way(unit, &other) {
            requests.push(Request { from: unit.id, to: UnitId(other.id) });
        }
        if other.asleep {
            in_the_way.extend((other.mobility > 0.0 && is_in_its_way(unit, &other)).then_some(UnitId(other.id)));
        } else if may_yield(state, row) && sidestep.is_none_or(|sidestep| !sidestep.backs_away) {
            let yielding = yield_to(state, unit, walls, &other, is_retreating);
            sidestep = yielding.filter(|new| new.backs_away || sidestep.is_none()).or(sidestep);
        }
    }
    sidesteps.extend(sidestep.map(|sidestep| (row, sidestep)));
}

fn is_in_its_way(unit: UnitView, sleeper: &Neighbor) -> bool {
    let way = unit.steering.preferred.normalize_or_zero();
    let offset = sleeper.position - unit.body.position;
    let width = unit.settings.radius + sleeper.radius;
    let walk = unit.follower.distance_left(unit.body.position, unit.assignment.place.spot);
    let is_ahead = offset.dot(way) > 0.0 && offset.dot(way) < width + walk.min(WAKING_GAP * unit.settings.scale());
    walk > LEAST_WALK && is_ahead && way.perp_dot(offset).abs() < width + TOUCH_GAP
}

/// How a unit gives way to a waking neighbour, if it has to.
fn yield_to(state: &State, unit: UnitView, walls: &Grid, other: &Neighbor, is_retreating: bool) -> Option<Sidestep> {
    let order = &state.orders[unit.assignment.order];
    let offset = unit.body.position - other.position;
    let width = unit.settings.radius + other.radius;
    let scale = scale_for(unit.settings.radius.min(other.radius));
    let (way, speed) = other.preferred.normalize_and_length();
    let aside = way.perp_dot(offset);
    let is_in_line =
        offset.dot(way) > 0.0 && aside.abs() < width + TOUCH_GAP && offset.length() < width + STEP_ASIDE_GAP * scale;
    // Mates trade places instead, unless one only waits its turn.
    let is_deadlocked = !unit.steering.settled && unit.steering.stuck_ticks > DEADLOCK_TICKS;
    let is_alike = |other: UnitView| other.assignment.role == unit.assignment.role;
    let is_mate =
        || order.policy.mates && other.squad == order.serial && state.units.get(UnitId(other.id)).is_some_and(is_alike);
    let walker = is_in_line.then(|| state.units.get(UnitId(other.id)))??;
    // One that is only returning to its place has no claim on a traveller, and steps aside for one.
    let is_returning = |unit: UnitView| unit.steering.has_arrived && !unit.steering.settled;
    let walks = !walker.steering.settled && !walker.follower.waiting;
    let is_outranked = is_returning(walker) && !unit.steering.has_arrived;
    let has_claim = other.retreating
        || walks
            && !is_outranked
            && (!is_mate() || unit.follower.waiting || is_deadlocked || walker.follower.leg == Leg::Escape);
    // Nobody makes way for one who is approaching it.
    if speed < LEAST_SPEED_SHARE * unit.settings.speed || !has_claim || is_following(state, walker, unit) {
        return None;
    }
    let source = if other.retreating { state.units.roster.row(UnitId(other.id)) } else { None };
    let cause_tick = source.map_or(state.tick, |row| state.units.surroundings[row].sidestep.cause_tick);
    if state.tick - cause_tick > MAX_RELAY_TICKS {
        return None;
    }
    let stands = unit.steering.settled || unit.follower.waiting || is_returning(unit) && !walker.steering.has_arrived;
    let is_too_narrow_at = |point| is_too_narrow(walls, point, way, width);
    let is_senior = (other.squad, other.id) < (order.serial, unit.id.0);
    let (target, _) = unit.follower.target(unit.assignment.place.spot);
    let is_head_on = || way.dot((target - unit.body.position).normalize_or_zero()) < HEAD_ON;
    let backs_away = match () {
        // In the open the word would burst a standing formation apart.
        () if other.retreating
            && unit.steering.has_arrived
            && !state.map.view(unit.settings).is_narrow(unit.body.position) =>
        {
            false
        }
        () if other.retreating => {
            (stands || other.squad <= order.serial) && offset.length() < width + RETREAT_GAP * scale
        }
        () if stands => is_too_narrow_at(unit.body.position),
        () if !is_senior || way.dot(target - unit.body.position) > 0.0 => false,
        () if is_retreating => true,
        () if is_deadlocked && is_head_on() && state.orders[walker.assignment.order].progress != Progress::AtRest => {
            true
        }
        () => {
            unit.steering.impatience > YIELDING_IMPATIENCE
                && (is_too_narrow_at(unit.body.position) || is_too_narrow_at(other.position))
        }
    };
    let nearer_side = way.perp() * if aside > DEAD_AHEAD { 1.0 } else { -1.0 };
    let has_room = |side: Vec2, metres: f32| walls.sweep(unit.body.position, side, metres, DEAD_AHEAD) >= metres;
    let is_pinned = !has_room(nearer_side, unit.settings.radius + TOUCH_GAP);
    let side = if is_pinned && has_room(-nearer_side, unit.settings.radius + width + aside.abs()) {
        -nearer_side
    } else {
        nearer_side
    };
    let is_cornered = backs_away && leads_into_chokepoint(state.map.view(unit.settings), unit.body.position, way);
    let (share, ticks) = match () {
        () if is_cornered => (side * RETREAT_SPEED_SHARE, SIDESTEP_TICKS),
        () if backs_away => ((way + side * RETREAT_SLANT).normalize() * RETREAT_SPEED_SHARE, RETREAT_TICKS),
        () if stands && !other.retreating && !is_retreating => (side * SIDESTEP_SPEED_SHARE, SIDESTEP_TICKS),
        () => return None,
    };
    let linger_ticks = if unit.steering.settled { LINGER_TICKS } else { 0 };
    Some(Sidestep {
        velocity: share * unit.settings.speed,
        ends_at_tick: state.tick + 1 + ticks,
        linger_ticks,
        backs_away: backs_away && !is_cornered,
        cause_tick,
    })
}

/// Whether `way` leads from open ground into a chokepoint. One who backed out along it would be driven through to
/// the far end, though there is room at the side where it stands.
fn leads_into_chokepoint(map: MapView, point: Vec2, way: Vec2) -> bool {
    let is_narrow_after = |metres: u8| map.is_narrow(point + way * f32::from(metres) * map.scale());
    !is_narrow_after(0) && (1..=RETREAT_LOOKAHEAD).any(is_narrow_after)
}

/// Whether two units whose radii add up to `width` cannot pass each other at a point, going along `way`.
fn is_too_narrow(walls: &Grid, point: Vec2, way: Vec2, width: f32) -> bool {
    let room = |side: Vec2| walls.sweep(point, side, 2.0 * width, DEAD_AHEAD);
    walls.free_distance(point) < 2.0 * width && room(way.perp()) + room(-way.perp()) < 2.0 * width + TOUCH_GAP
}
