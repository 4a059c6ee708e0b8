//! Many teams, orders and queues at once, which the engine serves together.

use tercio_core::engine::{Activity, Approach, Command, Engine, Move, Setting, State, Task, UnitId};
use tercio_core::glam::{Vec2, vec2};

use crate::{assert_all_rest_in_place, block, build, field, position, spawn, spawn_each, wait};

/// One unit of each of some teams, in a row along the south edge.
fn bystanders(engine: &mut Engine, teams: u8) {
    for team in 1..=teams {
        spawn_each(engine, "others", &[(Setting::Team, team.into())], [vec2(2.0 * f32::from(team), 98.0)]);
    }
}

#[test]
fn the_last_of_many_teams_goes_round_standing_enemies_as_the_first_does() {
    for teams_before in [0, 40] {
        let mut engine = field(100);
        bystanders(&mut engine, teams_before);
        let line = spawn_each(&mut engine, "line", &[(Setting::Team, 50.0)], block(vec2(40.0, 30.0), 1, 40, 0.85));
        let walker = spawn_each(&mut engine, "walker", &[(Setting::Team, 51.0)], [vec2(20.0, 47.0)]);
        wait(&mut engine, 3);
        engine.apply(Command::order(walker.clone(), Move::to(vec2(60.0, 47.0)))).unwrap();
        wait(&mut engine, 3);
        let mut resumed = Engine::from(State::from_bytes(&engine.state().to_bytes()).unwrap());
        wait(&mut engine, 22);
        wait(&mut resumed, 22);
        assert_all_rest_in_place(&engine);
        assert!(position(&engine, walker[0]).distance(vec2(60.0, 47.0)) < 0.2);
        assert!(line.iter().all(|&unit| position(&engine, unit).x == 40.0));
        assert_eq!(resumed.state().to_bytes(), engine.state().to_bytes());
    }
}

#[test]
fn a_gate_is_open_only_to_its_own_of_many_teams() {
    let mut engine = field(100);
    bystanders(&mut engine, 40);
    build(&mut engine, &[[50, 0, 2, 20], [50, 26, 2, 74]]);
    let walkers = [50.0, 51.0]
        .map(|team| spawn_each(&mut engine, "a", &[(Setting::Team, team)], [vec2(30.0, 20.0 * team - 980.0)])[0]);
    let cells = vec![tercio_core::map::CellRect::new(50, 20, 2, 6)];
    engine.apply(Command::Gate { id: tercio_core::engine::ObstacleId(1), cells, open_to: vec![51] }).unwrap();
    for (walker, y) in walkers.into_iter().zip([60.0, 40.0]) {
        engine.apply(Command::order(vec![walker], Move::to(vec2(70.0, y)))).unwrap();
    }
    wait(&mut engine, 25);
    assert!(position(&engine, walkers[0]).x < 50.0);
    assert!(position(&engine, walkers[1]).distance(vec2(70.0, 40.0)) < 0.2);
}

fn least_gap(engine: &Engine, units: &[UnitId]) -> f32 {
    let pairs = units.iter().enumerate().flat_map(|(index, a)| units[..index].iter().map(move |b| (*a, *b)));
    pairs.map(|(a, b)| position(engine, a).distance(position(engine, b)) - 0.8).fold(f32::MAX, f32::min)
}

#[test]
fn single_orders_for_one_point_stand_apart_round_it() {
    for count in [5, 60] {
        let mut engine = field(100);
        let units = spawn(&mut engine, "a", count, 20.0, 50.0);
        units
            .iter()
            .for_each(|&unit| _ = engine.apply(Command::order(vec![unit], Move::to(vec2(60.0, 50.0)))).unwrap());
        wait(&mut engine, 40);
        assert_all_rest_in_place(&engine);
        assert!(least_gap(&engine, &units) > -0.02);
        assert!(units.iter().all(|&unit| position(&engine, unit).distance(vec2(60.0, 50.0)) < (count as f32).sqrt()));
    }
}

#[test]
fn single_orders_for_one_target_fill_the_ground_in_range_of_it() {
    let mut engine = field(100);
    let target = spawn(&mut engine, "target", 1, 60.0, 50.0)[0];
    let units = spawn(&mut engine, "a", 40, 20.0, 50.0);
    units
        .iter()
        .for_each(|&unit| _ = engine.apply(Command::order(vec![unit], Approach::to(target).within(6.0))).unwrap());
    wait(&mut engine, 40);
    let state = engine.state();
    assert!(units.iter().all(|&unit| state.activity(state.unit(unit).unwrap()) == Activity::InRange));
    assert!(least_gap(&engine, &units) > -0.02);
}

