//! Undoing, saving, opening, recording and replays.

use bevy::prelude::MouseButton::{Left, Right};
use bevy::prelude::*;
use bevy_egui::egui;

use super::desk::{Desk, desk, desk_with};
use crate::game::Action;
use crate::game::camera::Rig;
use crate::game::formations::list::Formations;
use crate::game::input::Button;
use crate::game::session::{Quitting, Request, saved_games};
use crate::scenario::Scenario;
use crate::sim::{self, Clock};

fn wall_cells(desk: &Desk) -> Vec<IVec2> {
    let grid = desk.state().grid();
    grid.bounds().cells().filter(|&cell| grid.is_solid(cell)).collect()
}

fn ground(desk: &Desk) -> Vec<(String, f32)> {
    let terrain = desk.state().terrain();
    let of_cell = |cell| (terrain.painted_kind(cell).unwrap_or_default().into(), terrain.height_at(cell.as_vec2()));
    terrain.bounds().cells().map(of_cell).collect()
}

#[test]
fn every_change_to_the_map_and_the_army_is_undone_and_redone_in_turn() {
    let (mut desk, _home) = desk();
    let look = |desk: &Desk| (wall_cells(desk), ground(desk), desk.state().unit_count());
    let mut looks = vec![look(&desk)];
    for key in [KeyCode::KeyB, KeyCode::KeyX, KeyCode::KeyT, KeyCode::KeyR, KeyCode::KeyV, KeyCode::KeyF, KeyCode::KeyU]
    {
        let x = 66.0 + 2.0 * looks.len() as f32;
        looks.push(look(desk.tap(key).drag_on_map(Left, [x, 56.0], [x, 66.0])));
    }
    looks.push(look(desk.control(KeyCode::KeyA).tap(KeyCode::Backspace)));
    assert!(looks.windows(2).all(|pair| pair[0] != pair[1]));
    for _ in 0..2 {
        assert!(looks.iter().rev().skip(1).all(|earlier| look(desk.control(KeyCode::KeyZ)) == *earlier));
        assert!(looks.iter().skip(1).all(|later| look(desk.click("Redo")) == *later));
    }
    desk.click("Undo").find("soldiers");
    desk.assert_replays("record.toml");
}

#[test]
fn a_wall_snaps_straight_unless_alt_is_held() {
    for (is_freehand, rows) in [(false, 2), (true, 5)] {
        let (mut desk, _home) = desk_with(&Scenario::open("blank").unwrap());
        desk.key(KeyCode::AltLeft, bevy::input::keyboard::Key::Alt, is_freehand);
        let cells = wall_cells(desk.tap(KeyCode::KeyB).drag_on_map(Left, [60.0, 80.0], [100.0, 83.0]));
        assert_eq!(cells[cells.len() - 1].y - cells[0].y + 1, rows);
    }
}

#[test]
fn leaving_unsaved_work_asks_first() {
    let (mut desk, home) = desk();
    let walls = wall_cells(desk.tap(KeyCode::KeyB).drag_on_map(Left, [70.0, 56.0], [70.0, 66.0]));
    desk.app.world_mut().trigger(Request::Quit);
    assert!(!desk.wait(0.3).click("Stay").app.world().contains_resource::<Quitting>());
    assert_eq!(wall_cells(desk.click("Games").click("blank")), walls);
    assert_eq!(desk.click("Save and leave").state().unit_count(), 0);
    assert_eq!(wall_cells(desk.click("Games").click("game")), walls);
    desk.control(KeyCode::KeyA).tap(KeyCode::Delete).click("Games").click("Restart").click("Leave without saving");
    assert_eq!((desk.state().unit_count(), saved_games(&home.path().join("saves")).len()), (100, 1));
}

#[test]
fn a_save_keeps_the_camera_clock_groups_and_regiments_and_shows_a_picture_and_a_date() {
    let (mut desk, home) = desk();
    desk.control(KeyCode::KeyA)
        .click("Split")
        .click("a 2")
        .click("wedge")
        .control(KeyCode::Digit4)
        .tap(KeyCode::Escape);
    desk.tap(KeyCode::KeyQ).tap(KeyCode::PageDown).tap(KeyCode::Equal).wait(4.0).tap(KeyCode::F2);
    desk.click("Games").enter("A name for", "mine/1", "Save");
    let save = saved_games(&home.path().join("saves")).remove(0);
    assert_eq!(save.picture().unwrap().dimensions(), (128, 128));
    let mut later = Desk::new(home.path());
    later.click("Games").click(&save.date()).tap(KeyCode::Digit4).find("a 2");
    let kept = |desk: &Desk| {
        format!("{:?} {:?}", desk.get::<Rig>().viewpoint(), (desk.get::<Clock>().speed, desk.get::<Clock>().paused))
    };
    assert_eq!((kept(&later), later.selected(), later.state().tick()), (kept(&desk), 50, desk.state().tick()));
    assert!(later.tap(KeyCode::Space).tap(KeyCode::F2).state().orders().any(|order| {
        order.task().plan().is_some_and(|plan| plan.formation == crate::formation::Shape::Circle.into())
    }));
}

