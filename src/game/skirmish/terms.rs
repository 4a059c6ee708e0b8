//! The terms of a skirmish, and the battle that they come to.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::levy::spent;
use crate::battle::{Goal, Opponent, Skill};
use crate::engine::{State, ticks_in};
use crate::files::{Result, ensure};
use crate::game::view::players_units::PlayerTeam;
use crate::map::CellRect;
use crate::scenario::{Combat, Scenario};
use crate::sim::{RegimentId, TICKS_PER_SECOND};

/// The player's team and the opponent's.
pub(crate) const SIDES: [u8; 2] = [1, 2];
/// Half the size of the marked ground, in metres.
const HALF_AREA: Vec2 = Vec2::new(15.0, 10.0);
const TRUCE_SECONDS: f64 = 3.0;
const BUDGET_STEP: u32 = 100;

/// What the player has to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Mission {
    Break,
    Take,
    Hold,
}

/// It is there for as long as a skirmish is being set up.
#[derive(Resource, Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Terms {
    /// The points that each side may spend.
    pub budget: u32,
    pub mission: Mission,
    /// The middle of the marked ground. By default it is under the defender's largest regiment.
    pub ground: Option<Vec2>,
    pub minutes: u16,
    pub skill: Skill,
}

impl Default for Terms {
    fn default() -> Self {
        Self { budget: 1000, mission: Mission::Break, ground: None, minutes: 6, skill: Skill::Middle }
    }
}

impl Terms {
    /// Those of a battle that has been set up before, with a budget that its armies are within.
    pub fn of(combat: &Combat, state: &State) -> Self {
        let usual = Self::default();
        let budget =
            SIDES.map(|team| spent(state, team).next_multiple_of(BUDGET_STEP)).into_iter().fold(usual.budget, u32::max);
        let Some(goal) = combat.goal else { return Self { budget, ..usual } };
        let mission = match goal.area {
            None => Mission::Break,
            Some(_) if goal.attacker == SIDES[0] => Mission::Take,
            Some(_) => Mission::Hold,
        };
        let minutes = goal.last_tick.div_ceil(60 * TICKS_PER_SECOND).min(u16::MAX.into()) as u16;
        Self { budget, mission, ground: goal.area.map(|[a, b]| a.midpoint(b)), minutes, skill: combat.skill }
    }

    /// Begins the set-up, on the player's side.
    pub fn begin(self, world: &mut World) {
        world.insert_resource(self);
        world.insert_resource(PlayerTeam(SIDES[0]));
    }

    pub fn goal(&self, state: &State) -> Goal {
        let [player, opponent] = SIDES;
        let [attacker, defender] = if self.mission == Mission::Hold { [opponent, player] } else { [player, opponent] };
        let bounds = state.grid().bounds();
        let defenders = (0..).map(RegimentId).zip(state.regiments()).filter(|(_, regiment)| regiment.team == defender);
        let largest = || defenders.map(|(id, _)| id).max_by_key(|&id| state.members(id).count());
        let middle = self.ground.or_else(|| state.middle_of(largest()?)).unwrap_or(bounds.size().as_vec2() / 2.0);
        let middle = bounds.nearest_point(middle).round();
        let cells = CellRect { min: (middle - HALF_AREA).as_ivec2(), max: (middle + HALF_AREA).as_ivec2() }
            .intersection(bounds);
        let area = (self.mission != Mission::Break).then(|| [cells.min.as_vec2(), cells.max.as_vec2()]);
        Goal { attacker, defender, area, last_tick: ticks_in(60.0 * f64::from(self.minutes.clamp(1, 60))) }
    }

    /// Fails with what the player has yet to do.
    pub fn check(&self, state: &State) -> Result<()> {
        for (team, side) in SIDES.into_iter().zip(["Your", "The enemy's"]) {
            let spent = spent(state, team);
            ensure!(spent > 0, "{side} army has no regiment yet.");
            ensure!(spent <= self.budget, "{side} army is {} points over the budget.", spent - self.budget);
        }
        Ok(())
    }

    /// The battle, as an ordinary scenario.
    pub fn scenario(&self, state: &State) -> Result<Scenario> {
        self.check(state)?;
        let opponent = Opponent { team: SIDES[1], first_tick: ticks_in(TRUCE_SECONDS) };
        let combat = Combat { goal: Some(self.goal(state)), opponent: Some(opponent), skill: self.skill, ..default() };
        let mut scenario = Scenario::battle_of(state, "skirmish", combat);
        scenario.description =
            "Click a banner, then right-click an enemy. Pikes stop horse, horse rides down muskets, \
            and muskets wear down pikes."
                .into();
        Ok(scenario)
    }
}
