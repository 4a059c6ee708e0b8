//! The panel, the session and the settings, in an app with no window. Widgets are found by the text that they draw.

use std::path::Path;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_egui::egui::{self, Event, PointerButton, Pos2};
use leafwing_input_manager::prelude::InputMap;

use super::formations::Formations;
use super::input::{Binding, Button, Press};
use super::session::Session;
use super::settings::{self, Folders};
use super::*;
use crate::scenario::{Scenario, ScriptPlugin, Simulation, Summary};
use crate::sim::{Body, TercioPlugins, Unit};

const ARMY: &str = "version = 1\nmap.size = [120, 120]\n[[group]]\nname = 'a'\ncount = 100\nat = [60, 60]\n\
    [[event]]\ntime = 30\naction = 'move'\ngroup = 'a'\nto = [20, 20]";

struct Desk {
    app: App,
    context: egui::Context,
    texts: Vec<(String, egui::Rect)>,
}

impl Desk {
    fn new(home: &Path) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, TercioPlugins, ScriptPlugin, GamePlugins));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
        app.world_mut().spawn((Window::default(), bevy::window::PrimaryWindow));
        settings::install(
            &mut app,
            Folders { settings_file: home.join("settings.toml"), saves: home.join("saves") },
            None,
        );
        Session::install(&mut app, Scenario::parse(ARMY, "").unwrap(), Some(&home.join("record.toml"))).unwrap();
        let mut desk = Self { app, context: default(), texts: Vec::new() };
        desk.wait(0.3);
        desk
    }

    fn frame(&mut self, events: Vec<Event>) -> &mut Self {
        self.app.update();
        let time = Some(self.app.world().resource::<Time<Real>>().elapsed_secs_f64());
        let input = egui::RawInput {
            events,
            time,
            screen_rect: Some(egui::Rect::from_x_y_ranges(0.0..=1280.0, 0.0..=1400.0)),
            ..default()
        };
        let mut output = self.context.clone().run_ui(input, |ui| panel::show(self.app.world_mut(), ui.ctx()));
        output.textures_delta.clear();
        let text = |clipped: egui::epaint::ClippedShape| match clipped.shape {
            egui::Shape::Text(text) => Some((text.galley.text().to_owned(), text.visual_bounding_rect())),
            _ => None,
        };
        self.texts = output.shapes.into_iter().filter_map(text).collect();
        self
    }

    fn wait(&mut self, seconds: f32) -> &mut Self {
        (0..(seconds * 10.0) as u32).for_each(|_| _ = self.frame(vec![]));
        self
    }

    #[track_caller]
    fn find(&self, start: &str) -> egui::Rect {
        self.texts
            .iter()
            .find(|(text, _)| text.trim().starts_with(start))
            .unwrap_or_else(|| panic!("no `{start}` in {:?}", self.texts))
            .1
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) -> &mut Self {
        let press = |pos, pressed| vec![Event::PointerButton { pos, button, pressed, modifiers: default() }];
        self.frame(vec![Event::PointerMoved(from)])
            .frame(press(from, true))
            .frame(vec![Event::PointerMoved(to)])
            .frame(press(to, false))
            .wait(0.3)
    }

    #[track_caller]
    fn click(&mut self, text: &str) -> &mut Self {
        let at = self.find(text).center();
        self.drag(PointerButton::Primary, at, at)
    }

    fn click_exact(&mut self, label: &str) -> &mut Self {
        let at = self.texts.iter().find(|(text, _)| text == label).unwrap().1.center();
        self.drag(PointerButton::Primary, at, at)
    }

    fn slide(&mut self, label: &str, share: f32) -> &mut Self {
        let y = self.find(label).center().y;
        self.drag(PointerButton::Primary, egui::pos2(19.0 + 106.0 * share, y), egui::pos2(17.0 + 110.0 * share, y))
    }

    fn enter(&mut self, battlefield: &str, text: &str, button: &str) -> &mut Self {
        self.click(battlefield).frame(vec![Event::Text(text.into())]);
        assert!(self.app.world().resource::<UiCover>().typing);
        self.click_exact(button)
    }

    fn press(&mut self, action: Action) -> &mut Self {
        self.app.world_mut().trigger(Press::of(action));
        self.wait(0.3)
    }

    fn army(&mut self) -> Rect {
        let (min, max) =
            crate::math::bounds(self.app.world_mut().query::<&Body>().iter(self.app.world()).map(Body::position));
        Rect { min, max }
    }

    fn bindings(&mut self, action: Action) -> Vec<Binding> {
        Binding::all_of(action, self.app.world_mut().query::<&InputMap<Action>>().single(self.app.world()).unwrap())
    }
}

