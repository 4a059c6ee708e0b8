//! Readers and writers.

use bevy::math::{IVec2, Vec2};
use proptest::prelude::*;
use tercio::formation::PictureFile;
use tercio::formation::{Ink, Picture};
use tercio::map::Grid;
use tercio::map::GridFile;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Command, Move, Task, UnitId};

use crate::run::{positions, text};

const EVERY_KEY: &str = include_str!("../saved/scenario-1.toml");
const SUN: &[u8] = include_bytes!("../../assets/pictures/sun.png");
const MAP: &str = "type octile\nheight 2\nwidth 3\nmap\n.G@\nSTW\n";

pub fn reopened(scenario: &Scenario) -> Scenario {
    let folder = tempfile::tempdir().unwrap();
    scenario.save(folder.path().join("a.toml")).unwrap();
    Scenario::open(folder.path().join("a.toml")).unwrap()
}

#[test]
fn files_of_format_1_open_and_play() {
    for (kind, units) in [("scenario", 23), ("recording", 9), ("snapshot", 9)] {
        let scenario = Scenario::open(format!("tests/saved/{kind}-1.toml")).unwrap();
        let mut simulation = Simulation::new(&scenario).unwrap();
        let before = positions(&simulation);
        simulation.run(scenario.ticks()).unwrap();
        assert!(simulation.summary().units == units && positions(&simulation) != before, "{kind}");
    }
}

