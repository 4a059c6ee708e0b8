//! Each unit's next waypoint, refreshed only as often as it can go stale.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::lane_keeping::LaneKeeper;
use super::roads::{LANE_TICKS, least_march};
use super::routes::{self, REUSE_METRES};
use super::stage::{MAX_CUTS, PathsStage, Seen, entry_for};
use crate::cache::prefetch;
use crate::engine::jobs::{self, JOB_UNITS};
use crate::engine::state::{Edit, Leg, March, Order, PathFollower, Place, Restraint, Traffic};
use crate::engine::time::TICKS_PER_SECOND;
use crate::head_counts::FIRST_WAYPOINTS_PER_TICK;
use crate::map::{self, Footprint, MapView};
use crate::math;
use crate::path::{Route, is_no_slower};

/// Runs of this many rows share a turn when work is spread over ticks, up to so many ticks.
const TURN_RUN: u32 = 16;
const MAX_SPREAD_TICKS: u32 = 12;
/// A row is prefetched while so many units are still to look before it.
const UNITS_AHEAD: usize = 4;
/// A waypoint lasts half the walk to it, within these limits.
const LEAST_TICKS: u32 = 3;
const LEAST_DIRECT_TICKS: u32 = 10;
const NEAR_WALL_TICKS: u32 = 10;
const OPEN_TICKS: u32 = 24;
/// Within this many metres of its edge a wall is near.
const NEAR_WALL: f32 = 2.0;
/// The metres that a line to a corner leaves beside a unit, where it has as much already.
const WALL_CLEARANCE: f32 = 0.3;
/// A unit within this many metres of a point is on it.
const ON_POINT: f32 = 0.1;
/// Within this many metres it has passed a corner of its route.
const ON_CORNER: f32 = 0.5;
/// A unit that is buried deeper than this heads for its place instead of looking for the nearest way out.
const MAX_ESCAPE_CELLS: i32 = 64;
/// It does not leave for a pocket of so few nodes, which others may fill.
const POCKET_NODES: usize = 8;
/// The metres that the place of a chaser moves before it looks for its way again.
const CHASE_SLACK: f32 = 1.0;
/// A link counts as at least this many metres of the way, so that nobody at one is near enough to give up there.
const LINK_METRES: f32 = 4.0;
/// A driven unit aims this many metres ahead.
const DRIVE_METRES: f32 = 100.0;
/// A unit that walks freely but has got no nearer for this long has lost the road.
const LOST_TICKS: u32 = 3 * TICKS_PER_SECOND;

/// What a unit cannot do for itself in a parallel pass.
#[derive(Debug, Clone, Copy)]
enum Request {
    /// Grow its formation's search as far as this node.
    Search(IVec2),
    /// Plan or extend its route, between these nodes.
    Route(IVec2, IVec2),
    /// There is no way to its spot.
    OtherSpot,
}

