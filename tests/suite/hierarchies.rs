//! Units and buildings that have parents, as in a glTF level.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use tercio::prelude::*;
use tercio::sim::{Checkpoint, checksum, run_tick};

use crate::host::Host;

#[test]
fn a_building_follows_its_ancestors_until_it_leaves_them() {
    let mut host = Host::with_walls(&[]);
    let level = host.spawn((), 30.0, 20.0);
    let turned = Transform::from_rotation(Quat::from_rotation_y(FRAC_PI_2)).with_scale(Vec3::splat(2.0));
    let street = host.world().spawn((ChildOf(level), turned)).id();
    host.spawn((ChildOf(street), Obstacle::Box(Vec2::new(4.0, 1.0))), 5.0, 3.0);
    let solid = |host: &mut Host| {
        host.wait(0.0);
        let cells: Vec<_> = CellRect::new(0, 0, 60, 60).cells().filter(|cell| host.is_solid(cell.x, cell.y)).collect();
        CellRect { min: cells[0], max: cells[cells.len() - 1] + 1 }
    };
    assert_eq!(solid(&mut host), CellRect::new(35, 6, 2, 8));
    host.world().get_mut::<Transform>(level).unwrap().translation.z = 40.0;
    assert_eq!(solid(&mut host), CellRect::new(35, 26, 2, 8));
    host.world().entity_mut(street).insert(Transform::IDENTITY);
    assert_eq!(solid(&mut host), CellRect::new(33, 42, 4, 2));
    host.world().entity_mut(street).remove::<ChildOf>();
    assert_eq!(solid(&mut host), CellRect::new(3, 2, 4, 2));
}

#[test]
fn a_unit_starts_and_is_drawn_in_the_worlds_space_under_any_parent() {
    let level = Transform::from_xyz(30.0, 2.0, 20.0);
    let turned = level.with_rotation(Quat::from_rotation_y(1.0));
    for level in [level, turned.with_scale(Vec3::splat(0.5)), turned.with_scale(Vec3::new(-1.0, 1.0, 2.0))] {
        let mut host = Host::with_walls(&[]);
        host.app.add_plugins(TransformPlugin);
        let parent = host.world().spawn(level).id();
        let unit = host.spawn((ChildOf(parent), Unit::default()), 4.0, 3.0);
        let start = level.transform_point(Vec3::new(4.0, 0.0, 3.0));
        assert!(host.wait(0.0).body(unit).position().distance(start.xz()) < 1e-4);
        host.send(UnitCommand::order(unit, UnitMove::to(Vec2::new(40.0, 30.0)).facing(90.0)));
        let drawn = host.wait(9.0).world().get::<GlobalTransform>(unit).unwrap().affine();
        assert!(Vec3::from(drawn.translation).distance(Vec3::new(40.0, 2.0, 30.0)) < 0.02, "{drawn}");
        assert!(drawn.transform_vector3(Vec3::NEG_Z).normalize().distance(Vec3::X) < 0.02, "{drawn}");
    }
}

#[test]
fn a_rollback_spares_a_unit_that_has_boarded_something_newer() {
    let carriers: [fn(&mut Host) -> Entity; 2] =
        [|host| host.spawn(Unit::default(), 30.0, 30.0), |host| host.spawn(Obstacle::Circle(2.0), 30.0, 30.0)];
    for carrier in carriers {
        let mut host = Host::with_walls(&[]);
        let passenger = host.spawn(Unit::default(), 10.0, 10.0);
        let checkpoint = Checkpoint::capture(host.wait(0.1).world());
        let wanted = checksum(host.wait(0.1).world());
        let carrier = carrier(&mut host);
        host.wait(0.1).world().entity_mut(passenger).insert(ChildOf(carrier));
        checkpoint.restore(host.wait(0.1).world());
        assert_eq!(checksum(host.wait(0.1).world()), wanted);
        assert!(host.world().get_entity(carrier).is_err() && host.body(passenger).position() == Vec2::splat(10.0));
    }
}

#[test]
fn a_rollback_puts_back_the_parents_of_a_building() {
    let mut host = Host::with_walls(&[]);
    let [level, other] = [20.0, 5.0].map(|x| host.spawn((), x, 20.0));
    let house = host.spawn((ChildOf(level), Obstacle::Box(Vec2::splat(2.0))), 5.0, 0.0);
    let checkpoint = Checkpoint::capture(host.wait(0.1).world());
    let wanted = checksum(host.wait(0.1).world());
    host.world().get_mut::<Transform>(level).unwrap().translation.z = 40.0;
    host.wait(0.1).world().entity_mut(house).insert(ChildOf(other));
    checkpoint.restore(host.wait(0.1).world());
    assert_eq!(checksum(host.wait(0.1).world()), wanted);
    assert!(host.is_solid(25, 20));
}

#[test]
fn a_building_on_a_unit_goes_with_its_ticks_and_not_with_frames() {
    let play = |ticks_per_frame: u32| {
        let mut host = Host::with_walls(&[]);
        let wagon = host.spawn(Unit::default(), 10.0, 30.0);
        host.spawn((ChildOf(wagon), Obstacle::Box(Vec2::splat(2.0))), 0.0, 5.0);
        host.send(UnitCommand::order(wagon, UnitMove::to(Vec2::new(40.0, 30.0))));
        for _ in 0..120 / ticks_per_frame {
            (0..ticks_per_frame).for_each(|_| run_tick(host.world()));
            host.app.update();
        }
        let behind = host.body(wagon).position().as_ivec2() - IVec2::new(5, 0);
        assert!(behind.x > 15 && host.is_solid(behind.x, behind.y));
        checksum(host.world())
    };
    assert_eq!(play(1), play(8));
}
