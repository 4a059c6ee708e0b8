//! Saved games: the units where they stand with their orders as events, and for an exact save the state as well.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::combat::Combat;
use super::content::ExactState;
use super::numbering::Numbering;
use super::validate::Census;
use super::{DEFAULT_SECONDS, Scenario, Script, Start};
use crate::engine::State;
use crate::formation::Formation;
use crate::math::{direction_to_bearing, rotation_between};
use crate::sim::{self, Checkpoint, Command, Core, Task, UnitEntities, UnitId, Units};

type Events = Vec<(u32, Command)>;

impl Scenario {
    /// The present state of a world that has [`TercioPlugins`](sim::TercioPlugins), with the rest of its script.
    ///
    /// Units keep their positions, settings and orders, but start again from a standstill and with new numbers.
    pub fn snapshot(world: &World, name: &str) -> Self {
        let numbering =
            Numbering::afresh(Core::state_of(world), |id| world.resource::<UnitEntities>().get(id).is_some());
        let (mut snapshot, setup) = describe(world, name, &numbering, Vec::new());
        snapshot.events.splice(0..0, setup);
        snapshot
    }

    /// The present state to the bit, with the rest of the script. It applies the commands that are waiting first.
    ///
    /// [`Scenario::start`] and [`Scenario::restore`] go on from this tick as if the game had never stopped. A release
    /// that cannot read the state opens it as a snapshot in which units keep their numbers, with a
    /// [warning](Scenario::warning).
    pub fn exact_save(world: &mut World, name: &str) -> Self {
        let checkpoint = Checkpoint::capture(world);
        let state = Core::state_of(world);
        let stamped = checkpoint.stamped(Core::frame_of(world)).map(|(tick, mut command)| {
            if let Some(units @ Units::All) = command.units_mut() {
                *units = Units::Groups(state.groups.0.iter().map(|group| group.name.clone()).collect());
            }
            (tick, command)
        });
        let (mut save, setup) = describe(world, name, &Numbering::kept(state), stamped.collect());
        let ticks_left = world.get_resource::<Script>().map_or(0, |script| script.last_tick.saturating_sub(state.tick));
        if ticks_left > 0 && !save.loops {
            save.ticks = ticks_left;
        }
        save.exact = Some(ExactState { checkpoint, setup });
        save
    }
}

/// A scenario with the map, the units and the rest of the script, and the events that set the units going again.
fn describe(world: &World, name: &str, numbering: &Numbering, stamped: Events) -> (Scenario, Events) {
    let state = Core::state_of(world);
    let mut grid = state.map.grid().clone();
    let walls = &state.map.walls;
    for &rect in walls.expiries.values().chain(walls.obstacles.values()).flatten() {
        grid.paint(rect, |cell| walls.is_wall(cell) && !walls.is_temporary(cell));
    }
    let (starts, spawns) = numbering.starts(state);
    let groups = state.groups.0.iter().cloned().zip(starts.into_iter().map(Start::Exactly)).collect();
    let mut scenario =
        Scenario { seed: state.seed.0, terrain: (*state.map.terrain).clone(), groups, ..Scenario::on(grid, name) };

    scenario.combat = Combat::of(world, state.tick);
    let now = tunes(state, numbering)
        .into_iter()
        .chain(temporary_walls(state))
        .chain(walls.obstacles.iter().map(|(&id, cells)| Command::Obstacle { id, cells: cells.clone() }))
        .chain(orders(state))
        .chain(facings(state))
        .map(|command| (state.tick, command));
    let renumber = |(tick, command): (u32, Command)| (tick.saturating_sub(state.tick), numbering.apply(command));
    let setup = spawns.into_iter().map(|command| (0, command)).chain(now.chain(stamped).map(renumber));
    let script = world.get_resource::<Script>().into_iter().flat_map(|script| script.remaining(world)).map(renumber);
    let mut all: Vec<_> = setup.map(|event| (true, event)).chain(script.map(|event| (false, event))).collect();
    all.sort_by_key(|(_, (tick, _))| *tick);
    // The player may have removed units that the script has targets for. The game would refuse those events too.
    let mut census = Census::of(&scenario);
    all.retain(|(_, (_, command))| command.check().is_ok() && census.take(command).is_ok());
    scenario.ticks = all.last().map_or(0, |(_, (tick, _))| *tick).saturating_add(sim::ticks_in(DEFAULT_SECONDS));
    if let Some(period) = world.get_resource::<Script>().and_then(Script::period) {
        scenario.loops = true;
        scenario.ticks = period;
    }
    let (setup, script): (Vec<_>, Vec<_>) = all.into_iter().partition(|(is_setup, _)| *is_setup);
    scenario.events = script.into_iter().map(|(_, event)| event).collect();
    (scenario, setup.into_iter().map(|(_, event)| event).collect())
}

