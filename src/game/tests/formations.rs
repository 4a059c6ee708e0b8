//! Picking, adjusting and fitting formations.

use bevy::prelude::*;
use image::{Rgb, RgbImage};

use super::desk::{ARMY, Desk, desk, desk_with};
use crate::engine::Army;
use crate::formation::Shape;
use crate::game::formations::list::{Entry, Formations};
use crate::game::interface::Thumbnail;
use crate::scenario::Scenario;

fn tints(desk: &Desk) -> Vec<[u8; 3]> {
    desk.state().units().filter_map(|unit| unit.tint()).collect()
}

#[test]
fn a_wedge_follows_its_spacing_slider_until_it_is_reset_and_neither_outlives_the_game() {
    let (mut desk, home) = desk();
    let usual = desk.click("wedge").wait(7.0).army();
    assert!(usual.size().distance(Vec2::new(21.6, 10.8)) < 0.05);
    let wider = desk.click("Adjust").slide("Spacing", 0.4).wait(9.0).army();
    assert!(wider.width() > 35.0 && wider.center().distance(Vec2::splat(60.0)) < 0.05);
    assert_eq!(desk.wait(14.0).army(), wider, "the player's order takes them out of the script");
    assert!(Desk::new(home.path()).click("wedge").wait(7.0).army().width() < 22.0);
    assert!(desk.click("Reset").wait(9.0).army().size().distance(usual.size()) < 0.05);
}

#[test]
fn a_browsed_picture_and_a_typed_word_form_are_kept_and_replay_without_their_files() {
    let (mut desk, home) = desk();
    let logo = home.path().join("art/my logo.png");
    std::fs::create_dir(home.path().join("art")).unwrap();
    std::fs::write(&logo, crate::scenario::pictures::picture_bytes("sun").unwrap()).unwrap();
    desk.click("Picture…").enter("Or type a path", &format!("\"{}\"", home.path().join("art").display()), "Go");
    assert!(desk.wait(0.3).click("🗋 my logo.png").click("🗀  Open").wait(4.0).army().width() > 15.0);
    assert_eq!(tints(&desk).len(), 100, "a coloured picture forms in its colours");
    std::fs::remove_file(&logo).unwrap();
    assert!(desk.enter("A name", "WIDE", "Spell").wait(9.0).army().width() > 2.5 * desk.army().height());
    desk.assert_replays("record.toml");
    Desk::new(home.path()).click("my logo").click("WIDE");
}

#[test]
fn a_dropped_file_joins_the_list_and_a_bad_one_only_shows_its_error() {
    let (mut desk, _home) = desk();
    let before = desk.get::<Formations>().0.len();
    desk.drop_file("Cargo.lock").find("Cargo.lock: not a PNG");
    desk.drop_file("docs/word.jpg").click("Adjust").click("Remove from the list");
    assert_eq!(desk.get::<Formations>().0.len(), before);
}

#[test]
fn a_photograph_keeps_its_sky_and_a_halt_keeps_the_colours() {
    let (mut desk, home) = desk();
    let color = |x: u32, y: u32| match (x, y) {
        (20..40, 25..) => Rgb([150, 70, 40]),
        _ => Rgb([60 + y as u8, 120 + y as u8, 230]),
    };
    RgbImage::from_fn(60, 60, color).save(home.path().join("tower.png")).unwrap();
    let sky =
        tints(desk.drop_file(home.path().join("tower.png")).wait(3.0)).iter().filter(|tint| tint[2] == 230).count();
    assert!((70..90).contains(&sky), "{sky}");
    for key in [KeyCode::KeyS, KeyCode::KeyH] {
        assert_eq!(tints(desk.control(KeyCode::KeyA).tap(key).wait(1.0)).len(), 100);
    }
    RgbImage::from_fn(60, 60, |x, _| Rgb([if (20..40).contains(&x) { 0 } else { 255 }; 3]))
        .save(home.path().join("bar.png"))
        .unwrap();
    assert!(tints(desk.drop_file(home.path().join("bar.png"))).is_empty(), "a black figure takes the team's colour");
}

#[test]
fn an_army_is_fitted_to_a_picture_only_in_the_game_where_that_was_asked_for() {
    let (mut desk, home) = desk();
    desk.click("heart").click("Adjust").click("By step").click("Fit the army").wait(1.5);
    let heart = desk.get::<Formations>().0.last().unwrap();
    assert_eq!(Some(desk.state().unit_count()), heart.block_count());
    desk.assert_replays("record.toml");
    let mut next = Desk::new(home.path());
    for _ in 0..12 {
        assert_eq!(next.tap(KeyCode::Space).state().unit_count(), 100);
    }
}

