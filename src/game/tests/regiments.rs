//! Commanding regiments.

use bevy::prelude::MouseButton::{Left, Right};
use bevy::prelude::*;
use bevy_egui::egui;

use super::desk::{Desk, desk_with};
use crate::game::camera::Rig;
use crate::game::command::marks::Ghosts;
use crate::game::selection::banners::Banners;
use crate::game::selection::tallies::Tallies;
use crate::looks::BuiltInModels;
use crate::scenario::Scenario;
use crate::sim::{Model, UnitId};

/// Units 0 to 35 stand at (45, 80) and 36 to 71 at (75, 80), each before a gate in a wall at y = 60.
fn two_regiments() -> (Desk, tempfile::TempDir) {
    let text = "version = 1
        map = { size = [120, 120], walls = [[0, 60, 42, 2], [48, 60, 24, 2], [78, 60, 42, 2]] }
        group = [{ name = 'west', count = 36, at = [45, 80] }, { name = 'east', count = 36, at = [75, 80] }]";
    let (mut desk, home) = desk_with(&Scenario::parse(text, "").unwrap());
    let mut rig = desk.app.world_mut().resource_mut::<Rig>();
    rig.focus = Vec2::new(60.0, 70.0);
    rig.distance = 120.0;
    desk.wait(0.2);
    (desk, home)
}

fn heads(desk: &Desk) -> Vec<usize> {
    desk.get::<Tallies>().iter().map(|(_, tally)| tally.heads).collect()
}

fn heading(desk: &Desk) -> Vec2 {
    desk.state().unit(UnitId(0)).unwrap().body.heading()
}

#[test]
fn a_banner_and_a_card_each_select_a_regiment_and_the_card_tells_of_it() {
    let (mut desk, _home) = two_regiments();
    let banner = desk.get::<Banners>().0[1].1.center();
    let banner = egui::pos2(banner.x, banner.y);
    desk.drag(Left, banner, banner).control(KeyCode::Digit3).click_on_map(Right, 75.0, 100.0);
    assert!(desk.selected() == 36 && ["marching", "standing", "[3]", "36"].iter().all(|text| desk.shows(text)));
    desk.click("west").click("Hold").find("holding");
    assert!(desk.wait(6.0).span_of(36..).center().distance(Vec2::new(75.0, 100.0)) < 0.3);
}

#[test]
fn regiments_keep_their_array_their_own_shapes_and_their_own_gates() {
    let (mut desk, _home) = two_regiments();
    desk.click("west").click("wedge").wait(5.0).control(KeyCode::KeyA).click_on_map(Right, 60.0, 42.0);
    for _ in 0..25 {
        assert!(desk.wait(1.0).span_of(..36).max.x < 56.0 && desk.span_of(36..).min.x > 64.0);
    }
    let [west, east] = [desk.span_of(..36), desk.span_of(36..)];
    assert!(west.center().distance(Vec2::new(45.0, 42.0)) < 0.4 && east.center().distance(Vec2::new(75.0, 42.0)) < 0.4);
    assert!(west.width() > 11.0 && (east.width() - 6.0).abs() < 0.2);
}

#[test]
fn a_picture_takes_the_whole_selection_and_moves_as_one_until_a_shape_parts_it() {
    let (mut desk, _home) = two_regiments();
    let heart = desk.control(KeyCode::KeyA).click("heart").wait(9.0).army();
    let moved = desk.click_on_map(Right, 60.0, 96.0).wait(9.0).army();
    assert!(
        heart.width() < 16.0 && moved.size().distance(heart.size()) < 0.1 && moved.center().y > 94.0,
        "{heart:?} {moved:?}"
    );
    desk.click("square").wait(7.0);
    assert!(desk.span_of(..36).intersect(desk.span_of(36..)).is_empty() && heads(&desk) == [36, 36]);
}

