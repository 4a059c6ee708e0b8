//! The panel, the minimap, the hint and the keys.

use bevy::input::keyboard::Key;
use bevy::prelude::MouseButton::{Left, Right};
use bevy::prelude::*;
use bevy_egui::egui;

use super::desk::{Desk, desk, desk_with};
use crate::game::camera::Rig;
use crate::game::draw::Canvas;
use crate::game::input::Button;
use crate::game::render::chart;
use crate::game::{Action, Tool, UiCover};
use crate::scenario::Scenario;
use crate::scenario::demos::DEMOS;
use crate::sim::{Clock, Unit};

#[test]
fn sliders_tune_the_selection_and_overlays_draw() {
    let (mut desk, _home) = desk();
    desk.control(KeyCode::KeyA).click("column").click("Formation").click("Tune units").slide("Speed, m/s", 1.0);
    assert!(desk.app.world_mut().query::<&Unit>().iter(desk.app.world()).all(|unit| unit.speed > 11.0));
    desk.tap(KeyCode::Space).tap(KeyCode::F2).click("Overlays").app.world_mut().resource_mut::<Rig>().distance = 120.0;
    for overlay in ["Room from walls", "Neighbour grid", "Places", "Who avoids whom"] {
        assert!(
            desk.wait(0.2).get::<Canvas>().marks.len() < desk.click(overlay).get::<Canvas>().marks.len(),
            "{overlay}"
        );
    }
    desk.click("One unit's choices").find("Select one unit");
}

#[test]
fn the_minimap_moves_the_camera_takes_orders_and_shows_thin_walls() {
    let (mut desk, _home) = desk();
    let corner = desk.get::<UiCover>().rects[2].min + 9.0;
    let at = egui::pos2(corner.x + 100.0, corner.y + 75.0);
    desk.control(KeyCode::KeyA).drag(Left, at, at).drag(Right, at, at);
    assert!(desk.get::<Rig>().focus.distance(Vec2::new(80.0, 60.0)) < 1.0);
    assert!(desk.wait(9.0).army().center().distance(Vec2::new(80.0, 60.0)) < 1.0);
    let (wide, _home) = desk_with(
        &Scenario::parse("version = 1\nmap = { size = [1500, 1500], walls = [[707, 0, 1, 1500]] }", "").unwrap(),
    );
    assert_eq!(chart::ground(wide.state(), None, 0.1).pixels().filter(|pixel| pixel.0 == chart::WALL).count(), 150);
}

#[test]
fn a_key_is_rebound_from_the_list_of_controls_and_stays_so() {
    let (mut desk, home) = desk();
    desk.click("Keys").click("Space").find("press a key");
    desk.tap(KeyCode::KeyS).wait(1.5).find("Ctrl+A");
    let swapped = [Action::NextFormation, Action::Stop].map(|action| Desk::new(home.path()).bindings(action)[0].button);
    assert_eq!(swapped, [KeyCode::KeyS, KeyCode::Space].map(Button::Key));
}

#[test]
fn clicking_away_from_a_rebinding_or_closing_the_list_changes_nothing() {
    let (mut desk, _home) = desk();
    desk.control(KeyCode::KeyA).tap(KeyCode::F1).click("Space").click("Click a binding").find("Space");
    assert_eq!(desk.bindings(Action::Select)[0].button, Button::Mouse(Left));
    desk.tap(KeyCode::Escape).find("100 of 100 selected");
    desk.tap(KeyCode::Escape).find("0 of 100 selected");
}

#[test]
fn keys_go_by_their_labels_on_azerty() {
    let (mut desk, _home) = desk();
    let letter = |text: &str| Key::Character(text.into());
    desk.key(KeyCode::ControlLeft, Key::Control, true).key(KeyCode::KeyQ, letter("a"), true);
    desk.key(KeyCode::KeyQ, letter("a"), false).key(KeyCode::ControlLeft, Key::Control, false);
    assert_eq!(desk.wait(0.2).selected(), 100);
    desk.tap(KeyCode::F1)
        .click("Space")
        .key(KeyCode::KeyW, letter("z"), true)
        .key(KeyCode::KeyW, letter("z"), false)
        .wait(0.2)
        .find("Z");
    assert_eq!(desk.bindings(Action::NextFormation)[0].button, Button::Key(KeyCode::KeyZ));
    desk.key(KeyCode::Minus, letter(")"), true).wait(0.2).find("), NumpadSubtract");
}

#[test]
fn control_and_a_in_a_text_field_selects_its_text_even_within_one_frame() {
    let (mut desk, _home) = desk();
    let a = || Key::Character("a".into());
    desk.click("A name").type_text("old").key(KeyCode::ControlLeft, Key::Control, true).key(KeyCode::KeyA, a(), true);
    desk.key(KeyCode::KeyA, a(), false).key(KeyCode::ControlLeft, Key::Control, false).type_text("new").wait(0.2);
    assert!(desk.shows("new") && !desk.shows("old") && desk.selected() == 0 && *desk.get::<Tool>() == Tool::Select);
}

