//! Two players' games stay alike, whatever order they hear of things in, hold their entities in, or draw frames in.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use tercio::prelude::*;
use tercio::sim::{self, Clock, GameRules, Tick, UnitControl, UnitId};

use crate::host::Host;

#[derive(Component)]
struct Mine;

/// Two blocks of nine. The player marks one, which puts it in another archetype and so elsewhere in a query's order.
fn peer(player: u8) -> (Host, Vec<Entity>) {
    let mut host = Host::with_walls(&[]);
    let mut spawn = |index: u8| {
        let at = Vec2::new(f32::from(index / 3) + 9.0 * f32::from(index / 9), f32::from(index % 3)) * 1.2 + 10.0;
        host.spawn(Unit::default().with_team(1 + index / 9), at.x, at.y)
    };
    let units: Vec<Entity> = (0..18).map(&mut spawn).collect();
    host.wait(0.1);
    units.iter().skip(9 * usize::from(player)).take(9).for_each(|&unit| _ = host.world().entity_mut(unit).insert(Mine));
    (host, units)
}

#[test]
fn stamped_commands_may_be_heard_of_in_any_order() {
    let ends = [0, 1].map(|player| {
        let (mut host, units) = peer(player);
        let mut orders = [(0, 10, 40.0), (1, 10, 50.0), (0, 14, 20.0), (1, 12, 30.0)];
        orders.rotate_left(3 * usize::from(player));
        orders.swap(1, 1 + usize::from(player));
        for (sender, tick, y) in orders {
            let order =
                UnitCommand::order(units[9 * usize::from(sender)..][..9].to_vec(), UnitMove::to(Vec2::new(30.0, y)));
            host.world().resource_mut::<CommandQueue>().send_for(sender, tick, order);
        }
        sim::checksum(host.wait(3.0).world())
    });
    assert_eq!(ends[0], ends[1]);
}

/// It visits units in the query's own order, and does one of each kind of thing that a rule can.
fn careless_rule(
    units: Query<(Entity, &UnitId, &Unit, &Body)>,
    (query, clock): (UnitQuery, Res<Clock>),
    (mut queue, mut control, mut commands): (ResMut<CommandQueue>, UnitControl, Commands),
) {
    for (entity, &id, unit, body) in &units {
        let at = body.position();
        let is_enemy = |other| units.get(other).is_ok_and(|(_, _, other, _)| other.is_enemy_of(unit));
        if query.activity(entity) == Some(Activity::Idle)
            && let Some(enemy) = query.nearest(at, 20.0, is_enemy)
        {
            queue.send(UnitCommand::order(entity, Approach::to(enemy).within(0.5)));
            queue.send(UnitCommand::queued(entity, UnitMove::to(at)));
        }
        match (clock.tick(), id.0 % 4) {
            (20, 0) => control.remove(id),
            (25, 1) => _ = commands.spawn((*unit, Transform::from_xyz(at.x, 0.0, at.y + 8.0))),
            (30, 2) => queue.send(UnitCommand::Spawn { group: "units".into(), count: 1, at: at + 12.0 }),
            (35, 3) => queue.send(UnitCommand::Block { rect: CellRect::new(id.0 as i32, 2, 1, 1), lasts: Some(2.0) }),
            (40, 1) => _ = commands.entity(entity).insert(unit.with_speed(3.0)),
            _ => {}
        }
    }
}

#[test]
fn a_rule_gives_the_same_game_whatever_order_its_query_has() {
    let ends = [0, 1].map(|player| {
        let (mut host, _) = peer(player);
        host.app.add_systems(Tick, careless_rule.in_set(GameRules));
        (sim::checksum(host.wait(6.0).world()), host.ask(|query| query.units().count()))
    });
    assert_eq!(ends[0], ends[1]);
    assert!(ends[0].1 > 18);
}

#[test]
fn a_rules_commands_for_one_unit_keep_their_order() {
    let (mut host, units) = peer(0);
    let [first, last] = [units[0], units[17]];
    let rule = move |clock: Res<Clock>, mut queue: ResMut<CommandQueue>| {
        if clock.tick() == 5 {
            queue.send(UnitCommand::order(last, UnitMove::to(Vec2::new(50.0, 5.0))));
            queue.send(UnitCommand::order(vec![first, last], Task::Hold));
            queue.send(UnitCommand::order(first, UnitMove::to(Vec2::new(5.0, 30.0))));
        }
    };
    host.app.add_systems(Tick, rule.in_set(GameRules));
    let activities = host.wait(1.0).ask(move |query| [first, last].map(|unit| query.activity(unit)));
    assert_eq!(activities, [Some(Activity::Moving), Some(Activity::Holding)]);
}

#[test]
fn units_are_visited_by_number() {
    let (mut host, units) = peer(0);
    assert_eq!(host.ask(|query| query.units().collect::<Vec<_>>()), units);
}

fn walker_at_fps(fps: f64) -> (Host, Entity) {
    let mut host = Host::with_walls(&[]);
    host.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / fps)));
    let unit = host.spawn(Unit::default(), 5.0, 5.0);
    host.send(UnitCommand::order(unit, UnitMove::to(Vec2::new(55.0, 5.0))));
    (host, unit)
}

#[test]
fn a_clone_starts_on_its_originals_body_unless_it_is_put_elsewhere() {
    let (mut host, unit) = walker_at_fps(100.0);
    let body = host.wait(2.0).body(unit);
    assert_ne!(host.world().get::<Transform>(unit).unwrap().translation.xz(), body.position());
    let [twin, moved] = [0; 2].map(|_| host.world().entity_mut(unit).clone_and_spawn());
    host.world().entity_mut(moved).insert(Transform::from_xyz(30.0, 0.0, 40.0));
    host.wait(0.0);
    assert_eq!([twin, moved].map(|clone| host.body(clone).position()), [body.position(), Vec2::new(30.0, 40.0)]);
}

#[test]
fn frames_glide_between_ticks_that_the_game_runs_under_a_paused_clock() {
    for fps in [50.0, 144.0] {
        let (mut host, unit) = walker_at_fps(fps);
        let mut shown = Vec::new();
        for frame in 0..4 * fps as u32 {
            while f64::from(host.world().resource::<Clock>().tick()) < f64::from(frame) * 30.0 / fps {
                // As a rollback session does, it goes back and plays a tick again.
                let saved = sim::Checkpoint::capture(host.world());
                sim::run_tick(host.world());
                saved.restore(host.world());
                sim::run_tick(host.world());
            }
            host.app.update();
            shown.push(host.world().get::<Transform>(unit).unwrap().translation.x);
        }
        let mut speeds = shown[2 * fps as usize..].windows(2).map(|pair| (pair[1] - pair[0]) * fps as f32);
        assert_eq!(speeds.find(|speed| (speed - 4.0).abs() > 0.1), None, "at {fps} frames a second");
    }
}