#[test]
fn merging_and_splitting_are_commands_of_their_own() {
    let (mut desk, _home) = two_regiments();
    assert_eq!(heads(desk.control(KeyCode::KeyA).click("Merge").wait(9.0)), [72]);
    assert!(desk.army().width() < 10.0);
    assert_eq!(heads(desk.tap(KeyCode::KeyN).wait(5.0)), [36, 36]);
    assert!(desk.shows("west 2") && desk.army().width() > 13.0);
    let corner = desk.state().unit(UnitId(0)).unwrap().body.position();
    assert_eq!(heads(desk.click_on_map(Left, corner.x, corner.y).click("Split")).iter().min(), Some(&1));
}

#[test]
fn a_drawn_line_sets_the_frontage_which_a_regiment_remembers() {
    let (mut desk, _home) = two_regiments();
    let front =
        desk.control(KeyCode::KeyA).click("Draw a line").drag_on_map(Left, [45.0, 90.0], [75.0, 90.0]).wait(9.0).army();
    assert!(
        front.min.distance(Vec2::new(45.0, 90.0)) < 0.5 && front.max.distance(Vec2::new(75.0, 92.4)) < 0.5,
        "{front:?}"
    );
    let west = desk.span_of(..36);
    assert!(west.max.x < desk.span_of(36..).min.x);
    assert!(
        desk.click("west")
            .click_on_map(Right, west.center().x, 70.0)
            .wait(9.0)
            .span_of(..36)
            .size()
            .distance(west.size())
            < 0.1
    );
}

#[test]
fn a_short_step_back_keeps_the_facing_and_a_long_one_turns() {
    for (y, facing) in [(87.0, Vec2::NEG_Y), (100.0, Vec2::Y)] {
        let (mut desk, _home) = two_regiments();
        assert!(heading(desk.click("west").click_on_map(Right, 45.0, y).wait(9.0)).distance(facing) < 0.05);
    }
}

#[test]
fn a_right_click_on_a_friend_follows_it() {
    let (mut desk, _home) = two_regiments();
    desk.click("west").click_on_map(Right, 75.0, 80.0).find("following");
    desk.click("east").click_on_map(Right, 95.0, 95.0).wait(20.0);
    assert!(desk.span_of(..36).center().distance(Vec2::new(95.0, 95.0)) < 13.0);
}

#[test]
fn every_click_inside_a_block_selects_a_soldier_and_none_between_two_blocks_does() {
    let (mut desk, _home) = two_regiments();
    desk.click("west").click("Adjust").slide("Spacing", 0.5).wait(5.0);
    for step in 0..8 {
        assert_eq!(desk.tap(KeyCode::Escape).click_on_map(Left, 40.0 + 1.3 * step as f32, 82.9).selected(), 1);
    }
    assert_eq!(desk.click_on_map(Left, 62.0, 80.0).selected(), 0);
}

#[test]
fn added_units_stay_where_they_are_put_as_a_regiment_of_the_chosen_kind_and_colour() {
    let (mut desk, _home) = two_regiments();
    desk.click("Build").click("Add units").click("townsfolk").click("teal").click_on_map(Left, 60.0, 95.0);
    desk.click_on_map(Left, 80.0, 95.0).wait(5.0);
    assert_eq!(heads(&desk), [36, 36, 25, 25]);
    assert!(desk.span_of(97..).center().distance(Vec2::new(80.0, 95.0)) < 0.2 && desk.shows("townsfolk 2"));
    let group = desk.state().groups().as_slice().last().unwrap();
    assert_eq!((group.model, group.color), (Some(Model::Townsperson), Some([24, 170, 170])));
    desk.assert_replays("record.toml");
}

#[test]
fn the_ghosts_are_where_the_units_end_even_on_a_wall() {
    let (mut desk, _home) = two_regiments();
    let at = desk.control(KeyCode::KeyA).at(66.0, 63.5);
    let ghosts = desk.point(at).button(Right, at, true).wait(0.2).get::<Ghosts>().places.clone();
    desk.button(Right, at, false).wait(20.0);
    let is_taken = |spot: Vec2| desk.state().units().any(|unit| unit.body.position().distance(spot) < 0.01);
    assert_eq!(ghosts.iter().filter(|(spot, ..)| is_taken(*spot)).count(), 72);
}