pub(super) fn navigate(stage: &mut PathsStage) {
    let PathsStage { followers, assignment_due_ticks, routes, passages, traffic, seen } = stage;
    // After an edit to the map, no waypoint lasts.
    let now = if seen.map.edits.is_empty() { seen.tick } else { u32::MAX };
    let jobs = (
        followers.stretches(JOB_UNITS),
        assignment_due_ticks.par_chunks_mut(JOB_UNITS),
        routes.par_chunks_mut(JOB_UNITS),
    );
    let jobs = jobs.into_par_iter().with_max_len(1).enumerate();
    let requests = jobs.flat_map_iter(|(job, ((followers, due_ticks), assignment_due_ticks, routes))| {
        let first = job * JOB_UNITS;
        let alertness = seen.sleep.of_rows(first..first + followers.len());
        let marks = due_ticks.iter().zip(&*assignment_due_ticks).zip(alertness);
        let due = jobs::pick(marks, |((own, given), alertness)| (*own.min(given) <= now) & !alertness.is_asleep());
        let mut requests = Vec::new();
        let mut ahead = due.iter().skip(UNITS_AHEAD).map(|&index| usize::from(index));
        for index in due.iter().map(|&index| usize::from(index)) {
            if let Some(later) = ahead.next() {
                prefetch(seen.assignments, first + later);
                prefetch(seen.bodies, first + later);
                prefetch(followers, later);
                prefetch(routes, later);
            }
            let row = first + index;
            let follower = &mut followers[index];
            let request = update(seen, traffic, row, entry_for(seen, passages, row), follower, &mut routes[index]);
            requests.extend(request.map(|request| (row, request)));
            // The members of an order that is still being shaped look again in every tick.
            let has_heard = follower.serial == seen.orders[seen.assignments[row].order].serial;
            let needs_no_way = seen.assignments[row].steered.is_some() && follower.leg != Leg::Escape;
            assignment_due_ticks[index] = if has_heard || needs_no_way { u32::MAX } else { 0 };
            due_ticks[index] = if needs_no_way { u32::MAX } else { follower.due_tick };
        }
        requests
    });
    let requests: Vec<(usize, Request)> = requests.collect();
    traffic.stranded.clear();
    let mut wanted = Vec::new();
    for (row, request) in requests {
        match (request, traffic.marches.get_mut(&seen.assignments[row].march())) {
            (Request::Search(node), Some(march)) => Arc::make_mut(&mut march.search).want(node),
            (Request::Search(_), None) => {}
            (Request::Route(from, goal), _) => wanted.push((row, from, goal)),
            (Request::OtherSpot, _) => traffic.stranded.push(seen.roster.id(row)),
        }
    }
    for (row, from) in routes::provide(stage, &wanted) {
        let Some(route) = &mut stage.routes[row] else { continue };
        let navigator = Navigator::new(&stage.seen, stage.traffic, row, entry_for(&stage.seen, stage.passages, row));
        let follower = &mut stage.followers[row];
        let lane_aim = navigator.lane_aim(follower);
        navigator.follow_route(follower, route, from);
        navigator.count_turn(follower, lane_aim);
        follower.due_tick = stage.seen.tick + navigator.lifetime(follower);
        navigator.go_on_beyond_link(follower);
    }
}

fn update(
    seen: &Seen,
    traffic: &Traffic,
    row: usize,
    entry: Option<Vec2>,
    follower: &mut PathFollower,
    route: &mut Option<Arc<Route>>,
) -> Option<Request> {
    let assignment = &seen.assignments[row];
    let order = &seen.orders[assignment.order];
    if seen.conditions[row].restraint == Restraint::Riding {
        return None;
    }
    let is_buried = || seen.map.view(&seen.settings[row]).is_buried_at(seen.bodies[row].position);
    if assignment.steered.is_some() && follower.leg != Leg::Escape && (seen.map.edits.is_empty() || !is_buried()) {
        return None;
    }
    if follower.serial != order.serial {
        if order.shaping.is_under_way() {
            return None;
        }
        let spread = (order.members.len() as u32 / FIRST_WAYPOINTS_PER_TICK + 1).min(MAX_SPREAD_TICKS);
        let due_tick = seen.tick + if assignment.steered.is_some() { 0 } else { turn_of(row) % spread };
        *follower =
            PathFollower { serial: order.serial, goal: assignment.place.spot, due_tick, ..PathFollower::default() };
    } else if follower.goal != assignment.place.spot && !is_same_chase(order, follower, assignment.place.spot) {
        // A patrol's next leg, say, is a new journey; a trade of places is not.
        follower.on_last_leg &= follower.goal.distance(assignment.place.spot) < REUSE_METRES;
        follower.goal = assignment.place.spot;
        if matches!(follower.leg, Leg::Direct | Leg::Route) {
            follower.due_tick = seen.tick;
        }
    }
    if !seen.map.edits.is_empty() {
        Navigator::new(seen, traffic, row, entry).heed_edits(follower, route);
    }
    if follower.due_tick > seen.tick {
        return None;
    }
    let is_held_up = !traffic.crowding.is_empty() && seen.steering[row].impatience > 0.0;
    follower.among_bystanders = is_held_up
        && [seen.bodies[row].position, follower.waypoint].into_iter().any(|point| traffic.crowd_at(point).is_some());
    Navigator::new(seen, traffic, row, entry).look(follower, route)
}

/// Turns go by row, so that those who look in one tick are together in memory.
fn turn_of(row: usize) -> u32 {
    row as u32 / TURN_RUN
}

/// A chaser's place moves in every tick, and the straight way to it need not be tested as often.
fn is_same_chase(order: &Order, follower: &PathFollower, spot: Vec2) -> bool {
    order.policy.approach.is_some() && order.surrounded.is_none() && follower.goal.distance(spot) < CHASE_SLACK
}

