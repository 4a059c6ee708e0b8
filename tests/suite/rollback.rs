//! Checkpoints and rollback.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};
use tercio::battle::{ATTACK, Arms, Battle, BattlePlugin, Fell, Struck};
use tercio::prelude::*;
use tercio::sim::{self, Checkpoint, Clock, GameRules, SavedStateApp, Spawned, Stage, Tick, UnitId, WallsChanged};

use crate::host::Host;
use crate::run::{Dice, start};
use crate::soak::{command, game};

struct Session;

impl Config for Session {
    /// The seed of what the player does in a tick.
    type Input = u64;
    type InputPredictor = PredictRepeatLast;
    type State = Checkpoint;
    type Address = ();
}

pub fn entity_of(world: &mut World, number: u32) -> Option<Entity> {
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

/// The tick at which each reader heard each kind of message, and how many.
#[derive(Resource, Default, PartialEq, Debug, serde::Serialize, serde::Deserialize)]
struct Heard(Vec<(u32, u8, [usize; 5])>);

type Readers<'w, 's> = (
    MessageReader<'w, 's, UnitArrived>,
    MessageReader<'w, 's, Spawned>,
    MessageReader<'w, 's, WallsChanged>,
    MessageReader<'w, 's, Struck>,
    MessageReader<'w, 's, Fell>,
);

fn listen<const READER: u8>(mut readers: Readers, clock: Res<Clock>, mut heard: ResMut<Heard>) {
    let (arrived, spawned, walls, struck, fell) = &mut readers;
    let counts = [
        arrived.read().count(),
        spawned.read().count(),
        walls.read().count(),
        struck.read().count(),
        fell.read().count(),
    ];
    heard.0.extend((counts != [0; 5]).then_some((clock.tick(), READER, counts)));
}

/// Soldiers come with arms of their own and by their groups, and houses are raised, moved, shut and razed.
fn run_the_siege(
    clock: Res<Clock>,
    query: UnitQuery,
    houses: Query<(Entity, &Transform), With<Obstacle>>,
    mut queue: ResMut<CommandQueue>,
    mut commands: Commands,
) {
    let house_at = |x: f32| houses.iter().find(|(_, at)| at.translation.x == x).map(|(house, _)| house);
    let arms = Arms { health: Some(3.0), damage: 2.0, reload: 0.3, ..default() };
    match clock.tick() {
        tick @ (20 | 50) => {
            let at = Transform::from_xyz(22.0, 0.0, 14.0 + tick as f32 / 10.0);
            commands.spawn((Unit::default().with_team(1), arms, at));
            queue.send(UnitCommand::Spawn { group: "raiders".into(), count: 3, at: Vec2::new(26.0, 20.0) });
        }
        30 => _ = commands.spawn((Obstacle::Circle(1.5), Transform::from_xyz(12.0, 0.0, 28.0))),
        45 => commands.entity(house_at(30.0).unwrap()).despawn(),
        60 => _ = commands.entity(house_at(12.0).unwrap()).insert(Transform::from_xyz(14.0, 0.0, 28.0)),
        75 => _ = commands.entity(house_at(14.0).unwrap()).insert(Disabled),
        90 => _ = commands.entity(house_at(40.0).unwrap()).remove::<Obstacle>(),
        100 => query
            .units()
            .for_each(|unit| queue.send(UnitCommand::order(unit, UnitMove::to(Vec2::new(24.0, 20.0)).tagged(ATTACK)))),
        _ => {}
    }
}

fn siege() -> Host {
    let mut host = Host::with_walls(&[]);
    host.app.add_plugins(BattlePlugin).init_saved_state::<Heard>("heard");
    let listeners = (listen::<0>.before(Stage::Orders), listen::<1>.in_set(GameRules), listen::<2>.after(Stage::Crowd));
    host.app.add_systems(Tick, (listeners, run_the_siege.in_set(GameRules)));
    let weak = Arms { health: Some(2.0), damage: 1.0, reload: 0.3, ..default() };
    host.world().resource_mut::<Battle>().arms_of_group.insert("raiders".into(), weak);
    host.send(UnitCommand::AddGroup(sim::Group::new("raiders", Unit::default().with_team(2))));
    host.send(UnitCommand::Spawn { group: "raiders".into(), count: 4, at: Vec2::new(22.0, 20.0) });
    // The first falls at once, so a rollback to the start must bring it back with its arms.
    for (health, z) in [(0.5, 20.6), (6.0, 19.0), (6.0, 22.0)] {
        host.spawn((Unit::default().with_team(1), Arms { health: Some(health), ..weak }), 20.4, z);
    }
    host.spawn(Obstacle::Box(Vec2::splat(3.0)), 30.0, 30.0);
    host.spawn(Obstacle::Box(Vec2::splat(2.0)), 40.0, 30.0);
    host
}

#[test]
fn a_battle_with_spawns_deaths_and_buildings_is_restored_at_every_tick_from_the_first() {
    let [mut straight, mut rolled] = [siege(), siege()];
    let houses = |host: &mut Host| {
        let mut query = host.world().query::<(&Obstacle, &Transform)>();
        let mut houses: Vec<String> = query.iter(host.world()).map(|house| format!("{house:?}")).collect();
        houses.sort();
        houses
    };
    let start = Checkpoint::capture(rolled.world());
    for tick in 0..240 {
        let saved = Checkpoint::capture(rolled.world());
        (0..9).for_each(|_| sim::run_tick(rolled.world()));
        saved.restore(rolled.world());
        [&mut straight, &mut rolled].into_iter().for_each(|host| sim::run_tick(host.world()));
        assert_eq!(houses(&mut rolled), houses(&mut straight), "tick {tick}");
        assert_eq!(sim::checksum(rolled.world()), sim::checksum(straight.world()), "tick {tick}");
    }
    start.restore(rolled.world());
    (0..240).for_each(|_| sim::run_tick(rolled.world()));
    assert_eq!(sim::checksum(rolled.world()), sim::checksum(straight.world()));
    let heard = &straight.world().resource::<Heard>().0;
    let totals = |reader: u8| {
        heard
            .iter()
            .filter(|entry| entry.1 == reader)
            .fold([0; 5], |sum, entry| std::array::from_fn(|kind| sum[kind] + entry.2[kind]))
    };
    assert!(totals(0).iter().all(|&count| count > 0) && totals(0)[4] > 4, "{:?}", totals(0));
    assert_eq!([totals(1), totals(2)], [totals(0); 2]);
}

#[test]
fn frames_hear_each_message_once_whatever_is_rolled_back_after_it() {
    let mut host = Host::with_walls(&[]);
    let unit = host.spawn(Unit::default(), 5.0, 5.0);
    host.send(UnitCommand::order(unit, UnitMove::to(Vec2::new(7.0, 5.0))));
    while host.world().resource::<Messages<UnitArrived>>().is_empty() {
        sim::run_tick(host.world());
    }
    let saved = Checkpoint::capture(host.world());
    (0..3).for_each(|_| sim::run_tick(host.world()));
    saved.restore(host.world());
    (0..3).for_each(|_| sim::run_tick(host.world()));
    assert_eq!(host.heard::<UnitArrived>().len(), 1);
}

#[test]
fn a_loaded_building_goes_to_the_games_own_entity_whenever_that_comes() {
    let mut host = Host::with_walls(&[]);
    host.spawn(Obstacle::Circle(2.0), 20.0, 20.0);
    let save = Checkpoint::from_bytes(&Checkpoint::capture(host.world()).to_bytes()).unwrap();
    for is_spawned_first in [true, false] {
        let mut later = Host::with_walls(&[]);
        let early = is_spawned_first.then(|| later.spawn(Obstacle::Circle(2.0), 20.0, 20.0));
        save.restore(later.world());
        assert!(later.wait(1.0).is_solid(20, 20));
        let own = early.unwrap_or_else(|| later.spawn(Obstacle::Circle(2.0), 20.0, 20.0));
        let world = later.wait(0.1).world();
        assert_eq!(world.query_filtered::<Entity, With<Obstacle>>().iter(world).collect::<Vec<_>>(), [own]);
        world.despawn(own);
        assert!(!later.wait(0.1).is_solid(20, 20));
    }
}

#[test]
fn a_quick_load_takes_away_the_buildings_raised_since() {
    let mut host = Host::with_walls(&[]);
    let old = host.spawn(Obstacle::Circle(2.0), 20.0, 20.0);
    let bytes = Checkpoint::capture(host.world()).to_bytes();
    let new = host.spawn(Obstacle::Circle(2.0), 40.0, 20.0);
    Checkpoint::from_bytes(&bytes).unwrap().restore(host.wait(1.0).world());
    assert_eq!([host.wait(0.1).is_solid(20, 20), host.is_solid(40, 20)], [true, false]);
    assert_eq!([old, new].map(|house| host.world().get_entity(house).is_ok()), [true, false]);
}
