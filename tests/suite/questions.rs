//! What a game can ask about its units, and what it is told of them.

use bevy::prelude::*;
use proptest::prelude::*;
use tercio::prelude::*;
use tercio::sim::{Clock, UnitId};

use crate::host::Host;

#[derive(Resource, Default)]
struct Log(Vec<(&'static str, Entity, u32)>);

fn log<E: EntityEvent>(host: &mut Host, name: &'static str) {
    host.app.init_resource::<Log>().add_observer(move |event: On<E>, clock: Res<Clock>, mut log: ResMut<Log>| {
        log.0.push((name, event.event_target(), clock.tick()));
    });
}

#[test]
fn each_unit_is_told_of_once_when_it_arrives_with_the_id_of_its_order() {
    let mut host = Host::with_walls(&[]);
    log::<UnitArrived>(&mut host, "arrived");
    let units = vec![host.spawn(Unit::default(), 5.0, 5.0), host.spawn(Unit::default(), 5.0, 9.0)];
    let order = host.send(UnitCommand::order(units.clone(), Task::Targets(vec![vec2(13.0, 5.0), vec2(45.0, 9.0)])));
    let queued = host.send(UnitCommand::queued(units[0], UnitMove::to(vec2(9.0, 5.0))));
    host.wait(20.0);
    let told: Vec<_> = host.heard::<UnitArrived>().iter().map(|arrived| (arrived.entity, arrived.order)).collect();
    assert_eq!(told[..2], [(units[0], order), (units[1], order)]);
    assert_eq!(told[2..], [(units[0], queued)]);
    let ticks: Vec<u32> = host.world().resource::<Log>().0.iter().map(|&(.., tick)| tick).collect();
    assert!((60..80).contains(&ticks[0]) && (300..320).contains(&ticks[1]), "8 and 40 m take {ticks:?} ticks");
}

#[test]
fn a_hunter_is_told_of_as_it_comes_in_range_falls_behind_and_loses_its_target() {
    let mut host = Host::with_walls(&[]);
    log::<InRange>(&mut host, "in");
    log::<OutOfRange>(&mut host, "out");
    log::<TargetLost>(&mut host, "lost");
    let hunter = host.spawn(Unit::default().with_speed(2.0), 5.0, 5.0);
    let prey = host.spawn(Unit::default().with_speed(6.0), 12.0, 5.0);
    let order = host.send(UnitCommand::order(hunter, Approach::to(prey).within(1.0)));
    let state = move |query: &UnitQuery| (query.activity(hunter).unwrap(), query.target(hunter));
    assert_eq!(host.wait(1.0).ask(state), (Activity::Moving, Some(prey)));
    assert_eq!(host.wait(5.0).ask(state), (Activity::InRange, Some(prey)));
    assert_eq!(host.body(prey).position(), vec2(12.0, 5.0), "nobody makes way for one who is coming to it");
    host.send(UnitCommand::order(prey, UnitMove::to(vec2(50.0, 5.0))));
    assert_eq!(host.wait(2.0).ask(state), (Activity::Moving, Some(prey)));
    host.world().despawn(prey);
    assert_eq!(host.wait(2.0).ask(state), (Activity::Idle, None));
    let names: Vec<_> = host.world().resource::<Log>().0.iter().map(|&(name, entity, _)| (name, entity)).collect();
    assert_eq!(names, [("in", hunter), ("out", hunter), ("lost", hunter)]);
    assert_eq!(host.heard::<TargetLost>()[0].order, order);
}

#[test]
fn a_unit_that_is_shut_out_from_a_moving_target_is_told_so_and_goes_on_when_a_way_opens() {
    let mut host = Host::with_walls(&[CellRect::new(30, 0, 2, 60)]);
    let hunter = host.spawn(Unit::default(), 20.0, 10.0);
    let prey = host.spawn(Unit::default().with_speed(1.0), 45.0, 10.0);
    host.send(UnitCommand::order(prey, UnitMove::to(vec2(45.0, 50.0))));
    host.send(UnitCommand::order(hunter, Approach::to(prey)));
    assert_eq!(host.wait(8.0).ask(move |query| query.activity(hunter)), Some(Activity::CutOff));
    assert_eq!(host.heard::<CutOff>().len(), 1);
    assert!(host.body(hunter).position().x > 28.0);
    host.send(UnitCommand::Clear(CellRect::new(30, 2, 2, 3)));
    assert_eq!(host.wait(16.0).ask(move |query| query.activity(hunter)), Some(Activity::InRange));
}

#[test]
fn routes_and_reach_go_by_the_size_of_the_unit() {
    let mut host = Host::with_walls(&[CellRect::new(30, 0, 2, 50), CellRect::new(30, 51, 2, 9)]);
    let soldier = host.spawn(Unit::default(), 10.0, 10.0);
    let cart = host.spawn(Unit::default().with_radius(1.2), 10.0, 20.0);
    let [from, to] = [vec2(10.0, 10.0), vec2(50.0, 10.0)];
    host.send(UnitCommand::order(soldier, UnitMove::to(to)));
    host.wait(0.1).ask(move |query| {
        assert!(query.can_reach(soldier, from, to) && !query.can_reach(cart, from, to));
        assert!(!query.can_reach(soldier, from, vec2(31.0, 90.0)) && !query.can_reach(soldier, from, Vec2::NAN));
        assert_eq!(query.find_route(cart, from, to), None);
        assert_eq!((query.goal(soldier), query.goal(Entity::PLACEHOLDER)), (Some(to), None));
        let route = query.find_route(soldier, from, to).unwrap();
        let length: f32 = route.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        assert!(route[0] == from && route.last() == Some(&to) && (90.0..96.0).contains(&length), "{route:?}");
        assert!((88.0..104.0).contains(&query.distance_left(soldier).unwrap()));
        assert!(query.route(soldier).unwrap().iter().any(|corner| corner.y > 49.0));
    });
}

#[test]
fn a_building_fits_only_on_open_ground_of_the_map() {
    let mut host = Host::with_walls(&[CellRect::new(30, 0, 2, 60)]);
    host.spawn(Obstacle::Circle(2.0), 10.0, 10.0);
    let sites = [(28.0, 20.0), (28.2, 20.0), (2.0, 2.0), (1.5, 30.0), (-40.0, 30.0), (13.0, 10.0), (14.0, 10.0)];
    let fits = |query: &UnitQuery, (x, z)| query.fits(Obstacle::Box(Vec2::splat(4.0)), &Transform::from_xyz(x, 0.0, z));
    let answers = host.wait(0.0).ask(move |query| sites.map(|site| fits(query, site)));
    assert_eq!(answers, [true, false, true, false, false, false, true]);
}

#[test]
fn a_unit_is_turned_in_its_place_and_put_elsewhere_for_good() {
    let mut host = Host::with_walls(&[]);
    let [guard, other] = [20.0, 30.0].map(|x| host.spawn(Unit::default(), x, 20.0));
    host.send(UnitCommand::order(guard, Task::Hold));
    host.wait(1.0).send(UnitCommand::face(guard, other));
    assert!(host.wait(1.0).body(guard).heading().x > 0.999 && host.body(guard).position() == vec2(20.0, 20.0));
    assert_eq!(host.ask(move |query| query.activity(guard)), Some(Activity::Holding));
    host.send(UnitCommand::order(other, UnitMove::to(vec2(50.0, 50.0))));
    host.wait(1.0).send(UnitCommand::Teleport { unit: other.into(), to: vec2(5.0, 40.0) });
    assert_eq!(host.wait(3.0).body(other).position(), vec2(5.0, 40.0));
}

proptest! {
    #![proptest_config(crate::cases(40))]

    #[test]
    fn those_within_a_radius_and_the_nearest_are_what_looking_at_everyone_finds(
        points in prop::collection::vec((0.0f32..60.0, 0.0f32..60.0), 0..80),
        (x, y, radius) in (-20.0f32..80.0, -20.0f32..80.0, 0.0f32..70.0),
    ) {
        let mut host = Host::with_walls(&[]);
        let units: Vec<Entity> = points.iter().map(|&(x, z)| host.spawn(Unit::default(), x, z)).collect();
        host.wait(0.1);
        let point = vec2(x, y);
        let distance = |unit: &Entity| host.body(*unit).position().distance(point);
        let mut near: Vec<Entity> = units.into_iter().filter(|unit| distance(unit) <= radius).collect();
        let is_odd = |unit: &Entity| host.app.world().get::<UnitId>(*unit).unwrap().0 % 2 == 1;
        let odd: Vec<Entity> = near.iter().copied().filter(is_odd).collect();
        let nearest = odd.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let (mut found, found_nearest) = host.ask(move |query| {
            (query.within(point, radius).collect::<Vec<_>>(), query.nearest(point, radius, |unit| odd.contains(&unit)))
        });
        near.sort();
        found.sort();
        prop_assert_eq!((found, found_nearest), (near, nearest));
    }
}

#[test]
fn a_unit_is_idle_from_the_moment_its_target_is_gone_unless_it_has_another_order() {
    for (has_more, expected) in [(false, Activity::Idle), (true, Activity::Waiting)] {
        let mut host = Host::with_walls(&[]);
        let [hunter, prey] = [10.0, 50.0].map(|x| host.spawn(Unit::default().with_speed(9.0), x, 10.0));
        host.send(UnitCommand::order(hunter, Approach::to(prey)));
        if has_more {
            host.send(UnitCommand::queued(hunter, UnitMove::to(vec2(5.0, 50.0))));
        }
        host.wait(2.0).world().despawn(prey);
        for _ in 0..if has_more { 2 } else { 60 } {
            assert_eq!(host.ask(move |query| query.activity(hunter)), Some(expected));
            tercio::sim::run_tick(host.world());
        }
    }
}

#[test]
fn a_passenger_that_is_placed_and_enabled_at_once_stays_there_or_follows_its_new_order() {
    use bevy::ecs::entity_disabling::Disabled;
    let mut host = Host::with_walls(&[]);
    let passengers = [10.0, 12.0].map(|x| host.spawn(Unit::default(), x, 10.0));
    host.wait(0.1);
    passengers.iter().for_each(|&unit| _ = host.world().entity_mut(unit).insert(Disabled));
    host.wait(1.0).send(UnitCommand::order(passengers[1], UnitMove::to(vec2(30.0, 50.0))));
    for (unit, x) in passengers.into_iter().zip([50.0, 40.0]) {
        host.world().entity_mut(unit).remove::<Disabled>();
        host.send(UnitCommand::Place { unit: unit.into(), to: vec2(x, 50.0) });
    }
    host.wait(6.0);
    assert_eq!(passengers.map(|unit| host.body(unit).position()), [vec2(50.0, 50.0), vec2(30.0, 50.0)]);
}
