//! A game's own components through saves and rollbacks.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tercio::prelude::*;
use tercio::scenario::Scenario;
use tercio::sim::{Checkpoint, SavedStateApp, checksum};

use crate::files::reopened;
use crate::host::Host;

#[derive(Component, Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Health(f32);

#[derive(Component, Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Burning;

#[derive(Component, Debug, Clone, PartialEq)]
struct Skin(&'static str);

fn game() -> Host {
    let mut host = Host::with_walls(&[]);
    host.app.add_saved_component::<Health>("health").add_saved_component::<Burning>("burning");
    host.app.add_kept_component::<Skin>();
    host
}

/// A unit, a building and a link, in the order of their health.
fn populate(host: &mut Host) -> [Entity; 3] {
    let giant = Transform::from_xyz(10.0, 3.0, 10.0).with_scale(Vec3::splat(2.0));
    let entities = [
        host.world().spawn((Unit::default(), Health(1.0), Skin("giant"), giant)).id(),
        host.spawn((Obstacle::Circle(2.0), Gate(vec![2]), Health(2.0), Skin("gate")), 30.0, 30.0),
        host.spawn((Link::new(Vec2::ZERO, Vec2::X * 5.0, 1.0), Health(3.0), Skin("ladder")), 40.0, 10.0),
    ];
    host.wait(0.1);
    entities
}

fn survey(host: &mut Host) -> Vec<(Health, Vec3, Vec3, Option<Gate>)> {
    let mut query = host.world().query::<(&Health, &Transform, Option<&Gate>)>();
    let describe =
        |(&health, at, gate): (&Health, &Transform, Option<&Gate>)| (health, at.translation, at.scale, gate.cloned());
    let mut all: Vec<_> = query.iter(host.world()).map(describe).collect();
    all.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
    all
}

#[test]
fn the_dead_come_back_with_their_components_and_transforms() {
    let mut host = game();
    let entities = populate(&mut host);
    let before = survey(&mut host);
    let checkpoint = Checkpoint::capture(host.world());
    entities.into_iter().for_each(|entity| _ = host.world().despawn(entity));
    host.wait(1.0);
    checkpoint.try_restore(host.world()).unwrap();
    assert_eq!(survey(&mut host), before);
    assert_eq!(host.world().query::<&Skin>().iter(host.world()).len(), 3);
    assert_eq!(Checkpoint::capture(host.world()).checksum(), checkpoint.checksum());
}

#[test]
fn a_change_shows_in_the_checksum_and_is_undone() {
    let mut host = game();
    for entity in populate(&mut host) {
        let checkpoint = Checkpoint::capture(host.world());
        let health = *host.world().get::<Health>(entity).unwrap();
        host.world().entity_mut(entity).insert(Burning).remove::<Health>();
        assert_ne!(checksum(host.world()), checkpoint.checksum());
        checkpoint.try_restore(host.world()).unwrap();
        assert_eq!((host.world().get(entity).copied(), host.world().get::<Burning>(entity)), (Some(health), None));
        assert_eq!(checksum(host.world()), checkpoint.checksum());
    }
}

#[test]
fn a_file_brings_them_to_another_world() {
    let mut host = game();
    populate(&mut host);
    let bytes = Checkpoint::capture(host.world()).to_bytes();
    let save = reopened(&Scenario::exact_save(host.world(), "save"));
    let [mut from_bytes, mut from_text] = [game(), game()];
    Checkpoint::from_bytes(&bytes).unwrap().try_restore(from_bytes.world()).unwrap();
    save.start(from_text.world()).unwrap();
    host.wait(1.0);
    for other in [from_bytes.wait(1.0), from_text.wait(1.0)] {
        assert_eq!(survey(other), survey(&mut host));
        assert_eq!(checksum(other.world()), checksum(host.world()));
    }
}

#[test]
fn a_component_that_cannot_be_read_is_named_and_changes_nothing() {
    let mut host = game();
    populate(&mut host);
    let bytes = Checkpoint::capture(host.world()).to_bytes();
    let mut later = Host::with_walls(&[]);
    later.app.add_saved_component::<Burning>("health");
    let error = Checkpoint::from_bytes(&bytes).unwrap().try_restore(later.world()).unwrap_err();
    assert!(error.to_string().contains("`health`"), "{error}");
    assert_eq!(later.ask(|query| query.units().count()), 0);
}

/// A keep whose health is on the root above its two walls, and a tower that is a building and a link at once.
fn build_prefabs(host: &mut Host, health: f32) -> [Entity; 2] {
    let wall = |x: f32| (Obstacle::Box(Vec2::splat(2.0)), Transform::from_xyz(x, 0.0, 0.0));
    let keep = host.spawn((Health(health), children![wall(-3.0), wall(3.0)]), 20.0, 20.0);
    let portal = Link::new(Vec2::X * -4.0, Vec2::X * 4.0, 1.0);
    let tower = host.spawn((Obstacle::Circle(2.0), portal, Health(health + 1.0)), 40.0, 20.0);
    host.wait(0.1);
    [keep, tower]
}

#[test]
fn prefabs_come_back_with_one_health_each() {
    let mut host = game();
    let entities = build_prefabs(&mut host, 1.0);
    let before = survey(&mut host);
    let checkpoint = Checkpoint::capture(host.world());
    entities.into_iter().for_each(|entity| _ = host.world().despawn(entity));
    host.wait(1.0);
    let mut fresh = game();
    Checkpoint::from_bytes(&checkpoint.to_bytes()).unwrap().try_restore(fresh.world()).unwrap();
    checkpoint.try_restore(host.world()).unwrap();
    for game in [&mut host, &mut fresh] {
        assert_eq!(survey(game), before);
        assert_eq!(Checkpoint::capture(game.world()).checksum(), checkpoint.checksum());
    }
}

#[test]
fn a_rollback_takes_a_new_prefab_away_whole() {
    let mut host = game();
    let checkpoint = Checkpoint::capture(host.world());
    build_prefabs(&mut host, 1.0);
    checkpoint.try_restore(host.world()).unwrap();
    assert_eq!(survey(&mut host), []);
}

#[test]
fn a_prefab_that_is_spawned_after_loading_gets_the_saved_health() {
    let mut host = game();
    build_prefabs(&mut host, 1.0);
    let mut fresh = game();
    Checkpoint::from_bytes(&Checkpoint::capture(host.world()).to_bytes()).unwrap().try_restore(fresh.world()).unwrap();
    build_prefabs(&mut fresh, 100.0);
    assert_eq!(survey(fresh.wait(0.1)), survey(&mut host));
}
