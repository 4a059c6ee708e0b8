//! Who takes which link, and the queues at their ends. `links` in the engine has units step on and off.

use std::collections::BTreeMap;

use glam::Vec2;

use super::stage::{NODES_PER_TICK, PathsStage, Seen};
use crate::engine::jobs;
use crate::engine::state::{Edit, Leg, Passage, PathFollower, Traveller};
use crate::engine::time::{TICKS_PER_SECOND, is_due, seconds_of};
use crate::map::Hop;
use crate::path::Trip;

/// A unit thinks again this often, since queues change.
const REVIEW_TICKS: u32 = 2 * TICKS_PER_SECOND;
/// It does so at once if its spot has moved this many metres.
const SAME_SPOT: f32 = 8.0;
/// Another way must be quicker by so many seconds for it to change its mind.
const SWITCH_SECONDS: f32 = 3.0;
/// What is known of walks is forgotten this often, since units that stand change them.
const DETOUR_TICKS: u32 = 20 * TICKS_PER_SECOND;
/// So many at the head of a queue go right up to the link, and as many more as it takes in a second.
const HEAD_OF_QUEUE: f32 = 1.0;
/// The others stand this many metres from it, and so many radii more for the root of their place in the queue.
const QUEUE_GAP: f32 = 0.8;
const QUEUE_RADII: f32 = 2.4;
/// One who is this impatient stands too, wherever the queue has reached to.
const QUEUE_IMPATIENCE: f32 = 0.5;

/// For each link, how many metres from it each of those is who are bound for it, in order.
struct Demand(Vec<Vec<f32>>);

impl Demand {
    fn of(stage: &PathsStage) -> Self {
        let mut demand = vec![Vec::new(); stage.seen.map.links.len()];
        for (row, hop) in bound_for_links(stage) {
            demand[usize::from(hop.link)].push(distance_to(&stage.seen, row, &hop));
        }
        demand.iter_mut().for_each(|distances| distances.sort_unstable_by(f32::total_cmp));
        Self(demand)
    }

    /// The seconds until a link is free for the unit in a row, if those who are nearer go first.
    fn free_in(&self, seen: &Seen, row: usize, hop: &Hop) -> f32 {
        let open = &seen.map.links[usize::from(hop.link)];
        let distances = &self.0[usize::from(hop.link)];
        let ahead = distances.partition_point(|&other| other < distance_to(seen, row, hop));
        let first_arrives = if ahead > 0 { distances[0] / seen.settings[row].speed } else { 0.0 };
        first_arrives.max(seconds_of(open.free_tick.saturating_sub(seen.tick)) as f32) + ahead as f32 * open.link.every
    }

    fn change(&mut self, seen: &Seen, row: usize, old: Option<Hop>, new: Option<Hop>) {
        for (hop, joins) in [(old, false), (new, true)].into_iter().filter_map(|(hop, joins)| Some((hop?, joins))) {
            let distance = distance_to(seen, row, &hop);
            let distances = &mut self.0[usize::from(hop.link)];
            let place = distances.partition_point(|&other| other < distance);
            if joins { distances.insert(place, distance) } else { _ = distances.remove(place) }
        }
    }
}

fn distance_to(seen: &Seen, row: usize, hop: &Hop) -> f32 {
    seen.bodies[row].position.distance(hop.entry)
}

fn bound_for_links<'a>(stage: &'a PathsStage) -> impl Iterator<Item = (usize, Hop)> + 'a {
    stage.passages.iter().enumerate().filter_map(|(row, passage)| Some((row, passage.as_ref()?.hop?)))
}

/// Has the units whose choice is out of date make it again, as far as this tick's budget goes.
pub(super) fn choose_links(stage: &mut PathsStage) {
    let seen = stage.seen;
    let has_new_walls = seen.map.edits.iter().any(Edit::is_of_walls);
    if has_new_walls || seen.map.rejoined || is_due(seen.tick, 0, DETOUR_TICKS) {
        stage.traffic.detours.clear();
    }
    if seen.map.links.is_empty() {
        return;
    }
    if has_new_walls {
        stage.passages.iter_mut().flatten().for_each(|passage| passage.review_tick = 0);
    }
    let passages = &*stage.passages;
    let mut due =
        jobs::find(seen.roster.len(), |row| is_out_of_date(&seen, row, passages[row].as_deref()).then_some(row));
    if due.is_empty() {
        return;
    }
    // Those with no choice yet come first, and the foremost of them, who will be at the head of any queue.
    due.sort_by_cached_key(|&row| {
        let left = seen.bodies[row].position.distance_squared(seen.assignments[row].place.spot);
        (present(&seen, row, passages[row].as_deref()).map(|passage| passage.review_tick), left.to_bits())
    });
    let mut demand = Demand::of(stage);
    let mut work = 0;
    for row in due {
        if work < NODES_PER_TICK / 2 || !is_travelling(&seen, row) {
            choose(stage, row, &mut demand, &mut work);
        }
    }
}

