//! Moves the units that do not walk: those that have been thrown, and those on links.

use glam::Vec2;

use super::Step;
use super::agent::may_yield;
use crate::crowd::STEP_SECONDS;
use crate::engine::state::{Body, Effect, Restraint, State, UnitId, UnitView};

/// A wall stops a thrown unit once it reaches this many metres into it, so that one which starts at a wall can leave.
const WALL_GRAZE: f32 = 0.005;
/// A thrown unit goes this share of their radii into one that gives way, which is what shoves that aside.
const SHOVING_SHARE: f32 = 0.1;

/// The step has just left them standing.
pub(super) fn carry(state: &mut State, step: &Step) {
    for row in step.also_moved.iter().map(|&row| row as usize) {
        ride(state, row);
    }
    let units = &state.units;
    let is_thrown = |&row: &usize| {
        units.conditions[row].restraint == Restraint::Thrown && state.map.level(units.settings[row].class) == step.level
    };
    let rows = units.affected.spells.keys().filter_map(|&id| units.roster.row(id)).filter(is_thrown);
    let mut thrown: Vec<(usize, Vec2)> =
        rows.filter_map(|row| Some((row, units.affected.throw_of(units.roster.id(row))?))).collect();
    // Those in front go first, so that a block that is thrown together does not run into itself.
    let lead = |&(row, velocity): &(usize, Vec2)| units.bodies[row].position.dot(velocity.normalize_or_zero());
    thrown.sort_by(|a, b| lead(b).total_cmp(&lead(a)));
    let longest_step = thrown.iter().map(|(_, velocity)| velocity.length() * STEP_SECONDS).fold(0.0, f32::max);
    for (row, velocity) in thrown {
        fly(state, step, row, velocity, longest_step);
    }
}

/// It keeps to the line between the ends, but for a short walk onto that and off it.
fn ride(state: &mut State, row: usize) {
    let units = &mut state.units;
    let Some(ride) = units.affected.rides.get_mut(&units.roster.id(row)) else { return };
    let Body { position: before, heading, .. } = units.bodies[row];
    let offset = (before - ride.point()).move_towards(ride.landing, units.settings[row].speed * STEP_SECONDS);
    ride.ticks_done = ride.ticks_done.saturating_add(1);
    let position = state.map.clamp(ride.point() + offset);
    // Frames would show a unit that goes through a portal flying there.
    let velocity = if ride.ticks == 0 { Vec2::ZERO } else { (position - before) / STEP_SECONDS };
    let onward = (ride.to - ride.from).normalize_or(heading);
    units.bodies[row] = Body { position, velocity, heading: onward, previous_heading: heading };
}

fn fly(state: &mut State, step: &Step, row: usize, velocity: Vec2, longest_step: f32) {
    let unit = state.units.view(row);
    let from = unit.body.position;
    let Some(way) = velocity.try_normalize() else { return };
    let wanted = velocity.length() * STEP_SECONDS;
    let to_wall = state.map.view(unit.settings).walls.sweep(from, way, wanted, unit.settings.radius - WALL_GRAZE);
    let mut metres = to_wall;
    // The crowd knows where the others were before this tick's moves.
    let reach = wanted + longest_step + unit.settings.radius + 2.0 * state.units.settings.greatest_radius();
    step.crowd.each_near(from, reach, |id| {
        let other = state.units.get(UnitId(id)).filter(|other| other.row != row);
        metres = other.map_or(metres, |other| metres.min(metres_to(state, unit, way, other)));
    });
    let id = unit.id;
    let body = &mut state.units.bodies[row];
    body.position = from + way * metres;
    body.velocity = way * (metres / STEP_SECONDS);
    if to_wall < wanted && metres == to_wall {
        let spells = state.units.affected.spells.get_mut(&id).into_iter().flatten();
        spells.filter(|spell| matches!(spell.effect, Effect::Push(_))).for_each(|spell| spell.end_tick = 0);
    }
}

/// How far a unit can go along a way before it runs into another.
fn metres_to(state: &State, unit: UnitView, way: Vec2, other: UnitView) -> f32 {
    let gives_way = may_yield(state, other.row) && !state.map.are_enemies(unit.settings, other.settings);
    let width = (unit.settings.radius + other.settings.radius) * if gives_way { 1.0 - SHOVING_SHARE } else { 1.0 };
    let offset = other.body.position - unit.body.position;
    let room_squared = width * width - way.perp_dot(offset).powi(2);
    if offset.dot(way) <= 0.0 || room_squared <= 0.0 {
        f32::MAX
    } else {
        (offset.dot(way) - room_squared.sqrt()).max(0.0)
    }
}