#[test]
fn every_formation_is_fitted_to_any_map_at_any_facing_and_setting() {
    let greeting = Entry::from_text("Happy birthday to our dear Alexandra", None).unwrap();
    let [width, height] = greeting.artwork.as_ref().unwrap().picture.size().as_vec2().to_array();
    assert!(width < 5.0 * height, "a long greeting wraps");
    for entry in Formations::default().0.into_iter().chain([greeting]) {
        for (side, degrees, spacing, width) in
            [(200.0, 0.0, None, None), (70.0, 45.0, Some(5.0), Some(1000)), (90.0, 90.0, Some(0.1), Some(1))]
        {
            let army = Army { count: 1000, radius: 0.4, map_size: Vec2::splat(side) };
            let facing = crate::math::bearing_to_direction(degrees);
            let fitted = army.fit(
                Entry { spacing, width, ..entry.clone() }
                    .drill()
                    .plan(Vec2::ZERO, crate::math::direction_to_bearing(facing)),
                facing,
            );
            assert!(
                (fitted.size().x * facing.perp().abs() + fitted.size().y * facing.abs()).max_element() < 1.1 * side,
                "{} on {side}: {}",
                entry.name,
                fitted.size()
            );
            assert_eq!(
                (fitted.places.points.len(), fitted.note.is_some()),
                (1000, spacing.is_some()),
                "{}",
                entry.name
            );
        }
    }
}

#[test]
fn a_formation_that_is_too_large_is_obeyed_as_it_was_fitted() {
    let (mut desk, _home) =
        desk_with(&Scenario::parse(&ARMY.replace("120, 120", "80, 80").replace("60, 60", "40, 40"), "").unwrap());
    desk.click("wedge").click("Adjust").slide("Spacing", 1.0).find("Closed up to fit");
    assert!((65.0..78.0).contains(&desk.wait(15.0).army().width()));
}

#[test]
fn the_thumbnail_turns_with_the_facing_and_a_dense_one_is_even() {
    let army = Army { count: 1000, radius: 0.4, map_size: Vec2::splat(400.0) };
    let draw = |shape, facing| Thumbnail { entry: Entry::of_shape(shape), army, facing }.draw().1;
    let lit_across = |picture: image::RgbaImage| (0..picture.width()).filter(|&x| picture[(x, 46)][0] > 200).count();
    assert!(lit_across(draw(Shape::Line, 0)) > 200 && lit_across(draw(Shape::Line, 90)) < 20);
    let square = draw(Shape::Square, 0);
    assert!((100..156).flat_map(|x| (20..70).map(move |y| (x, y))).all(|at| square[at][0] > 225));
}

#[test]
fn a_dropped_picture_of_heights_is_offered_as_a_landscape() {
    let (mut desk, _home) = desk();
    let terrain = &desk.drop_file("assets/pictures/valley.png").click("Play it as a landscape").state().terrain();
    assert_eq!(terrain.size(), IVec2::new(880, 800));
    assert!(terrain.height_at(Vec2::new(440.0, 168.0)) > terrain.surface_at(Vec2::new(440.0, 600.0)) + 10.0);
    assert!(!desk.shows("valley.png could be"));
}

#[test]
fn a_picture_with_cliffs_is_a_landscape_and_only_plain_walls_are_not_asked_about() {
    use crate::scenario::Reading::{self, Landscape, Walls};
    let folder = tempfile::tempdir().unwrap();
    let guess = |tone: fn(u32, u32) -> u16| {
        let path = folder.path().join("map.png");
        image::ImageBuffer::from_fn(96, 96, |x, y| image::Luma([tone(x, y)])).save(&path).unwrap();
        let guess = Reading::guess(&path);
        (guess.reading, guess.is_doubtful)
    };
    assert_eq!(guess(|x, y| (x / 12 % 2 * 20_000 + 13 * y) as u16), (Landscape, true), "mesas");
    assert_eq!(guess(|x, _| (x / 12 * 900) as u16), (Landscape, true), "low terraces");
    assert_eq!(guess(|x, _| [0, 128, 255][x as usize / 12 % 3] * 257), (Walls, true), "a plan in three greys");
    assert_eq!(
        guess(|x, y| if x == y { 0x8080 } else { (x / 12 % 2) as u16 * u16::MAX }),
        (Walls, false),
        "soft edges"
    );
}

#[test]
fn a_word_forms_clear_of_a_house() {
    let town = "version = 1\nmap = { size = [120, 120], walls = [[68, 56, 8, 8]] }\n\
        [[group]]\nname = 'a'\ncount = 100\nat = [56, 60]";
    let (mut desk, _home) = desk_with(&Scenario::parse(town, "").unwrap());
    let word = desk.enter("A name", "WIDE", "Spell").wait(15.0).army();
    assert!(word.width() > 2.5 * word.height() && word.intersect(Rect::new(68.0, 56.0, 76.0, 64.0)).is_empty());
}

#[test]
fn the_panel_shows_the_picture_that_a_script_has_ordered() {
    let (mut desk, _home) = desk_with(&Scenario::open("parade").unwrap());
    let crate::game::interface::Shown(Some((party, entry))) = desk.wait(2.0).get() else { panic!("nothing is shown") };
    assert!(party.units.len() == 1200 && entry.artwork.is_some());
}
