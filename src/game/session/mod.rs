//! The stand-alone game's session: starting scenarios, recording, saves and autosaves, replays, screenshots and films.

mod autosave;
mod capture;
mod film;
pub(super) mod folders;
mod game;
mod gif_frames;
mod gif_writer;
mod keeper;
mod replay;
mod requests;
mod saved_window;
mod saves;
mod screenshot;
pub(super) mod settings;

use std::path::Path;

use bevy::prelude::*;

pub(crate) use autosave::{Autosave, Recovered};
pub(crate) use film::{Film, Subject};
pub(crate) use game::{Quitting, Session};
pub(crate) use replay::Replay;
pub(crate) use requests::{Leaving, Request, Venue};
pub(crate) use saves::{SavedGame, saved_games};
pub use screenshot::take_screenshot;

use crate::files::Result;
use crate::game::Notices;
use crate::game::command::marks::Ordered;
use crate::game::command::show::Show;
use crate::game::command::undo::PlayerActs;
use crate::game::view::map_units::MapUnits;
use crate::scenario::Scenario;
use crate::sim::{CommandRefused, Simulator, Unreachable};

/// Starts the first scenario in an app that has the game's plugins.
pub(crate) fn install(app: &mut App, scenario: Scenario, record: Option<&Path>) -> Result<()> {
    app.init_resource::<Show>().world_mut().resource_mut::<Simulator>().set_recording(true);
    app.add_plugins((
        requests::plugin,
        replay::plugin,
        film::plugin,
        screenshot::plugin,
        autosave::plugin,
        capture::plugin,
        crate::game::skirmish::plugin,
    ));
    // The panel may start a film between the two, and that pauses the recording.
    app.add_systems(PostUpdate, (report, game::keep_record).distributive_run_if(game::is_recording));
    app.add_observer(|_: On<Ordered>, mut notices: ResMut<Notices>| notices.hint = None);
    app.add_observer(|_: On<PlayerActs>, session: Res<Session>, mut notices: ResMut<Notices>| {
        notices.hint.take_if(|_| !session.is_waiting);
    });
    requests::begin(app.world_mut(), scenario, record)
}

fn report(
    mut refusals: MessageReader<CommandRefused>,
    mut unreachable: MessageReader<Unreachable>,
    units: MapUnits,
    mut notices: ResMut<Notices>,
) {
    refusals.read().for_each(|refusal| notices.post(&refusal.error));
    let own = unreachable.read().flat_map(|message| &message.units).filter(|&&entity| units.is_selectable(entity));
    let cut_off = own.filter_map(|&entity| units.get(entity)).filter(|unit| unit.is_cut_off());
    match cut_off.map(|unit| unit.is_held_up()).min() {
        Some(false) => notices.post("Some units have no way there, and will wait as near as they can."),
        Some(true) => notices.post("Some units are held up by others, and will try again."),
        None => {}
    }
}
