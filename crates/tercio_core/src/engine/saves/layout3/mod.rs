//! Describes the saves of layout 3, which held the clock, health and the winner only in their exact state.
//!
//! It is the one migration there will be: every later save has a description of its own.

mod data;
mod map;
mod named;
mod recast;
mod units;

use std::collections::BTreeMap;

use super::bytes::{split_number, unpack};
use super::description::Description;
use crate::engine::command::Command;
use crate::engine::state::{CommandId, ObstacleId};
use crate::error::{Context, Result, ensure};
use data::Saved;
use recast::recast;

const LAYOUT: u32 = 3;

/// All that a save held when it was only an exact state, in layout 3.
#[derive(Debug)]
#[non_exhaustive]
pub struct Layout3 {
    /// The game.
    pub description: Description,
    /// The highest id that a command had had, unless it was stamped with a tick.
    pub last_command: u64,
    /// The commands that waited, each after its tick and its id.
    pub waiting: Vec<(u32, CommandId, Command)>,
    /// A game's own resources in postcard, by name.
    pub resources: BTreeMap<String, Vec<u8>>,
}

impl Layout3 {
    /// `None` for bytes of any other layout.
    pub fn read(bytes: &[u8]) -> Option<Result<Self>> {
        let (_, packed) = split_number(bytes).ok().filter(|&(layout, _)| layout == LAYOUT)?;
        Some(unpack(packed).and_then(|plain| Self::of_unpacked(&plain)))
    }

    fn of_unpacked(bytes: &[u8]) -> Result<Self> {
        // The rest of the bytes are caches.
        let (mut saved, _) = postcard::take_from_bytes::<Saved>(bytes).within("the saved state is damaged")?;
        let mut waiting = Vec::new();
        for (&tick, commands) in &saved.stamped {
            for (id, command) in commands {
                waiting.push((tick, CommandId(*id), recast(command)?));
            }
        }
        let last_command = saved.commands_issued;
        let resources = std::mem::take(&mut saved.resources);
        let description = description(saved).within("the saved state is damaged")?;
        description.check()?;
        Ok(Self { description, last_command, waiting, resources })
    }
}

fn description(saved: Saved) -> Result<Description> {
    let units = &saved.units;
    let lengths = [units.groups.len(), units.settings.len(), units.assignments.len(), units.bodies.len()];
    ensure!(lengths == [units.ids.len(); 4], "its columns differ in length");
    let (groups, tunes) = saved.groups_and_tunes()?;
    let orders = saved.given_orders()?;
    let details = saved.details()?;
    let data::Map { walls: old_walls, terrain, .. } = saved.map;
    let walls = map::lasting_walls(&old_walls)?;
    let obstacles =
        old_walls.obstacles.iter().map(|(id, rects)| (ObstacleId(id.0), rects.iter().map(map::cells).collect()));
    Ok(Description {
        seed: saved.seed,
        terrain: map::terrain(terrain, &walls)?,
        walls: walls.into(),
        temporary_walls: map::temporary_walls(&old_walls, saved.tick),
        obstacles: obstacles.collect(),
        gates: BTreeMap::new(),
        links: Vec::new(),
        alliances: Vec::new(),
        groups,
        tunes,
        orders,
        details,
    })
}
