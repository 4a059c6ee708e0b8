//! Links, gates, alliances and bridges.

use tercio_core::engine::saves::Description;
use tercio_core::engine::{Approach, Command, Engine, Event, Link, LinkNews, Move, ObstacleId, Setting, State, UnitId};
use tercio_core::glam::{Vec2, vec2};
use tercio_core::map::{CellRect, Class, Grid, Heights, Terrain};

use crate::{assert_all_rest_in_place, block, build, field, position, spawn, spawn_each, wait};

const EAST: Vec2 = vec2(50.0, 30.0);

/// A wall at x = 30 cuts the field in two.
fn divided() -> Engine {
    let mut engine = field(60);
    build(&mut engine, &[[30, 0, 2, 60]]);
    engine
}

fn ladder(y: f32) -> Link {
    Link::new(vec2(28.5, y), vec2(33.5, y), 2.0).named(format!("at {y}")).every(0.5)
}

fn can_cross(engine: &Engine, unit: UnitId, from: Vec2, to: Vec2) -> bool {
    engine.state().can_reach(engine.state().unit(unit).unwrap(), from, to)
}

fn count_east(engine: &Engine) -> usize {
    engine.state().units().filter(|unit| unit.body.position().x > 32.0).count()
}

#[test]
fn those_who_are_cut_off_go_on_when_a_link_comes() {
    for (radius, speed) in [(0.2, 2.0), (0.4, 4.0), (1.2, 8.0)] {
        let mut engine = divided();
        let settings = [(Setting::Radius, radius), (Setting::Speed, speed)];
        let squad = spawn_each(&mut engine, "a", &settings, block(vec2(10.0, 25.0), 3, 9, 3.0 * radius));
        engine.apply(Command::order(squad.clone(), Move::to(EAST))).unwrap();
        wait(&mut engine, 20);
        assert!(count_east(&engine) == 0 && !can_cross(&engine, squad[0], vec2(10.0, 30.0), EAST));
        engine.apply(Command::Link(ladder(20.0).one_way())).unwrap();
        wait(&mut engine, 45);
        assert!(can_cross(&engine, squad[0], vec2(10.0, 30.0), EAST));
        assert!(!can_cross(&engine, squad[0], EAST, vec2(10.0, 30.0)));
        assert_eq!(count_east(&engine), 9, "radius {radius}");
        assert_all_rest_in_place(&engine);
    }
}

#[test]
fn two_squads_pass_each_other_on_one_ladder() {
    let mut engine = divided();
    engine.apply(Command::Link(ladder(30.0))).unwrap();
    let [west, east] = [("a", 15.0), ("b", 45.0)].map(|(group, x)| spawn(&mut engine, group, 25, x, 30.0));
    engine.apply(Command::order(west.clone(), Move::to(EAST))).unwrap();
    engine.apply(Command::order(east, Move::to(vec2(10.0, 30.0)))).unwrap();
    wait(&mut engine, 70);
    assert_all_rest_in_place(&engine);
    assert!(count_east(&engine) == 25 && west.iter().all(|&unit| position(&engine, unit).x > 40.0));
}

#[test]
fn an_approach_takes_two_links_in_turn() {
    let mut engine = divided();
    build(&mut engine, &[[42, 0, 2, 60]]);
    engine.apply(Command::Link(ladder(10.0))).unwrap();
    engine.apply(Command::Link(Link::new(vec2(40.0, 50.0), vec2(46.0, 50.0), 0.0).named("portal"))).unwrap();
    let hunter = spawn(&mut engine, "a", 1, 10.0, 30.0);
    let prey = spawn(&mut engine, "b", 1, EAST.x, EAST.y);
    engine.apply(Command::order(hunter.clone(), Approach::to(prey[0]))).unwrap();
    wait(&mut engine, 35);
    assert!(position(&engine, hunter[0]).distance(EAST) < 1.2, "{}", position(&engine, hunter[0]));
}

#[test]
fn one_who_is_on_a_link_finishes_though_it_is_removed_and_the_game_is_described() {
    let mut engine = divided();
    engine.apply(Command::Link(ladder(30.0))).unwrap();
    let unit = spawn(&mut engine, "a", 1, 26.0, 30.0);
    engine.apply(Command::order(unit.clone(), Move::to(EAST))).unwrap();
    wait(&mut engine, 1);
    assert!(engine.state().ride_of(unit[0]).is_some());
    engine.apply(Command::Unlink("at 30".into())).unwrap();
    let mut events = engine.take_events();
    engine = Description::of(engine.state()).rebuild().into();
    wait(&mut engine, 10);
    events.extend(engine.take_events());
    let news: Vec<LinkNews> = events
        .iter()
        .filter_map(|event| if let Event::OnLink(.., news) = event { Some(*news) } else { None })
        .collect();
    let [LinkNews::Entered, along @ .., LinkNews::Along(1.0), LinkNews::Left] = &news[..] else { panic!("{news:?}") };
    assert_eq!(along.len(), 59);
    assert!(position(&engine, unit[0]).distance(EAST) < 0.2);
}

