//! Links, gates and effects as components, in a world with other units than cells, and in scenarios.

use bevy::prelude::*;
use tercio::prelude::*;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Checkpoint, Simulator, checksum};

use crate::files::reopened;
use crate::host::Host;

const WALL: CellRect = CellRect { min: IVec2::new(30, 0), max: IVec2::new(32, 60) };

fn link_count(host: &mut Host) -> usize {
    Simulator::state_of(host.wait(0.1).world()).links().count()
}

#[test]
fn a_ladder_follows_its_entity_and_observers_hear_the_climb_in_a_game_of_pixels() {
    let grid = Grid::from_fn(60, 60, |cell| WALL.contains(cell)).unwrap();
    let mut host = Host::on(Battlefield::new(grid).with_plane(Plane::XY).with_cell_size(10.0).centred());
    let upright = Link::new(Vec2::Y * 25.0, Vec2::Y * -25.0, 1.0).one_way();
    let turned = Transform::from_xyz(10.0, 100.0, 0.0).with_rotation(Quat::from_rotation_z(90f32.to_radians()));
    let ladder = host.world().spawn((upright, turned)).id();
    let unit = Unit::default().with_radius(4.0).with_speed(40.0);
    let climber = host.world().spawn((unit, Transform::from_xyz(-60.0, 100.0, 0.0))).id();
    host.send(UnitCommand::order(climber, UnitMove::to(vec2(100.0, 100.0))));
    host.send(UnitCommand::queued(climber, UnitMove::to(vec2(100.0, 150.0))));
    host.wait(1.5);
    let ride = host.ask(move |query| query.ride(climber)).unwrap();
    assert!(ride.from.distance(vec2(-15.0, 100.0)) < 0.01 && (0.2..0.8).contains(&ride.progress()));
    let entered = host.heard::<EnteredLink>();
    let name = ride.link.clone();
    assert_eq!((entered[0].entity, host.ask(move |query| query.link(&name))), (climber, Some(ladder)));
    assert_eq!(host.ask(move |query| query.queue(climber)), [UnitMove::to(vec2(100.0, 150.0)).into()]);
    host.world().despawn(ladder);
    assert_eq!(link_count(&mut host), 0);
    assert_eq!(host.wait(1.0).heard::<LeftLink>().len(), 1);
    host.wait(6.0).send(UnitCommand::push(climber, Vec2::Y * 100.0, 0.5));
    let thrown_to = host.wait(0.5).body(climber).position();
    assert!(thrown_to.distance(vec2(100.0, 200.0)) < 4.0, "{thrown_to}");
}

#[test]
fn a_rollback_undoes_links_that_were_added_moved_and_removed() {
    let mut host = Host::with_walls(&[WALL]);
    let ladder = || Link::new(Vec2::X * -2.5, Vec2::X * 2.5, 1.0);
    let [moved, removed] = [10.0, 20.0].map(|z| host.spawn(ladder(), 31.0, z));
    let checkpoint = Checkpoint::capture(host.world());
    host.world().get_mut::<Transform>(moved).unwrap().translation.z = 50.0;
    host.world().despawn(removed);
    let added = [30.0, 40.0].map(|z| host.spawn(ladder(), 31.0, z));
    assert_eq!(link_count(&mut host), 3);
    checkpoint.try_restore(host.world()).unwrap();
    assert_eq!(Checkpoint::capture(host.world()).checksum(), checkpoint.checksum());
    assert_eq!(host.world().get::<Transform>(moved).unwrap().translation.z, 10.0);
    assert!(added.iter().all(|&entity| host.world().get_entity(entity).is_err()));
    assert_eq!((link_count(&mut host), host.world().query::<&Link>().iter(host.world()).len()), (2, 2));
}