#[test]
fn those_sent_far_behind_a_wall_stand_at_its_nearest_points() {
    let mut engine = field(400);
    build(&mut engine, &[[40, 0, 2, 400]]);
    let units = spawn(&mut engine, "a", 3, 30.0, 200.0);
    let targets = [vec2(390.0, 170.5), vec2(200.0, 200.5), vec2(45.0, 230.5)];
    engine.apply(Command::order(units.clone(), Task::Targets(targets.to_vec()))).unwrap();
    wait(&mut engine, 15);
    for (unit, Vec2 { y, .. }) in units.into_iter().zip(targets) {
        assert!(position(&engine, unit).distance(vec2(39.5, y)) < 1.1, "{}", position(&engine, unit));
    }
}

#[test]
fn a_new_order_empties_only_its_own_units_queues() {
    let mut engine = field(100);
    let units = spawn(&mut engine, "a", 40, 20.0, 50.0);
    let point = |unit: UnitId, x: f32| vec2(x, 2.0 * unit.0 as f32 + 5.0);
    engine.apply(Command::order(units.clone(), Move::to(vec2(40.0, 50.0)))).unwrap();
    for &unit in &units {
        engine.apply(Command::queued(vec![unit], Move::to(point(unit, 60.0)))).unwrap();
    }
    engine.apply(Command::queued(units.clone(), Move::to(vec2(80.0, 50.0)))).unwrap();
    for &unit in units.iter().step_by(2) {
        engine.apply(Command::order(vec![unit], Move::to(point(unit, 10.0)))).unwrap();
        engine.apply(Command::queued(vec![unit], Move::to(point(unit, 5.0)))).unwrap();
    }
    for &unit in &units {
        let stops: Vec<Vec2> = engine.state().queued_for(unit).filter_map(|task| Some(task.plan()?.to)).collect();
        let expected = if unit.0 % 2 == 0 { vec![point(unit, 5.0)] } else { vec![point(unit, 60.0), vec2(80.0, 50.0)] };
        assert_eq!(stops, expected);
    }
}

#[test]
fn soldiers_sent_to_the_point_of_a_giant_stand_as_close_as_they_would_without_it() {
    let mut engine = field(100);
    let giant = spawn_each(&mut engine, "giant", &[(Setting::Radius, 3.0)], [vec2(50.0, 80.0)]);
    let soldiers = spawn(&mut engine, "a", 30, 20.0, 50.0);
    for &unit in giant.iter().chain(&soldiers) {
        engine.apply(Command::order(vec![unit], Move::to(vec2(50.0, 50.0)))).unwrap();
    }
    wait(&mut engine, 40);
    assert!(soldiers.iter().all(|&unit| position(&engine, unit).distance(vec2(50.0, 50.0)) < 7.0));
}

#[test]
fn the_last_of_many_teams_confronts_those_who_hold_a_gap() {
    for teams_before in [0, 40] {
        let mut engine = field(100);
        bystanders(&mut engine, teams_before);
        build(&mut engine, &[[50, 0, 2, 10], [50, 16, 2, 31], [50, 53, 2, 47]]);
        let guards = spawn_each(&mut engine, "guards", &[(Setting::Team, 50.0)], block(vec2(51.0, 47.5), 1, 6, 1.0));
        let raiders = spawn_each(&mut engine, "raiders", &[(Setting::Team, 51.0)], block(vec2(10.0, 48.0), 4, 16, 1.2));
        engine.apply(Command::order(guards, Task::Hold)).unwrap();
        wait(&mut engine, 3);
        engine.apply(Command::order(raiders.clone(), Move::to(vec2(90.0, 50.0)))).unwrap();
        engine.confront(raiders[0]);
        wait(&mut engine, 7);
        assert!(raiders.iter().all(|&unit| position(&engine, unit).distance(vec2(40.0, 50.0)) < 10.0));
    }
}

#[test]
fn two_slowed_companies_keep_right_to_the_end_of_a_long_road() {
    let mut engine = field(400);
    let companies = [(20.0, 380.0), (380.0, 20.0)].map(|(from, to)| {
        let company = spawn(&mut engine, "a", 36, from, 200.0);
        engine.apply(Command::order(company.clone(), Move::to(vec2(to, 200.0)))).unwrap();
        engine.apply(Command::scale_speed(company.clone(), 0.99, 200.0)).unwrap();
        company
    });
    wait(&mut engine, 40);
    let [eastbound, westbound] = companies.map(|company| company.into_iter().map(|unit| position(&engine, unit).y));
    assert!(eastbound.fold(f32::MAX, f32::min) > westbound.fold(0.0, f32::max));
}
