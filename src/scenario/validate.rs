//! The checks that need the whole scenario, made before the first tick.

use std::collections::{BTreeMap, BTreeSet};

use super::{Scenario, Start};
use crate::crowd::MAX_AGENTS;
use crate::engine::{MAX_NUMBERS, Runs};
use crate::files::{Error, Result, ensure};
use crate::sim::{Aim, Approach, Command, Deployment, Group, Target, Task, Units};

/// Refuses, before any place is looked for, groups that cannot possibly fit.
pub(super) fn groups(scenario: &Scenario) -> Result<()> {
    let mut census = Census::of_map(scenario);
    ensure!(scenario.unit_count() <= MAX_AGENTS, "{} units are over the limit of 1,000,000", scenario.unit_count());
    for (index, (_, start)) in scenario.groups.iter().enumerate() {
        census.add(index, start.count(), matches!(start, Start::Square { .. }))?;
    }
    Ok(())
}

/// Follows who exists as the events go by, if nobody falls in a fight.
pub(super) struct Census {
    /// Each with its members.
    groups: Vec<(Group, Runs)>,
    place_of_group: BTreeMap<String, usize>,
    /// The names of the regiments that are not named after a group.
    regiments: BTreeSet<String>,
    /// The names of the links that there have been.
    links: BTreeSet<String>,
    heads: usize,
    /// The number that the next unit gets.
    next: u32,
    open_area: f32,
}

impl Census {
    fn of_map(scenario: &Scenario) -> Self {
        let open_area = scenario.grid.bounds().cells().filter(|&cell| !scenario.grid.is_solid(cell)).count() as f32;
        let groups = scenario.groups.iter().map(|(group, _)| (group.clone(), Runs::default())).collect();
        let links = scenario.links.iter().map(|link| link.name.clone()).collect();
        let place_of_group = scenario.groups.iter().map(|(group, _)| group.name.clone()).zip(0..).collect();
        Self { groups, place_of_group, regiments: BTreeSet::new(), links, heads: 0, next: 0, open_area }
    }

    pub fn of(scenario: &Scenario) -> Self {
        let mut census = Self::of_map(scenario);
        if let Some(description) = scenario.saved.as_ref().map(|saved| &saved.description) {
            census.regiments = description.details.regiments.iter().map(|(known, _)| known.name.clone()).collect();
            census.next = description.details.next_unit;
            for ((_, members), muster) in census.groups.iter_mut().zip(&description.groups) {
                *members = muster.members.iter().map(|member| member.0).collect();
                members.remove(&description.details.disabled);
                census.heads += muster.members.len();
            }
        }
        scenario.groups.iter().enumerate().for_each(|(index, (_, start))| census.enrol(index, start.count()));
        census
    }

    pub fn take(&mut self, command: &Command) -> Result<()> {
        match command {
            Command::Enrol { units, regiment } => {
                self.listed(units)?;
                self.regiments.insert(regiment.clone());
            }
            Command::Order { units, task, .. } | Command::Interrupt { units, task } => self.check_order(units, task)?,
            Command::Deploy { units, deployment: Deployment { aim: Aim::Pursue(Target::Unit(id)), .. }, .. }
            | Command::Face { units, target: Target::Unit(id) } => {
                self.listed(units)?;
                self.listed(&Units::Ids(vec![*id]))?;
            }
            Command::Link(link) => _ = self.links.insert(link.name.clone()),
            Command::Unlink(name) => ensure!(self.links.contains(name), "unknown link `{name}`"),
            Command::Affect { units, .. }
            | Command::Cure(units)
            | Command::Skip(units)
            | Command::Unqueue { units, .. }
            | Command::Tune { units, .. }
            | Command::Face { units, .. }
            | Command::Disable(units)
            | Command::Enable(units)
            | Command::Drill { units, .. }
            | Command::Deploy { units, .. }
            | Command::Teleport { unit: units, .. }
            | Command::Place { unit: units, .. } => _ = self.listed(units)?,
            Command::Spawn { group, count, .. } => self.add(self.group(group)?, *count as usize, true)?,
            Command::SpawnAt { group, positions } => self.add(self.group(group)?, positions.len(), false)?,
            Command::Remove(units) => {
                let gone = self.listed(units)?;
                for (_, members) in &mut self.groups {
                    let before = members.len();
                    members.remove(&gone);
                    self.heads -= before - members.len();
                }
            }
            Command::Clear(rect) => self.open_area += rect.size().as_vec2().element_product(),
            Command::AddGroup(group) => {
                ensure!(!self.place_of_group.contains_key(&group.name), "two groups are named `{}`", group.name);
                self.place_of_group.insert(group.name.clone(), self.groups.len());
                self.groups.push((group.clone(), Runs::default()));
            }
            _ => {}
        }
        Ok(())
    }

