//! Vehicles drive round, back up when they must, and hardly slide.

use bevy::prelude::*;
use tercio::prelude::*;

use crate::host::Host;

const CART: Unit = Unit::DEFAULT.with_radius(0.9).with_turning_radius(3.0).with_turn_rate(90.0);
/// Walls and other vehicles may move one sideways at this many metres a second, and for this share of its way.
const MAX_JOSTLING_SPEED: f32 = 0.6;
const MAX_SLIDING_SHARE: f32 = 0.02;

/// Drives for some seconds, holding each tick to the vehicle's limits. Returns the metres backed up by the first.
#[track_caller]
fn drive(host: &mut Host, carts: &[Entity], seconds: u32) -> f32 {
    let (mut backed, mut slid, mut driven) = (0.0, 0.0, 0.0);
    host.wait(0.0);
    for _ in 0..30 * seconds {
        let before: Vec<Body> = carts.iter().map(|&cart| host.body(cart)).collect();
        tercio::sim::run_tick(host.world());
        for (&cart, before) in carts.iter().zip(before) {
            let settings = *host.world().get::<Unit>(cart).unwrap();
            let after = host.body(cart);
            let step = after.position() - before.position();
            let turn = before.heading().angle_to(after.heading()).abs();
            let aside = before.heading().midpoint(after.heading()).perp_dot(step).abs();
            assert!(aside < MAX_JOSTLING_SPEED / 30.0, "it slides by {step}");
            slid += aside;
            driven += step.length();
            assert!(turn <= settings.turn_rate.to_radians() / 30.0 + 2e-3, "it turns by {turn}");
            assert!(turn * settings.turning_radius <= step.length() + 0.01, "it turns by {turn} in {step}");
            let grid = host.app.world().resource::<Battlefield>().grid();
            assert!(grid.is_clear(after.position(), after.position(), settings.radius - 0.02), "it is in a wall");
            backed += if cart == carts[0] { (-step.dot(before.heading())).max(0.0) } else { 0.0 };
        }
    }
    assert!(slid < MAX_SLIDING_SHARE * driven + 0.12, "it slides {slid} m of {driven}");
    backed
}

/// One vehicle sets out facing north. Returns the metres that it backed up.
#[track_caller]
fn trip(unit: Unit, walls: &[CellRect], from: Vec2, to: Vec2, seconds: u32) -> f32 {
    let mut host = Host::with_walls(walls);
    let cart = host.spawn(unit, from.x, from.y);
    host.send(UnitCommand::order(cart, UnitMove::to(to)));
    let backed = drive(&mut host, &[cart], seconds);
    let body = host.body(cart);
    assert!(
        body.position().distance(to) < 0.15 && body.velocity() == Vec2::ZERO,
        "for {to}, {unit:?} ends as {body:?}"
    );
    backed
}

#[test]
fn a_vehicle_of_any_size_and_speed_gets_to_goals_all_round_it() {
    let from = Vec2::splat(30.0);
    let wagon = CART.with_radius(1.5).with_turning_radius(6.0).with_speed(8.0);
    let barrow = CART.with_radius(0.4).with_turning_radius(1.0).with_speed(2.0);
    for unit in [CART, wagon, barrow, CART.with_turning_radius(0.0)] {
        for (step, metres) in (0..8).flat_map(|step| [0.7, 2.5, 6.0, 18.0].map(|metres| (step, metres))) {
            trip(unit, &[], from, from + Vec2::from_angle(0.1 + step as f32 * 0.785) * metres, 20);
        }
    }
}

#[test]
fn a_cart_drives_round_to_a_far_goal_behind_it_and_backs_up_to_a_near_one() {
    assert_eq!(trip(CART, &[], vec2(30.0, 20.0), vec2(30.0, 50.0), 16), 0.0);
    assert!(trip(CART, &[], vec2(30.0, 20.0), vec2(30.0, 23.0), 5) > 2.8);
}

#[test]
fn a_cart_backs_out_of_an_alley_and_turns_in_three_points_in_a_street() {
    for (width, least_backed, most_backed) in [(2, 18.0, 30.0), (3, 18.0, 30.0), (5, 1.0, 14.0), (7, 0.5, 6.0)] {
        let walls = [CellRect::new(0, 0, 28, 30), CellRect::new(28 + width, 0, 32, 30)];
        let backed = trip(CART, &walls, vec2(28.0 + width as f32 / 2.0, 10.0), vec2(10.0, 50.0), 35);
        assert!((least_backed..most_backed).contains(&backed), "in {width} m it backs up {backed} m");
    }
}

#[test]
fn a_cart_gets_round_corners_and_through_gates() {
    for gate in [2, 3, 4, 6] {
        let walls = [CellRect::new(20, 0, 2, 40), CellRect::new(20, 40 + gate, 2, 20), CellRect::new(34, 14, 2, 46)];
        for unit in [CART, CART.with_turning_radius(0.0), CART.with_turning_radius(5.0).with_speed(7.0)] {
            trip(unit, &walls, vec2(10.0, 10.0), vec2(50.0, 50.0), 60);
        }
    }
}

#[test]
fn carts_form_up_together_and_pass_through_a_crowd() {
    for count in [2, 4, 9] {
        let mut host = Host::with_walls(&[]);
        let carts: Vec<Entity> =
            (0..count).map(|i| host.spawn(CART, 6.0 + 3.0 * (i % 3) as f32, 25.0 + 3.0 * (i / 3) as f32)).collect();
        for i in 0..60 {
            host.spawn(Unit::default(), 28.0 + 1.2 * (i % 5) as f32, 22.0 + 1.2 * (i / 5) as f32);
        }
        host.send(UnitCommand::order(carts.clone(), UnitMove::to(vec2(50.0, 30.0))));
        drive(&mut host, &carts, 45);
        assert_eq!(host.heard::<UnitArrived>().len(), count);
        for (i, &cart) in carts.iter().enumerate() {
            let gap = |&other: &Entity| host.body(cart).position().distance(host.body(other).position());
            assert!(host.body(cart).velocity() == Vec2::ZERO && carts[..i].iter().all(|other| gap(other) > 1.78));
        }
    }
}

#[test]
fn two_carts_that_meet_head_on_pass_each_other() {
    let mut host = Host::with_walls(&[]);
    let ends = [vec2(30.0, 10.0), vec2(30.0, 50.0)];
    let carts = ends.map(|end| host.spawn(CART, end.x, end.y));
    host.send(UnitCommand::order(carts.to_vec(), Task::Targets(vec![ends[1], ends[0]])));
    drive(&mut host, &carts, 22);
    assert!(host.body(carts[0]).position().distance(ends[1]) < 0.15);
    assert!(host.body(carts[1]).position().distance(ends[0]) < 0.15);
}

#[test]
fn a_tank_that_is_walled_in_is_not_counted_as_in_place() {
    let tanks = r#"{ name = "a", positions = [[10, 10], [30, 10]], radius = 1.5, turn_rate = 90 }"#;
    let order = r#"{ time = 0, action = "move", units = [0], to = [40, 20] }"#;
    let mut simulation = crate::run::start([50, 30], "[20, 0, 1, 30]", tanks, order);
    simulation.run(600).unwrap();
    let summary = simulation.summary();
    assert_eq!((summary.arrived, summary.cut_off), (1, 1));
    assert!(summary.to_string().starts_with("1 of 2 units in place"), "{summary}");
}
