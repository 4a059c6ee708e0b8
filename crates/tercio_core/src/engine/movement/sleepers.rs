//! Keeps the crowd's grid of sleepers in line with the state, and wakes those who are disturbed.

use super::agent::{may_yield, sleeper_of};
use super::{Step, Steps};
use crate::engine::state::{Body, EXACT_METRES, State, Surroundings, UnitId};
use crate::map::Level;

/// A wall that reaches less than this many metres into a unit leaves it asleep.
const GRAZE: f32 = 0.01;

pub(crate) fn rebuild(state: &State, steps: &mut Steps) {
    for step in steps.iter_mut() {
        step.rows.clear();
        step.crowd.wake_all();
    }
    for row in (0..state.units.roster.len()).filter(|&row| state.units.sleep.is_asleep(row)) {
        step_of(state, steps, row).crowd.put_to_sleep(sleeper_of(state, row));
    }
}

fn step_of<'a>(state: &State, steps: &'a mut Steps, row: usize) -> &'a mut Step {
    &mut steps[state.map.level(state.units.settings[row].class) as usize]
}

pub(super) fn update(state: &mut State, steps: &mut Steps) {
    steps.iter_mut().for_each(|step| step.also_moved.clear());
    take_news(state, steps);
    steps.iter().filter(|step| step.level != Level::Air).for_each(|step| wake_buried(state, step));
    take_news(state, steps);
    debug_assert!(knows_every_sleeper(state, steps));
}

/// The grids are a cache, which is stale if a unit has been moved or woken without a word to them.
fn knows_every_sleeper(state: &State, steps: &Steps) -> bool {
    state.units().all(|unit| {
        let mut is_known = false;
        for step in steps {
            step.crowd.each_sleeper_near(unit.body.position, 0.0, |id| is_known |= id == unit.id.0);
        }
        is_known == state.units.sleep.is_asleep(unit.row)
    })
}

fn take_news(state: &mut State, steps: &mut Steps) {
    for id in std::mem::take(&mut state.units.sleep.news_for_crowd) {
        steps.iter_mut().for_each(|step| step.crowd.wake(id.0));
        let units = &mut state.units;
        let Some(row) = units.roster.row(id).filter(|&row| units.sleep.is_asleep(row)) else { continue };
        let Body { position, heading, .. } = units.bodies[row];
        let spot = units.assignments[row].place.spot;
        units.bodies[row] = Body::at(if position.distance(spot) <= EXACT_METRES { spot } else { position }, heading);
        units.surroundings[row] = Surroundings::default();
        units.drivers[row] = None;
        let step = step_of(state, steps, row);
        step.crowd.put_to_sleep(sleeper_of(state, row));
        step.also_moved.push(row as u32);
    }
}

/// Wakes the sleepers that a wall has landed on.
fn wake_buried(state: &mut State, step: &Step) {
    let units = &mut state.units;
    for edit in state.map.edits.iter().filter(|edit| edit.is_of_walls() && !edit.opens) {
        let half_size = edit.rect.size().as_vec2() / 2.0;
        step.crowd.each_sleeper_near(edit.rect.min.as_vec2() + half_size, half_size.max_element(), |id| {
            let Some(row) = units.roster.row(UnitId(id)) else { return };
            let map = state.map.view(&units.settings[row]);
            if map.walls.wall_distance(units.bodies[row].position, map.radius) < map.radius - GRAZE {
                units.wake(row);
            }
        });
    }
}

pub(super) fn wake_bumped(state: &mut State, step: &Step) {
    for id in step.crowd.bumped().map(UnitId) {
        if let Some(row) = state.units.roster.row(id).filter(|&row| may_yield(state, row)) {
            state.units.wake(row);
        }
    }
}