#[test]
fn what_is_saved_reads_back_the_same() {
    let scenario = Scenario::parse(EVERY_KEY, "").unwrap();
    let saved = reopened(&scenario);
    assert_eq!(saved, reopened(&saved));
    let hashes = [scenario, saved].map(|scenario| {
        let mut simulation = Simulation::new(&scenario).unwrap();
        simulation.run(scenario.ticks()).unwrap();
        simulation.summary().hash
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_snapshot_at_any_moment_opens_with_the_units_where_they_stood() {
    let mut simulation = Simulation::new(&Scenario::parse(EVERY_KEY, "").unwrap()).unwrap();
    let sorted = |simulation: &Simulation| {
        positions(simulation)
            .iter()
            .map(|at| at.to_array().map(f32::to_bits))
            .collect::<std::collections::BTreeSet<_>>()
    };
    for _ in 0..14 {
        simulation.run(31).unwrap();
        let mut resumed =
            Simulation::new(&reopened(&Scenario::snapshot(simulation.world(), "saved \"game\"\n"))).unwrap();
        assert_eq!(sorted(&resumed), sorted(&simulation));
        resumed.run(450).unwrap();
        assert_eq!(resumed.summary().units, 23);
    }
}

#[test]
fn a_snapshot_keeps_the_orders_in_hand_and_in_the_queue() {
    let events = r#"{ time = 0, action = "move", group = "a", to = [30, 10] },
        { time = 0, action = "move", group = "a", to = [30, 30], queue = true }"#;
    let mut simulation = crate::run::start([40, 40], "", r#"{ name = "a", count = 4, at = [5, 10] }"#, events);
    simulation.run(60).unwrap();
    let mut resumed = Simulation::new(&reopened(&Scenario::snapshot(simulation.world(), "saved"))).unwrap();
    resumed.run(450).unwrap();
    assert!(crate::run::centre(&positions(&resumed)).distance([30.0, 30.0].into()) < 0.01);
}

#[test]
fn a_snapshot_drops_scripted_targets_for_units_that_are_gone_and_keeps_the_rest() {
    let events = r#"{ time = 2, action = "move", units = [0, 1, 2], targets = [[30, 5], [30, 10], [30, 15]] }"#;
    let groups = r#"{ name = "a", positions = [[5, 5], [5, 10], [5, 15]] }"#;
    let mut simulation = crate::run::start([40, 20], "", groups, events);
    simulation.send(Command::Remove(vec![UnitId(1)].into()));
    simulation.run(30).unwrap();
    let mut resumed = Simulation::new(&reopened(&Scenario::snapshot(simulation.world(), "saved"))).unwrap();
    resumed.run(360).unwrap();
    assert_eq!(positions(&resumed), [[30.0, 5.0].into(), [30.0, 15.0].into()]);
}

#[test]
fn a_snapshot_with_an_emptied_group_opens_and_its_script_refills_it() {
    let events = r#"{ time = 0, action = "remove", group = "a", count = 4 },
        { time = 2, action = "spawn", group = "a", count = 1, at = [5, 5] },
        { time = 3, action = "move", units = [4], to = [15, 5] }"#;
    let mut simulation = crate::run::start([20, 20], "", r#"{ name = "a", count = 4, at = [10, 10] }"#, events);
    simulation.run(30).unwrap();
    let mut resumed = Simulation::new(&reopened(&Scenario::snapshot(simulation.world(), "saved"))).unwrap();
    resumed.run(240).unwrap();
    assert_eq!(positions(&resumed), [[15.0, 5.0].into()]);
}

#[test]
fn a_spawn_may_use_ground_that_an_earlier_event_clears() {
    let events = r#"{ time = 0, action = "clear", rect = [0, 0, 20, 20] },
        { time = 1, action = "spawn", group = "a", count = 100, at = [10, 10] }"#;
    let mut simulation = crate::run::start([20, 20], "[0, 1, 20, 19]", r#"{ name = "a", positions = [] }"#, events);
    simulation.run(31).unwrap();
    assert_eq!(simulation.summary().units, 100);
}

#[test]
fn every_demo_has_a_hint_and_something_to_watch() {
    for demo in ["battlefield", "parade", "siege", "plaza", "corridor", "circle", "horde"] {
        assert!(std::fs::read_to_string(format!("assets/demos/{demo}.toml")).unwrap().contains("description = "));
        let mut simulation = Simulation::new(&Scenario::open(demo).unwrap()).unwrap();
        let before = positions(&simulation);
        simulation.run(if demo == "horde" { 10 } else { 90 }).unwrap();
        assert_ne!(positions(&simulation), before, "{demo}");
    }
}

#[test]
fn maps_read_alike_however_they_were_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{MAP}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let untidy = "\u{feff}Width 3 \r\n\r\nTYPE octile\r\nheight\t2.0\r\nmap\r\n.G@  \r\nSTW";
    for bytes in [&utf16, untidy.as_bytes(), MAP.as_bytes()] {
        assert_eq!(Grid::from_bytes(bytes), Grid::from_fn(3, 2, |cell| cell.x + cell.y >= 2));
    }
}

#[test]
fn refusals_name_the_cause() {
    let event = |event: &str| {
        text([20, 20], "", r#"{ name = "a", count = 4, at = [5, 5] }"#, &format!("{{ time = 0, {event} }}"))
    };
    for (scenario, cause) in [
        (event(r#"action = "move", group = "a", too = [1, 1]"#), "line 5: unknown key `too`"),
        (event(r#"action = "move", group = "a", to = [1, 1e39]"#), "finite"),
        (event(r#"action = "move", group = "a", to = [1, 1], spacing = 0"#), "spacing"),
        (
            event(r#"action = "move", group = "a", to = [1, 1], formation = "ring", image = "x""#),
            "`image` does not go with",
        ),
        (event(r#"action = "stop", units = ["0-4"]"#), "unknown unit 4"),
        (event(r#"action = "stop", units = ["0-4000000000"]"#), "limit"),
        (event(r#"action = "block", rect = [30, 0, 1, 1]"#), "off the map"),
        (event(r#"action = "spawn", group = "a", count = 9999, at = [1, 1]"#), "room"),
        (text([20, 20], "", r#"{ name = "a", positions = [[21, 1]] }"#, ""), "off the map"),
        (text([20, 20], "", r#"{ name = "a", positions = [], max_neighbors = 17 }"#, ""), "from 0 to 16"),
    ] {
        let error = Scenario::parse(&scenario, "").unwrap_err().to_string();
        assert!(error.contains(cause), "`{error}` lacks `{cause}`");
    }
}

#[test]
fn a_picture_that_is_cut_short_is_refused_in_every_format() {
    use image::ImageFormat::{Bmp, Gif, Jpeg, Png, WebP};
    let noise = image::RgbImage::from_fn(64, 64, |x, y| image::Rgb([((x * 37) ^ (y * 91)) as u8; 3]));
    for format in [Png, Jpeg, Bmp, Gif, WebP] {
        let mut file = std::io::Cursor::new(Vec::new());
        noise.write_to(&mut file, format).unwrap();
        let whole = file.into_inner();
        assert_eq!(Picture::from_bytes(&whole, Ink::Dark).unwrap().size().x, 64);
        for tenths in 1..10 {
            let error = Picture::from_bytes(&whole[..whole.len() * tenths / 10], Ink::Dark).unwrap_err();
            assert!(names_a_cause(&error, &["damaged picture"]), "{format:?}: {error}");
        }
    }
}

#[test]
fn a_patrol_with_no_further_points_is_saved_and_opened() {
    let mut simulation = crate::run::start([40, 20], "", r#"{ name = "a", count = 1, at = [5, 10] }"#, "");
    simulation.send(Command::order(vec![UnitId(0)], Task::Patrol(Move::to(Vec2::new(30.0, 10.0)), Vec::new())));
    simulation.run(30).unwrap();
    for saved in [Scenario::snapshot(simulation.world(), "a"), Scenario::exact_save(simulation.world_mut(), "a")] {
        let mut resumed = Simulation::new(&reopened(&saved)).unwrap();
        resumed.run(300).unwrap();
        assert!(positions(&resumed)[0].distance(Vec2::new(30.0, 10.0)) < 0.5);
    }
}

#[test]
fn long_lists_and_many_tables_read_like_short_ones_and_faults_in_them_keep_their_lines() {
    let points: Vec<String> = (0..300).map(|n| format!("[{}.5, {}], # ] [[event]]", n % 20, n / 20 + 1)).collect();
    let list = format!("[\n{}\n]", points.join("\n"));
    let headed =
        format!("version = 1\nmap.size = [20, 20]\n[[group]] # one\nname = '''\n[[group]]'''\npositions = {list}");
    let inline = text([20, 20], "", &format!("{{ name = 'a', positions = {list} }}"), "");
    for (scenario, line) in [(headed, 207), (inline, 205)] {
        let simulation = Simulation::new(&Scenario::parse(&scenario, "").unwrap()).unwrap();
        assert_eq!(positions(&simulation).len(), 300);
        assert_eq!(positions(&simulation)[299], Vec2::new(19.5, 15.0));
        for fault in ["[0.5, true],", "[0.5 11],", ", [0.5, 11],", "[0.5, 11] 4,"] {
            let error = Scenario::parse(&scenario.replace("[0.5, 11],", fault), "").unwrap_err().to_string();
            assert!(error.starts_with(&format!("line {line}: ")), "{fault} gives {error}");
        }
    }
}

fn names_a_cause(error: &tercio::Error, causes: &[&str]) -> bool {
    causes.iter().any(|cause| error.to_string().contains(cause))
}

fn damaged(original: &'static [u8]) -> impl Strategy<Value = Vec<u8>> {
    let junk = prop::sample::select(vec!["", "-", "9999", "0", ".", "e9", "\"", "[", "\n", "é", "\0", "nan"]);
    prop::collection::vec((0..original.len(), 0..3usize, junk), 1..3).prop_map(move |edits| {
        edits.into_iter().fold(original.to_vec(), |mut bytes, (at, length, junk)| {
            bytes.splice(at.min(bytes.len())..(at + length).min(bytes.len()), junk.bytes());
            bytes
        })
    })
}

proptest! {
    #![proptest_config(crate::cases(400))]

    #[test]
    fn a_damaged_scenario_plays_soundly_or_is_refused(bytes in damaged(EVERY_KEY.as_bytes())) {
        match Scenario::parse(&String::from_utf8_lossy(&bytes), "").and_then(|scenario| Simulation::new(&scenario)) {
            Ok(mut simulation) => {
                if let Err(error) = simulation.run(400) {
                    prop_assert!(error.to_string().starts_with("at ") && names_a_cause(&error, &["room", "unknown"]), "{error}");
                }
                prop_assert!(positions(&simulation).iter().all(|at| at.is_finite()));
            }
            Err(error) => prop_assert!(names_a_cause(&error, &["line", "fit", "limit"]), "{error}"),
        }
    }

    #[test]
    fn a_damaged_map_keeps_its_size_or_is_refused(bytes in damaged(MAP.as_bytes())) {
        match Grid::from_bytes(&bytes) {
            Ok(grid) => prop_assert_eq!(grid.size(), IVec2::new(3, 2)),
            Err(error) => prop_assert!(names_a_cause(&error, &["line", "header", "not a"]), "{error}"),
        }
    }

    #[test]
    fn a_damaged_picture_reads_as_before_or_is_refused(
        bytes in damaged(SUN),
    ) {
        match Picture::from_bytes(&bytes, Ink::Auto) {
            Ok(picture) => prop_assert!(picture == Picture::from_bytes(SUN, Ink::Auto).unwrap()),
            Err(error) => prop_assert!(names_a_cause(&error, &["damaged picture", "not a PNG"]), "{error}"),
        }
    }
}
