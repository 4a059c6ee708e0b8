//! Ticks, entities and maps, as a game handles them.

use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use tercio::prelude::*;
use tercio::sim::{self, Clock, CommandRefused, OffMap, Spawned, Stage, TercioSystems, Tick, UnitId};

#[derive(Resource, Default)]
struct Count(usize);

fn game(frames_per_second: f64) -> App {
    let mut app = App::new();
    let frame = Duration::from_secs_f64(1.0 / frames_per_second + 1e-8);
    app.add_plugins((MinimalPlugins, TercioPlugins)).insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    app.init_resource::<Count>();
    app
}

fn spawn(app: &mut App, x: f32, y: f32) -> Entity {
    app.world_mut().spawn((Unit::default(), Transform::from_xyz(x, 0.0, y))).id()
}

fn send(app: &mut App, unit: Entity, x: f32, y: f32) {
    app.world_mut().resource_mut::<CommandQueue>().send(UnitCommand::order(unit, UnitMove::to(Vec2::new(x, y))));
}

fn frames(app: &mut App, count: u32) {
    (0..count).for_each(|_| app.update());
}

fn position(app: &App, unit: Entity) -> Vec2 {
    app.world().get::<Body>(unit).unwrap().position()
}

fn tick(app: &App) -> u32 {
    app.world().resource::<Clock>().tick()
}

fn drain<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

#[test]
fn a_tick_system_has_the_ticks_time_and_hears_every_message_at_any_frame_rate() {
    #[derive(Message)]
    struct Ping;
    fn listen(time: Res<Time>, clock: Res<Clock>, mut pings: MessageReader<Ping>, mut count: ResMut<Count>) {
        assert!((time.delta_secs() * 30.0 - 1.0).abs() < 1e-4);
        assert!((time.elapsed_secs_f64() * 30.0 - f64::from(clock.tick() + 1)).abs() < 1e-4);
        count.0 += pings.read().count();
    }
    for (frames_per_second, speed) in [(20.0, 1.0), (60.0, 1.0), (240.0, 1.0), (60.0, 0.125)] {
        let mut app = game(frames_per_second);
        app.add_message::<Ping>().add_systems(Tick, listen.after(Stage::Crowd));
        app.world_mut().resource_mut::<Clock>().speed = speed;
        for _ in 0..200 {
            app.world_mut().write_message(Ping);
            app.update();
        }
        frames(&mut app, 40);
        assert_eq!(app.world().resource::<Count>().0, 200);
        assert!(app.world().resource::<Messages<Ping>>().is_empty(), "old messages are still dropped");
    }
}

#[test]
fn stamped_commands_and_a_limit_keep_two_games_alike_at_any_frame_rate() {
    let run = |frames_per_second, early_ticks: u32| {
        let mut app = game(frames_per_second);
        let unit = spawn(&mut app, 5.0, 5.0);
        for turn in 1..=10 {
            app.world_mut().resource_mut::<Clock>().set_limit(Some(20 * turn - early_ticks));
            frames(&mut app, 120);
            assert_eq!(tick(&app), 20 * turn - early_ticks);
            let order = UnitCommand::order(unit, UnitMove::to(Vec2::new(40.0, 9.0 * turn as f32)));
            app.world_mut().resource_mut::<CommandQueue>().send_at(20 * turn, order);
        }
        app.world_mut().resource_mut::<Clock>().set_limit(Some(210));
        frames(&mut app, 120);
        assert!(position(&app, unit).distance(Vec2::splat(5.0)) > 20.0);
        sim::checksum(app.world())
    };
    assert_eq!(run(10.0, 0), run(100.0, 7));
}

#[test]
fn a_command_for_a_tick_that_has_run_is_refused() {
    let mut app = game(30.0);
    frames(&mut app, 10);
    app.world_mut().resource_mut::<CommandQueue>().send_at(3, UnitCommand::order(Units::All, Task::Stop));
    sim::run_tick(app.world_mut());
    assert!(drain::<CommandRefused>(&mut app)[0].error.to_string().contains("tick 3 came too late"));
}

