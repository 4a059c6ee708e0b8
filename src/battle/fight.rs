//! The systems of a tick of battle.

use bevy::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::company::Hit;
use super::contact::{COUNCIL_TICKS, Contact};
use super::decision::{Blow, Decision};
use super::field::Field;
use super::morale::{JUDGING_TICKS, LOSS_SHOCK_MEN};
use super::state::Battle;
use super::tactics;
use crate::engine::Order;
use crate::sim::{Body, Clock, Outbox, Simulator, Unit, UnitControl, UnitId, UnitQuery};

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

/// An attack does not look for a way round the enemy.
pub(super) fn confront(simulator: Res<Simulator>, mut control: UnitControl) {
    let state = simulator.state();
    let is_attack = |order: &&Order| order.task().plan().is_some_and(|plan| plan.tag == tactics::ATTACK);
    for order in state.orders().filter(is_attack).filter(|order| !order.confronts() && order.members().len() > 1) {
        order.members().iter().find(|&&id| state.record(id).is_some()).into_iter().for_each(|&id| control.confront(id));
    }
}

/// The decisions of those whose turn it is to look round, by number.
pub(super) fn decide(field: Field, clock: Res<Clock>) -> Vec<Decision> {
    let tick = clock.tick();
    let due: Vec<UnitId> =
        field.battle.fighters.iter().filter(|(_, fighter)| fighter.look_tick <= tick).map(|(id, _)| id).collect();
    due.par_iter().with_min_len(JOB_FIGHTERS).filter_map(|&id| tactics::decide(&field, id, tick)).collect()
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
    let mut blows = Vec::new();
    let mut alerted = Vec::new();
    let mut throws = Vec::new();
    for decision in decisions {
        let Some(fighter) = battle.fighters.get_mut(decision.unit) else { continue };
        let company = fighter.company;
        fighter.look_tick = tick + decision.ticks_to_next_look;
        fighter.gallop_tick = decision.gallop_tick;
        if let Some(blow) = decision.blow {
            fighter.ready_tick = tick.saturating_add(blow.reload_ticks);
            struck.write(Struck { unit: decision.unit, target: blow.target });
            blows.push((company, blow));
        }
        match decision.steer {
            Some([direction, facing]) => control.steer(decision.unit, direction, facing),
            None => control.release(decision.unit),
        }
        throws.extend(decision.throws);
        if let Some((party, meeting)) = decision.meeting {
            let first = || {
                alerted.push(company);
                Contact::first(meeting, tick)
            };
            battle.contacts.entry(party).or_insert_with(first).hear(meeting, tick);
        }
    }
    throws.into_iter().for_each(|(unit, velocity, seconds)| control.push(unit, velocity, seconds));
    // A party changes its pace as one, or its ranks would run into each other.
    alerted.into_iter().for_each(|company| battle.fighters.alert(company, tick + 1));
    battle.contacts.retain(|_, contact| !contact.is_over(tick));
    if tick.is_multiple_of(COUNCIL_TICKS) {
        battle.contacts.values_mut().for_each(Contact::hold_council);
    }
    for (company, blow) in blows {
        let Some(group) = land(&mut battle, company, blow, tick) else { continue };
        if let Some((&settings, &body)) = query.entity(blow.target).and_then(|entity| units.get(entity).ok()) {
            fell.write(Fell { unit: blow.target, group, settings, body });
        }
        control.remove_closing_ranks(blow.target);
    }
}

/// Lands a blow of a company's. Returns the group of the target if that has fallen by it.
fn land(battle: &mut Battle, company: u32, blow: Blow, tick: u32) -> Option<String> {
    let Battle { fighters, companies, .. } = battle;
    companies[company as usize].struck_tick = Some(tick);
    let is_shot = companies[company as usize].arms.shoots();
    let target = fighters.get_mut(blow.target)?;
    let other = &mut companies[target.company as usize];
    target.health -= blow.damage;
    other.hit = Some(Hit { tick, from: blow.from, is_shot });
    other.shock += blow.shock;
    if target.health > 0.0 {
        return None;
    }
    fighters.remove(blow.target);
    other.fallen += 1;
    other.shock += LOSS_SHOCK_MEN;
    let group = other.group.clone();
    companies[company as usize].kills += 1;
    Some(group)
}

/// Follows what the game has done to the fighters, and sees whether anyone has won.
pub(super) fn judge(
    mut battle: ResMut<Battle>,
    clock: Res<Clock>,
    query: UnitQuery,
    units: Query<(&UnitId, &Unit, &Body)>,
) {
    if !clock.tick().is_multiple_of(JUDGING_TICKS) {
        return;
    }
    battle.discharge(|id, _| query.entity(id).is_none());
    let fighters = units.iter().filter(|&(&id, ..)| battle.fighter(id).is_some());
    battle.greatest_radius = fighters.map(|(_, unit, _)| unit.radius).fold(0.0, f32::max);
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
