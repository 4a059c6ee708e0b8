//! The one road that a formation marches along, and how far along it has got.

use std::sync::Arc;

use glam::Vec2;

use super::stage::{PathsStage, Seen, entry_for};
use crate::engine::jobs;
use crate::engine::state::{Crossing, Leg, March, MarchId, Passage, PathFollower};
use crate::engine::time::{TICKS_PER_SECOND, is_due};
use crate::head_counts::CRUISING_UNITS;
use crate::map::MapView;
use crate::math;
use crate::path::Lanes;

/// A move is a march if it is longer than this share of the formation's extent and so many metres. Else it re-forms.
const LEAST_MARCH_EXTENTS: f32 = 0.6;
const LEAST_MARCH_METRES: f32 = 6.0;
/// A new road must cost less than this share of the old one, less some metres, so that nobody flips between two.
const SWITCH_SHARE: f32 = 0.9;
const SWITCH_METRES: f32 = 6.0;
/// A straight line that crosses no more crowd than this many metres' worth needs no search.
const NEGLIGIBLE_CONGESTION: f32 = 8.0;
/// The metres that a straight road keeps between a unit and a wall.
const WALL_GAP: f32 = 0.1;
/// Once no more than this share of a formation is still on its way, those are stragglers.
const STRAGGLING_SHARE: f32 = 0.2;
const RECONSIDER_TICKS: u32 = TICKS_PER_SECOND / 3;
const MAX_ROADS_PER_TICK: usize = 4;
/// About how many of a unit's own diameters a stream advances in a second, in a gap that it fills.
const QUEUE_DIAMETERS_PER_SECOND: f32 = 2.5;
/// A formation that would take longer than this to file through a gap looks for more ways than one.
const LONG_QUEUE_SECONDS: f32 = 15.0;
/// There are more ways if its own width holds this many times as much open ground as the gap.
const MORE_WAYS: f32 = 1.5;
/// The formation measures itself from this share of the way back to its last straggler, up to so many metres.
const HANG_BACK_SHARE: f32 = 0.6;
const MAX_HANG_BACK: f32 = 1.5;
/// One that an effect has put out of step is in step again within this many metres of its station.
const IN_STEP: f32 = 1.5;
/// How often progress is measured, and units on lanes look for a new waypoint.
pub(super) const LANE_TICKS: u32 = 4;
/// In a large crowd, a formation takes twice as long if it makes at most this many metres a second, and is at least
/// this many metres from any gap.
const EASY_PACE: f32 = 5.0;
const GAP_NOTICE: f32 = 10.0;

/// A formation that is less than this many metres from its goal only re-forms.
pub(super) fn least_march(march: &March) -> f32 {
    LEAST_MARCH_EXTENTS * march.extent + LEAST_MARCH_METRES * march.scale()
}

/// Tells whether any formation took a new road. The searches of the `answered` have just finished.
pub(super) fn choose_roads(stage: &mut PathsStage, answered: &[MarchId]) -> bool {
    let mut taken = 0;
    for (&id, march) in stage.traffic.marches.iter_mut().filter(|(_, march)| march.in_step && march.wants_road) {
        // A road that is still open is worth reconsidering only now and then. But an answer cannot wait, or the
        // formation would have walked off the node that it asked about.
        let is_urgent =
            march.lanes.is_none() || answered.contains(&id) || is_due(stage.seen.tick, march.serial, RECONSIDER_TICKS);
        if is_urgent
            && taken < MAX_ROADS_PER_TICK
            && let Some(corners) = find_road(&stage.seen, stage.followers, stage.passages, id, march)
        {
            take_road(&stage.seen, id, march, &corners);
            taken += 1;
        }
    }
    taken > 0
}

