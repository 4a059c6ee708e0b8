//! `tercio play`.

use std::path::PathBuf;

use crate::app::Adapter;
use crate::cli::window::{self, Options};
use tercio::engine::ticks_in;
use tercio::error::{Context, Result};
use tercio::files::{load_beside, read_text};
use tercio::game::{Folders, Quality, UnitModel};
use tercio::scenario::{Reading, Scenario, demos};

const EXAMPLES: &str = "Examples:
  tercio play parade
  tercio play parade --seconds 16 --film tercio.gif
  tercio play --units 10000 --record game.toml
  tercio play hills.png --as landscape
  tercio play --model fox.glb --idle-clip Survey";

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scenario file, a built-in demo, or a map [default: battlefield]
    #[arg(value_name = "SCENARIO or MAP")]
    source: Option<PathBuf>,
    /// Scale the army to this many units
    #[arg(long, value_name = "N")]
    units: Option<u32>,
    /// What a picture stands for [default: the likelier, and the window asks]
    #[arg(long = "as", value_name = "KIND", ignore_case = true, requires = "source")]
    reading: Option<Reading>,
    /// Draw units with your own rigged glTF model
    #[arg(long, value_name = "GLB")]
    model: Option<PathBuf>,
    /// The model's clip for standing [default: by its name, or the calmest]
    #[arg(long, value_name = "NAME", requires = "model")]
    idle_clip: Option<String>,
    /// The model's clip for walking
    #[arg(long, value_name = "NAME", requires = "model")]
    walk_clip: Option<String>,
    /// The model's clip for running
    #[arg(long, value_name = "NAME", requires = "model")]
    run_clip: Option<String>,
    /// Write the game as a scenario that replays it
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Quit after this much simulated time
    #[arg(long, value_name = "S", value_parser = super::values::parse_seconds)]
    seconds: Option<f64>,
    /// Save the last frame
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
    /// Write an animation of the scenario, or of its first --seconds, and quit
    #[arg(long, value_name = "GIF")]
    #[cfg_attr(feature = "network", arg(conflicts_with = "seat"))]
    film: Option<PathBuf>,
    /// How much detail to draw [default: low on a software adapter, otherwise high]
    #[arg(long, ignore_case = true)]
    quality: Option<Quality>,
    /// Threads for the simulation [default: one for each core]
    #[arg(long, value_name = "N", value_parser = super::values::thread_counts())]
    threads: Option<usize>,
    /// Print the summary as one line of JSON
    #[arg(long)]
    json: bool,
    #[cfg(feature = "network")]
    #[command(flatten)]
    seat: crate::cli::seat::Args,
}

impl Args {
    fn scenario(&self) -> Result<Scenario> {
        match &self.source {
            Some(path) => Scenario::open_any(path, self.units, self.reading),
            None => demos::DEMOS[0].load(self.units).within("--units"),
        }
    }

    fn model(&self) -> Result<Option<UnitModel>> {
        let [idle, walk, run] = [&self.idle_clip, &self.walk_clip, &self.run_clip].map(Option::as_deref);
        self.model.as_ref().map(|path| UnitModel::load_with_clips(path, idle, walk, run)).transpose()
    }
}

/// `adapter` is what [`crate::cli::window::probe`] found. Bad files are reported before a missing display is.
pub fn run(args: Args, adapter: Result<Adapter>) -> Result<()> {
    let outputs = [("--record", &args.record), ("--screenshot", &args.screenshot), ("--film", &args.film)];
    let (scenario, model) = load_beside(&outputs, || {
        // The window reads its settings later, and reports their faults itself.
        _ = read_text(&Folders::usual().settings_file);
        Ok((args.scenario()?, args.model()?))
    })?;
    let adapter = adapter
        .map_err(|reason| tercio::Error::new(format!("{reason}; `tercio sim` runs a scenario without a window")))?;
    let source = args.source.unwrap_or(scenario.name().into());
    let options = Options {
        model,
        reading: args.reading,
        record: args.record,
        screenshot: args.screenshot,
        film: args.film,
        ticks: args.seconds.map(ticks_in),
        threads: args.threads,
        quality: args.quality,
        #[cfg(feature = "network")]
        seat: args.seat.seat(),
    };
    let report = window::play(scenario, &source, options, adapter)?;
    super::console::print(|out| {
        if args.json {
            return writeln!(out, "{}", serde_json::to_string(&report)?);
        }
        writeln!(
            out,
            "{}\nframe, ms:  mean {:.1}, main world {:.1}, on {}",
            report.summary, report.frame_ms.mean, report.frame_ms.main, report.adapter
        )
    })
}
