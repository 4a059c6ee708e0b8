//! Fighting a battle, and dressing an army.

use bevy::prelude::MouseButton::{Left, Right};
use bevy::prelude::*;

use super::desk::{Desk, desk_with};
use crate::battle::Battle;
use crate::game::camera::Rig;
use crate::game::render::units::Wardrobe;
use crate::scenario::Scenario;
use crate::sim::UnitId;

/// Units 0 to 35 are the player's, at (60, 80). The opponent's nine stand on the marked ground at (60, 50).
fn skirmish(seconds: u32) -> (Desk, tempfile::TempDir) {
    let text = format!(
        "version = 1
        map.size = [120, 120]
        battle = {{ attacker = 1, defender = 2, opponent = 2, area = [55, 20, 10, 10], seconds = {seconds} }}
        group = [{{ name = 'blue', team = 1, count = 36, at = [60, 80], health = 4, damage = 2 }},
            {{ name = 'red', team = 2, count = 9, at = [60, 50], health = 4, damage = 4 }}]"
    );
    let (mut desk, home) = desk_with(&Scenario::parse(&text, "").unwrap());
    let mut rig = desk.app.world_mut().resource_mut::<Rig>();
    rig.focus = Vec2::new(60.0, 62.0);
    rig.distance = 110.0;
    desk.wait(0.2);
    (desk, home)
}

#[test]
fn a_right_click_on_the_enemy_wins_and_the_result_offers_another_fight() {
    let (mut desk, _home) = skirmish(60);
    assert_eq!(desk.control(KeyCode::KeyA).selected(), 36, "only the player's");
    desk.click_on_map(Right, 60.0, 50.0).wait(25.0);
    let (_, fallen) = desk.get::<Battle>().losses(1);
    assert_eq!(desk.get::<Battle>().standing(1), 36 - fallen);
    assert!(desk.shows("Victory") && (1..=fallen).any(|then| desk.shows(&format!("You lost {then} of 36, and 0"))));
    assert!(desk.shows("The enemy broke after 0:"));
    desk.assert_replays("record.toml");
    desk.click("Fight again").wait(0.5);
    assert!(desk.state().unit_count() == 45 && !desk.shows("Victory"));
}

#[test]
fn an_attack_follows_a_regiment_that_marches_off() {
    let text = "version = 1
        map.size = [120, 120]
        battle = { attacker = 1, defender = 2, opponent = 2, truce = 90, seconds = 60 }
        group = [{ name = 'blue', team = 1, count = 36, at = [60, 80], health = 4, damage = 2 },
            { name = 'red', team = 2, count = 9, at = [60, 50], health = 4 }]
        event = [{ time = 1, action = 'move', group = 'red', to = [105, 15] }]";
    let (mut desk, _home) = desk_with(&Scenario::parse(text, "").unwrap());
    let mut rig = desk.app.world_mut().resource_mut::<Rig>();
    rig.focus = Vec2::new(60.0, 62.0);
    rig.distance = 110.0;
    desk.wait(0.2).control(KeyCode::KeyA).click_on_map(Right, 60.0, 50.0).wait(40.0);
    assert_eq!(desk.get::<Battle>().winner(), Some(1));
}

#[test]
fn attack_move_fights_on_the_way_and_waiting_loses() {
    let (mut desk, _home) = skirmish(60);
    desk.control(KeyCode::KeyA).tap(KeyCode::KeyA).click_on_map(Left, 60.0, 36.0).wait(25.0);
    assert_eq!(desk.get::<Battle>().winner(), Some(1));
    let (mut desk, _home) = skirmish(3);
    assert!(desk.shows("Take the marked ground") && desk.wait(3.0).shows("Defeat"));
    assert!(desk.shows("The enemy held out for 0:03."));
}

#[test]
fn a_dropped_model_goes_to_the_selected_regiment() {
    let text = "version = 1\nmap.size = [60, 60]\ngroup = [{ name = 'a', count = 4, at = [25, 30] }, { name = 'b', count = 4, at = [35, 30] }]";
    let (mut desk, home) = desk_with(&Scenario::parse(text, "").unwrap());
    let dressed = |desk: &Desk| {
        (0..8).filter(|&unit| desk.get::<Wardrobe>().given_to(UnitId(unit)).is_some()).collect::<Vec<_>>()
    };
    assert!(desk.drop_file("assets/models/rider.glb").shows("Select a regiment") && dressed(&desk).is_empty());
    std::fs::write(home.path().join("bad.glb"), "no model").unwrap();
    desk.click_on_map(Left, 35.0, 30.0).drop_file(home.path().join("bad.glb"));
    assert!(desk.texts.iter().any(|(text, _)| text.contains("bad.glb: not a glTF")) && dressed(&desk).is_empty());
    assert_eq!(dressed(desk.drop_file("assets/models/rider.glb")), [4, 5, 6, 7]);
}

