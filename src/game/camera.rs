//! An RTS camera: it pans, turns, and zooms towards the pointer.

use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use super::input::{Action, Grabbed, InputState, Press, Scroll};
use super::view::{CommandCamera, View, level};
use super::{GameSystems, add_once};
use crate::sim::{Battlefield, Body, Core};

const FIELD_OF_VIEW: f32 = 0.7;
const DISTANCES: (f32, f32) = (5.0, 6000.0);
/// Radians below the horizon: low when close, to show faces, and steep from `STEEP_FROM` metres, to show shapes.
const PITCHES: (f32, f32) = (0.5, 0.98);
const STEEP_FROM: f32 = 90.0;
const ZOOM_PER_LINE: f32 = 0.85;
const KEY_LINES_PER_SECOND: f32 = 8.0;
/// Camera distances a second.
const PAN_SPEED: f32 = 0.9;
const TURN_RADIANS_PER_SECOND: f32 = 1.6;
const EDGE_PIXELS: f32 = 4.0;
/// A followed army may stray this many camera distances. The rest of the gap closes at a share each second.
const LEASH: f32 = 0.04;
const FOLLOW_PER_SECOND: f32 = 1.5;
const MAX_FOLLOWED_UNITS: usize = 500;
/// The focus closes this share of the gap to the ground each second, and the eye keeps so far above the ground.
const CLIMB_PER_SECOND: f32 = 5.0;
const CLEARANCE_METRES: f32 = 2.0;
/// A smaller change of the focus is rounding, and not the player's doing.
const NUDGE_METRES: f32 = 0.01;

/// Spawns the [`CommandCamera`] and moves it. Leave it out to keep your own camera.
#[derive(Debug, Default)]
pub struct CameraPlugin;

impl Plugin for CameraPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, super::input::InputPlugin);
        app.init_resource::<Rig>().add_systems(Startup, spawn_camera);
        app.add_systems(Update, (steer, follow_army, place_camera).chain().in_set(GameSystems::Respond));
        app.add_observer(|_: On<Press>, mut rig: ResMut<Rig>| rig.followed_to = None);
        app.add_observer(|scroll: On<Scroll>, mut rig: ResMut<Rig>, window: Single<&Window, With<PrimaryWindow>>| {
            rig.zoom(scroll.lines, scroll.at, &window);
        });
        app.add_observer(|grab: On<Grabbed>, mut rig: ResMut<Rig>, window: Single<&Window, With<PrimaryWindow>>| {
            let view = rig.view(&window);
            rig.focus += view.ground(grab.0) - view.ground(grab.1);
        });
    }
}

/// Where the camera looks from.
#[derive(Resource, Debug, Clone, Copy, PartialEq)]
pub(crate) struct Rig {
    pub focus: Vec2,
    pub distance: f32,
    /// Radians anticlockwise from north.
    yaw: f32,
    /// That of the ground at the focus, eased. `None` jumps there.
    height: Option<f32>,
    pub edge_scrolling: bool,
    /// The focus, while the camera follows the army. Any other move of it, or any press, ends that.
    followed_to: Option<Vec2>,
}

impl Default for Rig {
    fn default() -> Self {
        Self {
            focus: Vec2::splat(32.0),
            distance: 60.0,
            yaw: 0.0,
            height: None,
            edge_scrolling: true,
            followed_to: None,
        }
    }
}

impl Rig {
    /// Looks north at a box on the map. A small one spans a quarter of the window's height, a large one most of it.
    pub fn frame(&mut self, (min, max): (Vec2, Vec2)) {
        let span = ((max - min) * Vec2::new(0.5, 1.0)).max_element() + 1.2;
        let height = (4.0 * span).min(1.35 * span + 12.0);
        self.focus = (min + max) / 2.0;
        self.yaw = 0.0;
        self.height = None;
        self.distance = (height / 2.0 / (FIELD_OF_VIEW / 2.0).tan()).clamp(16.0, DISTANCES.1);
    }

    /// Keeps the army in view until the player does something.
    pub fn follow(&mut self) {
        self.followed_to = Some(self.focus);
    }

    /// As if the ground were level at height 0.
    fn transform(&self) -> Transform {
        let pitch = PITCHES.0.lerp(PITCHES.1, (self.distance / STEEP_FROM).min(1.0).sqrt());
        let rotation = Quat::from_euler(EulerRot::YXZ, self.yaw, -pitch, 0.0);
        Transform::from_translation(level(self.focus) + rotation * Vec3::Z * self.distance).with_rotation(rotation)
    }

