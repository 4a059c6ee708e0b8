//! Tercio inside someone else's app.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use tercio::prelude::*;
use tercio::sim::{Clock, CommandRefused, Spawned, UnitId};

#[derive(Component)]
struct Archer;

fn game(count: usize) -> (App, Vec<Entity>) {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TercioPlugins))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
    let spawn = |i: usize| {
        let mut unit = app.world_mut().spawn((Unit::default(), Transform::from_xyz(5.0 + i as f32, 0.7, 5.0)));
        if i.is_multiple_of(2) { unit.insert(Archer).id() } else { unit.id() }
    };
    let units = (0..count).map(spawn).collect();
    (app, units)
}

fn send(app: &mut App, command: UnitCommand) {
    app.world_mut().resource_mut::<CommandQueue>().send(command);
}

fn listen<M: Message>(app: &mut App, frames: usize) -> Vec<M> {
    let hear = |_| {
        app.update();
        app.world_mut().resource_mut::<Messages<M>>().drain().collect::<Vec<_>>()
    };
    (0..frames).flat_map(hear).collect()
}

#[test]
fn own_entities_march_and_their_arrival_is_told_once() {
    let (mut app, units) = game(9);
    send(&mut app, UnitCommand::order(units.clone(), UnitMove::to(Vec2::new(30.0, 20.0)).facing(90.0)));
    assert_eq!(
        listen::<Arrived>(&mut app, 150).into_iter().map(|arrived| arrived.units).collect::<Vec<_>>(),
        std::slice::from_ref(&units)
    );
    for unit in units {
        let transform = app.world().get::<Transform>(unit).unwrap();
        assert!(transform.translation.distance(Vec3::new(30.0, 0.7, 20.0)) < 1.71 && transform.forward().x > 0.999);
    }
}

#[test]
fn an_unreachable_goal_and_a_bad_command_are_told() {
    let (mut app, units) = game(2);
    send(&mut app, UnitCommand::Block { rect: CellRect::new(20, 0, 1, 999), lasts: None });
    send(&mut app, UnitCommand::order(units.clone(), UnitMove::to(Vec2::new(30.0, 5.0))));
    assert_eq!(listen::<Unreachable>(&mut app, 60).len(), 1);
    send(&mut app, UnitCommand::order(units, UnitMove::to(Vec2::NAN)));
    assert!(listen::<CommandRefused>(&mut app, 1)[0].error.to_string().contains("finite"));
}

#[test]
fn despawning_at_any_moment_is_safe_and_the_rest_close_up() {
    let (mut app, mut units) = game(40);
    send(&mut app, UnitCommand::order(units.clone(), UnitMove::to(Vec2::new(30.0, 20.0))));
    for step in 0..39 {
        let mut gone = app.world_mut().entity_mut(units.swap_remove(step % units.len()));
        if step % 3 == 0 {
            _ = gone.remove::<Unit>()
        } else {
            gone.despawn()
        }
        app.world_mut().resource_mut::<Clock>().paused = step % 5 == 0;
        (0..step % 7 * 3).for_each(|_| app.update());
    }
    (0..50).for_each(|_| app.update());
    assert!(app.world().get::<Body>(units[0]).unwrap().position().distance(Vec2::new(30.0, 20.0)) < 0.01);
    assert_eq!(app.world_mut().query::<&Body>().iter(app.world()).count(), 1);
}

#[test]
fn inserting_a_unit_again_changes_its_settings_within_their_limits() {
    let (mut app, units) = game(1);
    app.update();
    let mut settings = Unit::default().with(Setting::Speed, 1.0);
    settings.radius = -3.0;
    app.world_mut().entity_mut(units[0]).insert(settings);
    send(&mut app, UnitCommand::order(units[0], Task::Drive(Vec2::X)));
    (0..20).for_each(|_| app.update());
    assert!(app.world().get::<Body>(units[0]).unwrap().velocity().distance(Vec2::X) < 0.01);
    assert_eq!(app.world().get::<Unit>(units[0]).unwrap().radius, 0.1);
}

#[test]
fn commands_survive_serialisation() {
    let command =
        UnitCommand::queued(Units::All, UnitMove::to(Vec2::ONE).formation(Picture::from_text("Hi", None).unwrap()));
    assert_eq!(serde_json::from_str::<UnitCommand>(&serde_json::to_string(&command).unwrap()).unwrap(), command);
}

#[test]
fn an_observer_can_change_the_units_that_a_command_spawns() {
    let (mut app, _) = game(0);
    app.add_observer(|added: On<Add, UnitId>, mut commands: Commands| {
        commands.entity(added.entity).insert(Unit::default().with_speed(0.5));
    });
    send(&mut app, UnitCommand::SpawnAt { group: "slow".into(), positions: vec![Vec2::splat(5.0)] });
    let units = listen::<Spawned>(&mut app, 3).remove(0).units;
    send(&mut app, UnitCommand::order(units.clone(), UnitMove::to(Vec2::new(40.0, 5.0))));
    listen::<Arrived>(&mut app, 20);
    let speed = app.world().get::<Body>(units[0]).unwrap().velocity().length();
    assert!((speed - 0.5).abs() < 0.01, "it walks at {speed}");
}

#[test]
fn a_unit_can_be_ordered_by_the_system_that_spawns_it() {
    let (mut app, _) = game(0);
    app.add_systems(Startup, |mut commands: Commands, mut queue: ResMut<CommandQueue>| {
        queue.send(UnitCommand::order(commands.spawn(Unit::default()).id(), UnitMove::to(Vec2::splat(5.0))));
    });
    assert_eq!(listen::<Arrived>(&mut app, 50)[0].units.len(), 1);
}

#[test]
fn an_endless_game_speed_does_not_hang_the_clock() {
    let (mut app, _) = game(1);
    for speed in [f32::INFINITY, f32::NAN, -1.0] {
        app.world_mut().resource_mut::<Clock>().speed = speed;
        (0..3).for_each(|_| app.update());
    }
    app.world_mut().resource_mut::<Clock>().speed = 1.0;
    let before = app.world().resource::<Clock>().tick();
    (0..10).for_each(|_| app.update());
    assert!((29..=31).contains(&(app.world().resource::<Clock>().tick() - before)));
}

#[test]
fn units_that_cannot_pass_each_other_give_up_and_that_is_told() {
    let (mut app, units) = game(2);
    for rect in [CellRect::new(0, 0, 40, 5), CellRect::new(0, 6, 40, 250), CellRect::new(40, 0, 9, 256)] {
        send(&mut app, UnitCommand::Block { rect, lasts: None });
    }
    for (&unit, (from, to)) in units.iter().zip([(10.0, 30.0), (30.0, 10.0)]) {
        send(&mut app, UnitCommand::Place { unit: vec![unit].into(), to: Vec2::new(from, 5.5) });
        send(&mut app, UnitCommand::order(vec![unit], UnitMove::to(Vec2::new(to, 5.5))));
    }
    let stranded: Vec<Entity> = listen::<Unreachable>(&mut app, 1800).into_iter().flat_map(|news| news.units).collect();
    assert!(!stranded.is_empty());
    for (unit, goal) in units.iter().zip([30.0, 10.0]).filter(|(unit, _)| !stranded.contains(unit)) {
        assert!((app.world().get::<Body>(*unit).unwrap().position().x - goal).abs() < 0.2);
    }
}