/// The corners of a better road than the present one, once the search can tell.
fn find_road(
    seen: &Seen,
    followers: &[PathFollower],
    passages: &[Option<Box<Passage>>],
    id: MarchId,
    march: &mut March,
) -> Option<Vec<Vec2>> {
    march.wants_road = false;
    let map = seen.map.view(march.traveller);
    let position = |row: usize| seen.bodies[row].position;
    let has_arrived = |row: usize| {
        followers[row].serial == march.serial && followers[row].on_last_leg && march.is_near_goal(position(row))
    };
    let members = seen.members(id);
    let marching = jobs::each_stretch(members.len(), |stretch| {
        let rows = seen
            .roster
            .rows(&members[stretch])
            .filter(|&row| !has_arrived(row) && march.serves(entry_for(seen, passages, row)));
        rows.map(|row| (row as u32, position(row))).collect::<Vec<_>>()
    });
    // Stragglers find their own way. A road of their own could lead them back and forth.
    if marching.iter().map(Vec::len).sum::<usize>() as f32 <= STRAGGLING_SHARE * members.len() as f32 {
        return None;
    }
    let middle = math::centroid(marching.iter().flatten().map(|&(_, position)| position));
    let from_middle = marching.iter().flatten().map(|&(row, position)| (row, position.distance_squared(middle)));
    let lead = from_middle.min_by(|a, b| a.1.total_cmp(&b.1))?.0 as usize;
    let start = if map.nav.grid().is_clear(position(lead), middle, map.radius) { middle } else { position(lead) };
    let corners = corners_from(map, march, start)?;
    let congestion = march.search.congestion();
    let length = math::length_through(corners.iter().copied());
    let leg_cost = |leg: &[Vec2]| map.nav.travel(leg[0], leg[1]) + congestion.along(leg[0], leg[1]);
    let cost: f32 = corners.windows(2).map(leg_cost).sum();
    let is_better = march.lanes.as_ref().is_none_or(|lanes| {
        let along = lanes.locate(start, followers[lead].lane.here.x).x;
        cost < SWITCH_SHARE * lanes.cost(map.nav, congestion, along) - SWITCH_METRES * map.scale()
    });
    (is_better && length > least_march(march)).then_some(corners)
}

/// The best way from a point to the formation's centre. If the search has yet to get there, it is asked to.
fn corners_from(map: MapView, march: &mut March, start: Vec2) -> Option<Vec<Vec2>> {
    let grid = map.nav.grid();
    let hub = map.footprint().centre(march.search.hub());
    let end = if grid.is_clear(hub, march.centre, map.radius) { march.centre } else { hub };
    let is_uncrowded = || march.search.congestion().along(start, end) < NEGLIGIBLE_CONGESTION * map.scale();
    if grid.is_clear(start, end, map.radius + WALL_GAP) && map.is_quick(start, end) && is_uncrowded() {
        return Some(vec![start, end]);
    }
    let node = map.node_of(start).filter(|&node| map.regions().connects(node, march.search.hub()))?;
    if !march.search.knows(node) {
        Arc::make_mut(&mut march.search).want(node);
        march.wants_road = true;
        return None;
    }
    let mut corners = march.search.route(map.nav, node, map.radius).filter(|corners| corners.len() > 1)?;
    let last = corners.len() - 1;
    for (index, beside, exact) in [(0, 1, start), (last, last - 1, end)] {
        if grid.is_clear(corners[beside], exact, map.radius) {
            corners[index] = exact;
        }
    }
    Some(corners)
}

fn take_road(seen: &Seen, id: MarchId, march: &mut March, corners: &[Vec2]) {
    let map = seen.map.view(march.traveller);
    let direction = |leg: usize| (corners[leg + 1] - corners[leg]).normalize_or(Vec2::X);
    let last_leg = direction(corners.len() - 2);
    // On a straight road the formation slides as it is. On a winding one it wheels, squared to the road.
    let winds = corners.len() > 2;
    let facing = seen.orders[id.order].facing.unwrap_or(last_leg);
    let squared = if winds { math::nearest([facing, facing.perp(), -facing, -facing.perp()], last_leg) } else { None };
    march.to_march = math::rotation_between(squared.unwrap_or(last_leg), Vec2::X);
    march.first_leg = winds.then(|| direction(0));
    let places = seen.roster.rows(seen.members(id)).map(|row| &seen.assignments[row].place);
    let half_width = places.map(|place| march.station(place).y.abs()).fold(0.0, f32::max);
    let lanes = Lanes::new(map.nav, corners, half_width, map.radius);
    march.in_step = !has_quicker_ways(map, seen.members(id).len(), &lanes, half_width);
    march.lanes = march.in_step.then(|| Arc::new(lanes));
    // Road 0 is that of a unit that is on none.
    march.road = march.road.wrapping_add(1).max(1);
    march.along = 0.0;
    march.head = 0.0;
    march.tail = 0.0;
    march.is_easy_going = false;
    march.crossing = Crossing::default();
}

