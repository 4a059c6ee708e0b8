//! Vehicles. Each has the same place, route and turn at a gate as a walker would, and drives a short path along those.
//!
//! ```text
//! route -> planning: a path of arcs -> traffic: how far it is free -> motion: the next pose
//!                  \-> yielding: who clears the way <-/
//! ```

mod aim;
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

/// A driver looks ahead once in this many ticks.
const LOOK_TICKS: u32 = 3;

/// Moves the vehicles of a step, each given by its agent and its row.
pub(super) fn drive_all(state: &mut State, crowd: &Crowd, vehicles: &[(usize, usize)]) {
    let rows: Vec<usize> = vehicles.iter().map(|&(_, row)| row).collect();
    for &row in &rows {
        state.units.drivers[row].get_or_insert_default();
    }
    // Walkers look in the tick before, so this spreads the work.
    let looks = is_due(state.tick, LOOK_TICKS - 1, LOOK_TICKS);
    if looks {
        yielding::review(state, crowd, &rows);
    }
    let mut requests = planning::plan_all(state, crowd, &rows, looks);
    if looks {
        requests.extend(traffic::order_all(state, crowd, &rows));
    }
    ask(state, requests);
    motion::move_all(state, crowd, vehicles);
}
