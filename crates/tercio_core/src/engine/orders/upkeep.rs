//! Notices what has put an order's places out of date: members who left, and changes to the ground.

use super::{OrdersStage, own_layers};
use crate::engine::state::{Access, Blocker, Edit, Event, Firmness, Order, OrderId, Place, Progress, Rework};
use crate::engine::time::{TICKS_PER_SECOND, is_due};
use crate::map::CellRect;

/// An edit this many cells from the edge of a unit may change its spot.
const EDIT_REACH_CELLS: i32 = 2;
/// A stale order waits a tick for each so many members, up to a limit. In a battle, units fall and stir all the time.
const MEMBERS_PER_TICK: u32 = 16;
const MAX_STALE_TICKS: u32 = 2 * TICKS_PER_SECOND;

/// Takes leavers off the lists, closes empty orders, and lets displaced places move back onto the ground they free.
pub(super) fn drop_leavers(stage: &mut OrdersStage) {
    let mut thinned = std::mem::take(&mut stage.orders.thinned);
    thinned.sort_unstable();
    thinned.dedup();
    let mut vacated: Vec<CellRect> = Vec::new();
    for id in thinned {
        let order = &mut stage.orders[id];
        order.retain(|member| stage.roster.row(member).is_some_and(|row| stage.assignments[row].order == id));
        order.refinements.clear();
        vacated.extend(order.policy.claims_places.then_some(order.area));
        if order.members.is_empty() {
            stage.orders.close(id);
        } else {
            stage.update_pace(id);
        }
    }
    if vacated.is_empty() {
        return;
    }
    let is_freed = |order: &Order| vacated.iter().any(|&area| area.overlaps(order.area));
    for id in stage.orders.ids_where(|order| order.displaced && order.is_travelling() && is_freed(order)) {
        stage.orders[id].is_stale = true;
    }
}

/// Clears the walls whose time is up, and has paths go round the sleepers who will not move.
pub(super) fn update_map(stage: &mut OrdersStage) {
    for rect in stage.map.walls.expire(stage.tick) {
        stage.map.note_wall_edit(rect, true);
        stage.events.push(Event::WallsChanged(rect));
    }
    for id in stage.take_sleep_news() {
        let blocker = stage.roster.row(id).and_then(|row| blocker_in(stage, row));
        stage.map.set_blocker(id, blocker);
    }
    own_layers::provide(stage);
    stage.map.refresh();
}

fn blocker_in(stage: &OrdersStage, row: usize) -> Option<Blocker> {
    let unit = &stage.settings[row];
    let policy = &stage.orders[stage.assignments[row].order].policy;
    let firmness = match () {
        () if stage.conditions[row].is_restrained() => Firmness::Everyone,
        () if policy.escorts => Firmness::Enemies,
        () if !unit.yields || policy.holds => Firmness::Everyone,
        () if unit.is_vehicle() => Firmness::EnemiesAndWalkers,
        () => Firmness::Enemies,
    };
    // One that a game steers will soon be off again.
    let rests = stage.is_asleep(row) && stage.assignments[row].steered.is_none();
    let blocks = rests && (firmness != Firmness::Enemies || unit.team > 0);
    blocks.then(|| Blocker { centre: stage.bodies[row].position, unit: unit.into(), firmness })
}

/// Asks for new spots wherever edits may have covered one, cut the way to one, or opened the way to a better one.
pub(super) fn heed_edits(stage: &mut OrdersStage) {
    for row in stage.roster.rows(&stage.traffic.stranded) {
        let order = &mut stage.orders[stage.assignments[row].order];
        if order.policy.stands {
            stage.stand_here(row);
        } else {
            order.is_stale = true;
        }
    }
    if !stage.map.edits.is_empty() {
        let is_of_walls = stage.map.edits.iter().any(Edit::is_of_walls);
        if stage.map.edits.iter().any(|edit| edit.is_of_walls() && !edit.opens) {
            wake_the_steered(stage);
        }
        let may_change = |order: &Order| order.policy.claims_places && (is_of_walls || !order.is_stale);
        for id in stage.orders.ids_where(|order| may_change(order) && is_out_of_date(stage, order)) {
            stage.orders[id].is_stale = true;
            if is_of_walls {
                stage.orders[id].request(Rework::Spots);
                let_out(stage, id);
            }
        }
    }
    for id in stage.orders.eventful_where(|order| order.is_stale && is_time_to_look(stage, order)) {
        stage.orders[id].is_stale = false;
        stage.orders[id].request(Rework::Spots);
    }
}

/// A steered unit looks for a way out only in the tick that a wall lands on it.
fn wake_the_steered(stage: &mut OrdersStage) {
    for row in 0..stage.roster.len() {
        if stage.is_asleep(row) && stage.assignments[row].steered.is_some() && stage.is_buried(row) {
            stage.wake(row);
        }
    }
}

/// Holding units make way while some of them have to get out of a wall.
fn let_out(stage: &mut OrdersStage, id: OrderId) {
    if stage.orders[id].policy.holds && stage.roster.rows(&stage.orders[id].members).any(|row| stage.is_buried(row)) {
        stage.set_holding(id, false);
    }
}

/// They stand firm again once all have come to rest.
pub(super) fn hold_again(stage: &mut OrdersStage) {
    if is_due(stage.tick, 0, TICKS_PER_SECOND / 2) {
        let all_sleep = |order: &Order| stage.roster.rows(&order.members).all(|row| stage.is_asleep(row));
        for id in stage.orders.ids_where(|order| order.is_at_ease() && all_sleep(order)) {
            stage.set_holding(id, true);
        }
    }
}

/// While a game steers some of its members, an order waits.
fn is_time_to_look(stage: &OrdersStage, order: &Order) -> bool {
    let period = (order.members.len() as u32 / MEMBERS_PER_TICK).clamp(1, MAX_STALE_TICKS);
    let is_steered = || stage.roster.rows(&order.members).any(|row| stage.assignments[row].steered.is_some());
    order.rework > Rework::None || is_due(stage.tick, order.serial, period) && !is_steered()
}

fn is_out_of_date(stage: &OrdersStage, order: &Order) -> bool {
    let edits = || stage.map.edits.iter();
    let rows = || stage.roster.rows(&order.members);
    let reach = order.area.grown(EDIT_REACH_CELLS + order.greatest_radius as i32);
    let is_moving = order.progress < Progress::AtRest && !order.policy.stands;
    let is_in_the_way =
        |edit: &Edit| is_moving && rows().any(|row| edit.concerns(stage.settings[row].team, &stage.map.alliances));
    if edits().any(|edit| edit.rect.overlaps(reach) && (edit.is_of_walls() || is_in_the_way(edit))) {
        return true;
    }
    // Units that stir are a reason only if they open the whole way, or two that wait would keep each other awake.
    let can_get_there = |row: usize| {
        let Place { ideal, access, .. } = stage.assignments[row].place;
        let goal = stage.map.clamp(order.task.plan().map_or(ideal, |plan| plan.to));
        let map = stage.map.view(&stage.settings[row]);
        let ends = || map.node_of(stage.bodies[row].position).zip(map.node_of(goal));
        access == Access::CutOff && ends().is_some_and(|(from, to)| map.can_reach(from, to))
    };
    order.cut_off && stage.map.rejoined && (edits().any(Edit::is_of_walls) || rows().any(can_get_there))
}
