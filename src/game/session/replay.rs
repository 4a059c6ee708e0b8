//! Watching a replay: seeking both ways from checkpoints, and taking command.

use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::game::{Session, is_recording};
use super::saved_window::SavedWindow;
use crate::game::command::undo::PlayerActs;
use crate::game::{GameSystems, Notices};
use crate::scenario::{Scenario, Script};
use crate::sim::{self, Checkpoint, Clock, Simulator, TICKS_PER_SECOND};

/// Checkpoints are at least this far apart, and all together hold about so many units.
const LEAST_CHECKPOINT_TICKS: u32 = 2 * TICKS_PER_SECOND;
const MAX_CHECKPOINTS: usize = 60;
const MAX_KEPT_UNITS: usize = 1_000_000;
const MAX_SEEKING_PER_FRAME: Duration = Duration::from_millis(100);

/// It exists while a replay is being watched.
#[derive(Resource)]
pub(crate) struct Replay {
    pub ticks: std::ops::RangeInclusive<u32>,
    /// By tick. The first is the start.
    checkpoints: Vec<Checkpoint>,
    /// The tick that it is on its way to, and whether it has yet to set out.
    seeking: Option<(u32, bool)>,
}

pub(super) fn plugin(app: &mut App) {
    let is_watched = resource_exists::<Replay>.and_then(is_recording);
    app.add_systems(Update, (seek, stop_at_the_end).chain().run_if(is_watched).before(GameSystems::Input));
    app.add_observer(|_: On<PlayerActs>, mut commands: Commands| commands.queue(take_command));
}

impl Replay {
    /// The world is at the scenario's start.
    pub(super) fn begin(world: &mut World, scenario: &Scenario) {
        world.remove_resource::<Self>();
        if scenario.is_replay {
            let ticks = scenario.first_tick()..=scenario.first_tick().saturating_add(scenario.ticks());
            let checkpoints = vec![Checkpoint::capture(world)];
            world.insert_resource(Self { ticks, checkpoints, seeking: None });
        }
    }

    pub fn seek(&mut self, tick: u32) {
        self.seeking = Some((tick.clamp(*self.ticks.start(), *self.ticks.end()), true));
    }

    pub fn sought_tick(&self) -> Option<u32> {
        self.seeking.map(|(tick, _)| tick)
    }
}

fn seek(world: &mut World) {
    keep_checkpoint(world);
    let mut replay = world.resource_mut::<Replay>();
    let Some((target, is_new)) = replay.seeking.take() else { return };
    let nearest = replay.checkpoints.iter().rfind(|checkpoint| checkpoint.tick() <= target).cloned();
    let now = world.resource::<Clock>().tick();
    if let Some(checkpoint) = nearest.filter(|checkpoint| is_new && !(checkpoint.tick()..=target).contains(&now)) {
        checkpoint.restore(world);
        Session::follow_jump(world).unwrap_or_else(|error| world.resource_mut::<Notices>().warn(error));
    }
    let began = Instant::now();
    while world.resource::<Clock>().tick() < target {
        if began.elapsed() > MAX_SEEKING_PER_FRAME {
            world.resource_mut::<Replay>().seeking = Some((target, false));
            return;
        }
        sim::run_tick(world);
        keep_checkpoint(world);
    }
}

fn keep_checkpoint(world: &mut World) {
    let replay = world.resource::<Replay>();
    let state = Simulator::state_of(world);
    let count = (MAX_KEPT_UNITS / (state.unit_count() + 1)).clamp(1, MAX_CHECKPOINTS);
    let spacing = ((replay.ticks.end() - replay.ticks.start()) / count as u32).max(LEAST_CHECKPOINT_TICKS);
    let is_due = replay.checkpoints.last().is_some_and(|last| state.tick() >= last.tick().saturating_add(spacing));
    if is_due && replay.ticks.contains(&state.tick()) {
        let checkpoint = Checkpoint::capture(world);
        world.resource_mut::<Replay>().checkpoints.push(checkpoint);
    }
}

/// A run that was given its own length goes on.
fn stop_at_the_end(mut replay: ResMut<Replay>, mut clock: ResMut<Clock>) {
    let end = *replay.ticks.end();
    if clock.tick() >= end && clock.limit().is_none() && replay.seeking.is_none() {
        clock.paused = true;
        if clock.tick() > end {
            replay.seek(end);
        }
    }
}

/// Ends the replay, and makes this moment the start of a new game.
fn take_command(world: &mut World) {
    if world.remove_resource::<Replay>().is_none() {
        return;
    }
    world.insert_resource(Script::default());
    let concluded = Session::conclude(world);
    if let Some(opponent) = world.resource::<Session>().scenario.opponent() {
        world.insert_resource(opponent);
    }
    let name = world.resource::<Session>().scenario.name().trim_end_matches(" replay").to_owned();
    let mut start = Scenario::exact_save(world, &name);
    world.resource_mut::<Clock>().paused = false;
    start.window = toml::Table::try_from(SavedWindow::of(world)).unwrap_or_default();
    let opened = Session::open(world, start, None);
    let mut notices = world.resource_mut::<Notices>();
    notices.post("You have taken command. This is a new game from here on.");
    concluded.and(opened).unwrap_or_else(|error| notices.warn(error));
}
