//! Vehicles. Each has the same place, route and turn at a gate as a walker would, and drives a short path along those.
//!
//! ```text
//! route -> planning: a path of arcs -> traffic: how far it is free -> motion: the next pose
//!                  \-> yielding: who clears the way <-/
//! ```

mod aim;
mod lane;
mod motion;
mod planning;
mod sighting;
mod traffic;
mod vehicle;
mod yielding;

pub(super) use vehicle::{can_drive_to, way_ahead};
pub(super) use yielding::{Request, ask};

use crate::crowd::Crowd;
use crate::engine::state::State;
use crate::engine::time::is_due;
use vehicle::LOOK_TICKS;

/// Moves the vehicles of a step, each given by its agent and its row.
pub(super) fn drive_all(state: &mut State, crowd: &Crowd, vehicles: &[(usize, usize)]) {
    let rows: Vec<usize> = vehicles.iter().map(|&(_, row)| row).collect();
    for &row in &rows {
        state.units.drivers[row].get_or_insert_default();
    }
    // Each of these has a tick of its own, and walkers look in the third.
    if is_due(state.tick, 1, LOOK_TICKS) {
        yielding::review(state, crowd, &rows);
    }
    let mut requests = planning::plan_all(state, crowd, &rows);
    if is_due(state.tick, 2, LOOK_TICKS) {
        requests.extend(traffic::order_all(state, crowd, &rows));
    }
    ask(state, requests);
    motion::move_all(state, crowd, vehicles);
}
