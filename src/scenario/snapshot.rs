//! A saved game: the units where they stand, with their orders as events at time 0.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{DEFAULT_SECONDS, Scenario, Script, Start};
use crate::math::direction_to_bearing;
use crate::sim::orders::{Duty, Orders};
use crate::sim::{
    self, Battlefield, Body, Clock, Command, GroupIndex, Groups, Roster, Seed, Task, Unit, UnitId, Units,
};

/// Units are numbered afresh, group by group.
struct Numbering {
    new_of_old: Vec<Option<UnitId>>,
    count: u32,
}

impl Numbering {
    fn get(&self, old: UnitId) -> Option<UnitId> {
        match self.new_of_old.get(old.0 as usize) {
            Some(new) => *new,
            // One that the script has yet to spawn.
            None => Some(UnitId(old.0 - self.new_of_old.len() as u32 + self.count)),
        }
    }

    fn apply(&self, mut command: Command) -> Command {
        let Some(Units::Ids(ids)) = command.units_mut() else { return command };
        let mut kept: Vec<(UnitId, usize)> =
            ids.iter().enumerate().filter_map(|(index, &old)| Some((self.get(old)?, index))).collect();
        kept.sort_unstable();
        *ids = kept.iter().map(|&(id, _)| id).collect();
        if let Command::Order { task: Task::Targets(targets), .. } = &mut command {
            *targets = kept.iter().filter_map(|&(_, index)| targets.get(index).copied()).collect();
        }
        command
    }
}

impl Scenario {
    /// The present state of a world that has [`TercioPlugins`](sim::TercioPlugins), with the rest of its script.
    ///
    /// Units keep their positions, settings and orders, but start again from a standstill and with new numbers.
    pub fn snapshot(world: &World, name: &str) -> Self {
        let (roster, field, orders) =
            (world.resource::<Roster>(), world.resource::<Battlefield>(), world.resource::<Orders>());
        let (now, seed) = (world.resource::<Clock>().tick(), *world.resource::<Seed>());
        let read = |id: UnitId| {
            world.get_entity(roster.entity(id)?).ok()?.get_components::<(&GroupIndex, &Body, &Unit, &Duty)>().ok()
        };
        let mut units: Vec<_> = roster.ids().filter_map(|id| Some((id, read(id)?))).collect();
        units.sort_by_key(|(_, (group, ..))| group.0);

        let mut positions = vec![Vec::new(); world.resource::<Groups>().len()];
        let mut numbering = Numbering { new_of_old: vec![None; roster.entities.len()], count: units.len() as u32 };
        let mut tuned = BTreeMap::<Vec<(&str, u32)>, (Vec<_>, Vec<UnitId>)>::new();
        for (new, (old, (group, body, unit, _))) in (0..).map(UnitId).zip(units) {
            numbering.new_of_old[old.0 as usize] = Some(new);
            positions[group.0 as usize].push(field.clamp(body.position));
            let settings = unit.clamped().changes_from(&world.resource::<Groups>().at(*group).unit_numbered(new, seed));
            let key = settings.iter().map(|(setting, value)| (setting.key(), value.to_bits())).collect();
            tuned.entry(key).or_insert((settings, Vec::new())).1.push(old);
        }
        let tunes = tuned.into_values().filter(|(settings, _)| !settings.is_empty());
        let mut commands: Vec<Command> =
            tunes.map(|(settings, ids)| Command::Tune { units: ids.into(), settings }).collect();

        let mut grid = field.walls.clone();
        for obstacle in &field.obstacles {
            grid.paint(obstacle.rect, |cell| field.walls.is_solid(cell) && !field.is_temporary(cell));
            let lasts = sim::seconds_of(obstacle.ends_at_tick.saturating_sub(now).max(1)) as f32;
            commands.push(Command::Block { rect: obstacle.rect, lasts: Some(lasts) });
        }
        let mut by_age: Vec<_> = orders.iter().collect();
        by_age.sort_by_key(|(_, order)| order.serial);
        for (id, order) in by_age {
            let members = order
                .members
                .iter()
                .filter_map(|&member| Some((member, read(member)?.3)))
                .filter(|(_, duty)| duty.order == id);
            let mut task = order.task.clone();
            match &mut task {
                Task::Move(plan) => plan.facing = plan.facing.or(order.facing.map(direction_to_bearing)),
                Task::Targets(targets) => *targets = members.clone().map(|(_, duty)| duty.place.ideal).collect(),
                _ => {}
            }
            let members: Vec<UnitId> = members.map(|(member, _)| member).collect();
            commands.extend((!members.is_empty()).then(|| Command::order(members, task)));
        }
        commands
            .extend(orders.waiting.iter().map(|waiting| Command::queued(waiting.units.clone(), waiting.task.clone())));

        let script = world.get_resource::<Script>().into_iter().flat_map(|script| script.remaining(world));
        let events = commands
            .into_iter()
            .map(|command| (0, command))
            .chain(script.map(|(tick, command)| (tick.saturating_sub(now), command)));
        let events: Vec<_> = events.map(|(tick, command)| (tick, numbering.apply(command))).collect();
        let mut snapshot = Self {
            name: name.into(),
            description: String::new(),
            ticks: events.last().map_or(0, |(tick, _)| *tick) + sim::ticks_in(DEFAULT_SECONDS),
            seed: seed.0,
            grid,
            groups: world.resource::<Groups>().iter().cloned().zip(positions.into_iter().map(Start::Exactly)).collect(),
            events: Vec::new(),
        };
        // The player may have removed units that the script has targets for. The game would refuse those events too.
        let mut census = super::validate::Census::of(&snapshot);
        snapshot.events = events.into_iter().filter(|(_, command)| census.take(command).is_ok()).collect();
        snapshot
    }
}
