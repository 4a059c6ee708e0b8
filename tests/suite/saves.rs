//! A save opens whole: as it was written, after an edit, without its exact state, and from an earlier release.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;
use tercio::battle::{ATTACK, Arms, Battle, BattlePlugin};
use tercio::prelude::*;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{self, Checkpoint, Clock, Group, UnitId};

use crate::host::Host;
use crate::rollback::entity_of;
use crate::run::{Dice, centre, positions, start, text};
use crate::soak;

#[derive(Component, Debug, PartialEq)]
struct Rank(u32);

fn text_of(scenario: &Scenario) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    scenario.save(file.path()).unwrap();
    std::fs::read_to_string(file.path()).unwrap()
}

fn written(simulation: &mut Simulation) -> String {
    text_of(&Scenario::exact_save(simulation.world_mut(), "save"))
}

fn opened(text: &str) -> Simulation {
    Simulation::new(&Scenario::parse(text, "").unwrap()).unwrap()
}

#[track_caller]
fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "the save has no `{from}`");
    text.replacen(from, to, 1)
}

fn numbers(simulation: &Simulation) -> Vec<u32> {
    simulation.bodies().map(|(id, _)| id.0).collect()
}

/// Any command, for units that are named in any way.
fn any_command(dice: &mut Dice, yard: Vec2) -> UnitCommand {
    let at = dice.point(70.0) - 5.0;
    let rect = CellRect::new(at.x as i32, at.y as i32, 1 + dice.below(9) as i32, 1 + dice.below(9) as i32);
    let ids: Vec<UnitId> = (0..3).map(|_| UnitId(dice.below(90))).collect();
    let units = match dice.below(5) {
        0 => Units::All,
        1 => Units::Newest("a".into(), 3),
        2 => Units::Groups(vec!["b".into(), "c".into()]),
        _ => ids.clone().into(),
    };
    let word = || Picture::from_text("Hi", None).unwrap();
    match dice.below(24) {
        0 => UnitCommand::order(units, UnitMove::to(at).leaving_gaps().tagged(ATTACK)),
        1 => UnitCommand::queued(units, UnitMove::to(at).formation(Formation::Keep)),
        2 => {
            let mut plan = UnitMove::to(at).formation(word());
            plan.tint = true;
            UnitCommand::order(units, plan)
        }
        3 => UnitCommand::order(units, Approach::to(ids[0]).within(2.0).tagged(dice.below(3))),
        4 => UnitCommand::order(units, Approach::to(rect)),
        5 => UnitCommand::queued(ids, Task::Targets(vec![at, yard, at + 3.0])),
        6 => UnitCommand::order(units, Task::Drive(at / 70.0)),
        7 => UnitCommand::face(units, at),
        8 => UnitCommand::Tune { units, settings: vec![(Setting::Team, dice.below(3) as f32), (Setting::Speed, 2.5)] },
        9 => UnitCommand::Paint { rect, kind: ["Road", "mud", "\"lava\"\n"][dice.below(3) as usize].into() },
        10 => UnitCommand::Unpaint(rect),
        11 => UnitCommand::Raise { at, radius: 6.0, by: 0.7 },
        12 => UnitCommand::Smooth { at, radius: 4.0 },
        13 => UnitCommand::AddGroup(Group::new(format!("new {}", dice.below(3)), Unit::default().with_team(2))),
        14 => UnitCommand::SpawnAt { group: format!("new {}", dice.below(5)), positions: vec![at, yard] },
        15 if dice.below(4) == 0 => UnitCommand::Remove(units),
        16 => UnitCommand::Teleport { unit: Units::Newest("b".into(), 1), to: at },
        _ => soak::command(dice, yard, false),
    }
}

/// Something that a game can do between two ticks.
fn do_anything(world: &mut World, dice: &mut Dice, yard: Vec2) {
    let chosen = entity_of(world, dice.below(60));
    let at = Transform::from_translation(dice.point(60.0).extend(0.0).xzy());
    let later = world.resource::<Clock>().tick() + dice.below(200);
    let arms = Arms { health: Some(3.0), damage: 1.0, reach: 9.0, morale: 0.5, ..default() };
    match (dice.below(14), chosen) {
        (0, Some(unit)) => _ = world.despawn(unit),
        (1, Some(unit)) => _ = world.entity_mut(unit).insert(Disabled),
        (2, _) => _ = world.spawn((Obstacle::Box(Vec2::new(3.0, 1.0)), at.with_rotation(Quat::from_rotation_y(0.4)))),
        (3 | 4, _) => _ = world.spawn((Unit::default().with_team(1 + dice.below(2) as u8), arms, at)),
        (5 | 6, _) => _ = world.resource_mut::<CommandQueue>().send_at(later, any_command(dice, yard)),
        _ => world.resource_mut::<CommandQueue>().send(any_command(dice, yard)),
    }
}

