//! Approaching in numbers, teams, and armies of several regiments and sizes.

use bevy::prelude::*;
use tercio::scenario::{Scenario, Simulation};

use crate::files::reopened;
use crate::run::{assert_at_rest, centre, film, least_gap, positions, span, start, text};

fn gaps(simulation: &Simulation) -> Vec<f32> {
    let all = positions(simulation);
    all[1..].iter().map(|position| position.distance(all[0]) - 0.8).collect()
}

#[test]
fn attackers_surround_a_target_alike_under_one_order_or_one_each_and_fill_the_places_of_the_dead() {
    let groups =
        r#"{ name = "lord", positions = [[30, 20]], team = 2 }, { name = "mob", count = 20, at = [10, 20], team = 1 }"#;
    let approach = |who: String| format!(r#"{{ time = 0, action = "approach", units = [{who}], target = 0 }},"#);
    for events in [approach("\"1-20\"".into()), (1..=20).map(|unit| approach(unit.to_string())).collect()] {
        let mut simulation = start([50, 40], "", groups, &events);
        simulation.run(30 * 20).unwrap();
        let in_range = |gaps: Vec<f32>| (1..).zip(gaps).filter(|(_, gap)| *gap < 0.25).map(|(unit, _)| unit).collect();
        let ring: Vec<u32> = in_range(gaps(&simulation));
        assert!(ring.len() >= 6 && gaps(&simulation).iter().all(|&gap| gap < 4.0), "{:?}", gaps(&simulation));
        assert_eq!(positions(&simulation)[0], vec2(30.0, 20.0));
        assert_at_rest(&mut simulation);
        simulation
            .send(tercio::sim::Command::Remove(ring.into_iter().map(tercio::sim::UnitId).collect::<Vec<_>>().into()));
        simulation.run(30 * 10).unwrap();
        // Units that come one by one, from all sides, may leave gaps too narrow for a sixth.
        assert!(in_range(gaps(&simulation)).len() >= 5);
    }
}

#[test]
fn archers_spread_on_an_arc_at_any_range_and_head_count() {
    for (count, range) in [(10, 8.0), (60, 12.0), (300, 30.0)] {
        let groups = format!(
            r#"{{ name = "lord", positions = [[80, 40]] }}, {{ name = "bows", count = {count}, at = [15, 40] }}"#
        );
        let order = format!(r#"{{ time = 0, action = "approach", group = "bows", target = 0, within = {range} }}"#);
        let mut simulation = start([100, 80], "", &groups, &order);
        simulation.run(30 * 28).unwrap();
        assert!(gaps(&simulation).iter().all(|gap| (0.55 * range..=range).contains(gap)), "{:?}", gaps(&simulation));
        let size = span(&positions(&simulation)[1..]);
        assert!(size.y > 1.5 * size.x, "{count} span {size}");
        assert_at_rest(&mut simulation);
    }
}

#[test]
fn a_line_is_not_moved_by_any_weight_of_enemies_but_parts_for_friends() {
    let line: String = (0..7).map(|file| format!("[30, {}],", 12.43 + 0.857 * file as f32)).collect();
    for (team, radius, yields) in [(1, 0.4, true), (1, 1.0, false), (2, 0.4, true), (0, 0.4, true)] {
        let groups = format!(
            r#"{{ name = "line", positions = [{line}], team = 2 }},
            {{ name = "host", count = 30, at = [12, 15], team = {team}, radius = {radius}, yields = {yields} }}"#
        );
        let order = r#"{ time = 0, action = "drive", group = "host", direction = [1, 0] }"#;
        let order = if team == 1 { order } else { r#"{ time = 0, action = "move", group = "host", to = [52, 15] }"# };
        let frames = film(&mut start([60, 30], "[22, 0, 16, 12], [22, 18, 16, 12]", &groups, order), 30);
        let through = frames[900][7..].iter().filter(|position| position.x > 31.0).count();
        let is_unmoved = frames.iter().all(|frame| frame[..7] == frames[0][..7]);
        assert_eq!((through, is_unmoved), if team == 1 { (0, true) } else { (30, false) }, "team {team}");
    }
}

#[test]
fn enemies_that_a_line_shuts_out_come_to_rest_and_go_on_when_it_leaves() {
    let line: String = (0..11).map(|file| format!("[30, {}],", 10.5 + 0.9 * file as f32)).collect();
    for count in [20, 53, 90] {
        let groups = format!(
            r#"{{ name = "line", positions = [{line}], team = 2 }},
            {{ name = "host", count = {count}, at = [10, 15], team = 1 }}"#
        );
        let events = r#"{ time = 0, action = "move", group = "host", to = [55, 15] },
            { time = 40, action = "move", group = "line", to = [55, 42] }"#;
        let mut simulation = start([70, 50], "[20, 0, 24, 10], [20, 20, 24, 30]", &groups, events);
        simulation.run(30 * 30).unwrap();
        crate::run::assert_at_rest_with_some_cut_off(&mut simulation, count);
        assert!(positions(&simulation)[11..].iter().all(|position| position.x < 30.0), "{count}");
        simulation.run(30 * 45).unwrap();
        assert!(centre(&positions(&simulation)[11..]).distance(vec2(55.0, 15.0)) < 0.5, "{count}");
    }
}

#[test]
fn a_kept_array_turns_with_its_facing_and_keeps_its_shape_when_ordered_again_in_a_gate() {
    let groups = r#"{ name = "left", count = 16, at = [15, 20] }, { name = "right", count = 16, at = [35, 20] }"#;
    let order = |time, to| {
        format!(
            r#"{{ time = {time}, action = "move", group = ["left", "right"], formation = "keep", to = {to}, facing = 90 }},"#
        )
    };
    let mut simulation =
        start([90, 70], "[50, 0, 2, 30], [50, 33, 2, 37]", groups, &(order(0, "[70, 45]") + &order(8, "[75, 25]")));
    simulation.run(30 * 45).unwrap();
    let ending = positions(&simulation);
    for (regiment, middle) in ending.chunks(16).zip([vec2(75.0, 15.0), vec2(75.0, 35.0)]) {
        assert!(centre(regiment).distance(middle) < 0.05 && span(regiment).distance(Vec2::splat(3.6)) < 0.05);
    }
}

#[test]
fn ranks_stand_in_order_and_packed_sizes_take_only_their_own_room_in_any_shape() {
    let groups = r#"{ name = "carts", count = 5, at = [30, 30], radius = 1.2, rank = 1 }, { name = "foot", count = 100, at = [12, 30] }"#;
    for (shape, widest) in [("square", 17.0), ("wedge", 31.0), ("circle", 19.0)] {
        let order = format!(
            r#"{{ time = 0, action = "move", group = ["carts", "foot"], to = [90, 30], facing = 90, formation = "{shape}", pack = true }}"#
        );
        let mut simulation = start([120, 60], "", groups, &order);
        simulation.run(30 * 45).unwrap();
        let ending = positions(&simulation);
        let rearmost = ending[5..].iter().map(|position| position.x).fold(f32::MAX, f32::min);
        assert!(ending[..5].iter().all(|cart| cart.x <= rearmost + 0.01), "{shape}");
        assert!(span(&ending).max_element() < widest && least_gap(&ending[..5]) > 3.5, "{shape}: {}", span(&ending));
        assert_at_rest(&mut simulation);
    }
}

#[test]
fn a_formation_that_leaves_gaps_does_not_stir_for_its_dead_even_in_a_snapshot() {
    let events = r#"{ time = 0, action = "move", group = "a", to = [30, 20], leave_gaps = true },
        { time = 12, action = "remove", units = [3, 40, "100-120"] }"#;
    let mut simulation = start([60, 40], "", r#"{ name = "a", count = 200, at = [15, 20] }"#, events);
    simulation.run(30 * 12).unwrap();
    let before = positions(&simulation);
    let stayed = |simulation: &mut Simulation| {
        simulation.run(30 * 5).unwrap();
        positions(simulation).iter().filter(|position| before.iter().any(|old| old.distance(**position) < 1e-3)).count()
    };
    assert_eq!(stayed(&mut simulation), 177);
    assert_eq!(stayed(&mut Simulation::new(&reopened(&Scenario::snapshot(simulation.world(), "gaps"))).unwrap()), 177);
}

#[test]
fn the_orders_of_a_game_read_back_the_same_and_bad_ones_are_refused_by_name() {
    let scenario = Scenario::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/saved/orders-1.toml")).unwrap();
    assert_eq!(reopened(&scenario), scenario);
    Simulation::new(&scenario).unwrap().run(scenario.ticks()).unwrap();
    for (keys, cause) in [
        ("target = 7", "unknown unit 7"),
        ("within = 1", "`target`, `to`, `rect` or `obstacle` is missing"),
        ("target = 0, to = [1, 1]", "`to` cannot go with `target`"),
        ("target = 0, within = -1", "`within` must be from 0 to 500"),
    ] {
        let event = format!(r#"{{ time = 0, action = "approach", group = "a", {keys} }}"#);
        let error =
            Scenario::parse(&text([20, 20], "", r#"{ name = "a", count = 2, at = [5, 5] }"#, &event), "").unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