/// One unit, as it looks for its way.
struct Navigator<'a> {
    seen: &'a Seen<'a>,
    row: usize,
    order: &'a Order,
    march: Option<&'a March>,
    map: MapView<'a>,
    position: Vec2,
    place: &'a Place,
    /// The link that it is bound for.
    entry: Option<Vec2>,
    /// Where its walk ends: there, or else at its spot.
    end: Vec2,
}

impl<'a> Navigator<'a> {
    fn new(seen: &'a Seen<'a>, traffic: &'a Traffic, row: usize, entry: Option<Vec2>) -> Self {
        let assignment = &seen.assignments[row];
        Self {
            seen,
            row,
            order: &seen.orders[assignment.order],
            march: traffic.marches.get(&assignment.march()).filter(|march| march.serves(entry)),
            map: seen.map.view(&seen.settings[row]),
            position: seen.bodies[row].position,
            place: &assignment.place,
            entry,
            end: entry.unwrap_or(assignment.place.spot),
        }
    }

    /// Only an edit that a walk as long as its own could touch may block its way, or open a shorter one.
    #[inline(never)]
    fn heed_edits(&self, follower: &mut PathFollower, route: &mut Option<Arc<Route>>) {
        if self.map.is_buried_at(self.position) {
            follower.due_tick = self.seen.tick;
        }
        let reach = follower.distance_left(self.position, self.end) + 2.0 * (self.map.radius + 1.0);
        let from = |point: Vec2, edit: &Edit| point.distance(edit.rect.nearest_point(point));
        let mut near = self
            .seen
            .map
            .edits
            .iter()
            .filter(|edit| from(self.position, edit) + from(self.end, edit) <= reach)
            .peekable();
        if near.peek().is_none() {
            return;
        }
        let is_cut = match route {
            Some(route) => {
                !route.is_open(self.map.nav.grid(), self.map.radius)
                    || !self.map.sees(self.position, route.next_corner())
            }
            None => matches!(follower.leg, Leg::Direct | Leg::Link) && !self.map.sees(self.position, self.end),
        };
        follower.times_cut = follower.times_cut.saturating_add(is_cut.into());
        if is_cut
            || route.is_some() && follower.times_cut < MAX_CUTS && near.any(|edit| edit.opens && edit.is_of_walls())
        {
            *route = None;
            follower.due_tick = follower.due_tick.min(self.seen.tick + turn_of(self.row) % MAX_SPREAD_TICKS);
        }
    }

    /// Chooses a leg and a waypoint, and how long they will last.
    #[inline(never)]
    fn look(&self, follower: &mut PathFollower, route: &mut Option<Arc<Route>>) -> Option<Request> {
        if follower.leg == Leg::Link {
            follower.leg = Leg::Direct;
        }
        let special = self.escape(follower).or_else(|| self.drive(follower)).or_else(|| self.keep_lane(follower));
        if let Some(ticks) = special {
            *route = None;
            follower.is_sure = true;
            follower.due_tick = self.seen.tick + ticks;
            if follower.leg == Leg::Lanes {
                follower.beyond += self.metres_beyond_link();
            }
            return None;
        }
        let lane_aim = self.lane_aim(follower);
        let (found, request) = if self.goes_straight(follower, route) {
            follower.leg = Leg::Direct;
            *route = None;
            (true, None)
        } else {
            self.go_round(follower, route)
        };
        self.count_turn(follower, lane_aim);
        follower.is_sure = found;
        let ticks = if found { self.lifetime(follower) } else { self.guess(follower) };
        follower.due_tick = self.seen.tick + ticks;
        if found || follower.leg == Leg::Direct {
            self.go_on_beyond_link(follower);
        }
        request
    }

    /// Has a fresh waypoint on the way to a link say that the way does not end there.
    fn go_on_beyond_link(&self, follower: &mut PathFollower) {
        let Some(entry) = self.entry else { return };
        if follower.leg == Leg::Direct {
            follower.leg = Leg::Link;
            follower.waypoint = entry;
            follower.beyond = 0.0;
        }
        follower.beyond += self.metres_beyond_link();
    }

