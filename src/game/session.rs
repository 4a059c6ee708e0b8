//! The game being played: starting scenarios, recording, and saving.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::Notices;
use super::camera::Rig;
use super::settings::unused;
use crate::files::{Context, Result};
use crate::scenario::demos::Demo;
use crate::scenario::{Reading, Recording, Scenario, Simulation};
use crate::sim::{self, Body, Clock, Command, CommandRefused, Core, Journal, TICKS_PER_SECOND, Unreachable};

/// Something that the player asks of the session.
#[derive(Event, Clone)]
pub(crate) enum Request {
    Restart,
    Demo(&'static Demo),
    Open(PathBuf),
    OpenPicture(PathBuf, Reading),
    Save(PathBuf),
    SaveReplay(PathBuf),
}

#[derive(Resource)]
pub(crate) struct Session {
    pub scenario: Scenario,
    /// Every command since the start.
    history: Vec<(u32, Command)>,
    recording: Option<Recording>,
    recorded_ticks: u32,
    /// Where the first game was recorded.
    record_path: Option<PathBuf>,
}

impl Session {
    /// Starts the first scenario in an app that has the game's plugins.
    pub fn install(app: &mut App, scenario: Scenario, record: Option<&Path>) -> Result<()> {
        begin(app.init_resource::<Journal>().world_mut(), scenario, record)?;
        app.add_systems(PostUpdate, (report, keep_record)).add_observer(
            |request: On<Request>, mut commands: Commands| {
                let request = request.clone();
                commands.queue(|world: &mut World| {
                    serve(world, request).unwrap_or_else(|error| world.resource_mut::<Notices>().warn(error))
                });
            },
        );
        Ok(())
    }

    /// Brings the game to a state that its recording ends in, and writes the rest of the recording.
    pub fn conclude(world: &mut World) -> Result<()> {
        sim::apply_commands(world);
        world.resource_scope(|world, mut session: Mut<Self>| {
            // A replay applies a command only on its way to the next tick.
            let written = session.history.last().map(|(tick, _)| session.scenario.first_tick() + tick);
            let latest = world.resource::<Journal>().0.last().map(|&(tick, _)| tick).or(written);
            if latest == Some(world.resource::<Clock>().tick()) {
                sim::run_tick(world);
            }
            let tick = world.resource::<Clock>().tick();
            session.write_down(&mut world.resource_mut::<Journal>(), tick)
        })
    }

    fn write_down(&mut self, journal: &mut Journal, tick: u32) -> Result<()> {
        // A scenario's times count from its start, which for a saved game is not tick 0.
        let first_tick = self.scenario.first_tick();
        journal.0.iter_mut().for_each(|(tick, _)| *tick -= first_tick);
        self.recorded_ticks = tick - first_tick;
        let written =
            self.recording.as_mut().map_or(Ok(()), |recording| recording.update(&journal.0, tick - first_tick));
        self.history.append(&mut journal.0);
        written
    }
}

/// If only the recording fails, the game has still begun.
fn begin(world: &mut World, scenario: Scenario, record: Option<&Path>) -> Result<()> {
    let scenario = scenario.with_a_group();
    let clock = world.resource::<Clock>();
    let ticks_left = clock.limit().map(|limit| limit.saturating_sub(clock.tick()));
    scenario.start(world)?;
    world.resource_mut::<Clock>().set_limit(ticks_left.map(|ticks| scenario.first_tick().saturating_add(ticks)));
    if let Some(warning) = scenario.warning() {
        world.resource_mut::<Notices>().warn(format!("{}: {warning}", scenario.name()));
    }
    let (recording, outcome) = match record.map(|path| Recording::create(path, &scenario)).transpose() {
        Ok(recording) => (recording, Ok(())),
        Err(error) => (None, Err(error)),
    };
    let units: Vec<Vec2> = Core::state_of(world).units.bodies.iter().map(Body::position).collect();
    let map = [Vec2::ZERO, world.resource::<sim::Battlefield>().grid().size().as_vec2()];
    world.resource_mut::<Rig>().frame(crate::math::bounds(if units.is_empty() { map.into() } else { units }));
    world.resource_mut::<Rig>().follow();
    if !scenario.description.is_empty() {
        world.resource_mut::<Notices>().post(&scenario.description);
    }
    let record_path = world.remove_resource::<Session>().map_or(record.map(Into::into), |earlier| earlier.record_path);
    world.insert_resource(Session { scenario, history: Vec::new(), recording, recorded_ticks: 0, record_path });
    outcome
}

fn serve(world: &mut World, request: Request) -> Result<()> {
    let scenario = match request {
        Request::Restart => world.resource::<Session>().scenario.clone(),
        Request::Demo(demo) => demo.load(None)?,
        Request::Open(path) => tried(Scenario::open_any(&path, None)?).in_file(&path)?,
        Request::OpenPicture(path, reading) => tried(Scenario::on_picture(&path, reading, None)?).in_file(&path)?,
        Request::Save(path) => {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            return save(&Scenario::exact_save(world, &name), &path, world).or_else(|error| {
                // The exact state of a great army may be over the limit on files where its snapshot is not.
                save(&Scenario::snapshot(world, &name), &path, world)?;
                world.resource_mut::<Notices>().warn(format!("{error}; a snapshot was saved instead"));
                Ok(())
            });
        }
        Request::SaveReplay(path) => {
            Session::conclude(world)?;
            let session = world.resource::<Session>();
            return save(&session.scenario.replayed(session.history.clone(), session.recorded_ticks), &path, world);
        }
    };
    Session::conclude(world)?;
    // The game so far keeps its recording, and the next gets a file beside it.
    let next_recording = world.resource::<Session>().record_path.as_deref().map(unused);
    world.resource_mut::<Notices>().clear();
    if let Some(path) = &next_recording {
        world.resource_mut::<Notices>().warn(format!("Now recording to {}", path.display()));
    }
    world.resource_mut::<Clock>().paused = false;
    begin(world, scenario, next_recording.as_deref())
}

/// A trial start, so that a scenario that does not fit leaves the present game alone.
fn tried(scenario: Scenario) -> Result<Scenario> {
    Simulation::new(&scenario).map(|_| scenario)
}

fn save(scenario: &Scenario, path: &Path, world: &mut World) -> Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).in_file(path)?;
    scenario.save(path)?;
    world.resource_mut::<Notices>().post(format!("Saved as {}", path.display()));
    Ok(())
}

fn keep_record(
    clock: Res<Clock>,
    mut journal: ResMut<Journal>,
    mut session: ResMut<Session>,
    mut notices: ResMut<Notices>,
) {
    if (!journal.0.is_empty()
        || clock.tick() >= session.scenario.first_tick() + session.recorded_ticks + TICKS_PER_SECOND / 2)
        && let Err(error) = session.write_down(&mut journal, clock.tick())
    {
        notices.warn(error);
    }
}

fn report(
    mut refusals: MessageReader<CommandRefused>,
    mut unreachable: MessageReader<Unreachable>,
    mut notices: ResMut<Notices>,
) {
    refusals.read().for_each(|refusal| notices.post(&refusal.error));
    unreachable.read().for_each(|_| notices.post("Some units have no way there, and will wait as near as they can."));
}
