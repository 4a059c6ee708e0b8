//! What one fighter does when it looks round. Nothing here changes anything, so all decide from the same moment.
//!
//! Ranks hold by one rule: a fighter steps towards the nearest enemy unless a friend stands in the way. So those
//! behind wait, step into the gaps of the fallen, and a wing with nobody before it laps round.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::Arms;
use super::blows::{Stance, damage};
use super::state::{Battle, Party};
use crate::formation::Shape;
use crate::sim::{Battlefield, Body, TICKS_PER_SECOND, Unit, UnitId, UnitQuery};

/// The [tag](crate::sim::Move::tag) of an attack. A move fights those met on its way, and an approach its target.
pub const ATTACK: u32 = 1;

/// An attack meets an enemy at this share of its reach and so much further, and goes on while one is within `SIGHT`.
const CONTACT_SHARE: f32 = 0.5;
const CONTACT_DISTANCE: f32 = 4.0;
const SIGHT: f32 = 20.0;
/// A fighter closes to this share of its reach, at this share of its speed.
const CLOSE_SHARE: f32 = 0.85;
const STEP_SHARE: f32 = 0.6;
/// A friend is in the way if it is within `LANE_RADII` of the point so many radii ahead, and slower than a share.
const AHEAD_RADII: f32 = 2.6;
const LANE_RADII: f32 = 1.8;
const SLOW_SHARE: f32 = 0.3;
/// The ticks between looks: for one who stands, for one who steps, and the fewest.
const STANDING_TICKS: u32 = TICKS_PER_SECOND / 2;
const STEPPING_TICKS: u32 = TICKS_PER_SECOND / 4;
const LEAST_TICKS: u32 = 2;
/// Two are taken to close on each other at up to this speed.
const CLOSING_SPEED: f32 = 10.0;
/// So many hidden enemies are tried, before a fighter takes it that it sees none.
const MAX_HIDDEN: u32 = 12;

#[derive(Debug, Clone, Copy)]
pub(super) struct Decision {
    pub unit: UnitId,
    /// Its direction and facing. With none it follows its order.
    pub steer: Option<[Vec2; 2]>,
    pub blow: Option<(UnitId, f32)>,
    /// Where its party is in touch with an enemy.
    pub contact: Option<(Party, Vec2)>,
    pub ticks_to_next_look: u32,
}

#[derive(Clone, Copy)]
struct Seen<'a> {
    id: UnitId,
    entity: Entity,
    unit: &'a Unit,
    body: &'a Body,
    arms: &'a Arms,
}

impl Seen<'_> {
    fn gap_to(&self, other: &Self) -> f32 {
        self.body.position().distance(other.body.position()) - self.unit.radius - other.unit.radius
    }

    fn direction_to(&self, point: Vec2) -> Vec2 {
        (point - self.body.position()).normalize_or(self.body.heading())
    }
}

#[derive(SystemParam)]
pub(super) struct Field<'w, 's> {
    pub battle: Res<'w, Battle>,
    query: UnitQuery<'w, 's>,
    battlefield: Res<'w, Battlefield>,
    units: Query<'w, 's, (&'static UnitId, &'static Unit, &'static Body)>,
}

impl Field<'_, '_> {
    /// `None` if the unit is not in the game.
    pub fn decide(&self, id: UnitId, tick: u32) -> Option<Decision> {
        let me = self.see(id)?;
        let mut decision =
            Decision { unit: id, steer: None, blow: None, contact: None, ticks_to_next_look: STANDING_TICKS };
        if self.battle.is_running(id) {
            let enemy = self.nearest_enemy(&me, SIGHT + me.arms.reach);
            let away = enemy.map_or(me.body.heading(), |enemy| -me.direction_to(enemy.body.position()));
            return Some(Decision { steer: Some([away; 2]), ..decision });
        }
        let attacks = self.query.tag(me.entity) == Some(ATTACK) && me.arms.damage > 0.0;
        let quarry = attacks.then(|| self.quarry(&me)).flatten();
        let order = if attacks && quarry.is_none() { self.query.order(me.entity) } else { None };
        let party = order.and_then(|order| Some((order, self.query.order_serial(me.entity)?, me.arms.shoots())));
        let contact = party.and_then(|party| self.battle.contacts.get(&party));
        let sight = me.arms.reach + if contact.is_some() { SIGHT } else { CONTACT_DISTANCE };
        let is_at_hand = |enemy: &Seen| me.gap_to(enemy) <= me.arms.reach && self.sees(&me, enemy);
        let quarry = quarry.filter(is_at_hand);
        let enemy = quarry.or_else(|| self.nearest_enemy(&me, sight));
        if let Some(enemy) = enemy {
            self.strike(&me, &enemy, tick, &mut decision);
            let is_met = contact.is_some() || me.gap_to(&enemy) <= CONTACT_SHARE * me.arms.reach + CONTACT_DISTANCE;
            let can_fight = || is_at_hand(&enemy) || self.query.is_way_clear(me.entity, enemy.body.position());
            decision.contact = party.filter(|_| is_met && can_fight()).map(|party| (party, enemy.body.position()));
        }
        let beyond_reach = |enemy: Seen| me.gap_to(&enemy) - CLOSE_SHARE * me.arms.reach;
        decision.steer = match (decision.contact, contact) {
            _ if quarry.is_some() => quarry.map(|quarry| [Vec2::ZERO, me.direction_to(quarry.body.position())]),
            (Some((_, point)), _) => Some(self.step(&me, point, enemy.map_or(0.0, beyond_reach) > 0.0)),
            (None, Some(contact)) if self.query.is_way_clear(me.entity, contact.point) => {
                Some(self.step(&me, contact.point, true))
            }
            _ => None,
        };
        if decision.steer.is_some_and(|[direction, _]| direction != Vec2::ZERO) {
            decision.ticks_to_next_look = decision.ticks_to_next_look.min(STEPPING_TICKS);
        }
        Some(decision)
    }