/// Whether one road would have the formation queue for long at a gap, with other ways open beside it.
fn has_quicker_ways(map: MapView, heads: usize, lanes: &Lanes, half_width: f32) -> bool {
    let (point, ahead, room) = lanes.narrowest();
    let diameter = 2.0 * map.radius;
    let gap = room + 2.0 * diameter;
    let queue_seconds = heads as f32 * diameter / (gap * QUEUE_DIAMETERS_PER_SECOND);
    let reach = half_width as i32;
    let is_open = |&metres: &i32| !map.nav.grid().is_solid_at(point + ahead.perp() * metres as f32);
    queue_seconds > LONG_QUEUE_SECONDS && (-reach..=reach).filter(is_open).count() as f32 > MORE_WAYS * (gap + 1.0)
}

/// Measures each formation's progress, at one moment for all its members so that their lags compare.
pub(super) fn measure_progress(stage: &mut PathsStage) {
    let seen = &stage.seen;
    if !is_due(seen.tick, 0, LANE_TICKS) {
        return;
    }
    let is_crowd_large = seen.sleep.count_awake() >= CRUISING_UNITS;
    for (&id, march) in stage.traffic.marches.iter_mut() {
        let Some(lanes) = &march.lanes else { continue };
        march.is_easy_going = is_crowd_large && is_easy_going(march, lanes, seen.orders[id.order].pace);
        if march.is_easy_going && !is_due(seen.tick, march.serial % 2 * LANE_TICKS, 2 * LANE_TICKS) {
            continue;
        }
        let mut sum = 0.0;
        let mut count = 0;
        // The progress of each, and how far along it is.
        let mut stragglers = Vec::new();
        let mut shares = 0.0;
        let map = seen.map.view(march.traveller);
        let mut least = f32::MAX;
        let mut head = 0.0f32;
        let mut tail = lanes.length();
        for row in seen.roster.rows(seen.members(id)) {
            let follower = &mut stage.followers[row];
            if follower.leg == Leg::Lanes && (follower.serial, follower.lane.road) == (march.serial, march.road) {
                follower.lane.here = lanes.locate(seen.bodies[row].position, follower.lane.here.x);
                let along = follower.lane.here.x;
                let progress = along - march.station(&seen.assignments[row].place).x;
                let is_apart = follower.lane.straggles && (progress - march.along).abs() > IN_STEP * map.scale();
                follower.lane.straggles = is_apart || !seen.conditions[row].is_normal();
                follower.due_tick = seen.tick;
                if follower.lane.straggles {
                    stragglers.push(Vec2::new(progress, along));
                    continue;
                }
                sum += progress;
                count += 1;
                shares += map.nav.share_at(seen.bodies[row].position);
                least = least.min(progress);
                head = head.max(along);
                tail = tail.min(along);
            }
        }
        if count > 0 {
            // Stragglers cannot outrun the pace, so the rest measure themselves from a little behind the mean.
            let mean = sum / count as f32;
            march.along = mean - (HANG_BACK_SHARE * (mean - least)).min(MAX_HANG_BACK * map.scale());
            march.ground_share = shares / count as f32;
            march.head = head;
            march.tail = tail;
        } else if !stragglers.is_empty() {
            // When an effect has taken them all, they are the formation.
            let (first, last) = math::bounds(stragglers.iter().copied());
            march.along = stragglers.iter().sum::<Vec2>().x / stragglers.len() as f32;
            march.tail = first.y;
            march.head = last.y;
        } else if seen.roster.rows(seen.members(id)).all(|row| stage.followers[row].on_last_leg) {
            march.lanes = None;
        }
    }
}

fn is_easy_going(march: &March, lanes: &Lanes, pace: f32) -> bool {
    let end = march.head + GAP_NOTICE * march.scale();
    let mut alongs = lanes.from(march.tail).map(|(along, ..)| along).take_while(|&along| along < end);
    pace * march.ground_share <= EASY_PACE * march.scale() && !alongs.any(|along| lanes.is_gap(along))
}
