//! The `tercio` command line.

mod console;
mod formation;
mod path;
#[cfg(feature = "game")]
mod play;
#[cfg(feature = "network")]
mod seat;
mod sim;
#[cfg(feature = "network")]
mod sim_for_two;
mod trace;
mod values;
#[cfg(feature = "game")]
mod window;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use console::tell;
use tercio::error::Result;

const EXAMPLES: &str = "\
Examples:
  tercio                                       play the default demo
  tercio play siege --record game.toml         play a demo and record it
  tercio play battle --host 0.0.0.0:7400       wait for a second player
  tercio play city.map --units 5000            command an army on a Moving AI map
  tercio sim game.toml --plot tracks.png       replay without a window and draw the tracks
  tercio path city.map --from 3,4 --to 90,70   the exact shortest length
  tercio formation logo.png --count 500        places for 500 units

Demos: battlefield, parade, siege, plaza, corridor, circle, horde
Battles: battle, fort, field";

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

pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        #[cfg(feature = "game")]
        Some(Command::Play(args)) => play::run(args, window::probe()),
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
    let reason = match window::probe() {
        Ok(adapter) => return play::run(play::Args::default(), Ok(adapter)),
        Err(reason) => reason,
    };
    #[cfg(not(feature = "game"))]
    let reason = "this build has no window";
    tell(format!("{reason}; running the demo's script without a window"));
    sim::run(sim::Args::for_default_demo())
}