    fn metres_beyond_link(&self) -> f32 {
        self.entry.map_or(0.0, |entry| entry.distance(self.place.spot) + LINK_METRES * self.map.scale())
    }

    fn lane_aim(&self, follower: &PathFollower) -> Option<Vec2> {
        (follower.leg == Leg::Lanes).then_some(follower.waypoint - self.position)
    }

    /// Notes when its own way leads back from where its lane did.
    fn count_turn(&self, follower: &mut PathFollower, lane_aim: Option<Vec2>) {
        let (target, _) = follower.target(self.end);
        if lane_aim.is_some_and(|aim| aim.dot(target - self.position) < 0.0) {
            follower.lane.times_turned = follower.lane.times_turned.saturating_add(1);
        }
    }

    fn escape(&self, follower: &mut PathFollower) -> Option<u32> {
        let walls = self.map.walls;
        if !self.map.is_buried_at(self.position) {
            return None;
        }
        // It leaves where it has room to stand beside the wall, clear of those who would not move for it.
        let footprint = self.map.footprint();
        let fits = |node| footprint.fits(self.map.nav.grid(), node);
        let is_roomy = |node| map::connected(node, POCKET_NODES, fits).len() > POCKET_NODES;
        let has_room = |node| fits(node) && !footprint.has_clearance(walls, node, 1) && is_roomy(node);
        let exit = walls.nearest_cell(footprint.to_node_space(self.position), MAX_ESCAPE_CELLS, has_room);
        follower.leg = Leg::Escape;
        follower.waypoint = exit.map_or(self.end, |node| footprint.centre(node));
        follower.beyond = follower.waypoint.distance(self.end);
        // A deep search is slow, and need not be repeated soon.
        Some(2 + self.position.distance(follower.waypoint) as u32)
    }

    fn drive(&self, follower: &mut PathFollower) -> Option<u32> {
        follower.waypoint = self.position + self.order.policy.drive? * DRIVE_METRES;
        follower.leg = Leg::Route;
        Some(1)
    }

    fn keep_lane(&self, follower: &mut PathFollower) -> Option<u32> {
        if self.place.is_loose() {
            return None;
        }
        let march = self.march?;
        let steering = &self.seen.steering[self.row];
        let is_lost = steering.ticks_stuck(&self.seen.assignments[self.row]) > LOST_TICKS && steering.impatience == 0.0;
        let is_scaled = self.seen.conditions[self.row].speed_factor != 1.0;
        let Self { map, position, place, end, .. } = *self;
        let lanes = march.lanes.as_ref()?;
        let keeper = LaneKeeper { march, lanes, map, position, place, end, pace: self.order.pace, is_lost, is_scaled };
        keeper.guide(follower).then_some(if march.is_easy_going && !is_scaled { 2 * LANE_TICKS } else { LANE_TICKS })
    }

    fn goes_straight(&self, follower: &PathFollower, route: &Option<Arc<Route>>) -> bool {
        // A gate that keeps shutting is not worth turning back for.
        let keeps_detour = follower.times_cut >= MAX_CUTS
            && route
                .as_ref()
                .is_some_and(|route| route.corner_after_next().is_some_and(|corner| corner != route.end()));
        let is_there = self.place.is_loose() || self.position.distance(self.end) < ON_POINT;
        // On its formation's ground, a way round the mud would lead through its mates.
        let has_arrived = self.seen.steering[self.row].has_arrived(&self.seen.assignments[self.row]);
        let is_close = |march: &March| {
            let has_broken_off = follower.on_last_leg && self.position.distance(self.end) < 2.0 * least_march(march);
            has_broken_off || march.is_near_goal(self.position)
        };
        let is_forming_up = has_arrived || self.march.is_some_and(is_close);
        is_there
            || !keeps_detour
                && (is_forming_up || self.map.is_quick(self.position, self.end))
                && self.map.sees(self.position, self.end)
    }

