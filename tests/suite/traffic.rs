//! Doors, streets and crossings, and orders as players give them.

use bevy::prelude::*;
use tercio::prelude::*;
use tercio::scenario::Simulation;
use tercio::sim::UnitId;

use crate::run::{assert_at_rest, centre, film, least_gap, positions, start};

fn group(name: &str, count: usize, at: [f32; 2]) -> String {
    format!(r#"{{ name = "{name}", count = {count}, at = {at:?} }},"#)
}

fn order(name: &str, to: [f32; 2]) -> String {
    format!(r#"{{ time = 0, action = "move", group = "{name}", to = {to:?} }},"#)
}

/// How many units have been reported as having arrived, and as unable to, in some seconds.
fn reports(simulation: &mut Simulation, seconds: u32) -> [usize; 2] {
    simulation.run(seconds * 30).unwrap();
    let world = simulation.world_mut();
    let arrived = world.resource_mut::<Messages<Arrived>>().drain().map(|news| news.units.len()).sum();
    [arrived, world.resource_mut::<Messages<Unreachable>>().drain().map(|news| news.units.len()).sum()]
}

#[test]
fn a_queue_gets_through_a_door_of_any_width_without_pressing() {
    for (width, count, seconds) in [(1, 60, 35), (2, 150, 42), (4, 300, 45)] {
        let walls = format!("[35, 0, 1, 18], [35, {}, 1, 40]", 18 + width);
        let mut simulation = start([70, 40], &walls, &group("a", count, [17.0, 20.0]), &order("a", [54.0, 20.0]));
        let least = film(&mut simulation, seconds).iter().step_by(10).map(|frame| least_gap(frame)).fold(9.0, f32::min);
        assert!(least > 0.75, "{least} m apart at a door of {width} m");
        assert_at_rest(&mut simulation);
    }
}

#[test]
fn lone_workers_share_a_door_by_direction() {
    let points =
        |x: f32| (0..30u8).map(|i| [x + 1.5 * f32::from(i % 3), 3.0 + 1.5 * f32::from(i / 3)]).collect::<Vec<_>>();
    let starts = [points(4.0), points(33.0)].concat();
    let mut simulation =
        start([40, 20], "[20, 0, 1, 9], [20, 10, 1, 10]", &format!(r#"{{ name = "a", positions = {starts:?} }}"#), "");
    for (number, goal) in (0..).zip([points(29.0), points(9.0)].concat()) {
        simulation.send(UnitCommand::order(vec![UnitId(number)], UnitMove::to(goal.into())));
    }
    assert_eq!(reports(&mut simulation, 55), [60, 0]);
}

#[test]
fn columns_take_turns_at_a_crossing_of_any_width() {
    for (width, count, seconds) in [(2, 20, 70), (8, 100, 85)] {
        let (far, side) = (40 + width, 80 + width);
        let walls = [0, far].map(|x| [0, far].map(|y| format!("[{x}, {y}, 40, 40],")).concat()).concat();
        let yards = [[0, 28], [side - 24, 28], [28, 0], [28, side - 24]];
        let middle = side as f32 / 2.0;
        let ends = [[12.0, middle], [side as f32 - 12.0, middle], [middle, 12.0], [middle, side as f32 - 12.0]];
        let names = ["w", "e", "n", "s"];
        let clears =
            yards.map(|[x, y]| format!(r#"{{ time = 0, action = "clear", rect = [{x}, {y}, {0}, {0}] }},"#, 24));
        let spawns = (0..4).map(|i| {
            format!(r#"{{ time = 0, action = "spawn", group = "{}", count = {count}, at = {:?} }},"#, names[i], ends[i])
        });
        let orders = (0..4).map(|i| order(names[i], ends[i ^ 1]));
        let events: String = clears.into_iter().chain(spawns).chain(orders).collect();
        let mut simulation = start([side; 2], &walls, &names.map(|name| group(name, 0, [middle; 2])).concat(), &events);
        assert_eq!(reports(&mut simulation, seconds), [4 * count, 0], "{width} m");
    }
}

#[test]
fn columns_that_have_crossed_are_not_driven_back_into_the_street() {
    let blocks = [16, 34].map(|x| [16, 34].map(|y| format!("[{x}, {y}, 15, 15],")).concat());
    let corners = [0, 49].map(|x| [0, 49].map(|y| format!("[{x}, {y}, 16, 16],")).concat());
    let ends = [[8.0, 32.5], [57.0, 32.5], [32.5, 8.0], [32.5, 57.0]];
    let names = ["w", "e", "n", "s"];
    let groups: String = (0..4).map(|i| group(names[i], 42, ends[i])).collect();
    let orders: String = (0..4).map(|i| order(names[i], ends[i ^ 1])).collect();
    let mut simulation = start([65; 2], &[blocks, corners].concat().concat(), &groups, &orders);
    assert_eq!(reports(&mut simulation, 75), [168, 0]);
}

#[test]
fn a_formation_stands_on_the_clicked_side_of_a_thin_wall_in_its_shape() {
    let mut simulation = start([30, 50], "[20, 0, 1, 46]", &group("a", 25, [8.0, 10.0]), &order("a", [19.5, 10.0]));
    assert_eq!(reports(&mut simulation, 8), [25, 0]);
    let places = positions(&simulation);
    assert!(places.iter().all(|at| (14.0..20.0).contains(&at.x)) && (least_gap(&places) - 1.2).abs() < 0.01);
}

#[test]
fn a_formation_stands_beside_another_and_not_between_its_ranks() {
    let groups = group("a", 16, [8.0, 15.0]) + &group("idle", 36, [30.0, 15.0]);
    let mut simulation = start([50, 30], "", &groups, &order("a", [30.0, 15.0]));
    let before = positions(&simulation);
    assert_eq!(reports(&mut simulation, 10), [16, 0]);
    let after = positions(&simulation);
    assert!(after[..16].iter().all(|at| (*at - Vec2::new(30.0, 15.0)).abs().max_element() > 3.5));
    assert_eq!(after[16..], before[16..]);
}

#[test]
fn an_order_that_is_repeated_or_moved_a_little_costs_no_time() {
    let progress = |wobble: Option<f32>| {
        let mut simulation =
            start([60, 60], "[30, 0, 1, 45]", &group("a", 16, [20.0, 10.0]), &order("a", [40.0, 10.0]));
        for turn in 0..200u8 {
            simulation.run(2).unwrap();
            if let Some(metres) = wobble {
                simulation.send(UnitCommand::order(
                    Units::All,
                    UnitMove::to(Vec2::new(40.0 + metres * f32::from(turn % 2), 10.0)),
                ));
            }
        }
        centre(&positions(&simulation))
    };
    assert_eq!(progress(Some(0.0)), progress(None));
    assert!(progress(Some(1.0)).distance(progress(None)) < 2.5, "{} and {}", progress(Some(1.0)), progress(None));
}

#[test]
fn a_formation_of_any_size_keeps_its_shape_on_the_march() {
    let events = r#"{ time = 0, action = "move", group = "a", to = [70, 70], formation = "line", facing = 0, spacing = 4 },
        { time = 40, action = "move", group = "a", to = [70, 10], formation = "line", facing = 0, spacing = 4 }"#;
    let mut simulation = start([140, 90], "", r#"{ name = "a", count = 60, at = [70, 70], variation = 0.3 }"#, events);
    simulation.run(50 * 30).unwrap();
    let size = crate::run::span(&positions(&simulation));
    assert!(size.x > 100.0 && size.y < 4.5 && centre(&positions(&simulation)).y < 50.0, "{size}");
}

#[test]
fn a_wide_unit_that_cannot_get_through_waits_clear_of_the_door_and_has_not_arrived() {
    let cart = r#"{ name = "cart", count = 1, at = [8, 10], radius = 1.3 }"#;
    let mut simulation = start([40, 20], "[20, 0, 1, 9], [20, 11, 1, 9]", cart, &order("cart", [23.0, 10.0]));
    assert_eq!(reports(&mut simulation, 10), [0, 1]);
    let gap = positions(&simulation)[0].distance(Vec2::new(20.0, 10.0)) - 1.3;
    assert!((2.0..8.0).contains(&gap), "{gap} m from the door");
}

#[test]
fn a_unit_sent_into_a_lake_has_not_arrived_at_its_shore() {
    let mut simulation = start([100, 80], "[20, 0, 80, 80]", &group("a", 4, [5.0, 40.0]), &order("a", [70.0, 40.0]));
    assert_eq!(reports(&mut simulation, 10), [0, 4]);
    assert!(centre(&positions(&simulation)).x > 17.0);
}

#[test]
fn a_unit_that_gave_up_tries_again_when_the_way_clears() {
    // The other is too slow to get out of the passage in time.
    let groups = r#"{ name = "a", positions = [[3, 5.5]] }, { name = "ox", positions = [[15, 5.5]], speed = 0.1, yields = false }"#;
    let events = order("a", [35.0, 5.5]) + r#"{ time = 0, action = "drive", group = "ox", direction = [0, 1] }"#;
    let mut simulation = start([40, 11], "[10, 0, 20, 5], [10, 6, 20, 5]", groups, &events);
    assert_eq!(reports(&mut simulation, 20), [0, 1]);
    simulation.send(UnitCommand::Remove(vec![UnitId(1)].into()));
    assert_eq!(reports(&mut simulation, 10), [1, 0]);
}

#[test]
fn two_wide_mates_who_reach_a_door_from_either_side_do_not_wedge() {
    for radius in [0.7, 1.3] {
        let width = (2.0 * radius + 0.9) as u32;
        let carts =
            format!(r#"{{ name = "a", positions = [[{}, 8.5], [{}, 8.5]], radius = {radius} }}"#, 10, 20 + width);
        let walls = format!("[0, 10, 15, 1], [{}, 10, 30, 1]", 15 + width);
        let mut simulation = start([33, 30], &walls, &carts, &order("a", [16.0, 22.0]));
        assert_eq!(reports(&mut simulation, 20), [2, 0], "radius {radius}");
    }
}

#[test]
fn units_packed_into_a_closed_yard_come_to_rest() {
    let walls = "[5, 5, 9, 1], [5, 13, 9, 1], [5, 5, 1, 9], [13, 5, 1, 9], [8, 10, 2, 3]";
    let mut simulation = start([40, 20], walls, &group("a", 32, [10.0, 8.0]), &order("a", [30.0, 10.0]));
    let outside = positions(&simulation).iter().filter(|at| at.x > 14.0).count();
    assert!(outside < 8, "the yard holds all but a few");
    assert_eq!(reports(&mut simulation, 60), [outside, 32 - outside]);
    let frames = film(&mut simulation, 2);
    assert!(frames[0] == frames[60] && least_gap(&frames[0]) > 0.78);
}

#[test]
fn two_armies_keep_to_their_sides_of_a_wide_street() {
    let groups = group("a", 900, [27.5, 37.5]) + &group("b", 900, [202.5, 37.5]);
    let orders = order("a", [202.5, 37.5]) + &order("b", [27.5, 37.5]);
    let mut simulation = start([230, 75], "[55, 0, 120, 29], [55, 49, 120, 26]", &groups, &orders);
    simulation.run(22 * 30).unwrap();
    let places = positions(&simulation);
    let in_street = |army: &[Vec2]| army.iter().filter(|at| (70.0..160.0).contains(&at.x)).map(|at| at.y).collect();
    let [eastbound, westbound]: [Vec<f32>; 2] = [in_street(&places[..900]), in_street(&places[900..])];
    assert!(eastbound.len() > 500 && eastbound.iter().all(|&y| y > 38.0));
    assert!(westbound.len() > 500 && westbound.iter().all(|&y| y < 40.0));
}

#[test]
fn a_unit_that_is_built_over_walks_out_and_no_further() {
    let block = r#"{ time = 1, action = "block", rect = [6, 6, 8, 8] }"#;
    let mut simulation = start([20, 20], "", r#"{ name = "a", positions = [[10.3, 10.1]] }"#, block);
    let furthest = film(&mut simulation, 5).iter().map(|frame| frame[0].x).fold(0.0, f32::max);
    assert!((14.4..14.8).contains(&furthest), "it got as far as {furthest}");
}

#[test]
fn a_unit_behind_a_wall_from_its_formation_does_not_keep_turning_back_to_the_road() {
    let groups = group("a", 24, [51.0, 22.0]) + r#"{ name = "b", positions = [[31, 27.3]] }"#;
    let order =
        r#"{ time = 0, action = "move", group = ["a", "b"], to = [47.5, 4.5], formation = "line", facing = 318 }"#;
    let mut simulation = start([60, 60], "[38, 0, 1, 60], [34, 13, 20, 1], [23, 19, 19, 4]", &groups, order);
    simulation.run(60 * 30).unwrap();
    crate::run::assert_at_rest_with_some_cut_off(&mut simulation, 1);
}
