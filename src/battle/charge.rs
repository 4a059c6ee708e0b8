//! The charge. Horse that meets foot at a gallop rides on into it, and needs a new gallop to do so again.

use bevy::prelude::*;

use super::Arm;
use super::decision::{Blow, Decision, LEAST_TICKS};
use super::field::{Field, Seen};
use crate::sim::{Effect, TICKS_PER_SECOND};

/// A rider is at a gallop above this share of its speed, and can charge after so long at one.
const GALLOP_SHARE: f32 = 0.6;
const RUN_UP_TICKS: u32 = 3 * TICKS_PER_SECOND / 2;
/// A charge begins at this gap, before the rider would shy away, and goes on for so many seconds.
const LAUNCH_GAP: f32 = 3.5;
const CHARGE_SECONDS: f32 = 1.5;
/// An enemy is ahead within the angle that has this cosine.
const AHEAD_COSINE: f32 = 0.5;
/// A charging rider strikes this often and so many times as hard. Each blow shakes as the loss of so many men.
const TRAMPLE_TICKS: u32 = TICKS_PER_SECOND / 2;
const TRAMPLE_TIMES: f32 = 2.0;
const TRAMPLE_SHOCK_MEN: f32 = 0.5;
/// Those who are within this gap are thrown aside, at this share of the rider's speed and for so many seconds.
const THROWING_GAP: f32 = 0.6;
const THROW_SHARE: f32 = 0.6;
const THROW_SECONDS: f32 = 0.3;

/// Tells whether the rider is in a charge, and has nothing more to decide.
pub(super) fn ride(field: &Field, me: &Seen, enemy: Option<&Seen>, tick: u32, decision: &mut Decision) -> bool {
    let Some((fighter, _)) = field.battle.fighter(me.id) else { return false };
    let is_at_a_gallop = me.body.velocity().length() > GALLOP_SHARE * me.unit.speed;
    let charge = field.query.effects(me.entity).find_map(|(effect, _)| match effect {
        Effect::Push(velocity) if fighter.gallop_tick.is_some() => velocity.try_normalize(),
        _ => None,
    });
    if let Some(way) = charge {
        // The gallop is spent, but marks this throw as the rider's own.
        decision.gallop_tick = Some(tick);
        decision.look_within(LEAST_TICKS);
        if let Some(enemy) = enemy.filter(|enemy| field.is_at_hand(me, enemy)) {
            trample(field, me, enemy, way, tick >= fighter.ready_tick, decision);
        }
        return true;
    }
    decision.gallop_tick = is_at_a_gallop.then(|| fighter.gallop_tick.unwrap_or(tick));
    let Some(enemy) = enemy.filter(|_| decision.gallop_tick.is_some_and(|then| tick >= then + RUN_UP_TICKS)) else {
        return false;
    };
    let way = me.body.velocity().normalize_or_zero();
    let is_ahead = me.direction_to(enemy.position()).dot(way) > AHEAD_COSINE;
    let launches = is_ahead && me.gap_to(enemy) <= LAUNCH_GAP && !stops(field, me, enemy);
    if launches {
        decision.throws.push((me.id, way * me.unit.speed, CHARGE_SECONDS));
        decision.steer = Some([Vec2::ZERO, way]);
    }
    decision.look_within(LEAST_TICKS);
    launches
}

/// The front of pikes stops a rider, and so does anyone of its own size.
fn stops(field: &Field, me: &Seen, enemy: &Seen) -> bool {
    let is_facing = || field.stance(enemy).quarter_of(me.position()) == 0.0;
    enemy.arms.arm == Some(Arm::Horse)
        || enemy.unit.radius >= me.unit.radius
        || enemy.arms.arm == Some(Arm::Pike) && is_facing()
}

fn trample(field: &Field, me: &Seen, enemy: &Seen, way: Vec2, is_ready: bool, decision: &mut Decision) {
    decision.steer = Some([Vec2::ZERO, way]);
    if stops(field, me, enemy) {
        decision.throws.push((me.id, Vec2::ZERO, 1.0 / TICKS_PER_SECOND as f32));
        return;
    }
    if is_ready {
        let blow = Blow::between(field, me, enemy);
        let damage = TRAMPLE_TIMES * blow.damage;
        decision.blow =
            Some(Blow { damage, shock: blow.shock + TRAMPLE_SHOCK_MEN, reload_ticks: TRAMPLE_TICKS, ..blow });
    }
    let near = field.query.within(me.position(), 2.0 * me.unit.radius + THROWING_GAP);
    for other in near.filter_map(|entity| field.see(field.query.number(entity)?)) {
        let outwards = me.direction_to(other.position());
        let is_enemy = field.query.are_enemies(me.unit.team, other.unit.team);
        if is_enemy && outwards.dot(way) > 0.0 && field.can_strike(me, &other) && !stops(field, me, &other) {
            let aside = way.perp() * way.perp_dot(outwards).signum();
            decision.throws.push((
                other.id,
                (aside + 0.5 * way).normalize() * THROW_SHARE * me.unit.speed,
                THROW_SECONDS,
            ));
        }
    }
}
