//! A player at the whole game. Widgets are found by the text that they draw, and all input is window events.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::mouse::MouseButtonInput;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::window::{PrimaryWindow, WindowEvent};
use bevy_egui::egui::{self, Event, PointerButton, Pos2};
use leafwing_input_manager::prelude::InputMap;

use crate::battle::BattlePlugin;
use crate::engine::State;
use crate::game::input::Binding;
use crate::game::interface::{self, Typist};
use crate::game::session::folders::Folders;
use crate::game::session::settings;
use crate::game::view::sight::Sight;
use crate::game::{Action, GamePlugins, Selection, UiCover, session};
use crate::scenario::{Scenario, ScriptPlugin};
use crate::sim::{Simulator, TercioPlugins};

pub const ARMY: &str = "version = 1\nname = 'game'\nmap.size = [120, 120]\n[[group]]\nname = 'a'\ncount = 100\nat = [60, 60]\n\
    [[event]]\ntime = 30\naction = 'move'\ngroup = 'a'\nto = [20, 20]";

pub struct Desk {
    pub app: App,
    pub window: Entity,
    pub home: PathBuf,
    pub texts: Vec<(String, egui::Rect)>,
    context: egui::Context,
    typist: Typist,
    /// What egui has yet to be told.
    pending: Vec<Event>,
}

/// The folder lasts as long as its handle.
pub fn desk_with(scenario: &Scenario) -> (Desk, tempfile::TempDir) {
    let home = tempfile::tempdir().unwrap();
    (Desk::with(home.path(), scenario.clone()), home)
}

pub fn desk() -> (Desk, tempfile::TempDir) {
    desk_with(&Scenario::parse(ARMY, "").unwrap())
}

impl Desk {
    pub fn new(home: &Path) -> Self {
        Self::with(home, Scenario::parse(ARMY, "").unwrap())
    }

