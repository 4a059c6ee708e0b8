//! The crowd stage: waking units go into the [`Crowd`] as agents, and come back moved and turned.
//!
//! It writes the bodies. While it still knows who is next to whom, it also notes what the next tick needs of that:
//! each unit's surroundings, and which mates should trade places.

mod agent;
mod carried;
mod give_way;
mod heading;
mod make_way;
mod pinning;
mod sleepers;
mod step;
mod trade;
mod vehicles;

pub(crate) use agent::{agent_of, may_yield};
pub(super) use sleepers::rebuild as rebuild_sleepers;
pub(super) use step::{Step, Steps};

use super::state::State;
use super::time::is_due;
use crate::crowd::SENSING_STEPS;
use crate::map::Level;

pub(super) fn run(state: &mut State, steps: &mut Steps) {
    sleepers::update(state, steps);
    state.trades.clear();
    let is_in_use = Level::ALL.map(|level| state.map.terrain.classes().iter().any(|class| class.level() == level));
    let has_levels = is_in_use[1..].contains(&true);
    for step in steps {
        step.rows.clear();
        if !is_in_use[step.level as usize] {
            continue;
        }
        let vehicles = step.advance(state, has_levels);
        carried::carry(state, step);
        vehicles::drive_all(state, &step.crowd, &vehicles);
        if is_due(state.tick, 0, SENSING_STEPS) {
            give_way::look_around(state, step);
            pinning::note_pinning(state, step);
            make_way::part_crowds(state, step);
        }
        sleepers::wake_bumped(state, step);
        state.trades.extend(trade::find_trades(state, step));
    }
}
