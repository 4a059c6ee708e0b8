//! A game's own buildings, and where its map lies in its world.

use std::f32::consts::FRAC_PI_4;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use tercio::prelude::*;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Checkpoint, checksum};

use crate::host::Host;

fn solid_cells(host: &mut Host) -> usize {
    let grid = host.wait(0.0).app.world().resource::<Battlefield>().grid();
    grid.bounds().cells().filter(|&cell| grid.is_solid(cell)).count()
}

#[test]
fn removing_a_dock_leaves_the_river_and_the_other_dock_under_it() {
    let mut host = Host::with_walls(&[CellRect::new(20, 0, 4, 60)]);
    let first = host.spawn(Obstacle::Box(Vec2::new(6.0, 2.0)), 20.0, 10.0);
    let second = host.spawn(Obstacle::Box(Vec2::new(2.0, 4.0)), 18.0, 10.0);
    assert_eq!(solid_cells(&mut host), 240 + 6 + 4);
    host.world().despawn(first);
    assert_eq!(solid_cells(&mut host), 240 + 8);
    assert!(host.is_solid(21, 10) && host.is_solid(18, 10) && !host.is_solid(19, 10));
    host.send(UnitCommand::Block { rect: CellRect::new(17, 8, 1, 1), lasts: None });
    host.send(UnitCommand::Clear(CellRect::new(18, 0, 1, 60)));
    assert_eq!(solid_cells(&mut host), 240 + 8, "walls rise and fall under an obstacle unseen");
    host.world().entity_mut(second).remove::<Obstacle>();
    assert_eq!(solid_cells(&mut host), 240 + 1);
}

#[test]
fn an_obstacle_follows_its_transform_and_is_gone_while_disabled() {
    let mut host = Host::with_walls(&[]);
    let wall = host.spawn(Obstacle::Box(Vec2::new(20.0, 1.0)), 30.0, 30.5);
    assert_eq!(solid_cells(&mut host), 20);
    host.world().get_mut::<Transform>(wall).unwrap().rotate_y(FRAC_PI_4);
    host.wait(0.0);
    assert!(host.is_solid(35, 25) && host.is_solid(24, 35) && !host.is_solid(38, 30) && !host.is_solid(35, 35));
    *host.world().get_mut::<Transform>(wall).unwrap() =
        Transform::from_xyz(20.0, 0.0, 10.0).with_scale(Vec3::splat(2.0));
    assert_eq!(solid_cells(&mut host), 80);
    host.world().entity_mut(wall).insert(Disabled);
    assert_eq!(solid_cells(&mut host), 0);
    host.world().entity_mut(wall).remove::<Disabled>();
    assert_eq!(solid_cells(&mut host), 80);
    host.world().entity_mut(wall).insert(Obstacle::Circle(0.5));
    assert_eq!(solid_cells(&mut host), 4);
    host.world().insert_resource(Battlefield::new(Grid::new(40, 40).unwrap()));
    assert_eq!(solid_cells(&mut host), 4, "it stands on a new map too");
}

#[cfg(feature = "game")]
#[test]
fn a_collider_covers_all_the_cells_under_it() {
    use bevy_rapier3d::prelude::Collider;
    let mut host = Host::with_walls(&[]);
    let wing = |x, z, half_x, half_z| (Vec3::new(x, 3.0, z), Quat::IDENTITY, Collider::cuboid(half_x, 1.0, half_z));
    let manor = Collider::compound(vec![wing(0.0, 0.0, 4.0, 1.0), wing(3.0, 3.0, 1.0, 2.0)]);
    let site = Transform::from_xyz(20.0, 0.0, 20.0);
    let fits = move |query: &UnitQuery| query.collider_fits(&Collider::ball(1.0), &site);
    assert!(host.wait(0.0).ask(fits));
    host.spawn((Obstacle::Collider, manor), 20.0, 20.0);
    assert_eq!(solid_cells(&mut host), 16 + 8);
    assert!(host.is_solid(23, 24) && !host.is_solid(18, 23) && !host.ask(fits));
}

