//! What one fighter does when it looks round. Nothing here changes anything, so all decide from the same moment.
//!
//! Those of an attack advance side by side, and each waits while a friend stands in the way. So the ranks keep their
//! frontage, and those behind step into the gaps of the fallen. Only an enemy that is close draws a fighter aside.

use bevy::prelude::*;

use super::contact::{Contact, Meeting};
use super::decision::{Blow, Decision, LEAST_TICKS, STEPPING_TICKS};
use super::field::{Field, Seen};
use super::{Arm, charge};
use crate::sim::{RegimentId, TICKS_PER_SECOND, UnitId};

/// The [tag](crate::sim::Move::tag) of an attack. A move fights those met on its way, and an approach its target.
pub const ATTACK: u32 = 1;

/// An attack meets an enemy at this share of its reach and so much further, and goes on while one is within `SIGHT`.
const CONTACT_SHARE: f32 = 0.5;
const CONTACT_DISTANCE: f32 = 7.0;
const SIGHT: f32 = 20.0;
/// A fighter leaves its file for an enemy that is no further than this beyond its reach.
const LUNGE: f32 = 2.0;
/// A party goes straight ahead while the enemy is within the angle that has this cosine of that.
const AHEAD_COSINE: f32 = 0.8;
/// A fighter closes to this share of its reach. One on foot does so at this share of its speed.
const CLOSE_SHARE: f32 = 0.85;
const STEP_SHARE: f32 = 0.6;
/// A friend is in the way if it is within `LANE_RADII` of the point so many radii ahead, and slower than a share.
const AHEAD_RADII: f32 = 2.6;
const LANE_RADII: f32 = 1.8;
const SLOW_SHARE: f32 = 0.3;
/// An enemy that moves off slower than this is only being jostled.
const JOSTLED_SPEED: f32 = 0.8;
/// Two are taken to close on each other at up to this speed.
const CLOSING_SPEED: f32 = 10.0;

/// `None` if the unit is not in the game.
pub(super) fn decide(field: &Field, id: UnitId, tick: u32) -> Option<Decision> {
    let me = field.see(id)?;
    let mut decision = Decision::none(id);
    if field.battle.is_running(id) {
        decision.steer = Some(flee(field, &me));
    } else if field.battle.winner().is_none() && me.arms.damage > 0.0 {
        fight(field, &me, tick, &mut decision);
    }
    if decision.steer.is_some_and(|[direction, _]| direction != Vec2::ZERO) {
        decision.look_within(STEPPING_TICKS);
    }
    Some(decision)
}

/// Those who may yet rally stop once they are out of danger.
fn flee(field: &Field, me: &Seen) -> [Vec2; 2] {
    let company = field.battle.fighter(me.id).map(|(_, company)| company);
    let threat = field.nearest_enemy(me, SIGHT).map(|enemy| enemy.position());
    let threat = threat.or(company.and_then(|company| company.hit).map(|hit| hit.from));
    let away = threat.map_or(me.body.heading(), |threat| -me.direction_to(threat));
    let is_safe = threat.is_none() && company.is_some_and(|company| company.may_rally);
    [if is_safe { Vec2::ZERO } else { away }, away]
}

fn fight(field: &Field, me: &Seen, tick: u32, decision: &mut Decision) {
    let attacks = field.query.tag(me.entity) == Some(ATTACK);
    let prey = if attacks { field.prey(me) } else { None };
    let order = if attacks && prey.is_none() { field.query.order(me.entity) } else { None };
    let party = order.and_then(|order| Some((order, field.query.order_serial(me.entity)?, me.arms.shoots())));
    let contact = party.and_then(|party| field.battle.contacts.get(&party));
    let quarry = party.and_then(|_| field.query.quarry(me.entity));
    let sight = me.arms.reach + if contact.is_some() { SIGHT } else { CONTACT_DISTANCE };
    let enemy = prey.filter(|prey| field.is_at_hand(me, prey)).or_else(|| choose_enemy(field, me, sight, quarry));
    if attacks && me.arms.arm == Some(Arm::Horse) && charge::ride(field, me, enemy.as_ref(), tick, decision) {
        decision.meeting = party.zip(enemy.and_then(|enemy| meet(field, me, &enemy, contact, quarry)));
        return;
    }
    if let Some(enemy) = &enemy {
        strike(field, me, enemy, tick, decision);
    }
    if let Some(prey) = prey {
        decision.steer = hunt(field, me, &prey);
    } else if let Some(party) = party.filter(|_| contact.is_none_or(Contact::is_kept)) {
        let meeting = enemy.and_then(|enemy| meet(field, me, &enemy, contact, quarry));
        decision.meeting = meeting.map(|meeting| (party, meeting));
        decision.steer = contact.and_then(|contact| advance(field, me, meeting.and(enemy), contact));
    }
}

/// One of the regiment that it was sent against, unless only another is in reach.
fn choose_enemy<'a>(field: &'a Field, me: &Seen, sight: f32, quarry: Option<RegimentId>) -> Option<Seen<'a>> {
    let nearest = field.nearest_enemy(me, sight)?;
    let Some(quarry) = quarry.filter(|&quarry| !field.is_of(&nearest, quarry)) else { return Some(nearest) };
    let is_quarry = |id| field.see(id).is_some_and(|other| field.is_of(&other, quarry));
    let is_in_reach = |other: &Seen| me.gap_to(other) <= me.arms.reach;
    let wanted = field.nearest_enemy_where(me, sight, is_quarry);
    wanted.filter(|wanted| is_in_reach(wanted) || !is_in_reach(&nearest)).or(Some(nearest))
}

