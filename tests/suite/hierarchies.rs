//! Units and buildings that have parents, as in a glTF level.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use tercio::prelude::*;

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
