//! Formations that meet standing units: round them in the open, and through them in a street.

use bevy::prelude::*;
use tercio::scenario::Simulation;

use crate::run::{assert_at_rest, centre, positions, span, start};

/// A block of `idle` units at (100, 60), and behind them in the list a squad that is sent from one side to the other.
fn meet(idle: u32, squad: u32, radius: f32, walls: &str) -> Simulation {
    let groups = format!(
        "{{ name = 'idle', count = {idle}, at = [100, 60] }},
         {{ name = 'squad', count = {squad}, at = [35, 60], radius = {radius} }}"
    );
    start([220, 120], walls, &groups, "{ time = 2, action = 'move', group = 'squad', to = [170, 60] }")
}

/// Runs for some seconds, and tells how many metres the first `idle` units walk on average.
fn mean_walk(simulation: &mut Simulation, idle: u32, seconds: u32) -> f32 {
    let mut metres = 0.0;
    for _ in 0..seconds {
        let before = positions(simulation);
        simulation.run(30).unwrap();
        let steps = before.iter().zip(positions(simulation)).take(idle as usize);
        metres += steps.map(|(from, to)| from.distance(to)).sum::<f32>();
    }
    metres / idle as f32
}

#[test]
fn a_formation_of_any_size_goes_round_a_standing_block_in_the_open() {
    for (idle, squad, radius) in [(100, 60, 0.4), (400, 9, 0.8), (400, 60, 0.8), (400, 300, 0.4)] {
        let mut simulation = meet(idle, squad, radius, "");
        let walked = mean_walk(&mut simulation, idle, 55);
        assert!(walked < 0.5, "{idle} units walk {walked} m each for {squad} of radius {radius}");
        assert_at_rest(&mut simulation);
    }
}

#[test]
fn an_army_does_not_swerve_for_a_handful_beside_its_road() {
    let groups = "{ name = 'idle', count = 9, at = [110, 70] }, { name = 'army', count = 1600, at = [35, 60] }";
    let mut simulation = start([220, 120], "", groups, "{ time = 0, action = 'move', group = 'army', to = [185, 60] }");
    let width = span(&positions(&simulation)[9..]).y;
    for _ in 0..40 {
        simulation.run(30).unwrap();
        let army = &positions(&simulation)[9..];
        let furthest = army.iter().map(|at| (at.y - 60.0).abs()).fold(0.0, f32::max);
        assert!(furthest < width / 2.0 + 3.0, "{furthest} m from the road");
    }
}

#[test]
fn a_block_that_fills_a_street_has_all_its_places_again_once_a_column_is_through() {
    for (idle, half_width, squad, radius) in [(25, 5, 60, 0.4), (100, 8, 300, 0.4), (100, 8, 9, 0.8)] {
        let walls = format!("[80, 0, 40, {0}], [80, {1}, 40, {0}]", 60 - half_width, 60 + half_width);
        let mut simulation = meet(idle, squad, radius, &walls);
        let places = positions(&simulation)[..idle as usize].to_vec();
        simulation.run(90 * 30).unwrap();
        let units = positions(&simulation);
        let is_empty = |place: &&Vec2| units.iter().all(|unit| unit.distance(**place) > 0.15);
        assert_eq!(places.iter().filter(is_empty).count(), 0, "{squad} of radius {radius} through {idle}");
        assert_at_rest(&mut simulation);
    }
}

#[test]
fn a_formation_that_is_sent_onto_a_block_stops_short_of_it_whatever_its_last_rank() {
    for count in [44, 49, 53, 57] {
        let groups =
            format!("{{ name = 'idle', count = 64, at = [32, 20] }}, {{ name = 'a', count = {count}, at = [10, 20] }}");
        let mut simulation = start([60, 40], "", &groups, "{ time = 0, action = 'move', group = 'a', to = [32, 20] }");
        let walked = mean_walk(&mut simulation, 64, 15);
        let end = centre(&positions(&simulation)[64..]);
        assert!(end.x < 33.0 && walked < 0.2, "{count} end at {end}, and the block walks {walked} m each");
        assert_at_rest(&mut simulation);
    }
}