#[test]
fn a_replay_seeks_both_ways_to_the_same_bits_and_taking_command_starts_a_new_game() {
    let (mut desk, _home) = desk();
    let square = desk.army();
    let line = desk.click("line").wait(11.0).army();
    desk.click("ring").wait(9.0).click("Games").click("Save the replay").wait(0.6).click("game replay").find("Replay");
    let rail = desk.get::<crate::game::UiCover>().rects[0];
    let seek = |desk: &mut Desk, share: f32| {
        let at = egui::pos2((rail.min.x + 12.0).lerp(rail.max.x - 12.0, share), rail.max.y - 18.0);
        desk.drag(Left, at, at).wait(1.5);
        (desk.army(), sim::checksum(desk.app.world()))
    };
    let middle = seek(desk.click("⏸"), 0.5);
    assert!(middle.0 == line && seek(&mut desk, 1.0).0 != line && seek(&mut desk, 0.0).0 == square);
    assert_eq!(desk.quick_click(egui::pos2(rail.center().x, rail.max.y - 18.0)).wait(1.5).army(), line);
    assert_eq!(seek(&mut desk, 0.5), middle);
    desk.assert_replays("record-2.toml");
    desk.control(KeyCode::KeyA).click_on_map(Right, 60.0, 57.0).wait(20.0);
    assert!(!desk.shows("Replay") && desk.army().size().distance(line.size()) < 0.1, "the ring never comes");
    desk.assert_replays("record-3.toml");
    assert!(desk.click("Games").click("Restart").state().tick() > 300);
}

#[test]
fn a_replay_pauses_at_its_end() {
    let (mut desk, home) = desk();
    desk.click("ring").wait(3.0);
    let recording = Scenario::open(home.path().join("record.toml")).unwrap();
    assert!(recording.ticks() >= 90, "a recording is whole without being closed");
    assert_eq!(desk_with(&recording).0.wait(9.0).state().tick(), recording.ticks());
}

#[cfg(unix)]
#[test]
fn a_game_goes_on_when_its_recording_cannot_be_written() {
    let (mut desk, home) = desk();
    desk.click("Games");
    std::fs::remove_dir_all(home.path()).unwrap();
    desk.click("corridor").find(&home.path().join("record.toml").display().to_string());
    assert_eq!(desk.wait(1.0).state().unit_count(), 200);
}

#[test]
fn settings_of_format_1_open_and_damaged_ones_are_set_aside() {
    let home = tempfile::tempdir().unwrap();
    let saved = std::fs::read_to_string("tests/saved/settings-1.toml").unwrap();
    std::fs::write(
        home.path().join("settings.toml"),
        saved.replacen("name = \"square\"", "name = \"square\"\nwidth = 100", 1),
    )
    .unwrap();
    let mut desk = Desk::new(home.path());
    assert_eq!(desk.click("Hi").bindings(Action::NextFormation)[0].button, Button::Key(KeyCode::KeyZ));
    let widths: Vec<_> =
        desk.get::<Formations>().0.iter().filter_map(|entry| Some((&*entry.name, entry.width?))).collect();
    assert_eq!(widths, [("my square", 100)]);
    std::fs::write(home.path().join("settings.toml"), &saved[..saved.len() - 9]).unwrap();
    Desk::new(home.path()).control(KeyCode::Minus).wait(1.5).find(&home.path().display().to_string());
    assert_eq!(std::fs::read_to_string(home.path().join("settings.damaged.toml")).unwrap(), saved[..saved.len() - 9]);
}

#[test]
fn a_saved_window_opens_and_a_damaged_one_costs_only_itself() {
    let saved = std::fs::read_to_string("tests/saved/window-1.toml").unwrap();
    let (mut desk, _home) = desk_with(&Scenario::parse(&saved, "").unwrap());
    assert!(desk.tap(KeyCode::Digit1).selected() == 8 && desk.click("Show").shows("2. ring") && desk.shows("guard 2"));
    let (desk, _home) =
        desk_with(&Scenario::parse(&saved.replace("window.speed = 1.0", "window.speed = 'fast'"), "").unwrap());
    assert!(desk.shows("guard: its `window` was passed over") && desk.state().unit_count() == 16);
}