    pub fn with(home: &Path, scenario: Scenario) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, TercioPlugins, BattlePlugin, ScriptPlugin, GamePlugins));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
        let window = app.world_mut().spawn((Window::default(), PrimaryWindow)).id();
        let [settings_file, saves, pictures] = ["settings.toml", "saves", "pictures"].map(|name| home.join(name));
        settings::install(&mut app, Folders { settings_file, saves, pictures }, None);
        session::install(&mut app);
        session::begin(app.world_mut(), scenario, Some(&home.join("record.toml"))).unwrap();
        let (texts, context, typist, pending) = default();
        let mut desk = Self { app, window, home: home.into(), texts, context, typist, pending };
        desk.wait(0.8);
        desk
    }

    pub fn get<R: Resource>(&self) -> &R {
        self.app.world().resource()
    }

    pub fn state(&self) -> &State {
        Simulator::state_of(self.app.world())
    }

    pub fn resize(&mut self, width: f32, height: f32) -> &mut Self {
        self.app.world_mut().get_mut::<Window>(self.window).unwrap().resolution.set(width, height);
        self.wait(0.8)
    }

    fn frame(&mut self) -> &mut Self {
        self.app.update();
        let size = self.app.world().get::<Window>(self.window).unwrap().size() / self.context.zoom_factor();
        let input = egui::RawInput {
            events: std::mem::take(&mut self.pending),
            time: Some(self.get::<Time<Real>>().elapsed_secs_f64()),
            screen_rect: Some(egui::Rect::from_x_y_ranges(0.0..=size.x, 0.0..=size.y)),
            ..default()
        };
        let mut output = self.context.clone().run_ui(input, |ui| interface::show(self.app.world_mut(), ui.ctx()));
        output.textures_delta.clear();
        let text = |clipped: egui::epaint::ClippedShape| match clipped.shape {
            egui::Shape::Text(text) => Some((text.galley.text().to_owned(), text.visual_bounding_rect())),
            _ => None,
        };
        self.texts = output.shapes.into_iter().filter_map(text).collect();
        self
    }

    pub fn wait(&mut self, seconds: f32) -> &mut Self {
        (0..(seconds * 10.0).round() as u32).for_each(|_| _ = self.frame());
        self
    }

    pub fn event(&mut self, event: impl Into<WindowEvent>) -> &mut Self {
        self.app.world_mut().write_message(event.into());
        self
    }

    pub fn shows(&self, start: &str) -> bool {
        self.texts.iter().any(|(text, _)| text.trim().starts_with(start))
    }

    /// The last text that is just this, or else the first that starts so.
    #[track_caller]
    pub fn find(&self, start: &str) -> egui::Rect {
        let exact = self.texts.iter().rfind(|(text, _)| text == start);
        let found = exact.or_else(|| self.texts.iter().find(|(text, _)| text.trim().starts_with(start)));
        let all = || self.texts.iter().map(|(text, _)| text).collect::<Vec<_>>();
        found.unwrap_or_else(|| panic!("no `{start}` in {:?}", all())).1
    }

    /// In egui's points.
    pub fn point(&mut self, at: Pos2) -> &mut Self {
        self.pending.push(Event::PointerMoved(at));
        let position = Vec2::new(at.x, at.y) * self.context.zoom_factor();
        self.event(CursorMoved { window: self.window, position, delta: None }).frame()
    }

    pub fn button(&mut self, button: MouseButton, pos: Pos2, pressed: bool) -> &mut Self {
        let own = if button == MouseButton::Left { PointerButton::Primary } else { PointerButton::Secondary };
        self.pending.push(Event::PointerButton { pos, button: own, pressed, modifiers: default() });
        self.event(MouseButtonInput { button, state: state(pressed), window: self.window }).frame()
    }

    /// A click that begins and ends within one frame.
    pub fn quick_click(&mut self, pos: Pos2) -> &mut Self {
        let event =
            |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: default() };
        self.point(pos).pending.extend([true, false].map(event));
        self.wait(0.4)
    }

    pub fn drag(&mut self, button: MouseButton, from: Pos2, to: Pos2) -> &mut Self {
        self.point(from).button(button, from, true).point(to).button(button, to, false).wait(0.4)
    }

    #[track_caller]
    pub fn click(&mut self, text: &str) -> &mut Self {
        let at = self.find(text).center();
        self.drag(MouseButton::Left, at, at)
    }

    /// Where a point of the map is on screen.
    pub fn at(&mut self, x: f32, y: f32) -> Pos2 {
        let project = |In(point): In<Vec2>, sight: Sight| sight.view().and_then(|view| view.project(view.lift(point)));
        let (pixel, _) = self.app.world_mut().run_system_cached_with(project, Vec2::new(x, y)).unwrap().unwrap();
        egui::pos2(pixel.x, pixel.y) / self.context.zoom_factor()
    }

    pub fn drag_on_map(&mut self, button: MouseButton, from: [f32; 2], to: [f32; 2]) -> &mut Self {
        let [from, to] = [from, to].map(|[x, y]| self.at(x, y));
        self.drag(button, from, to)
    }

    pub fn click_on_map(&mut self, button: MouseButton, x: f32, y: f32) -> &mut Self {
        self.drag_on_map(button, [x, y], [x, y])
    }

    /// Drags the slider with a label to a share of its length.
    pub fn slide(&mut self, label: &str, share: f32) -> &mut Self {
        let y = self.find(label).center().y;
        self.drag(MouseButton::Left, egui::pos2(19.0 + 96.0 * share, y), egui::pos2(17.0 + 100.0 * share, y))
    }

    pub fn key(&mut self, key_code: KeyCode, logical_key: Key, pressed: bool) -> &mut Self {
        let input = KeyboardInput {
            key_code,
            logical_key,
            state: state(pressed),
            text: None,
            repeat: false,
            window: self.window,
        };
        self.pending.extend(self.typist.events(&input, || None));
        self.event(input)
    }

    pub fn tap(&mut self, key: KeyCode) -> &mut Self {
        self.key(key, Key::Dead(None), true).key(key, Key::Dead(None), false).wait(0.3)
    }

    /// All within one frame.
    pub fn control(&mut self, key: KeyCode) -> &mut Self {
        self.key(KeyCode::ControlLeft, Key::Control, true).key(key, Key::Dead(None), true);
        self.key(key, Key::Dead(None), false).key(KeyCode::ControlLeft, Key::Control, false).wait(0.3)
    }

    pub fn type_text(&mut self, text: &str) -> &mut Self {
        for letter in text.chars().map(|letter| Key::Character(letter.to_string().into())) {
            self.key(KeyCode::KeyB, letter.clone(), true).key(KeyCode::KeyB, letter, false);
        }
        self.frame()
    }

    pub fn enter(&mut self, field: &str, text: &str, button: &str) -> &mut Self {
        assert!(self.click(field).type_text(text).get::<UiCover>().typing);
        self.click(button)
    }

    pub fn drop_file(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.event(FileDragAndDrop::DroppedFile { window: self.window, path_buf: path.into() }).wait(0.4)
    }

    pub fn selected(&self) -> usize {
        self.get::<Selection>().units().len()
    }

    /// The box round the units with some numbers.
    pub fn span_of(&self, numbers: impl std::ops::RangeBounds<u32>) -> Rect {
        let state = self.state();
        let chosen = state.units().filter(|unit| numbers.contains(&unit.id.0));
        let (min, max) = crate::math::bounds(chosen.map(|unit| unit.body.position()));
        Rect { min, max }
    }

    pub fn army(&self) -> Rect {
        self.span_of(..)
    }

    pub fn bindings(&mut self, action: Action) -> Vec<Binding> {
        Binding::all_of(action, self.app.world_mut().query::<&InputMap<Action>>().single(self.app.world()).unwrap())
    }

    /// Checks that the recording with some name replays to the very state that the game is in.
    #[track_caller]
    pub fn assert_replays(&mut self, name: &str) {
        session::Session::conclude(self.app.world_mut()).unwrap();
        let recording = Scenario::open(self.home.join(name)).unwrap();
        let mut replay = crate::scenario::Simulation::new(&recording).unwrap();
        replay.run(recording.ticks()).unwrap();
        assert_eq!(replay.summary().hash, crate::scenario::Summary::of(self.app.world()).hash);
    }
}

fn state(pressed: bool) -> ButtonState {
    if pressed { ButtonState::Pressed } else { ButtonState::Released }
}
