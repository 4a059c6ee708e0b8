//! The `tercio` command line.

mod formation;
mod path;
#[cfg(feature = "game")]
mod play;
mod sim;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::files::{Context, Result};

const EXAMPLES: &str = "\
Examples:
  tercio                                       play the default demo
  tercio play siege --record game.toml         play a demo and record it
  tercio play city.map --units 5000            command an army on a Moving AI map
  tercio sim game.toml --plot tracks.png       replay without a window and draw the tracks
  tercio path city.map --from 3,4 --to 90,70   the exact shortest length
  tercio formation logo.png --count 500        places for 500 units

Demos: battlefield, parade, siege, plaza, corridor, circle, horde";

/// RTS unit control: formations, D* Lite paths and ORCA crowds.
#[derive(Parser)]
#[command(name = "tercio", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Open a window and play
    #[cfg(feature = "game")]
    Play(play::Args),
    /// Run a scenario without a window, as fast as possible
    Sim(sim::Args),
    /// Print the lengths of shortest paths on a map
    Path(path::Args),
    /// Print the places of a formation
    Formation(formation::Args),
}

/// Runs the program with the arguments of this process.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        #[cfg(feature = "game")]
        Some(Command::Play(args)) => play::run(args, crate::game::probe()),
        Some(Command::Sim(args)) => sim::run(args),
        Some(Command::Path(args)) => path::run(args),
        Some(Command::Formation(args)) => formation::run(args),
        None => default_demo(),
    };
    outcome.map_or_else(
        |error| {
            tell(format!("error: {error}"));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn default_demo() -> Result<()> {
    #[cfg(feature = "game")]
    let reason = match crate::game::probe() {
        Ok(adapter) => return play::run(play::Args::default(), Ok(adapter)),
        Err(reason) => reason,
    };
    #[cfg(not(feature = "game"))]
    let reason = "this build has no window";
    tell(format!("{reason}; running the demo's script without a window"));
    sim::run(sim::Args::for_default_demo())
}

/// Says something on standard error. If that is closed, there is nobody to tell.
fn tell(message: String) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Writes results. A reader that has gone, as `head` does, is no error.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.within("standard output"),
    }
}

/// A bar that shows only on a terminal.
fn progress(steps: u64, unit: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{bar:40}} {{pos}}/{{len}} {unit}, {{eta}} left"));
    ProgressBar::new(steps)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

fn parse_seconds(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|seconds| (0.0..=1e8).contains(seconds))
        .ok_or("expected seconds from 0 to 100,000,000".into())
}

fn thread_counts() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=1024).into()
}
