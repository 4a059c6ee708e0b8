//! From the entities that a command names to numbers.

use bevy::prelude::*;
use tercio_core::engine::{Command, Target, UnitId, Units};

use crate::obstacles::ObstacleEntities;
use crate::{Simulator, UnitEntities};

/// No unit ever has this number.
const NOBODY: UnitId = UnitId(u32::MAX);

/// Has a command name no entity. A unit that is gone keeps its place in the list, which points may go by.
pub(crate) fn by_number(world: &World, command: &mut Command) {
    if let Some(units) = command.units_mut()
        && let Units::Entities(entities) = units
    {
        let number = |&entity: &Entity| UnitEntities::unit_of(world, entity).unwrap_or(NOBODY);
        *units = Units::Ids(entities.iter().map(number).collect());
    }
    if let Some(target) = command.target_mut()
        && let Target::Entity(entity) = *target
    {
        let obstacle = || world.resource::<ObstacleEntities>().obstacle_of(entity).map(Target::Obstacle);
        *target = UnitEntities::unit_of(world, entity).map(Target::Unit).or_else(obstacle).unwrap_or(Target::GONE);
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