#[test]
fn ticking_and_the_transform_sync_can_be_tied_to_a_condition() {
    let mut app = game(30.0);
    app.configure_sets(RunFixedMainLoop, TercioSystems::Ticking.run_if(|count: Res<Count>| count.0 >= 1));
    app.configure_sets(RunFixedMainLoop, TercioSystems::TransformSync.run_if(|count: Res<Count>| count.0 >= 2));
    let unit = spawn(&mut app, 5.0, 5.0);
    send(&mut app, unit, 50.0, 5.0);
    for (ticks, has_moved) in [(0, false), (30, false), (60, true)] {
        frames(&mut app, 30);
        assert_eq!(tick(&app), ticks);
        assert_eq!(app.world().get::<Transform>(unit).unwrap().translation.x > 5.0, has_moved);
        app.world_mut().resource_mut::<Count>().0 += 1;
    }
}

#[test]
fn a_disabled_unit_is_out_of_the_game_and_comes_back_with_its_number_while_a_clone_gets_its_own() {
    let mut app = game(30.0);
    let [garrison, walker] = [10.0, 5.0].map(|x| spawn(&mut app, x, 5.0));
    frames(&mut app, 5);
    app.world_mut().entity_mut(garrison).insert(Disabled);
    send(&mut app, walker, 10.0, 5.0);
    send(&mut app, garrison, 30.0, 30.0);
    frames(&mut app, 120);
    assert_eq!([garrison, walker].map(|unit| position(&app, unit)), [Vec2::new(10.0, 5.0); 2]);
    app.world_mut().entity_mut(garrison).remove::<Disabled>();
    let clone = app.world_mut().entity_mut(walker).clone_and_spawn();
    send(&mut app, garrison, 20.0, 5.0);
    send(&mut app, clone, 10.0, 15.0);
    frames(&mut app, 200);
    assert_eq!([garrison, clone].map(|unit| position(&app, unit)), [Vec2::new(20.0, 5.0), Vec2::new(10.0, 15.0)]);
    assert_eq!([garrison, walker, clone].map(|unit| app.world().get::<UnitId>(unit).unwrap().0), [0, 1, 2]);
}

#[test]
fn a_new_battlefield_keeps_units_and_orders_and_a_reset_does_not() {
    let mut app = game(30.0);
    let unit = spawn(&mut app, 100.0, 5.0);
    send(&mut app, unit, 5.0, 5.0);
    frames(&mut app, 10);
    app.insert_resource(Battlefield::new(Grid::from_fn(40, 20, |cell| cell.x == 20 && cell.y < 15).unwrap()));
    app.update();
    assert_eq!(drain::<OffMap>(&mut app)[0].units, [unit]);
    frames(&mut app, 450);
    assert_eq!(position(&app, unit), Vec2::splat(5.0));
    let recruit = spawn(&mut app, 3.0, 3.0);
    sim::reset(app.world_mut(), Grid::new(9, 9).unwrap());
    assert!(app.world().get_entity(unit).is_err() && tick(&app) == 0);
    app.update();
    assert_eq!(app.world().get::<UnitId>(recruit), Some(&UnitId(0)));
    assert_eq!(app.world().resource::<Battlefield>().grid().size(), IVec2::splat(9));
}

#[test]
fn a_game_is_warned_of_points_off_the_map_and_told_of_new_entities() {
    let mut app = game(30.0);
    let unit = spawn(&mut app, -7.0, 5.0);
    send(&mut app, unit, 9.0, -20.0);
    let spawn = UnitCommand::Spawn { group: "a".into(), count: 3, at: Vec2::splat(50.0) };
    let id = app.world_mut().resource_mut::<CommandQueue>().submit(spawn);
    app.update();
    let warnings: Vec<_> =
        drain::<OffMap>(&mut app).into_iter().map(|warning| (warning.units, warning.point)).collect();
    assert_eq!(warnings, [(vec![unit], Vec2::new(-7.0, 5.0)), (vec![unit], Vec2::new(9.0, -20.0))]);
    let spawned = drain::<Spawned>(&mut app).remove(0);
    assert_eq!((spawned.command, spawned.units.len()), (id, 3));
    frames(&mut app, 200);
    assert!(position(&app, unit).distance(Vec2::new(9.0, 0.4)) < 1.0, "{}", position(&app, unit));
}