#[test]
fn any_state_is_written_opens_and_describes_itself_the_same_again() {
    let seeds = std::env::var("SOAK_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut dice = Dice(seed);
        let (mut game, yard) = soak::game(&mut dice);
        for round in 0..8 {
            for _ in 0..8 {
                (0..dice.below(20)).for_each(|_| sim::run_tick(game.world_mut()));
                do_anything(game.world_mut(), &mut dice, yard);
            }
            let exact = Scenario::parse(&written(&mut game), "").unwrap();
            assert_eq!(exact.warning(), None, "seed {seed}, round {round}");
            let exact = Simulation::new(&exact).unwrap();
            assert_eq!(sim::checksum(exact.world()), sim::checksum(game.world()), "seed {seed}, round {round}");

            let description = text_of(&Scenario::snapshot(game.world(), "save"));
            let mut bytes = Checkpoint::capture(game.world_mut()).to_bytes();
            // The exact state is at the end.
            bytes.pop();
            let mut from_bytes = start([1, 1], "", "", "");
            Checkpoint::from_bytes(&bytes).unwrap().try_restore(from_bytes.world_mut()).unwrap();
            for mut again in [exact, opened(&description), from_bytes] {
                let described = text_of(&Scenario::snapshot(again.world(), "save"));
                let difference = described.lines().zip(description.lines()).find(|(a, b)| a != b);
                assert!(described == description, "seed {seed}, round {round}: {difference:?}");
                (0..3).for_each(|_| sim::run_tick(again.world_mut()));
            }
        }
    }
}

