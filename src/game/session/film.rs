//! Filming. Each frame moves the game on by the same time, however long it takes to draw.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy::render::view::screenshot::ScreenshotCaptured;

use super::folders::Folders;
use super::game::{Quitting, Session};
use super::gif::{FRAME_CENTISECONDS, GifWriter};
use super::replay::Replay;
use crate::engine::seconds_of;
use crate::files::Result;
use crate::game::camera::{Rig, army_bounds};
use crate::game::command::commander::Posted;
use crate::game::command::show;
use crate::game::command::undo::PlayerActs;
use crate::game::input::{Action, Press};
use crate::game::view::command_camera::Cameras;
use crate::game::view::interface::Interface;
use crate::game::view::shared::Shared;
use crate::game::{GameSystems, Notices, platform};
use crate::math;
use crate::scenario::Script;
use crate::sim::{self, Checkpoint, Clock, Restarted, Simulator, UnitId};

const FRAME_SECONDS: f32 = FRAME_CENTISECONDS as f32 / 100.0;
/// The interface goes, and the land is meshed, in this many frames before the first.
const WARM_UP_FRAMES: u32 = 6;
/// The last screenshots are waited for in this many frames at most.
const PATIENCE_FRAMES: u32 = 60;
/// An order is filmed until it has stood for this long, and for at most so long in all.
const HOLD_SECONDS: f32 = 2.0;
const MAX_ORDER_SECONDS: f32 = 40.0;
/// With nothing going on, a film is this long.
const IDLE_SECONDS: f32 = 5.0;
/// The share of the picture's height that is left round the army.
const MARGIN_SHARE: f32 = 0.08;

/// What to film. Queue it as one of Bevy's commands.
#[derive(Debug, Clone)]
pub(crate) enum Subject {
    /// The last order from when it was given, or else the rest of the script. The game then goes on where it was.
    Latest,
    Show,
    /// The game itself, for some seconds or for its scenario's length. The program then ends.
    WholeGame(PathBuf, Option<f32>),
}

/// It exists while a film is being made.
#[derive(Resource)]
pub(crate) struct Film {
    writer: GifWriter,
    path: PathBuf,
    frames: u32,
    /// Frames of the window since it began, and screenshots that have come in.
    drawn: u32,
    received: u32,
    /// What the camera is to be aimed at.
    ground: Option<(Vec2, Vec2)>,
    interrupted: Option<Interrupted>,
}

/// The game that a film has interrupted.
struct Interrupted {
    checkpoint: Checkpoint,
    rig: Rig,
    was_paused: bool,
    was_hidden: bool,
}

/// The game just after the player's last order, and whom that was for.
#[derive(Resource, Clone)]
struct LastOrder(Checkpoint, Vec<UnitId>);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, shoot.run_if(resource_exists::<Film>).before(GameSystems::Input));
    app.add_observer(|_: On<PlayerActs>, mut commands: Commands| commands.remove_resource::<LastOrder>());
    app.add_observer(|_: On<Restarted>, mut commands: Commands| commands.remove_resource::<LastOrder>());
    app.add_observer(|posted: On<Posted>, mut commands: Commands| {
        let units = posted.0.clone();
        commands.queue(|world: &mut World| {
            let checkpoint = Checkpoint::capture(world);
            world.insert_resource(LastOrder(checkpoint, units));
        });
    });
    app.add_observer(|press: On<Press>, mut commands: Commands| {
        if press.action == Action::Film {
            commands.queue(Subject::Latest);
        }
    });
}

impl Film {
    /// The pixels at the foot of the window that are left out, for a progress bar.
    pub const STRIP_PIXELS: f32 = 40.0;

    pub fn progress(&self) -> f32 {
        self.received as f32 / self.frames as f32
    }

    /// Ends it with the frames that it has.
    pub fn stop(&mut self) {
        self.frames = self.frames.min(self.drawn.saturating_sub(WARM_UP_FRAMES).max(1));
    }
}

impl Command for Subject {
    type Out = ();

    fn apply(self, world: &mut World) {
        if world.contains_resource::<Shared>() {
            return world.resource_mut::<Notices>().post("A game of two cannot be filmed, but its replay can.");
        }
        if world.contains_resource::<Film>() || matches!(self, Self::Show) && !show::play(world) {
            return;
        }
        let interrupted = (!matches!(self, Self::WholeGame(..))).then(|| Interrupted::of(world));
        let mut name = world.resource::<Session>().scenario.name().to_owned();
        let (seconds, ground) = match (&self, world.get_resource::<LastOrder>().cloned()) {
            (Self::Latest, Some(LastOrder(checkpoint, units))) => {
                let state = Simulator::state_of(world);
                let picture = state.record(units[0]).and_then(|unit| state.regiment(unit.regiment).joint.as_ref());
                name = picture.map_or(name, |(_, picture)| picture.name.clone());
                stage_order(world, &checkpoint, &units)
            }
            (&Self::WholeGame(_, seconds), _) => {
                Session::stop_waiting(world);
                let (length, ground) = stage_script(world);
                (seconds.unwrap_or(length), ground)
            }
            _ => stage_script(world),
        };
        let path = match self {
            Self::WholeGame(path, _) => path,
            _ => world.resource::<Folders>().unused_picture(&name, "gif"),
        };
        world.resource_mut::<Clock>().paused = true;
        world.resource_mut::<Interface>().is_hidden = true;
        let frames = (seconds / FRAME_SECONDS).round() as u32 + 1;
        let writer = GifWriter::start(path.clone());
        world.insert_resource(Film { writer, path, frames, drawn: 0, received: 0, ground, interrupted });
    }
}

