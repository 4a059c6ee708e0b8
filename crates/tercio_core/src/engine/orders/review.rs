//! Keeps track of how far each order has got, and tells the game.

use super::OrdersStage;
use crate::engine::jobs;
use crate::engine::state::{Access, Event, News, Order, OrderId, Place, Progress, Restraint, Rework, Told, UnitId};
use crate::engine::time::{TICKS_PER_SECOND, is_due};
use crate::head_counts::MEMBERS_PER_REVIEW_DELAY;

/// A small order is reviewed this often.
const REVIEW_TICKS: u32 = 6;
/// A large one waits at most so many times as long again.
const MAX_DELAYS: u32 = 5;
/// The next order can begin when this share of the units are within `NEAR` metres of their places.
const NEARLY_ALL: f32 = 0.9;
const NEAR: f32 = 1.5;

pub(super) fn review(stage: &mut OrdersStage) {
    for row in stage.roster.rows(stage.arrivals) {
        let assignment = &stage.assignments[row];
        if stage.orders[assignment.order].policy.announces && assignment.place.is_fulfilling() && stage.has_settled(row)
        {
            stage.report(row, News::Arrived);
        }
    }
    let due = stage.orders.ids_where(|order| {
        let period = REVIEW_TICKS * (1 + order.members.len() as u32 / MEMBERS_PER_REVIEW_DELAY).min(MAX_DELAYS);
        order.progress < Progress::AtRest && order.rework == Rework::None && is_due(stage.tick, order.serial, period)
    });
    for id in due {
        measure_progress(stage, id);
        let Order { cut_off, policy, .. } = stage.orders[id];
        if cut_off && (policy.announces || policy.approach.is_some()) {
            tell(stage, id, Told::Unreachable, |place| place.access == Access::CutOff);
        }
        if stage.orders[id].progress == Progress::AtRest && policy.announces {
            tell(stage, id, Told::Arrived, Place::is_fulfilling);
        }
    }
}

/// How some members are getting on.
#[derive(Default)]
struct Tally {
    near: usize,
    /// Those who are not near because of an effect.
    excused: usize,
    settled: usize,
    headway: bool,
}

fn tally(stage: &OrdersStage, members: &[UnitId]) -> Tally {
    let mut tally = Tally::default();
    for row in stage.roster.rows(members) {
        let place = &stage.assignments[row].place;
        let reach = NEAR * stage.settings[row].scale();
        let is_near = place.is_loose() || stage.bodies[row].position.distance_squared(place.spot) < reach * reach;
        let is_affected = || {
            let condition = stage.conditions[row];
            !condition.is_normal() && condition.restraint != Restraint::Riding || stage.followers[row].lane.straggles
        };
        tally.excused += usize::from(!is_near && is_affected());
        tally.near += usize::from(is_near);
        tally.settled += usize::from(stage.has_settled(row));
        tally.headway |= !stage.has_settled(row) && stage.ticks_stuck(row) < TICKS_PER_SECOND;
    }
    tally
}

fn measure_progress(stage: &mut OrdersStage, id: OrderId) {
    let members = &stage.orders[id].members;
    let tallies = jobs::each_stretch(members.len(), |stretch| tally(stage, &members[stretch]));
    let near: usize = tallies.iter().map(|tally| tally.near).sum();
    let settled: usize = tallies.iter().map(|tally| tally.settled).sum();
    let excused: usize = tallies.iter().map(|tally| tally.excused).sum();
    let order = &mut stage.orders[id];
    if tallies.iter().any(|tally| tally.headway) {
        order.last_headway_tick = stage.tick;
    }
    if !order.policy.claims_places {
        return;
    }
    let awaited = order.members.len() - excused.min(near);
    if near as f32 >= NEARLY_ALL * awaited as f32 && order.policy.approach.is_none() {
        order.progress = Progress::NearlyThere;
    }
    if settled == order.members.len() && order.refinements.is_empty() {
        order.progress = Progress::AtRest;
    }
}

/// Tells the game of the members whose places are of some kind, unless that is what it last heard of them.
pub(super) fn tell(stage: &mut OrdersStage, id: OrderId, news: Told, is_of_kind: impl Fn(&Place) -> bool) {
    let mut units = Vec::new();
    for row in stage.roster.rows(&stage.orders[id].members) {
        let assignment = &mut stage.assignments[row];
        if is_of_kind(&assignment.place) && assignment.told != news {
            assignment.told = news;
            units.push(stage.roster.id(row));
        }
    }
    if !units.is_empty() {
        for row in stage.roster.rows(&units) {
            stage.report(row, if news == Told::Arrived { News::Arrived } else { News::CutOff });
        }
        stage.events.push(if news == Told::Arrived { Event::Arrived(units) } else { Event::Unreachable(units) });
    }
}
