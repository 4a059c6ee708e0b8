//! The regiments as a commander sees them.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::super::company::{Company, Hit};
use super::super::state::Battle;
use super::super::{Arm, Arms};
use crate::sim::{Body, RegimentId, Unit, UnitId, UnitQuery};

/// A regiment that has not run. One that has several kinds of arms is a troop for each.
pub(super) struct Troop {
    /// A number that it keeps all through a battle.
    pub number: u64,
    pub regiment: RegimentId,
    pub team: u8,
    pub arms: Arms,
    pub units: Vec<UnitId>,
    pub ensign: Entity,
    pub centre: Vec2,
    pub velocity: Vec2,
    pub half_side: f32,
    pub hit: Option<Hit>,
    /// Its attack has met the enemy.
    pub is_engaged: bool,
}

impl Troop {
    pub fn gap_to(&self, other: &Self) -> f32 {
        self.centre.distance(other.centre) - self.half_side - other.half_side
    }

    pub fn is(&self, arm: Arm) -> bool {
        self.arms.arm == Some(arm)
    }

    pub fn beats(&self, other: &Self) -> bool {
        self.arms.arm.is_some_and(|arm| other.is(arm.prey()))
    }

    /// Whether it is taking blows hand to hand.
    pub fn is_in_melee(&self) -> bool {
        self.hit.is_some_and(|hit| !hit.is_shot)
    }
}

pub(super) fn survey(battle: &Battle, query: &UnitQuery, units: &Query<(&Unit, &Body)>) -> Vec<Troop> {
    let is_alike = |a: &Company, b: &Company| a.regiment() == b.regiment() && a.arms == b.arms;
    let companies = &battle.companies;
    let first_alike: Vec<_> =
        companies.iter().map(|own| companies.iter().position(|other| is_alike(own, other)).unwrap_or(0)).collect();
    let mut troops = BTreeMap::<usize, Troop>::new();
    for (id, _) in battle.fighters.iter().filter(|&(id, _)| !battle.is_running(id)) {
        let Some(((fighter, company), ensign)) = battle.fighter(id).zip(query.entity(id)) else { continue };
        let Some(((unit, body), (regiment, _))) = units.get(ensign).ok().zip(query.regiment(ensign)) else { continue };
        let number = first_alike[fighter.company as usize];
        let troop = troops.entry(number).or_insert_with(|| Troop {
            number: number as u64,
            regiment,
            team: unit.team,
            arms: company.arms,
            units: Vec::new(),
            ensign,
            centre: Vec2::ZERO,
            velocity: Vec2::ZERO,
            half_side: 0.0,
            hit: company.hit,
            is_engaged: query.order(ensign).is_some_and(|order| battle.is_engaged(order)),
        });
        troop.units.push(id);
        let heads = troop.units.len() as f32;
        troop.centre += (body.position() - troop.centre) / heads;
        troop.velocity += (body.velocity() - troop.velocity) / heads;
        troop.half_side = 1.5 * unit.radius * heads.sqrt();
    }
    troops.into_values().collect()
}

pub(super) fn middle(troops: &[&Troop]) -> Vec2 {
    troops.iter().map(|troop| troop.centre).sum::<Vec2>() / troops.len().max(1) as f32
}

/// The one of some troops that costs least.
pub(super) fn best<'a>(troops: impl Iterator<Item = &'a Troop>, cost: impl Fn(&Troop) -> f32) -> Option<&'a Troop> {
    troops.min_by(|a, b| cost(a).total_cmp(&cost(b)))
}
