use bevy::prelude::*;
use proptest::prelude::*;
use tercio::map::{CellRect, Grid};
use tercio::path::Pathfinder;
use tercio::sim::Battlefield;

use crate::run::{Dice, assert_at_rest, centre, film, positions, start};

/// Each link has its two cells and its cost.
fn dijkstra(grid: &Grid, links: &[(IVec2, IVec2, f32)], start: IVec2, goal: IVec2) -> Option<f64> {
    let steps = |&cell: &IVec2| {
        let open =
            move |step: &IVec2| [*step, step.with_x(0), step.with_y(0)].iter().all(|&part| !grid.is_solid(cell + part));
        let walks =
            CellRect::new(-1, -1, 3, 3).cells().filter(open).map(move |step| (cell + step, step.as_dvec2().length()));
        let rides = links.iter().filter(move |&&(from, to, _)| from == cell && !grid.is_solid(to));
        walks.chain(rides.map(|&(_, to, cost)| (to, cost.into()))).map(|(next, cost)| (next, (cost * 1e9) as u64))
    };
    let found = pathfinding::prelude::dijkstra(&start, steps, |&cell| cell == goal);
    found.filter(|_| !grid.is_solid(start)).map(|(_, cost)| cost as f64 / 1e9)
}

#[test]
fn no_line_from_beyond_the_map_is_clear() {
    let grid = Grid::new(64, 64).unwrap();
    for far in [-1e6, -0.5, 64.5, 1e6] {
        assert!(!grid.is_clear(Vec2::splat(far), Vec2::splat(30.0), 0.4), "{far}");
        assert!(!grid.is_clear(Vec2::splat(30.0), vec2(30.0, far), 0.4), "{far}");
    }
}

proptest! {
    #![proptest_config(crate::cases(64))]

    #[test]
    fn a_line_is_clear_only_while_it_keeps_off_the_walls(seed: u64, width in 20..150u32, height in 20..150u32) {
        let mut dice = Dice(seed);
        let mut grid = Grid::new(width, height).unwrap();
        let size = grid.size().as_vec2();
        for _ in 0..20 {
            let from = dice.point(1.0) * size;
            let to = dice.point(1.0) * size;
            let radius = 0.2 + dice.point(3.0).x;
            let keeps_in = |margin: f32| from.min(to).min(size - from.max(to)).min_element() > margin;
            // Beside the line, so that it may be in a block which the line itself does not touch.
            let beside = from.lerp(to, dice.point(1.0).x) + (dice.point(1.0) - 0.5) * radius;
            let wall = CellRect::new(beside.x as i32, beside.y as i32, 1, 1);
            grid.set_solid(wall, true);
            prop_assert!(!grid.is_clear(from, to, radius));
            grid.set_solid(wall, false);
            if keeps_in(radius + 0.01) || !keeps_in(radius - 0.01) {
                prop_assert_eq!(grid.is_clear(from, to, radius), keeps_in(radius));
            }
        }
    }

    #[test]
    fn a_repaired_search_and_a_single_query_equal_a_fresh_dijkstra(
        seed: u64, width in 2..140u32, height in 2..70u32, clutter in 0..35u32,
    ) {
        let mut dice = Dice(seed);
        let mut finder = Pathfinder::new(Grid::from_fn(width, height, |_| dice.below(100) < clutter).unwrap());
        let cell = |dice: &mut Dice| UVec2::new(dice.below(width), dice.below(height)).as_ivec2();
        let (mut here, goal) = (cell(&mut dice), cell(&mut dice));
        finder.set_goal(goal);
        for _ in 0..40 {
            match (dice.below(5), cell(&mut dice)) {
                (0, anywhere) => here = anywhere,
                (1, _) => here = finder.next_step(here).unwrap_or(here),
                (kind, at) => {
                    let [width, height] = [(); 2].map(|()| 1 + dice.below(9) as i32);
                    finder.set_solid(CellRect::new(at.x - 1, at.y - 1, width, height), kind == 2);
                }
            }
            let (repaired, fresh) = (finder.length_from(here), dijkstra(finder.grid(), &[], here, goal));
            let error = repaired.unwrap_or(-1.0) - fresh.unwrap_or(-1.0);
            prop_assert!(error.abs() < 1e-5, "{repaired:?} is not {fresh:?}");
            prop_assert!(fresh.is_some() || finder.expanded() == 0, "no path should need no search");
            let (from, to) = (cell(&mut dice), cell(&mut dice));
            let (quick, fresh) = (finder.length_between(from, to), dijkstra(finder.grid(), &[], from, to));
            prop_assert!((quick.unwrap_or(-1.0) - fresh.unwrap_or(-1.0)).abs() < 1e-5, "{quick:?} is not {fresh:?}");
            let path = finder.path_between(from, to).unwrap_or_default();
            prop_assert!(path.iter().all(|&cell| !finder.grid().is_solid(cell)) && path.is_empty() == fresh.is_none());
        }
        // Clearances that were mended locally equal those of a new map.
        prop_assert_eq!(finder.grid(), &Grid::from_fn(width, height, |cell| finder.grid().is_solid(cell)).unwrap());
    }

    #[test]
    fn a_repaired_cost_equals_a_fresh_dijkstras_as_links_come_and_go(
        seed: u64, width in 2..90u32, height in 2..50u32, clutter in 0..55u32,
    ) {
        let mut dice = Dice(seed);
        let mut finder = Pathfinder::new(Grid::from_fn(width, height, |_| dice.below(100) < clutter).unwrap());
        let cell = |dice: &mut Dice| UVec2::new(dice.below(width), dice.below(height)).as_ivec2();
        let (mut here, goal) = (cell(&mut dice), cell(&mut dice));
        let mut links: Vec<(IVec2, IVec2, f32)> = Vec::new();
        finder.set_goal(goal);
        for _ in 0..60 {
            match (dice.below(8), cell(&mut dice)) {
                (0, anywhere) => here = anywhere,
                (1, _) => here = finder.next_step(here).unwrap_or(here),
                (2, at) => finder.set_solid(CellRect::new(at.x - 1, at.y - 1, 4, 3), dice.below(2) == 0),
                (3 | 4, _) if !links.is_empty() => {
                    let (from, to, _) = links.swap_remove(dice.below(links.len() as u32) as usize);
                    finder.unlink(from, to);
                }
                (_, from) => {
                    // Portals that beat the heuristic, and ladders that are slower than walking.
                    let link = (from, cell(&mut dice), [0.0, 2.0, 15.0, 80.0][dice.below(4) as usize]);
                    links.retain(|known| (known.0, known.1) != (link.0, link.1));
                    links.push(link);
                    finder.link(link.0, link.1, link.2).unwrap();
                }
            }
            let fresh = dijkstra(finder.grid(), &links, here, goal);
            for found in [finder.length_from(here), finder.length_between(here, goal)] {
                prop_assert!((found.unwrap_or(-1.0) - fresh.unwrap_or(-1.0)).abs() < 0.01, "{found:?} is not {fresh:?}");
            }
            prop_assert_eq!(finder.is_reachable(here), fresh.is_some());
            let path = finder.path_from(here);
            prop_assert_eq!(path.and_then(|path| path.last().copied()), fresh.map(|_| goal));
        }
    }
}

