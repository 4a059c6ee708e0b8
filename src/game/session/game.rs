//! The game being played: how it began, and all that has happened in it.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::folders::unused;
use crate::files::Result;
use crate::game::Notices;
use crate::game::view::shared::Shared;
use crate::scenario::{Recording, Scenario, Script};
use crate::sim::{self, Clock, Command, Simulator, TICKS_PER_SECOND};

#[derive(Resource)]
pub(crate) struct Session {
    pub scenario: Scenario,
    /// The scenario's script is held back until the player asks for it.
    pub is_waiting: bool,
    /// Every command since the start.
    history: Vec<(u32, Command)>,
    recording: Option<Recording>,
    recorded_ticks: u32,
    /// Where the first game was recorded.
    record_path: Option<PathBuf>,
}

/// The program is to end, well or with an error.
#[derive(Resource)]
pub(crate) struct Quitting(pub Result<()>);

impl Session {
    /// Begins the history of a world that is at a scenario's start. If the recording fails, the game has still begun.
    ///
    /// Only the first game is recorded at `record`. Each later one gets a file beside that.
    pub(super) fn open(world: &mut World, scenario: Scenario, record: Option<&Path>) -> Result<()> {
        let earlier = world.remove_resource::<Self>().and_then(|earlier| earlier.record_path);
        let next = earlier.as_deref().map(unused);
        if let Some(path) = &next {
            world.resource_mut::<Notices>().warn(format!("Now recording to {}", path.display()));
        }
        let (recording, outcome) =
            match next.as_deref().or(record).map(|path| Recording::create(path, &scenario)).transpose() {
                Ok(recording) => (recording, Ok(())),
                Err(error) => (None, Err(error)),
            };
        let is_waiting = scenario.waits;
        if is_waiting {
            let opening = scenario.events.partition_point(|&(tick, _)| tick == 0);
            world.insert_resource(Script::new(scenario.events[..opening].to_vec(), 0, scenario.first_tick()));
        }
        let record_path = earlier.or(record.map(Into::into));
        world.insert_resource(Self {
            scenario,
            is_waiting,
            history: Vec::new(),
            recording,
            recorded_ticks: 0,
            record_path,
        });
        outcome
    }

    /// Lets a script that was held back run from now on.
    pub fn stop_waiting(world: &mut World) {
        let now = world.resource::<Clock>().tick();
        let mut session = world.resource_mut::<Self>();
        if std::mem::take(&mut session.is_waiting) {
            let mut script = session.scenario.script_from(now);
            script.released = std::mem::take(&mut world.resource_mut::<Script>().released);
            world.insert_resource(script);
            world.resource_mut::<Notices>().hint = None;
        }
    }

    /// The game so far, as a scenario that plays it again.
    pub(super) fn replay(&self) -> Scenario {
        self.scenario.replayed(self.history.clone(), self.recorded_ticks)
    }

    /// Brings the history up to date after a replay has jumped to another tick.
    pub(super) fn follow_jump(world: &mut World) -> Result<()> {
        let now = world.resource::<Clock>().tick();
        world.resource_mut::<Simulator>().take_recording();
        let session = world.resource_mut::<Self>().into_inner();
        session.recorded_ticks = now - session.scenario.first_tick();
        session.history = session.scenario.events.clone();
        session.history.retain(|&(tick, _)| tick < session.recorded_ticks);
        let Some(recording) = &mut session.recording else { return Ok(()) };
        *recording = Recording::create(recording.path(), &session.scenario)?;
        recording.update(&session.history, session.recorded_ticks)
    }

    /// Brings the game to a state that its recording ends in, and writes the rest of the recording.
    pub fn conclude(world: &mut World) -> Result<()> {
        sim::apply_queued(world);
        world.resource_scope(|world, mut session: Mut<Self>| {
            if let Some(mut shared) = world.get_resource_mut::<Shared>() {
                let tick = shared.settled_tick.unwrap_or(session.scenario.first_tick());
                return session.write_down(std::mem::take(&mut shared.recording), tick);
            }
            let mut commands = world.resource_mut::<Simulator>().take_recording();
            // A replay applies a command only on its way to the next tick.
            let written = session.history.last().map(|(tick, _)| session.scenario.first_tick() + tick);
            let latest = commands.last().map(|&(tick, _)| tick).or(written);
            if latest == Some(world.resource::<Clock>().tick()) {
                sim::run_tick(world);
                commands.extend(world.resource_mut::<Simulator>().take_recording());
            }
            session.write_down(commands, world.resource::<Clock>().tick())
        })
    }

    fn write_down(&mut self, mut commands: Vec<(u32, Command)>, tick: u32) -> Result<()> {
        // A scenario's times count from its start, which for a saved game is not tick 0.
        let first_tick = self.scenario.first_tick();
        commands.iter_mut().for_each(|(tick, _)| *tick -= first_tick);
        self.recorded_ticks = tick - first_tick;
        let written =
            self.recording.as_mut().map_or(Ok(()), |recording| recording.update(&commands, tick - first_tick));
        self.history.append(&mut commands);
        written
    }
}

pub(super) fn keep_record(
    clock: Res<Clock>,
    (mut simulator, shared): (ResMut<Simulator>, Option<ResMut<Shared>>),
    mut session: ResMut<Session>,
    mut notices: ResMut<Notices>,
) {
    let (commands, tick) = match shared {
        Some(mut shared) => (std::mem::take(&mut shared.recording), shared.settled_tick.unwrap_or(clock.tick())),
        None => (simulator.take_recording(), clock.tick()),
    };
    if (!commands.is_empty() || tick >= session.scenario.first_tick() + session.recorded_ticks + TICKS_PER_SECOND / 2)
        && let Err(error) = session.write_down(commands, tick)
    {
        notices.warn(error);
    }
}

/// It is not while a film plays a part of the game again.
pub(super) fn is_recording(simulator: Res<Simulator>) -> bool {
    simulator.is_recording()
}