#[test]
fn a_gate_lets_allies_through_only_while_they_are_allies() {
    let mut engine = divided();
    let cells = CellRect::new(30, 28, 2, 4);
    engine.apply(Command::Clear(cells)).unwrap();
    engine.apply(Command::Gate { id: ObstacleId(0), cells: vec![cells], open_to: vec![1] }).unwrap();
    let guests = spawn_each(&mut engine, "a", &[(Setting::Team, 3.0)], block(vec2(15.0, 28.0), 3, 9, 1.2));
    engine.apply(Command::Ally(vec![2, 3])).unwrap();
    engine.apply(Command::Ally(vec![1, 2])).unwrap();
    engine.apply(Command::order(guests.clone(), Move::to(EAST))).unwrap();
    wait(&mut engine, 15);
    assert_eq!(count_east(&engine), 0, "an ally's ally is no ally");
    engine.apply(Command::Ally(vec![1, 3])).unwrap();
    wait(&mut engine, 15);
    assert_eq!(count_east(&engine), 9);
    engine.apply(Command::Unally(vec![1, 3])).unwrap();
    engine.apply(Command::order(guests, Move::to(vec2(10.0, 30.0)))).unwrap();
    wait(&mut engine, 15);
    assert!(count_east(&engine) == 9 && engine.state().are_enemies(1, 3));
}

#[test]
fn a_boat_passes_under_a_crowded_bridge_and_stirs_nobody() {
    let grid = Grid::new(60, 60).unwrap();
    let river = Heights::from_fn(grid.size(), |at| if (24.0..36.0).contains(&at.y) { -4.0 } else { 0.0 }).unwrap();
    let mut terrain = Terrain::flat(&grid).with_heights(river).with_water_level(-2.5).unwrap();
    terrain.paint(CellRect::new(27, 22, 6, 16), "bridge").unwrap();
    let class = terrain.add_class(Class::new("boat").floating()).unwrap();
    let mut engine: Engine = State::new(grid.into(), terrain.into(), 0, Vec::new()).unwrap().into();
    let crowd = spawn_each(&mut engine, "a", &[], block(vec2(28.0, 24.0), 5, 60, 1.0));
    let settings = [(Setting::Class, class.into()), (Setting::Radius, 1.4)];
    let boat = spawn_each(&mut engine, "boat", &settings, [vec2(8.0, 30.0)]);
    wait(&mut engine, 3);
    let stood: Vec<Vec2> = crowd.iter().map(|&unit| position(&engine, unit)).collect();
    engine.apply(Command::order(boat.clone(), Move::to(EAST))).unwrap();
    wait(&mut engine, 13);
    assert!(position(&engine, boat[0]).distance(EAST) < 0.2, "{}", position(&engine, boat[0]));
    assert!(crowd.iter().map(|&unit| position(&engine, unit)).eq(stood));
    assert_eq!([0, class].map(|class| engine.state().terrain().height_for(class, Vec2::splat(30.0))), [0.0, -2.5]);
}

#[test]
fn a_tank_drives_round_a_house_to_a_link() {
    for (radius, turning_radius) in [(0.6, 1.5), (1.3, 3.0), (2.0, 5.0)] {
        let mut engine = divided();
        build(&mut engine, &[[12, 24, 8, 12]]);
        engine.apply(Command::Link(Link::new(vec2(26.0, 30.0), vec2(36.0, 30.0), 1.0).named("ferry"))).unwrap();
        let settings = [(Setting::Radius, radius), (Setting::TurnRate, 90.0), (Setting::TurningRadius, turning_radius)];
        let tank = spawn_each(&mut engine, "tank", &settings, [vec2(8.0, 30.0)]);
        engine.apply(Command::order(tank.clone(), Move::to(EAST))).unwrap();
        wait(&mut engine, 60);
        assert!(position(&engine, tank[0]).distance(EAST) < 0.5, "radius {radius}: {}", position(&engine, tank[0]));
    }
}

#[test]
fn tanks_pass_both_ways_through_a_portal() {
    let mut engine = divided();
    engine.apply(Command::Link(Link::new(vec2(24.0, 30.0), vec2(38.0, 30.0), 0.0).named("portal"))).unwrap();
    let settings = [(Setting::Radius, 1.3), (Setting::TurnRate, 90.0), (Setting::TurningRadius, 3.0)];
    let west = spawn_each(&mut engine, "a", &settings, block(vec2(5.0, 10.0), 3, 9, 4.0));
    let east = spawn_each(&mut engine, "b", &settings, block(vec2(46.0, 10.0), 3, 9, 4.0));
    engine.apply(Command::order(west.clone(), Move::to(vec2(50.0, 48.0)))).unwrap();
    engine.apply(Command::order(east, Move::to(vec2(10.0, 48.0)))).unwrap();
    wait(&mut engine, 120);
    assert!(count_east(&engine) == 9 && west.iter().all(|&unit| position(&engine, unit).x > 40.0));
}

#[test]
fn climbers_who_find_no_room_at_the_top_come_down_again() {
    let mut engine = divided();
    engine.apply(Command::Link(ladder(30.0))).unwrap();
    let climbers = spawn_each(&mut engine, "a", &[(Setting::Team, 1.0)], block(vec2(25.0, 29.0), 1, 3, 1.0));
    engine.apply(Command::order(climbers.clone(), Move::to(EAST))).unwrap();
    wait(&mut engine, 2);
    spawn_each(&mut engine, "b", &[(Setting::Team, 2.0)], block(vec2(32.5, 27.0), 5, 40, 0.85));
    wait(&mut engine, 2);
    assert!(climbers.iter().any(|&unit| engine.state().ride_of(unit).is_some()));
    engine.apply(Command::order(climbers.clone(), Move::to(vec2(10.0, 30.0)))).unwrap();
    wait(&mut engine, 20);
    assert!(climbers.iter().all(|&unit| position(&engine, unit).x < 13.0));
}