fn desk() -> (Desk, tempfile::TempDir) {
    let home = tempfile::tempdir().unwrap();
    (Desk::new(home.path()), home)
}

#[test]
fn a_wedge_forms_and_follows_the_spacing_slider_unless_it_would_crowd() {
    let (mut desk, _home) = desk();
    assert!(desk.click("wedge").wait(7.0).army().size().distance(Vec2::new(21.6, 10.8)) < 0.05);
    let wider = desk.slide("Spacing", 0.4).wait(9.0).army();
    assert!(wider.width() > 35.0 && wider.center().distance(Vec2::splat(60.0)) < 0.05);
    assert_eq!(desk.slide("Spacing", 0.0).wait(2.0).army(), wider);
    desk.find("Held back");
    assert_eq!(desk.wait(12.0).army(), wider, "the player's order takes them out of the script");
}

#[test]
fn a_loaded_picture_and_a_typed_word_form_are_kept_and_replay_without_their_files() {
    let (mut desk, home) = desk();
    let logo = home.path().join("my logo.dat");
    std::fs::write(&logo, crate::scenario::pictures::picture_bytes("sun").unwrap()).unwrap();
    assert!(desk.enter("A picture's path", &format!("\"{}\"", logo.display()), "Load").wait(4.0).army().width() > 15.0);
    std::fs::remove_file(&logo).unwrap();
    assert!(desk.enter("A word", "WIDE", "Spell").wait(9.0).army().size().to_array()[0] > 2.5 * desk.army().height());
    Session::conclude(desk.app.world_mut()).unwrap();
    let recording = Scenario::open(home.path().join("record.toml")).unwrap();
    let mut replay = Simulation::new(&recording).unwrap();
    replay.run(recording.ticks()).unwrap();
    assert_eq!(replay.summary().hash, Summary::of(desk.app.world()).hash);
    Desk::new(home.path()).click("my logo").click("WIDE");
}

#[test]
fn a_dropped_file_joins_the_list_and_a_bad_one_only_shows_its_error() {
    let (mut desk, _home) = desk();
    let before = desk.app.world().resource::<Formations>().clone();
    let window = Entity::PLACEHOLDER;
    for (path, shown, added) in
        [("Cargo.lock", "Cargo.lock: not a PNG", 0), ("assets/pictures/crown.png", "Remove from the list", 1)]
    {
        desk.app.world_mut().write_message(bevy::window::WindowEvent::from(FileDragAndDrop::DroppedFile {
            window,
            path_buf: path.into(),
        }));
        desk.wait(0.3).find(shown);
        assert_eq!(desk.app.world().resource::<Formations>().entries.len(), before.entries.len() + added);
    }
}

#[test]
fn the_army_is_fitted_to_a_picture_sampled_by_step() {
    let (mut desk, _home) = desk();
    desk.click("heart").click("By step").click("Fit the army");
    assert_eq!(
        Some(Summary::of(desk.app.world()).units),
        desk.app.world().resource::<Formations>().current().block_count()
    );
}