fn is_travelling(seen: &Seen, row: usize) -> bool {
    let assignment = &seen.assignments[row];
    let order = &seen.orders[assignment.order];
    let has_a_place = !order.policy.stands && order.policy.drive.is_none() && !order.shaping.is_under_way();
    has_a_place && !seen.has_settled(row) && !assignment.place.is_loose() && assignment.steered.is_none()
}

/// A unit's choice, unless it was made for another order or spot.
fn present<'a>(seen: &Seen, row: usize, passage: Option<&'a Passage>) -> Option<&'a Passage> {
    let assignment = &seen.assignments[row];
    let is_same_spot = |spot: Vec2| spot.distance(assignment.place.spot) < SAME_SPOT * seen.settings[row].scale();
    passage.filter(|passage| passage.serial == seen.orders[assignment.order].serial && is_same_spot(passage.spot))
}

fn is_out_of_date(seen: &Seen, row: usize, passage: Option<&Passage>) -> bool {
    if seen.sleep.is_asleep(row) || !is_travelling(seen, row) {
        return passage.is_some();
    }
    !seen.conditions[row].is_restrained()
        && present(seen, row, passage).is_none_or(|passage| passage.review_tick <= seen.tick)
}

fn choose(stage: &mut PathsStage, row: usize, demand: &mut Demand, work: &mut usize) {
    let seen = stage.seen;
    let old = stage.passages[row].take();
    let old_hop = old.as_ref().and_then(|passage| passage.hop);
    let mut hop = None;
    if is_travelling(&seen, row) {
        let serial = seen.orders[seen.assignments[row].order].serial;
        let standing_choice = old.as_ref().filter(|passage| passage.serial == serial).map(|passage| passage.hop);
        hop = first_hop(stage, row, standing_choice, demand, work);
        stage.passages[row] = Some(Box::new(Passage {
            serial,
            spot: seen.assignments[row].place.spot,
            review_tick: seen.tick + REVIEW_TICKS,
            hop,
            ready_tick: if hop == old_hop { old.and_then(|passage| passage.ready_tick) } else { None },
        }));
    }
    if hop != old_hop {
        demand.change(&seen, row, old_hop, hop);
        let follower = &mut stage.followers[row];
        *follower = PathFollower { serial: follower.serial, goal: follower.goal, ..PathFollower::default() };
        stage.routes[row] = None;
    }
}

fn first_hop(
    stage: &mut PathsStage,
    row: usize,
    standing_choice: Option<Option<Hop>>,
    demand: &Demand,
    work: &mut usize,
) -> Option<Hop> {
    let seen = &stage.seen;
    let settings = &seen.settings[row];
    let order = &seen.orders[seen.assignments[row].order];
    let map = seen.map.view(settings);
    if map.regions().hops().is_empty() {
        return None;
    }
    let from = map.node_of(seen.bodies[row].position)?;
    let goal = map.node_of(seen.assignments[row].place.spot).filter(|&goal| map.can_reach(from, goal))?;
    let speed = if order.policy.keeps_pace { order.pace.min(settings.speed) } else { settings.speed };
    let way = |hop: &Hop| (hop.link, hop.entry_node);
    let penalty = |first: Option<&Hop>| {
        let is_a_change = standing_choice.is_some_and(|chosen| chosen.as_ref().map(way) != first.map(way));
        if is_a_change { SWITCH_SECONDS * speed } else { 0.0 }
    };
    let detours = stage.traffic.detours.entry(Traveller::from(settings).kind()).or_default();
    let hops = Trip { map, from, goal, speed }.hops(|hop| demand.free_in(seen, row, hop), penalty, detours, work)?;
    hops.first().copied()
}

/// Those whose turn is not near stand back from a link, the further the later it is. Tells whether anyone queues.
pub(super) fn queue_at_links(stage: &mut PathsStage) -> bool {
    let seen = stage.seen;
    if seen.map.links.is_empty() {
        return false;
    }
    let mut queues = BTreeMap::<(u16, [i32; 2]), Vec<(f32, usize)>>::new();
    for (row, hop) in bound_for_links(stage).filter(|&(row, _)| !seen.conditions[row].is_restrained()) {
        let follower = &stage.followers[row];
        // One that is near but has yet to get round a wall has no place in the queue.
        if follower.leg == Leg::Link || follower.waiting {
            let end = (hop.link, seen.map.links[usize::from(hop.link)].link.nearer_end(hop.entry).as_ivec2().into());
            queues.entry(end).or_default().push((distance_to(&seen, row, &hop), row));
        }
    }
    for (&(link, _), queue) in &mut queues {
        queue.sort_by(|a, b| a.0.total_cmp(&b.0));
        let every = seen.map.links[usize::from(link)].link.every;
        for (place, &(distance, row)) in queue.iter().enumerate() {
            let settings = &seen.settings[row];
            let standoff = QUEUE_GAP * settings.scale() + QUEUE_RADII * settings.radius * (place as f32).sqrt();
            let is_in_queue = distance < standoff || seen.steering[row].impatience > QUEUE_IMPATIENCE;
            let follower = &mut stage.followers[row];
            follower.queueing |= is_in_queue;
            follower.waiting |= is_in_queue && (place as f32 - HEAD_OF_QUEUE) * every >= 1.0;
        }
    }
    !queues.is_empty()
}
