//! Shows, films and screenshots. With no renderer, the test answers each request for a screenshot itself.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use image::{AnimationDecoder, Rgba, RgbaImage};

use super::desk::{Desk, desk, desk_with};
use crate::game::session::Film;
use crate::scenario::{Scenario, Simulation};
use crate::sim;

/// Runs a frame, and draws the units for any screenshot that it asked for.
fn render(desk: &mut Desk) {
    let mut picture = RgbaImage::from_pixel(120, 120, Rgba([0, 90, 0, 255]));
    for at in desk.wait(0.1).state().units().map(|unit| unit.body.position().as_uvec2()) {
        picture[(at.x, at.y)] = Rgba([255; 4]);
    }
    let world = desk.app.world_mut();
    for entity in world.query_filtered::<Entity, With<Screenshot>>().iter(world).collect::<Vec<_>>() {
        world.trigger(ScreenshotCaptured {
            entity,
            image: Image::from_dynamic(picture.clone().into(), true, RenderAssetUsages::all()),
        });
        world.despawn(entity);
    }
}

/// The width of the army in each frame.
fn film(desk: &mut Desk, name: &str) -> Vec<u32> {
    desk.find("Filming");
    while desk.app.world().contains_resource::<Film>() {
        render(desk);
    }
    let file = std::io::BufReader::new(std::fs::File::open(desk.home.join("pictures").join(name)).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(file).unwrap().into_frames().map(Result::unwrap);
    let width = |frame: image::Frame| {
        assert_eq!(frame.delay().numer_denom_ms(), (50, 1));
        let lit = || frame.buffer().enumerate_pixels().filter(|(.., pixel)| pixel[0] > 128).map(|(x, ..)| x);
        lit().max().unwrap() - lit().min().unwrap()
    };
    frames.map(width).collect()
}

fn add_steps(desk: &mut Desk) {
    desk.click("wedge").click("Formation").click("Show").click("Add this formation");
    desk.click("Add another…").click("line").click("Add another…").click("column");
}

fn widths(mut width_after_a_second: impl FnMut() -> f32) -> Vec<u32> {
    let all: Vec<f32> = (0..75).map(|_| width_after_a_second()).collect();
    let mut held: Vec<u32> =
        all.windows(2).filter(|pair| (pair[0] - pair[1]).abs() < 1e-3).map(|pair| pair[0].round() as u32).collect();
    held.dedup();
    held
}

#[test]
fn a_show_is_reordered_looped_and_saved_as_an_ordinary_scenario() {
    let (mut desk, home) = desk();
    add_steps(&mut desk);
    desk.click("⏶").find("2. column");
    desk.click("Loop").click("Save show");
    let played = widths(|| desk.wait(1.0).army().width());
    assert!(played[0] == 22 && played[1] < 7 && played[2] > 25 && played[3] == 22, "{played:?}");
    let scenario = Scenario::open(home.path().join("saves/wedge show.toml")).unwrap();
    let mut simulation = Simulation::new(&scenario).unwrap();
    let simulated = widths(|| {
        simulation.run(30).unwrap();
        let (min, max) = crate::math::bounds(simulation.bodies().map(|(_, body)| body.position()));
        max.x - min.x
    });
    assert_eq!(simulated[..4], played[..4]);
    desk_with(&scenario).0.click("Show").find("3. line");
    let stopped = desk.click("End").wait(12.0).army();
    assert_eq!(desk.wait(20.0).army(), stopped);
}

#[test]
fn three_clicks_film_an_army_spelling_a_name_and_leave_the_game_as_it_was() {
    let (mut desk, _home) = desk();
    let spelt = desk.enter("A name", "Maria", "Spell").wait(12.0).tap(KeyCode::F2).army().width();
    let before = sim::checksum(desk.app.world());
    let widths = film(desk.click("Film it"), "Maria.gif");
    assert!(widths[0] < 13 && widths[widths.len() - 20].abs_diff(spelt as u32) <= 1, "{widths:?}");
    assert!(widths.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 2));
    assert_eq!(sim::checksum(desk.app.world()), before);
    desk.tap(KeyCode::F2).assert_replays("record.toml");
}

#[test]
fn a_whole_show_is_filmed_and_a_key_takes_a_screenshot() {
    let (mut desk, home) = desk();
    add_steps(&mut desk);
    let widths = film(desk.click("Film show"), "game.gif");
    assert!(widths.iter().max() > Some(&25) && widths.last() < Some(&7));
    render(desk.tap(KeyCode::F12));
    assert_eq!(image::open(home.path().join("pictures/game.png")).unwrap().width(), 120);
}
