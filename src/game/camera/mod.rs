//! An RTS camera: it pans, turns, tilts, and zooms towards the pointer.

use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::engine::{Order, State};
use crate::game::draw::{HAZE, StockCamera};
use crate::game::input::{Action, EDGE_PIXELS, Grabbed, InputState, Press, Scroll};
use crate::game::view::command_camera::{Cameras, CommandCamera};
use crate::game::view::sight::{View, level};
use crate::game::{GameSystems, add_once};
use crate::sim::{Battlefield, Simulator};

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
/// An army is kept this many pixels clear of the panel, by steps back of a share, in the first frames at a window size.
const PANEL_GAP_PIXELS: f32 = 10.0;
const STEP_BACK: f32 = 1.03;
const MAX_STEPS_BACK: usize = 200;
const LAYOUT_FRAMES: u8 = 6;
/// A followed army may stray this many camera distances. The rest of the gap closes at a share each second.
const LEASH: f32 = 0.04;
const FOLLOW_PER_SECOND: f32 = 1.5;
const MAX_FOLLOWED_UNITS: usize = 500;
/// The focus closes this share of the gap to the ground each second.
const CLIMB_PER_SECOND: f32 = 5.0;
/// The eye stays this many metres above the ground: at the usual pitch, and fully tilted.
const CLEARANCE_METRES: (f32, f32) = (2.0, 1.6);
/// Fully tilted, the camera is this many metres up, and looks level at as high a point.
const EYE_METRES: f32 = 1.7;
const TILT_PER_SECOND: f32 = 0.8;
/// Zooming on in from the nearest distance tilts by this share for each line.
const TILT_PER_LINE: f32 = 0.25;
/// A smaller change of the focus is rounding, and not the player's doing.
const NUDGE_METRES: f32 = 0.01;

/// Moves the [`CommandCamera`], and spawns one if the game has none. Leave it out to keep your own camera.
#[derive(Debug, Default)]
pub struct CameraPlugin;

impl Plugin for CameraPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, crate::game::input::InputPlugin);
        app.init_resource::<Rig>().add_systems(PostStartup, spawn_camera);
        app.add_systems(
            Update,
            (steer, clear_the_panel, follow_army, place_camera).chain().in_set(GameSystems::Respond),
        );
        app.add_observer(|_: On<Press>, mut rig: ResMut<Rig>| rig.followed_to = None);
        app.add_observer(|scroll: On<Scroll>, mut rig: ResMut<Rig>, cameras: Cameras| {
            if let Some(window) = cameras.window_size() {
                rig.zoom(scroll.lines, scroll.at, window);
            }
        });
        app.add_observer(|grab: On<Grabbed>, mut rig: ResMut<Rig>, cameras: Cameras| {
            if let Some(view) = cameras.window_size().map(|window| rig.view(window)) {
                rig.focus += view.ground(grab.0) - view.ground(grab.1);
            }
        });
    }
}

/// What a saved game keeps of the camera.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Viewpoint {
    focus: Vec2,
    distance: f32,
    yaw: f32,
    #[serde(default)]
    tilt: f32,
}

/// Where the camera looks from.
#[derive(Resource, Debug, Clone, Copy, PartialEq)]
pub(crate) struct Rig {
    pub focus: Vec2,
    pub distance: f32,
    /// Radians anticlockwise from north.
    yaw: f32,
    /// From 0, at the usual pitch, to 1 at a soldier's height.
    tilt: f32,
    /// That of the ground at the focus, eased. `None` jumps there.
    height: Option<f32>,
    pub edge_scrolling: bool,
    /// The focus, while the camera follows the army. Any other move of it, or any press, ends that.
    followed_to: Option<Vec2>,
    /// The frames since the army was framed or the window changed its size.
    layout_frames: u8,
}

