//! Exact saves, checkpoints and rollback.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};
use tercio::prelude::*;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{self, Checkpoint, Clock, UnitId};

use crate::run::{Dice, positions, start};
use crate::soak::{command, game};

#[derive(Component, Debug, PartialEq)]
struct Rank(u32);

struct Session;

impl Config for Session {
    /// The seed of what the player does in a tick.
    type Input = u64;
    type InputPredictor = PredictRepeatLast;
    type State = Checkpoint;
    type Address = ();
}

fn entity_of(world: &mut World, number: u32) -> Option<Entity> {
    let mut units = world.query::<(Entity, &UnitId, Has<Disabled>)>();
    units.iter(world).find(|(_, id, _)| id.0 == number).map(|(entity, ..)| entity)
}

/// Now and then a command, or something done to an entity directly.
fn act(world: &mut World, seed: u64, yard: Vec2) {
    let mut dice = Dice(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let chosen = entity_of(world, dice.below(60));
    match (dice.below(40), chosen) {
        (0..=3, _) => world.resource_mut::<CommandQueue>().send(command(&mut dice, yard, false)),
        (4, _) => _ = world.spawn((Unit::default(), Transform::from_translation(dice.point(60.0).extend(0.0).xzy()))),
        (5, Some(entity)) => _ = world.despawn(entity),
        (6, Some(entity)) => _ = world.entity_mut(entity).insert(Disabled),
        (7..=12, Some(entity)) => _ = world.entity_mut(entity).remove::<Disabled>(),
        (13, Some(entity)) => {
            let later = world.resource::<Clock>().tick() + 5;
            world.resource_mut::<CommandQueue>().send_at(later, UnitCommand::order(entity, UnitMove::to(yard)));
        }
        _ => {}
    }
}

#[test]
fn rolling_back_seven_ticks_in_every_frame_changes_no_bit() {
    for seed in 0..3 {
        let (mut simulation, yard) = game(&mut Dice(seed));
        let (mut straight, _) = game(&mut Dice(seed));
        let world = simulation.world_mut();
        let mut session = SessionBuilder::<Session>::new()
            .with_num_players(1)
            .unwrap()
            .with_check_distance(7)
            .start_synctest_session()
            .unwrap();
        let mut loads = 0;
        for frame in 0..500 {
            session.add_local_input(0, 1000 * seed + frame).unwrap();
            for request in session.advance_frame().expect("no mismatch") {
                match request {
                    GgrsRequest::SaveGameState { cell, frame } => {
                        cell.save(frame, Some(Checkpoint::capture(world)), Some(sim::checksum(world).into()));
                    }
                    GgrsRequest::LoadGameState { cell, .. } => {
                        cell.load().unwrap().restore(world);
                        loads += 1;
                    }
                    GgrsRequest::AdvanceFrame { inputs } => {
                        act(world, inputs[0].0, yard);
                        sim::run_tick(world);
                    }
                }
            }
            act(straight.world_mut(), 1000 * seed + frame, yard);
            sim::run_tick(straight.world_mut());
        }
        assert!(loads > 480, "{loads} rollbacks");
        assert_eq!(sim::checksum(world), sim::checksum(straight.world()));
    }
}

#[test]
fn a_state_that_is_written_and_read_at_any_tick_goes_on_alike() {
    for seed in 10..14 {
        let (mut straight, yard) = game(&mut Dice(seed));
        let mut reopened = start([1, 1], "", "", "");
        Checkpoint::capture(straight.world_mut()).restore(reopened.world_mut());
        for tick in 0..600 {
            if tick % 23 == 0 {
                let bytes = Checkpoint::capture(reopened.world_mut()).to_bytes();
                reopened = start([1, 1], "", "", "");
                Checkpoint::from_bytes(&bytes).unwrap().restore(reopened.world_mut());
            }
            for world in [straight.world_mut(), reopened.world_mut()] {
                act(world, 1000 * seed + tick, yard);
                sim::run_tick(world);
            }
            assert_eq!(sim::checksum(straight.world()), sim::checksum(reopened.world()), "seed {seed}, tick {tick}");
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

fn written(simulation: &mut Simulation) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    Scenario::exact_save(simulation.world_mut(), "save").save(file.path()).unwrap();
    std::fs::read_to_string(file.path()).unwrap()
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
fn a_save_whose_state_cannot_be_used_opens_as_a_snapshot_with_the_same_numbers_and_says_why() {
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
        assert!(save.restore(simulation.world_mut()).unwrap_err().to_string().contains(cause));
        simulation.run(450).unwrap();
        assert_eq!(simulation.bodies().map(|(id, _)| id.0).collect::<Vec<_>>(), [0, 1, 2, 3, 5, 6, 7, 8]);
        assert!(positions(&simulation)[7].distance(Vec2::new(35.0, 3.0)) < 0.01);
        assert_eq!(simulation.summary().arrived, 8);
    }
}

#[test]
fn a_released_exact_save_opens_and_plays_out() {
    let mut simulation = Simulation::new(&Scenario::open("tests/saved/exact-save-1.toml").unwrap()).unwrap();
    simulation.run(900).unwrap();
    assert_eq!(simulation.summary().arrived, 8);
    assert!(positions(&simulation)[7].distance(Vec2::new(35.0, 3.0)) < 0.01);
}

/// If a hash differs and the change was meant, store the new one. If a checksum differs alone, a field of the state
/// has changed, and `LAYOUT` in `sim/checkpoint.rs` must be raised.
#[test]
fn three_scenes_end_in_their_stored_hashes() {
    let found = ["siege", "plaza", "corridor"].map(|demo| {
        let mut simulation = Simulation::new(&Scenario::open(demo).unwrap()).unwrap();
        simulation.run(600).unwrap();
        format!("{demo} {} {:016x}", simulation.summary().hash, sim::checksum(simulation.world()))
    });
    assert_eq!(found.join("\n"), include_str!("../hashes.txt").replace('\r', "").trim());
}
