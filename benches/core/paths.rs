//! D* Lite beside the `pathfinding` crate's A*, corner to corner on generated maps.

use std::time::Duration;

use glam::IVec2;
use tercio::map::{CellRect, Grid};
use tercio::path::Pathfinder;

use crate::{Bench, maps, timed};

const SIDE: u32 = 512;
const ARMY: usize = 1000;
/// The peer's searches for a whole army take many seconds, so it does this many and the time is scaled.
const PEER_SEARCHES: usize = 10;

fn a_star(grid: &Grid, start: IVec2, goal: IVec2) -> Option<u32> {
    const STEPS: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
    let successors = |&cell: &IVec2| {
        let open = STEPS.map(|step| !grid.is_solid(cell + IVec2::from(step)));
        let allowed = (0..8).filter(move |&i| open[i] && (i < 4 || open[i % 4] && open[(i + 1) % 4]));
        allowed.map(move |i| (cell + IVec2::from(STEPS[i]), if i < 4 { 2378 } else { 3363 }))
    };
    let octile =
        |cell: &IVec2| ((goal - *cell).abs().max_element() * 2378 + (goal - *cell).abs().min_element() * 985) as u32;
    pathfinding::prelude::astar(&start, successors, octile, |&cell| cell == goal).map(|(_, cost)| cost)
}

/// One direction can be far easier than the other, so the peer gets the better of the two.
fn quicker_way(grid: &Grid, start: IVec2, goal: IVec2) -> Duration {
    timed(|| a_star(grid, start, goal)).min(timed(|| a_star(grid, goal, start)))
}

pub fn run(bench: &mut Bench) {
    for (case, grid) in [("rooms", maps::rooms(SIDE)), ("maze", maps::maze(SIDE)), ("town", maps::town(SIDE))] {
        let (start, goal) = (IVec2::new(24, 104), IVec2::new(488, 424));
        let mut finder = Pathfinder::new(grid.clone());
        finder.set_goal(goal);
        let path = finder.path_from(start).expect("the map is connected");

        bench.measure(("first search", case, "tercio"), 1, 1, || {
            finder.set_goal(goal);
            timed(|| finder.length_from(start))
        });
        bench.measure(("first search", case, "A*"), 1, 1, || quicker_way(&grid, start, goal));

        let army: Vec<IVec2> = CellRect::new(4, 84, 60, 60)
            .cells()
            .filter(|&cell| finder.is_reachable(cell))
            .step_by(2)
            .take(ARMY)
            .collect();
        bench.measure(("order for 1,000", case, "tercio"), ARMY, 1, || {
            finder.set_goal(goal);
            timed(|| finder.next_steps(&army))
        });
        bench.measure(("order for 1,000", case, "A*"), ARMY, 1, || {
            let searches = army.iter().step_by(ARMY / PEER_SEARCHES);
            searches.map(|&start| quicker_way(&grid, start, goal)).sum::<Duration>() * (ARMY / PEER_SEARCHES) as u32
        });

        // The time includes the edit itself: clearances, regions and all.
        let wall = CellRect::new(path[8].x - 1, path[8].y - 1, 3, 3);
        bench.measure(("repair", case, "tercio"), 1, 1, || {
            let mut finder = Pathfinder::new(grid.clone());
            finder.set_goal(goal);
            finder.next_step(start);
            timed(|| {
                finder.set_solid(wall, true);
                finder.next_step(start)
            })
        });
        let mut edited = grid.clone();
        edited.set_solid(wall, true);
        bench.measure(("repair", case, "new A*"), 1, 1, || quicker_way(&edited, start, goal));
    }
}
