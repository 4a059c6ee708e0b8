//! An orderly end, whether by the clock, the close button or Ctrl-C: the screenshot, the recording, then the report.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::WindowCloseRequested;
use serde::Serialize;

use super::frames::{FrameMillis, Frames};
use crate::files::{Context, Error, Result, encode_png, write_whole};
use crate::game::session::Session;
use crate::scenario::Summary;
use crate::sim::Clock;

const MAX_SCREENSHOT_FRAMES: u32 = 120;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Serialize)]
pub(crate) struct Report {
    #[serde(flatten)]
    pub summary: Summary,
    pub frames: u32,
    pub frame_ms: FrameMillis,
    pub adapter: String,
}

/// How the game ended. Running an app consumes it, so this comes out through a channel.
pub(super) struct Outcome(mpsc::Receiver<Result<Report>>);

impl Outcome {
    pub fn take(self) -> Result<Report> {
        self.0.try_recv().unwrap_or(Err(Error::new("the window closed unexpectedly")))
    }
}

#[derive(Resource)]
struct Ending {
    shot: Shot,
    adapter: String,
    outcome: mpsc::Sender<Result<Report>>,
}

/// How far the last frame's screenshot has got.
enum Shot {
    Wanted(PathBuf),
    Awaited { frames: u32 },
    Over(Result<()>),
}

pub(super) fn install(app: &mut App, screenshot: Option<PathBuf>, adapter: String) -> Result<Outcome> {
    let interrupt = || {
        // A second Ctrl-C ends a game that no longer draws.
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(interrupt).within("cannot watch for Ctrl-C")?;
    let (outcome, receiver) = mpsc::channel();
    let shot = screenshot.map_or(Shot::Over(Ok(())), Shot::Wanted);
    app.insert_resource(Ending { shot, adapter, outcome }).add_systems(PostUpdate, end.run_if(is_time_to_end));
    Ok(Outcome(receiver))
}

fn is_time_to_end(clock: Res<Clock>, frames: Res<Frames>, closing: Res<Messages<WindowCloseRequested>>) -> bool {
    INTERRUPTED.fetch_or(!closing.is_empty(), Ordering::Relaxed);
    (clock.is_at_limit() || INTERRUPTED.load(Ordering::Relaxed)) && frames.is_warm()
}

fn end(world: &mut World) {
    let mut clock = world.resource_mut::<Clock>();
    let now = clock.tick();
    clock.set_limit(Some(now));
    let next = match std::mem::replace(&mut world.resource_mut::<Ending>().shot, Shot::Over(Ok(()))) {
        Shot::Wanted(path) => {
            take_screenshot(world, path);
            Shot::Awaited { frames: 0 }
        }
        Shot::Awaited { frames: MAX_SCREENSHOT_FRAMES } => Shot::Over(Err(Error::new("the window gave no screenshot"))),
        Shot::Awaited { frames } => Shot::Awaited { frames: frames + 1 },
        Shot::Over(saved) => return report(world, saved),
    };
    world.resource_mut::<Ending>().shot = next;
}

fn take_screenshot(world: &mut World, path: PathBuf) {
    let save = move |shot: On<ScreenshotCaptured>, mut ending: ResMut<Ending>| {
        let png = shot.image.clone().try_into_dynamic().in_file(&path).map(|picture| encode_png(picture.into_rgb8()));
        ending.shot = Shot::Over(png.and_then(|png| write_whole(&path, |out| out.write_all(&png))));
    };
    world.spawn(Screenshot::primary_window()).observe(save);
}

fn report(world: &mut World, screenshot: Result<()>) {
    let written = Session::conclude(world).and(screenshot);
    let frames = world.resource::<Frames>();
    let ending = world.resource::<Ending>();
    let summary = Summary::of(world);
    let adapter = ending.adapter.clone();
    let report = Report { summary, frames: frames.count, frame_ms: frames.millis(), adapter };
    _ = ending.outcome.send(written.map(|()| report));
    world.write_message(AppExit::Success);
}
