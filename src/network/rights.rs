//! Which commands a player may give. Both ends ask at the same moment of the game, and so get the same answer.

use crate::engine::State;
use crate::files::{Error, Result, ensure};
use crate::sim::{Command, UnitId, Units};

const MAX_NAME_BYTES: usize = 200;

/// The units that a command is for. Fails unless it only orders units of a team.
pub(super) fn check(state: &State, team: u8, command: &Command) -> Result<Vec<UnitId>> {
    let (units, name) = match command {
        Command::Order { units, task, .. } | Command::Interrupt { units, task } => {
            ensure!(task.plan().is_none_or(|plan| plan.quarry.is_none()), "only a deployment can set a `quarry`");
            (units, "")
        }
        Command::Skip(units)
        | Command::Unqueue { units, .. }
        | Command::Face { units, .. }
        | Command::Deploy { units, .. } => (units, ""),
        Command::Enrol { units, regiment } => (units, regiment.as_str()),
        Command::Drill { units, drill } => (units, drill.name.as_str()),
        _ => {
            return Err(Error::new(
                "a player can only order the units of their own team, and cannot build, add, change or remove",
            ));
        }
    };
    ensure!(name.len() <= MAX_NAME_BYTES, "a name is over the limit of {MAX_NAME_BYTES} bytes");
    command.check()?;
    let ids = match units {
        // One that is gone keeps its turn, since a task may have a point for each.
        Units::Ids(ids) => ids.clone(),
        _ => state.list(units)?.into_iter().flatten().collect(),
    };
    match ids.iter().filter_map(|&id| state.record(id)).find(|record| record.settings.team != team) {
        Some(other) => {
            let group = &state.groups().at(other.group).name;
            Err(Error::new(format!(
                "`{group}` is of team {}, and this player commands team {team}",
                other.settings.team
            )))
        }
        None => Ok(ids),
    }
}