/// A wall at x = 50 with 3 m gates at y = 30 and at `far`. A crowd sets off first, then a squad 3 s later.
/// Returns where each of the squad crosses, and how often its centre turns round between north and south.
fn squad_behind_a_crowd(crowd: u32, far: u32) -> (Vec<f32>, usize) {
    let walls = format!("[50, 0, 2, 29], [50, 32, 2, {}], [50, {}, 2, 200]", far - 33, far + 2);
    let groups = format!(
        r#"{{ name = "squad", count = 16, at = [8, 30] }}, {{ name = "crowd", count = {crowd}, at = [34, 30] }}"#
    );
    let events = r#"{ time = 0, action = "move", group = "crowd", to = [100, 18] },
        { time = 3, action = "move", group = "squad", to = [75, 38] }"#;
    let mut simulation = start([120, 170], &walls, &groups, events);
    let frames = film(&mut simulation, 70);
    assert_at_rest(&mut simulation);
    let crossings =
        (0..16).map(|unit| frames.iter().map(|frame| frame[unit]).find(|at| at.x > 51.0).unwrap().y).collect();
    let track: Vec<f32> = frames
        .iter()
        .step_by(30)
        .map(|frame| centre(&frame[..16]))
        .take_while(|at| at.x < 48.0)
        .map(|at| at.y)
        .collect();
    let strides: Vec<f32> =
        track.windows(2).map(|pair| pair[1] - pair[0]).filter(|stride| stride.abs() > 1.5).collect();
    (crossings, strides.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count())
}

#[test]
fn a_group_queues_at_a_near_gate_when_that_is_quicker() {
    let (crossings, turns) = squad_behind_a_crowd(100, 160);
    assert!(crossings.iter().all(|y| (29.0..32.0).contains(y)) && turns == 0, "{crossings:?}, {turns} turns");
}

#[test]
fn a_second_group_takes_the_next_gate_when_the_first_is_full_and_keeps_to_it() {
    let (crossings, turns) = squad_behind_a_crowd(500, 60);
    assert!(crossings.iter().all(|y| (59.0..62.0).contains(y)) && turns == 0, "{crossings:?}, {turns} turns");
}

