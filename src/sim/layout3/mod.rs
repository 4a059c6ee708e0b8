//! Describes the saves of layout 3, which held the clock, health and the winner only in their exact state.
//!
//! It is the one migration there will be: every later save has a description of its own.

mod battle;
mod data;
mod map;
mod named;
mod recast;
mod units;

use super::extras::{Extras, Waiting};
use super::saved_state::SavedStates;
use crate::engine::{CommandId, Description, ObstacleId};
use crate::files::{Context, Result, ensure};
use data::Saved;
use recast::recast;

pub(super) const LAYOUT: u32 = 3;

/// Takes the state's bytes, unpacked.
pub(super) fn describe(bytes: &[u8]) -> Result<(Description, Extras)> {
    // The rest of the bytes are caches.
    let (saved, _) = postcard::take_from_bytes::<Saved>(bytes).within("the saved state is damaged")?;
    let extras = extras(&saved)?;
    Ok((description(saved).within("the saved state is damaged")?, extras))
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
        groups,
        tunes,
        orders,
        details,
    })
}

fn extras(saved: &Saved) -> Result<Extras> {
    let mut waiting = Vec::new();
    for (&tick, commands) in &saved.stamped {
        for (id, command) in commands {
            waiting.push(Waiting { tick, id: CommandId(*id), command: recast(command)? });
        }
    }
    let battle = saved.resources.get(battle::NAME).and_then(|bytes| battle::text(bytes));
    let text = battle.map(|text| (battle::NAME.into(), text)).into_iter().collect();
    let resources = SavedStates { text, packed: saved.resources.clone(), ..SavedStates::default() };
    Ok(Extras { last_command: saved.commands_issued, waiting, resources, ..Extras::default() })
}