#[test]
fn sliders_tune_the_selection_and_overlays_draw() {
    let (mut desk, _home) = desk();
    desk.press(Action::SelectAll).click("Selected units").slide("Speed, m/s", 1.0).click("column");
    assert!(desk.app.world_mut().query::<&Unit>().iter(desk.app.world()).all(|unit| unit.speed > 11.0));
    desk.click("Overlays");
    for overlay in ["Clearance", "Neighbour grid", "Formation places", "Neighbour links"] {
        let marks = |desk: &Desk| desk.app.world().resource::<draw::Canvas>().marks.len();
        desk.app.world_mut().resource_mut::<camera::Rig>().distance = 120.0;
        desk.app.world_mut().resource_mut::<crate::sim::Clock>().paused = true;
        assert!(marks(desk.wait(0.2)) < marks(desk.click(overlay)), "{overlay}");
    }
    desk.click("Velocity space of").find("Select one unit");
}

#[test]
fn the_minimap_moves_the_camera_and_takes_orders() {
    let (mut desk, _home) = desk();
    let corner = desk.app.world().resource::<UiCover>().rects[1].min + 9.0;
    let at = egui::pos2(corner.x + 100.0, corner.y + 75.0);
    desk.press(Action::SelectAll).drag(PointerButton::Primary, at, at).drag(PointerButton::Secondary, at, at);
    assert!(desk.app.world().resource::<camera::Rig>().focus.distance(Vec2::new(80.0, 60.0)) < 1.0);
    assert!(desk.wait(9.0).army().center().distance(Vec2::new(80.0, 60.0)) < 1.0);
}

#[test]
fn a_key_is_rebound_from_the_list_of_controls_and_stays_so() {
    let (mut desk, home) = desk();
    let key_code = KeyCode::KeyS;
    let state = bevy::input::ButtonState::Pressed;
    desk.press(Action::Help).click("Space").find("press a key");
    let input = bevy::input::keyboard::KeyboardInput {
        key_code,
        logical_key: bevy::input::keyboard::Key::Dead(None),
        state,
        text: None,
        repeat: false,
        window: Entity::PLACEHOLDER,
    };
    desk.app.world_mut().write_message(bevy::window::WindowEvent::from(input));
    desk.wait(1.5).find("Ctrl+A");
    let swapped = [Action::NextFormation, Action::Stop].map(|action| Desk::new(home.path()).bindings(action)[0].button);
    assert_eq!(swapped, [KeyCode::KeyS, KeyCode::Space].map(Button::Key));
}

#[test]
fn games_are_saved_opened_replayed_and_restarted() {
    let (mut desk, home) = desk();
    let square = desk.army();
    let line = desk.click("line").wait(11.0).army();
    desk.click("Demos and saves").enter("A name for", "mine/1", "Save").click("Save the replay");
    assert_eq!(desk.click("Restart").army(), square);
    assert_eq!(desk.wait(1.1).click_exact("mine_1").army(), line);
    assert_eq!(desk.click("mine_1 replay").wait(12.0).army(), line);
    assert_eq!(Summary::of(desk.click("corridor").app.world()).units, 200);
    assert!(Scenario::open(home.path().join("record.toml")).unwrap().ticks() > 330, "the first recording is kept");
}

#[test]
fn a_recording_is_whole_without_being_closed() {
    let (mut desk, home) = desk();
    desk.click("ring").wait(3.0);
    assert!(Scenario::open(home.path().join("record.toml")).unwrap().ticks() >= 90);
    assert!(std::fs::read_to_string(home.path().join("record.toml")).unwrap().contains("\"ring\""));
}

#[cfg(unix)]
#[test]
fn a_game_goes_on_when_its_recording_cannot_be_written() {
    let (mut desk, home) = desk();
    let blocked = home.path().join("record.toml");
    desk.click("Demos and saves");
    std::fs::remove_dir_all(home.path()).unwrap();
    desk.click("corridor").find(&blocked.display().to_string());
    assert_eq!(Summary::of(desk.wait(1.0).app.world()).units, 200);
}