#[cfg(feature = "game")]
#[test]
fn a_collider_covers_the_right_cells_when_it_is_mirrored_scaled_or_a_height_field() {
    use bevy_rapier3d::prelude::{Collider, ColliderScale};
    let covered = |collider: Collider, scale: Vec3, turn: f32, own_scale: Option<ColliderScale>| {
        let mut host = Host::with_walls(&[]);
        let site = Transform::from_xyz(20.0, 0.0, 30.0).with_rotation(Quat::from_rotation_y(turn)).with_scale(scale);
        let entity = host.world().spawn((Obstacle::Collider, collider, site)).id();
        host.wait(0.0);
        own_scale.into_iter().for_each(|own| _ = host.world().entity_mut(entity).insert(own));
        let count = solid_cells(&mut host);
        let first = CellRect::new(0, 0, 60, 60).cells().find(|cell| host.is_solid(cell.x, cell.y));
        (first.map(|cell| cell.to_array()), count)
    };
    // It lies east and south of its entity.
    let shed = || Collider::compound(vec![(Vec3::new(5.0, 0.0, 3.0), Quat::IDENTITY, Collider::cuboid(2.0, 1.0, 1.0))]);
    let quarter = 2.0 * FRAC_PI_4;
    assert_eq!(covered(shed(), Vec3::ONE, 0.0, None), (Some([23, 32]), 8));
    assert_eq!(covered(shed(), Vec3::new(-1.0, 1.0, 1.0), 0.0, None), (Some([13, 32]), 8));
    assert_eq!(covered(shed(), Vec3::new(1.0, 1.0, -2.0), 0.0, None), (Some([23, 22]), 16));
    assert_eq!(covered(shed(), Vec3::new(-1.0, 1.0, 1.0), quarter, None), (Some([22, 33]), 8));
    assert_eq!(covered(shed(), Vec3::splat(3.0), 0.0, Some(ColliderScale::Absolute(Vec3::ONE))), (Some([23, 32]), 8));
    let wider = ColliderScale::Relative(Vec3::new(-1.0, 1.0, 0.5));
    assert_eq!(covered(shed(), Vec3::splat(2.0), 0.0, Some(wider)), (Some([6, 32]), 16));
    let mound =
        Collider::heightfield(vec![0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0], 3, 3, Vec3::new(6.0, 1.0, 4.0));
    assert_eq!(covered(mound, Vec3::ONE, 0.0, None), (Some([17, 28]), 24));
}

#[test]
fn terrain_that_is_added_to_the_same_walls_counts_and_leaves_them_as_they_were() {
    let mut host = Host::with_walls(&[]);
    let unit = host.spawn(Unit::default(), 5.0, 10.0);
    let house = host.spawn(Obstacle::Circle(2.0), 10.0, 40.0);
    host.send(UnitCommand::Block { rect: CellRect::new(5, 50, 2, 2), lasts: Some(3.0) });
    let field = host.wait(1.0).world().remove_resource::<Battlefield>().unwrap();
    let mut terrain = Terrain::flat(field.grid());
    terrain.paint(CellRect::new(25, 0, 10, 60), "Water").unwrap();
    host.world().insert_resource(field.with_terrain(terrain).unwrap());
    host.send(UnitCommand::order(unit, UnitMove::to(Vec2::new(55.0, 10.0))));
    assert!((23.0..25.0).contains(&host.wait(20.0).body(unit).position().x));
    host.world().despawn(house);
    assert_eq!(solid_cells(&mut host), 0);
}

