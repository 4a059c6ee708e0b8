//! What a fighter can see of the field.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::Arms;
use super::blows::Stance;
use super::state::Battle;
use crate::formation::Shape;
use crate::sim::{Battlefield, Body, RegimentId, Unit, UnitId, UnitQuery};

/// So many hidden enemies are tried, before a fighter takes it that it sees none.
const MAX_HIDDEN: u32 = 12;
/// An enemy whose radius is within this of the greatest can hardly hide a larger one that is nearer by its edge.
const LIKE_RADIUS: f32 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct Seen<'a> {
    pub id: UnitId,
    pub entity: Entity,
    pub unit: &'a Unit,
    pub body: &'a Body,
    pub arms: &'a Arms,
}

impl Seen<'_> {
    pub fn position(&self) -> Vec2 {
        self.body.position()
    }

    pub fn gap_to(&self, other: &Self) -> f32 {
        self.position().distance(other.position()) - self.unit.radius - other.unit.radius
    }

    pub fn direction_to(&self, point: Vec2) -> Vec2 {
        (point - self.position()).normalize_or(self.body.heading())
    }

    /// The speed at which another moves away from it.
    pub fn receding(&self, other: &Self) -> f32 {
        other.body.velocity().dot(self.direction_to(other.position())).max(0.0)
    }
}

#[derive(SystemParam)]
pub(super) struct Field<'w, 's> {
    pub battle: Res<'w, Battle>,
    pub query: UnitQuery<'w, 's>,
    battlefield: Res<'w, Battlefield>,
    units: Query<'w, 's, (&'static UnitId, &'static Unit, &'static Body)>,
}

impl Field<'_, '_> {
    /// `None` unless it is a fighter in the game.
    pub fn see(&self, id: UnitId) -> Option<Seen<'_>> {
        let entity = self.query.entity(id)?;
        let (_, unit, body) = self.units.get(entity).ok()?;
        Some(Seen { id, entity, unit, body, arms: self.battle.arms(id)? })
    }

    pub fn body(&self, id: UnitId) -> Option<&Body> {
        Some(self.units.get(self.query.entity(id)?).ok()?.2)
    }

    fn flies(&self, seen: &Seen) -> bool {
        self.battlefield.terrain().class(seen.unit.class).flies
    }

    /// From the ground only shot reaches a flyer, and nothing hides one.
    pub fn can_strike(&self, me: &Seen, other: &Seen) -> bool {
        if self.flies(other) {
            me.arms.shoots() || self.flies(me)
        } else {
            self.query.can_see(me.position(), other.position())
        }
    }

    pub fn is_at_hand(&self, me: &Seen, other: &Seen) -> bool {
        me.gap_to(other) <= me.arms.reach && self.can_strike(me, other)
    }

    pub fn is_of(&self, seen: &Seen, regiment: RegimentId) -> bool {
        self.query.regiment(seen.entity).is_some_and(|(own, _)| own == regiment)
    }

    /// The one enemy that it has been told to fight.
    pub fn prey(&self, me: &Seen) -> Option<Seen<'_>> {
        let (&id, ..) = self.units.get(self.query.target(me.entity)?).ok()?;
        let prey = self.see(id)?;
        (self.query.are_enemies(me.unit.team, prey.unit.team) && prey.arms.health.is_some()).then_some(prey)
    }

    /// The nearest that it could strike, within a gap.
    pub fn nearest_enemy(&self, me: &Seen, gap: f32) -> Option<Seen<'_>> {
        let nearest = self.nearest_enemy_where(me, gap, |_| true)?;
        if me.gap_to(&nearest) <= me.arms.reach || nearest.unit.radius + LIKE_RADIUS > self.battle.greatest_radius {
            return Some(nearest);
        }
        let is_in_reach = |id| self.see(id).is_some_and(|other| me.gap_to(&other) <= me.arms.reach);
        self.nearest_enemy_where(me, me.arms.reach, is_in_reach).or(Some(nearest))
    }

    pub fn nearest_enemy_where(&self, me: &Seen, gap: f32, accept: impl Fn(UnitId) -> bool) -> Option<Seen<'_>> {
        let radius = gap + me.unit.radius + self.battle.greatest_radius;
        let is_enemy = |team: u8| self.query.are_enemies(me.unit.team, team);
        let is_fair_game = |id: UnitId| self.battle.health(id).is_some() && accept(id);
        let nearest = self.see(self.query.nearest_of_teams(me.position(), radius, is_enemy, is_fair_game)?)?;
        if self.can_strike(me, &nearest) {
            return Some(nearest);
        }
        let mut tries = 0..MAX_HIDDEN;
        let is_open = |id| {
            let other = if is_fair_game(id) { self.see(id) } else { None };
            // A flock overhead must not use up the tries.
            other.is_some_and(|other| (self.flies(&other) || tries.next().is_some()) && self.can_strike(me, &other))
        };
        self.see(self.query.nearest_of_teams(me.position(), radius, is_enemy, is_open)?)
    }

    pub fn stance<'a>(&self, seen: &Seen<'a>) -> Stance<'a> {
        let position = seen.position();
        let front = match self.query.formation(seen.entity) {
            _ if self.battle.is_running(seen.id) => Some(seen.body.heading()),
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
}
