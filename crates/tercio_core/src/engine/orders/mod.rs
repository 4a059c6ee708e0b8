//! The orders stage: from each unit's order to a place to stand.

mod approach;
mod close_ranks;
mod crowded_goals;
mod give_up;
mod issue;
mod keep;
mod layout;
mod matching;
mod members;
mod own_layers;
mod pursue;
mod queue;
mod repeat;
mod review;
mod shape;
mod spots;
mod stage;
mod surround;
mod target;
mod upkeep;
mod wander;

pub(super) use approach::face;
pub(super) use close_ranks::close_ranks;
pub(crate) use issue::is_pulling_up;
pub(super) use issue::{begin, issue, join};
pub(super) use queue::interrupt;
pub(super) use stage::OrdersStage;

use super::state::Task;
use crate::crowd::SimdLevel;

/// Tells whether it worked on the layout of a great formation, which is enough extra work for one tick.
pub(super) fn run(stage: &mut OrdersStage, simd: SimdLevel) -> bool {
    stage.orders.note_routine();
    matching::make_trades(stage);
    queue::start_queued_orders(stage);
    for (units, command) in approach::lose_targets(stage) {
        issue::begin(stage, units, Task::Stop, command);
    }
    pursue::aim_again(stage);
    upkeep::drop_leavers(stage);
    issue::turn_patrols(stage);
    // Units that have just been ordered off must stop blocking the map before places are chosen on it.
    upkeep::update_map(stage);
    upkeep::heed_edits(stage);
    upkeep::hold_again(stage);
    give_up::try_again(stage);
    // No order begins or ends from here on.
    let approaches = approach::list(stage);
    approach::mark_followed(stage, &approaches);
    approach::follow_targets(stage, &approaches);
    let laid_out = layout::lay_out(stage);
    matching::match_for_roads(stage);
    matching::refine(stage, &laid_out, simd);
    wander::send_on_errands(stage);
    approach::guide_members(stage, &approaches);
    review::review(stage);
    give_up::give_up(stage);
    !laid_out.is_empty()
}
