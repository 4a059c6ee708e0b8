//! What makes a whole game of the plugins.

use std::path::PathBuf;

use bevy::prelude::*;

use crate::files::Result;
use crate::game::command::reform::Reform;
use crate::game::command::undo::History;
use crate::game::formations::list::Entry;
use crate::game::interface::Offer;
use crate::game::session::folders::Folders;
use crate::game::session::settings;
use crate::game::session::{self, Autosave, Film, Quitting, Request, Session, Subject};
use crate::game::view::shared::Shared;
use crate::game::{Notices, Quality};
use crate::scenario::{Reading, Scenario};
use crate::sim::Clock;

/// A word forms clear of the panel, which has found its size after this many frames.
const LAYOUT_FRAMES: u32 = 4;

/// Adds what a game needs besides [`GamePlugins`](crate::game::GamePlugins) to be played by itself: settings, saves and
/// autosaves, replays, screenshots and films. The `tercio` program is this in a window.
///
/// The app needs [`BattlePlugin`](crate::battle::BattlePlugin) and [`ScriptPlugin`](crate::scenario::ScriptPlugin) too.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Sandbox {
    /// Where it keeps its files. The default is [`Folders::usual`].
    pub folders: Option<Folders>,
    /// How much detail to draw, whatever the settings say.
    pub quality: Option<Quality>,
    /// Where to write the game down as it is played.
    pub record: Option<PathBuf>,
    /// Where to write a GIF of the scenario, or of so many seconds of it. The game [quits](Sandbox::has_quit) then.
    pub film: Option<(PathBuf, Option<f32>)>,
    /// The file that the scenario came from, if nobody has said what it stands for. The player is asked about a
    /// picture that could stand for several things.
    pub guessed_from: Option<PathBuf>,
    /// What the army is to spell at the start.
    pub word: Option<String>,
    #[cfg(feature = "network")]
    seat: Option<crate::network::Seat>,
}

impl Sandbox {
    /// With a seat, the first scenario is a game of two.
    #[cfg(feature = "network")]
    #[must_use]
    pub fn with_seat(self, seat: Option<crate::network::Seat>) -> Self {
        Self { seat, ..self }
    }

    /// The detail that the game will start with, if it or the settings say.
    pub fn chosen_quality(&self) -> Option<Quality> {
        self.quality.or_else(|| settings::saved_quality(&self.folders.clone().unwrap_or_else(Folders::usual)))
    }

    /// Loads the settings, and starts the first scenario.
    pub fn install(self, app: &mut App, scenario: Scenario) -> Result<()> {
        settings::install(app, self.folders.clone().unwrap_or_else(Folders::usual), self.quality);
        session::install(app);
        self.begin(app.world_mut(), scenario)?;
        app.add_systems(PostUpdate, crate::game::draw::apply_quality);
        if let Some(path) = self.guessed_from
            && let guess = Reading::guess(&path)
            && guess.is_doubtful
        {
            app.insert_resource(Offer(path, Some(guess.reading)));
        }
        if let Some(word) = self.word {
            app.add_systems(Update, spell(word).run_if(is_laid_out));
        }
        if let Some((path, seconds)) = self.film {
            Subject::WholeGame(path, seconds).apply(app.world_mut());
        }
        Ok(())
    }

    fn begin(&self, world: &mut World, scenario: Scenario) -> Result<()> {
        #[cfg(feature = "network")]
        if let Some(seat) = self.seat.clone() {
            return session::two_players::begin(world, seat, scenario, self.record.as_deref());
        }
        session::begin(world, scenario, self.record.as_deref())
    }

    /// Asks the player about unsaved work, and then quits.
    pub fn ask_to_quit(world: &mut World) {
        world.trigger(Request::Quit);
    }

    /// Whether the game is over, and waits to be [concluded](Sandbox::conclude).
    pub fn has_quit(world: &World) -> bool {
        world.contains_resource::<Quitting>()
    }

    /// Whether the clock is at its limit. In a game of two, that has to be over for both.
    pub fn is_time_up(world: &World) -> bool {
        let clock = world.resource::<Clock>();
        world.get_resource::<Shared>().map_or(clock.is_at_limit(), |shared| shared.is_closed && clock.limit().is_some())
    }

    /// Whether a film is being shot.
    pub fn is_filming(world: &World) -> bool {
        world.contains_resource::<Film>()
    }

    /// Ends a film that is being shot, with the frames that it has.
    pub fn stop_film(world: &mut World) {
        world.get_resource_mut::<Film>().into_iter().for_each(|mut film| film.stop());
    }

    /// Writes the rest of the recording. The autosave stays only if the game was interrupted or has unsaved work.
    pub fn conclude(world: &mut World, was_interrupted: bool) -> Result<()> {
        let filmed = world.remove_resource().map_or(Ok(()), |Quitting(outcome)| outcome);
        let written = Session::conclude(world);
        if !was_interrupted && !world.resource::<History>().has_unsaved_work {
            world.resource_mut::<Autosave>().discard();
        }
        written.and(filmed)
    }
}

fn is_laid_out(mut frames: Local<u32>) -> bool {
    *frames = frames.saturating_add(1);
    *frames == LAYOUT_FRAMES
}

/// The word does not join the player's list, since someone else may have written the link.
fn spell(word: String) -> impl FnMut(ResMut<Notices>, Commands) {
    move |mut notices, mut commands| match Entry::from_text(&word, None) {
        Ok(entry) => commands.queue(Reform::Pick(entry)),
        Err(error) => notices.warn(error),
    }
}
