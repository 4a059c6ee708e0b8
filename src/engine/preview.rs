//! What orders would do, worked out on a copy of the state.

use super::orders::{self, OrdersStage};
use super::state::{CommandId, QueuedOrder, State, Task, UnitId};
use crate::crowd::SimdLevel;

/// The state once some orders have been given and their places chosen. Each list of units is sorted.
pub(crate) fn preview(state: &State, new: impl IntoIterator<Item = (Vec<UnitId>, Task)>) -> State {
    let mut copy = state.clone();
    let mut events = Vec::new();
    let mut stage = OrdersStage::new(&mut copy, &mut events);
    for (units, task) in new {
        orders::issue(&mut stage, QueuedOrder { units, task, command: CommandId(0) }, false);
    }
    orders::run(&mut stage, SimdLevel::default());
    copy
}
