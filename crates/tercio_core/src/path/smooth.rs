//! Pulls a staircase of cells taut into straight lines between corners.

use glam::{IVec2, Vec2};

use super::CongestionCosts;
use crate::map::{Footprint, NavGrid};

/// The room that a taut route keeps between a unit and a wall, where there is as much.
const WALL_CLEARANCE: f32 = 0.9;
/// Two ways take as long as each other if they differ by less than walking this many metres.
const ROUNDING_METRES: f32 = 0.2;
/// A corner is placed to within this much along its route.
const CORNER_PRECISION_METRES: f32 = 1.0;

/// Whether going straight from a point to the last of some others is as quick as going through them all.
pub(crate) fn is_no_slower(map: &NavGrid, from: Vec2, through: &[Vec2]) -> bool {
    if map.paces().is_none() {
        return true;
    }
    let Some(&end) = through.last() else { return true };
    let onwards: f32 = through.windows(2).map(|leg| map.travel(leg[0], leg[1])).sum();
    map.travel(from, end) <= map.travel(from, through[0]) + onwards + ROUNDING_METRES
}

/// The corners of a route that is no nearer to walls, no slower, and crosses no more crowd than `path`. Room
/// beyond `clearance` metres does not count.
pub(super) fn pull_taut(
    map: &NavGrid,
    congestion: &CongestionCosts,
    path: &[Vec2],
    radius: f32,
    clearance: f32,
) -> Vec<Vec2> {
    let grid = map.grid();
    let room: Vec<f32> =
        path.iter().map(|&point| grid.wall_distance(point, radius + clearance.max(WALL_CLEARANCE))).collect();
    let mut paid = vec![0.0];
    let mut travelled = vec![0.0];
    for (i, step) in path.windows(2).enumerate() {
        paid.push(paid[i] + congestion.along(step[0], step[1]));
        travelled.push(travelled[i] + map.travel(step[0], step[1]));
    }
    let shortcut = |from: usize, to: usize| {
        let least_room = room[from..=to].iter().copied().fold(f32::MAX, f32::min);
        to <= from + 1
            || grid.is_clear(path[from], path[to], (least_room - 0.1).max(radius - 0.005))
                && congestion.along(path[from], path[to]) <= paid[to] - paid[from] + 2.0
                && map.travel(path[from], path[to]) <= travelled[to] - travelled[from] + ROUNDING_METRES
    };
    let last = path.len() - 1;
    let mut corners = vec![0];
    while let Some(&from) = corners.last().filter(|&&corner| corner < last) {
        // Gallop while the line is clear, then close in on the farthest point in sight.
        let mut to = from + 1;
        let mut stride = 1;
        while to < last && shortcut(from, last.min(to + stride)) {
            to = last.min(to + stride);
            stride *= 2;
        }
        while stride > 1 {
            stride /= 2;
            to += if to + stride <= last && shortcut(from, to + stride) { stride } else { 0 };
        }
        corners.push(to);
    }
    // The farthest point in sight lies past the true corner: slide each back while that shortens the route.
    for i in 1..corners.len().saturating_sub(1) {
        let before = corners[i - 1];
        let after = corners[i + 1];
        let length = |via: usize| map.travel(path[before], path[via]) + map.travel(path[via], path[after]);
        for stride in [16, 8, 4, 2, 1] {
            while let Some(via) = corners[i].checked_sub(stride).filter(|&via| {
                via > before && length(via) < length(corners[i]) && shortcut(before, via) && shortcut(via, after)
            }) {
                corners[i] = via;
            }
        }
    }
    corners.into_iter().map(|corner| path[corner]).collect()
}

/// The corners of a route through the turns of a shortest path. That brushes every wall, so each is moved out
/// where there is room.
pub(super) fn round_corners(map: &NavGrid, turns: impl Iterator<Item = IVec2>, radius: f32) -> Vec<Vec2> {
    let grid = map.grid();
    let footprint = Footprint::of_radius(radius);
    let walls = map.wall_bits(footprint);
    let is_clear = |from: Vec2, to: Vec2| walls.is_clear(from, to, radius - 0.005);
    let mut corners = Vec::new();
    for point in turns.map(|node| footprint.centre(node)) {
        while corners.len() > 1 && is_clear(corners[corners.len() - 2], point) {
            corners.pop();
        }
        corners.push(point);
    }
    let wanted = radius + WALL_CLEARANCE;
    for index in 1..corners.len() - 1 {
        let [before, corner, after] = [index - 1, index, index + 1].map(|index| corners[index]);
        // Where a diagonal ends in the open, the wall that it goes round lies farther on.
        let is_in_the_open = grid.wall_distance(corner, wanted) >= wanted;
        let corner = if is_in_the_open { last_that(corner, after, |point| is_clear(before, point)) } else { corner };
        corners[index] = corner;
        let mut near = grid.walls_near(corner, wanted).peekable();
        let Some(had) = near.peek().map(|nearest| nearest.distance) else { continue };
        // Between the two posts of a gate, this is straight back from it.
        let pushes = near.map(|wall| wall.normal * (wanted - wall.distance));
        let Some(away) = pushes.sum::<Vec2>().try_normalize() else { continue };
        let is_better = |&moved: &Vec2| {
            grid.wall_distance(moved, wanted) > had && is_clear(before, moved) && is_clear(moved, after)
        };
        let moves = [1.0, 0.5].map(|share| corner + away * (wanted - had) * share);
        corners[index] = moves.into_iter().find(is_better).unwrap_or(corner);
    }
    corners
}

/// By bisection, the farthest point from `from` towards `to` that passes a test, as `from` does.
fn last_that(mut from: Vec2, mut to: Vec2, passes: impl Fn(Vec2) -> bool) -> Vec2 {
    while from.distance(to) > CORNER_PRECISION_METRES {
        let middle = from.midpoint(to);
        if passes(middle) { from = middle } else { to = middle }
    }
    from
}