    fn projection(&self) -> Projection {
        PerspectiveProjection { fov: FIELD_OF_VIEW, near: self.distance / 20.0, ..default() }.into()
    }

    fn view(&self, window: &Window) -> View {
        View::new(&self.projection(), self.transform().into(), Rect::from_corners(Vec2::ZERO, window.size()))
    }

    /// Keeps the ground under `pixel` where it is.
    fn zoom(&mut self, lines: f32, pixel: Vec2, window: &Window) {
        let before = self.view(window).ground(pixel);
        self.distance = (self.distance * ZOOM_PER_LINE.powf(lines)).clamp(DISTANCES.0, DISTANCES.1);
        self.focus += before - self.view(window).ground(pixel);
    }
}

fn spawn_camera(mut commands: Commands, rig: Res<Rig>) {
    let haze = Camera { clear_color: super::draw::HAZE.into(), ..default() };
    commands.spawn((
        CommandCamera,
        Camera3d::default(),
        haze,
        rig.projection(),
        rig.transform(),
        Tonemapping::None,
        DebandDither::Disabled,
    ));
}

fn steer(
    time: Res<Time<Real>>,
    input: Res<InputState>,
    window: Single<&Window, With<PrimaryWindow>>,
    mut rig: ResMut<Rig>,
) {
    let seconds = time.delta_secs().min(0.25);
    let axis = |more, less| f32::from(input.holds(more)) - f32::from(input.holds(less));
    let mut pan = input.direction(Action::Pan);
    if let Some(at) = input.pointer.filter(|_| rig.edge_scrolling && !input.unfocused && input.gesture.is_none()) {
        let edge = |at: f32, size: f32| f32::from(at >= size - EDGE_PIXELS) - f32::from(at < EDGE_PIXELS);
        pan += Vec2::new(edge(at.x, window.width()), -edge(at.y, window.height()));
    }
    let step = rig.view(&window).along_ground(pan.clamp_length_max(1.0)) * PAN_SPEED * rig.distance * seconds;
    rig.focus += step;
    rig.yaw += axis(Action::TurnLeft, Action::TurnRight) * TURN_RADIANS_PER_SECOND * seconds;
    rig.zoom(axis(Action::ZoomIn, Action::ZoomOut) * KEY_LINES_PER_SECOND * seconds, window.size() / 2.0, &window);
}

fn follow_army(time: Res<Time<Real>>, core: Res<Core>, mut rig: ResMut<Rig>) {
    let bodies = &core.state().units.bodies;
    if rig.followed_to.take().is_none_or(|focus| focus.distance(rig.focus) > NUDGE_METRES) || bodies.is_empty() {
        return;
    }
    let sample = bodies.iter().step_by(bodies.len() / MAX_FOLLOWED_UNITS + 1);
    let (min, max) = crate::math::bounds(sample.map(Body::position));
    let within_leash = min.midpoint(max).move_towards(rig.focus, LEASH * rig.distance);
    rig.focus = rig.focus.lerp(within_leash, (FOLLOW_PER_SECOND * time.delta_secs()).min(1.0));
    rig.follow();
}

fn place_camera(
    time: Res<Time<Real>>,
    battlefield: Res<Battlefield>,
    mut rig: ResMut<Rig>,
    camera: Single<(&mut Transform, &mut Projection), With<CommandCamera>>,
) {
    rig.focus = battlefield.clamp(rig.focus);
    rig.distance = rig.distance.min(2.0 * battlefield.grid().size().max_element() as f32 + 40.0);
    let (mut transform, mut projection) = camera.into_inner();
    let frame = battlefield.frame();
    let terrain = battlefield.terrain();
    let ground = terrain.surface_at(rig.focus);
    let height =
        rig.height.map_or(ground, |height| height.lerp(ground, (CLIMB_PER_SECOND * time.delta_secs()).min(1.0)));
    rig.height = Some(height);
    let mut eye = rig.transform();
    eye.translation.y += height;
    let least = terrain.surface_at(eye.translation.xz()) + CLEARANCE_METRES;
    if eye.translation.y < least {
        eye.translation.y = least;
        eye.look_at(level(rig.focus).with_y(height), Vec3::Y);
    }
    let in_world = Transform::from_matrix((frame.world_from_map() * eye.compute_affine()).into());
    *transform = if frame == default() { eye } else { in_world.with_scale(Vec3::ONE) };
    *projection = Rig { distance: rig.distance * frame.cell_size(), ..*rig }.projection();
}
