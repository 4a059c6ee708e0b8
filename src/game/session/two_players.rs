//! Hosting and joining from the window, and what is kept when a game of two ends.

use std::path::Path;

use bevy::prelude::*;

use super::autosave::copy_of;
use super::game::Session;
use super::requests::{self, RestartForTwo, save_game, save_replay};
use crate::battle::Battle;
use crate::files::{Context, Result, ensure};
use crate::game::Notices;
use crate::game::command::undo::History;
use crate::game::skirmish::Terms;
use crate::game::view::shared::Shared;
use crate::network::{Ending, Network, NetworkPlugin, Seat, Status};
use crate::scenario::{Scenario, demos};
use crate::sim::{Clock, Restarted};

/// It is there while the game is one of two.
#[derive(Resource)]
pub(crate) struct Table {
    pub seat: Seat,
    /// As one player would play it.
    scenario: Scenario,
    /// The skirmish as it was being set up, to go back to if nobody comes.
    set_up: Option<Scenario>,
    /// The tick at which a winner was first seen, and whether the replay has been saved.
    won_at_tick: Option<u32>,
    is_kept: bool,
}

/// Begins the present game again. Queue it as one of Bevy's commands.
pub(crate) enum Rematch {
    As(Seat),
    /// Not the present game, but the one that the host has offered.
    Offered(Seat),
    Alone,
}

pub(super) fn plugin(app: &mut App) {
    crate::game::add_once(app, NetworkPlugin);
    app.add_systems(Update, follow_the_network.run_if(resource_exists::<Table>));
    app.add_observer(|_: On<RestartForTwo>, table: If<Res<Table>>, mut commands: Commands| {
        commands.queue(Rematch::As(table.seat.clone()))
    });
    app.add_observer(|_: On<Restarted>, mut commands: Commands| {
        commands.remove_resource::<Network>();
        commands.remove_resource::<Table>();
    });
}

/// If the socket cannot be opened, the present game goes on.
pub(crate) fn begin(world: &mut World, seat: Seat, scenario: Scenario, record: Option<&Path>) -> Result<()> {
    // A guest learns the game from the host, so any battle will do to call with.
    let needs_a_battle = matches!(seat, Seat::Guest(_)) && scenario.for_two().is_err();
    let scenario = if needs_a_battle { demos::BATTLES[0].load(None)? } else { scenario };
    let (for_two, network) = seat.take(&scenario)?;
    // A host that has let the system choose its port must wait there again, since that is what the guest knows.
    let seat = match (seat, network.address()) {
        (Seat::Host(_), Some(bound)) => Seat::Host(bound.to_string()),
        (seat, _) => seat,
    };
    let begun = requests::begin(world, for_two, record);
    // A hint is written for the side of one who plays alone.
    world.resource_mut::<Notices>().hint.take_if(|_| scenario.combat.player() != Some(network.team()));
    world.insert_resource(network);
    world.insert_resource(Table { seat, scenario, set_up: None, won_at_tick: None, is_kept: false });
    begun
}

impl bevy::ecs::system::Command for Rematch {
    type Out = ();

    fn apply(self, world: &mut World) {
        begin_again(world, self).unwrap_or_else(|error| world.resource_mut::<Notices>().warn(error));
    }
}

fn begin_again(world: &mut World, how: Rematch) -> Result<()> {
    let would_lose_work = world.resource::<History>().has_unsaved_work && !world.contains_resource::<Terms>();
    ensure!(!would_lose_work, "Save this game first, and open the save. A game of two begins from the start.");
    let known = match world.get_resource().and_then(Network::offered) {
        Some(file) if matches!(how, Rematch::Offered(_)) => Some(read_offer(file).within("the host's game")?),
        _ => world.get_resource::<Table>().map(|table| table.scenario.clone()),
    };
    let set_up = match world.get_resource::<Table>() {
        Some(table) => table.set_up.clone().filter(|_| world.resource::<Clock>().tick() == 0),
        None => world.contains_resource::<Terms>().then(|| copy_of(world, false)),
    };
    let scenario = known.or(requests::skirmish(world)?).unwrap_or_else(|| world.resource::<Session>().scenario.clone());
    Session::conclude(world)?;
    // The old socket may be on the very address.
    world.remove_resource::<Network>();
    match how {
        Rematch::As(seat) | Rematch::Offered(seat) => begin(world, seat, scenario, None)?,
        Rematch::Alone => return requests::begin(world, set_up.unwrap_or(scenario), None),
    }
    world.resource_mut::<Table>().set_up = set_up;
    Ok(())
}

/// The host has no say in how this window looks.
fn read_offer(file: &str) -> Result<Scenario> {
    let mut scenario = Scenario::parse(file, "")?;
    scenario.window.clear();
    requests::tried(scenario)
}

fn follow_the_network(world: &mut World) {
    let Some(mut network) = world.get_resource_mut::<Network>() else { return };
    let (recorded, status, is_closed) = (network.take_recording(), network.status().clone(), network.is_closed());
    let mut shared = world.get_resource_or_init::<Shared>();
    shared.is_closed = is_closed;
    if let Some((commands, tick)) = recorded {
        shared.recording.extend(commands);
        shared.settled_tick = Some(tick);
    }
    let settled_tick = shared.settled_tick;
    let now = world.resource::<Clock>().tick();
    let has_winner = world.get_resource().and_then(Battle::winner).is_some();
    let mut table = world.resource_mut::<Table>();
    table.won_at_tick = has_winner.then(|| table.won_at_tick.unwrap_or(now));
    let is_won = table.won_at_tick.is_some() && settled_tick > table.won_at_tick;
    let kept = match status {
        Status::Ended(Ending::OtherScenario(name)) if is_closed => return try_again(world, &name),
        Status::Ended(Ending::OtherScenario(_) | Ending::OtherRelease(_) | Ending::NoAnswer | Ending::Finished) => {
            return;
        }
        _ if table.is_kept => return,
        Status::Ended(Ending::Desync(_)) => save_game(world, "desync").and(save_replay(world, "desync")),
        Status::Ended(_) => save_replay(world, ""),
        _ if is_won => save_replay(world, ""),
        _ => return,
    };
    world.resource_mut::<Table>().is_kept = true;
    kept.unwrap_or_else(|error| world.resource_mut::<Notices>().warn(error));
}

/// After a caller with another scenario the host waits again, and a guest changes to the host's if that is built in.
fn try_again(world: &mut World, theirs: &str) {
    let has_offer = world.resource::<Network>().offered().is_some();
    let mut table = world.resource_mut::<Table>();
    let seat = table.seat.clone();
    if matches!(seat, Seat::Guest(_)) {
        let demo = demos::named(theirs.as_ref()).filter(|demo| !has_offer && demo.name != table.scenario.name());
        let Some(scenario) = demo.and_then(|demo| demo.load(None).ok()) else { return };
        table.scenario = scenario;
    }
    world.commands().queue(Rematch::As(seat));
    world.flush();
}
