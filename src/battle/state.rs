//! All that a battle remembers. It is a saved resource, so it replays and rolls back, and later releases read it
//! by the names of its fields.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::engine::{Order, State};

use super::company::{Company, Report};
use super::contact::{Contact, Party};
use super::fighters::{Fighter, Fighters};
use super::{Arms, Goal};
use crate::sim::{CommandId, Model, Regiment, UnitId};

/// The state of the fight.
#[derive(Resource, Debug, Clone, Default, Serialize, Deserialize)]
pub struct Battle {
    /// The arms of each group's new units, unless they have an [`Arms`] of their own.
    pub arms_of_group: BTreeMap<String, Arms>,
    #[serde(default)]
    pub(super) arms_of_model: BTreeMap<String, Arms>,
    /// The groups with lower indices have had their models' arms, or were there from the start.
    #[serde(default)]
    pub(super) next_group: u32,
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

    /// Whether it has a goal, and nobody has won yet.
    pub fn is_undecided(&self) -> bool {
        self.goal.is_some() && self.winner.is_none()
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

    /// Whether a unit is neither wounded nor running.
    pub fn is_fresh(&self, unit: UnitId) -> bool {
        self.health(unit) == self.arms(unit).and_then(|arms| arms.health) && !self.is_running(unit)
    }

    /// What a fighter fights with.
    pub fn arms(&self, unit: UnitId) -> Option<&Arms> {
        Some(&self.fighter(unit)?.1.arms)
    }

    /// Whether a unit's regiment has broken. It rallies, or soon leaves the field.
    pub fn is_running(&self, unit: UnitId) -> bool {
        self.fighter(unit).is_some_and(|(_, company)| company.ran_at_tick.is_some())
    }

    /// Whether an attack order has met the enemy, and is fighting it.
    pub fn is_engaged(&self, order: CommandId) -> bool {
        self.contacts.range((order, 0, false)..=(order, u32::MAX, true)).any(|(_, contact)| contact.is_kept())
    }

    /// Like [`Battle::is_engaged`], for one of the orders that a command has given several regiments.
    pub fn is_fighting(&self, order: &Order) -> bool {
        let has_met = |party| self.contacts.get(&party).is_some_and(Contact::is_kept);
        order
            .command()
            .is_some_and(|command| [false, true].into_iter().any(|shoots| has_met((command, order.serial(), shoots))))
    }

    /// How many fighters a team has had, and how many of them have fallen.
    pub fn losses(&self, team: u8) -> (u32, u32) {
        let own = self.companies.iter().filter(|company| company.team == team);
        own.fold((0, 0), |(raised, fallen), company| (raised + company.raised, fallen + company.fallen))
    }

    /// How many of a team's fighters have neither fallen nor run.
    pub fn standing(&self, team: u8) -> u32 {
        let firm = self.companies.iter().filter(|company| company.team == team && company.ran_at_tick.is_none());
        firm.map(Company::heads).sum()
    }

    /// Whether three quarters of a team have fallen or run.
    pub fn is_broken(&self, team: u8) -> bool {
        let (raised, _) = self.losses(team);
        super::goal::is_routed(self.standing(team) as usize, raised)
    }

    /// How each regiment that has had any fighters fares, by team and name.
    pub fn reports(&self) -> Vec<Report> {
        let report =
            |indices: Vec<usize>| Report::of(&indices.iter().map(|&index| &self.companies[index]).collect::<Vec<_>>());
        self.regiments().into_iter().map(report).filter(|report| report.raised > 0).collect()
    }

    /// Has each group that is added to a game from now on, for a team above 0, take the arms that go with its model.
    pub fn arm_new_groups(&mut self, game: &State, arms_of_model: impl IntoIterator<Item = (Model, Arms)>) {
        self.arms_of_model = arms_of_model.into_iter().map(|(model, arms)| (model.into(), arms)).collect();
        self.next_group = game.groups().as_slice().len() as u32;
    }

    /// Whether it [arms new groups](Battle::arm_new_groups).
    pub fn arms_new_groups(&self) -> bool {
        !self.arms_of_model.is_empty()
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
                None => company.raised = company.fallen + company.gone,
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
        self.fighters.insert(id, Fighter { company, health, ready_tick: 0, look_tick, gallop_tick: None });
    }

    /// Moves a fighter to another regiment. It takes its share of the fallen, the kills and the shock along, so that
    /// merging and splitting neither hearten nor break anyone.
    pub(super) fn transfer(&mut self, id: UnitId, to: &Regiment) {
        let Some(index) = self.fighters.get(id).map(|fighter| fighter.company as usize) else { return };
        let old = &mut self.companies[index];
        // What it went through for another team is none of the new one's.
        let heads = if old.team == to.team { old.heads().max(1) } else { u32::MAX };
        let (fallen, kills, shock) = (old.fallen / heads, old.kills / heads, old.shock / heads as f32);
        old.raised = old.raised.saturating_sub(1 + fallen);
        old.fallen -= fallen;
        old.kills -= kills;
        old.shock -= shock;
        let (group, arms) = (old.group.clone(), old.arms);
        let index = self.company_for(&group, to, arms);
        let new = &mut self.companies[index as usize];
        new.raised += 1 + fallen;
        new.fallen += fallen;
        new.kills += kills;
        new.shock += shock;
        self.fighters.get_mut(id).into_iter().for_each(|fighter| fighter.company = index);
    }

    /// Counts some fighters as gone from the field, and returns them.
    pub(super) fn discharge(&mut self, leaves: impl Fn(UnitId, &Company) -> bool) -> Vec<UnitId> {
        let ids = self.fighters.iter().map(|(id, _)| id);
        let leavers: Vec<UnitId> =
            ids.filter(|&id| self.fighter(id).is_some_and(|(_, company)| leaves(id, company))).collect();
        for &id in &leavers {
            self.fighters.remove(id).into_iter().for_each(|fighter| self.companies[fighter.company as usize].gone += 1);
        }
        self.fighters.free_empty_pages();
        leavers
    }

    /// The places of each regiment's companies, by team and name.
    pub(super) fn regiments(&self) -> Vec<Vec<usize>> {
        let mut regiments = BTreeMap::<_, Vec<usize>>::new();
        for (index, company) in self.companies.iter().enumerate() {
            regiments.entry((company.team, company.regiment().0)).or_default().push(index);
        }
        regiments.into_values().collect()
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
                ..default()
            });
            self.companies.len() - 1
        }) as u32
    }
}
