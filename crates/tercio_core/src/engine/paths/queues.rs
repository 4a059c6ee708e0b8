//! Who is in a queue, and who stands because it is not their turn. A formation does as its first ranks do.

use std::collections::BTreeMap;

use glam::Vec2;
use rayon::prelude::*;

use super::passages::queue_at_links;
use super::stage::PathsStage;
use crate::engine::jobs::JOB_UNITS;
use crate::engine::state::{Leg, March, MarchId};

/// Entries within this many metres of each other have one queue.
const SAME_ENTRY: f32 = 8.0;
/// A chokepoint is on a road within this many metres of it. Off any road, its queue reaches as far as the second.
const ON_ROAD: f32 = 4.0;
const QUEUE_REACH: f32 = 12.0;

/// The metres that a unit of a rear rank may be ahead of its station.
const MAX_REAR_LEAD: f32 = 3.0;

/// A way into a chokepoint that members of one march have tickets for.
struct Entry {
    point: Vec2,
    /// Whether any of them waits its turn.
    waits: bool,
}

pub(super) fn form(stage: &mut PathsStage) {
    if !stage.traffic.is_free_of_queues {
        release_all(stage);
    }
    let may_halt = |march: &March| march.crossing.waits_since.is_some() || march.front_rank.is_some();
    stage.traffic.is_free_of_queues = stage.traffic.tickets.is_empty() && !stage.traffic.marches.values().any(may_halt);
    halt_at_crossings(stage);
    let_front_ranks_pass(stage);
    for (id, entries) in queue_ticket_holders(stage) {
        queue_behind(stage, id, &entries);
    }
    if queue_at_links(stage) {
        stage.traffic.is_free_of_queues = false;
    }
}

fn release_all(stage: &mut PathsStage) {
    // Waypoints do not depend on these two flags.
    stage.followers.stretches(JOB_UNITS).for_each(|(followers, _)| {
        for follower in followers.iter_mut().filter(|follower| follower.queueing) {
            follower.queueing = false;
            follower.waiting = false;
        }
    });
}

fn halt_at_crossings(stage: &mut PathsStage) {
    let seen = &stage.seen;
    for (&id, march) in stage.traffic.marches.iter().filter(|(_, march)| march.crossing.waits_since.is_some()) {
        for row in seen.roster.rows(seen.members(id)) {
            let follower = &mut stage.followers[row];
            follower.waiting = follower.leg == Leg::Lanes && follower.lane.here.x < march.crossing.waits_at;
            follower.queueing = follower.waiting;
        }
    }
}

/// One of a rear rank who is well ahead of its station stands, and so steps aside for those who belong in front.
fn let_front_ranks_pass(stage: &mut PathsStage) {
    let seen = &stage.seen;
    for (&id, march) in &stage.traffic.marches {
        let Some(front_rank) = march.front_rank else { continue };
        for row in seen.roster.rows(seen.members(id)).filter(|&row| seen.settings[row].rank > front_rank) {
            let follower = &mut stage.followers[row];
            let lead = follower.lane.here.x - march.along - march.station(&seen.assignments[row].place).x;
            let has_room = || march.lanes.as_ref().is_some_and(|lanes| !lanes.is_walled(follower.lane.here.x));
            if follower.leg == Leg::Lanes && lead > MAX_REAR_LEAD * seen.settings[row].scale() && has_room() {
                follower.waiting = true;
                follower.queueing = true;
            }
        }
    }
}

/// Returns the entries of each march.
fn queue_ticket_holders(stage: &mut PathsStage) -> BTreeMap<MarchId, Vec<Entry>> {
    let mut entries = BTreeMap::<MarchId, Vec<Entry>>::new();
    for (id, ticket) in &stage.traffic.tickets {
        let Some(row) = stage.seen.roster.row(*id) else { continue };
        let waits = !ticket.admitted;
        stage.followers[row].queueing = true;
        stage.followers[row].waiting = waits;
        let point = ticket.entry.as_vec2() + 0.5;
        let known = entries.entry(stage.seen.assignments[row].march()).or_default();
        match known.iter_mut().find(|entry| entry.point.distance(point) < SAME_ENTRY * stage.seen.settings[row].scale())
        {
            Some(entry) => entry.waits |= waits,
            None => known.extend(ticket.mouth.map(|_| Entry { point, waits })),
        }
    }
    entries
}

/// A column has one queue, however long. Of an army that flows by many streets, only those close by are in it.
fn queue_behind(stage: &mut PathsStage, id: MarchId, entries: &[Entry]) {
    let seen = &stage.seen;
    let Some(march) = stage.traffic.marches.get(&id) else { return };
    let scale = seen.map.view(march.traveller).scale();
    let is_on_road = |entry: &Entry| {
        let mut road = march.lanes.iter().flat_map(|lanes| lanes.from(march.tail));
        road.any(|(_, point, _)| point.distance(entry.point) < ON_ROAD * scale)
    };
    let on_road: Vec<bool> = entries.iter().map(is_on_road).collect();
    for row in seen.roster.rows(seen.members(id)).filter(|&row| !seen.has_settled(row)) {
        let follower = &mut stage.followers[row];
        let position = seen.bodies[row].position;
        let (target, _) = follower.target(seen.assignments[row].place.spot);
        let ahead = entries.iter().zip(&on_road).filter(|&(entry, &on_road)| {
            let is_in_reach = on_road && !follower.on_last_leg || position.distance(entry.point) < QUEUE_REACH * scale;
            is_in_reach && (target - position).dot(entry.point - position) > 0.0
        });
        let nearest =
            ahead.map(|(entry, _)| entry).min_by_key(|entry| entry.point.distance_squared(position).to_bits());
        if let Some(entry) = nearest
            && !follower.queueing
        {
            follower.queueing = true;
            follower.waiting = entry.waits;
        }
    }
}
