use tercio_core::engine::saves::Description;
use tercio_core::engine::{Aim, Command, Deployment, Drill, Engine, Event, Move, RegimentId, Setting, UnitId, Units};
use tercio_core::formation::Shape;
use tercio_core::glam::Vec2;
use tercio_core::math;

use crate::{assert_all_rest_in_place, block, build, field, spawn, spawn_each, wait};

fn named(name: &str) -> Units {
    Units::Regiments(vec![name.into()])
}

/// The least and greatest corner of a regiment.
fn ground_of(engine: &Engine, regiment: u32) -> (Vec2, Vec2) {
    math::bounds(engine.state().members(RegimentId(regiment)).map(|unit| unit.body.position()))
}

fn middle_of(engine: &Engine, regiment: u32) -> Vec2 {
    engine.state().middle_of(RegimentId(regiment)).unwrap()
}

fn two_wings() -> Engine {
    let mut engine = field(120);
    spawn(&mut engine, "left", 36, 40.0, 100.0);
    spawn(&mut engine, "right", 36, 70.0, 100.0);
    engine
}

#[test]
fn regiments_keep_their_array_and_their_drills() {
    let mut engine = two_wings();
    let mut line = Drill::of(Shape::Line);
    line.width = Some(18);
    engine.apply(Command::Drill { units: named("left"), drill: line }).unwrap();
    for y in [70.0, 30.0] {
        engine.apply(Command::deploy(Units::All, Deployment::to(Vec2::new(55.0, y)))).unwrap();
        wait(&mut engine, 20);
        assert!(middle_of(&engine, 0).distance(Vec2::new(40.0, y)) < 0.1);
        assert!(middle_of(&engine, 1).distance(Vec2::new(70.0, y)) < 0.1);
        let sizes = [0, 1].map(|regiment| ground_of(&engine, regiment)).map(|(min, max)| (max - min).round());
        assert_eq!(sizes, [Vec2::new(20.0, 1.0), Vec2::splat(6.0)]);
    }
}

#[test]
fn regiments_share_a_line_and_remember_its_width() {
    let mut engine = two_wings();
    let line = Aim::Line(vec![Vec2::new(40.0, 70.0), Vec2::new(70.0, 70.0)]);
    engine.apply(Command::deploy(Units::All, line)).unwrap();
    wait(&mut engine, 20);
    let [(west, left_end), (right_end, east)] = [0, 1].map(|regiment| ground_of(&engine, regiment));
    assert!((west.x - 40.0).abs() < 0.6 && (east.x - 70.0).abs() < 0.6 && left_end.x + 2.0 < right_end.x);
    assert!(engine.state().regiments().iter().all(|regiment| regiment.drill.as_ref().unwrap().width == Some(12)));
}

#[test]
fn a_pursuit_follows_a_regiment_that_marches_off_even_through_a_description() {
    let mut engine = two_wings();
    engine.apply(Command::deploy(named("left"), Aim::Pursue(UnitId(50).into()))).unwrap();
    engine.apply(Command::order(named("right"), Move::to(Vec2::new(100.0, 20.0)))).unwrap();
    wait(&mut engine, 3);
    let mut engine = Engine::from(Description::of(engine.state()).rebuild());
    wait(&mut engine, 40);
    assert!(middle_of(&engine, 0).distance(Vec2::new(100.0, 20.0)) < 15.0);
}

#[test]
fn a_unit_is_in_its_teams_regiment_of_the_name_that_it_was_last_given() {
    let mut engine = two_wings();
    engine.apply(Command::Enrol { units: Units::Runs(vec![[30, 41]]), regiment: "centre".into() }).unwrap();
    engine.apply(Command::Tune { units: vec![UnitId(30)].into(), settings: vec![(Setting::Team, 2.0)] }).unwrap();
    engine.apply(Command::Remove(vec![UnitId(31), UnitId(32)].into())).unwrap();
    engine.apply(Command::Disable(vec![UnitId(33)].into())).unwrap();
    for state in [engine.state(), &Description::of(engine.state()).rebuild()] {
        let regiments = (0..).zip(state.regiments());
        let rolls =
            regiments.map(|(id, own)| (&own.name[..], own.team, state.members(RegimentId(id)).count(), own.losses));
        let wanted = [("left", 0, 30, 0), ("right", 0, 30, 0), ("centre", 0, 8, 2), ("centre", 2, 1, 0)];
        assert_eq!(rolls.collect::<Vec<_>>(), wanted);
        assert_eq!(state.record(UnitId(33)).unwrap().regiment, RegimentId(2));
    }
}

#[test]
fn a_tercio_is_made_together_until_one_regiment_is_sent_alone() {
    let mut engine = two_wings();
    engine.apply(Command::Drill { units: Units::All, drill: Drill::of(Shape::Tercio) }).unwrap();
    let everyone: Vec<UnitId> = engine.state().unit_ids().collect();
    assert_eq!(engine.state().parties(&everyone).len(), 1);
    engine.apply(Command::deploy(named("left"), Aim::Here)).unwrap();
    assert_eq!(engine.state().parties(&everyone).len(), 2);
}