#[test]
fn a_gate_opens_to_whom_its_component_names() {
    let mut host = Host::with_walls(&[CellRect::new(30, 0, 2, 28), CellRect::new(30, 32, 2, 28)]);
    let gate = host.spawn((Obstacle::Box(vec2(2.0, 4.0)), Gate(vec![1])), 31.0, 30.0);
    let [own, foe] = [1, 2].map(|team| host.spawn(Unit::default().with_team(team), 10.0, 10.0 * f32::from(team)));
    let passes = |host: &mut Host| {
        host.wait(0.1)
            .ask(move |query| [own, foe].map(|unit| query.can_reach(unit, Vec2::splat(10.0), Vec2::splat(50.0))))
    };
    assert_eq!(passes(&mut host), [true, false]);
    let checkpoint = Checkpoint::capture(host.world());
    host.world().get_mut::<Gate>(gate).unwrap().0 = vec![2];
    assert_eq!(passes(&mut host), [false, true]);
    host.world().entity_mut(gate).remove::<Gate>();
    assert_eq!(passes(&mut host), [false, false]);
    checkpoint.try_restore(host.world()).unwrap();
    assert_eq!(passes(&mut host), [true, false]);
}

const CASTLE: &str = r#"
version = 1
map = { size = [60, 60], walls = [[30, 0, 2, 28], [30, 32, 2, 28]] }
class = [{ name = "foot" }]
alliance = [{ teams = [1, 3] }]
link = [{ name = "ladder", from = [28, 10], to = [34, 10], seconds = 2, every = 1, classes = "Foot", one_way = true }]
group = [{ name = "a", count = 9, at = [20, 10], class = "foot", team = 2 }, { name = "b", count = 4, at = [20, 40], team = 3 }]
event = [
    { time = 0, action = "obstacle", obstacle = 0, rects = [[30, 28, 2, 4]], open_to = [1] },
    { time = 0, action = "move", group = ["a", "b"], to = [50, 20], own_pace = true },
    { time = 0, action = "move", group = "b", to = [50, 50], queue = true },
    { time = 1, action = "hold", group = "b", interrupt = true },
    { time = 2, action = "freeze", units = 0, lasts = 4 },
    { time = 2, action = "scale_speed", units = 1, factor = 0.5, lasts = 9 },
    { time = 4, action = "push", units = 2, velocity = [-3, 0], lasts = 0.5 },
    { time = 5, action = "skip", group = "b" },
    { time = 5, action = "cure", units = 1 },
    { time = 6, action = "unqueue", units = 9, first = 0, count = 1 },
    { time = 6, action = "link", name = "ferry", from = [28, 20], to = [34, 20], seconds = 1 },
    { time = 7, action = "unlink", name = "ladder" },
    { time = 30, action = "unally", teams = [1, 3] },
    { time = 31, action = "ally", teams = [2, 3] },
]
"#;

#[test]
fn every_new_key_is_written_as_it_was_read_and_survives_a_save() {
    let scenario = Scenario::parse(CASTLE, "").unwrap();
    assert_eq!(reopened(&scenario), scenario);
    let mut whole = Simulation::new(&scenario).unwrap();
    whole.run(100).unwrap();
    let saves = [Scenario::exact_save(whole.world_mut(), "save"), Scenario::snapshot(whole.world(), "save")];
    whole.run(1400).unwrap();
    for (save, is_exact) in saves.into_iter().zip([true, false]) {
        let read = reopened(&save);
        assert_eq!(read, save);
        let mut resumed = Simulation::new(&read).unwrap();
        resumed.run(1400).unwrap();
        assert!(resumed.bodies().all(|(_, body)| body.position().x > 40.0));
        assert!(!is_exact || checksum(resumed.world()) == checksum(whole.world()));
    }
}

#[test]
fn a_slip_in_a_link_or_an_effect_is_named_with_its_line() {
    for (right, wrong, cause) in [
        ("to = [34, 10]", "to = [340, 10]", "line 6: `to` is off the map"),
        ("classes = \"Foot\"", "classes = \"horse\"", "line 6: unknown class `horse`"),
        ("seconds = 2,", "seconds = -2,", "line 6: `seconds` must be from 0"),
        ("{ teams = [1, 3] }", "{ teams = [1] }", "line 5: `teams` must list at least two"),
        ("\"unlink\", name = \"ladder\"", "\"unlink\", name = \"lader\"", "unknown link `lader`"),
        ("interrupt = true", "interrupt = true, queue = true", "`interrupt` cannot go with `queue`"),
        ("units = 0, lasts = 4", "units = 0", "`lasts` is missing"),
        ("units = 0, lasts = 4", "units = 99, lasts = 4", "unknown unit 99"),
    ] {
        let error = Scenario::parse(&CASTLE.replace(right, wrong), "").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
