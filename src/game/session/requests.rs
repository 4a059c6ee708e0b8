//! What the player can ask of the session: to start, open, save and leave games.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::autosave::Autosave;
use super::folders::Folders;
use super::game::{Quitting, Session};
use super::replay::Replay;
use super::saved_window::SavedWindow;
use crate::files::{Context, Result, ensure, store};
use crate::game::camera::Rig;
use crate::game::command::show;
use crate::game::command::undo::History;
use crate::game::input::{Action, Press, Tool};
use crate::game::skirmish::Terms;
use crate::game::view::players_units::PlayerTeam;
use crate::game::view::shared::Shared;
use crate::game::{Notices, platform};
use crate::map::Grid;
use crate::scenario::demos::Demo;
use crate::scenario::{Reading, Scenario, Script, Simulation};
use crate::sim::{Battlefield, Clock, Simulator};

const SET_UP_NAME: &str = "skirmish set-up";

#[derive(Event, Clone)]
pub(crate) enum Request {
    Restart,
    Demo(&'static Demo),
    Open(PathBuf),
    OpenPicture(PathBuf, Reading),
    SetUp(Venue),
    /// Ends the set-up of a skirmish, saves it and begins it.
    Fight,
    Quit,
    /// Each of these takes a name, and an empty one stands for the game's.
    Save(String),
    SaveReplay(String),
    SaveShow(String),
    /// The answer to [`Leaving`].
    Leave {
        saves_first: bool,
    },
}

/// What the set-up of a skirmish starts from.
#[derive(Clone, Copy)]
pub(crate) enum Venue {
    MapOf(&'static Demo),
    ThisMap,
    /// The map and the armies that the present battle began with.
    ThisBattle,
}

/// The skirmish that was saved last. The same one is not saved again.
#[derive(Resource)]
struct LastSkirmish {
    digest: u64,
    name: String,
}

/// The player wants a game of two to begin again.
#[derive(Event)]
pub(super) struct RestartForTwo;

/// A request that would lose unsaved work, and waits for the player's answer.
#[derive(Resource)]
pub(crate) struct Leaving(pub Request);

pub(super) fn plugin(app: &mut App) {
    app.add_observer(|request: On<Request>, mut commands: Commands| {
        let request = request.clone();
        commands.queue(|world: &mut World| {
            serve(world, request).unwrap_or_else(|error| world.resource_mut::<Notices>().warn(error))
        });
    });
    app.add_observer(|press: On<Press>, mut commands: Commands| {
        if press.action == Action::Save {
            commands.trigger(Request::Save(String::new()));
        }
    });
}

/// If only the recording fails, the game has still begun.
pub(crate) fn begin(world: &mut World, scenario: Scenario, record: Option<&Path>) -> Result<()> {
    world.remove_resource::<Shared>();
    let clock = world.resource::<Clock>();
    let ticks_left = clock.limit().map(|limit| limit.saturating_sub(clock.tick()));
    // The last game may have been another program's save, which put the map elsewhere.
    world.insert_resource(Battlefield::new(Grid::new(1, 1)?));
    scenario.start(world)?;
    world.flush();
    let mut clock = world.resource_mut::<Clock>();
    clock.set_limit(ticks_left.map(|ticks| scenario.first_tick().saturating_add(ticks)));
    clock.paused = false;
    clock.speed = 1.0;
    world.insert_resource(Tool::Select);
    match scenario.combat.player() {
        Some(team) => world.insert_resource(PlayerTeam(team)),
        None => _ = world.remove_resource::<PlayerTeam>(),
    }
    let state = Simulator::state_of(world);
    let army = crate::math::bounds(state.units().map(|unit| unit.body.position()));
    let map = state.grid().size().as_vec2();
    let shown = if state.unit_count() == 0 { (0.25 * map, 0.75 * map) } else { army };
    let mut rig = world.resource_mut::<Rig>();
    rig.frame(shown);
    rig.follow();
    let trouble = SavedWindow::restore(world, &scenario.window).err().map(|error| error.to_string());
    let mut notices = world.resource_mut::<Notices>();
    notices.hint = Some(scenario.description.clone()).filter(|hint| !hint.is_empty() && !scenario.is_replay);
    for warning in trouble.as_deref().into_iter().chain(scenario.warning()) {
        notices.warn(format!("{}: {warning}", scenario.name()));
    }
    Replay::begin(world, &scenario);
    Session::open(world, scenario, record)
}

fn serve(world: &mut World, request: Request) -> Result<()> {
    match request {
        Request::Save(name) => save_game(world, &name),
        Request::SaveReplay(name) => save_replay(world, &name),
        Request::SaveShow(name) => save_show(world, &name),
        Request::Fight => fight(world),
        Request::SetUp(Venue::ThisMap) if Simulator::state_of(world).unit_count() == 0 => leave(world, request),
        Request::Leave { saves_first } => {
            let Some(Leaving(request)) = world.remove_resource() else { return Ok(()) };
            if saves_first {
                save_game(world, "")?;
            }
            leave(world, request)
        }
        // Closing the window a second time is an answer too.
        Request::Quit if matches!(world.get_resource(), Some(Leaving(Request::Quit))) => leave(world, request),
        _ if world.resource::<History>().has_unsaved_work => {
            world.insert_resource(Leaving(request));
            Ok(())
        }
        _ => leave(world, request),
    }
}

fn leave(world: &mut World, request: Request) -> Result<()> {
    if matches!(request, Request::Restart) && world.contains_resource::<Shared>() {
        world.trigger(RestartForTwo);
        return Ok(());
    }
    let scenario = match request {
        Request::Restart => {
            let mut scenario = world.resource::<Session>().scenario.clone();
            // The opponent does not play the same game twice.
            if scenario.combat.opponent.is_some() && !scenario.is_replay && scenario.first_tick() == 0 {
                scenario.seed = scenario.seed.wrapping_add(1);
                scenario.rematches += 1;
            }
            scenario
        }
        Request::SetUp(venue) => return set_up(world, venue),
        Request::Demo(demo) => demo.load(None)?,
        Request::Open(path) => tried(Scenario::open_any(&path, None, None)?).in_file(&path)?,
        Request::OpenPicture(path, reading) => tried(Scenario::on_picture(&path, reading, None)?).in_file(&path)?,
        _ => {
            world.resource_mut::<Autosave>().discard();
            world.insert_resource(Quitting(Ok(())));
            return Ok(());
        }
    };
    change_to(world, scenario)
}

fn change_to(world: &mut World, scenario: Scenario) -> Result<()> {
    Session::conclude(world)?;
    world.resource_mut::<Notices>().clear_passing();
    begin(world, scenario, None)
}

fn set_up(world: &mut World, venue: Venue) -> Result<()> {
    let present = &world.resource::<Session>().scenario;
    let (scenario, combat) = match venue {
        Venue::MapOf(demo) => (demo.load(None)?.emptied(SET_UP_NAME), default()),
        Venue::ThisMap => (Scenario::map_of(Simulator::state_of(world), SET_UP_NAME), default()),
        Venue::ThisBattle => (present.clone().disarmed(), present.combat.clone()),
    };
    let has_unsaved_work = matches!(venue, Venue::ThisMap) && world.resource::<History>().has_unsaved_work;
    change_to(world, scenario)?;
    world.resource_mut::<History>().has_unsaved_work = has_unsaved_work;
    let state = Simulator::state_of(world);
    let (terms, size) = (Terms::of(&combat, state), state.grid().size().as_vec2());
    world.resource_mut::<Rig>().frame((0.15 * size, 0.85 * size));
    // A restart, and a replay, then go back to the set-up too.
    let window = SavedWindow { skirmish: Some(terms.clone()), ..default() };
    world.resource_mut::<Session>().scenario.window = toml::Table::try_from(window).within("the skirmish")?;
    terms.begin(world);
    Ok(())
}

fn fight(world: &mut World) -> Result<()> {
    let Some(scenario) = skirmish(world)? else { return Ok(()) };
    Session::conclude(world)?;
    begin(world, scenario, None)
}

/// The skirmish that is being set up, if one is. It is saved too.
pub(super) fn skirmish(world: &mut World) -> Result<Option<Scenario>> {
    let Some(terms) = world.get_resource::<Terms>() else { return Ok(None) };
    let seed = world.resource::<Time<Real>>().elapsed().as_millis() as u64;
    let mut scenario = tried(terms.scenario(Simulator::state_of(world))?)?;
    let digest = scenario.digest();
    scenario.seed = seed;
    if let Some(last) = world.get_resource::<LastSkirmish>().filter(|last| last.digest == digest) {
        scenario.name.clone_from(&last.name);
        return Ok(Some(scenario));
    }
    let path = world.resource::<Folders>().unused_save(scenario.name());
    scenario.name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    let window = SavedWindow { picture: SavedWindow::of(world).picture, ..default() };
    // One that cannot be saved can still be fought.
    match save(world, scenario.clone(), window, &path) {
        Ok(()) => world.insert_resource(LastSkirmish { digest, name: scenario.name.clone() }),
        Err(error) => world.resource_mut::<Notices>().warn(error),
    }
    Ok(Some(scenario))
}

/// A trial start, so that a scenario that does not fit leaves the present game alone.
pub(super) fn tried(scenario: Scenario) -> Result<Scenario> {
    Simulation::new(&scenario).map(|_| scenario)
}

pub(super) fn save_game(world: &mut World, name: &str) -> Result<()> {
    let path = path_for(world, name, "");
    let game = Scenario::exact_save(world, "");
    save(world, game, SavedWindow::of(world), &path)?;
    note_saved(world);
    Ok(())
}

fn note_saved(world: &mut World) {
    world.resource_mut::<History>().has_unsaved_work = false;
    world.resource_mut::<Autosave>().discard();
}

pub(super) fn save_replay(world: &mut World, name: &str) -> Result<()> {
    Session::conclude(world)?;
    let session = world.resource::<Session>();
    let replay = if world.contains_resource::<Replay>() { session.scenario.clone() } else { session.replay() };
    save(world, replay, SavedWindow::of(world).looks_only(), &path_for(world, name, " replay"))
}

/// Begins the show, so that the file does too.
fn save_show(world: &mut World, name: &str) -> Result<()> {
    ensure!(show::play(world), "A show needs a formation, and units to make it.");
    let mut scenario = Scenario::snapshot(world, "");
    scenario.ticks = world.resource::<Script>().last_tick - world.resource::<Clock>().tick();
    let window = SavedWindow { paused: false, ..SavedWindow::of(world) };
    save(world, scenario, window, &path_for(world, name, " show"))?;
    note_saved(world);
    Ok(())
}

fn path_for(world: &World, name: &str, suffix: &str) -> PathBuf {
    let name = if name.trim().is_empty() { world.resource::<Session>().scenario.name() } else { name.trim() };
    world.resource::<Folders>().unused_save(&format!("{}{suffix}", name.trim_end_matches(suffix)))
}

fn save(world: &mut World, mut scenario: Scenario, window: SavedWindow, path: &Path) -> Result<()> {
    scenario.name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    let left_out = window.models.iter().filter(|(file, _)| file.data.is_none());
    let mut notes: Vec<String> = left_out
        .map(|(file, _)| format!("{} is too large to go into the save, so keep it where it is.", file.path))
        .collect();
    scenario.window = toml::Table::try_from(window).in_file(path)?;
    path.parent().map_or(Ok(()), store::create_dir_all).in_file(path)?;
    if !scenario.save_and_tell_if_exact(path)? {
        notes.push(format!("{}: {}", scenario.name, Scenario::TOO_LARGE_TO_BE_EXACT));
    }
    let mut notices = world.resource_mut::<Notices>();
    notices.post(format!("Saved as {}", platform::name_of_save(path)));
    notes.into_iter().for_each(|note| notices.warn(note));
    Ok(())
}
