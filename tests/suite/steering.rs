//! One test for each rule of steering.

use bevy::prelude::*;
use tercio::sim::{Battlefield, Unit};

use crate::run::{assert_at_rest, centre, film, least_gap, positions, start};

/// Groups `a` and `b` of `count` swap ends.
fn swap_ends(size: [u32; 2], walls: &str, count: u32, [a, b]: [&str; 2], extra: &str) -> tercio::scenario::Simulation {
    let groups =
        format!(r#"{{ name = "a", count = {count}, at = {a} {extra} }}, {{ name = "b", count = {count}, at = {b} }}"#);
    start(
        size,
        walls,
        &groups,
        &format!(
            r#"{{ time = 0, action = "move", group = "a", to = {b} }},
                {{ time = 0, action = "move", group = "b", to = {a} }}"#
        ),
    )
}

fn greatest_stray(frames: &[Vec<Vec2>], units: std::ops::Range<usize>) -> f32 {
    frames.iter().flat_map(|frame| units.clone().map(|unit| frame[unit].distance(frames[0][unit]))).fold(0.0, f32::max)
}

#[test]
fn strangers_who_meet_head_on_both_bear_right_smoothly() {
    let mut simulation = swap_ends([40, 20], "", 1, ["[10, 10]", "[30, 10]"], "");
    let (mut before, mut sides) = ((Vec2::ZERO, Vec2::NEG_Y), Vec2::ZERO);
    for _ in 0..240 {
        simulation.tick().unwrap();
        let bodies: Vec<_> = simulation.bodies().map(|(_, body)| *body).collect();
        assert!(
            bodies[0].velocity().distance(before.0) <= 10.0 / 30.0 + 0.01
                && bodies[0].heading().angle_to(before.1).abs() < 0.25
        );
        before = (bodies[0].velocity(), bodies[0].heading());
        sides += Vec2::new(bodies[0].position().y, bodies[1].position().y) - 10.0;
    }
    assert!(sides.x > 0.0 && sides.y < 0.0);
    assert_at_rest(&mut simulation);
}

#[test]
fn two_companies_form_lanes_in_a_corridor_and_neither_is_pushed_back() {
    let mut simulation = swap_ends([90, 30], "[30, 0, 30, 12], [30, 18, 30, 12]", 100, ["[14, 15]", "[76, 15]"], "");
    let frames = film(&mut simulation, 44);
    assert_at_rest(&mut simulation);
    let mut to_the_south = Vec::new();
    for (now, later) in frames.iter().zip(&frames[30..]) {
        assert!(
            centre(&later[..100]).x > centre(&now[..100]).x - 0.1
                && centre(&later[100..]).x < centre(&now[100..]).x + 0.1
        );
        for a in now[..100].iter().filter(|at| (35.0..55.0).contains(&at.x)) {
            to_the_south.extend(now[100..].iter().filter(|b| (a.x - b.x).abs() < 0.5).map(|b| a.y > b.y));
        }
    }
    // The crush at the mouth can leave a unit or two in the other lane.
    let astray = to_the_south.iter().filter(|&&keeps_right| !keeps_right).count();
    assert!(astray * 50 < to_the_south.len(), "{astray} of {} pairs abreast pass on the left", to_the_south.len());
}

#[test]
fn squads_take_turns_in_a_passage_one_unit_wide() {
    let mut simulation = swap_ends([40, 21], "[16, 0, 8, 10], [16, 11, 8, 10]", 9, ["[7, 10.5]", "[33, 10.5]"], "");
    simulation.run(30 * 30).unwrap();
    assert_at_rest(&mut simulation);
}

#[test]
fn the_junior_backs_out_when_two_meet_inside_a_passage() {
    let order = r#"{ time = 0, action = "move", units = [0, 1], targets = [[35, 10.5], [5, 10.5]] }"#;
    let mut simulation = start(
        [40, 21],
        "[12, 0, 16, 10], [12, 11, 16, 10]",
        r#"{ name = "a", positions = [[14, 10.5], [26, 10.5]] }"#,
        order,
    );
    let frames = film(&mut simulation, 25);
    assert!(frames.iter().any(|frame| frame[1].x > 28.0) && frames[750][1].distance(Vec2::new(5.0, 10.5)) < 0.01);
}

#[test]
fn idle_units_step_aside_and_return() {
    let street: Vec<[f32; 2]> =
        (0..100u8).map(|i| [36.15 + 1.3 * f32::from(i / 10), 9.15 + 1.3 * f32::from(i % 10)]).collect();
    let groups =
        &format!(r#"{{ name = "idle", positions = {street:?} }}, {{ name = "squad", count = 36, at = [12, 15] }}"#);
    let mut simulation = start(
        [84, 30],
        "[28, 0, 28, 8], [28, 22, 28, 8]",
        groups,
        r#"{ time = 0, action = "move", group = "squad", to = [72, 15] }"#,
    );
    let frames = film(&mut simulation, 44);
    assert!(greatest_stray(&frames, 0..100) < 9.0, "carried {} m", greatest_stray(&frames, 0..100));
    assert!(centre(&frames[1320][..100]).distance(Vec2::new(42.0, 15.0)) < 0.02);
    assert_at_rest(&mut simulation);
}

#[test]
fn a_unit_gets_past_an_idle_one_pinned_to_a_wall() {
    let order = r#"{ time = 0, action = "move", units = [0], targets = [[25, 5.4]] }"#;
    let mut simulation = start(
        [30, 12],
        "[0, 0, 30, 5], [0, 7, 30, 5]",
        r#"{ name = "a", positions = [[5, 5.4]] }, { name = "b", positions = [[15, 5.4]] }"#,
        order,
    );
    assert!(greatest_stray(&film(&mut simulation, 10), 1..2) < 1.5);
    assert_at_rest(&mut simulation);
}

#[test]
fn opposing_units_round_a_corner_without_cutting_it() {
    let mut simulation = swap_ends([30, 30], "[0, 15, 15, 15]", 1, ["[5, 13]", "[17, 25]"], "");
    let frames = film(&mut simulation, 10);
    let grid = simulation.world().resource::<Battlefield>().grid();
    assert!(frames.iter().flatten().all(|&at| grid.is_clear(at, at, 0.399)));
    assert_at_rest(&mut simulation);
}

#[test]
fn holding_units_never_move_and_others_plan_round_them() {
    let groups = r#"{ name = "line", count = 9, at = [20, 15] }, { name = "a", count = 25, at = [6, 15] }"#;
    let mut simulation = start(
        [40, 30],
        "",
        groups,
        r#"{ time = 0, action = "hold", group = "line" }, { time = 0, action = "move", group = "a", to = [33, 15] }"#,
    );
    assert_eq!(greatest_stray(&film(&mut simulation, 15), 0..9), 0.0);
    assert_at_rest(&mut simulation);
}

#[test]
fn a_faster_cart_is_seen_from_further_away_and_keeps_its_course() {
    let [slow, fast] = [2, 6].map(|speed| {
        let groups = format!(
            r#"{{ name = "cart", positions = [[5, 10]], radius = 1.2, speed = {speed}, yields = false }},
            {{ name = "a", positions = [[30, 10.2]] }}"#
        );
        let frames = film(
            &mut start([50, 20], "", &groups, r#"{ time = 0, action = "move", group = "cart", targets = [[45, 10]] }"#),
            20,
        );
        assert!(frames.iter().all(|frame| (frame[0].y - 10.0).abs() < 0.01 && least_gap(frame) > 1.6));
        30.0 - frames.iter().find(|frame| frame[1] != frames[0][1]).unwrap()[0].x
    });
    assert!(slow > 4.0 && fast > slow + 4.0, "seen at {slow} and {fast} m");
}

#[test]
fn the_crowd_parts_along_a_carts_route_round_a_corner() {
    let groups = r#"{ name = "cart", positions = [[4, 18]], radius = 1.2, speed = 5, yields = false },
        { name = "a", positions = [[22.2, 24]] }"#;
    let frames = film(
        &mut start(
            [40, 50],
            "[0, 20, 20, 30], [26, 20, 14, 30]",
            groups,
            r#"{ time = 0, action = "move", group = "cart", to = [22, 45] }"#,
        ),
        15,
    );
    assert!(
        frames.iter().find(|frame| frame[1] != frames[0][1]).unwrap()[0].x < 20.0,
        "it waits until the cart has turned"
    );
    assert!(frames.iter().all(|frame| least_gap(frame) > 1.55));
}

#[test]
fn units_get_out_from_under_a_new_wall() {
    let mut simulation = start(
        [30, 30],
        "",
        r#"{ name = "a", count = 25, at = [15, 15] }"#,
        r#"{ time = 1, action = "block", rect = [13, 13, 4, 4] }"#,
    );
    simulation.run(90).unwrap();
    let grid = simulation.world().resource::<Battlefield>().grid();
    assert!(positions(&simulation).iter().all(|&at| grid.is_clear(at, at, 0.39)));
}

#[test]
fn a_unit_buried_deep_in_a_new_wall_gets_out() {
    let block = r#"{ time = 1, action = "block", rect = [10, 10, 180, 180] }"#;
    let mut simulation = start([200, 200], "", r#"{ name = "a", positions = [[100, 100]], speed = 10 }"#, block);
    simulation.run(20 * 30).unwrap();
    assert_at_rest(&mut simulation);
    assert!((positions(&simulation)[0] - 100.0).abs().max_element() > 90.39);
}

#[test]
fn priority_shifts_the_avoiding_and_personal_space_widens_it() {
    let pass = |extra: &str| {
        let groups =
            format!(r#"{{ name = "a", positions = [[5, 15]] {extra} }}, {{ name = "b", positions = [[15, 5]] }}"#);
        let frames = film(
            &mut start(
                [30, 30],
                "",
                &groups,
                r#"{ time = 0, action = "move", units = [0, 1], targets = [[25, 15], [15.1, 25]] }"#,
            ),
            6,
        );
        (
            frames.iter().map(|frame| (frame[0].y - 15.0).abs()).fold(0.0, f32::max),
            frames.iter().map(|frame| least_gap(frame)).fold(9.0, f32::min),
        )
    };
    assert!(pass(", priority = 5").0 < 0.7 * pass("").0);
    assert!(pass(", personal_space = 0.6").1 > pass("").1 + 0.3);
}

#[test]
fn a_background_crowd_that_solves_every_third_tick_still_arrives() {
    let [every, third] = ["", ", interval = 3"].map(|extra| {
        let mut simulation = swap_ends([50, 30], "", 16, ["[10, 15]", "[40, 15]"], extra);
        let frames = film(&mut simulation, 20);
        assert!(frames.iter().all(|frame| least_gap(frame) > 0.7));
        assert_at_rest(&mut simulation);
        frames
    });
    assert_ne!(every, third);
}

#[test]
fn variation_is_seeded_and_within_its_share() {
    let radii = || {
        let simulation = start([30, 30], "", r#"{ name = "a", count = 50, at = [15, 15], variation = 0.25 }"#, "");
        simulation
            .world()
            .try_query::<&Unit>()
            .unwrap()
            .iter(simulation.world())
            .map(|unit| unit.radius)
            .collect::<Vec<_>>()
    };
    assert_eq!(radii(), radii());
    assert!(
        radii().iter().all(|radius| (0.3..=0.5).contains(radius))
            && radii().iter().any(|radius| (radius - 0.4).abs() > 0.08)
    );
}
