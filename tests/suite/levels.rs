//! Maps and obstacles from triangles and polygons.

use bevy::prelude::*;
use proptest::prelude::*;
use tercio::prelude::*;

use crate::host::Host;

/// The faces of a box, anticlockwise from outside.
fn cuboid(min: Vec3, max: Vec3) -> Vec<[Vec3; 3]> {
    let middle = min.midpoint(max);
    let half = (max - min) / 2.0;
    let face = |normal: Vec3| {
        let across = normal.yzx();
        let up = normal.cross(across);
        let [a, b, c, d] =
            [-across - up, across - up, across + up, up - across].map(|to| middle + (normal + to) * half);
        [[a, b, c], [a, c, d]]
    };
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).flat_map(face).collect()
}

/// A floor 40 m square round the origin. A wall along x = 0 has an arch, and a terrace in the east has a ramp.
fn castle() -> Vec<[Vec3; 3]> {
    let [foot_north, foot_south] = [-10.0, -4.0].map(|z| vec3(3.0, 0.0, z));
    let [top_north, top_south] = [-10.0, -4.0].map(|z| vec3(9.0, 3.0, z));
    [
        cuboid(vec3(-20.0, -1.0, -20.0), vec3(20.0, 0.0, 20.0)),
        cuboid(vec3(-1.0, 0.0, -20.0), vec3(1.0, 4.0, 8.0)),
        cuboid(vec3(-1.0, 3.0, 8.0), vec3(1.0, 4.0, 12.0)),
        cuboid(vec3(-1.0, 0.0, 12.0), vec3(1.0, 4.0, 20.0)),
        cuboid(vec3(9.0, 0.0, -20.0), vec3(20.0, 3.0, 0.0)),
        cuboid(vec3(-15.0, 0.0, 5.2), vec3(-8.0, 1.2, 5.3)),
        vec![[foot_north, foot_south, top_south], [foot_north, top_south, top_north]],
    ]
    .concat()
}

#[test]
fn a_unit_goes_through_a_baked_arch_and_up_a_ramp_on_any_grid() {
    for cell_size in [0.5, 1.0] {
        let mut host = Host::on(Battlefield::from_triangles(&castle(), cell_size, 2.0).unwrap());
        let unit = host.spawn((Unit::default(), OnGround(0.0)), -12.0, -12.0);
        let goal = vec2(15.0, -15.0);
        host.send(UnitCommand::order(unit, UnitMove::to(goal)));
        let track: Vec<Vec2> = (0..250).map(|_| host.wait(0.1).body(unit).position()).collect();
        let crossing = |x: f32| track.iter().find(|at| at.x > x).unwrap().y;
        assert!((8.0..12.0).contains(&crossing(0.0)) && (-10.0..-4.0).contains(&crossing(8.0)), "{cell_size}");
        assert!(host.world().get::<Transform>(unit).unwrap().translation.distance(vec3(goal.x, 3.0, goal.y)) < 0.2);
        assert!(!host.ask(move |query| query.is_way_clear(unit, vec2(15.0, 10.0))), "the terrace has a cliff");
        assert!(!host.ask(|query| query.can_see(vec2(-12.0, 2.0), vec2(-12.0, 9.0))), "the fence is a wall");
    }
}

#[test]
fn triangles_that_make_no_level_say_why() {
    let upside_down = vec![[Vec3::ZERO, Vec3::X * 20.0, Vec3::Z * 20.0]];
    for (triangles, cell_size, cause) in [
        (Vec::new(), 1.0, "no triangles"),
        (upside_down, 1.0, "no floor"),
        (castle(), 0.001, "4,096"),
        (castle(), 0.0, "size"),
    ] {
        let error = Battlefield::from_triangles(&triangles, cell_size, 2.0).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_concave_outline_leaves_its_yard_open_and_goes_with_its_entity() {
    let mut host = Host::with_walls(&[]);
    let corners = [[0, 0], [10, 0], [10, 3], [3, 3], [3, 10], [0, 10]].map(|corner| IVec2::from(corner).as_vec2());
    let house = host.spawn(Outline::polygon(corners), 20.0, 20.0);
    let count = |host: &mut Host| {
        host.wait(0.1);
        CellRect::new(0, 0, 60, 60).cells().filter(|cell| host.is_solid(cell.x, cell.y)).count()
    };
    assert_eq!(count(&mut host), 51);
    assert_eq!(host.ask(|query| [21.0, 26.0].map(|at| query.building_at(Vec2::splat(at)))), [Some(house), None]);
    host.world().despawn(house);
    assert_eq!(count(&mut host), 0);
}

proptest! {
    #![proptest_config(crate::cases(24))]

    #[test]
    fn a_box_covers_the_same_cells_as_its_polygon_and_its_mesh(
        width in 0.3..20.0f32, depth in 0.3..20.0f32, x in 0.0..60.0f32, turn in 0.0..6.3f32,
    ) {
        let half = vec2(width, depth) / 2.0;
        let site = Transform::from_xyz(x, 0.0, 30.3).with_rotation(Quat::from_rotation_y(turn));
        let solid = |add: &dyn Fn(&mut EntityWorldMut)| {
            let mut host = Host::with_walls(&[]);
            add(&mut host.world().spawn(site));
            host.wait(0.0).app.world().resource::<Battlefield>().grid().clone()
        };
        let polygon = Outline::polygon([half, half.with_x(-half.x), -half, half.with_y(-half.y)]);
        let mesh = Outline::triangles(cuboid(vec3(-half.x, 0.0, -half.y), vec3(half.x, 2.0, half.y)));
        let of_box = solid(&|entity| _ = entity.insert(Obstacle::Box(2.0 * half)));
        prop_assert!(solid(&|entity| _ = entity.insert(polygon.clone())) == of_box);
        prop_assert!(solid(&|entity| _ = entity.insert(mesh.clone())) == of_box);
    }
}

#[cfg(feature = "game")]
#[test]
fn a_level_is_baked_from_its_childrens_meshes_once_they_have_all_loaded() {
    use tercio::game::{Level, LevelPlugin, MeshObstacle};

    let mut host = Host::with_walls(&[]);
    host.app.add_plugins((TransformPlugin, LevelPlugin)).init_resource::<Assets<Mesh>>();
    let mut meshes = host.world().resource_mut::<Assets<Mesh>>();
    let floor = Mesh3d(meshes.add(Plane3d::new(Vec3::Y, vec2(15.0, 10.0))));
    let cart = Mesh3d(meshes.add(Cuboid::new(2.0, 2.0, 2.0)));
    let wall = meshes.reserve_handle();
    let mirrored = Transform::from_xyz(0.0, 2.0, 0.0).with_scale(vec3(-1.0, 1.0, 1.0));
    let level = host.spawn((Level::default(), children![floor, (Mesh3d(wall.clone()), mirrored)]), 100.0, 0.0);
    let cart = host.spawn((MeshObstacle, ChildOf(level), children![cart]), -10.0, 0.0);
    assert_eq!(host.wait(0.0).app.world().resource::<Battlefield>().grid().size(), IVec2::splat(60));
    host.world().resource_mut::<Assets<Mesh>>().insert(&wall, Cuboid::new(2.0, 4.0, 10.0).into()).unwrap();
    host.wait(0.0).wait(0.1);
    assert_eq!(host.app.world().resource::<Battlefield>().grid().size(), IVec2::new(30, 20));
    assert_eq!([(15, 10), (15, 2), (5, 10)].map(|(x, y)| host.is_solid(x, y)), [true, false, true]);
    host.world().despawn(cart);
    assert!(!host.wait(0.1).is_solid(5, 10));
}