/// Nine units on their way through a door, of which number 4 has died.
fn marching_squad() -> Simulation {
    let events = r#"{ time = 0, action = "move", group = "a", to = [30, 10] }, { time = 0.5, action = "remove", units = [4] },
        { time = 9, action = "move", units = [8], to = [35, 3] }"#;
    let mut simulation =
        start([40, 20], "[20, 0, 1, 9], [20, 11, 1, 9]", r#"{ name = "a", count = 9, at = [6, 10] }"#, events);
    simulation.run(60).unwrap();
    simulation
}

#[test]
fn a_save_is_restored_onto_a_games_own_entities() {
    let mut simulation = marching_squad();
    let save = Scenario::parse(&written(&mut simulation), "").unwrap();
    let mut other = start([5, 5], "", "", "");
    let world = other.world_mut();
    let own = [4, 7].map(|number| world.spawn((Unit::default(), UnitId(number), Rank(number))).id());
    save.restore(world).unwrap();
    assert!(world.get_entity(own[0]).is_err(), "unit 4 is dead");
    assert_eq!(entity_of(world, 7), Some(own[1]));
    assert_eq!(world.get::<Rank>(own[1]), Some(&Rank(7)));
    assert_eq!(world.query::<&Body>().iter(world).count(), 8);
    [&mut simulation, &mut other].into_iter().for_each(|game| game.run(400).unwrap());
    assert_eq!(sim::checksum(other.world()), sim::checksum(simulation.world()));
    assert!(positions(&other)[7].distance(Vec2::new(35.0, 3.0)) < 0.01, "the rest of the script is played");
}

#[test]
fn a_save_whose_state_cannot_be_used_opens_with_the_same_clock_and_numbers_and_says_why() {
    let text = written(&mut marching_squad());
    let data = text.find("data = \"").unwrap() + 8;
    let spoilt = |at: usize| {
        [&text[..data + at], if text[data + at..].starts_with('B') { "C" } else { "B" }, &text[data + at + 1..]]
            .concat()
    };
    let cases = [
        (spoilt(0), "another release"),
        (spoilt(60), "damaged"),
        (text.replace("[20, 0, 1, 9]", "[20, 0, 1, 8]"), "edited"),
    ];
    for (text, cause) in cases {
        let save = Scenario::parse(&text, "").unwrap();
        assert!(save.warning().is_some_and(|warning| warning.contains(cause)), "{:?}", save.warning());
        let mut simulation = Simulation::new(&save).unwrap();
        save.restore(simulation.world_mut()).unwrap();
        assert_eq!(simulation.ticks(), 60);
        simulation.run(450).unwrap();
        assert_eq!(simulation.bodies().map(|(id, _)| id.0).collect::<Vec<_>>(), [0, 1, 2, 3, 5, 6, 7, 8]);
        assert!(positions(&simulation)[7].distance(Vec2::new(35.0, 3.0)) < 0.01);
        assert_eq!(simulation.summary().arrived, 8);
    }
}

#[test]
fn units_and_groups_can_be_added_to_a_save_and_taken_from_it() {
    let text = written(&mut marching_squad());
    let first = text.find("positions = [").map(|at| &text[at + 13..]).unwrap().split_inclusive("],").next().unwrap();
    let text = edited(&text, first, "[2, 2],");
    let mut simulation =
        opened(&edited(&text, "[[setup]]", "[[group]]\nname = 'b'\ncount = 2\nat = [5, 15]\n[[setup]]"));
    assert_eq!(numbers(&simulation), [1, 2, 3, 5, 6, 7, 8, 9, 10, 11]);
    simulation.run(450).unwrap();
    assert!(
        positions(&simulation)[6].distance(Vec2::new(35.0, 3.0)) < 0.01
            && positions(&simulation)[7] == Vec2::splat(2.0)
    );
    let twins = Scenario::parse(&edited(&text, "[2, 2],", "[2, 2, 5, 0],"), "").unwrap_err();
    assert!(twins.to_string().contains("two units have the number 5"), "{twins}");
}

#[test]
fn a_formation_that_has_arrived_stays_put_and_is_not_announced_again() {
    for shape in ["square", "wedge", "ring"] {
        let order = format!(r#"{{ time = 0, action = "move", group = "a", to = [40, 35], formation = "{shape}" }}"#);
        let mut simulation = start([70, 60], "", r#"{ name = "a", count = 90, at = [15, 20] }"#, &order);
        simulation.run(900).unwrap();
        let mut again = opened(&text_of(&Scenario::snapshot(simulation.world(), "save")));
        (0..150).for_each(|_| sim::run_tick(again.world_mut()));
        let moved = positions(&again).into_iter().zip(positions(&simulation)).map(|(a, b)| a.distance(b));
        assert!(moved.fold(0.0, f32::max) < 0.01, "{shape}");
        assert!(
            again.world().resource::<Messages<Arrived>>().is_empty()
                && again.world().resource::<Messages<UnitArrived>>().is_empty()
        );
    }
}

/// By 4 s a duellist has lost four points, and the levy has lost a man and runs.
fn skirmish() -> Simulation {
    let groups = r#"{ name = "a", positions = [[5, 5]], team = 1, health = 10, damage = 1, reach = 1 },
        { name = "b", positions = [[6, 5]], team = 2, health = 10 },
        { name = "gun", positions = [[30, 5]], team = 1, damage = 5, reload = 60, reach = 9 },
        { name = "levy", positions = [[35, 5], [45, 5]], team = 2, health = 1, morale = 0.5 }"#;
    let battle = "battle = { attacker = 1, defender = 2, seconds = 3 }";
    let mut simulation = opened(&(text([90, 20], "[80, 0, 1, 1]", groups, "") + battle));
    simulation.run(120).unwrap();
    simulation
}

#[track_caller]
fn assert_is_the_skirmish(simulation: &Simulation, health: f32) {
    let battle = simulation.world().resource::<Battle>();
    let found =
        (simulation.ticks(), battle.health(UnitId(1)), battle.is_running(UnitId(4)), battle.losses(2), battle.winner());
    assert_eq!(found, (120, Some(health), true, (3, 1), Some(2)));
}

#[test]
fn an_edited_battle_keeps_its_wounds_routs_and_winner_and_takes_the_edit() {
    for text in [written(&mut skirmish()), include_str!("../saved/skirmish-3.toml").replace('\r', "")] {
        assert_is_the_skirmish(&opened(&text), 6.0);
        assert_is_the_skirmish(&opened(&edited(&text, "[80, 0, 1, 1]", "[80, 0, 2, 1]")), 6.0);
        assert_is_the_skirmish(&opened(&edited(&text, "team = 2\nhealth = 10.0", "team = 2\nhealth = 20")), 12.0);
        let harder = opened(&edited(&text, "damage = 1.0", "damage = 6"));
        assert_eq!(harder.world().resource::<Battle>().arms(UnitId(0)).unwrap().damage, 6.0);
    }
}

#[test]
fn a_save_follows_what_is_there_and_not_what_has_come_and_gone() {
    let mut simulation = start([90, 90], "", r#"{ name = "a", positions = [[2, 2]], team = 1, health = 1 }"#, "");
    let size = written(&mut simulation).len();
    for _ in 0..20 {
        simulation.send(UnitCommand::Spawn { group: "a".into(), count: 1000, at: Vec2::splat(50.0) });
        simulation.tick().unwrap();
        simulation.send(UnitCommand::Remove(Units::Newest("a".into(), 1000)));
    }
    simulation.send(UnitCommand::SpawnAt { group: "a".into(), positions: vec![Vec2::splat(9.0)] });
    simulation.run(30).unwrap();
    let text = written(&mut simulation);
    assert!(text.len() < 2 * size, "{size} bytes have become {}", text.len());
    assert_eq!(numbers(&opened(&text)), [0, 20_001]);
}

#[test]
fn reshaping_a_large_land_costs_a_save_only_what_was_reshaped() {
    let mut simulation =
        opened("version = 1\nmap = { size = [1500, 1500], heights = 'valley', height_range = [0, 40] }");
    let size = written(&mut simulation).len();
    simulation.send(UnitCommand::Raise { at: Vec2::new(640.0, 700.0), radius: 5.0, by: 1.0 });
    let text = written(&mut simulation);
    assert!(text.len() < size + 50_000, "{size} bytes have become {}", text.len());
    let again = opened(&edited(&text, "walls = []", "walls = [[0, 0, 1, 1]]"));
    let [before, after] = [&simulation, &again].map(|game| game.world().resource::<Battlefield>().terrain());
    let points = CellRect::new(600, 660, 80, 80).cells().map(|cell| cell.as_vec2() + 0.3);
    assert_eq!(points.map(|at| (before.height_at(at) - after.height_at(at)).abs()).fold(0.0, f32::max), 0.0);
}

#[test]
fn survivors_take_their_own_targets_whenever_the_game_is_saved() {
    let groups = r#"{ name = "a", positions = [[10, 5], [10, 15], [10, 25], [10, 35]], team = 1, health = 1 },
        { name = "b", positions = [[11, 15]], team = 2, damage = 5, reach = 1 }"#;
    // One falls and the script removes another, so for a while there are as many units as targets.
    let events = r#"{ time = 4, action = "remove", units = [3] },
        { time = 5, action = "move", group = "a", targets = [[30, 5], [30, 15], [30, 25]] }"#;
    for saved_at in [None, Some(0), Some(60), Some(140)] {
        let mut simulation = start([40, 40], "", groups, events);
        if let Some(ticks) = saved_at {
            simulation.run(ticks).unwrap();
            simulation = opened(&written(&mut simulation));
        }
        simulation.run(450).unwrap();
        assert_eq!(positions(&simulation)[..2], [Vec2::new(30.0, 5.0), Vec2::new(30.0, 25.0)], "{saved_at:?}");
    }
}

/// A 2D game in pixels, with a passenger, a building and a stamped order.
fn harbour() -> Host {
    let field = Battlefield::new(Grid::new(40, 40).unwrap()).with_plane(Plane::XY).with_cell_size(16.0).centred();
    let mut host = Host::on(field.with_origin(Vec3::new(100.0, 0.0, 5.0)));
    let unit = Unit::default().with_radius(6.0).with_speed(64.0);
    let [walker, passenger] = [-60.0, 20.0].map(|x| host.world().spawn((unit, Transform::from_xyz(x, 80.0, 0.0))).id());
    host.world().spawn((Obstacle::Circle(30.0), Transform::from_xyz(200.0, -100.0, 0.0)));
    host.wait(1.0).world().entity_mut(passenger).insert(Disabled);
    host.world()
        .resource_mut::<CommandQueue>()
        .send_at(60, UnitCommand::order(walker, UnitMove::to(Vec2::new(0.0, 200.0))));
    host
}

#[track_caller]
fn assert_is_the_harbour(host: &mut Host) {
    let world = host.world();
    let mut units = world.query_filtered::<(&UnitId, &Body, Has<Disabled>), Allow<Disabled>>();
    let mut found: Vec<_> =
        units.iter(world).map(|(id, body, is_disabled)| (id.0, body.position(), is_disabled)).collect();
    found.sort_by_key(|unit| unit.0);
    assert_eq!(found, [(0, Vec2::new(-60.0, 80.0), false), (1, Vec2::new(20.0, 80.0), true)]);
    assert_eq!(world.query::<(&Obstacle, &Transform)>().single(world).unwrap().1.translation.x, 200.0);
    let walker = entity_of(world, 0).unwrap();
    assert!(host.wait(6.0).body(walker).position().distance(Vec2::new(0.0, 200.0)) < 0.1 && host.is_solid(26, 26));
}

#[test]
fn the_maps_place_disabled_units_buildings_and_waiting_commands_are_kept() {
    let text = text_of(&Scenario::exact_save(harbour().world(), "harbour"));
    for text in [
        &text,
        &edited(&text, "walls = []", "walls = [[0, 0, 1, 1]]"),
        &std::fs::read_to_string("tests/saved/harbour-5.toml").unwrap(),
    ] {
        let mut host = Host::with_walls(&[]);
        Scenario::parse(text, "").unwrap().start(host.world()).unwrap();
        assert_is_the_harbour(&mut host);
    }
    for bytes in
        [&Checkpoint::capture(harbour().world()).to_bytes()[..], &std::fs::read("tests/saved/harbour-5.bin").unwrap()]
    {
        let mut host = Host::with_walls(&[]);
        Checkpoint::from_bytes(bytes).unwrap().restore(host.world());
        assert_is_the_harbour(&mut host);
    }
}

#[test]
fn a_checkpoint_of_layout_3_opens_whole() {
    let mut host = Host::with_walls(&[]);
    host.app.add_plugins(BattlePlugin);
    Checkpoint::from_bytes(include_bytes!("../saved/checkpoint-3.bin")).unwrap().restore(host.world());
    assert_eq!(host.world().resource::<Clock>().tick(), 90);
    assert_eq!(host.world().resource::<Battle>().health(UnitId(1)), Some(7.0));
    assert_eq!(host.world().resource::<Battlefield>().terrain().kind_at(IVec2::new(3, 40)), "road");
    let solid = |host: &Host| [(30, 0), (50, 50), (45, 10)].map(|(x, y)| host.is_solid(x, y));
    assert_eq!(solid(&host), [true; 3], "a wall, a wall for a while, and a building");
    let world = host.wait(30.0).world();
    assert_eq!(world.query::<&Disabled>().iter(world).count(), 1);
    let squad: Vec<Vec2> =
        (3..12).map(|number| entity_of(host.world(), number).map(|unit| host.body(unit).position()).unwrap()).collect();
    assert!(centre(&squad).distance(Vec2::new(10.0, 50.0)) < 0.01, "the queued order and then the stamped one");
    assert_eq!(solid(&host), [true, false, true]);
}

#[test]
fn bytes_that_are_damaged_are_refused_or_open_the_same_game() {
    let whole = Checkpoint::capture(marching_squad().world_mut()).to_bytes();
    for length in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[length] ^= 4;
        for checkpoint in [&whole[..length], &flipped].map(Checkpoint::from_bytes) {
            assert!(checkpoint.ok().is_none_or(|checkpoint| checkpoint.tick() == 60));
        }
    }
}

#[test]
fn a_released_exact_save_opens_and_plays_out() {
    let mut simulation = Simulation::new(&Scenario::open("tests/saved/exact-save-1.toml").unwrap()).unwrap();
    simulation.run(900).unwrap();
    assert_eq!(simulation.summary().arrived, 8);
    assert!(positions(&simulation)[7].distance(Vec2::new(35.0, 3.0)) < 0.01);
}

#[test]
fn units_of_layout_3_keep_their_wounds_when_a_hand_adds_or_deletes_one_before_them() {
    let text = include_str!("../saved/skirmish-3.toml");
    for first_group in ["positions = []", "positions = [[5.0, 5.0], [70.0, 15.0]]"] {
        let simulation = opened(&edited(text, "positions = [[5.0, 5.0]]", first_group));
        let (_, wounded) = simulation.bodies().find(|&(id, _)| id == UnitId(1)).unwrap();
        assert_eq!(wounded.position(), Vec2::new(6.0, 5.0));
        assert_eq!(simulation.world().resource::<Battle>().health(UnitId(1)), Some(6.0));
    }
}