    fn see(&self, id: UnitId) -> Option<Seen<'_>> {
        let entity = self.query.entity(id)?;
        let (_, unit, body) = self.units.get(entity).ok()?;
        Some(Seen { id, entity, unit, body, arms: self.battle.arms(id)? })
    }

    fn sees(&self, me: &Seen, other: &Seen) -> bool {
        self.query.can_see(me.body.position(), other.body.position())
    }

    /// The enemy that it has been told to fight.
    fn quarry(&self, me: &Seen) -> Option<Seen<'_>> {
        let (&id, ..) = self.units.get(self.query.target(me.entity)?).ok()?;
        self.see(id)
            .filter(|other| self.query.are_enemies(me.unit.team, other.unit.team) && other.arms.health.is_some())
    }

    /// The nearest that it sees and can hurt, within a gap.
    fn nearest_enemy(&self, me: &Seen, gap: f32) -> Option<Seen<'_>> {
        let radius = gap + me.unit.radius + self.battle.greatest_radius;
        let is_enemy = |team: u8| self.query.are_enemies(me.unit.team, team);
        let is_mortal = |id: UnitId| self.battle.health(id).is_some();
        let nearest = self.see(self.query.nearest_of_teams(me.body.position(), radius, is_enemy, is_mortal)?)?;
        if self.sees(me, &nearest) {
            return Some(nearest);
        }
        let mut tries = 0..MAX_HIDDEN;
        let is_seen =
            |id| tries.next().is_some() && is_mortal(id) && self.see(id).is_some_and(|other| self.sees(me, &other));
        self.see(self.query.nearest_of_teams(me.body.position(), radius, is_enemy, is_seen)?)
    }

    /// Strikes if it can, and looks again as soon as it might.
    fn strike(&self, me: &Seen, enemy: &Seen, tick: u32, decision: &mut Decision) {
        if me.arms.damage <= 0.0 {
            return;
        }
        let Some((fighter, _)) = self.battle.fighter(me.id) else { return };
        let beyond_reach = me.gap_to(enemy) - me.arms.reach;
        let ticks = if beyond_reach > 0.0 {
            let soonest = (beyond_reach / CLOSING_SPEED * TICKS_PER_SECOND as f32) as u32;
            let closing = (me.body.velocity() - enemy.body.velocity()).dot(me.direction_to(enemy.body.position()));
            if closing > SLOW_SHARE * STEP_SHARE * me.unit.speed { soonest.max(LEAST_TICKS) } else { STANDING_TICKS }
        } else if tick >= fighter.ready_tick {
            decision.blow = Some((enemy.id, damage(&self.stance(me), &self.stance(enemy))));
            reload_ticks(me.arms)
        } else {
            fighter.ready_tick - tick
        };
        decision.ticks_to_next_look = ticks.min(STANDING_TICKS);
    }

    fn stance<'a>(&self, seen: &Seen<'a>) -> Stance<'a> {
        let position = seen.body.position();
        let front = match self.query.formation(seen.entity) {
            Some((formation, ..)) if *formation == Shape::Tercio.into() => None,
            Some((.., facing)) => Some(facing),
            None => Some(seen.body.heading()),
        };
        let frame = self.battlefield.frame();
        let terrain = self.battlefield.terrain();
        let on_map = frame.point_to_map(position);
        let going = terrain.class(seen.unit.class).share_on(terrain.kind_at(on_map.as_ivec2()));
        Stance { arms: seen.arms, position, front, height: terrain.surface_at(on_map) * frame.cell_size(), going }
    }

    /// Towards a point, if it wants to and no friend stands in the way.
    fn step(&self, me: &Seen, point: Vec2, wants_to: bool) -> [Vec2; 2] {
        let direction = me.direction_to(point);
        let ahead = me.body.position() + direction * AHEAD_RADII * me.unit.radius;
        let is_slow = |id: UnitId| {
            let body = self.query.entity(id).and_then(|entity| self.units.get(entity).ok());
            body.is_some_and(|(.., body)| body.velocity().dot(direction) < SLOW_SHARE * me.unit.speed)
        };
        let in_the_way =
            || self.query.nearest_of_teams(ahead, LANE_RADII * me.unit.radius, |team| team == me.unit.team, is_slow);
        [if wants_to && in_the_way().is_none() { direction * STEP_SHARE } else { Vec2::ZERO }, direction]
    }
}

pub(super) fn reload_ticks(arms: &Arms) -> u32 {
    ((arms.reload * TICKS_PER_SECOND as f32).round() as u32).max(1)
}