    fn check_order(&self, units: &Units, task: &Task) -> Result<()> {
        let count = self.listed(units)?.len();
        match task {
            // Who is in a regiment shows only as the game is played.
            Task::Targets(targets) if !matches!(units, Units::Regiments(_)) => {
                ensure!(targets.len() == count, "`targets` has {} points for {count} units", targets.len());
            }
            Task::Approach(Approach { target: Target::Unit(id), .. }) => _ = self.listed(&Units::Ids(vec![*id]))?,
            _ => {}
        }
        Ok(())
    }

    /// Whose points they are, for an order that has a point for each unit of some groups.
    pub fn roll_for(&self, command: &Command) -> Option<Runs> {
        let Some((units @ Units::Groups(_), task)) = command.as_order() else { return None };
        let count = task.point_count()?;
        self.listed(units).ok().filter(|roll| roll.len() == count)
    }

    fn group(&self, name: &str) -> Result<usize> {
        let names = || self.groups.iter().map(|(group, _)| group.name.as_str());
        let unknown = || {
            Error::new(format!(
                "unknown group `{name}`; the groups are {}",
                names().take(20).collect::<Vec<_>>().join(", ")
            ))
        };
        self.place_of_group.get(name).copied().ok_or_else(unknown)
    }

    /// Numbers count whether or not their units are still there.
    fn listed(&self, units: &Units) -> Result<Runs> {
        let members = |name: &String| Ok(&self.groups[self.group(name)?].1);
        let joined =
            |lots: Vec<&Runs>| Runs::from(lots.into_iter().flat_map(Runs::as_slice).copied().collect::<Vec<_>>());
        let listed = match units {
            Units::Groups(names) => joined(names.iter().map(members).collect::<Result<_>>()?),
            Units::Regiments(names) => {
                let unknown = names
                    .iter()
                    .find(|name| !self.place_of_group.contains_key(*name) && !self.regiments.contains(*name));
                ensure!(unknown.is_none(), "unknown regiment `{}`", unknown.map_or("", String::as_str));
                Runs::default()
            }
            Units::Newest(name, count) => members(name)?.highest(*count),
            Units::Ids(ids) => ids.iter().copied().collect(),
            Units::Runs(runs) => runs.clone().into(),
            _ => joined(self.groups.iter().map(|(_, members)| members).collect()),
        };
        match listed.as_slice().last().filter(|&&[_, last]| last >= self.next) {
            Some([_, last]) => {
                Err(Error::new(format!("unknown unit {last}; by then there are {} units, numbered from 0", self.next)))
            }
            None => Ok(listed),
        }
    }

    fn add(&mut self, group: usize, count: usize, needs_room: bool) -> Result<()> {
        let total = self.heads + count;
        ensure!(total <= MAX_AGENTS, "{total} units are over the limit of 1,000,000");
        ensure!(self.next as usize + count <= MAX_NUMBERS as usize, "the units' numbers pass the limit of 100,000,000");
        let (template, _) = &self.groups[group];
        let area = count as f32 * std::f32::consts::PI * template.unit.radius.powi(2);
        ensure!(
            !needs_room || area <= self.open_area,
            "group `{}` does not fit: the map has no room for {count} units",
            template.name
        );
        self.enrol(group, count);
        Ok(())
    }

    fn enrol(&mut self, group: usize, count: usize) {
        if count > 0 {
            self.groups[group].1.push([self.next, self.next + (count - 1) as u32]);
            self.next += count as u32;
            self.heads += count;
        }
    }
}
