//! Scenarios made of a map, and of the regiments that a player has set up on one.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{Combat, Scenario, Start, model_of};
use crate::battle::Arm;
use crate::engine::saves::Description;
use crate::engine::{State, UnitView};
use crate::math::{centroid, direction_to_bearing};
use crate::sim::{Command, Drill, Group, Move, Task, Units};

impl Scenario {
    /// The map of a game as it is now, with its gates and links, and nobody on it.
    pub(crate) fn map_of(state: &State, name: &str) -> Self {
        let Description { walls, terrain, links, .. } = Description::of(state);
        let gates = state.walls().gates();
        let obstacle = |(&id, cells): (_, &Vec<_>)| {
            (0, Command::obstacle(id, cells.clone(), gates.get(&id).cloned().unwrap_or_default()))
        };
        Self {
            terrain,
            links,
            events: state.walls().obstacles().iter().map(obstacle).collect(),
            ..Self::on((*walls).clone(), name)
        }
    }

    /// Only its map.
    pub(crate) fn emptied(self, name: &str) -> Self {
        Self { terrain: self.terrain, links: self.links, ..Self::on(self.grid, name) }
    }

    /// Only its map, and its armies as they stand at the start, with no arms.
    pub(crate) fn disarmed(mut self) -> Self {
        self.events.retain(|&(tick, _)| tick == 0);
        Self { combat: Combat::default(), description: String::new(), is_replay: false, window: default(), ..self }
    }

    /// A battle between the regiments of a game, from where they stand. Those whose models have no arm stay out of it.
    pub(crate) fn battle_of(state: &State, name: &str, mut combat: Combat) -> Self {
        let mut scenario = Self::map_of(state, name);
        let mut companies = BTreeMap::<(u32, usize), Vec<UnitView>>::new();
        for unit in state.units() {
            let model = state.groups().at(unit.group).model;
            let Some(arm) = Arm::ALL.iter().position(|&arm| Some(model_of(arm)) == model) else { continue };
            companies.entry((state.regiment_of(unit).0, arm)).or_default().push(unit);
        }
        let companies: Vec<_> = companies.into_iter().collect();
        for regiment in companies.chunk_by(|a, b| a.0.0 == b.0.0) {
            let ensign = regiment[0].1[0];
            let known = state.regiment(state.regiment_of(ensign));
            let mut names = Vec::new();
            for ((_, arm), members) in regiment {
                let is_free = |name: &String| !combat.arms.contains_key(name);
                let mut numbered =
                    std::iter::once(known.name.clone()).chain((2..).map(|number| format!("{} ({number})", known.name)));
                let mut group = Group::new(numbered.find(is_free).unwrap_or_default(), *members[0].settings);
                group.model = Some(model_of(Arm::ALL[*arm]));
                combat.arms.insert(group.name.clone(), Arm::ALL[*arm].usual_arms());
                names.push(group.name.clone());
                scenario
                    .groups
                    .push((group, Start::Exactly(members.iter().map(|unit| unit.body.position()).collect())));
            }
            let middle = centroid(regiment.iter().flat_map(|(_, members)| members).map(|unit| unit.body.position()));
            let heads = regiment.iter().map(|(_, members)| members.len()).sum();
            let units = || Units::Groups(names.clone());
            let merge = (names.len() > 1).then(|| Command::Enrol { units: units(), regiment: names[0].clone() });
            let drill = known.drill.clone().map(|drill| Command::Drill { units: units(), drill });
            let stand = Command::order(units(), standing_plan(state, ensign, heads, middle));
            scenario.events.extend(merge.into_iter().chain(drill).chain([stand]).map(|command| (0, command)));
        }
        scenario.ticks = combat.goal.map_or(scenario.ticks, |goal| goal.last_tick + crate::sim::TICKS_PER_SECOND);
        Self { combat, ..scenario }
    }
}

/// The move that keeps a regiment as it stands.
fn standing_plan(state: &State, ensign: UnitView, heads: usize, middle: Vec2) -> Move {
    let order = state.order_of(ensign);
    let facing = direction_to_bearing(order.facing().unwrap_or(ensign.body.heading()));
    match order.task() {
        task @ Task::Move(plan) if order.members().len() == heads && task.point_count().is_none() => {
            let mut plan = plan.clone().facing(facing).tagged(0);
            plan.quarry = None;
            plan
        }
        _ => Drill::default().plan(middle, 0.0).facing(facing),
    }
}