/// Goes back to an order. Returns how many seconds it takes, and the ground that it covers.
fn stage_order(world: &mut World, checkpoint: &Checkpoint, units: &[UnitId]) -> (f32, Option<(Vec2, Vec2)>) {
    checkpoint.restore(world);
    sim::run_tick(world);
    let state = Simulator::state_of(world);
    let walks = || units.iter().filter_map(|&id| state.unit(id)).map(|unit| (unit, unit.goal()));
    let longest =
        walks().map(|(unit, spot)| unit.body.position().distance(spot) / unit.settings.speed).fold(0.0, f32::max);
    let ground = math::bounds(walks().flat_map(|(unit, spot)| [unit.body.position(), spot]));
    ((show::seconds_to_form(longest) + HOLD_SECONDS).min(MAX_ORDER_SECONDS), Some(ground))
}

/// The same for the rest of the script. A replay is filmed from where the player is looking.
fn stage_script(world: &World) -> (f32, Option<(Vec2, Vec2)>) {
    let state = Simulator::state_of(world);
    let script = world.resource::<Script>();
    let ticks = script.period().unwrap_or(script.last_tick.saturating_sub(state.tick()));
    let mut points = show::ground_of_script(world);
    let is_aimed = points.is_empty() || world.contains_resource::<Replay>() && state.tick() > 0;
    points.extend(army_bounds(state).into_iter().flat_map(<[Vec2; 2]>::from));
    (if ticks > 0 { seconds_of(ticks) as f32 } else { IDLE_SECONDS }, (!is_aimed).then(|| math::bounds(points)))
}

impl Interrupted {
    fn of(world: &mut World) -> Self {
        let checkpoint = Checkpoint::capture(world);
        world.resource_mut::<Simulator>().set_recording(false);
        Self {
            checkpoint,
            rig: *world.resource(),
            was_paused: world.resource::<Clock>().paused,
            was_hidden: world.resource::<Interface>().is_hidden,
        }
    }

    fn resume(self, world: &mut World) {
        self.checkpoint.restore(world);
        world.resource_mut::<Simulator>().set_recording(true);
        world.insert_resource(self.rig);
        world.resource_mut::<Clock>().paused = self.was_paused;
        world.resource_mut::<Interface>().is_hidden = self.was_hidden;
    }
}

fn shoot(world: &mut World) {
    _ = world.run_system_cached(aim_camera);
    let mut film = world.resource_mut::<Film>();
    film.drawn += 1;
    let Some(number) = film.drawn.checked_sub(WARM_UP_FRAMES + 1) else { return };
    if film.received >= film.frames || number > film.frames + PATIENCE_FRAMES || film.writer.has_failed() {
        return finish(world);
    }
    if number < film.frames {
        sim::run_for(world, if number > 0 { FRAME_SECONDS } else { 0.0 });
        world.spawn(super::capture::next_frame(world)).observe(
            move |shot: On<ScreenshotCaptured>, film: Option<ResMut<Film>>, cameras: Cameras| {
                let Some((mut film, frame)) = film.zip(shot.image.clone().try_into_dynamic().ok()) else { return };
                let kept_share = cameras.window_size().map_or(1.0, |window| 1.0 - Film::STRIP_PIXELS / window.y);
                let height = ((frame.height() as f32 * kept_share) as u32).max(1);
                film.writer.add(number, frame.crop_imm(0, 0, frame.width(), height).into_rgba8());
                film.received += 1;
            },
        );
    }
}

fn aim_camera(cameras: Cameras, mut film: ResMut<Film>, mut rig: ResMut<Rig>) {
    let Some(window) = cameras.window_size() else { return };
    match film.ground.take() {
        Some(ground) => {
            let picture = Rect::from_corners(Vec2::ZERO, window - Vec2::Y * Film::STRIP_PIXELS);
            rig.fill(ground, picture.inflate(-MARGIN_SHARE * window.y), window);
        }
        None => {
            let viewpoint = rig.viewpoint();
            rig.look_from(viewpoint);
        }
    }
}

fn finish(world: &mut World) {
    let Some(Film { writer, path, interrupted, .. }) = world.remove_resource() else { return };
    let written: Result<()> = writer.finish();
    let Some(interrupted) = interrupted else { return world.insert_resource(Quitting(written)) };
    interrupted.resume(world);
    match written.and_then(|()| platform::hand_over(&path)) {
        Ok(name) => world.resource_mut::<Notices>().post(format!("Filmed as {name}")),
        Err(error) => world.resource_mut::<Notices>().warn(error),
    }
}