#[test]
fn settings_of_format_1_open_and_damaged_ones_are_set_aside() {
    let home = tempfile::tempdir().unwrap();
    let saved = std::fs::read("tests/saved/settings-1.toml").unwrap();
    std::fs::write(home.path().join("settings.toml"), &saved).unwrap();
    let mut desk = Desk::new(home.path());
    assert_eq!(desk.click("Hi").bindings(Action::NextFormation)[0].button, Button::Key(KeyCode::KeyZ));
    std::fs::write(home.path().join("settings.toml"), &saved[..saved.len() - 9]).unwrap();
    Desk::new(home.path()).click("wedge").slide("Spacing", 0.5).wait(1.5).find(&home.path().display().to_string());
    assert_eq!(std::fs::read(home.path().join("settings.damaged.toml")).unwrap(), saved[..saved.len() - 9]);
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

#[test]
fn every_stock_formation_fits_the_default_demo() {
    let scenario = Scenario::open("battlefield").unwrap();
    let map_size = Simulation::new(&scenario).unwrap().world().resource::<crate::sim::Battlefield>().grid().size();
    for entry in Formations::default().entries {
        let places = entry.places(1000, 0.4, map_size).unwrap();
        let in_front_rank = places.points.iter().filter(|point| point.y == places.points[0].y).count();
        assert!(!entry.has_ranks() || entry.automatic_width(1000, 0.4, map_size) == in_front_rank as u32);
    }
}

#[test]
fn clicking_away_from_a_rebinding_or_closing_the_list_changes_nothing() {
    let (mut desk, _home) = desk();
    desk.press(Action::SelectAll).press(Action::Help).click("Space").find("press a key");
    let button = MouseButton::Left;
    let state = bevy::input::ButtonState::Pressed;
    let click = bevy::input::mouse::MouseButtonInput { button, state, window: Entity::PLACEHOLDER };
    desk.app.world_mut().write_message(bevy::window::WindowEvent::from(click));
    desk.wait(0.3).find("Space");
    assert_eq!(desk.bindings(Action::Select)[0].button, Button::Mouse(button));
    desk.press(Action::Cancel).find("100 of 100 selected");
    desk.press(Action::Cancel).find("0 of 100 selected");
}

#[test]
fn the_camera_follows_the_script_until_the_player_acts() {
    for (acts, focus) in [(false, 20.0), (true, 60.0)] {
        let (mut desk, _home) = desk();
        if acts {
            desk.press(Action::SelectAll);
        }
        assert!(desk.wait(50.0).app.world().resource::<camera::Rig>().focus.distance(Vec2::splat(focus)) < 4.0);
    }
}

#[test]
fn the_panel_folds_away_and_holds_still_when_a_setting_is_held_back() {
    let (mut desk, _home) = desk();
    let slider = desk.find("Spacing");
    assert_eq!(desk.slide("Spacing", 0.0).find("Spacing"), slider);
    assert!(desk.click("Tercio").app.world().resource::<UiCover>().rects[0].height() < 60.0);
    desk.click("Tercio").find("Held back");
}

#[test]
fn the_list_of_controls_shows_both_its_columns() {
    let (mut desk, _home) = desk();
    let last = desk.press(Action::Help).find(input::DEFAULTS[input::DEFAULTS.len() - 1].1);
    let corner = Vec2::new(last.max.x, last.max.y);
    assert!(desk.app.world().resource::<UiCover>().rects.iter().any(|card| card.contains(corner)));
}

#[test]
fn a_dropped_picture_of_heights_is_offered_as_a_landscape() {
    let (mut desk, _home) = desk();
    let dropped =
        FileDragAndDrop::DroppedFile { window: Entity::PLACEHOLDER, path_buf: "assets/pictures/valley.png".into() };
    desk.app.world_mut().write_message(bevy::window::WindowEvent::from(dropped));
    desk.wait(0.3).click("Play it as a landscape").wait(0.3);
    let terrain = desk.app.world().resource::<crate::sim::Battlefield>().terrain();
    assert_eq!(terrain.size(), IVec2::new(880, 800));
    assert!(terrain.height_at(Vec2::new(440.0, 168.0)) > terrain.surface_at(Vec2::new(440.0, 600.0)) + 10.0);
    assert!(!desk.texts.iter().any(|(text, _)| text.contains("looks like")));
}
