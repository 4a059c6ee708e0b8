//! Units that a game steers, and tells to stand.

use tercio_core::engine::{Activity, Command, Engine, Move, State, Task, UnitId};
use tercio_core::glam::{Vec2, vec2};

use crate::{assert_all_rest_in_place, build, field, position, spawn, wait};

/// One that was bound for (50, 10), and has stood facing south for a while.
fn halted() -> (Engine, UnitId) {
    let mut engine = field(60);
    let unit = spawn(&mut engine, "a", 1, 10.0, 10.0)[0];
    engine.apply(Command::order(vec![unit], Move::to(vec2(50.0, 10.0)))).unwrap();
    wait(&mut engine, 1);
    engine.steer(unit, Vec2::ZERO, Vec2::Y);
    wait(&mut engine, 3);
    (engine, unit)
}

#[test]
fn one_told_to_stand_sleeps_without_arriving_and_goes_on_when_released() {
    let (mut engine, unit) = halted();
    let state = engine.state();
    assert_eq!(state.awake_count(), 0);
    assert_eq!(state.activity(state.unit(unit).unwrap()), Activity::Moving);
    engine.release(unit);
    wait(&mut engine, 15);
    assert!(position(&engine, unit).distance(vec2(50.0, 10.0)) < 0.1);
}

#[test]
fn it_wakes_to_turn_to_walk_and_for_a_new_order() {
    let (mut engine, unit) = halted();
    let stood = position(&engine, unit);
    engine.steer(unit, Vec2::ZERO, Vec2::NEG_X);
    wait(&mut engine, 2);
    assert!(engine.state().unit(unit).unwrap().body.heading().dot(Vec2::NEG_X) > 0.999);
    engine.steer(unit, Vec2::NEG_X, Vec2::NEG_X);
    wait(&mut engine, 1);
    assert!(position(&engine, unit).x < stood.x - 3.0);

    let (mut engine, unit) = halted();
    engine.apply(Command::order(vec![unit], Task::Stop)).unwrap();
    wait(&mut engine, 2);
    assert_all_rest_in_place(&engine);
}

#[test]
fn a_friend_gets_past_it() {
    let (mut engine, unit) = halted();
    let stood = position(&engine, unit);
    let friend = spawn(&mut engine, "b", 1, stood.x + 0.3, 20.0)[0];
    engine.apply(Command::order(vec![friend], Move::to(vec2(stood.x + 0.3, 3.0)))).unwrap();
    wait(&mut engine, 8);
    assert!(position(&engine, friend).distance(vec2(stood.x + 0.3, 3.0)) < 0.1);
    assert!(position(&engine, unit).distance(stood) < 1.0);
}

#[test]
fn it_leaves_a_wall_that_lands_on_it() {
    let (mut engine, unit) = halted();
    build(&mut engine, &[[10, 7, 8, 6]]);
    wait(&mut engine, 3);
    assert!(!engine.state().grid().is_solid_at(position(&engine, unit)));
}

#[test]
fn those_told_to_stand_in_the_queue_for_a_door_restore_to_the_same_bits() {
    let mut engine = field(80);
    build(&mut engine, &[[40, 0, 2, 24], [40, 27, 2, 53]]);
    let eastbound = spawn(&mut engine, "a", 30, 32.0, 25.0);
    let westbound = spawn(&mut engine, "b", 60, 48.0, 25.0);
    engine.apply(Command::order(westbound, Move::to(vec2(8.0, 25.0)))).unwrap();
    wait(&mut engine, 1);
    engine.apply(Command::order(eastbound.clone(), Move::to(vec2(70.0, 25.0)))).unwrap();
    wait(&mut engine, 1);
    eastbound.iter().for_each(|&unit| engine.steer(unit, Vec2::ZERO, Vec2::NEG_Y));
    for _ in 0..15 {
        let mut restored = Engine::from(State::from_bytes(&engine.state().to_bytes()).unwrap());
        wait(&mut engine, 1);
        wait(&mut restored, 1);
        assert!(restored.state().to_bytes() == engine.state().to_bytes());
    }
}