#[test]
fn the_interface_scales_without_changing_the_speed_and_clicks_respect_it() {
    let (mut desk, home) = desk();
    (0..5).for_each(|_| _ = desk.control(KeyCode::Equal));
    let panel = desk.control(KeyCode::KeyA).wait(1.0).get::<UiCover>().rects[0];
    assert!(panel.width() > 420.0 && desk.get::<Clock>().speed == 1.0);
    let blank = egui::pos2(280.0, 20.0);
    assert_eq!(desk.drag(Left, blank, blank).selected(), 100, "a click on the enlarged panel stays there");
    assert_eq!(Desk::new(home.path()).get::<UiCover>().rects[0].width(), panel.width());
}

#[test]
fn the_camera_follows_the_script_until_the_player_acts() {
    for (acts, focus) in [(false, 20.0), (true, 60.0)] {
        let (mut desk, _home) = desk();
        if acts {
            desk.control(KeyCode::KeyA);
        }
        let found = desk.wait(50.0).get::<Rig>().focus;
        assert!(found.distance(Vec2::splat(focus)) < 4.0, "the camera is on {found}");
    }
}

#[test]
fn the_panel_folds_away_and_one_key_hides_everything() {
    let (mut desk, _home) = desk();
    assert!(desk.click("⏷ Tercio").get::<UiCover>().rects[0].height() < 80.0);
    desk.control(KeyCode::KeyA).tap(KeyCode::F10).wait(2.5);
    let canvas = desk.get::<Canvas>();
    assert!(
        desk.texts.is_empty()
            && canvas.marks.is_empty()
            && canvas.screen_marks.is_empty()
            && desk.get::<UiCover>().rects.is_empty()
    );
    desk.tap(KeyCode::F10).click("⏵ Tercio").find("wedge");
}

#[test]
fn the_panel_leaves_a_games_own_cover_alone() {
    let (mut desk, _home) = desk();
    let own = Rect::new(600.0, 320.0, 680.0, 400.0);
    desk.app.world_mut().resource_mut::<UiCover>().rects = vec![own];
    assert_eq!(desk.wait(0.3).click_on_map(Left, 60.0, 60.0).selected(), 0);
    assert_eq!(desk.control(KeyCode::KeyA).selected(), 100);
    assert!(desk.get::<UiCover>().rects.contains(&own));
    desk.app.world_mut().resource_mut::<UiCover>().typing = true;
    assert_eq!(desk.wait(0.3).tap(KeyCode::Escape).selected(), 100);
}

#[test]
fn no_demo_starts_with_a_complaint_or_with_its_army_under_the_panel() {
    for demo in &DEMOS {
        let (mut desk, _home) = desk_with(&demo.load((demo.name == "horde").then_some(4000)).unwrap());
        for [width, height] in [[1280.0, 720.0], [800.0, 500.0]] {
            let positions: Vec<Vec2> =
                desk.resize(width, height).state().units().map(|unit| unit.body.position()).collect();
            let cards = desk.get::<UiCover>().rects.clone();
            let pixels = positions.iter().step_by(7).map(|position| desk.at(position.x, position.y));
            let hidden = pixels.filter(|at| cards.iter().any(|card| card.contains(Vec2::new(at.x, at.y)))).count();
            assert!(hidden <= usize::from(demo.name == "battlefield") * 2, "{} at {width}: {hidden}", demo.name);
            assert_eq!(desk.get::<crate::game::Notices>().texts().count(), 0, "{}", demo.name);
            assert!(
                cards
                    .iter()
                    .enumerate()
                    .all(|(index, card)| cards[..index].iter().all(|other| other.intersect(*card).is_empty())),
                "{cards:?}"
            );
        }
    }
}

#[test]
fn the_first_demo_waits_and_its_hint_stays_until_it_is_followed() {
    let (mut desk, _home) = desk_with(&DEMOS[0].load(Some(120)).unwrap());
    let pikes = desk.span_of(..40);
    assert_eq!(desk.wait(20.0).click("left wing").span_of(..40), pikes);
    desk.find("Drag a box");
    assert!(!desk.click_on_map(Right, 110.0, 122.0).shows("Drag a box"));
    desk.click("Games").click("Restart").click("Just watch").wait(8.0);
    assert!(desk.span_of(..40).min.y < pikes.min.y - 10.0);
}

#[test]
fn a_fallen_wall_leaves_rubble_that_fades() {
    let (mut desk, _home) = desk();
    let rect = crate::map::CellRect::new(70, 60, 2, 2);
    for (command, seconds, stones) in [
        (crate::sim::Command::Block { rect, lasts: None }, 0.3, 0),
        (crate::sim::Command::Clear(rect), 0.3, 12),
        (crate::sim::Command::Clear(rect), 6.0, 0),
    ] {
        desk.app.world_mut().resource_mut::<crate::sim::CommandQueue>().send(command);
        let world = desk.wait(seconds).app.world_mut();
        assert_eq!(world.query::<&bevy_rapier3d::prelude::RigidBody>().iter(world).count(), stones);
    }
}
