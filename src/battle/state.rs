//! All that a battle remembers. It is a saved resource, so it replays and rolls back, and later releases read it
//! by the names of its fields.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::engine::Order;

use super::fighters::{Fighter, Fighters};
use super::{Arms, Goal};
use crate::sim::{CommandId, Regiment, UnitId};

/// The fighters in one regiment that are of one group and have the same arms. Most regiments are a single company.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Company {
    /// The name of its regiment, unless that is its group's.
    #[serde(default)]
    pub regiment: Option<String>,
    pub group: String,
    pub team: u8,
    pub arms: Arms,
    pub raised: u32,
    pub fallen: u32,
    pub ran_at_tick: Option<u32>,
}

impl Company {
    /// The name and the team that its regiment goes by.
    pub fn regiment(&self) -> (&str, u8) {
        (self.regiment.as_ref().unwrap_or(&self.group), self.team)
    }
}

/// An attack order by its command and its serial, and whether it is its shooters that are meant. They stop to fire
/// while its pikes go on.
pub(super) type Party = (CommandId, u32, bool);

/// Where and when a party last met an enemy.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Contact {
    pub point: Vec2,
    pub tick: u32,
}

/// The state of the fight.
#[derive(Resource, Debug, Clone, Default, Serialize, Deserialize)]
pub struct Battle {
    /// The arms of each group's new units, unless they have an [`Arms`] of their own.
    pub arms_of_group: BTreeMap<String, Arms>,
    /// With none, nobody ever wins.
    pub goal: Option<Goal>,
    pub(super) winner: Option<u8>,
    #[serde(alias = "regiments")]
    pub(super) companies: Vec<Company>,
    pub(super) fighters: Fighters,
    #[serde(default, rename = "met")]
    pub(super) contacts: BTreeMap<Party, Contact>,
    pub(super) greatest_radius: f32,
    /// The units with lower numbers have had their groups' arms.
    #[serde(default)]
    pub(super) next_to_arm: u32,
}

impl Battle {
    /// The team that has won, once one has.
    pub fn winner(&self) -> Option<u8> {
        self.winner
    }

    /// Whether any unit has taken up arms.
    pub fn is_joined(&self) -> bool {
        !self.companies.is_empty()
    }

    /// What a fighter has left.
    pub fn health(&self, unit: UnitId) -> Option<f32> {
        let (fighter, company) = self.fighter(unit)?;
        company.arms.health.and(Some(fighter.health))
    }

    /// What a fighter fights with.
    pub fn arms(&self, unit: UnitId) -> Option<&Arms> {
        Some(&self.fighter(unit)?.1.arms)
    }

    /// Whether a unit's regiment has broken. It soon leaves the field.
    pub fn is_running(&self, unit: UnitId) -> bool {
        self.fighter(unit).is_some_and(|(_, company)| company.ran_at_tick.is_some())
    }

    /// Whether an attack order has met the enemy, and is fighting it.
    pub fn is_engaged(&self, order: CommandId) -> bool {
        self.contacts.range((order, 0, false)..=(order, u32::MAX, true)).next().is_some()
    }

    /// Like [`Battle::is_engaged`], for one of the orders that a command has given several regiments.
    pub fn is_fighting(&self, order: &Order) -> bool {
        let has_met =
            |command| [false, true].map(|shoots| self.contacts.contains_key(&(command, order.serial(), shoots)));
        order.command().is_some_and(|command| has_met(command).contains(&true))
    }

    /// How many fighters a team has had, and how many of them have fallen.
    pub fn losses(&self, team: u8) -> (u32, u32) {
        let own = self.companies.iter().filter(|company| company.team == team);
        own.fold((0, 0), |(raised, fallen), company| (raised + company.raised, fallen + company.fallen))
    }

    /// How many of a team's fighters have neither fallen nor run.
    pub fn standing(&self, team: u8) -> u32 {
        let firm = self.companies.iter().filter(|company| company.team == team && company.ran_at_tick.is_none());
        firm.map(|company| company.raised.saturating_sub(company.fallen)).sum()
    }

