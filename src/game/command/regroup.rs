//! Merging regiments and splitting them.

use bevy::prelude::*;

use super::commander::Commander;
use crate::engine::{Party, State};
use crate::sim::{Aim, Command, UnitId};

/// Some units join their largest regiment, and form up as that does.
pub(super) fn merge(commander: &mut Commander, units: Vec<UnitId>) {
    let state = commander.units.state();
    let [largest, _, ..] = &state.parties_by_regiment(&units)[..] else {
        return commander.notices.post("Select two regiments or more to merge them.");
    };
    let regiment = state.regiment(largest.regiments[0]).name.clone();
    commander.send(Command::Enrol { units: units.clone().into(), regiment });
    commander.send(Command::Drill { units: units.clone().into(), drill: largest.drill.clone() });
    commander.deploy(units, Aim::Here.into(), false);
}

/// The selected part of a regiment becomes a new one. A whole regiment is cut into its left and right halves.
pub(super) fn split(commander: &mut Commander, selected: &[UnitId]) {
    let state = commander.units.state();
    let mut names: Vec<String> = state.regiments().iter().map(|regiment| regiment.name.clone()).collect();
    let mut commands = Vec::new();
    let mut moved: Vec<UnitId> = Vec::new();
    for Party { regiments, mut units, mut drill, facing, .. } in state.parties_by_regiment(selected) {
        let members: Vec<UnitId> = state.members(regiments[0]).map(|unit| unit.id).collect();
        if members.len() < 2 {
            continue;
        }
        if units.len() == members.len() {
            keep_right_half(state, &mut units, facing);
            drill.width = drill.width.map(|width| width.div_ceil(2));
        }
        let regiment = unused_name(&state.regiment(regiments[0]).name, &names);
        names.push(regiment.clone());
        commands.push(Command::Enrol { units: units.into(), regiment });
        commands.push(Command::Drill { units: members.clone().into(), drill });
        moved.extend(members);
    }
    if moved.is_empty() {
        return commander.notices.post("Select a regiment, or a part of one, to split it.");
    }
    commands.into_iter().for_each(|command| commander.send(command));
    commander.deploy(moved, Aim::Here.into(), false);
}

fn keep_right_half(state: &State, units: &mut Vec<UnitId>, facing: Vec2) {
    let across = |id: &UnitId| state.unit(*id).map_or(0.0, |unit| unit.body.position().dot(facing.perp()));
    units.sort_by(|a, b| across(b).total_cmp(&across(a)));
    units.truncate(units.len() / 2);
}

/// A parent's name with another number after it.
fn unused_name(parent: &str, taken: &[String]) -> String {
    let stem = parent.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end();
    (2..).map(|number| format!("{stem} {number}")).find(|name| !taken.contains(name)).unwrap_or_default()
}
