//! The real game plugins in an app with no window, driven by window events.

use std::time::Duration;

use bevy::camera::CameraProjection;
use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::mouse::MouseButtonInput;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::window::{PrimaryWindow, WindowEvent, WindowResolution};
use tercio::prelude::*;
use tercio::scenario::Scenario;
use tercio::sim::UnitId;

pub struct Player {
    pub app: App,
    pub window: Entity,
}

impl Player {
    /// Units 0 to 3 of group `a` stand at x = 26, and units 4 and 5 of `hero` at x = 34. The camera is over (32, 32).
    pub fn new() -> Self {
        Self::with_window(WindowResolution::new(1280, 720))
    }

    pub fn with_window(resolution: WindowResolution) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, TercioPlugins, GamePlugins));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
        let groups = r#"{ name = "a", positions = [[26, 29], [26, 32], [26, 35], [26, 38]] },
            { name = "hero", positions = [[34, 32], [34, 36]] }"#;
        Scenario::parse(&crate::run::text([64, 64], "[44, 18, 4, 2]", groups, ""), "")
            .unwrap()
            .start(app.world_mut())
            .unwrap();
        let window = app.world_mut().spawn((Window { resolution, ..default() }, PrimaryWindow)).id();
        let mut player = Self { app, window };
        player.wait(0.5);
        player
    }

    pub fn wait(&mut self, seconds: f32) -> &mut Self {
        (0..(seconds * 10.0).round() as u32).for_each(|_| self.app.update());
        self
    }

    pub fn event(&mut self, event: impl Into<WindowEvent>) -> &mut Self {
        self.app.world_mut().write_message(event.into());
        self
    }

    pub fn camera(&mut self) -> Transform {
        *self.app.world_mut().query_filtered::<&Transform, With<CommandCamera>>().single(self.app.world()).unwrap()
    }

    pub fn pixel_of(&mut self, point: Vec3) -> Vec2 {
        let size = self.app.world().get::<Window>(self.window).unwrap().size();
        let projection =
            PerspectiveProjection { fov: 0.7, aspect_ratio: size.x / size.y, ..default() }.get_clip_from_view();
        (projection.project_point3(self.camera().to_matrix().inverse().transform_point3(point)).xy()
            * Vec2::new(0.5, -0.5)
            + 0.5)
            * size
    }

    pub fn point_at_pixel(&mut self, position: Vec2) -> &mut Self {
        self.event(CursorMoved { window: self.window, position, delta: None })
    }

    pub fn point(&mut self, x: f32, y: f32) -> &mut Self {
        let pixel = self.pixel_of(self.app.world().resource::<Battlefield>().surface_at(vec2(x, y)));
        self.point_at_pixel(pixel)
    }

    pub fn button(&mut self, button: MouseButton, down: bool) -> &mut Self {
        self.event(MouseButtonInput { button, state: state(down), window: self.window })
    }

    pub fn key(&mut self, key_code: KeyCode, down: bool) -> &mut Self {
        self.event(KeyboardInput {
            key_code,
            logical_key: Key::Dead(None),
            state: state(down),
            text: None,
            repeat: false,
            window: self.window,
        })
    }

    pub fn tap(&mut self, key: KeyCode) -> &mut Self {
        self.key(key, true).key(key, false)
    }

    pub fn click(&mut self, button: MouseButton, x: f32, y: f32) -> &mut Self {
        self.drag(button, &[[x, y]])
    }

    /// Presses at the first point of the map and lets go at the last, all within one frame.
    pub fn drag(&mut self, button: MouseButton, points: &[[f32; 2]]) -> &mut Self {
        self.point(points[0][0], points[0][1]).button(button, true);
        points[1..].iter().for_each(|&[x, y]| _ = self.point(x, y));
        self.button(button, false)
    }

    pub fn select_first_group(&mut self) -> &mut Self {
        self.drag(MouseButton::Left, &[[23.0, 26.0], [29.0, 40.0]])
    }

    /// Runs a frame first.
    pub fn selected(&mut self) -> Vec<u32> {
        let world = self.wait(0.1).app.world();
        let mut ids: Vec<u32> =
            world.resource::<Selection>().units().iter().map(|&unit| world.get::<UnitId>(unit).unwrap().0).collect();
        ids.sort_unstable();
        ids
    }

    pub fn bodies(&mut self) -> Vec<Body> {
        self.app
            .world_mut()
            .query::<(&UnitId, &Body)>()
            .iter(self.app.world())
            .sort::<&UnitId>()
            .map(|(_, body)| *body)
            .collect()
    }

    pub fn positions(&mut self) -> Vec<Vec2> {
        self.bodies().iter().map(Body::position).collect()
    }

    pub fn is_solid(&mut self, x: i32, y: i32) -> bool {
        self.wait(0.2).app.world().resource::<Battlefield>().grid().is_solid(IVec2::new(x, y))
    }

    #[track_caller]
    pub fn assert_first_group_at(&mut self, x: f32, y: f32) {
        let centre = crate::run::centre(&self.positions()[..4]);
        assert!(centre.distance(Vec2::new(x, y)) < 0.3, "they are at {centre}");
    }
}

fn state(down: bool) -> ButtonState {
    if down { ButtonState::Pressed } else { ButtonState::Released }
}
