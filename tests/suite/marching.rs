//! Orders and formations on the move.

use bevy::prelude::*;
use tercio::formation::{Formation, Shape};

use crate::run::{assert_at_rest, centre, film, least_gap, positions, span, start};

const COMPANY: &str = r#"{ name = "a", count = 100, at = [15, 30] }"#;

#[test]
fn a_turned_wedge_forms_exactly_and_faces_its_front() {
    let mut simulation = start(
        [80, 60],
        "",
        COMPANY,
        r#"{ time = 0, action = "move", group = "a", to = [55, 30], formation = "wedge", facing = 135 }"#,
    );
    simulation.run(22 * 30).unwrap();
    assert_at_rest(&mut simulation);
    let (turn, standing) = (Vec2::from_angle(135f32.to_radians()), positions(&simulation));
    for place in Formation::from(Shape::Wedge).places(100, 1.2).points {
        assert!(standing.iter().any(|at| at.distance(Vec2::new(55.0, 30.0) + turn.rotate(place)) < 0.005));
    }
    assert!(simulation.bodies().all(|(_, body)| body.heading().distance(turn.rotate(Vec2::NEG_Y)) < 0.02));
}

#[test]
fn a_formation_keeps_step_with_its_slowest() {
    let groups =
        r#"{ name = "a", count = 24, at = [15, 30], speed = 6 }, { name = "b", count = 1, at = [15, 34], speed = 2 }"#;
    let mut simulation =
        start([100, 60], "", groups, r#"{ time = 0, action = "move", group = ["a", "b"], to = [85, 30] }"#);
    let frames = film(&mut simulation, 20);
    assert!((centre(&frames[600]).distance(centre(&frames[300])) - 20.0).abs() < 1.0);
    assert!(span(&frames[600]).max_element() < 6.0);
}

#[test]
fn a_formation_narrows_for_a_gate_and_opens_again() {
    let mut simulation = start(
        [150, 60],
        "[50, 0, 2, 27], [50, 33, 2, 27]",
        COMPANY,
        r#"{ time = 0, action = "move", group = "a", to = [135, 30] }"#,
    );
    let frames = film(&mut simulation, 45);
    let beyond = frames.iter().find(|frame| centre(frame).x > 105.0).unwrap();
    assert!(span(beyond).distance(Vec2::splat(10.8)) < 2.5, "it marches on {}", span(beyond));
    assert_at_rest(&mut simulation);
}

#[test]
fn a_formation_wheels_round_a_corner_without_filing_along_the_wall() {
    let mut simulation = start(
        [100, 110],
        "[0, 50, 60, 60]",
        COMPANY,
        r#"{ time = 0, action = "move", group = "a", to = [75, 95], facing = 180 }"#,
    );
    let frames = film(&mut simulation, 40);
    assert!(frames.iter().all(|frame| span(frame).max_element() < 23.0 && span(frame).min_element() > 8.0));
    assert_at_rest(&mut simulation);
}

#[test]
fn queued_lines_run_in_turn_and_keep_their_left_to_right_order() {
    let line = |to: &str| {
        format!(
            r#"{{ time = 0, action = "move", group = "a", to = {to}, formation = "line", facing = 0, queue = true }},"#
        )
    };
    let mut simulation =
        start([80, 80], "", r#"{ name = "a", count = 16, at = [20, 70] }"#, &(line("[20, 50]") + &line("[50, 20]")));
    let frames = film(&mut simulation, 25);
    let first = frames
        .iter()
        .find(|frame| centre(frame).distance(Vec2::new(20.0, 50.0)) < 1.5)
        .expect("the first line is visited");
    let order = |frame: &Vec<Vec2>| {
        let mut units: Vec<usize> = (0..16).collect();
        units.sort_by(|&a, &b| frame[a].x.total_cmp(&frame[b].x));
        units
    };
    assert_eq!(order(first), order(&frames[750]));
    assert!(centre(&frames[750]).distance(Vec2::new(50.0, 20.0)) < 0.01);
}

#[test]
fn stop_drops_the_queue_too() {
    let events = r#"{ time = 0, action = "move", group = "a", to = [70, 30] },
        { time = 0, action = "move", group = "a", to = [15, 50], queue = true },
        { time = 3, action = "stop", group = "a" }"#;
    let mut simulation = start([80, 60], "", COMPANY, events);
    let frames = film(&mut simulation, 6);
    assert!(centre(&frames[90]).distance(centre(&frames[180])) < 1.0);
    assert_at_rest(&mut simulation);
}

#[test]
fn ranks_close_make_room_and_take_back_a_lifted_unit() {
    let events = r#"{ time = 0, action = "remove", group = "a", count = 19 },
        { time = 6, action = "spawn", group = "a", count = 40, at = [40, 30] },
        { time = 22, action = "place", unit = 44, to = [15, 55] }"#;
    let mut simulation = start([60, 60], "", COMPANY, events);
    for (seconds, side) in [(5, 9.0), (15, 11.0), (13, 11.0)] {
        simulation.run(seconds * 30).unwrap();
        assert!(span(&positions(&simulation)).distance(Vec2::splat(1.2 * (side - 1.0))) < 0.02, "a square of {side}");
    }
}

#[test]
fn places_in_rock_off_the_map_or_taken_move_to_free_ground() {
    let groups = format!(r#"{COMPANY}, {{ name = "b", count = 16, at = [50, 12] }}"#);
    let mut simulation =
        start([60, 60], "[52, 0, 4, 6]", &groups, r#"{ time = 0, action = "move", group = "a", to = [55, 5] }"#);
    let bystanders = centre(&positions(&simulation)[100..]);
    simulation.run(40 * 30).unwrap();
    assert_at_rest(&mut simulation);
    assert!(
        least_gap(&positions(&simulation)) > 0.78 && centre(&positions(&simulation)[100..]).distance(bystanders) < 0.05
    );
}

#[test]
fn a_patrol_goes_round_its_waypoints_again_and_again() {
    let patrol = r#"{ time = 0, action = "patrol", group = "a", waypoints = [[30, 10], [30, 30], [10, 10]] }"#;
    let frames = film(&mut start([40, 40], "", r#"{ name = "a", count = 4, at = [10, 10] }"#, patrol), 40);
    let corners = [Vec2::new(30.0, 10.0), Vec2::new(30.0, 30.0), Vec2::new(10.0, 10.0)];
    let mut visits: Vec<usize> = frames
        .iter()
        .filter_map(|frame| corners.iter().position(|corner| corner.distance(centre(frame)) < 2.0))
        .collect();
    visits.dedup();
    assert_eq!(visits[..6], [2, 0, 1, 2, 0, 1]);
}

#[test]
fn wanderers_gather_pause_and_split() {
    let points = [Vec2::new(10.0, 10.0), Vec2::new(40.0, 10.0), Vec2::new(25.0, 40.0)];
    let wander = r#"{ time = 0, action = "wander", group = "a", points = [[10, 10], [40, 10], [25, 40]], pause = 4 }"#;
    let frames =
        film(&mut start([50, 50], "[22, 18, 6, 6]", r#"{ name = "a", count = 30, at = [25, 30] }"#, wander), 60);
    let mut routes = std::collections::BTreeSet::new();
    for unit in 0..30 {
        let pauses = frames.iter().zip(&frames[30..]).filter(|(now, later)| now[unit].distance(later[unit]) < 0.5);
        let mut stops: Vec<usize> =
            pauses.filter_map(|(now, _)| points.iter().position(|point| point.distance(now[unit]) < 6.0)).collect();
        stops.dedup();
        assert!(stops.len() >= 3, "unit {unit} paused at {stops:?}");
        routes.insert(stops[..2].to_vec());
    }
    assert!(routes.len() > 3);
}

#[test]
fn those_who_stand_keep_their_ground_and_the_place_under_them_moves() {
    for (action, time) in [("hold", 0), ("stop", 0), ("hold", 1)] {
        let groups = r#"{ name = "a", count = 1, at = [5, 20] }, { name = "b", count = 1, at = [20, 20] }"#;
        let events = format!(
            r#"{{ time = 0, action = "move", group = "a", to = [20, 20] }},
                {{ time = {time}, action = "{action}", group = "b" }}"#
        );
        let mut simulation = start([40, 40], "", groups, &events);
        simulation.run(300).unwrap();
        let standing = positions(&simulation);
        assert!(
            standing[1] == Vec2::splat(20.0) && (0.79..2.0).contains(&least_gap(&standing)),
            "{action}: {standing:?}"
        );
    }
}

#[test]
fn places_too_widely_spaced_for_the_map_still_find_ground_near_them() {
    let order = r#"{ time = 0, action = "move", group = "a", to = [25, 25], spacing = 20, facing = 0 }"#;
    let mut simulation = start([50, 50], "", r#"{ name = "a", count = 25, at = [15, 15] }"#, order);
    simulation.run(900).unwrap();
    assert!(positions(&simulation).iter().all(|at| at.distance(Vec2::splat(15.0)) > 5.0));
}

#[test]
fn a_unit_just_over_a_size_class_gets_out_from_under_a_wall() {
    let block = r#"{ time = 1, action = "block", rect = [9, 9, 3, 3] }"#;
    let mut simulation = start([30, 30], "", r#"{ name = "a", radius = 1.003, positions = [[10, 10]] }"#, block);
    simulation.run(240).unwrap();
    assert!(positions(&simulation)[0].distance(Vec2::splat(10.5)) > 2.4);
}
