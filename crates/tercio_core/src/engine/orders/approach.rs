//! Approaching. While a target moves, each unit heads for it until it is in range. While it stands, they claim places
//! round it, like a formation.

use super::OrdersStage;
use super::target::Outline;
use crate::engine::state::{
    Approach, CommandId, News, OrderId, Place, Progress, Rework, Target, UnitId, arrival_distance,
};
use crate::engine::time::{TICKS_PER_SECOND, is_due};

/// Places round a target hold until it has moved this many metres, and for at least so long.
const SLACK: f32 = 0.1;
const LEAST_LAYOUT_TICKS: u32 = TICKS_PER_SECOND / 3;
/// Those who are out of range round a standing target look for a better place this often.
const RETRY_TICKS: u32 = TICKS_PER_SECOND;
const MAX_RETRIES: u8 = 3;
/// One that is in range but held up for this long on the way to its place stands where it is.
const HELD_UP_TICKS: u32 = TICKS_PER_SECOND;
/// A chaser closes to this share of its range, so that it stays within it. A crowd goes closer, down to the second.
const CLOSE_SHARE: f32 = 0.7;
const CLOSEST_SHARE: f32 = 0.3;
/// A chaser that has over this many metres to go looks at its target only once in so many ticks.
const FAR: f32 = 4.0;
const FAR_TICKS: u32 = 8;

pub(super) fn list(stage: &OrdersStage) -> Vec<(OrderId, Approach)> {
    let ids = stage.orders.eventful_where(|order| order.policy.approach.is_some());
    ids.into_iter().filter_map(|id| Some((id, stage.orders[id].policy.approach?))).collect()
}

/// Tells of the units whose targets are gone, and returns them order by order.
pub(super) fn lose_targets(stage: &mut OrdersStage) -> Vec<(Vec<UnitId>, Option<CommandId>)> {
    let is_gone = |approach: Approach| Outline::of(stage, approach.target).is_none();
    let mut lost = Vec::new();
    for id in stage.orders.eventful_where(|order| order.policy.approach.is_some_and(is_gone)) {
        let is_member = |unit: &UnitId| stage.roster.row(*unit).is_some_and(|row| stage.assignments[row].order == id);
        let members: Vec<UnitId> = stage.orders[id].members.iter().copied().filter(is_member).collect();
        stage.roster.rows(&members).for_each(|row| stage.report(row, News::TargetLost));
        lost.push((members, stage.orders[id].command));
    }
    lost
}

/// Marks the units that friends are approaching, so that those do not push them along.
pub(super) fn mark_followed(stage: &mut OrdersStage, approaches: &[(OrderId, Approach)]) {
    let mut followed = Vec::new();
    for &(id, approach) in approaches {
        let Target::Unit(target) = approach.target else { continue };
        let rows = stage.roster.row(target).zip(stage.roster.rows(&stage.orders[id].members).next());
        let escorts = rows.is_some_and(|(target, follower)| {
            !stage.map.are_enemies(&stage.settings[target], &stage.settings[follower])
        });
        followed.extend(escorts.then_some(target));
        stage.set_escorting(id, escorts);
    }
    followed.sort_unstable();
    followed.dedup();
    let earlier = std::mem::take(&mut stage.orders.followed);
    for row in stage.roster.rows(&earlier).chain(stage.roster.rows(&followed)) {
        stage.set_followed(row, followed.binary_search(&stage.roster.id(row)).is_ok());
    }
    stage.orders.followed = followed;
}

/// Gives up the places round a target.
pub(super) fn give_chase(stage: &mut OrdersStage, id: OrderId) {
    let order = &mut stage.orders[id];
    order.surrounded = None;
    order.policy.claims_places = false;
    order.rework = Rework::None;
    order.progress = Progress::UnderWay;
    order.displaced = false;
    order.cut_off = false;
    order.refinements.clear();
    order.obstructions.clear();
}

/// Decides for each approach whether it chases or surrounds, and whether its places are out of date.
pub(super) fn follow_targets(stage: &mut OrdersStage, approaches: &[(OrderId, Approach)]) {
    for &(id, approach) in approaches {
        let Some(outline) = Outline::of(stage, approach.target) else { continue };
        let order = &stage.orders[id];
        match order.surrounded {
            // A chaser asks for spots when it finds no way, and they take it as near as it can get.
            None if outline.stands || order.rework == Rework::Spots => surround(stage, id, &outline),
            None => stage.orders[id].rework = Rework::None,
            Some((centre, tick)) if centre.distance(outline.centre()) > SLACK => {
                let is_due = stage.tick - tick >= if order.cut_off { RETRY_TICKS } else { LEAST_LAYOUT_TICKS };
                match (outline.stands || order.cut_off, is_due) {
                    (true, true) => surround(stage, id, &outline),
                    (true, false) => {}
                    (false, _) => give_chase(stage, id),
                }
            }
            Some(_) if is_due(stage.tick, order.serial, RETRY_TICKS) => retry(stage, id),
            Some(_) => {}
        }
    }
}

