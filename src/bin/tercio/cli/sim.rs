//! `tercio sim`.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::cli::trace::{self, Column, Plot};
use tercio::crowd::SimdLevel;
use tercio::engine::ticks_in;
use tercio::error::{Context, Result};
use tercio::files::{encode_png, load_beside, write_whole};
use tercio::scenario::{Notes, Scenario, Simulation, demos};
use tercio::sim::TICKS_PER_SECOND;

const EXAMPLES: &str = "Examples:
  tercio sim siege --plot tracks.png
  tercio sim door.toml --trace door.csv --every 15 --json
  tercio sim siege --seconds 20 --save later.toml";

const DEFAULT_EVERY: u32 = 3;

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scenario file, or the name of a built-in demo
    scenario: PathBuf,
    /// Write every unit's position over time
    #[arg(long, value_name = "CSV")]
    #[cfg_attr(feature = "network", arg(conflicts_with = "seat"))]
    trace: Option<PathBuf>,
    /// Ticks between samples of the trace and the plot; 30 make a second
    #[arg(long, value_name = "TICKS", default_value_t = DEFAULT_EVERY)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    every: u32,
    /// More columns for the trace
    #[arg(long, value_name = "NAMES", value_delimiter = ',', ignore_case = true, requires = "trace")]
    columns: Vec<Column>,
    /// Write the game as it stands at the end, to go on from exactly there
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Draw the units' tracks
    #[arg(long, value_name = "PNG")]
    #[cfg_attr(feature = "network", arg(conflicts_with = "seat"))]
    plot: Option<PathBuf>,
    /// Run for this long instead of the scenario's own time
    #[arg(long, value_name = "S", value_parser = super::values::parse_seconds)]
    seconds: Option<f64>,
    /// Scale the scenario's groups to this many units
    #[arg(long, value_name = "N")]
    units: Option<u32>,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = super::values::thread_counts())]
    threads: Option<usize>,
    /// Force an instruction set, such as scalar or avx2 [default: the widest]
    #[arg(long, value_name = "LEVEL", value_parser = parse_simd)]
    simd: Option<SimdLevel>,
    /// Print the summary as one line of JSON
    #[arg(long)]
    json: bool,
    #[cfg(feature = "network")]
    #[command(flatten)]
    for_two: crate::cli::sim_for_two::Args,
}

impl Args {
    pub fn for_default_demo() -> Self {
        Self { scenario: demos::DEMOS[0].name.into(), every: DEFAULT_EVERY, ..Self::default() }
    }
}

fn parse_simd(name: &str) -> Result<SimdLevel, String> {
    let levels = SimdLevel::available();
    let names: Vec<&str> = levels.iter().map(|level| level.name()).collect();
    levels
        .into_iter()
        .find(|level| level.name().eq_ignore_ascii_case(name))
        .ok_or(format!("this processor has {}", names.join(", ")))
}

pub fn run(args: Args) -> Result<()> {
    #[cfg(feature = "network")]
    if let Some(seat) = args.for_two.seat.seat() {
        return run_for_two(&args, &seat);
    }
    let outputs = [("--trace", &args.trace), ("--plot", &args.plot), ("--save", &args.save)];
    let scenario = load_beside(&outputs, || Scenario::open_with_units(&args.scenario, args.units))?;
    if let Some(warning) = scenario.warning() {
        super::console::tell(format!("{}: {warning}", args.scenario.display()));
    }
    let ticks = args.seconds.map_or(scenario.ticks(), ticks_in);
    let first_tick = scenario.first_tick();
    let name = scenario.name().to_owned();
    let mut simulation = start(&args, &scenario)?;
    // A game that a player has saved keeps its camera and models through a run here.
    let notes = scenario.into_notes();
    let mut plot = args.plot.as_ref().map(|_| Plot::new(&simulation));
    let every = if args.trace.is_some() || plot.is_some() { args.every } else { TICKS_PER_SECOND };
    let mut refusal = Ok(());
    let mut play = |mut csv: Option<&mut dyn Write>| {
        let bar = super::console::progress(ticks.into(), "ticks");
        csv.as_mut().map_or(Ok(()), |csv| trace::write_header(&args.columns, csv))?;
        loop {
            let done = simulation.ticks() - first_tick;
            if let Some(csv) = csv.as_mut()
                && done.is_multiple_of(every)
            {
                trace::write_rows(&simulation, &args.columns, csv)?;
            }
            if let Some(plot) = &mut plot {
                plot.extend_tracks(&simulation);
            }
            if done == ticks {
                return Ok(());
            }
            refusal = simulation.run(every.min(ticks - done));
            refusal.clone().map_err(io::Error::other)?;
            bar.set_position((simulation.ticks() - first_tick).into());
        }
    };
    let written = match &args.trace {
        Some(path) => write_whole(path, |csv| play(Some(csv))),
        None => play(None).in_file(&args.scenario),
    };
    refusal.in_file(&args.scenario).and(written)?;
    if let Some((plot, path)) = plot.zip(args.plot.as_ref()) {
        write_whole(path, |out| out.write_all(&encode_png(plot.finish(&simulation))))?;
    }
    conclude(&args, simulation, &name, notes)
}

#[cfg(feature = "network")]
fn run_for_two(args: &Args, seat: &tercio::network::Seat) -> Result<()> {
    let (scenario, orders) = load_beside(&[("--record", &args.for_two.record), ("--save", &args.save)], || {
        let scenario = Scenario::open_with_units(&args.scenario, args.units)?;
        let orders = args.for_two.orders.as_ref().map(|path| scenario.read_orders(path)).transpose()?;
        Ok((scenario, orders.unwrap_or_default()))
    })?;
    let end = crate::cli::sim_for_two::End::open(seat, &scenario, orders).in_file(&args.scenario)?;
    let mut simulation = start(args, &end.scenario)?;
    end.play(&mut simulation, args.seconds.map_or(scenario.ticks(), ticks_in), &args.for_two)?;
    let name = scenario.name().to_owned();
    conclude(args, simulation, &name, scenario.into_notes())
}

fn start(args: &Args, scenario: &Scenario) -> Result<Simulation> {
    let simulation = Simulation::new(scenario).in_file(&args.scenario)?.with_simd(args.simd.unwrap_or_default());
    match args.threads {
        Some(threads) => simulation.with_threads(threads),
        None => Ok(simulation),
    }
}

/// Writes the save, and prints the summary.
fn conclude(args: &Args, mut simulation: Simulation, name: &str, notes: Notes) -> Result<()> {
    if let Some(path) = &args.save {
        let save = Scenario::exact_save(simulation.world_mut(), name).with_notes(notes);
        if !save.save_and_tell_if_exact(path)? {
            super::console::tell(format!("{}: {}", path.display(), Scenario::TOO_LARGE_TO_BE_EXACT));
        }
    }
    let summary = simulation.summary();
    super::console::print(|out| {
        if args.json { writeln!(out, "{}", serde_json::to_string(&summary)?) } else { writeln!(out, "{summary}") }
    })
}
