//! From the ways that a command can name units to their numbers.

use super::command::{Command, Units};
use super::state::{GroupIndex, Move, State, Target, Task, UnitId};
use crate::error::{Error, Result, ensure};
use crate::formation::Formation;

impl State {
    /// One entry for each unit named, in the order that targets go by. It is `None` if the unit is gone.
    pub fn list(&self, units: &Units) -> Result<Vec<Option<UnitId>>> {
        let roster = &self.units.roster;
        let existing = |id: UnitId| self.units.record(id).map(|_| id);
        let members = |names: &[String]| -> Result<Vec<_>> {
            let find =
                |name: &String| self.groups.find(name).ok_or_else(|| Error::new(format!("no group is named `{name}`")));
            let groups: Vec<GroupIndex> = names.iter().map(find).collect::<Result<_>>()?;
            let mut members: Vec<UnitId> =
                groups.iter().flat_map(|&group| self.units.in_group(group)).copied().collect();
            members.sort_unstable();
            members.dedup();
            Ok(members.into_iter().map(Some).collect())
        };
        Ok(match units {
            Units::All => roster.ids().map(Some).collect(),
            Units::Ids(ids) => ids.iter().copied().map(existing).collect(),
            Units::Runs(runs) => {
                let next = roster.next_id().0;
                let numbers = runs.iter().flat_map(|&[first, last]| first..last.saturating_add(1).min(next));
                numbers.map(UnitId).map(existing).collect()
            }
            Units::Groups(names) => members(names)?,
            Units::Regiments(names) => {
                // A group's regiment is raised with its first unit.
                let is_known = |name: &str| self.groups.find(name).is_some() || !self.regiments.named(name).is_empty();
                let unknown = names.iter().find(|name| !is_known(name));
                ensure!(unknown.is_none(), "no regiment is named `{}`", unknown.map_or("", String::as_str));
                let are_named: Vec<bool> = self.regiments().iter().map(|known| names.contains(&known.name)).collect();
                let members = self.units().filter(|&unit| are_named[self.regiment_of(unit).0 as usize]);
                members.map(|unit| Some(unit.id)).collect()
            }
            Units::Newest(name, count) => {
                members(std::slice::from_ref(name))?.into_iter().rev().take(*count as usize).collect()
            }
            #[cfg(feature = "bevy")]
            Units::Entities(_) => return Err(Error::new("only a Bevy world knows which units entities stand for")),
        })
    }

    /// The same target as a recording can hold it.
    fn resolve_target(&self, target: Target) -> Target {
        match target {
            Target::Unit(id) if id >= self.units.roster.next_id() => Target::GONE,
            #[cfg(feature = "bevy")]
            Target::Entity(_) => Target::GONE,
            _ => target.on_map(self.map.grid().bounds()),
        }
    }

    /// The units that a command is for, by number. Rewrites the command to mean the same in a recording.
    pub(super) fn resolve(&self, command: &mut Command) -> Result<Vec<UnitId>> {
        if let Some(target) = command.target_mut() {
            *target = self.resolve_target(*target);
        }
        let is_order = command.as_order().is_some();
        // A recording cannot tell who is left in a group, which most commands need to know.
        let may_name_groups = match command {
            Command::Order { task, .. } | Command::Interrupt { task, .. } => task.point_count().is_none(),
            Command::Tune { .. } | Command::Face { .. } => true,
            _ => false,
        };
        let Some(units) = command.units_mut() else { return Ok(Vec::new()) };
        let listed = self.list(units)?;
        let is_fit = |id: &UnitId| !is_order || self.units.roster.row(*id).is_some();
        let mut living: Vec<(UnitId, usize)> =
            listed.iter().enumerate().filter_map(|(index, id)| Some((id.filter(is_fit)?, index))).collect();
        living.sort_unstable();
        living.dedup_by_key(|(id, _)| *id);
        let ids: Vec<UnitId> = living.iter().map(|&(id, _)| id).collect();
        if !(may_name_groups && matches!(units, Units::Groups(_))) {
            *units = Units::Ids(ids.clone());
        }
        if let Some((_, Task::Targets(targets))) = command.as_order_mut() {
            ensure!(targets.len() == listed.len(), "`targets` has {} points for {} units", targets.len(), listed.len());
            *targets = living.iter().map(|&(_, index)| targets[index]).collect();
        }
        if let Some((_, task)) = command.as_order_mut()
            && let Some(Move { formation: Formation::Places(places), .. }) = task.plan_mut()
            && places.len() == listed.len()
        {
            *places = living.iter().map(|&(_, index)| places[index]).collect();
        }
        Ok(ids)
    }
}
