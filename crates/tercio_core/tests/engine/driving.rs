//! Vehicles among walls and each other.

use std::sync::Arc;

use tercio_core::engine::{Approach, Command, Engine, Move, Setting, State, TICKS_PER_SECOND, UnitId};
use tercio_core::glam::{Vec2, vec2};
use tercio_core::map::{Class, Grid, Terrain};

use crate::{assert_all_rest_in_place, block, build, field, position, spawn, spawn_each, wait};

const TANK: [(Setting, f32); 3] = [(Setting::Radius, 1.2), (Setting::Speed, 5.0), (Setting::TurnRate, 90.0)];
const TRUCK: [(Setting, f32); 3] = [(Setting::Radius, 1.0), (Setting::Speed, 6.0), (Setting::TurningRadius, 4.0)];

/// Runs for some seconds, in which no unit may move sideways faster than it can be jostled. Returns how often each
/// changed between forward and reverse.
#[track_caller]
fn drive(engine: &mut Engine, units: &[UnitId], seconds: u32) -> Vec<usize> {
    let mut gears = vec![Vec::new(); units.len()];
    for _ in 0..seconds * TICKS_PER_SECOND {
        engine.tick();
        for (&unit, gears) in units.iter().zip(&mut gears) {
            let body = engine.state().unit(unit).unwrap().body;
            let (_, heading) = body.interpolated(0.5);
            assert!(heading.perp_dot(body.velocity()).abs() < 0.6, "{unit:?} slides as {body:?}");
            let speed = heading.dot(body.velocity());
            gears.extend((speed.abs() > 0.2).then_some(speed > 0.0));
        }
    }
    gears.iter().map(|gears| gears.windows(2).filter(|pair| pair[0] != pair[1]).count()).collect()
}

fn send(engine: &mut Engine, units: &[UnitId], to: Vec2) {
    engine.apply(Command::order(units.to_vec(), Move::to(to))).unwrap();
}

#[test]
fn vehicles_file_through_a_gate_and_park_beyond_it() {
    let toy = [(Setting::Radius, 0.2), (Setting::Speed, 8.0), (Setting::TurnRate, 90.0)];
    for (kind, count, y) in [(TANK, 2, 40.0), (TANK, 9, 40.0), (TRUCK, 9, 40.0), (toy, 4, 70.0)] {
        let mut engine = field(80);
        build(&mut engine, &[[38, 0, 3, 38], [38, 42, 3, 38]]);
        let units = spawn_each(&mut engine, "a", &kind, block(vec2(10.0, y - 4.0), 3, count, 3.6));
        send(&mut engine, &units, vec2(66.0, y));
        drive(&mut engine, &units, 45);
        assert_all_rest_in_place(&engine);
    }
}

#[test]
fn a_truck_backs_out_of_a_corner_in_a_few_moves() {
    let mut engine = field(40);
    let truck = spawn_each(&mut engine, "a", &TRUCK, [vec2(15.0, 15.0)]);
    send(&mut engine, &truck, vec2(1.0, 1.0));
    drive(&mut engine, &truck, 8);
    send(&mut engine, &truck, vec2(30.0, 28.0));
    assert!(drive(&mut engine, &truck, 14)[0] <= 2);
    assert_all_rest_in_place(&engine);
}

#[test]
fn a_parked_block_lets_one_out_and_parks_again() {
    for kind in [TANK, TRUCK] {
        let mut engine = field(70);
        let units = spawn_each(&mut engine, "a", &kind, block(vec2(30.0, 30.0), 3, 9, 3.0 * kind[0].1));
        wait(&mut engine, 1);
        send(&mut engine, &units[4..5], vec2(60.0, 40.0));
        drive(&mut engine, &units, 30);
        assert_all_rest_in_place(&engine);
    }
}

#[test]
fn one_that_is_parked_in_a_gate_makes_way_unless_it_does_not_yield() {
    for yields in [1.0, 0.0] {
        let mut engine = field(50);
        build(&mut engine, &[[24, 0, 3, 22], [24, 27, 3, 23]]);
        let settings = [&TRUCK[..], &[(Setting::Yields, yields)]].concat();
        let parked = spawn_each(&mut engine, "parked", &settings, [vec2(25.5, 24.5)]);
        let tank = spawn_each(&mut engine, "tank", &TANK, [vec2(8.0, 24.5)]);
        wait(&mut engine, 1);
        send(&mut engine, &tank, vec2(42.0, 24.5));
        drive(&mut engine, &[tank[0], parked[0]], 30);
        assert_eq!(position(&engine, tank[0]).x > 41.0, yields == 1.0);
        assert!(position(&engine, parked[0]).distance(vec2(25.5, 24.5)) < 0.15);
    }
}

#[test]
fn an_escort_lets_its_leader_through() {
    let mut engine = field(70);
    let leader = spawn(&mut engine, "leader", 1, 50.0, 35.0);
    let guards = spawn_each(&mut engine, "guards", &TANK, block(vec2(30.0, 30.0), 2, 6, 3.6));
    engine.apply(Command::order(guards.clone(), Approach::to(leader[0]).within(3.2))).unwrap();
    drive(&mut engine, &guards, 15);
    assert_eq!(position(&engine, leader[0]), vec2(50.0, 35.0));
    send(&mut engine, &leader, vec2(10.0, 35.0));
    drive(&mut engine, &guards, 35);
    assert!(position(&engine, leader[0]).distance(vec2(10.0, 35.0)) < 0.15);
}

#[test]
fn a_flyer_with_a_turning_circle_never_flies_backwards() {
    for goal in [vec2(30.0, 31.0), vec2(31.5, 30.0), vec2(30.0, 45.0), vec2(30.0, 0.0)] {
        let walls = Grid::new(60, 60).unwrap();
        let mut terrain = Terrain::flat(&walls);
        let air = terrain.add_class(Class::new("air").flying()).unwrap();
        let mut engine = Engine::from(State::new(Arc::new(walls), Arc::new(terrain), 1, Vec::new()).unwrap());
        let settings = [&TRUCK[..], &[(Setting::Class, air.into())]].concat();
        let hawk = spawn_each(&mut engine, "hawk", &settings, [vec2(30.0, 30.0)]);
        for to in [goal, vec2(20.0, 20.0)] {
            send(&mut engine, &hawk, to);
            for _ in 0..15 * TICKS_PER_SECOND {
                engine.tick();
                let body = engine.state().unit(hawk[0]).unwrap().body;
                assert!(body.velocity().dot(body.heading()) > -1e-3, "for {to} it flies as {body:?}");
            }
            assert_all_rest_in_place(&engine);
        }
    }
}