#[test]
fn a_game_that_ends_without_asking_is_offered_at_the_next_start_but_not_while_it_runs() {
    let (mut desk, home) = desk();
    desk.tap(KeyCode::KeyB).drag_on_map(Left, [70.0, 56.0], [70.0, 66.0]).wait(1.0);
    let walls = wall_cells(desk.drag_on_map(Left, [50.0, 56.0], [50.0, 66.0]).wait(1.0));
    assert!(!Desk::new(home.path()).shows("Your last game"));
    drop(desk);
    let mut later = Desk::new(home.path());
    assert_eq!(wall_cells(later.click("Go on with it")), walls);
    drop(later);
    assert!(!Desk::new(home.path()).shows("Your last game"), "it is offered once");
    assert!(saved_games(&home.path().join("saves"))[0].path.ends_with("game recovered.toml"));
}

#[test]
fn the_last_moment_is_kept_when_bevy_exits_on_an_error() {
    let (mut desk, home) = desk();
    desk.click("ring").wait(3.0).app.world_mut().write_message(AppExit::error());
    let tick = desk.wait(0.1).state().tick();
    drop(desk);
    assert_eq!(Desk::new(home.path()).click("Go on with it").state().tick(), tick);
}

#[test]
fn a_game_that_was_saved_or_left_on_purpose_is_not_offered() {
    let endings: [fn(&mut Desk); 2] = [
        |desk| _ = desk.control(KeyCode::KeyS),
        |desk| {
            desk.app.world_mut().trigger(Request::Quit);
            desk.wait(0.3).click("Leave without saving");
        },
    ];
    for end in endings {
        let (mut desk, home) = desk();
        end(desk.tap(KeyCode::KeyB).drag_on_map(Left, [70.0, 56.0], [70.0, 66.0]).wait(1.0));
        drop(desk);
        assert!(!Desk::new(home.path()).shows("Your last game"));
    }
}

#[test]
fn a_dropped_model_is_in_the_save() {
    let (mut desk, home) = desk();
    let model = home.path().join("hawk.glb");
    std::fs::copy("assets/models/hawk.glb", &model).unwrap();
    desk.drop_file(&model).control(KeyCode::KeyS);
    std::fs::remove_file(model).unwrap();
    let (later, _home) = desk_with(&Scenario::open(home.path().join("saves/game.toml")).unwrap());
    let worn = |desk: &Desk| {
        let wardrobe = desk.get::<crate::game::render::units::Wardrobe>();
        wardrobe.given_to(sim::UnitId(99)).map(|place| wardrobe.models[place].levels[0][0].frames.clone())
    };
    assert!(worn(&desk).is_some() && worn(&later) == worn(&desk));
}

#[test]
fn every_stroke_of_paint_is_drawn() {
    let (mut desk, _home) = desk_with(&Scenario::open("blank").unwrap());
    // Only the lowest detail takes its colours from the vertices.
    desk.app.insert_resource(crate::game::Quality::Low);
    desk.tap(KeyCode::KeyT);
    for y in [70.0, 84.0, 98.0] {
        let land = &desk.drag_on_map(Left, [60.0, y], [100.0, y]).get::<crate::game::draw::Canvas>();
        let vertices = land.land_shapes().flat_map(|shape| &shape.vertices);
        let off_the_stroke = |position: [f32; 3]| Vec3::from(position).xz().distance(Vec2::new(80.0, y)) as u32;
        let [red, green, ..] = vertices.min_by_key(|vertex| off_the_stroke(vertex.position)).unwrap().color;
        assert!(red > green, "the road at {y} is as green as grass");
    }
}

#[test]
fn a_battles_replay_is_fought_again_after_rewinding_to_its_start() {
    let duel = "version = 1\nreplay = true\nseconds = 9\nmap.size = [30, 30]\ngroup = [\n\
        { name = 'a', positions = [[15, 15]], team = 1, damage = 2, reach = 1 },\n\
        { name = 'b', positions = [[16, 15]], team = 2, health = 9 }]";
    let (mut desk, _home) = desk_with(&Scenario::parse(duel, "").unwrap());
    desk.app.world_mut().resource_mut::<crate::game::session::Replay>().seek(0);
    assert_eq!(desk.wait(0.5).state().unit_count(), 2);
    assert_eq!(desk.wait(7.0).state().unit_count(), 1);
}
