//! An orderly end, whether by the clock, the close button or Ctrl-C: the screenshot, the recording, then the report.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use bevy::prelude::*;
use bevy::window::WindowCloseRequested;
use serde::Serialize;

use super::frames::{FrameMillis, Frames};
use tercio::error::{Context, Error, Result};
use tercio::game::{Sandbox, take_screenshot};
use tercio::scenario::Summary;
use tercio::sim::Clock;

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
    app.insert_resource(Ending { shot, adapter, outcome })
        .add_systems(PostUpdate, (heed_closing, end.run_if(is_time_to_end)).chain());
    Ok(Outcome(receiver))
}

/// A film is finished first, with the frames that it has.
fn heed_closing(mut closing: MessageReader<WindowCloseRequested>, mut commands: Commands) {
    let is_closed = closing.read().count() > 0;
    if is_closed || INTERRUPTED.load(Ordering::Relaxed) {
        commands.queue(move |world: &mut World| match Sandbox::is_filming(world) {
            true => Sandbox::stop_film(world),
            false if is_closed => Sandbox::ask_to_quit(world),
            false => {}
        });
    }
}

fn is_time_to_end(world: &World) -> bool {
    let has_quit = Sandbox::has_quit(world) || INTERRUPTED.load(Ordering::Relaxed);
    let is_over = has_quit || Sandbox::is_time_up(world);
    is_over && world.resource::<Frames>().is_warm() && !Sandbox::is_filming(world)
}

fn end(world: &mut World) {
    let mut clock = world.resource_mut::<Clock>();
    let now = clock.tick();
    clock.set_limit(Some(now));
    let next = match std::mem::replace(&mut world.resource_mut::<Ending>().shot, Shot::Over(Ok(()))) {
        Shot::Wanted(path) => {
            let note = |world: &mut World, saved| world.resource_mut::<Ending>().shot = Shot::Over(saved);
            take_screenshot(&mut world.commands(), path, note);
            world.flush();
            Shot::Awaited { frames: 0 }
        }
        Shot::Awaited { frames: MAX_SCREENSHOT_FRAMES } => Shot::Over(Err(Error::new("the window gave no screenshot"))),
        Shot::Awaited { frames } => Shot::Awaited { frames: frames + 1 },
        Shot::Over(saved) => return report(world, saved),
    };
    world.resource_mut::<Ending>().shot = next;
}

fn report(world: &mut World, screenshot: Result<()>) {
    let written = Sandbox::conclude(world, INTERRUPTED.load(Ordering::Relaxed)).and(screenshot);
    let frames = world.resource::<Frames>();
    let ending = world.resource::<Ending>();
    let summary = Summary::of(world);
    let adapter = ending.adapter.clone();
    let report = Report { summary, frames: frames.count, frame_ms: frames.millis(), adapter };
    _ = ending.outcome.send(written.map(|()| report));
    world.write_message(AppExit::Success);
}
