//! A unit with a way to its place gets there, and one without comes to rest.

use tercio_core::engine::{Approach, Command, Engine, Event, Move, Setting, Task};
use tercio_core::glam::{Vec2, vec2};

use crate::{assert_all_rest_in_place, block, build, field, position, spawn, spawn_each, wait};

/// A river from west to east with a bridge 6 m wide.
fn river() -> Engine {
    let mut engine = field(90);
    build(&mut engine, &[[0, 35, 30, 10], [36, 35, 54, 10]]);
    engine
}

#[test]
fn the_regiment_that_is_bound_furthest_crosses_first() {
    let mut engine = river();
    let near = spawn(&mut engine, "near", 100, 33.0, 62.0);
    let far = spawn(&mut engine, "far", 64, 55.0, 64.0);
    engine.apply(Command::order(near.clone(), Move::to(vec2(36.0, 28.0)).facing(0.0))).unwrap();
    engine.apply(Command::order(far.clone(), Move::to(vec2(65.0, 26.0)).facing(0.0))).unwrap();
    for _ in 0..45 {
        wait(&mut engine, 1);
        let has_begun = near.iter().any(|&unit| position(&engine, unit).y < 35.0);
        assert!(!has_begun || far.iter().all(|&unit| position(&engine, unit).y < 45.0));
    }
    assert_all_rest_in_place(&engine);
}

#[test]
fn a_regiment_gets_through_one_that_stands_at_the_end_of_the_bridge() {
    let mut engine = river();
    spawn(&mut engine, "standing", 144, 33.0, 27.9);
    let marching = spawn(&mut engine, "marching", 64, 33.0, 60.0);
    wait(&mut engine, 1);
    engine.apply(Command::order(marching, Move::to(vec2(33.0, 8.0)))).unwrap();
    wait(&mut engine, 55);
    assert_all_rest_in_place(&engine);
    assert!(!engine.take_events().iter().any(|event| matches!(event, Event::Unreachable(_))));
}

#[test]
fn followers_do_not_push_their_target_even_if_they_yield_to_nobody() {
    for yields in [1.0, 0.0] {
        let mut engine = field(60);
        let lord = spawn(&mut engine, "lord", 1, 30.0, 30.0);
        let mob = spawn_each(&mut engine, "mob", &[(Setting::Yields, yields)], block(vec2(8.0, 26.0), 7, 49, 1.2));
        engine.apply(Command::order(mob, Approach::to(lord[0]))).unwrap();
        wait(&mut engine, 15);
        assert!(position(&engine, lord[0]).distance(vec2(30.0, 30.0)) < 0.05);
        engine.apply(Command::order(lord.clone(), Move::to(vec2(12.0, 30.0)))).unwrap();
        wait(&mut engine, 25);
        assert!(position(&engine, lord[0]).distance(vec2(12.0, 30.0)) < 0.5);
    }
}

#[track_caller]
fn assert_all_are_clear_of_walls(engine: &Engine) {
    for unit in engine.state().units() {
        let at = unit.body.position();
        assert!(engine.state().grid().is_clear(at, at, unit.settings.radius - 0.02), "{:?} is at {at}", unit.id);
    }
}

#[test]
fn holding_units_leave_a_new_building_past_those_who_hold_beside_it() {
    for west in 20..24 {
        let mut engine = field(50);
        let units = spawn(&mut engine, "a", 49, 23.0, 24.0);
        engine.apply(Command::order(units, Task::Hold)).unwrap();
        wait(&mut engine, 1);
        build(&mut engine, &[[west, 20, 14, 9], [30, 0, 4, 50]]);
        wait(&mut engine, 11);
        assert_all_are_clear_of_walls(&engine);
        assert_eq!(engine.state().awake_count(), 0, "for a wall from {west}");
    }
}

#[test]
fn a_unit_leaves_a_gap_that_is_too_narrow_for_it() {
    let mut engine = field(30);
    spawn_each(&mut engine, "wide", &[(Setting::Radius, 1.0)], [vec2(15.5, 15.5)]);
    wait(&mut engine, 1);
    build(&mut engine, &[[11, 11, 4, 9], [16, 11, 4, 9], [15, 11, 1, 4], [15, 16, 1, 4]]);
    wait(&mut engine, 8);
    assert_all_are_clear_of_walls(&engine);
}

#[test]
fn one_that_does_not_yield_crushes_nobody_into_a_corner() {
    let mut engine = field(20);
    let small = spawn_each(&mut engine, "small", &[], [Vec2::splat(0.5)]);
    let large = spawn_each(&mut engine, "large", &[(Setting::Radius, 0.9), (Setting::Yields, 0.0)], [Vec2::splat(9.0)]);
    engine.apply(Command::order(large.clone(), Task::Drive(Vec2::splat(-0.7)))).unwrap();
    wait(&mut engine, 6);
    engine.apply(Command::order(large.clone(), Task::Stop)).unwrap();
    wait(&mut engine, 15);
    assert!(position(&engine, small[0]).distance(position(&engine, large[0])) > 1.27);
}

#[test]
fn the_same_game_on_a_finer_grid_ends_alike() {
    for scale in [1.0, 4.0] {
        let mut engine = field(50 * scale as u32);
        let settings = [(Setting::Radius, 0.4), (Setting::Speed, 4.0), (Setting::NeighborDistance, 5.0)]
            .map(|(setting, value)| (setting, value * scale));
        let marching = spawn_each(&mut engine, "a", &settings, block(vec2(8.0, 24.0) * scale, 3, 9, 1.2 * scale));
        let idle = spawn_each(&mut engine, "idle", &settings, block(vec2(30.0, 23.0) * scale, 4, 16, 1.2 * scale));
        engine.apply(Command::order(marching, Move::to(vec2(31.8, 24.8) * scale))).unwrap();
        for _ in 0..10 {
            wait(&mut engine, 1);
            assert!(position(&engine, idle[5]).distance(vec2(31.2, 24.2) * scale) < 0.1);
        }
        assert_all_rest_in_place(&engine);
    }
}
