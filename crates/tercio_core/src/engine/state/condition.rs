//! What a game's rules have done to a unit for a time, and what that comes to.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Ride, Unit, UnitId};
use crate::error::{Result, ensure};
use crate::math;

/// Nothing has a unit walk faster than this many metres a second, at which it could jump a wall.
pub(crate) const MAX_SPEED: f32 = 24.0;
const MAX_FACTOR: f32 = 10.0;
/// Metres a second.
const MAX_THROW_SPEED: f32 = 200.0;
/// A unit whose speed is multiplied by less than this is frozen.
const LEAST_FACTOR: f32 = 0.01;

/// Something that is done to a unit for a time. It keeps its orders, and its formation does not wait for it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Effect {
    /// It stands, and other units do not push it.
    Freeze,
    /// Its speed is multiplied. Different factors multiply each other, and the same one again only lasts longer.
    ScaleSpeed(f32),
    /// It is thrown at a velocity, frozen or not, until it meets a wall or closed ground. It shoves its friends aside.
    /// If it has had no order, or was told to stand, it stays where it lands.
    Push(Vec2),
}

impl Effect {
    pub(crate) fn check(self) -> Result<()> {
        match self {
            Self::Freeze => {}
            Self::ScaleSpeed(factor) => {
                ensure!((0.0..=MAX_FACTOR).contains(&factor), "`factor` must be from 0 to {MAX_FACTOR}, not {factor}")
            }
            Self::Push(velocity) => {
                ensure!(
                    velocity.length() <= MAX_THROW_SPEED,
                    "`velocity` must be at most {MAX_THROW_SPEED} cells a second"
                )
            }
        }
        Ok(())
    }
}

/// An effect, and the first tick that it no longer holds in.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Spell {
    pub effect: Effect,
    pub end_tick: u32,
}

/// What keeps a unit from walking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Restraint {
    None,
    Frozen,
    Thrown,
    /// It is on a link, and out of the crowd.
    Riding,
}

/// The sum of a unit's effects, as the stages read it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Condition {
    pub speed_factor: f32,
    pub restraint: Restraint,
}

impl Condition {
    pub const NORMAL: Self = Self { speed_factor: 1.0, restraint: Restraint::None };

    #[inline]
    pub fn top_speed(self, unit: &Unit, ground_share: f32) -> f32 {
        math::lesser(unit.speed * ground_share * self.speed_factor, MAX_SPEED)
    }

    #[inline]
    pub fn is_normal(self) -> bool {
        self == Self::NORMAL
    }

    #[inline]
    pub fn is_restrained(self) -> bool {
        self.restraint != Restraint::None
    }
}

/// The few units that are under effects or on links, by number.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Affected {
    pub spells: BTreeMap<UnitId, Vec<Spell>>,
    pub rides: BTreeMap<UnitId, Ride>,
}

impl Affected {
    /// The velocity that a unit is thrown at.
    pub fn throw_of(&self, id: UnitId) -> Option<Vec2> {
        self.effects_on(id).find_map(|effect| if let Effect::Push(velocity) = effect { Some(velocity) } else { None })
    }

    pub fn effects_on(&self, id: UnitId) -> impl Iterator<Item = Effect> {
        self.spells.get(&id).into_iter().flatten().map(|spell| spell.effect)
    }

    pub fn condition_of(&self, id: UnitId) -> Condition {
        let factor_of = |effect| match effect {
            Effect::Freeze => 0.0,
            Effect::ScaleSpeed(factor) => factor,
            Effect::Push(_) => 1.0,
        };
        let factor = self.effects_on(id).fold(1.0, |product, effect| (product * factor_of(effect)).min(f32::MAX));
        let restraint = match () {
            () if self.rides.contains_key(&id) => Restraint::Riding,
            () if self.throw_of(id).is_some() => Restraint::Thrown,
            () if factor < LEAST_FACTOR => Restraint::Frozen,
            () => return Condition { speed_factor: factor.min(MAX_FACTOR), restraint: Restraint::None },
        };
        Condition { restraint, ..Condition::NORMAL }
    }
}