#[test]
fn a_drill_that_is_too_large_for_the_map_is_changed_and_that_is_told() {
    let mut engine = field(30);
    spawn(&mut engine, "foot", 100, 15.0, 15.0);
    let mut loose = Drill::of(Shape::Square);
    loose.spacing = Some(9.0);
    engine.apply(Command::Drill { units: Units::All, drill: loose }).unwrap();
    engine.apply(Command::deploy(Units::All, Aim::Here)).unwrap();
    assert!(engine.take_events().contains(&Event::Refitted("Closed up to fit the map.".into())));
}

#[test]
fn a_deployment_of_nobody_or_after_nobody_does_nothing() {
    let mut engine = two_wings();
    let before = engine.state().checksum();
    for aim in [Aim::Here, Aim::Line(vec![Vec2::ONE]), Aim::Point { to: Vec2::ONE, facing: Some(90.0) }] {
        engine.apply(Command::deploy(Units::Ids(Vec::new()), aim)).unwrap();
    }
    engine.apply(Command::deploy(Units::All, Aim::Pursue(UnitId(999).into()))).unwrap();
    assert_eq!(engine.state().checksum(), before);
}

/// Where a deployment of everyone would put each regiment: its least and greatest corner.
fn grounds_after(engine: &Engine, deployment: impl Into<Deployment>) -> Vec<(Vec2, Vec2)> {
    let state = engine.state().preview([Command::deploy(Units::All, deployment)]).unwrap();
    let regiments = (0..state.regiments().len() as u32).map(RegimentId);
    regiments.map(|regiment| math::bounds(state.members(regiment).map(|unit| unit.goal()))).collect()
}

#[test]
fn an_order_into_a_fort_puts_inside_all_that_fit() {
    // They fit side by side, then only in two lines, and then only in close ranks.
    for counts in [[36, 36, 36], [100, 144, 100], [250, 400, 250]] {
        for click in [Vec2::new(60.0, 26.0), Vec2::new(47.0, 13.0), Vec2::new(60.0, 40.0)] {
            let mut engine = field(120);
            build(&mut engine, &[[42, 8, 36, 2], [42, 10, 2, 32], [76, 10, 2, 32], [42, 42, 12, 2], [66, 42, 12, 2]]);
            for (index, name) in ["left", "centre", "right"].into_iter().enumerate() {
                spawn(&mut engine, name, counts[index], 30.0 * (index + 1) as f32, 90.0);
            }
            let grounds = grounds_after(&engine, Deployment::to(click));
            let is_inside = |point: Vec2| point.clamp(Vec2::new(44.0, 10.0), Vec2::new(76.0, 42.0)) == point;
            assert!(
                grounds.iter().all(|&(min, max)| is_inside(min) && is_inside(max)),
                "{counts:?} to {click}: {grounds:?}"
            );
            assert!(counts[0] > 36 || grounds[0].1.x < grounds[1].0.x && grounds[1].1.x < grounds[2].0.x);
        }
    }
}

#[test]
fn on_a_quarter_turn_the_left_wing_stays_on_the_left() {
    for facing in [-100.0, -90.0, -80.0, 80.0, 90.0, 100.0] {
        let grounds = grounds_after(&two_wings(), Aim::Point { to: Vec2::splat(55.0), facing: Some(facing) });
        let right = math::bearing_to_direction(facing).perp();
        assert!((grounds[1].0 - grounds[0].0).dot(right) > 29.0, "for {facing}: {grounds:?}");
    }
}

#[test]
fn in_a_tercio_with_horse_the_foot_keep_their_own_spacing() {
    let mut engine = field(120);
    spawn(&mut engine, "pikes", 64, 40.0, 100.0);
    spawn_each(&mut engine, "shot", &[(Setting::Rank, 1.0)], block(Vec2::new(55.0, 96.0), 6, 36, 1.2));
    spawn_each(&mut engine, "horse", &[(Setting::Radius, 0.7)], block(Vec2::new(70.0, 96.0), 4, 8, 2.1));
    engine.apply(Command::Drill { units: Units::All, drill: Drill::of(Shape::Tercio) }).unwrap();
    let [pikes, shot, horse] = grounds_after(&engine, Aim::Point { to: Vec2::splat(60.0), facing: Some(0.0) })[..]
    else {
        panic!()
    };
    assert!((pikes.1 - pikes.0).abs_diff_eq(Vec2::splat(7.0 * 1.2), 0.01), "{pikes:?}");
    assert!(horse.0.x < shot.0.x && shot.1.x < horse.1.x);
}

#[test]
fn regiments_that_fill_a_fort_get_in_one_after_the_other() {
    let mut engine = field(70);
    build(&mut engine, &[[24, 8, 20, 2], [24, 10, 2, 16], [42, 10, 2, 16], [24, 26, 7, 2], [37, 26, 7, 2]]);
    for (name, count, x) in [("left", 60, 16.0), ("centre", 110, 34.0), ("right", 60, 52.0)] {
        spawn(&mut engine, name, count, x, 50.0);
    }
    engine.apply(Command::deploy(Units::All, Deployment::to(Vec2::new(34.0, 18.0)))).unwrap();
    wait(&mut engine, 50);
    assert_all_rest_in_place(&engine);
    assert!(engine.state().units().all(|unit| unit.body.position().y < 26.0));
}
