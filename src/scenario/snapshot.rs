//! Saving a game as a scenario.

use std::sync::Arc;

use bevy::prelude::*;

use super::combat::Combat;
use super::content::SavedGame;
use super::reader::MAX_SECONDS;
use super::validate::Census;
use super::{DEFAULT_SECONDS, Scenario, Script, Scripted, Start};
use crate::engine::State;
use crate::engine::saves::Description;
use crate::engine::ticks_in;
use crate::sim::{self, Command, SavedWorld, Simulator, UnitEntities, Units};

impl Scenario {
    /// The whole of a game in a world that has [`TercioPlugins`](sim::TercioPlugins), with the rest of its script.
    ///
    /// It keeps the clock, the units' numbers, positions, settings and orders, and all else that a
    /// [`Checkpoint`](sim::Checkpoint) does. Its units start again from a standstill.
    pub fn snapshot(world: &World, name: &str) -> Self {
        let mut description = Description::of(Simulator::state_of(world));
        // The engine hears of a despawned entity only when commands are next applied.
        let entities = world.resource::<UnitEntities>();
        description
            .groups
            .iter_mut()
            .for_each(|muster| muster.members.retain(|member| entities.get(member.0).is_some()));
        Self::saved(world, name, description, None)
    }

    /// A [snapshot](Scenario::snapshot) with the exact state. It applies the commands that are waiting first.
    ///
    /// [`Scenario::start`] and [`Scenario::restore`] go on from it as if the game had never stopped. In a later release,
    /// or once the file has been edited, it opens as a snapshot with a [warning](Scenario::warning).
    pub fn exact_save(world: &mut World, name: &str) -> Self {
        sim::apply_queued(world);
        let state = Simulator::state_of(world);
        let mut save = Self::saved(world, name, Description::of(state), Some(state.clone()));
        let ticks_left =
            world.get_resource::<Script>().map_or(0, |script| script.last_tick.saturating_sub(state.tick()));
        if ticks_left > 0 && !save.loops {
            save.ticks = ticks_left;
        }
        save
    }

    fn saved(world: &World, name: &str, description: Description, exact: Option<State>) -> Self {
        let now = description.details.tick;
        let groups = description.groups.iter().map(|muster| (muster.group.clone(), Start::Exactly(Vec::new())));
        let mut scenario = Self {
            seed: description.seed,
            terrain: description.terrain.clone(),
            groups: groups.collect(),
            links: description.links.clone(),
            alliances: description.alliances.clone(),
            combat: Combat::of(world, now, description.walls.bounds()),
            ..Self::on((*description.walls).clone(), name)
        };
        scenario.saved = Some(Arc::new(SavedGame { description, saved_world: SavedWorld::of(world), exact }));
        let script = world.get_resource::<Script>();
        let mut census = Census::of(&scenario);
        for event in script.into_iter().flat_map(|script| script.remaining(world)) {
            let tick = event.tick - now;
            scenario.events.extend(as_saved(event, &mut census).map(|command| (tick, command)));
        }
        let last_tick = scenario.events.last().map_or(0, |(tick, _)| *tick);
        scenario.ticks = last_tick.saturating_add(ticks_in(DEFAULT_SECONDS)).min(ticks_in(MAX_SECONDS));
        if let Some(period) = script.and_then(Script::period) {
            scenario.loops = true;
            scenario.ticks = period;
        }
        scenario
    }
}

/// An event as the saved game's script has it. `None` if the game would refuse it, as it would a spawn with no room.
fn as_saved(event: Scripted, census: &mut Census) -> Option<Command> {
    let is_for_groups = matches!(event.command.as_order(), Some((Units::Groups(_), _)));
    let is_short = is_for_groups && census.roll_for(&event.command).is_none();
    let command = if is_short { event.by_roll() } else { event.command };
    census.take(&command).is_ok().then_some(command)
}
