//! What a save holds besides the engine's state: the part of a game that lives in Bevy's world.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::announce::Unheard;
use super::battlefield::Placement;
use super::buildings::Building;
use super::obstacles::ObstacleEntities;
use super::resolve::resolve_target;
use super::saved_state::SavedStates;
use super::{Battlefield, Command, CommandQueue, Units, list_units};
use crate::engine::{CommandId, Event, Target, UnitId};
use crate::files::{Result, ensure};

/// Like the engine's description, it is saved by the names of its fields, and every later release must read it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Extras {
    /// Where the map lies in the world. A save that does not say leaves it where it is.
    pub placement: Option<Placement>,
    /// The highest id that a command has had, unless it was stamped.
    pub last_command: u64,
    /// The stamped commands, in the world's units.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<Waiting>,
    /// What `Tick` systems will hear in the next tick.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unheard: Vec<Event>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub buildings: Vec<Building>,
    /// The number for the next new building, unless the map has used it.
    pub next_building: u32,
    pub resources: SavedStates,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Waiting {
    pub tick: u32,
    pub id: CommandId,
    pub command: Command,
}

impl Extras {
    pub fn of(world: &World) -> Self {
        let queue = world.resource::<CommandQueue>();
        let waiting = queue.stamped.iter().flat_map(|(&tick, commands)| {
            commands.iter().map(move |(id, command)| Waiting {
                tick,
                id: *id,
                command: by_number(world, command.clone()),
            })
        });
        let resources = SavedStates::of(world);
        resources.check().unwrap_or_else(|error| log::error!("{error}"));
        Self {
            placement: Some(world.get_resource::<Battlefield>().map(|field| field.placement).unwrap_or_default()),
            last_command: queue.issued,
            waiting: waiting.collect(),
            unheard: world.resource::<Unheard>().0.clone(),
            buildings: Building::all(world),
            next_building: world.resource::<ObstacleEntities>().next,
            resources,
        }
    }

    /// Checks what a hand may have spoilt. A waiting command is checked when its time comes.
    pub fn check(&self) -> Result<()> {
        ensure!(self.placement.is_none_or(Placement::is_sound), "`origin` must be finite, and `cell_size` over 0");
        self.resources.check()
    }

    pub(super) fn queue(&self) -> CommandQueue {
        let mut queue = CommandQueue { issued: self.last_command, ..default() };
        for Waiting { tick, id, command } in &self.waiting {
            queue.stamped.entry(*tick).or_default().push((*id, command.clone()));
        }
        queue
    }
}

/// Entities may not outlast a restore, but numbers do.
fn by_number(world: &World, mut command: Command) -> Command {
    if let Some(units @ Units::Entities(_)) = command.units_mut() {
        // A unit that is gone keeps its place in the list.
        let listed = list_units(world, units).unwrap_or_default();
        *units = Units::Ids(listed.into_iter().map(|id| id.unwrap_or(UnitId(u32::MAX))).collect());
    }
    if let Some(target @ Target::Entity(_)) = command.target_mut() {
        *target = resolve_target(world, *target);
    }
    command
}
