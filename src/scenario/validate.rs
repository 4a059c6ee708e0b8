//! The checks that need the whole scenario, made before the first tick.

use super::Scenario;
use crate::crowd::MAX_AGENTS;
use crate::files::{Error, Result, ensure};
use crate::sim::{Approach, Command, Group, Target, Task, Units};

/// Refuses, before any place is looked for, groups that cannot possibly fit.
pub(super) fn groups(scenario: &Scenario) -> Result<()> {
    let mut census = Census::of_map(scenario);
    ensure!(scenario.unit_count() <= MAX_AGENTS, "{} units are over the limit of 1,000,000", scenario.unit_count());
    for (index, (_, start)) in scenario.groups.iter().enumerate() {
        census.add(index, start.count(), matches!(start, super::Start::Square { .. }))?;
    }
    Ok(())
}

/// Follows who exists as the events go by.
pub(super) struct Census {
    groups: Vec<Group>,
    /// Each unit's group, until it is removed.
    units: Vec<Option<usize>>,
    heads: Vec<usize>,
    open_area: f32,
}

impl Census {
    fn of_map(scenario: &Scenario) -> Self {
        let open_area = scenario.grid.bounds().cells().filter(|&cell| !scenario.grid.is_solid(cell)).count() as f32;
        let groups = scenario.groups.iter().map(|(group, _)| group.clone()).collect();
        Self { groups, units: Vec::new(), heads: vec![0; scenario.groups.len()], open_area }
    }

    pub fn of(scenario: &Scenario) -> Self {
        let heads: Vec<usize> = scenario.groups.iter().map(|(_, start)| start.count()).collect();
        let units =
            heads.iter().enumerate().flat_map(|(group, &count)| std::iter::repeat_n(Some(group), count)).collect();
        Self { units, heads, ..Self::of_map(scenario) }
    }

    pub fn take(&mut self, command: &Command) -> Result<()> {
        match command {
            Command::Order { units, task: Task::Targets(targets), .. } => {
                let count = self.count(units)?;
                ensure!(targets.len() == count, "`targets` has {} points for {count} units", targets.len());
            }
            Command::Order { units, task: Task::Approach(Approach { target: Target::Unit(id), .. }), .. }
            | Command::Face { units, target: Target::Unit(id) } => {
                self.count(units)?;
                self.count(&Units::Ids(vec![*id]))?;
            }
            Command::Order { units, .. }
            | Command::Tune { units, .. }
            | Command::Face { units, .. }
            | Command::Teleport { unit: units, .. }
            | Command::Place { unit: units, .. } => _ = self.count(units)?,
            Command::Spawn { group, count, .. } => self.add(self.group(group)?, *count as usize, true)?,
            Command::SpawnAt { group, positions } => self.add(self.group(group)?, positions.len(), false)?,
            Command::Remove(units) => {
                self.count(units)?;
                let gone: Vec<usize> = match units {
                    Units::Newest(name, count) => {
                        let group = Some(self.group(name)?);
                        (0..self.units.len())
                            .rev()
                            .filter(|&id| self.units[id] == group)
                            .take(*count as usize)
                            .collect()
                    }
                    Units::Ids(ids) => ids.iter().map(|id| id.0 as usize).collect(),
                    _ => Vec::new(),
                };
                gone.into_iter().filter_map(|id| self.units[id].take()).for_each(|group| self.heads[group] -= 1);
            }
            Command::Clear(rect) => self.open_area += rect.size().as_vec2().element_product(),
            Command::AddGroup(group) => {
                ensure!(self.group(&group.name).is_err(), "two groups are named `{}`", group.name);
                self.groups.push(group.clone());
                self.heads.push(0);
            }
            Command::Block { .. }
            | Command::Unpaint(_)
            | Command::SetHeights { .. }
            | Command::Obstacle { .. }
            | Command::Paint { .. }
            | Command::Raise { .. }
            | Command::Smooth { .. } => {}
        }
        Ok(())
    }

    fn group(&self, name: &str) -> Result<usize> {
        let names = || self.groups.iter().map(|group| group.name.as_str());
        let unknown = || {
            Error::new(format!(
                "unknown group `{name}`; the groups are {}",
                names().take(20).collect::<Vec<_>>().join(", ")
            ))
        };
        names().position(|known| known == name).ok_or_else(unknown)
    }

    fn count(&self, units: &Units) -> Result<usize> {
        match units {
            Units::Groups(names) => {
                let groups =
                    names.iter().map(|name| self.group(name)).collect::<Result<std::collections::BTreeSet<_>>>()?;
                Ok(groups.into_iter().map(|group| self.heads[group]).sum())
            }
            Units::Newest(name, count) => Ok(self.heads[self.group(name)?].min(*count as usize)),
            Units::Ids(ids) => match ids.last().filter(|id| id.0 as usize >= self.units.len()) {
                Some(id) => Err(Error::new(format!(
                    "unknown unit {}; by then there are {} units, numbered from 0",
                    id.0,
                    self.units.len()
                ))),
                None => Ok(ids.len()),
            },
            Units::All | Units::Entities(_) => Ok(self.heads.iter().sum()),
        }
    }

    fn add(&mut self, group: usize, count: usize, needs_room: bool) -> Result<()> {
        self.heads[group] += count;
        let total = self.heads.iter().sum::<usize>();
        let template = &self.groups[group];
        ensure!(total <= MAX_AGENTS, "{total} units are over the limit of 1,000,000");
        let area = count as f32 * std::f32::consts::PI * template.unit.radius.powi(2);
        ensure!(
            !needs_room || area <= self.open_area,
            "group `{}` does not fit: the map has no room for {count} units",
            template.name
        );
        self.units.extend(std::iter::repeat_n(Some(group), count));
        Ok(())
    }
}
