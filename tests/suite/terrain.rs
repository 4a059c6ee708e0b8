//! Hills, roads, mud and water, and the classes that move over them.

use bevy::prelude::*;
use proptest::prelude::*;
use tercio::path::Pathfinder;
use tercio::prelude::*;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{CommandRefused, checksum};

use crate::files::reopened;
use crate::host::Host;
use crate::run::{assert_at_rest, centre, film, least_gap, positions, span};

const CLASSES: &str = r#"class = [
    { name = "foot", max_slope = 35, slope_drag = 1, speeds = { road = 1.5, mud = 0.3, ford = 0.6 } },
    { name = "wheels", speeds = { road = 2, mud = 0, ford = 0 } },
    { name = "boat", speeds = { water = 1, grass = 0, road = 0 } },
    { name = "wings", flies = true },
]"#;

fn text(map: &str, groups: &str, events: &str) -> String {
    format!("version = 1\nmap = {{ {map} }}\n{CLASSES}\ngroup = [{groups}]\nevent = [{events}]\n")
}

fn start(map: &str, groups: &str, events: &str) -> Simulation {
    Simulation::new(&Scenario::parse(&text(map, groups, events), "").unwrap()).unwrap()
}

/// Dijkstra's search, with each step as the docs define it.
fn least_cost(walls: &Grid, terrain: &Terrain, from: IVec2, to: IVec2) -> Option<f64> {
    let share = |cell: IVec2| if walls.is_solid(cell) { 0.0 } else { f64::from(terrain.share(1, cell)) };
    let steps = |&cell: &IVec2| {
        let around = CellRect::new(-1, -1, 3, 3).cells().filter(|&step| step != IVec2::ZERO);
        let open =
            around.filter(move |&step| [step, step.with_x(0), step.with_y(0)].iter().all(|&to| share(cell + to) > 0.0));
        let cost = move |step: IVec2| step.as_dvec2().length() * (1.0 / share(cell) + 1.0 / share(cell + step)) / 2.0;
        open.map(move |step| (cell + step, (1e6 * cost(step)) as u64))
    };
    let found = (share(from) > 0.0).then(|| pathfinding::prelude::dijkstra(&from, steps, |&cell| cell == to));
    found.flatten().map(|(_, cost)| cost as f64 / 1e6)
}

proptest! {
    #![proptest_config(crate::cases(40))]

    #[test]
    fn after_any_paints_and_edits_a_repaired_cost_equals_a_fresh_dijkstras(
        (hills, drag) in (0.0f32..3.0, 0.0f32..3.0),
        edits in prop::collection::vec((0..7usize, (0..40, 0..40, 1..24, 1..9), any::<bool>(), (0..40, 0..40)), 1..12),
    ) {
        let mut walls = Grid::new(40, 40).unwrap();
        let heights = Heights::from_fn(walls.size(), |at| hills * (at.x / 4.0).sin() * (at.y / 6.0).cos()).unwrap();
        let mut terrain = Terrain::flat(&walls).with_heights(heights).with_water_level(-2.4).unwrap();
        let foot = Class::new("foot").with_max_slope(33.0).with_slope_drag(drag);
        terrain.add_class(foot.with_speed("road", 2.0).with_speed("mud", 0.25).with_speed("ford", 0.6)).unwrap();
        let mut finder = Pathfinder::on_terrain(walls.clone(), terrain.clone(), 1).unwrap();
        let goal = IVec2::new(37, 28);
        finder.set_goal(goal);
        finder.length_from(IVec2::ONE);
        for (edit, (x, y, long, short), upright, from) in edits {
            let rect = if upright { CellRect::new(x, y, short, long) } else { CellRect::new(x, y, long, short) };
            if let Some(kind) = ["road", "mud", "ford", "water", "grass"].get(edit) {
                terrain.paint(rect, kind).and(finder.paint(rect, kind)).unwrap();
            } else {
                walls.set_solid(rect, edit == 5);
                finder.set_solid(rect, edit == 5);
            }
            let [repaired, fresh] = [finder.length_from(from.into()), least_cost(&walls, &terrain, from.into(), goal)];
            // Weights are whole 1,024ths.
            let is_equal = repaired.zip(fresh).map_or(repaired == fresh, |(a, b)| (a - b).abs() <= 1e-3 * b);
            prop_assert!(is_equal, "{repaired:?} is not {fresh:?}");
        }
    }
}