#[test]
fn obstacles_and_the_orders_about_them_survive_a_restore_and_a_snapshot() {
    let mut host = Host::with_walls(&[]);
    let hall = host.spawn(Obstacle::Circle(3.0), 40.0, 20.0);
    let worker = host.spawn(Unit::default(), 5.0, 20.0);
    host.send(UnitCommand::order(worker, Approach::to(hall)));
    let checkpoint = Checkpoint::capture(host.wait(1.0).world());
    let snapshot = crate::files::reopened(&Scenario::snapshot(host.world(), "town"));
    let ending = checksum(host.wait(10.0).world());
    checkpoint.restore(host.world());
    assert_eq!(checksum(host.wait(10.0).world()), ending);
    assert_eq!(host.ask(move |query| query.target(worker)), Some(hall));
    host.world().despawn(hall);
    assert_eq!(solid_cells(&mut host), 0);

    let mut reopened = Simulation::new(&snapshot).unwrap();
    reopened.run(300).unwrap();
    assert!(crate::run::positions(&reopened)[0].distance(Vec2::new(36.45, 20.0)) < 0.2);
}

/// Nine units go round a building to a point, all given in cells. Returns where they end, in cells too.
fn march_in(battlefield: Battlefield) -> Vec<Vec2> {
    let frame = battlefield.frame();
    let cell = frame.cell_size();
    let at = move |x: f32, y: f32| frame.point_to_world(Vec2::new(x, y));
    let place = move |x, y| Transform::from_translation(frame.translation(at(x, y)));
    let mut host = Host::on(battlefield);
    let unit = Unit::default().with_radius(0.4 * cell).with_speed(4.0 * cell);
    let units: Vec<Entity> = (0..9).map(|i| host.world().spawn((unit, place(5.0, 10.0 + i as f32))).id()).collect();
    host.world().spawn((Obstacle::Box(Vec2::new(2.0, 10.0) * cell), place(20.0, 15.0)));
    let wedge = UnitMove::to(at(32.0, 16.0)).formation(Shape::Wedge).facing(45.0).spacing(1.5 * cell);
    host.send(UnitCommand::order(units.clone(), wedge));
    host.wait(1.0);
    assert!(host.is_solid(19, 10) && host.is_solid(20, 19) && !host.is_solid(21, 15) && !host.is_solid(20, 20));
    assert!((host.body(units[4]).velocity().length() / cell - 4.0).abs() < 1.7);
    host.wait(19.0);
    assert_eq!(host.world().get::<Unit>(units[0]), Some(&unit), "the component stays as the game wrote it");
    assert_eq!(host.ask(move |query| query.within(at(32.0, 16.0), 5.0 * cell).count()), 9);
    let ending = units.iter().map(|&unit| {
        let transform = *host.world().get::<Transform>(unit).unwrap();
        let front = frame.point(*transform.forward() + *transform.up());
        assert!(front.distance((at(1.0, -1.0) - at(0.0, 0.0)).normalize()) < 0.01, "it faces {front}");
        assert!(frame.point(transform.translation).distance(host.body(unit).position()) < 1e-3 * cell);
        frame.point_to_map(host.body(unit).position())
    });
    ending.collect()
}

#[test]
fn a_march_ends_alike_in_a_centred_world_on_a_finer_grid_and_in_pixels() {
    let map = || Battlefield::new(Grid::new(40, 30).unwrap());
    let plain = march_in(map());
    let pixels = || map().with_plane(Plane::XY).with_cell_size(24.0).centred();
    assert_eq!(pixels().frame().point_to_world(Vec2::ZERO), Vec2::new(-480.0, 360.0));
    assert_eq!(pixels().frame().cells(Rect::new(0.0, 0.0, 30.0, 48.0)), CellRect::new(20, 13, 2, 2));
    for battlefield in [map().centred(), map().with_cell_size(0.3).with_origin(Vec3::new(7.0, 2.0, -9.0)), pixels()] {
        for position in march_in(battlefield) {
            assert!(plain.iter().any(|place| place.distance(position) < 0.02), "{position} is not one of {plain:?}");
        }
    }
}