    /// Gives a group other arms, or none: not only its new units, but also those who have had the old ones. They keep
    /// their share of health.
    pub fn rearm(&mut self, group: &str, arms: Option<Arms>) {
        let old = match arms {
            Some(arms) => self.arms_of_group.insert(group.into(), arms),
            None => self.arms_of_group.remove(group),
        };
        self.next_to_arm = 0;
        let is_rearmed = |company: &Company| company.group == group && Some(company.arms) == old;
        let fighters = self.fighters.iter().map(|(id, _)| id);
        let rearmed: Vec<UnitId> =
            fighters.filter(|&id| self.fighter(id).is_some_and(|(_, own)| is_rearmed(own))).collect();
        for id in rearmed {
            let Some((fighter, arms)) = self.fighters.get_mut(id).zip(arms) else {
                self.fighters.remove(id);
                continue;
            };
            let share = old.and_then(|old| old.health).map_or(1.0, |full| fighter.health / full);
            fighter.health = arms.health.map_or(f32::INFINITY, |full| share * full);
        }
        for company in self.companies.iter_mut().filter(|company| is_rearmed(company)) {
            match arms {
                Some(arms) => company.arms = arms,
                None => company.raised = company.fallen,
            }
        }
    }

    pub(super) fn fighter(&self, unit: UnitId) -> Option<(&Fighter, &Company)> {
        let fighter = self.fighters.get(unit)?;
        Some((fighter, self.companies.get(fighter.company as usize)?))
    }

    pub(super) fn enlist(&mut self, id: UnitId, group: &str, regiment: &Regiment, arms: Arms, look_tick: u32) {
        let company = self.company_for(group, regiment, arms);
        self.companies[company as usize].raised += 1;
        let health = arms.health.unwrap_or(f32::INFINITY);
        self.fighters.insert(id, Fighter { company, health, ready_tick: 0, look_tick });
    }

    /// Moves a fighter to another regiment. It takes its share of the fallen along, so that merging and splitting
    /// neither hearten nor break anyone.
    pub(super) fn transfer(&mut self, id: UnitId, to: &Regiment) {
        let Some(old) = self.fighters.get(id).map(|fighter| fighter.company as usize) else { return };
        let Company { group, team, arms, raised, fallen, .. } = self.companies[old].clone();
        // The fallen of another team are none of the new one's losses.
        let share = if team == to.team { fallen / raised.saturating_sub(fallen).max(1) } else { 0 };
        self.companies[old].fallen -= share;
        self.companies[old].raised = raised.saturating_sub(1 + share);
        let new = self.company_for(&group, to, arms);
        self.companies[new as usize].fallen += share;
        self.companies[new as usize].raised += 1 + share;
        self.fighters.get_mut(id).into_iter().for_each(|fighter| fighter.company = new);
    }

    /// Counts a fighter as fallen. Its whole regiment runs once that has lost more than its arms can bear.
    /// Tells whether it has just broken.
    pub(super) fn count_fallen(&mut self, company: u32, tick: u32) -> bool {
        self.companies[company as usize].fallen += 1;
        let own = &self.companies[company as usize];
        let is_fellow = |other: &Company| other.ran_at_tick.is_none() && other.regiment() == own.regiment();
        let fellows: Vec<usize> =
            (0..self.companies.len()).filter(|&index| is_fellow(&self.companies[index])).collect();
        let sum = |value: fn(&Company) -> f32| fellows.iter().map(|&index| value(&self.companies[index])).sum::<f32>();
        let bearable = sum(|company| company.arms.morale * company.raised as f32);
        let breaks = own.ran_at_tick.is_none() && sum(|company| company.fallen as f32) >= bearable;
        if breaks {
            fellows.into_iter().for_each(|index| self.companies[index].ran_at_tick = Some(tick));
        }
        breaks
    }

    fn company_for(&mut self, group: &str, regiment: &Regiment, arms: Arms) -> u32 {
        let is_its = |company: &Company| {
            let is_alike = company.group == group && company.arms == arms && company.ran_at_tick.is_none();
            is_alike && company.regiment() == (&regiment.name, regiment.team)
        };
        self.companies.iter().rposition(is_its).unwrap_or_else(|| {
            self.companies.push(Company {
                regiment: (regiment.name != group).then(|| regiment.name.clone()),
                group: group.into(),
                team: regiment.team,
                arms,
                raised: 0,
                fallen: 0,
                ran_at_tick: None,
            });
            self.companies.len() - 1
        }) as u32
    }
}
