use tercio_core::engine::{Approach, Command, Deployment, Engine, Event, Move, Setting, State, Task, UnitId, Units};
use tercio_core::formation::Shape;
use tercio_core::glam::Vec2;
use tercio_core::map::CellRect;

use crate::{field, spawn, wait};

/// Something of each kind, a second apart.
fn busy_commands() -> Vec<Command> {
    let numbers = |first, last| Units::Runs(vec![[first, last]]);
    vec![
        Command::Spawn { group: "foot".into(), count: 120, at: Vec2::new(15.0, 15.0) },
        Command::order(numbers(0, 79), Move::to(Vec2::new(60.0, 60.0)).formation(Shape::Wedge)),
        Command::order(numbers(80, 81), Task::Targets(vec![Vec2::new(70.0, 5.0), Vec2::new(5.0, 70.0)])),
        Command::Block { rect: CellRect::new(30, 10, 2, 40), lasts: Some(4.0) },
        Command::order(numbers(82, 99), Approach::to(UnitId(80))),
        Command::Disable(numbers(5, 9)),
        Command::Tune { units: numbers(100, 119), settings: vec![(Setting::Team, 2.0), (Setting::Radius, 0.6)] },
        Command::Place { unit: numbers(5, 5), to: Vec2::new(70.0, 20.0) },
        Command::Enable(numbers(5, 9)),
        Command::Enrol { units: numbers(0, 39), regiment: "van".into() },
        Command::deploy(numbers(0, 119), Deployment::to(Vec2::new(40.0, 60.0))),
        Command::Remove(numbers(20, 29)),
    ]
}

fn play(engine: &mut Engine, commands: &[Command]) {
    for command in commands {
        engine.apply(command.clone()).unwrap();
        wait(engine, 1);
    }
}

#[test]
fn an_army_goes_round_a_wall_and_says_when_it_is_there() {
    let mut engine = field(80);
    let units = spawn(&mut engine, "foot", 100, 15.0, 40.0);
    engine.apply(Command::Block { rect: CellRect::new(38, 20, 2, 40), lasts: None }).unwrap();
    engine.apply(Command::order(Units::All, Move::to(Vec2::new(65.0, 40.0)))).unwrap();
    wait(&mut engine, 45);
    assert!(engine.state().units().all(|unit| unit.has_arrived() && unit.body.position().x > 55.0));
    assert!(engine.take_events().contains(&Event::Arrived(units)));
}

#[test]
fn a_recording_plays_the_same_game_to_the_bit() {
    let mut played = field(80);
    played.set_recording(true);
    play(&mut played, &busy_commands());
    let mut replay = field(80);
    for (tick, command) in played.take_recording() {
        (replay.state().tick()..tick).for_each(|_| replay.tick());
        replay.apply(command).unwrap();
    }
    wait(&mut replay, 1);
    assert_eq!(replay.state().checksum(), played.state().checksum());
}

#[test]
fn bytes_from_any_moment_go_on_to_the_same_bits() {
    let commands = busy_commands();
    let mut whole = field(80);
    play(&mut whole, &commands);
    for stop in [2, 6, 11] {
        let mut first = field(80);
        play(&mut first, &commands[..stop]);
        let mut second = Engine::from(State::from_bytes(&first.state().to_bytes()).unwrap());
        play(&mut second, &commands[stop..]);
        assert_eq!(second.state().checksum(), whole.state().checksum(), "after {stop} commands");
    }
}

#[test]
fn a_refused_command_changes_nothing() {
    let mut engine = field(40);
    spawn(&mut engine, "foot", 9, 20.0, 20.0);
    let before = engine.state().checksum();
    let refused = [
        Command::order(Units::Groups(vec!["horse".into()]), Task::Stop),
        Command::order(Units::Regiments(vec!["van".into()]), Task::Stop),
        Command::order(Units::All, Move::to(Vec2::NAN)),
        Command::Place { unit: Units::All, to: Vec2::ONE },
        Command::Tune { units: Units::All, settings: vec![(Setting::Speed, 2.0), (Setting::Class, 3.0)] },
        Command::Enrol { units: Units::All, regiment: " ".into() },
    ];
    for command in refused {
        assert!(engine.apply(command.clone()).is_err(), "{command:?}");
        assert_eq!(engine.state().checksum(), before);
    }
}

#[test]
fn questions_see_each_write_at_once() {
    let mut engine = field(40);
    let unit = spawn(&mut engine, "foot", 1, 10.0, 10.0)[0];
    let find = |engine: &Engine, x, team| {
        engine.state().nearest_of_teams(Vec2::new(x, 10.0), 1.0, |own| own == team, |_| true)
    };
    assert_eq!(find(&engine, 10.0, 0), Some(unit));
    engine.apply(Command::Tune { units: Units::All, settings: vec![(Setting::Team, 2.0)] }).unwrap();
    assert_eq!([find(&engine, 10.0, 0), find(&engine, 10.0, 2)], [None, Some(unit)]);
    engine.apply(Command::Place { unit: Units::All, to: Vec2::new(30.0, 10.0) }).unwrap();
    assert_eq!([find(&engine, 10.0, 2), find(&engine, 30.0, 2)], [None, Some(unit)]);
    engine.apply(Command::Disable(Units::All)).unwrap();
    assert_eq!(find(&engine, 30.0, 2), None);
}

/// So many cruise, keep their neighbour lists and have their rows sorted.
#[test]
fn two_great_armies_that_meet_restore_to_the_same_bits() {
    let mut engine = field(220);
    let [west, east] = [("west", 70.0), ("east", 145.0)].map(|(name, x)| spawn(&mut engine, name, 2600, x, 110.0));
    engine.apply(Command::order(west, Move::to(Vec2::new(180.0, 110.0)))).unwrap();
    engine.apply(Command::order(east, Move::to(Vec2::new(40.0, 110.0)))).unwrap();
    wait(&mut engine, 3);
    assert!(engine.state().awake_count() > 5000);
    let mut copy = Engine::from(engine.state().clone());
    [&mut engine, &mut copy].into_iter().for_each(|engine| wait(engine, 2));
    assert_eq!(copy.state().checksum(), engine.state().checksum());
}
