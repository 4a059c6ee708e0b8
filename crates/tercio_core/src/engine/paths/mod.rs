//! The paths stage: from each unit's place to a waypoint on the way there.
//!
//! A formation marches along lanes. A unit that is not on a lane walks straight to its place if it can see it, and
//! otherwise reads its formation's flow field or follows a route of its own. If its way is by a link, all that leads
//! to the link instead.

mod ahead;
mod congestion;
mod crossings;
mod keep_right;
mod lane_keeping;
mod marches;
mod navigate;
mod passages;
mod precedence;
mod queues;
mod roads;
mod routes;
mod stage;
mod turns;

pub(crate) use ahead::route_ahead;
pub(super) use stage::PathsStage;

use crate::map::Chokepoints;

pub(super) fn run(stage: &mut PathsStage, chokepoints: &mut Chokepoints) {
    passages::choose_links(stage);
    marches::follow_orders(stage);
    marches::take_edits(stage);
    congestion::update(stage);
    let answered = marches::grow_searches(stage);
    let any_new_road = roads::choose_roads(stage, &answered);
    keep_right::share_streets(stage, any_new_road);
    roads::measure_progress(stage);
    crossings::take_turns(stage);
    routes::follow_trades(stage);
    navigate::navigate(stage);
    turns::take_turns(stage, chokepoints);
}
