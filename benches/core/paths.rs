//! Our searches beside the `pathfinding` crate's A*, corner to corner on generated maps.

use std::time::Duration;

use glam::IVec2;
use tercio::map::{CellRect, Class, Grid, Heights, Terrain};
use tercio::path::Pathfinder;

use crate::bench::{Bench, Run, timed};
use crate::maps;

const SIDE: u32 = 512;
const START: IVec2 = IVec2::new(24, 104);
const GOAL: IVec2 = IVec2::new(488, 424);
const ARMY: usize = 1000;
/// The peer's searches for a whole army take many seconds, so it does this many and the time is scaled.
const PEER_SEARCHES: usize = 10;

/// `weight` is what a cell takes, in sixteenths of plain ground, and no cell takes less than `least`.
fn a_star(grid: &Grid, weight: impl Fn(IVec2) -> u32, least: u32, start: IVec2, goal: IVec2) -> Option<f64> {
    const STEPS: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
    const STRAIGHT: u32 = 2378;
    const DIAGONAL: u32 = 3363;
    let weight = &weight;
    let successors = |&cell: &IVec2| {
        let open = STEPS.map(|step| !grid.is_solid(cell + IVec2::from(step)));
        let allowed = (0..8).filter(move |&i| open[i] && (i < 4 || open[i % 4] && open[(i + 1) % 4]));
        allowed.map(move |i| {
            let next = cell + IVec2::from(STEPS[i]);
            (next, if i < 4 { STRAIGHT } else { DIAGONAL } * (weight(cell) + weight(next)))
        })
    };
    let octile = |cell: &IVec2| {
        let offset = (goal - *cell).abs().as_uvec2();
        2 * least * (offset.max_element() * STRAIGHT + offset.min_element() * (DIAGONAL - STRAIGHT))
    };
    let found = pathfinding::prelude::astar(&start, successors, octile, |&cell| cell == goal);
    found.map(|(_, cost)| f64::from(cost) / f64::from(32 * STRAIGHT))
}

/// One direction can be far easier than the other, so the peer gets the better of the two.
fn quicker_way(grid: &Grid, start: IVec2) -> Duration {
    timed(|| a_star(grid, |_| 16, 16, start, GOAL)).min(timed(|| a_star(grid, |_| 16, 16, GOAL, start)))
}

/// A query on a mesh that was made beforehand. Its paths are for a point, at any angle.
#[cfg(feature = "bench-polyanya")]
fn polyanya(grid: &Grid) -> impl FnMut() -> Duration {
    let outline =
        |CellRect { min, max }| [min, min.with_x(max.x), max, min.with_y(max.y)].map(|corner| corner.as_vec2());
    let mesh = std::cell::LazyCell::new(move || {
        let mut triangulation = polyanya::Triangulation::from_outer_edges(&outline(grid.bounds()));
        for y in 0..grid.size().y {
            let row: Vec<IVec2> = CellRect::new(0, y, grid.size().x, 1).cells().collect();
            let runs = row.chunk_by(|&a, &b| grid.is_solid(a) == grid.is_solid(b)).filter(|run| grid.is_solid(run[0]));
            triangulation
                .add_obstacles(runs.map(|run| outline(CellRect::new(run[0].x, y, run.len() as i32, 1)).to_vec()));
        }
        triangulation.simplify(0.01);
        let mut mesh = triangulation.as_navmesh();
        while mesh.merge_polygons() {}
        mesh.bake();
        mesh
    });
    move || {
        let mesh = &*mesh;
        timed(|| mesh.path(START.as_vec2() + 0.5, GOAL.as_vec2() + 0.5).expect("the map is connected"))
    }
}

pub fn run(bench: &mut Bench) {
    for (case, grid) in [("rooms", maps::rooms(SIDE)), ("maze", maps::maze(SIDE)), ("town", maps::town(SIDE))] {
        single_queries(bench, case, &grid);
        orders_and_repairs(bench, case, &grid);
    }
    on_terrain(bench);
}