#[test]
fn a_wide_unit_never_tries_a_gap_that_it_cannot_pass() {
    let cart = r#"{ name = "cart", positions = [[8, 6]], radius = 1.2 }"#;
    let mut simulation = start(
        [40, 40],
        "[20, 0, 1, 5], [20, 7, 1, 25], [20, 35, 1, 5]",
        cart,
        r#"{ time = 0, action = "move", group = "cart", to = [32, 6] }"#,
    );
    assert!(film(&mut simulation, 22).iter().all(|frame| frame[0].distance(Vec2::new(20.0, 6.0)) > 5.0));
    assert!(positions(&simulation)[0].distance(Vec2::new(32.0, 6.0)) < 0.01);
}

#[test]
fn a_unit_walks_straight_lines_between_corners() {
    let mut simulation = start(
        [100, 60],
        "[50, 0, 1, 30]",
        r#"{ name = "a", positions = [[5, 10]] }"#,
        r#"{ time = 0, action = "move", group = "a", to = [95, 10] }"#,
    );
    let walked: f32 = film(&mut simulation, 30).windows(2).map(|pair| pair[0][0].distance(pair[1][0])).sum();
    let taut = Vec2::new(45.0, 20.0).length() + 1.0 + Vec2::new(44.0, 20.0).length();
    assert!(walked < 1.025 * taut, "{walked} m for a taut {taut} m");
}

#[test]
fn a_lone_unit_turns_into_a_gate_that_it_barely_fits() {
    for (gate, radius) in [(1, 0.45), (2, 0.9), (3, 1.45), (4, 1.9)] {
        for from in [[10, 10], [17, 8], [15, 56], [3, 25]] {
            let mut simulation = start(
                [60, 60],
                &format!("[20, 0, 2, 40], [20, {}, 2, {}]", 40 + gate, 20 - gate),
                &format!("{{ name = 'a', positions = [{from:?}], radius = {radius} }}"),
                "{ time = 0, action = 'move', group = 'a', to = [30, 10] }",
            );
            simulation.run(22 * 30).unwrap();
            let end = positions(&simulation)[0];
            assert!(end.distance(Vec2::new(30.0, 10.0)) < 0.01, "from {from:?} to a gate of {gate}, it ends at {end}");
        }
    }
}

#[test]
fn a_long_route_is_planned_coarsely_and_repaired() {
    let events = r#"{ time = 0, action = "move", group = "a", to = [560, 40] },
        { time = 4, action = "block", rect = [300, 100, 2, 10] }"#;
    let mut simulation = start(
        [600, 600],
        "[300, 0, 2, 100], [300, 110, 2, 200], [300, 320, 2, 280]",
        r#"{ name = "a", count = 9, at = [40, 40], speed = 12 }"#,
        events,
    );
    simulation.run(75 * 30).unwrap();
    assert!(centre(&positions(&simulation)).distance(Vec2::new(560.0, 40.0)) < 0.1);
}

#[test]
fn an_obstacle_clears_itself_and_leaves_real_walls_standing() {
    let events = r#"{ time = 0, action = "block", rect = [0, 0, 5, 1], lasts = 1 },
        { time = 0, action = "block", rect = [3, 0, 3, 1], lasts = 2 },
        { time = 0.5, action = "block", rect = [1, 0, 1, 1] }"#;
    let mut simulation = start([6, 2], "[0, 0, 1, 1]", "", events);
    for expected in ["######", "##.###", "##...."] {
        simulation.run(25).unwrap();
        let grid = simulation.world().resource::<Battlefield>().grid();
        assert_eq!(
            (0..6).map(|x| if grid.is_solid(IVec2::new(x, 0)) { '#' } else { '.' }).collect::<String>(),
            expected
        );
    }
}

#[test]
fn units_wait_outside_a_sealed_yard_and_go_in_when_it_opens() {
    let events = r#"{ time = 0, action = "move", group = "a", to = [40, 15] },
        { time = 14, action = "clear", rect = [30, 2, 1, 3] }"#;
    let mut simulation = start([50, 30], "[30, 0, 1, 30]", r#"{ name = "a", count = 9, at = [8, 15] }"#, events);
    simulation.run(12 * 30).unwrap();
    crate::run::assert_at_rest_with_some_cut_off(&mut simulation, 9);
    assert!(positions(&simulation).iter().all(|at| (25.0..30.0).contains(&at.x)));
    simulation.run(15 * 30).unwrap();
    assert!(centre(&positions(&simulation)).distance(Vec2::new(40.0, 15.0)) < 0.01);
}
