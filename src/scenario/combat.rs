//! A scenario's fight: its groups' arms, its goal and its opponent.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use bevy::prelude::*;

use super::fields::{Table, Value};
use super::reader::{MAX_SECONDS, Reader, time};
use crate::battle::{Arm, Arms, Battle, Goal, Opponent, Skill};
use crate::engine::ticks_in;
use crate::files::Result;
use crate::looks::BuiltInModels;
use crate::map::CellRect;
use crate::sim::{Model, Simulator};

pub(super) const ARMS_KEYS: &[&str] = &["health", "damage", "reload", "reach", "arm", "flank", "footing", "morale"];
pub(super) const ARM_NAMES: [(Arm, &str); 3] = [(Arm::Pike, "pike"), (Arm::Shot, "shot"), (Arm::Horse, "horse")];

pub(crate) const SKILL_NAMES: [(Skill, &str); 3] =
    [(Skill::Easy, "easy"), (Skill::Middle, "middle"), (Skill::Hard, "hard")];

/// The built-in model of an arm.
pub(crate) fn model_of(arm: Arm) -> Model {
    match arm {
        Arm::Pike => Model::Soldier,
        Arm::Shot => Model::Musketeer,
        Arm::Horse => Model::Rider,
    }
}

/// Its ticks count from the scenario's start.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Combat {
    pub arms: BTreeMap<String, Arms>,
    pub goal: Option<Goal>,
    pub opponent: Option<Opponent>,
    pub skill: Skill,
}

impl Combat {
    /// The fight in a world on a map with some cells, as far as a scenario's keys can say it.
    pub(super) fn of(world: &World, tick: u32, bounds: CellRect) -> Self {
        let Some(battle) = world.get_resource::<Battle>() else { return default() };
        let ticks_left = |last: u32| last.saturating_sub(tick).min(ticks_in(MAX_SECONDS));
        let goal = battle.goal.filter(|goal| goal.attacker.min(goal.defender) > 0 && goal.attacker != goal.defender);
        let goal = goal.map(|goal| {
            let cells = goal.area.map(|corners| cells_of_area(corners).intersection(bounds));
            let area = cells.filter(|cells| !cells.is_empty()).map(area_of_cells);
            Goal { area, last_tick: ticks_left(goal.last_tick), ..goal }
        });
        let opponent = world.get_resource::<Opponent>().filter(|opponent| opponent.team > 0);
        let opponent = opponent.map(|&opponent| Opponent { first_tick: ticks_left(opponent.first_tick), ..opponent });
        let groups = Simulator::state_of(world).groups();
        let mut arms = battle.arms_of_group.clone();
        arms.retain(|group, arms| groups.find(group).is_some() && is_in_range(arms));
        Self { arms, goal, opponent, skill: world.get_resource().copied().unwrap_or_default() }
    }

    /// Changes the battle in a world that has the plugin wherever this says otherwise: all of it for a new game, and
    /// what a hand has edited for a saved one.
    pub(super) fn arm(&self, world: &mut World) {
        let state = Simulator::state_of(world);
        let tick = state.tick();
        let held = Self::of(world, tick, state.grid().bounds());
        world.insert_resource(self.skill);
        world.try_resource_scope(|world, mut battle: Mut<Battle>| {
            // Where some fight, the units that a player adds do too.
            if !self.arms.is_empty() && !battle.arms_new_groups() {
                battle
                    .arm_new_groups(Simulator::state_of(world), Arm::ALL.map(|arm| (model_of(arm), arm.usual_arms())));
            }
        });
        let Some(mut battle) = world.get_resource_mut::<Battle>() else { return };
        for group in held.arms.keys().chain(self.arms.keys()).collect::<BTreeSet<_>>() {
            if held.arms.get(group) != self.arms.get(group) {
                battle.rearm(group, self.arms.get(group).copied());
            }
        }
        if held.goal != self.goal {
            battle.goal = self.goal.map(|goal| Goal { last_tick: goal.last_tick.saturating_add(tick), ..goal });
        }
    }

    /// The team that is left to the player.
    #[cfg(feature = "game")]
    pub fn player(&self) -> Option<u8> {
        Some(self.goal?.foe_of(self.opponent?.team))
    }
}

pub(super) fn cells_of_area([a, b]: [Vec2; 2]) -> CellRect {
    CellRect { min: a.min(b).floor().as_ivec2(), max: a.max(b).ceil().as_ivec2() }
}

fn area_of_cells(cells: CellRect) -> [Vec2; 2] {
    [cells.min.as_vec2(), cells.max.as_vec2()]
}

fn range_of(key: &str) -> RangeInclusive<f32> {
    match key {
        "health" => 0.001..=1e9,
        "damage" => 0.0..=1e9,
        "reload" => 0.0..=3600.0,
        "reach" => 0.0..=500.0,
        "flank" => 0.0..=10.0,
        _ => 0.0..=1.0,
    }
}

fn is_in_range(arms: &Arms) -> bool {
    let numbers = [
        ("health", arms.health.unwrap_or(1.0)),
        ("damage", arms.damage),
        ("reload", arms.reload),
        ("reach", arms.reach),
        ("flank", arms.flank),
        ("footing", arms.footing),
        ("morale", arms.morale),
    ];
    numbers.iter().all(|(key, number)| range_of(key).contains(number))
}

/// `None` for a group with none of the keys.
pub(super) fn read_arms(table: Table) -> Result<Option<Arms>> {
    let number = |key| {
        table.optional(key, |value| {
            let number = value.number()?;
            let range = range_of(key);
            let fault = || value.error(format!("must be from {} to {}", range.start(), range.end()));
            range.contains(&number).then_some(number).ok_or_else(fault)
        })
    };
    let usual = Arms::default();
    let arms = Arms {
        health: number("health")?,
        damage: number("damage")?.unwrap_or(usual.damage),
        reload: number("reload")?.unwrap_or(usual.reload),
        reach: number("reach")?.unwrap_or(usual.reach),
        arm: table.optional("arm", |value| value.choice(ARM_NAMES))?,
        flank: number("flank")?.unwrap_or(usual.flank),
        footing: number("footing")?.unwrap_or(usual.footing),
        morale: number("morale")?.unwrap_or(usual.morale),
    };
    Ok(ARMS_KEYS.iter().any(|key| table.get(key).is_some()).then_some(arms))
}

impl Reader<'_> {
    /// Reads `[battle]`.
    pub(super) fn battle(&self, table: Table) -> Result<Combat> {
        table.only(&[&["attacker", "defender", "area", "seconds", "opponent", "truce", "skill"]])?;
        let team = |value: Value| Ok(value.whole(1, u8::MAX.into())? as u8);
        let first_tick = table.optional("truce", time)?.unwrap_or(0);
        let opponent = table.optional("opponent", team)?.map(|team| Opponent { team, first_tick });
        let skill = table.optional("skill", |value| value.choice(SKILL_NAMES))?.unwrap_or_default();
        if ["attacker", "defender", "area", "seconds"].iter().all(|key| table.get(key).is_none()) {
            return Ok(Combat { opponent, skill, ..default() });
        }
        let area = table.optional("area", |value| self.rect(value))?;
        let goal = Goal {
            attacker: team(table.need("attacker")?)?,
            defender: team(table.need("defender")?)?,
            area: area.map(area_of_cells),
            last_tick: time(table.need("seconds")?)?,
        };
        if goal.attacker == goal.defender {
            return Err(table.need("defender")?.error("must not be the attacker"));
        }
        Ok(Combat { goal: Some(goal), opponent, skill, ..default() })
    }
}