fn single_queries(bench: &mut Bench, case: &str, grid: &Grid) {
    let mut finder = Pathfinder::new(grid.clone());
    let peers: &mut [(_, Run)] = &mut [
        ("A*", &mut || quicker_way(grid, START)),
        #[cfg(feature = "bench-polyanya")]
        ("polyanya", &mut polyanya(grid)),
    ];
    bench.measure("first search", case, 1, &mut || timed(|| finder.length_between(START, GOAL)), peers);
    let mut repairable = Pathfinder::new(grid.clone());
    let by_d_star = &mut || {
        repairable.set_goal(GOAL);
        timed(|| repairable.length_from(START))
    };
    bench.measure(
        "lone unit's route",
        case,
        1,
        &mut || timed(|| finder.route_between(START, GOAL)),
        &mut [("D* Lite", by_d_star)],
    );
}

fn orders_and_repairs(bench: &mut Bench, case: &str, grid: &Grid) {
    let mut finder = Pathfinder::new(grid.clone());
    finder.set_goal(GOAL);
    let path = finder.path_from(START).expect("the map is connected");
    let camp = CellRect::new(4, 84, 60, 60).cells();
    let army: Vec<IVec2> = camp.filter(|&cell| finder.is_reachable(cell)).step_by(2).take(ARMY).collect();
    let order = &mut || {
        finder.set_goal(GOAL);
        timed(|| finder.next_steps(&army))
    };
    let one_by_one = &mut || {
        let searches = army.iter().step_by(ARMY / PEER_SEARCHES);
        searches.map(|&start| quicker_way(grid, start)).sum::<Duration>() * (ARMY / PEER_SEARCHES) as u32
    };
    bench.measure("order for 1,000", case, ARMY, order, &mut [("A*", one_by_one)]);

    // The time includes the edit itself: clearances, regions and all.
    let wall = CellRect::new(path[8].x - 1, path[8].y - 1, 3, 3);
    let repair = &mut || {
        let mut finder = Pathfinder::new(grid.clone());
        finder.set_goal(GOAL);
        finder.next_step(START);
        timed(|| {
            finder.set_solid(wall, true);
            finder.next_step(START)
        })
    };
    let mut edited = grid.clone();
    edited.set_solid(wall, true);
    bench.measure("repair", case, 1, repair, &mut [("new A*", &mut || quicker_way(&edited, START))]);
}

/// Hills, with patches of mud and a few roads. The case's name has our route's cost as a share of the quickest.
fn on_terrain(bench: &mut Bench) {
    let grid = Grid::new(SIDE, SIDE).expect("the size is allowed");
    let hills = Heights::from_fn(grid.size(), |at| 9.0 * (at.x / 31.0).sin() * (at.y / 43.0).cos());
    let mut terrain = Terrain::flat(&grid).with_heights(hills.expect("the heights are finite"));
    let spot = |key: usize| (maps::noise(key) * SIDE as f32) as i32;
    let mud = (0..120).map(|key| (CellRect::new(spot(2 * key), spot(2 * key + 1), 30, 20), "mud"));
    let roads = [90, 260, 400].into_iter().flat_map(|at| [CellRect::new(at, 0, 4, 512), CellRect::new(0, at, 512, 4)]);
    for (rect, kind) in mud.chain(roads.map(|road| (road, "road"))) {
        terrain.paint(rect, kind).expect("the patch is on the map");
    }
    let foot = Class::new("foot").with_slope_drag(2.0).with_speed("mud", 0.35).with_speed("road", 1.6);
    let foot = terrain.add_class(foot).expect("the class is valid");
    let weights: Vec<u32> =
        grid.bounds().cells().map(|cell| (16.0 / terrain.share(foot, cell)).round() as u32).collect();
    let weight = |cell: IVec2| weights[(cell.y * SIDE as i32 + cell.x) as usize];
    let mut finder = Pathfinder::on_terrain(grid.clone(), terrain, foot).expect("the terrain fits");
    let quickest = finder.length_between(START, GOAL).expect("nothing is closed");
    let (_, cost) = finder.route_between(START, GOAL).expect("nothing is closed");
    let case = format!("terrain, {:.3} of quickest", f64::from(cost) / quickest);
    let exact =
        &mut || timed(|| a_star(&grid, weight, 10, START, GOAL)).min(timed(|| a_star(&grid, weight, 10, GOAL, START)));
    bench.measure(
        "lone unit's route",
        &case,
        1,
        &mut || timed(|| finder.route_between(START, GOAL)),
        &mut [("A*", exact)],
    );
}
