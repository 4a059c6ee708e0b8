//! The stand-alone game's session: starting scenarios, recording, saves and autosaves, replays, screenshots and films.

mod autosave;
mod capture;
mod film;
pub(super) mod folders;
mod game;
mod gif;
mod keeper;
mod replay;
mod requests;
mod saved_window;
mod saves;
mod screenshot;
pub(super) mod settings;
#[cfg(feature = "network")]
pub(super) mod two_players;

use bevy::prelude::*;

pub(crate) use autosave::{Autosave, Recovered};
pub(crate) use film::{Film, Subject};
pub(crate) use game::{Quitting, Session};
pub(crate) use replay::Replay;
pub(crate) use requests::{Leaving, Request, Venue, begin};
pub(crate) use saves::{SavedGame, saved_games};
pub use screenshot::take_screenshot;

use crate::game::Notices;
use crate::game::command::marks::Ordered;
use crate::game::command::show::Show;
use crate::game::command::undo::PlayerActs;
use crate::game::view::map_units::MapUnits;
use crate::sim::{CommandRefused, Simulator, Unreachable};

/// For an app that has the game's plugins. A scenario has to [`begin`] before it runs.
pub(crate) fn install(app: &mut App) {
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
    #[cfg(feature = "network")]
    app.add_plugins(two_players::plugin);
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