impl Default for Rig {
    fn default() -> Self {
        Self {
            focus: Vec2::splat(32.0),
            distance: 60.0,
            yaw: 0.0,
            tilt: 0.0,
            height: None,
            edge_scrolling: true,
            followed_to: None,
            layout_frames: 0,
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
        self.tilt = 0.0;
        self.layout_frames = 0;
        self.height = None;
        self.distance = (height / 2.0 / (FIELD_OF_VIEW / 2.0).tan()).clamp(16.0, DISTANCES.1);
    }

    /// Looks at a box on the map from as near as shows it all in a part of the window.
    pub fn fill(&mut self, bounds: (Vec2, Vec2), area: Rect, window: Vec2) {
        self.focus = bounds.0.midpoint(bounds.1);
        self.distance = 2.0 * DISTANCES.0;
        self.height = None;
        self.followed_to = None;
        self.step_back_until(bounds, window, |shown| area.union(shown) == area);
    }

    /// Zooms out until a box on the map is in the window, and under none of some cards.
    pub fn show_clear_of(&mut self, cards: &[Rect], bounds: (Vec2, Vec2), window: Vec2) {
        let whole = Rect::from_corners(Vec2::ZERO, window);
        self.step_back_until(bounds, window, |shown| {
            let is_clear = |card: &Rect| card.intersect(shown.inflate(PANEL_GAP_PIXELS)).is_empty();
            whole.union(shown) == whole && cards.iter().all(is_clear)
        });
    }

    /// Zooms out until the pixels of a box on the map will do. If they never do, nothing changes.
    fn step_back_until(&mut self, (min, max): (Vec2, Vec2), window: Vec2, will_do: impl Fn(Rect) -> bool) {
        let distances = std::iter::successors(Some(self.distance), |distance| Some(distance * STEP_BACK));
        let shows_it = |&distance: &f32| {
            let view = Self { distance, ..*self }.view(window);
            let pixel = |corner| view.project(level(corner)).map_or(Vec2::MAX, |(pixel, _)| pixel);
            let (low, high) = crate::math::bounds([min, max, min.with_x(max.x), max.with_x(min.x)].map(pixel));
            will_do(Rect { min: low, max: high })
        };
        self.distance = distances.take(MAX_STEPS_BACK).find(shows_it).unwrap_or(self.distance);
    }

    pub fn viewpoint(&self) -> Viewpoint {
        Viewpoint { focus: self.focus, distance: self.distance, yaw: self.yaw, tilt: self.tilt }
    }

    /// Does nothing if a number is not finite.
    pub fn look_from(&mut self, Viewpoint { focus, distance, yaw, tilt }: Viewpoint) {
        if focus.extend(distance).extend(yaw).is_finite() && (0.0..=1.0).contains(&tilt) {
            let distance = distance.clamp(DISTANCES.0, DISTANCES.1);
            *self = Self { focus, distance, yaw, tilt, edge_scrolling: self.edge_scrolling, ..default() };
        }
    }

    /// Keeps the army in view until the player does something.
    pub fn follow(&mut self) {
        self.followed_to = Some(self.focus);
    }

    /// As if the ground were level at height 0.
    fn transform(&self) -> Transform {
        let pitch = PITCHES.0.lerp(PITCHES.1, (self.distance / STEEP_FROM).min(1.0).sqrt());
        let rotation = Quat::from_euler(EulerRot::YXZ, self.yaw, -pitch * (1.0 - self.tilt), 0.0);
        Transform::from_translation(
            level(self.focus).with_y(EYE_METRES * self.tilt) + rotation * Vec3::Z * self.distance,
        )
        .with_rotation(rotation)
    }

    fn projection(&self) -> Projection {
        let near = self.distance / 20.0 * (1.0 - 0.9 * self.tilt);
        PerspectiveProjection { fov: FIELD_OF_VIEW, near, far: 1000f32.max(4.0 * self.distance), ..default() }.into()
    }

    /// Without the tilt, since near the horizon a pixel covers too much ground to steer by.
    fn view(&self, window: Vec2) -> View {
        let upright = Self { tilt: 0.0, ..*self };
        View::new(&upright.projection(), upright.transform().into(), Rect::from_corners(Vec2::ZERO, window))
    }

    /// Keeps the ground under `pixel` where it is.
    fn zoom(&mut self, lines: f32, pixel: Vec2, window: Vec2) {
        if self.distance <= DISTANCES.0 && (lines > 0.0 || self.tilt > 0.0) {
            self.tilt = (self.tilt + TILT_PER_LINE * lines).clamp(0.0, 1.0);
            return;
        }
        let before = self.view(window).ground(pixel);
        self.distance = (self.distance * ZOOM_PER_LINE.powf(lines)).clamp(DISTANCES.0, DISTANCES.1);
        self.focus += before - self.view(window).ground(pixel);
    }
}

fn spawn_camera(mut commands: Commands, cameras: Cameras, rig: Res<Rig>) {
    if cameras.active().is_some() {
        return;
    }
    let haze = Camera { clear_color: HAZE.into(), ..default() };
    commands.spawn((
        CommandCamera,
        StockCamera,
        Camera3d::default(),
        haze,
        rig.projection(),
        rig.transform(),
        Tonemapping::None,
        DebandDither::Disabled,
    ));
}

fn steer(time: Res<Time<Real>>, input: Res<InputState>, cameras: Cameras, mut rig: ResMut<Rig>) {
    let Some(window) = cameras.window_size() else { return };
    let seconds = time.delta_secs().min(0.25);
    let axis = |more, less| f32::from(input.holds(more)) - f32::from(input.holds(less));
    let mut pan = input.direction(Action::Pan);
    let scrolls = rig.edge_scrolling && !input.unfocused && !input.has_left && input.gesture.is_none();
    let is_over_the_world = |&at: &Vec2| Rect::from_corners(Vec2::ZERO, window).contains(at) && !input.in_dialog;
    if let Some(at) = input.pointer.filter(is_over_the_world)
        && scrolls
    {
        let edge = |at: f32, size: f32| f32::from(at >= size - EDGE_PIXELS) - f32::from(at < EDGE_PIXELS);
        pan += Vec2::new(edge(at.x, window.x), -edge(at.y, window.y));
    }
    let step = rig.view(window).along_ground(pan.clamp_length_max(1.0)) * PAN_SPEED * rig.distance * seconds;
    rig.focus += step;
    rig.yaw += axis(Action::TurnLeft, Action::TurnRight) * TURN_RADIANS_PER_SECOND * seconds;
    rig.tilt = (rig.tilt + axis(Action::TiltDown, Action::TiltUp) * TILT_PER_SECOND * seconds).clamp(0.0, 1.0);
    rig.zoom(axis(Action::ZoomIn, Action::ZoomOut) * KEY_LINES_PER_SECOND * seconds, window / 2.0, window);
}

/// The box round the units. Those on an endless errand count only if there are few others.
pub(crate) fn army_bounds(state: &State) -> Option<(Vec2, Vec2)> {
    let count = state.unit_count();
    let sample = (0..count).step_by(count / MAX_FOLLOWED_UNITS + 1).map(state.rows());
    let (mut army, roaming): (Vec<_>, Vec<_>) = sample.partition(|&unit| !state.order_of(unit).is_endless());
    if roaming.len() > army.len() {
        army.extend(roaming);
    }
    (count > 0).then(|| crate::math::bounds(army.iter().map(|unit| unit.body.position())))
}

/// Until the player does something, the army is not to lie under the panel.
fn clear_the_panel(
    (simulator, input, cameras): (Res<Simulator>, Res<InputState>, Cameras),
    mut rig: ResMut<Rig>,
    mut known_window: Local<Vec2>,
) {
    if rig.followed_to.is_none() {
        return;
    }
    let Some(window) = cameras.window_size() else { return };
    if std::mem::replace(&mut *known_window, window) != window {
        rig.layout_frames = 0;
    }
    rig.layout_frames = rig.layout_frames.saturating_add(1);
    if rig.layout_frames != LAYOUT_FRAMES {
        return;
    }
    let Some(army) = army_bounds(simulator.state()) else { return };
    rig.show_clear_of(&input.panel.rects, army, window);
}

fn follow_army(time: Res<Time<Real>>, simulator: Res<Simulator>, mut rig: ResMut<Rig>) {
    let is_following = rig.followed_to.take().is_some_and(|focus| focus.distance(rig.focus) <= NUDGE_METRES);
    let Some((min, max)) = is_following.then(|| army_bounds(simulator.state())).flatten() else { return };
    let was_sent = |order: &Order| (order.is_travelling() || order.task().plan().is_some()) && !order.is_endless();
    if !simulator.state().orders().any(was_sent) {
        return rig.follow();
    }
    let within_leash = min.midpoint(max).move_towards(rig.focus, LEASH * rig.distance);
    rig.focus = rig.focus.lerp(within_leash, (FOLLOW_PER_SECOND * time.delta_secs()).min(1.0));
    rig.follow();
}

fn place_camera(
    time: Res<Time<Real>>,
    battlefield: Res<Battlefield>,
    mut rig: ResMut<Rig>,
    cameras: Cameras,
    mut lenses: Query<(&mut Transform, &mut Projection)>,
) {
    rig.focus = battlefield.grid().bounds().nearest_point(rig.focus);
    rig.distance = rig.distance.min(3.0 * battlefield.grid().size().max_element() as f32 + 40.0);
    let Some((mut transform, mut projection)) = cameras.active().and_then(|camera| lenses.get_mut(camera).ok()) else {
        return;
    };
    let frame = battlefield.frame();
    let terrain = battlefield.terrain();
    let ground = terrain.surface_at(rig.focus);
    let height =
        rig.height.map_or(ground, |height| height.lerp(ground, (CLIMB_PER_SECOND * time.delta_secs()).min(1.0)));
    rig.height = Some(height);
    let mut eye = rig.transform();
    eye.translation.y += height;
    let least = terrain.surface_at(eye.translation.xz()) + CLEARANCE_METRES.0.lerp(CLEARANCE_METRES.1, rig.tilt);
    if eye.translation.y < least {
        eye.translation.y = least;
        eye.look_at(level(rig.focus).with_y(height + EYE_METRES * rig.tilt), Vec3::Y);
    }
    let in_world = Transform::from_matrix((frame.world_from_map() * eye.compute_affine()).into());
    *transform = if frame == default() { eye } else { in_world.with_scale(Vec3::ONE) };
    *projection = Rig { distance: rig.distance * frame.cell_size(), ..*rig }.projection();
}
