//! The game in a window on a desktop.

mod ending;
mod frames;
mod probe;

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy::window::WindowResolution;

use crate::app::{self, Adapter};
use ending::Report;
pub(crate) use probe::probe;
use tercio::engine::seconds_of;
use tercio::error::{Context, Result};
use tercio::game::{Quality, Sandbox, UnitModel, UnitsPlugin};
use tercio::scenario::{Reading, Scenario};
use tercio::sim::{Clock, Workers};

#[derive(Default)]
pub(crate) struct Options {
    pub model: Option<UnitModel>,
    /// What the player has said that a picture stands for.
    pub reading: Option<Reading>,
    pub record: Option<PathBuf>,
    pub screenshot: Option<PathBuf>,
    pub film: Option<PathBuf>,
    pub ticks: Option<u32>,
    pub threads: Option<usize>,
    pub quality: Option<Quality>,
    #[cfg(feature = "network")]
    pub seat: Option<tercio::network::Seat>,
}

/// Plays until the window is closed, the process is interrupted or the last tick has run.
pub(crate) fn play(scenario: Scenario, source: &Path, options: Options, adapter: Adapter) -> Result<Report> {
    let units = options.model.map_or_else(UnitsPlugin::default, UnitsPlugin::with_model);
    let mut sandbox = Sandbox::default();
    sandbox.quality = options.quality;
    let window = Window { resolution: WindowResolution::new(1280, 720), ..default() };
    let mut app = app::new(window, &adapter, sandbox.chosen_quality(), units);
    app.insert_resource(Workers::new(options.threads)?);
    app.world_mut().resource_mut::<Clock>().set_limit(options.ticks);
    sandbox.record = options.record;
    sandbox.film = options.film.map(|path| (path, options.ticks.map(|ticks| seconds_of(ticks) as f32)));
    sandbox.guessed_from = options.reading.is_none().then(|| source.into());
    #[cfg(feature = "network")]
    let sandbox = sandbox.with_seat(options.seat);
    sandbox.install(&mut app, scenario).in_file(source)?;
    let outcome = ending::install(&mut app, options.screenshot, adapter.name)?;
    app.add_plugins(frames::FramesPlugin);
    app::run(app);
    outcome.take()
}
