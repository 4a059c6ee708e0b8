//! From the ways that a command can name units to their numbers.

use bevy::prelude::*;

use super::obstacles::ObstacleEntities;
use super::{Command, Core, UnitEntities, Units};
use crate::engine::{EntityKey, GroupIndex, Move, Target, Task, UnitId};
use crate::files::{Error, Result, ensure};
use crate::formation::Formation;

/// One entry for each unit named, in the order that targets go by. It is `None` if the unit is gone.
pub(crate) fn list_units(world: &World, units: &Units) -> Result<Vec<Option<UnitId>>> {
    let state = Core::state_of(world);
    let roster = &state.units.roster;
    let members = |names: &[String]| -> Result<Vec<_>> {
        let find =
            |name: &String| state.groups.find(name).ok_or_else(|| Error::new(format!("no group is named `{name}`")));
        let groups: Vec<GroupIndex> = names.iter().map(find).collect::<Result<_>>()?;
        let is_member = |&id: &UnitId| roster.row(id).is_some_and(|row| groups.contains(&state.units.groups[row]));
        Ok(roster.ids().filter(is_member).map(Some).collect())
    };
    Ok(match units {
        Units::All => roster.ids().map(Some).collect(),
        Units::Ids(ids) => ids.iter().map(|&id| state.units.record(id).map(|_| id)).collect(),
        Units::Runs(runs) => {
            let numbers = runs.iter().flat_map(|&[first, last]| first..last.saturating_add(1).min(roster.next_id().0));
            numbers.map(UnitId).map(|id| state.units.record(id).map(|_| id)).collect()
        }
        Units::Entities(entities) => entities.iter().map(|&entity| UnitEntities::unit_of(world, entity)).collect(),
        Units::Groups(names) => members(names)?,
        Units::Newest(name, count) => {
            members(std::slice::from_ref(name))?.into_iter().rev().take(*count as usize).collect()
        }
    })
}

/// The same target by number, or [`Target::GONE`].
pub(super) fn resolve_target(world: &World, target: Target) -> Target {
    let state = Core::state_of(world);
    let bits = match target {
        Target::Entity(EntityKey(bits)) => bits,
        // A recording could hold neither of these.
        Target::Unit(id) if id >= state.units.roster.next_id() => return Target::GONE,
        _ => return target.on_map(state.map.grid().bounds()),
    };
    let entity = Entity::from_bits(bits);
    let obstacle = || world.resource::<ObstacleEntities>().obstacle_of(entity).map(Target::Obstacle);
    UnitEntities::unit_of(world, entity).map(Target::Unit).or_else(obstacle).unwrap_or(Target::GONE)
}

/// The units that a command is for, by number. Rewrites the command to mean the same in a recording.
pub(super) fn resolve(world: &World, command: &mut Command) -> Result<Vec<UnitId>> {
    if let Some(target) = command.target_mut() {
        *target = resolve_target(world, *target);
    }
    let is_order = matches!(command, Command::Order { .. });
    // A recording cannot tell who is left in a group, which these need to know.
    let needs_numbers = matches!(command, Command::Remove(_) | Command::Place { .. } | Command::Teleport { .. })
        || matches!(command, Command::Order { task, .. } if task.point_count().is_some());
    let Some(units) = command.units_mut() else { return Ok(Vec::new()) };
    let listed = list_units(world, units)?;
    let is_fit = |id: &UnitId| !is_order || Core::state_of(world).units.roster.row(*id).is_some();
    let mut living: Vec<(UnitId, usize)> =
        listed.iter().enumerate().filter_map(|(index, id)| Some((id.filter(is_fit)?, index))).collect();
    living.sort_unstable();
    living.dedup_by_key(|(id, _)| *id);
    let ids: Vec<UnitId> = living.iter().map(|&(id, _)| id).collect();
    if needs_numbers || !matches!(units, Units::Groups(_)) {
        *units = Units::Ids(ids.clone());
    }
    if let Command::Order { task: Task::Targets(targets), .. } = command {
        ensure!(targets.len() == listed.len(), "`targets` has {} points for {} units", targets.len(), listed.len());
        *targets = living.iter().map(|&(_, index)| targets[index]).collect();
    }
    if let Command::Order { task, .. } = command
        && let Some(Move { formation: Formation::Places(places), .. }) = task.plan_mut()
        && places.len() == listed.len()
    {
        *places = living.iter().map(|&(_, index)| places[index]).collect();
    }
    Ok(ids)
}