fn surround(stage: &mut OrdersStage, id: OrderId, outline: &Outline) {
    let order = &mut stage.orders[id];
    order.surrounded = Some((outline.centre(), stage.tick));
    order.policy.claims_places = true;
    order.retries = 0;
    order.request(Rework::Shape);
}

/// Room may have come free for those who wait.
fn retry(stage: &mut OrdersStage, id: OrderId) {
    let order = &stage.orders[id];
    let is_waiting = |&row: &usize| stage.has_settled(row) && stage.assignments[row].news != Some(News::InRange);
    let waiting = || stage.roster.rows(&order.members).filter(is_waiting);
    if waiting().next().is_none() || order.cut_off || !order.refinements.is_empty() {
        return;
    }
    // A place that a unit has given up on is still free, and it must not try for that for ever.
    let has_given_up = waiting().any(|row| stage.assignments[row].place.is_loose());
    let order = &mut stage.orders[id];
    if !has_given_up || order.retries < MAX_RETRIES {
        order.retries += u8::from(has_given_up);
        order.request(Rework::Spots);
    }
}

/// Moves the places of chasers, turns those who stand, and tells who has come in range or left it.
pub(super) fn guide_members(stage: &mut OrdersStage, approaches: &[(OrderId, Approach)]) {
    for &(id, approach) in approaches {
        let Some(outline) = Outline::of(stage, approach.target) else { continue };
        let chases = stage.orders[id].surrounded.is_none();
        let heads = stage.orders[id].members.len();
        // Sleepers have nothing new to tell, unless the order has been given again.
        let is_at_rest = stage.orders[id].progress == Progress::AtRest;
        for index in 0..heads {
            let Some(row) = stage.roster.row(stage.orders[id].members[index]) else { continue };
            if !(is_at_rest && stage.is_asleep(row)) {
                guide(stage, row, &outline, approach.range(), chases.then_some(heads));
            }
        }
    }
}

#[inline]
fn guide(stage: &mut OrdersStage, row: usize, outline: &Outline, range: f32, chasers: Option<usize>) {
    let position = stage.bodies[row].position;
    let radius = stage.settings[row].radius;
    let was_in_range = stage.assignments[row].news == Some(News::InRange);
    let is_far = outline.gap(position, radius) > range + FAR && !was_in_range && !stage.has_settled(row);
    let is_sent = stage.assignments[row].place.spot != position;
    if is_far && is_sent && !is_due(stage.tick, stage.roster.id(row).0, FAR_TICKS) {
        return;
    }
    let map = stage.map.view(&stage.settings[row]);
    let is_in_range =
        outline.is_in_range(position, radius, range, if map.flies() { map.walls } else { stage.map.grid() });
    if let Some(heads) = chasers {
        chase(stage, row, outline, range, heads, is_in_range);
    } else if is_in_range && !stage.has_settled(row) && stage.ticks_stuck(row) > HELD_UP_TICKS {
        stage.send(row, Place::at(position));
    }
    if is_in_range && (chasers.is_some() || stage.has_settled(row)) {
        stage.report(row, News::InRange);
    } else if was_in_range && !is_in_range {
        stage.report(row, News::OutOfRange);
    }
    stage.turn(row, outline.direction_from(position));
}

#[inline]
fn chase(stage: &mut OrdersStage, row: usize, outline: &Outline, range: f32, heads: usize, is_in_range: bool) {
    let position = stage.bodies[row].position;
    let radius = stage.settings[row].radius;
    let walls = stage.map.view(&stage.settings[row]).walls;
    let direction = outline.direction_from(position).unwrap_or_default();
    let crowd_depth = radius * ((heads - 1) as f32).sqrt();
    let aimed_gap = (CLOSE_SHARE * range - crowd_depth).max(CLOSEST_SHARE * range);
    // A unit brakes for its place, so it keeps up only if that is far enough ahead.
    let lead = arrival_distance(&stage.settings[row], outline.velocity.dot(direction).max(0.0));
    let walk = outline.gap(position, radius) - aimed_gap + lead;
    let spot = match () {
        () if walk <= 0.0 && is_in_range => position,
        () if walk > FAR || !is_in_range && !outline.is_seen_from(position, walls) => outline.nearest(position),
        () => walls.push_out(position + direction * walls.sweep(position, direction, walk, 0.05), radius),
    };
    if !stage.has_settled(row) {
        stage.assignments[row].place = Place::at(spot);
    } else if spot != position {
        stage.send(row, Place::at(spot));
    }
}

/// Has units turn to where a target is now, whenever they stand.
pub(crate) fn face(stage: &mut OrdersStage, units: &[UnitId], target: Target) {
    let Some(outline) = Outline::of(stage, target) else { return };
    for row in stage.roster.rows(units) {
        stage.turn(row, outline.direction_from(stage.bodies[row].position));
    }
}
