//! Makes fighters of units that have arms. Who is yet to be one is saved state, since change ticks do not roll back.

use std::collections::BTreeMap;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Arms;
use super::state::Battle;
use crate::sim::{Clock, Simulator, Unit, UnitId, UnitQuery};

/// First looks are spread over this many ticks, so that each tick has about as many.
const SPREAD_TICKS: u32 = 8;

/// The units that enlist once they are in the game, with their own arms or else their groups'.
#[derive(Resource, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Recruits(BTreeMap<UnitId, Option<Arms>>);

pub(super) fn note_arms(
    inserted: On<Insert, (Arms, UnitId)>,
    armed: Query<(&UnitId, &Arms), Allow<Disabled>>,
    battle: Res<Battle>,
    mut recruits: ResMut<Recruits>,
) {
    if let Ok((&id, &arms)) = armed.get(inserted.entity)
        && battle.fighter(id).is_none()
    {
        recruits.0.insert(id, Some(arms));
    }
}

/// Gives the groups that have been added since the last tick the arms of their models.
pub(super) fn arm_new_groups(mut battle: ResMut<Battle>, simulator: Res<Simulator>) {
    let groups = simulator.state().groups().as_slice();
    let first = std::mem::replace(&mut battle.next_group, groups.len() as u32) as usize;
    for group in groups.iter().skip(first).filter(|group| group.unit.team > 0) {
        if let Some(arms) = group.model.and_then(|model| battle.arms_of_model.get(model.name()).copied()) {
            battle.arms_of_group.entry(group.name.clone()).or_insert(arms);
        }
    }
}

pub(super) fn enlist(
    (mut battle, mut recruits): (ResMut<Battle>, ResMut<Recruits>),
    query: UnitQuery,
    clock: Res<Clock>,
    numbers: Query<&UnitId, Allow<Disabled>>,
    units: Query<&Unit>,
) {
    if !battle.arms_of_group.is_empty() {
        let first = battle.next_to_arm;
        for &id in numbers.iter().filter(|&&id| id.0 >= first && query.entity(id).is_some()) {
            recruits.0.entry(id).or_default();
            battle.next_to_arm = battle.next_to_arm.max(id.0 + 1);
        }
    }
    recruits.0.retain(|&id, own_arms| {
        if battle.fighter(id).is_some() {
            return false;
        }
        let Some(entity) = query.entity(id) else { return false };
        // One that is disabled waits.
        let Some((unit, group)) = units.get(entity).ok().zip(query.group(entity)) else { return true };
        if let Some(arms) = own_arms.or(battle.arms_of_group.get(group).copied())
            && let Some((_, regiment)) = query.regiment(entity)
        {
            battle.greatest_radius = battle.greatest_radius.max(unit.radius);
            battle.enlist(id, group, regiment, arms, clock.tick() + id.0 % SPREAD_TICKS);
        }
        false
    });
}
