//! The systems of a tick of battle.

use bevy::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::state::{Battle, Contact};
use super::tactics::{Decision, Field, reload_ticks};
use crate::sim::{Body, Clock, Outbox, TICKS_PER_SECOND, Unit, UnitControl, UnitId, UnitQuery};

/// A party that has seen no enemy for this long goes on its way.
const CONTACT_TICKS: u32 = TICKS_PER_SECOND;
/// Those who run have left the field after this long.
const FLIGHT_TICKS: u32 = 12 * TICKS_PER_SECOND;
const JUDGING_TICKS: u32 = TICKS_PER_SECOND / 2;
const JOB_FIGHTERS: usize = 128;

/// One unit has struck another.
#[derive(Message, Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Struck {
    /// Who struck.
    pub unit: UnitId,
    /// Who was hit.
    pub target: UnitId,
}

/// A unit has no health left, and is despawned in this tick.
#[derive(Message, Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fell {
    /// Its number.
    pub unit: UnitId,
    /// Its group's name.
    pub group: String,
    /// What it was like.
    pub settings: Unit,
    /// Where it stood.
    pub body: Body,
}

/// The decisions of those whose turn it is to look round, by number.
pub(super) fn decide(field: Field, clock: Res<Clock>) -> Vec<Decision> {
    let tick = clock.tick();
    let due: Vec<UnitId> =
        field.battle.fighters.iter().filter(|(_, fighter)| fighter.look_tick <= tick).map(|(id, _)| id).collect();
    due.par_iter().with_min_len(JOB_FIGHTERS).filter_map(|&id| field.decide(id, tick)).collect()
}

/// Every blow lands before anyone falls, so neither side gains by coming first.
pub(super) fn act(
    In(decisions): In<Vec<Decision>>,
    (mut battle, clock): (ResMut<Battle>, Res<Clock>),
    (mut control, query): (UnitControl, UnitQuery),
    units: Query<(&Unit, &Body)>,
    (mut struck, mut fell): (ResMut<Outbox<Struck>>, ResMut<Outbox<Fell>>),
) {
    let tick = clock.tick();
    let Battle { fighters, companies, contacts, .. } = &mut *battle;
    let mut hit = Vec::new();
    for Decision { unit, steer, blow, contact, ticks_to_next_look } in decisions {
        let Some(fighter) = fighters.get_mut(unit) else { continue };
        let company = &companies[fighter.company as usize];
        if company.ran_at_tick.is_some_and(|then| tick.saturating_sub(then) > FLIGHT_TICKS) {
            fighters.remove(unit);
            control.remove(unit);
            continue;
        }
        fighter.look_tick = tick + ticks_to_next_look;
        match steer {
            Some([direction, facing]) => control.steer(unit, direction, facing),
            None => control.release(unit),
        }
        contacts.extend(contact.map(|(party, point)| (party, Contact { point, tick })));
        if let Some((target, damage)) = blow {
            fighter.ready_tick = tick.saturating_add(reload_ticks(&company.arms));
            fighters.get_mut(target).into_iter().for_each(|other| other.health -= damage);
            struck.write(Struck { unit, target });
            hit.push(target);
        }
    }
    contacts.retain(|_, contact| tick.saturating_sub(contact.tick) <= CONTACT_TICKS);
    for unit in hit {
        let Some(&fighter) = battle.fighters.get(unit).filter(|fighter| fighter.health <= 0.0) else { continue };
        battle.fighters.remove(unit);
        if battle.count_fallen(fighter.company, tick) {
            control.shake_off_pursuers(unit);
        }
        if let Some((&settings, &body)) = query.entity(unit).and_then(|entity| units.get(entity).ok()) {
            fell.write(Fell { unit, group: battle.companies[fighter.company as usize].group.clone(), settings, body });
        }
        control.remove(unit);
    }
}

/// Forgets the fighters that the game has removed, follows those that are in other regiments now, and sees whether anyone has won.
pub(super) fn judge(
    mut battle: ResMut<Battle>,
    clock: Res<Clock>,
    query: UnitQuery,
    units: Query<(&UnitId, &Unit, &Body)>,
) {
    if !clock.tick().is_multiple_of(JUDGING_TICKS) {
        return;
    }
    battle.fighters.retain(|id| query.entity(id).is_some());
    let has_moved = |(id, _)| {
        if battle.is_running(id) {
            return None;
        }
        let (_, company) = battle.fighter(id)?;
        let (_, regiment) = query.regiment(query.entity(id)?)?;
        (company.regiment() != (&regiment.name, regiment.team)).then_some((id, regiment))
    };
    let moved: Vec<_> = battle.fighters.iter().filter_map(has_moved).collect();
    moved.into_iter().for_each(|(id, regiment)| battle.transfer(id, regiment));
    let standing = units.iter().filter(|&(&id, ..)| battle.fighter(id).is_some() && !battle.is_running(id));
    let judged = || {
        battle.goal?.winner(
            clock.tick(),
            |team| battle.losses(team).0,
            standing.map(|(_, unit, body)| (unit.team, body.position())),
        )
    };
    battle.winner = battle.winner.or_else(judged);
}
