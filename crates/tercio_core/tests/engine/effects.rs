//! Freezing, slowing and throwing.

use tercio_core::engine::saves::Description;
use tercio_core::engine::{Activity, Command, Effect, Engine, Move, UnitId};
use tercio_core::glam::{Vec2, vec2};

use crate::{assert_all_rest_in_place, build, field, position, spawn, wait};

fn activity(engine: &Engine, unit: UnitId) -> Activity {
    engine.state().activity(engine.state().unit(unit).unwrap())
}

#[test]
fn a_frozen_leader_is_not_shoved_and_catches_up() {
    let mut engine = field(100);
    let squad = spawn(&mut engine, "a", 36, 12.0, 20.0);
    engine.apply(Command::order(squad.clone(), Move::to(vec2(80.0, 20.0)))).unwrap();
    wait(&mut engine, 2);
    let leader = *squad.iter().max_by(|a, b| position(&engine, **a).x.total_cmp(&position(&engine, **b).x)).unwrap();
    engine.apply(Command::freeze(vec![leader], 6.0)).unwrap();
    let at = position(&engine, leader);
    wait(&mut engine, 5);
    assert_eq!((position(&engine, leader), activity(&engine, leader)), (at, Activity::Frozen));
    assert!(squad.iter().all(|&unit| unit == leader || position(&engine, unit).x > at.x + 5.0));
    wait(&mut engine, 25);
    assert_all_rest_in_place(&engine);
}

#[test]
fn different_factors_multiply_and_the_same_one_only_lasts_longer() {
    for (factors, metres_a_second) in [(&[0.5, 0.5][..], 2.0), (&[0.5, 0.25], 0.5), (&[2.0], 8.0)] {
        let mut engine = field(200);
        let unit = spawn(&mut engine, "a", 1, 5.0, 5.0);
        engine.apply(Command::order(unit.clone(), Move::to(vec2(190.0, 5.0)))).unwrap();
        factors.iter().for_each(|&factor| _ = engine.apply(Command::scale_speed(unit.clone(), factor, 60.0)).unwrap());
        wait(&mut engine, 2);
        let speed = |engine: &Engine| engine.state().unit(unit[0]).unwrap().body.velocity().length();
        assert!((speed(&engine) - metres_a_second).abs() < 0.05, "{factors:?}: {}", speed(&engine));
        engine.apply(Command::Cure(unit.clone().into())).unwrap();
        wait(&mut engine, 2);
        assert!((speed(&engine) - 4.0).abs() < 0.05, "cured of {factors:?}: {}", speed(&engine));
    }
}

#[test]
fn no_throw_goes_through_a_thin_wall_or_off_the_map() {
    for speed in [5.0, 40.0, 199.0] {
        for way in [Vec2::X, vec2(0.8, 0.6), Vec2::NEG_Y] {
            let mut engine = field(30);
            build(&mut engine, &[[12, 0, 1, 30]]);
            let unit = spawn(&mut engine, "a", 1, 10.0, 3.0);
            engine.apply(Command::push(unit.clone(), way * speed, 1.0)).unwrap();
            wait(&mut engine, 3);
            let at = position(&engine, unit[0]);
            assert!(at.x < 11.65 && at.y > 0.35 && at.distance(vec2(10.0, 3.0)) > 1.0, "{way} at {speed}: {at}");
            assert_eq!(activity(&engine, unit[0]), Activity::Idle);
        }
    }
}

#[test]
fn an_effect_out_of_range_is_refused_by_name() {
    let mut engine = field(30);
    let unit = spawn(&mut engine, "a", 1, 10.0, 10.0);
    for (command, key) in [
        (Command::freeze(unit.clone(), 0.0), "`lasts`"),
        (Command::scale_speed(unit.clone(), -1.0, 1.0), "`factor`"),
        (Command::push(unit.clone(), Vec2::NAN, 1.0), "`velocity`"),
    ] {
        assert!(engine.apply(command).unwrap_err().to_string().contains(key));
    }
    assert_eq!(engine.state().effects_on(unit[0]).count(), 0);
}

#[test]
fn a_description_keeps_the_time_that_an_effect_has_left() {
    let mut engine = field(30);
    let unit = spawn(&mut engine, "a", 1, 10.0, 10.0);
    engine.apply(Command::freeze(unit.clone(), 5.0)).unwrap();
    wait(&mut engine, 2);
    let rebuilt = Description::of(engine.state()).rebuild();
    assert_eq!(rebuilt.effects_on(unit[0]).collect::<Vec<_>>(), [(Effect::Freeze, 90)]);
}
