//! What a save holds besides the engine's state: the part of a game that lives in Bevy's world.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use tercio_core::engine::saves::{Description, Layout3};
use tercio_core::engine::{Command, CommandId};
use tercio_core::error::{Result, ensure};

use crate::announce::{Report, Unheard};
use crate::battlefield::Placement;
use crate::buildings::Building;
use crate::links::SavedLink;
use crate::obstacles::ObstacleEntities;
use crate::resolve::by_number;
use crate::saved_state::SavedStates;
use crate::statures::Stature;
use crate::{Battlefield, CommandQueue, layout3_battle};

/// What a [`Checkpoint`](crate::Checkpoint) holds besides the engine's state: where the map lies, the buildings, the
/// commands and messages that wait, and the game's saved resources and components. It is for a game that has a file format of its own.
///
/// Like the engine's [`Description`], it is saved by the names of its fields, and every later release reads it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SavedWorld {
    /// Where the map lies in the world. A save that does not say leaves it where it is.
    pub(crate) placement: Option<Placement>,
    /// The highest id that a command has had, unless it was stamped.
    pub(crate) last_command: u64,
    /// The stamped commands, in the world's units.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) waiting: Vec<Waiting>,
    /// What `Tick` systems will hear in the next tick.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) unheard: Vec<Report>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) buildings: Vec<Building>,
    /// The number for the next new building, unless the map has used it.
    pub(crate) next_building: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) links: Vec<SavedLink>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) statures: Vec<Stature>,
    pub(crate) resources: SavedStates,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Waiting {
    pub(crate) tick: u32,
    pub(crate) id: CommandId,
    pub(crate) command: Command,
}

impl SavedWorld {
    /// That part of the game in a world that has [`TercioPlugins`](crate::TercioPlugins).
    pub fn of(world: &World) -> Self {
        let queue = world.resource::<CommandQueue>();
        let waiting = queue.stamped.iter().flat_map(|(&tick, commands)| {
            commands.iter().cloned().map(move |(id, mut command)| {
                // Entities may not outlast a restore, but numbers do.
                by_number(world, &mut command);
                Waiting { tick, id, command }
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
            links: SavedLink::all(world),
            statures: Stature::all(world),
            resources,
        }
    }

    /// Both parts of a save in layout 3.
    pub fn from_layout3(old: Layout3) -> (Description, Self) {
        let Layout3 { description, last_command, waiting, resources: packed, .. } = old;
        let waiting = waiting.into_iter().map(|(tick, id, command)| Waiting { tick, id, command }).collect();
        let battle = packed.get(layout3_battle::NAME).and_then(|bytes| layout3_battle::text(bytes));
        let text = battle.map(|text| (layout3_battle::NAME.into(), text)).into_iter().collect();
        (description, Self { last_command, waiting, resources: SavedStates { text, packed, ..default() }, ..default() })
    }

    /// An id that no command of the saved game has had.
    pub fn new_command_id(&mut self) -> CommandId {
        self.last_command += 1;
        CommandId(self.last_command)
    }

    /// Fails if a world could not take its saved resources.
    pub fn check_against(&self, world: &World) -> Result<()> {
        self.resources.prepare(world).map(drop)
    }

    /// Checks what a hand may have spoilt. A waiting command is checked when its time comes.
    pub fn check(&self) -> Result<()> {
        ensure!(self.placement.is_none_or(Placement::is_sound), "`origin` must be finite, and `cell_size` over 0");
        self.resources.check()
    }

    pub(crate) fn queue(&self) -> CommandQueue {
        let mut queue = CommandQueue { issued: self.last_command, ..default() };
        for Waiting { tick, id, command } in &self.waiting {
            queue.stamped.entry(*tick).or_default().push((*id, command.clone()));
        }
        queue
    }
}