    /// Tells whether it found a waypoint, and what it needs for the next.
    fn go_round(&self, follower: &mut PathFollower, route: &mut Option<Arc<Route>>) -> (bool, Option<Request>) {
        let nodes = self.map.node_of(self.position).zip(self.map.node_of(self.end));
        let Some((node, goal)) = nodes.filter(|&(node, goal)| self.map.regions().connects(node, goal)) else {
            // It will choose a link in its turn.
            let has_a_way = nodes.is_some_and(|(node, goal)| self.map.can_reach(node, goal));
            return (false, (!has_a_way || self.order.policy.stands).then_some(Request::OtherSpot));
        };
        follower.on_last_leg |= self.march.is_some_and(|march| march.is_near_goal(self.position));
        let shared = self.march.filter(|march| {
            let fits = march.search.footprint() == self.map.footprint()
                && self.map.regions().connects(node, march.search.hub());
            fits && !follower.on_last_leg
        });
        if let Some(march) = shared {
            let request = (!march.search.knows(node)).then_some(Request::Search(node));
            return (self.read_field(follower, march, node), request);
        }
        route.take_if(|route| !routes::serves(self.map, route, self.position, self.end, goal));
        let Some(route) = route else { return (false, Some(Request::Route(node, goal))) };
        self.follow_route(follower, route, node);
        (true, route.runs_out(self.position).then_some(Request::Route(node, goal)))
    }

    fn read_field(&self, follower: &mut PathFollower, march: &March, node: IVec2) -> bool {
        let Some(waypoint) = march.search.waypoint(self.map.nav, node, self.position, self.map.radius) else {
            return false;
        };
        follower.leg = Leg::Field;
        follower.waypoint = waypoint;
        follower.beyond =
            march.search.metres_from(self.map.footprint().to_node_space(waypoint).as_ivec2()).unwrap_or(0.0);
        true
    }

    fn follow_route(&self, follower: &mut PathFollower, route: &mut Arc<Route>, node: IVec2) {
        let grid = self.map.nav.grid();
        let roomy = grid.wall_distance(self.position, self.map.radius + WALL_CLEARANCE) - ON_POINT;
        let radius = roomy.max(Footprint::sight_radius(self.map.radius));
        let is_passed = |route: &Route| {
            let corner = route.next_corner();
            corner == self.map.footprint().centre(node) || corner.distance(self.position) < ON_CORNER
        };
        let is_shortcut = |route: &Route, corner: Vec2| {
            self.map.is_clear(self.position, corner, radius)
                && is_no_slower(self.map.nav, self.position, &[route.next_corner(), corner])
        };
        // A vehicle that has swung wide of a corner does not go back for it.
        let is_behind = |route: &Route, corner: Vec2| {
            self.seen.settings[self.row].is_vehicle()
                && (self.position - route.next_corner()).dot(corner - route.next_corner()) > 0.0
                && self.map.sees(self.position, corner)
        };
        while route
            .corner_after_next()
            .is_some_and(|corner| is_passed(route) || is_behind(route, corner) || is_shortcut(route, corner))
        {
            Arc::make_mut(route).pass_corner();
        }
        follower.leg = Leg::Route;
        follower.is_sure = true;
        follower.waypoint = route.next_corner();
        follower.beyond = math::length_through(route.points(self.map.radius).chain([self.end]));
    }

    /// How many ticks a new waypoint lasts.
    fn lifetime(&self, follower: &PathFollower) -> u32 {
        let (target, _) = follower.target(self.end);
        let speed =
            self.seen.map.top_speed(&self.seen.settings[self.row], self.seen.conditions[self.row], self.position);
        let walk_seconds = self.position.distance(target) / speed;
        let is_near_wall = self.map.walls.free_distance(self.position) < NEAR_WALL + self.map.radius;
        let longest = if is_near_wall { NEAR_WALL_TICKS } else { OPEN_TICKS + turn_of(self.row) % MAX_SPREAD_TICKS };
        let shortest = if follower.leg == Leg::Direct { LEAST_DIRECT_TICKS } else { LEAST_TICKS };
        ((walk_seconds * TICKS_PER_SECOND as f32) as u32 / 2).clamp(shortest, longest)
    }

    /// Until it knows the way, the last waypoint or the place itself is the best guess. Returns how long to wait.
    fn guess(&self, follower: &mut PathFollower) -> u32 {
        if follower.leg == Leg::Escape || self.position.distance_squared(follower.waypoint) < 1.0 {
            follower.leg = Leg::Direct;
        }
        2 + turn_of(self.row) % (1 + self.order.members.len() as u32 / FIRST_WAYPOINTS_PER_TICK).min(MAX_SPREAD_TICKS)
    }
}
