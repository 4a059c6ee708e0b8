//! From the entities that a command names to numbers.

use bevy::prelude::*;
use tercio_core::engine::{Command, Target, UnitId, Units};

use crate::obstacles::ObstacleEntities;
use crate::{Simulator, UnitEntities};

/// No unit ever has this number.
const NOBODY: UnitId = UnitId(u32::MAX);

/// Has a command name no entity.
pub(crate) fn by_number(world: &World, command: &mut Command) {
    let obstacles = world.resource::<ObstacleEntities>();
    replace_entities(command, |entity| UnitEntities::unit_of(world, entity), obstacles);
}

/// A unit that is gone keeps its place in the list, which points may go by.
pub(crate) fn replace_entities(
    command: &mut Command,
    unit_of: impl Fn(Entity) -> Option<UnitId>,
    obstacles: &ObstacleEntities,
) {
    if let Some(units) = command.units_mut()
        && let Units::Entities(entities) = units
    {
        *units = Units::Ids(entities.iter().map(|&entity| unit_of(entity).unwrap_or(NOBODY)).collect());
    }
    if let Some(target) = command.target_mut()
        && let Target::Entity(entity) = *target
    {
        let obstacle = || obstacles.obstacle_of(entity).map(Target::Obstacle);
        *target = unit_of(entity).map(Target::Unit).or_else(obstacle).unwrap_or(Target::GONE);
    }
}

/// The units that a command is for, as far as they exist now. `None` if it is for none, or for a group that does not.
pub(crate) fn units_of(world: &World, command: &mut Command) -> Option<Vec<UnitId>> {
    Some(match command.units_mut()? {
        Units::Entities(entities) => {
            entities.iter().filter_map(|&entity| UnitEntities::unit_of(world, entity)).collect()
        }
        units => Simulator::state_of(world).list(units).ok()?.into_iter().flatten().collect(),
    })
}