#[test]
fn a_unit_goes_out_of_its_way_for_a_road_and_crosses_mud_only_when_that_is_quicker() {
    // A large map plans on the coarse level.
    for (size, count) in [(160, 1), (160, 16), (480, 1), (480, 16)] {
        let farthest_south = |ground: &str| {
            let group = format!(r#"{{ name = "a", class = "foot", count = {count}, at = [10, 20] }}"#);
            let order = r#"{ time = 0, action = "move", group = "a", to = [150, 20] }"#;
            let mut simulation = start(&format!("size = [{size}, {size}], ground = [{ground}]"), &group, order);
            let frames = film(&mut simulation, 60);
            assert_at_rest(&mut simulation);
            frames.iter().map(|frame| centre(frame).y).fold(0.0, f32::max)
        };
        let scene = format!("{count} on {size} m");
        assert!(farthest_south(r#"{ kind = "road", rect = [0, 33, 160, 5] }"#) > 33.0, "{scene}");
        assert!(farthest_south(r#"{ kind = "road", rect = [0, 90, 160, 5] }"#) < 25.0, "{scene}");
        assert!(farthest_south(r#"{ kind = "mud", rect = [70, 0, 20, 50] }"#) > 49.0, "{scene}");
        assert!(farthest_south(r#"{ kind = "mud", rect = [70, 0, 4, 80] }"#) < 25.0, "{scene}");
    }
}

#[test]
fn a_formation_keeps_its_shape_over_a_ford_and_its_pace_past_a_puddle() {
    let march = |ground: &str| {
        let group = r#"{ name = "a", class = "foot", count = 64, at = [12, 20] }"#;
        let order = r#"{ time = 0, action = "move", group = "a", to = [110, 20] }"#;
        let frames = film(&mut start(&format!("size = [125, 40], ground = [{ground}]"), group, order), 40);
        let longest = frames.iter().map(|frame| span(frame).x).fold(0.0, f32::max);
        let middles: Vec<f32> = frames.iter().step_by(30).map(|frame| centre(frame).x).collect();
        let seconds = middles.windows(2).filter(|second| second[0] > 20.0 && second[1] < 100.0);
        (longest, seconds.map(|second| second[1] - second[0]).fold(f32::MAX, f32::min))
    };
    let (longest, slowest) = march(r#"{ kind = "ford", rect = [50, 0, 20, 40] }"#);
    assert!(longest < 11.5 && (2.1..2.5).contains(&slowest), "{longest} m long, and down to {slowest} m/s");
    let (_, slowest) = march(r#"{ kind = "mud", rect = [50, 23, 4, 2] }"#);
    assert!(slowest > 2.6, "down to {slowest} m/s, where the mud allows 1.2");
}

const RIVER: &str = r#"size = [120, 90], walls = [[80, 0, 2, 50]], ground = [{ kind = "water", rect = [50, 0, 14, 90] },
    { kind = "ford", rect = [50, 14, 14, 10] }, { kind = "road", rect = [44, 70, 26, 6] }]"#;

#[test]
fn a_mixed_selection_splits_by_class_and_meets_again_with_each_on_its_own_ground() {
    let groups = r#"{ name = "foot", class = "foot", count = 20, at = [20, 18] },
        { name = "wheels", class = "wheels", count = 4, at = [20, 28] },
        { name = "wings", class = "wings", count = 6, at = [20, 18] },
        { name = "boats", class = "boat", count = 2, at = [57, 40] }"#;
    let order = r#"{ time = 0, action = "move", group = ["foot", "wheels", "wings", "boats"], to = [72, 20] }"#;
    let mut simulation = start(RIVER, groups, order);
    let frames = film(&mut simulation, 50);
    let crossing = |unit: usize| frames.iter().find(|frame| frame[unit].x > 57.0).unwrap()[unit].y;
    assert!((0..20).all(|unit| (14.0..24.0).contains(&crossing(unit))));
    assert!((20..24).all(|unit| (70.0..76.0).contains(&crossing(unit))));
    let ending = positions(&simulation);
    assert!(span(&ending[..30]).max_element() < 8.5 && centre(&ending[..30]).distance(vec2(72.0, 20.0)) < 2.0);
    assert!(ending[30..].iter().all(|boat| (50.0..64.0).contains(&boat.x)));
    assert_at_rest(&mut simulation);
}

#[test]
fn flyers_cross_walls_and_stand_over_walkers_but_avoid_each_other() {
    let groups = r#"{ name = "foot", count = 9, at = [100, 20] }, { name = "a", class = "wings", count = 9, at = [20, 20] },
        { name = "b", class = "wings", count = 9, at = [100, 20] }"#;
    let orders = r#"{ time = 0, action = "move", group = "a", to = [100, 20] }, { time = 0, action = "move", group = "b", to = [20, 20] }"#;
    let frames = film(&mut start(RIVER, groups, orders), 26);
    assert!(frames.iter().all(|frame| frame[..9] == frames[0][..9] && least_gap(&frame[9..]) > 0.7));
    assert!(centre(&frames[780][9..18]).distance(vec2(100.0, 20.0)) < 0.01);
}

#[test]
fn a_flood_drives_sleepers_out_and_a_new_bridge_lets_them_go_on() {
    let events = r#"{ time = 1, action = "paint", kind = "water", rect = [18, 0, 9, 40] },
        { time = 6, action = "move", group = "a", to = [45, 20] },
        { time = 12, action = "paint", kind = "road", rect = [18, 30, 9, 4] }"#;
    let mut simulation =
        start("size = [60, 40]", r#"{ name = "a", class = "foot", count = 4, at = [19, 20] }"#, events);
    let frames = film(&mut simulation, 28);
    assert!(frames[150..360].iter().flatten().all(|position| position.x < 17.7));
    assert!(centre(&positions(&simulation)).distance(vec2(45.0, 20.0)) < 0.01);
}

#[test]
fn a_games_entity_follows_the_ground_only_if_it_asks_and_a_missing_class_is_refused() {
    let grid = Grid::new(40, 40).unwrap();
    let slope = Heights::new(2, 1, vec![0.0, 8.0]).unwrap();
    let mut terrain = Terrain::flat(&grid).with_heights(slope);
    let wings = terrain.add_class(Class::new("wings").flying()).unwrap();
    assert!(Battlefield::default().with_terrain(terrain.clone()).unwrap_err().to_string().contains("40 × 40"));
    let mut host = Host::on(Battlefield::new(grid).with_terrain(terrain).unwrap().with_cell_size(2.0).centred());
    let walker = host.spawn((Unit::default(), OnGround(0.5)), 10.0, 0.0);
    let flyer = host.spawn((Unit::default().with_class(wings), OnGround(0.0)), 10.0, 0.0);
    let plain = host.spawn(Unit::default().with_class(7), 20.0, 0.0);
    let height = |host: &mut Host, unit| host.wait(0.1).world().get::<Transform>(unit).unwrap().translation.y;
    assert_eq!([walker, flyer, plain].map(|unit| height(&mut host, unit)), [10.5, 22.0, 0.0]);
    assert!(host.heard::<CommandRefused>()[0].error.to_string().contains("no class 7"));
    host.send(UnitCommand::Raise { at: vec2(10.0, 0.0), radius: 20.0, by: 1.0 });
    assert!((height(&mut host, walker) - 11.5).abs() < 1e-4);
    assert!((host.world().resource::<Battlefield>().surface_at(vec2(-30.0, 5.0)).y - 2.0).abs() < 1e-4);
}

#[test]
fn a_grey_picture_gives_the_same_heights_however_it_was_saved() {
    let grey = image::DynamicImage::from(image::GrayImage::from_fn(5, 3, |x, y| [(50 * x + 7 * y) as u8].into()));
    let kinds =
        [grey.to_luma16().into(), grey.to_rgb8().into(), grey.to_rgba16().into(), grey.to_luma_alpha8().into(), grey];
    for picture in kinds {
        let mut png = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut png, image::ImageFormat::Png).unwrap();
        let heights = Heights::from_bytes(png.get_ref(), -10.0..=245.0).unwrap();
        let terrain = Terrain::flat(&Grid::new(40, 40).unwrap()).with_heights(heights);
        assert!(
            (terrain.height_at(vec2(15.0, 10.0)) - 68.5).abs() < 1e-3 && terrain.height_at(vec2(40.0, 40.0)) == 204.0
        );
    }
}

#[test]
fn terrain_reads_back_the_same_and_a_saved_game_on_it_goes_on_to_the_same_bits() {
    let scenario = Scenario::open("tests/saved/terrain-1.toml").unwrap();
    let mut whole = Simulation::new(&scenario).unwrap();
    let mut copy = Simulation::new(&reopened(&scenario)).unwrap();
    whole.run(100).and(copy.run(100)).unwrap();
    assert_eq!(whole.summary().hash, copy.summary().hash);
    let mut resumed = Simulation::new(&reopened(&Scenario::exact_save(whole.world_mut(), "hills"))).unwrap();
    whole.run(300).and(resumed.run(300)).unwrap();
    assert_eq!(checksum(whole.world()), checksum(resumed.world()));
}

#[test]
fn bad_terrain_is_refused_by_name() {
    let group = r#"{ name = "a", count = 1, at = [5, 5] }"#;
    let on = |keys: &str| text(&format!("size = [20, 20], {keys}"), group, "");
    for (text, cause) in [
        (
            text("size = [20, 20]", &group.replace("count", r#"class = "skis", count"#), ""),
            "unknown class `skis`; the classes are foot",
        ),
        (on(r#"heights = "Cargo.toml", height_range = [0, 9]"#), "Cargo.toml: not a PNG"),
        (on(r#"heights = "valley", height_range = [9, 0]"#), "line 2: `height_range` is upside down"),
        (on(r#"heights = "valley""#), "`height_range` is missing"),
        (on(r#"height_data = "AAAA""#), "`height_data` is damaged"),
        (on(r#"ground = [{ kind = "", rect = [0, 0, 1, 1] }]"#), "`kind` must be a name"),
        (on("water_level = 1").replace("mud = 0.3", "mud = -1"), "the speed on `mud` must be from 0 to 5"),
        (on("water_level = 1").replace("wheels", "foot"), "two classes are named `foot`"),
    ] {
        let error = Scenario::parse(&text, "").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn kinds_and_classes_mean_the_same_in_any_letter_case() {
    let end = |mud: &str, water: &str, class: &str| {
        let ground =
            format!("{{ kind = '{mud}', rect = [10, 0, 5, 9] }}, {{ kind = '{water}', rect = [25, 0, 5, 9] }}");
        let group = format!("{{ name = 'a', positions = [[5, 4]], class = '{class}' }}");
        let order = "{ time = 0, action = 'move', group = 'a', to = [35, 4] }";
        let mut simulation = start(&format!("size = [40, 9], ground = [{ground}]"), &group, order);
        film(&mut simulation, 12)
    };
    assert_eq!(end("MUD", " Water", "Foot"), end("mud", "water", "foot"));
}