#[test]
fn a_battle_locks_the_tools_and_space_needs_a_selection() {
    let (mut desk, _home) = skirmish(60);
    let army = desk.army();
    assert!(!desk.shows("Build") && !desk.shows("Spell") && desk.shows("Pictures and words"));
    assert!(desk.tap(KeyCode::Space).shows("Select a regiment first") && desk.wait(2.0).army() == army);
    desk.tap(KeyCode::KeyB).drag_on_map(Left, [50.0, 65.0], [70.0, 65.0]);
    assert!(desk.state().grid().is_open(desk.state().grid().bounds()));
    assert_eq!(desk.control(KeyCode::KeyA).tap(KeyCode::Delete).state().unit_count(), 45);
}

#[test]
fn undo_brings_back_no_wounded() {
    let text = "version = 1\nmap.size = [60, 60]
        group = [{ name = 'a', team = 1, positions = [[30, 30], [10, 10]], health = 100 },
            { name = 'b', team = 2, positions = [[31, 30]], damage = 1 }]";
    let (mut desk, _home) = desk_with(&Scenario::parse(text, "").unwrap());
    desk.wait(1.0).control(KeyCode::KeyA).tap(KeyCode::Delete).control(KeyCode::KeyZ).wait(1.0);
    assert_eq!((desk.state().unit_count(), desk.get::<Battle>().standing(1)), (2, 1));
}

#[test]
fn hovering_cards_and_alerts_tell_how_a_regiment_fares() {
    let text = "version = 1\nmap.size = [120, 120]\nbattle = { attacker = 1, defender = 2, opponent = 2, truce = 90, seconds = 60 }
        group = [{ name = 'blue', team = 1, count = 36, at = [60, 70], arm = 'pike', health = 400 },
            { name = 'red', team = 2, count = 9, at = [60, 50], arm = 'shot', health = 4, damage = 1, reach = 28 }]";
    let (mut desk, _home) = desk_with(&Scenario::parse(text, "").unwrap());
    desk.app.world_mut().resource_mut::<Rig>().distance = 110.0;
    assert!(desk.wait(1.0).shows("under fire") && desk.get::<crate::game::selection::banners::Banners>().0.len() == 2);
    assert_eq!(desk.click("blue: under fire").selected(), 36);
    let enemy = desk.wait(1.0).at(60.0, 50.0);
    assert!(desk.point(enemy).wait(0.3).shows("red, firing") && desk.shows("9 of 9 muskets") && desk.shows("⚔"));
}

#[test]
fn a_skirmish_is_set_up_from_a_budget_and_is_an_ordinary_scenario() {
    let (mut desk, home) = super::desk::desk();
    desk.click("Games").click("on a new map").wait(1.0).click("muskets");
    (0..6).for_each(|index| _ = desk.click_on_map(Left, 50.0 + 14.0 * index as f32, 95.0));
    assert!(
        desk.shows("Your army: 1000 of 1000")
            && desk.shows("This side has spent")
            && desk.shows("The enemy's army has no")
    );
    desk.tap(KeyCode::Escape).click("Fill").click("hard").click("take ground");
    desk.control(KeyCode::KeyA).click_on_map(Right, 80.0, 110.0).wait(1.0);
    let deployed = desk.span_of(..500);
    assert!((deployed.center().y - 110.0).abs() < 1.0 && desk.shows("500 of") && !desk.get::<Battle>().is_joined());
    assert!(desk.click("Fight").shows("Take the marked ground") && desk.get::<Battle>().standing(1) == 500);
    assert!(desk.span_of(..500).center().distance(deployed.center()) < 0.5);
    let saved = std::fs::read_to_string(home.path().join("saves/skirmish.toml")).unwrap();
    assert!(saved.contains("skill = \"hard\"") && Scenario::parse(&saved, "").is_ok());
}

#[test]
fn in_the_set_up_a_click_on_the_other_side_takes_that_side() {
    let (mut desk, _home) = super::desk::desk();
    desk.click("Games").click("on a new map").wait(1.0).click("muskets").click_on_map(Left, 80.0, 95.0);
    desk.tap(KeyCode::Escape).click("The enemy:").wait(1.0).click_on_map(Left, 80.0, 95.0);
    assert!(desk.selected() > 0 && desk.get::<crate::game::PlayerTeam>().0 == 1);
}
