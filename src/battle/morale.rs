//! Regiments are shaken, recover, run and rally.

use bevy::prelude::*;

use super::company::{Company, Report};
use super::state::Battle;
use super::tactics::ATTACK;
use crate::sim::{Body, Clock, Simulator, TICKS_PER_SECOND, UnitControl, UnitId, UnitQuery};

/// Each loss shakes a regiment as the loss of so many more would.
pub(super) const LOSS_SHOCK_MEN: f32 = 0.5;
pub(super) const JUDGING_TICKS: u32 = TICKS_PER_SECOND / 2;
/// A blow is recent for this long.
const RECENT_TICKS: u32 = 7 * TICKS_PER_SECOND / 2;
/// Shock wears off by this share of a regiment's men in a second: under blows, and in peace.
const RECOVERY_SHARES: [f32; 2] = [0.008, 0.025];
/// A flight shakes the friends within this distance as the loss of this share of their men would.
const NEIGHBOUR_DISTANCE: f32 = 45.0;
const FLIGHT_SHOCK_SHARE: f32 = 0.12;
/// A regiment rallies in peace, with this share of its nerve back, and no sooner than this after it ran.
const RALLY_NERVE: f32 = 0.2;
const RALLY_TICKS: u32 = 8 * TICKS_PER_SECOND;
/// Those who run have left the field after this long: if they have lost too many to rally, and in any case.
const FLIGHT_TICKS: [u32; 2] = [12 * TICKS_PER_SECOND, 45 * TICKS_PER_SECOND];

/// Any one fighter of a company, and the middle of them all.
type Whereabouts = Option<(UnitId, Vec2)>;

pub(super) fn weigh(
    (mut battle, clock): (ResMut<Battle>, Res<Clock>),
    (mut control, query): (UnitControl, UnitQuery),
    bodies: Query<&Body>,
    simulator: Res<Simulator>,
) {
    let tick = clock.tick();
    if !tick.is_multiple_of(JUDGING_TICKS) {
        return;
    }
    battle.companies.iter_mut().for_each(|company| recover(company, tick));
    let position = |id| Some(bodies.get(query.entity(id)?).ok()?.position());
    for regiment in battle.regiments() {
        let (firm, running): (Vec<usize>, Vec<usize>) =
            regiment.into_iter().partition(|&index| battle.companies[index].ran_at_tick.is_none());
        if breaks(&battle, &firm) {
            firm.iter().for_each(|&index| battle.companies[index].ran_at_tick = Some(tick));
            let all = whereabouts(&battle, position);
            if let Some((ensign, middle)) = firm.iter().find_map(|&index| all[index]) {
                control.shake_off_pursuers(ensign);
                let team = battle.companies[firm[0]].team;
                shake_neighbours(&mut battle, &all, team, middle);
            }
            judge_flight(&mut battle, &firm);
        } else if judge_flight(&mut battle, &running) && is_calm(&battle, &running, tick) {
            running.iter().for_each(|&index| battle.companies[index].ran_at_tick = None);
            let all = whereabouts(&battle, position);
            let ensign = running.iter().find_map(|&index| all[index]).map(|(ensign, _)| ensign);
            if let Some(ensign) = ensign.filter(|&ensign| !is_on_the_march(&simulator, ensign)) {
                let heading = query.entity(ensign).and_then(|entity| bodies.get(entity).ok()).map(Body::heading);
                control.regroup(ensign, -heading.unwrap_or_default());
            }
        }
    }
    let has_left = |company: &Company| {
        company.ran_at_tick.is_some_and(|then| tick.saturating_sub(then) > FLIGHT_TICKS[usize::from(company.may_rally)])
    };
    if battle.companies.iter().any(|company| has_left(company) && company.heads() > 0) {
        let leavers = battle.discharge(|_, company| has_left(company));
        leavers.into_iter().for_each(|id| control.remove(id));
    }
}

/// Those who rally go on with such an order. An attack would only lead them back into what they ran from.
fn is_on_the_march(simulator: &Simulator, unit: UnitId) -> bool {
    let state = simulator.state();
    let order = state.unit(unit).map(|unit| state.order_of(unit));
    order.is_some_and(|order| order.is_travelling() && order.task().tag() != ATTACK)
}

fn recover(company: &mut Company, tick: u32) {
    company.hit.take_if(|hit| tick.saturating_sub(hit.tick) > RECENT_TICKS);
    company.struck_tick.take_if(|then| tick.saturating_sub(*then) > RECENT_TICKS);
    let share = RECOVERY_SHARES[usize::from(company.hit.is_none())] * JUDGING_TICKS as f32 / TICKS_PER_SECOND as f32;
    company.shock = (company.shock - share * company.raised as f32).max(0.0);
}

fn breaks(battle: &Battle, firm: &[usize]) -> bool {
    let companies: Vec<&Company> = firm.iter().map(|&index| &battle.companies[index]).collect();
    battle.winner.is_none() && !firm.is_empty() && Report::of(&companies).nerve == 0.0
}

/// Notes whether the running companies of a regiment could rally once their shock has worn off, and tells that.
fn judge_flight(battle: &mut Battle, running: &[usize]) -> bool {
    let may_rally = battle.winner.is_none() && has_nerve(battle, running, |company| company.fallen as f32);
    running.iter().for_each(|&index| battle.companies[index].may_rally = may_rally);
    may_rally
}

fn is_calm(battle: &Battle, running: &[usize], tick: u32) -> bool {
    let is_rested = |&index: &usize| {
        let company = &battle.companies[index];
        company.hit.is_none() && company.ran_at_tick.is_some_and(|then| tick >= then + RALLY_TICKS)
    };
    running.iter().all(is_rested) && has_nerve(battle, running, |company| company.fallen as f32 + company.shock)
}

fn has_nerve(battle: &Battle, companies: &[usize], strain: impl Fn(&Company) -> f32) -> bool {
    let all = || companies.iter().map(|&index| &battle.companies[index]);
    let bearable: f32 = all().map(Company::bearable).sum();
    all().any(|company| company.heads() > 0) && all().map(strain).sum::<f32>() <= (1.0 - RALLY_NERVE) * bearable
}

/// By company.
fn whereabouts(battle: &Battle, position: impl Fn(UnitId) -> Option<Vec2>) -> Vec<Whereabouts> {
    let mut all = vec![None; battle.companies.len()];
    let mut heads = vec![0.0; all.len()];
    for (id, fighter) in battle.fighters.iter() {
        let index = fighter.company as usize;
        let Some((own, position)) = all.get_mut(index).zip(position(id)) else { continue };
        let (_, middle) = own.get_or_insert((id, position));
        heads[index] += 1.0;
        *middle += (position - *middle) / heads[index];
    }
    all
}

fn shake_neighbours(battle: &mut Battle, all: &[Whereabouts], team: u8, flight: Vec2) {
    for (company, whereabouts) in battle.companies.iter_mut().zip(all) {
        let is_near = whereabouts.is_some_and(|(_, middle)| middle.distance(flight) < NEIGHBOUR_DISTANCE);
        if is_near && company.team == team && company.ran_at_tick.is_none() {
            company.shock += FLIGHT_SHOCK_SHARE * company.raised as f32;
        }
    }
}
