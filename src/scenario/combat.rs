//! A scenario's fight: its groups' arms, its goal and its opponent.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::fields::{Table, Value};
use super::reader::{Reader, time};
use crate::battle::{Arm, Arms, Battle, Goal, Opponent};
use crate::files::Result;

pub(super) const ARMS_KEYS: &[&str] = &["health", "damage", "reload", "reach", "arm", "flank", "footing", "morale"];
pub(super) const ARM_NAMES: [(Arm, &str); 3] = [(Arm::Pike, "pike"), (Arm::Shot, "shot"), (Arm::Horse, "horse")];

/// Its ticks count from the scenario's start.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Combat {
    pub arms: BTreeMap<String, Arms>,
    pub goal: Option<Goal>,
    pub opponent: Option<Opponent>,
}

impl Combat {
    pub(super) fn of(world: &World, tick: u32) -> Self {
        let Some(battle) = world.get_resource::<Battle>() else { return default() };
        let goal = battle.goal.map(|goal| Goal { last_tick: goal.last_tick.saturating_sub(tick), ..goal });
        let opponent = world.get_resource::<Opponent>();
        let opponent =
            opponent.map(|&opponent| Opponent { first_tick: opponent.first_tick.saturating_sub(tick), ..opponent });
        Self { arms: battle.arms_of_group.clone(), goal, opponent }
    }

    /// Arms the groups of a world that has the battle's plugin.
    pub(super) fn arm(&self, world: &mut World) {
        if let Some(mut battle) = world.get_resource_mut::<Battle>() {
            battle.arms_of_group.clone_from(&self.arms);
            battle.goal = self.goal;
        }
    }

    /// The team that is left to the player.
    #[cfg(feature = "game")]
    pub fn player(&self) -> Option<u8> {
        Some(self.goal?.foe_of(self.opponent?.team))
    }
}

/// `None` for a group with none of the keys.
pub(super) fn read_arms(table: Table) -> Result<Option<Arms>> {
    let number = |key, range: std::ops::RangeInclusive<f32>| {
        table.optional(key, |value| {
            let number = value.number()?;
            let fault = || value.error(format!("must be from {} to {}", range.start(), range.end()));
            range.contains(&number).then_some(number).ok_or_else(fault)
        })
    };
    let usual = Arms::default();
    let arms = Arms {
        health: number("health", 0.001..=1e9)?,
        damage: number("damage", 0.0..=1e9)?.unwrap_or(usual.damage),
        reload: number("reload", 0.0..=3600.0)?.unwrap_or(usual.reload),
        reach: number("reach", 0.0..=500.0)?.unwrap_or(usual.reach),
        arm: table.optional("arm", |value| value.choice(ARM_NAMES))?,
        flank: number("flank", 0.0..=10.0)?.unwrap_or(usual.flank),
        footing: number("footing", 0.0..=1.0)?.unwrap_or(usual.footing),
        morale: number("morale", 0.0..=1.0)?.unwrap_or(usual.morale),
    };
    Ok(ARMS_KEYS.iter().any(|key| table.get(key).is_some()).then_some(arms))
}

impl Reader<'_> {
    /// Reads `[battle]`.
    pub(super) fn battle(&self, table: Table) -> Result<Combat> {
        table.only(&[&["attacker", "defender", "area", "seconds", "opponent", "truce"]])?;
        let team = |value: Value| Ok(value.whole(1, u8::MAX.into())? as u8);
        let first_tick = table.optional("truce", time)?.unwrap_or(0);
        let opponent = table.optional("opponent", team)?.map(|team| Opponent { team, first_tick });
        if ["attacker", "defender", "area", "seconds"].iter().all(|key| table.get(key).is_none()) {
            return Ok(Combat { opponent, ..default() });
        }
        let area = table.optional("area", |value| self.rect(value))?;
        let goal = Goal {
            attacker: team(table.need("attacker")?)?,
            defender: team(table.need("defender")?)?,
            area: area.map(|rect| [rect.min.as_vec2(), rect.max.as_vec2()]),
            last_tick: time(table.need("seconds")?)?,
        };
        if goal.attacker == goal.defender {
            return Err(table.need("defender")?.error("must not be the attacker"));
        }
        Ok(Combat { goal: Some(goal), opponent, ..default() })
    }
}