/// Gives units the settings in which they differ from their groups.
fn tunes(state: &State, numbering: &Numbering) -> Vec<Command> {
    let mut tuned = BTreeMap::<Vec<(&str, u32)>, (Vec<_>, Vec<UnitId>)>::new();
    for (old, new) in numbering.pairs() {
        let Some(record) = state.units.record(old) else { continue };
        let settings = record.settings.changes_from(&state.groups.at(record.group).unit_numbered(new, state.seed));
        let key = settings.iter().map(|(setting, value)| (setting.key(), value.to_bits())).collect();
        tuned.entry(key).or_insert((settings, Vec::new())).1.push(old);
    }
    let tunes = tuned.into_values().filter(|(settings, _)| !settings.is_empty());
    tunes.map(|(settings, ids)| Command::Tune { units: ids.into(), settings }).collect()
}

fn temporary_walls(state: &State) -> impl Iterator<Item = Command> {
    state.map.walls.expiries.iter().flat_map(|(tick, rects)| {
        let lasts = Some(sim::seconds_of(tick.saturating_sub(state.tick).max(1)) as f32);
        rects.iter().map(move |&rect| Command::Block { rect, lasts })
    })
}

/// Turns the units that a game has turned, and that no approach will turn again.
fn facings(state: &State) -> impl Iterator<Item = Command> {
    state.units.roster.ids().filter_map(|id| {
        let unit = state.units.get(id).filter(|unit| state.orders[unit.assignment.order].policy.approach.is_none())?;
        Some(Command::face(vec![id], unit.body.position + unit.assignment.facing?))
    })
}

/// The present orders by age, and then those that are queued.
fn orders(state: &State) -> Vec<Command> {
    let mut by_age: Vec<_> = state.orders.iter().collect();
    by_age.sort_by_key(|(_, order)| order.serial);
    let mut commands = Vec::new();
    for (id, order) in by_age {
        let members = order
            .members
            .iter()
            .filter_map(|&member| state.units.get(member))
            .filter(|unit| unit.assignment.order == id);
        let mut task = order.task.clone();
        let ideals = members.clone().map(|unit| unit.assignment.place.ideal);
        match &mut task {
            Task::Move(plan) => {
                plan.facing = plan.facing.or(order.facing.map(direction_to_bearing));
                // Drawing the shape again would close its gaps.
                if let Some(facing) = order.facing.filter(|_| !plan.closes_up() && !plan.tint) {
                    let upright = rotation_between(facing, Vec2::NEG_Y);
                    plan.formation = Formation::Places(ideals.map(|ideal| upright.rotate(ideal - plan.to)).collect());
                }
            }
            Task::Targets(targets) => *targets = ideals.collect(),
            _ => {}
        }
        let members: Vec<UnitId> = members.map(|unit| unit.id).collect();
        commands.extend((!members.is_empty()).then(|| Command::order(members, task)));
    }
    commands
        .extend(state.orders.queued.iter().map(|queued| Command::queued(queued.units.clone(), queued.task.clone())));
    commands
}