/// Strikes if it can, and looks again as soon as it might.
fn strike(field: &Field, me: &Seen, enemy: &Seen, tick: u32, decision: &mut Decision) {
    let Some((fighter, _)) = field.battle.fighter(me.id) else { return };
    let beyond_reach = me.gap_to(enemy) - me.arms.reach;
    if beyond_reach > 0.0 {
        let closing = (me.body.velocity() - enemy.body.velocity()).dot(me.direction_to(enemy.position()));
        if closing > JOSTLED_SPEED / 2.0 {
            decision.look_within(((beyond_reach / CLOSING_SPEED * TICKS_PER_SECOND as f32) as u32).max(LEAST_TICKS));
        }
    } else if tick >= fighter.ready_tick {
        decision.blow = Some(Blow::between(field, me, enemy));
        decision.look_within(me.arms.reload_ticks());
    } else {
        decision.look_within(fighter.ready_tick - tick);
    }
}

/// How it steers for the one enemy that it was sent against. With none, its order takes it there.
fn hunt(field: &Field, me: &Seen, prey: &Seen) -> Option<[Vec2; 2]> {
    let direction = me.direction_to(prey.position());
    let receding = me.receding(prey);
    match () {
        () if me.gap_to(prey) > me.arms.reach + LUNGE => None,
        // Its order stops in range of the prey, which may be short of its reach or behind a hill.
        () if !field.is_at_hand(me, prey) => {
            let has_stopped = me.body.velocity().length() < SLOW_SHARE * me.unit.speed;
            let walks = (has_stopped || me.arms.shoots()) && field.query.is_way_clear(me.entity, prey.position());
            walks.then_some([direction, direction])
        }
        () if receding < JOSTLED_SPEED => Some([Vec2::ZERO, direction]),
        () => me.arms.shoots().then_some([direction * receding / me.unit.speed, direction]),
    }
}

/// `None` if an enemy is no reason for its party to stop.
fn meet(
    field: &Field,
    me: &Seen,
    enemy: &Seen,
    contact: Option<&Contact>,
    quarry: Option<RegimentId>,
) -> Option<Meeting> {
    let gap = me.gap_to(enemy);
    let direction = me.direction_to(enemy.position());
    let march = field.query.goal(me.entity).and_then(|goal| (goal - me.position()).try_normalize());
    let ahead = march.filter(|march| march.dot(direction) > AHEAD_COSINE);
    let is_quarry = quarry.is_some_and(|quarry| field.is_of(enemy, quarry));
    let is_met = match quarry {
        // Others stop a pursuit only by barring its way.
        Some(_) if !is_quarry => ahead.is_some() && gap <= me.arms.reach.min(LUNGE) + LUNGE,
        _ => contact.is_some() || gap <= CONTACT_SHARE * me.arms.reach + CONTACT_DISTANCE,
    };
    let can_fight = || gap <= me.arms.reach || field.query.is_way_clear(me.entity, enemy.position());
    let receding = me.receding(enemy);
    (is_met && !field.battle.is_running(enemy.id) && can_fight()).then_some(Meeting {
        point: enemy.position(),
        way: ahead.unwrap_or(direction),
        beyond_reach: gap - me.arms.reach,
        receding: if receding < JOSTLED_SPEED { 0.0 } else { receding },
        is_quarry,
    })
}

/// How it steers while its party fights. With none, a wall is between and its order takes it round.
fn advance(field: &Field, me: &Seen, enemy: Option<Seen>, contact: &Contact) -> Option<[Vec2; 2]> {
    let point = enemy.map_or(contact.point, |enemy| enemy.position());
    if enemy.is_none() && !field.query.is_way_clear(me.entity, point) {
        return None;
    }
    let direction = me.direction_to(point);
    let closest = CLOSE_SHARE * me.arms.reach;
    let own_share = if me.arms.arm == Some(Arm::Horse) { 1.0 } else { STEP_SHARE };
    let keeping_up = enemy.map_or(contact.receding, |enemy| me.receding(&enemy)) / me.unit.speed;
    let keeping_up = if contact.receding > 0.0 { keeping_up } else { 0.0 };
    let (way, is_there) = match enemy {
        Some(enemy) if me.gap_to(&enemy) <= me.arms.reach + LUNGE => (direction, me.gap_to(&enemy) <= closest),
        _ if !field.query.is_way_clear(me.entity, me.position() + contact.way * LUNGE) => (direction, false),
        // A shooter who sees nobody goes on, up the hill that hides them.
        None => (contact.way, (point - me.position()).dot(contact.way) <= me.unit.radius),
        Some(_) => (contact.way, (point - me.position()).dot(contact.way) <= closest),
    };
    let share = if is_there { keeping_up } else { own_share + keeping_up };
    Some([if share > 0.0 && !is_blocked(field, me, way) { way * share } else { Vec2::ZERO }, way])
}

fn is_blocked(field: &Field, me: &Seen, way: Vec2) -> bool {
    let ahead = me.position() + way * AHEAD_RADII * me.unit.radius;
    let is_slow = |id| field.body(id).is_some_and(|body| body.velocity().dot(way) < SLOW_SHARE * me.unit.speed);
    field.query.nearest_of_teams(ahead, LANE_RADII * me.unit.radius, |team| team == me.unit.team, is_slow).is_some()
}
