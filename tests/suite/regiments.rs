//! Regiments in scripts, saves, battles and a game's own world.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use tercio::battle::Battle;
use tercio::prelude::*;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Deployment, RegimentId, Simulator, UnitId};

use crate::host::Host;

const WINGS: &str = r#"
version = 1
map = { size = [120, 120] }
group = [{ name = "foot", count = 72, at = [60, 100] }]
event = [
  { time = 0, action = "enrol", units = "0-35", name = "van" },
  { time = 0, action = "drill", regiment = "van", formation = "line", width = 18 },
  { time = 0, action = "deploy", group = "foot" },
  { time = 5, action = "disable", units = 71 },
  { time = 10, action = "deploy", regiment = "van", to = [30, 50], facing = 0 },
  { time = 11, action = "deploy", regiment = "foot", line = [[70, 70], [90, 70]] },
]
"#;

fn run(text: &str, ticks: u32) -> Simulation {
    let mut simulation = Simulation::new(&Scenario::parse(text, "").unwrap()).unwrap();
    simulation.run(ticks).unwrap();
    simulation
}

#[test]
fn a_script_raises_drills_and_deploys_regiments_and_its_save_goes_on_with_them() {
    let mut first = run(WINGS, 200);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.toml");
    Scenario::snapshot(first.world_mut(), "wings").save(&path).unwrap();
    for simulation in [run(WINGS, 1200), run(&std::fs::read_to_string(&path).unwrap(), 1000)] {
        let state = Simulator::state_of(simulation.world());
        let ground = |id| tercio::math::bounds(state.members(RegimentId(id)).map(|unit| unit.body.position()));
        let [(west, east), (left, right)] = [0, 1].map(ground);
        assert!((west.x - 70.0).abs() < 0.6 && (east.x - 90.0).abs() < 0.6, "{west} {east}");
        assert_eq!([left, right].map(Vec2::round), [Vec2::new(20.0, 49.0), Vec2::new(40.0, 51.0)]);
        assert!(state.disabled().eq([UnitId(71)]));
    }
}

#[test]
fn an_unknown_regiment_is_named_before_the_first_tick() {
    let error = Scenario::parse(&WINGS.replace(r#"regiment = "foot""#, r#"regiment = "rear""#), "").unwrap_err();
    assert!(error.to_string().contains("unknown regiment `rear`"), "{error}");
}

#[test]
fn merged_regiments_run_together_and_those_who_change_sides_are_no_losses() {
    let scene = |events: &str| {
        let groups = r#"group = [
          { name = "few", count = 4, at = [20, 20], team = 1, health = 1, morale = 0.4 },
          { name = "far", count = 4, at = [80, 80], team = 1, health = 1, morale = 0.4 },
          { name = "foe", count = 1, at = [20, 10], team = 2, damage = 5, reach = 15, reload = 1 },
        ]"#;
        run(&format!("version = 1\nmap = {{ size = [100, 100] }}\n{groups}\nevent = [{events}]"), 150)
    };
    let battle = |simulation: &Simulation| simulation.world().resource::<Battle>().clone();
    assert!(!battle(&scene("")).is_running(UnitId(4)));
    assert!(battle(&scene(r#"{ time = 0.1, action = "enrol", group = "far", name = "few" }"#)).is_running(UnitId(4)));
    let turned = battle(&scene(r#"{ time = 0.1, action = "tune", group = "far", team = 2 }"#));
    assert_eq!((turned.losses(1).0, turned.standing(2)), (4, 5));
}

#[test]
fn a_game_deploys_its_own_entities_in_its_own_units_and_disables_them_by_command() {
    let mut host = Host::on(Battlefield::new(Grid::new(60, 60).unwrap()).with_cell_size(2.0).centred());
    let [left, right] = [-20.0, 20.0].map(|x| host.spawn(Unit::default(), x, 30.0));
    host.send(UnitCommand::Enrol { units: right.into(), regiment: "right".into() });
    host.send(UnitCommand::deploy(vec![left, right], Deployment::to(Vec2::new(5.0, -20.0))));
    host.wait(20.0);
    assert_eq!(
        [left, right].map(|unit| host.body(unit).position().round()),
        [-15.0, 25.0].map(|x| Vec2::new(x, -20.0))
    );
    assert_eq!(host.ask(move |query| query.regiment(right).unwrap().1.name.clone()), "right");
    host.send(UnitCommand::Disable(left.into()));
    assert!(host.wait(0.1).world().entity(left).contains::<Disabled>());
    host.send(UnitCommand::Enable(left.into()));
    assert!(!host.wait(0.1).world().entity(left).contains::<Disabled>());
}
