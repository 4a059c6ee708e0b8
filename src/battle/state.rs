//! All that a battle remembers. It is a saved resource, so it replays and rolls back, and later releases read it
//! by the names of its fields.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::fighters::{Fighter, Fighters};
use super::{Arms, Goal};
use crate::sim::{CommandId, UnitId};

/// The fighters of one group, team and kind. They run together.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Regiment {
    pub group: String,
    pub team: u8,
    pub arms: Arms,
    pub raised: u32,
    pub fallen: u32,
    pub ran_at_tick: Option<u32>,
}

/// An attack order, and whether it is its shooters that are meant. They stop to fire while its pikes go on.
pub(super) type Party = (CommandId, bool);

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
    pub(super) regiments: Vec<Regiment>,
    pub(super) fighters: Fighters,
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
        !self.regiments.is_empty()
    }

    /// What a fighter has left.
    pub fn health(&self, unit: UnitId) -> Option<f32> {
        let (fighter, regiment) = self.fighter(unit)?;
        regiment.arms.health.and(Some(fighter.health))
    }

    /// What a fighter fights with.
    pub fn arms(&self, unit: UnitId) -> Option<&Arms> {
        Some(&self.fighter(unit)?.1.arms)
    }

    /// Whether a unit's regiment has broken. It soon leaves the field.
    pub fn is_running(&self, unit: UnitId) -> bool {
        self.fighter(unit).is_some_and(|(_, regiment)| regiment.ran_at_tick.is_some())
    }

    /// Whether an attack order has met the enemy, and is fighting it.
    pub fn is_engaged(&self, order: CommandId) -> bool {
        [false, true].into_iter().any(|shoots| self.contacts.contains_key(&(order, shoots)))
    }

    /// How many fighters a team has had, and how many of them have fallen.
    pub fn losses(&self, team: u8) -> (u32, u32) {
        let own = self.regiments.iter().filter(|regiment| regiment.team == team);
        own.fold((0, 0), |(raised, fallen), regiment| (raised + regiment.raised, fallen + regiment.fallen))
    }

    /// How many of a team's fighters have neither fallen nor run.
    pub fn standing(&self, team: u8) -> u32 {
        let firm = self.regiments.iter().filter(|regiment| regiment.team == team && regiment.ran_at_tick.is_none());
        firm.map(|regiment| regiment.raised.saturating_sub(regiment.fallen)).sum()
    }

    /// Gives a group other arms, or none: not only its new units, but also those who have had the old ones. They keep
    /// their share of health.
    pub fn rearm(&mut self, group: &str, arms: Option<Arms>) {
        let old = match arms {
            Some(arms) => self.arms_of_group.insert(group.into(), arms),
            None => self.arms_of_group.remove(group),
        };
        self.next_to_arm = 0;
        let is_rearmed = |regiment: &Regiment| regiment.group == group && Some(regiment.arms) == old;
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
        for regiment in self.regiments.iter_mut().filter(|regiment| is_rearmed(regiment)) {
            match arms {
                Some(arms) => regiment.arms = arms,
                None => regiment.raised = regiment.fallen,
            }
        }
    }

    pub(super) fn fighter(&self, unit: UnitId) -> Option<(&Fighter, &Regiment)> {
        let fighter = self.fighters.get(unit)?;
        Some((fighter, self.regiments.get(fighter.regiment as usize)?))
    }

    pub(super) fn enlist(&mut self, id: UnitId, group: &str, team: u8, arms: Arms, look_tick: u32) {
        let is_its = |regiment: &Regiment| {
            regiment.team == team && regiment.group == group && regiment.arms == arms && regiment.ran_at_tick.is_none()
        };
        let index = self.regiments.iter().rposition(is_its).unwrap_or_else(|| {
            self.regiments.push(Regiment { group: group.into(), team, arms, raised: 0, fallen: 0, ran_at_tick: None });
            self.regiments.len() - 1
        });
        self.regiments[index].raised += 1;
        let health = arms.health.unwrap_or(f32::INFINITY);
        self.fighters.insert(id, Fighter { regiment: index as u32, health, ready_tick: 0, look_tick });
    }
}
