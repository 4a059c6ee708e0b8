//! Routes for the units that find their own way. One that sets out from near another for near its goal shares it.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::stage::{NODES_PER_TICK, PathsStage, entry_for};
use crate::engine::state::{Leg, RouteKey, Traveller};
use crate::engine::time::{TICKS_PER_SECOND, is_due};
use crate::map::{Level, MapView};
use crate::path::{Route, RouteCosts};

/// A route serves any spot that is in sight of its end and within this many metres of it.
pub(super) const REUSE_METRES: f32 = 8.0;
/// A unit may graze a corner by this many metres without losing its route.
const GRAZE: f32 = 0.5;
/// Routes are shared by the squares of this many cells that they start and end in, and for this long.
const SHARING_CELLS: i32 = 5;
const SHARING_TICKS: u32 = 4 * TICKS_PER_SECOND;
/// They are planned in batches of this many, until the tick's budget is spent.
const BATCH_ROUTES: usize = 16;
/// About one in this many of a formation takes the same way on its last leg.
const MATES_PER_WAY: usize = 4;

/// A unit's row, its node, and the node of its spot.
type Wanted = (usize, IVec2, IVec2);

/// Whether a route leads to a spot, and a unit at `position` is in sight of it.
pub(super) fn serves(map: MapView, route: &Route, position: Vec2, spot: Vec2, goal: IVec2) -> bool {
    let is_near = |end: Vec2| end.distance(spot) < REUSE_METRES && map.sees(end, spot);
    let leads_there = route.end() == map.footprint().centre(goal) || is_near(route.end());
    let corner = route.next_corner();
    leads_there && (map.is_clear(position, corner, map.radius - GRAZE) || map.sees(position, corner))
}

/// Two who have swapped places swap their routes too, which they are near enough to each other to use.
pub(super) fn follow_trades(stage: &mut PathsStage) {
    let seen = &stage.seen;
    for &[first, second] in seen.trades {
        if let Some((a, b)) = seen.roster.row(first).zip(seen.roster.row(second))
            && stage.followers[a].goal == seen.assignments[b].place.spot
        {
            stage.routes.swap(a, b);
            let is_forming_up = [a, b].iter().any(|&row| stage.followers[row].leg != Leg::Lanes);
            if is_forming_up {
                for row in [a, b] {
                    let follower = &mut stage.followers[row];
                    follower.goal = seen.assignments[row].place.spot;
                    follower.on_last_leg = true;
                    follower.due_tick = seen.tick;
                }
            }
        }
    }
}

/// Gives units routes, or extends theirs. Returns the row and the node of each that got one; the rest will ask again.
pub(super) fn provide(stage: &mut PathsStage, wanted: &[Wanted]) -> Vec<(usize, IVec2)> {
    if is_due(stage.seen.tick, 0, SHARING_TICKS) || !stage.seen.map.edits.is_empty() {
        stage.traffic.recent_routes.clear();
    }
    let mut served = Vec::new();
    let mut spent = 0;
    let mut batch = Vec::new();
    for (index, &(row, from, goal)) in wanted.iter().enumerate() {
        if let Some(route) = recent_route(stage, (row, from, goal)) {
            stage.routes[row] = Some(route);
            served.push((row, from));
        } else if spent < NODES_PER_TICK {
            batch.push((row, from, goal));
        }
        if batch.len() < BATCH_ROUTES && index + 1 < wanted.len() {
            continue;
        }
        let planned: Vec<_> = batch.par_iter().map(|&wanted| plan(stage, wanted)).collect();
        for (wanted @ (row, from, _), (route, work)) in batch.drain(..).zip(planned) {
            spent += work;
            stage.routes[row] = route.map(Arc::new);
            if let Some(route) = stage.routes[row].clone() {
                stage.traffic.recent_routes.insert(key(stage, wanted), route);
                served.push((row, from));
            }
        }
    }
    served
}

fn key(stage: &PathsStage, (row, from, goal): Wanted) -> RouteKey {
    let [from, goal] = [from, goal].map(|node| (node / SHARING_CELLS).to_array());
    RouteKey { kind: Traveller::from(&stage.seen.settings[row]).kind(), from, goal }
}

fn recent_route(stage: &PathsStage, wanted @ (row, _, goal): Wanted) -> Option<Arc<Route>> {
    let seen = &stage.seen;
    let position = seen.bodies[row].position;
    let route = stage.traffic.recent_routes.get(&key(stage, wanted))?;
    let end = entry_for(seen, stage.passages, row).unwrap_or(seen.assignments[row].place.spot);
    let is_usable = serves(seen.map.view(&seen.settings[row]), route, position, end, goal);
    (is_usable && !route.runs_out(position)).then(|| route.clone())
}

/// A route, and the nodes that it took.
fn plan(stage: &PathsStage, (row, from, goal): Wanted) -> (Option<Route>, usize) {
    let map = stage.seen.map.view(&stage.seen.settings[row]);
    let id = stage.seen.assignments[row].march();
    let mates = if stage.traffic.marches.contains_key(&id) { stage.seen.members(id).len() } else { 0 };
    let congestion = if map.level == Level::Ground { &stage.traffic.congestion } else { &Arc::default() };
    let costs = RouteCosts { congestion, heads: mates / MATES_PER_WAY };
    let mut work = 0;
    let extended =
        stage.routes[row].as_ref().and_then(|route| route.extended(map.nav, costs, map.radius, from, &mut work));
    let route = extended.or_else(|| Route::plan(map.nav, costs, map.radius, from, goal, &mut work));
    (route, work)
}
