//! `tercio sim` with `--host` or `--join`: one end of a game in real time, whose player is a file of orders.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::prelude::{First, Messages, World};

use crate::cli::console::tell;
use tercio::error::{Context, Error, Result};
use tercio::network::{Ending, Network, Seat, Status};
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Clock, Command, CommandRefused, Simulator};

const POLLING_TIME: Duration = Duration::from_millis(3);

#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    pub seat: crate::cli::seat::Args,
    /// With --host or --join: a file of [[event]] tables that this player gives at their times
    #[arg(long, value_name = "FILE", requires = "seat")]
    pub orders: Option<PathBuf>,
    /// With --host or --join: write the game as a scenario that replays it
    #[arg(long, value_name = "FILE", requires = "seat")]
    pub record: Option<PathBuf>,
}

/// One end of the game, with its socket open.
pub struct End {
    pub scenario: Scenario,
    network: Network,
    orders: Vec<(u32, Command)>,
}

impl End {
    pub fn open(seat: &Seat, scenario: &Scenario, orders: Vec<(u32, Command)>) -> Result<Self> {
        let (scenario, network) = seat.take(scenario)?;
        if let Some(address) = network.address().filter(|_| matches!(seat, Seat::Host(_))) {
            tell(format!("waiting for a guest on {address}"));
        }
        Ok(Self { scenario, network, orders })
    }

    /// Plays for some ticks. However it ends, the game so far is recorded.
    pub fn play(self, simulation: &mut Simulation, ticks: u32, args: &Args) -> Result<()> {
        let Self { scenario, network, orders } = self;
        let first_tick = scenario.first_tick();
        let world = simulation.world_mut();
        for ((_, command), path) in orders.iter().zip(args.orders.iter().cycle()) {
            network.check(Simulator::state_of(world), command).in_file(path)?;
        }
        world.resource_mut::<Simulator>().set_recording(true);
        world.resource_mut::<Clock>().set_limit(Some(first_tick.saturating_add(ticks)));
        world.insert_resource(network);
        let ending = keep_playing(world, orders, first_tick);
        let recorded = world.remove_resource::<Network>().and_then(|mut network| network.take_recording());
        let (mut commands, last_tick) = recorded.unwrap_or((Vec::new(), first_tick));
        commands.iter_mut().for_each(|(tick, _)| *tick -= first_tick);
        let replay = scenario.replayed(commands, last_tick - first_tick);
        match (&ending, &args.record) {
            (Ending::OtherRelease(_) | Ending::OtherScenario(_) | Ending::NoAnswer, _) => {}
            (Ending::Desync(_), record) => keep_evidence(world, &replay, record.as_deref())?,
            (_, record) => record.iter().try_for_each(|path| replay.save(path))?,
        }
        if ending == Ending::Finished { Ok(()) } else { Err(Error::new(ending)) }
    }
}

fn keep_playing(world: &mut World, orders: Vec<(u32, Command)>, first_tick: u32) -> Ending {
    let mut orders = orders.into_iter().peekable();
    loop {
        Network::update(world);
        let network = world.resource::<Network>();
        match network.status() {
            Status::Ended(ending) if network.is_closed() => return ending.clone(),
            Status::Playing => {
                let played = world.resource::<Clock>().tick() - first_tick;
                while let Some((_, command)) = orders.next_if(|&(tick, _)| tick <= played) {
                    let sent = world.resource_scope::<Network, _>(|world, mut network| {
                        network.send(Simulator::state_of(world), command)
                    });
                    sent.unwrap_or_else(|error| tell(format!("an order was not sent: {error}")));
                }
            }
            _ => {}
        }
        for refusal in world.resource_mut::<Messages<CommandRefused>>().drain() {
            tell(format!("an order was refused: {}", refusal.error));
        }
        world.run_schedule(First);
        std::thread::sleep(POLLING_TIME);
    }
}

/// Writes the recording, and a save into a new folder beside it.
fn keep_evidence(world: &mut World, replay: &Scenario, record: Option<&Path>) -> Result<()> {
    let folder = record.and_then(Path::parent).unwrap_or(Path::new(""));
    let folder =
        tempfile::Builder::new().prefix("desync-").tempdir_in(Path::new(".").join(folder)).in_file(folder)?.keep();
    replay.save(record.unwrap_or(&folder.join("recording.toml")))?;
    Scenario::exact_save(world, replay.name()).save(folder.join("save.toml"))?;
    tell(format!("a save to compare is in {}", folder.display()));
    Ok(())
}
