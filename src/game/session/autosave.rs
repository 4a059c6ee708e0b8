//! Keeps a copy of the game that the player is in, for when the program ends without asking.

use std::path::PathBuf;
use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::film::Film;
use super::folders::Folders;
use super::game::Session;
use super::keeper::{Keeper, recover};
use super::saved_window::SavedWindow;
use crate::battle::Battle;
use crate::game::command::undo::{History, PlayerActs, WindowChanged};
use crate::game::{Notices, platform};
use crate::scenario::Scenario;
use crate::sim::{self, Clock, Restarted};

/// A copy is taken this soon after the last when the player has acted, and otherwise this often while the game runs.
const LEAST_INTERVAL: Duration = Duration::from_secs(1);
const RUNNING_INTERVAL: Duration = Duration::from_secs(20);
/// A great army is copied less often, so that this takes no more than one part in so many of the time.
const TIME_SHARE: u32 = 50;

/// A game that an earlier run left unsaved. It is among the saved games by now, and is on offer.
#[derive(Resource)]
pub(crate) struct Recovered(pub PathBuf);

#[derive(Resource)]
pub(crate) struct Autosave {
    keeper: Keeper,
    /// The player has acted since the last copy.
    is_stale: bool,
    /// The real time and the tick of the copy that is kept, if one is.
    kept: Option<(Duration, u32)>,
    not_before: Duration,
}

pub(super) fn plugin(app: &mut App) {
    let folders = app.world().resource::<Folders>().clone();
    if let Some(path) = recover(&folders) {
        app.insert_resource(Recovered(path));
    }
    let keeper = Keeper::start(folders);
    app.insert_resource(Autosave { keeper, is_stale: false, kept: None, not_before: Duration::ZERO });
    app.add_observer(|_: On<PlayerActs>, mut autosave: ResMut<Autosave>| autosave.is_stale = true);
    app.add_observer(|_: On<WindowChanged>, mut autosave: ResMut<Autosave>| autosave.is_stale = true);
    app.add_observer(|_: On<Restarted>, mut autosave: ResMut<Autosave>| autosave.discard());
    // A film takes the game elsewhere for a while.
    app.add_systems(Last, keep.run_if(not(resource_exists::<Film>)));
}

impl Autosave {
    /// For when the game has been saved, or the player has chosen to leave it.
    pub fn discard(&mut self) {
        self.is_stale = false;
        if self.kept.take().is_some() {
            self.keeper.discard();
        }
    }
}

fn keep(world: &mut World) {
    let now = world.resource::<Time<Real>>().elapsed();
    let tick = world.resource::<Clock>().tick();
    // Bevy exits this way when it loses the graphics device.
    let is_exiting = !world.resource::<Messages<AppExit>>().is_empty();
    // A page is always left without a word, and only what would be missed should be on offer at the next visit.
    let is_trifle = platform::IS_BROWSER
        && !world.resource::<History>().has_unsaved_work
        && !world.get_resource().is_some_and(Battle::is_undecided);
    let mut autosave = world.resource_mut::<Autosave>();
    if is_trifle {
        autosave.discard();
    }
    let trouble = autosave.keeper.trouble();
    let has_run_on =
        autosave.kept.is_some_and(|(then, at)| at != tick && (is_exiting || now >= then + RUNNING_INTERVAL));
    if (autosave.is_stale || has_run_on) && (is_exiting || now >= autosave.not_before) {
        let began = Instant::now();
        let copy = copy_of(world, true);
        let mut autosave = world.resource_mut::<Autosave>();
        autosave.keeper.keep(copy);
        autosave.is_stale = false;
        autosave.kept = Some((now, tick));
        autosave.not_before = now + LEAST_INTERVAL.max(TIME_SHARE * began.elapsed());
    }
    if let Some(trouble) = trouble {
        world.resource_mut::<Notices>().warn(trouble);
    }
}

pub(super) fn copy_of(world: &mut World, paused: bool) -> Scenario {
    sim::apply_queued(world);
    let mut copy = Scenario::snapshot(world, world.resource::<Session>().scenario.name());
    copy.window = toml::Table::try_from(SavedWindow { paused, ..SavedWindow::of(world) }).unwrap_or_default();
    copy
}
