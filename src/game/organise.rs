//! Merging regiments and splitting them.

use bevy::prelude::*;

use super::array;
use super::banners::{Banners, draw_banners};
use super::commander::Commander;
use super::input::{Action, Press};
use super::party::{self, Party};
use super::regiments::Regiment;
use super::{GameSystems, add_once};
use crate::sim::UnitId;

/// Puts a banner over each regiment, and merges and splits regiments. Each starts as the units of one group and team.
#[derive(Debug, Default)]
pub struct RegimentsPlugin;

impl Plugin for RegimentsPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, super::input::InputPlugin);
        add_once(app, super::commander::CommanderPlugin);
        add_once(app, super::draw::DrawPlugin);
        app.init_resource::<Banners>().add_systems(Update, draw_banners.in_set(GameSystems::Draw));
        app.add_observer(|press: On<Press>, mut commander: Commander| match press.action {
            Action::Merge => merge(&mut commander),
            Action::Split => split(&mut commander),
            _ => {}
        });
    }
}

/// The selection joins its largest regiment, and forms up as that does.
fn merge(commander: &mut Commander) {
    let units = commander.selected();
    let parties = party::by_regiment(commander.units.state(), &commander.regiments, &units);
    let [Party { regiments, entry, .. }, _, ..] = &parties[..] else {
        return commander.notices.post("Select two regiments or more to merge them.");
    };
    for (&unit, &largest) in units.iter().zip(regiments.iter().cycle()) {
        commander.regiments.transfer(unit, largest);
    }
    let merged = Party::new(commander.units.state(), &commander.regiments, units, entry.clone());
    commander.post(array::reform(merged.into_iter().collect(), |party| party.centre, Vec2::NEG_Y), false);
}

/// The selected part of a regiment becomes a new one. A whole regiment is cut into its left and right halves.
fn split(commander: &mut Commander) {
    let parties = party::by_regiment(commander.units.state(), &commander.regiments, &commander.selected());
    let mut moved: Vec<UnitId> = Vec::new();
    for Party { regiments, mut units, mut entry, facing, .. } in parties {
        let Some(&id) = regiments.first() else { continue };
        let state = commander.units.state();
        let members: Vec<UnitId> = commander.regiments.members(id, state).collect();
        if members.len() < 2 {
            continue;
        }
        if units.len() == members.len() {
            let across = |id: &UnitId| state.units.get(*id).map_or(0.0, |unit| unit.body.position.dot(facing.perp()));
            units.sort_by(|a, b| across(b).total_cmp(&across(a)));
            units.truncate(units.len() / 2);
            entry.width = entry.width.map(|width| width.div_ceil(2));
        }
        let parent = commander.regiments.get_mut(id);
        parent.shape = Some(entry.clone());
        let stem = parent.name.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end().to_owned();
        let name = commander.regiments.unused_name(&stem);
        let new = commander.regiments.add(Regiment { name, shape: Some(entry), ..default() });
        units.into_iter().for_each(|unit| commander.regiments.transfer(unit, new));
        moved.extend(members);
    }
    if moved.is_empty() {
        return commander.notices.post("Select a regiment, or a part of one, to split it.");
    }
    let parts = party::by_regiment(commander.units.state(), &commander.regiments, &moved);
    commander.post(array::reform(parts, |party| party.centre, Vec2::NEG_Y), false);
}
