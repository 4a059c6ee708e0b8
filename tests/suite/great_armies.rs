//! What only thousands of units set off: neighbour lists that last, cruising, and layouts that take several ticks.

use bevy::prelude::*;
use tercio::crowd::SimdLevel;
use tercio::map::CellRect;
use tercio::prelude::*;
use tercio::scenario::Simulation;
use tercio::sim::{self, Checkpoint, Command, Setting, UnitId};

use crate::run::{assert_at_rest, centre, positions, span, start};

/// Two armies of 1,100 that march through each other, and through 200 who stand between them.
fn crossing(radius: f32, speed: f32) -> Simulation {
    let offset = 56.0 * radius + 8.0;
    let group = |name: &str, count: u32, x: f32| {
        format!("{{ name = '{name}', count = {count}, at = [{x}, 80], radius = {radius}, speed = {speed} }},")
    };
    let order = |name: &str, x: f32| format!("{{ time = 0, action = 'move', group = '{name}', to = [{x}, 80] }},");
    let groups = group("idle", 200, 120.0) + &group("a", 1100, 120.0 - offset) + &group("b", 1100, 120.0 + offset);
    start([240, 160], "", &groups, &(order("a", 120.0 + offset) + &order("b", 120.0 - offset)))
}

/// The least distance between two of some points, if it is under `reach`.
fn least_gap_within(mut points: Vec<Vec2>, reach: f32) -> f32 {
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    let near = |(index, a): (usize, &Vec2)| {
        let others = points[index + 1..].iter().take_while(|b| b.x - a.x < reach);
        others.map(|b| a.distance(*b)).fold(reach, f32::min)
    };
    points.iter().enumerate().map(near).fold(reach, f32::min)
}

/// Runs a tick, and also in a `twin` that starts from the saved bytes.
#[track_caller]
fn assert_resumes(simulation: &mut Simulation, twin: &mut Simulation) {
    let bytes = Checkpoint::capture(simulation.world_mut()).to_bytes();
    Checkpoint::from_bytes(&bytes).unwrap().restore(twin.world_mut());
    simulation.tick().unwrap();
    twin.tick().unwrap();
    assert_eq!(sim::checksum(twin.world()), sim::checksum(simulation.world()), "tick {}", simulation.ticks());
}

#[test]
fn crossing_armies_keep_apart_at_any_size_and_speed() {
    // Armies that meet at 9 m/s each do overlap for a moment. How deeply depends on the smallest change to the scene.
    let cases = [(0.4, 4.0, 1.6), (0.4, 9.0, 1.25), (0.15, 2.0, 1.6), (0.15, 4.0, 1.6), (0.9, 8.0, 1.6)];
    for (radius, speed, least_radii) in cases {
        let mut simulation = crossing(radius, speed);
        let mut least = f32::MAX;
        for _ in 0..300 {
            simulation.tick().unwrap();
            least = least.min(least_gap_within(positions(&simulation), 3.0 * radius));
        }
        assert!((least_radii..2.1).contains(&(least / radius)), "{least} m apart at radius {radius}, speed {speed}");
    }
}

#[test]
fn a_large_crowd_resumes_to_the_bit_in_every_tick_whatever_happens_to_its_members() {
    let mut simulation = crossing(0.4, 4.0).with_threads(1).unwrap();
    simulation.run(60).unwrap();
    let empty = |level| start([240, 160], "", "", "").with_simd(level).with_threads(3).unwrap();
    let mut twins: Vec<Simulation> = SimdLevel::available().into_iter().map(empty).collect();
    let some = |first: u32| (first..first + 30).map(UnitId).collect::<Vec<_>>();
    let tune = |first, setting, value| Command::Tune { units: some(first).into(), settings: vec![(setting, value)] };
    let commands = [
        Command::Remove(some(500).into()),
        Command::Teleport { unit: vec![UnitId(700)].into(), to: vec2(150.0, 80.0) },
        Command::Spawn { group: "late".into(), count: 5, at: vec2(120.0, 60.0) },
        Command::order(some(0), UnitMove::to(vec2(120.0, 20.0))),
        Command::order(some(900), Task::Hold),
        tune(1400, Setting::MaxNeighbors, 14.0),
        tune(1500, Setting::Radius, 0.7),
        // These land on marchers, and leave a door that the rest queue at.
        Command::Block { rect: CellRect::new(110, 40, 1, 39), lasts: None },
        Command::Block { rect: CellRect::new(110, 81, 1, 39), lasts: None },
    ];
    for command in commands {
        simulation.send(command);
        for _ in 0..6 {
            twins.rotate_left(1);
            assert_resumes(&mut simulation, &mut twins[0]);
        }
    }
}

#[test]
fn a_unit_that_is_put_down_in_a_large_crowd_is_felt_in_the_next_tick() {
    // Each age that the lists can have.
    for ticks in 12..16 {
        let mut simulation = crossing(0.4, 4.0);
        simulation.run(ticks).unwrap();
        let on_another = positions(&simulation)[2000] + vec2(0.0, 0.3);
        simulation.send(Command::Teleport { unit: vec![UnitId(300)].into(), to: on_another });
        simulation.tick().unwrap();
        let after = positions(&simulation);
        assert!((after[300].y - after[2000].y).abs() > 0.4, "after {ticks} ticks: {} {}", after[300], after[2000]);
    }
}

/// An army of 2,500 that marches east for 60 m.
fn marching(speed: f32) -> Simulation {
    let group = format!("{{ name = 'a', count = 2500, at = [50, 50], speed = {speed} }}");
    start([180, 100], "", &group, "{ time = 0, action = 'move', group = 'a', to = [110, 50], facing = 0 }")
}

#[test]
fn a_unit_of_a_large_army_obeys_in_the_very_next_tick() {
    let velocity = |simulation: &Simulation| simulation.bodies().next().unwrap().1.velocity();
    // Each tick of a stride.
    for ticks in 60..63 {
        let mut simulation = marching(4.0);
        simulation.run(ticks).unwrap();
        let before = velocity(&simulation);
        let aside = positions(&simulation)[0] - vec2(0.0, 10.0);
        simulation.send(Command::order(vec![UnitId(0)], Task::Targets(vec![aside])));
        simulation.tick().unwrap();
        let after = velocity(&simulation);
        assert!(before.x > 3.5 && after.y < before.y - 0.1, "after {ticks} ticks: {before} {after}");
    }
}

#[test]
fn a_large_army_brakes_in_time_and_stands_still_at_any_speed() {
    for speed in [2.0, 4.0, 12.0] {
        let mut simulation = marching(speed);
        let front = |simulation: &Simulation| positions(simulation).iter().map(|at| at.x).fold(0.0, f32::max);
        let mut farthest = 0.0;
        for _ in 0..(30.0 * (60.0 / speed + 8.0)) as u32 {
            simulation.tick().unwrap();
            farthest = front(&simulation).max(farthest);
        }
        assert_at_rest(&mut simulation);
        assert!(farthest < front(&simulation) + 0.2, "{farthest} at speed {speed}");
    }
}

fn great_army(keys: &str) -> Simulation {
    let order = format!("{{ time = 0, action = 'move', group = 'a', to = [400, 150], formation = 'circle' {keys} }}");
    start([600, 300], "", "{ name = 'a', count = 20500, at = [100, 150] }", &order)
}

fn goals(simulation: &mut Simulation) -> Vec<Vec2> {
    let ask = |units: UnitQuery, all: Query<Entity, With<UnitId>>| {
        all.iter().filter_map(|unit| units.goal(unit)).collect::<Vec<_>>()
    };
    simulation.world_mut().run_system_cached(ask).unwrap()
}

#[test]
fn a_great_army_has_not_arrived_while_its_shape_is_drawn_and_resumes_at_each_step() {
    let mut simulation = great_army("");
    let mut twin = start([600, 300], "", "", "");
    simulation.tick().unwrap();
    for _ in 0..5 {
        assert_eq!(simulation.summary().arrived, 0);
        assert_resumes(&mut simulation, &mut twin);
    }
    let goals = goals(&mut simulation);
    assert!(centre(&goals).distance(vec2(400.0, 150.0)) < 1.0 && span(&goals).min_element() > 180.0);
}

#[test]
fn a_great_army_that_loses_units_in_every_tick_still_sets_out() {
    for keys in ["", ", leave_gaps = true"] {
        let mut simulation = great_army(keys);
        for number in 0..4 {
            simulation.tick().unwrap();
            simulation.send(Command::Remove(vec![UnitId(number)].into()));
        }
        assert!(centre(&goals(&mut simulation)).distance(vec2(400.0, 150.0)) < 1.0, "{keys}");
    }
}

#[test]
fn a_great_army_that_gets_another_order_in_every_tick_still_gets_places() {
    let mut simulation = great_army("");
    simulation.tick().unwrap();
    let mut ticks_with_places = 0;
    for bearing in [10.0, 20.0, 30.0, 40.0] {
        simulation.send(Command::order(sim::Units::All, UnitMove::to(vec2(400.0, 150.0)).facing(bearing)));
        simulation.tick().unwrap();
        ticks_with_places += u32::from(centre(&goals(&mut simulation)).distance(vec2(400.0, 150.0)) < 1.0);
    }
    assert!(ticks_with_places >= 2, "{ticks_with_places}");
}
