//! Putting units into the formation that the player has just picked or adjusted.

use std::collections::BTreeMap;

use bevy::ecs::system::Command as _;
use bevy::prelude::*;

use super::clearing::{clearing_for, reveal};
use super::commander::Commander;
use super::undo::Change;
use crate::battle::Battle;
use crate::crowd::MAX_AGENTS;
use crate::engine::{Drill, Party, State};
use crate::game::formations::list::{Entry, Formations};
use crate::game::selection::list::Selection;
use crate::game::view::sight::{Sight, View};
use crate::game::{MapUnits, Notices};
use crate::math::direction_to_bearing;
use crate::sim::{Aim, Command, CommandQueue, Deployment, Simulator, UnitId};

/// A picture whose clearing is within this many metres forms where the party stands.
const SAME_GROUND_METRES: f32 = 0.5;

/// Re-forms the selection, or everyone if there is none. Queue it as one of Bevy's commands.
#[derive(Debug, Clone)]
pub(crate) enum Reform {
    /// Each regiment takes a shape, or all together make a picture. A march that is under way goes on.
    Pick(Entry),
    /// The next in the list, where they stand.
    Next,
    /// Each party takes on the settings in which the second differs from the first.
    Adjust(Box<[Entry; 2]>),
    Reset,
}

/// The selection, or else everyone.
pub(crate) fn subjects(units: &MapUnits, selection: &Selection) -> Vec<UnitId> {
    match selection.units() {
        [] => units.selectable().map(|(_, unit)| unit.id).collect(),
        selected => units.numbers(selected),
    }
}

/// Like [`State::parties`], but those whom a script or a game has put into one picture are one party in that.
pub(crate) fn parties_as_they_stand(state: &State, subjects: &[UnitId]) -> Vec<Party> {
    let order_of = |&id: &UnitId| state.unit(id).map(|unit| unit.order_id());
    let parties = state.parties(subjects);
    let in_picture = || {
        let first = state.unit(parties.first()?.units[0])?;
        let plan = state.order_of(first).task().plan()?;
        let is_news =
            plan.formation.picture().is_some() && parties[0].drill.formation.picture() != plan.formation.picture();
        let (cast, others): (Vec<_>, Vec<_>) = subjects.iter().partition(|id| order_of(id) == Some(first.order_id()));
        let mut drill = Drill::of(is_news.then(|| plan.formation.clone())?);
        drill.tint = plan.tint;
        Some(state.party(&cast, drill).into_iter().chain(state.parties(&others)).collect())
    };
    in_picture().unwrap_or(parties)
}

/// The one party that would make a picture.
pub(super) fn cast(state: &State, subjects: Vec<UnitId>, selection: &Selection, entry: &Entry) -> Option<Party> {
    let cast = if selection.units().is_empty() { main_body(state, subjects) } else { subjects };
    state.party(&cast, entry.drill())
}

/// The selection, or else everyone, as far as the game lets them re-form.
pub(super) fn granted_subjects(world: &mut World) -> Vec<Entity> {
    // In a battle, a stray key must not throw a whole army out of its positions.
    if world.resource::<Selection>().units().is_empty() && world.get_resource().is_some_and(Battle::is_undecided) {
        world.resource_mut::<Notices>().post_briefly("Select a regiment first.");
        return Vec::new();
    }
    let entities = |units: MapUnits, selection: Res<Selection>| match selection.units() {
        [] => units.selectable().map(|(entity, _)| entity).collect(),
        selected => selected.to_vec(),
    };
    let asked = world.run_system_cached(entities).unwrap_or_default();
    super::dispatch::ask_to_reform(world, asked)
}

/// Those of some units that are of the commonest class. Boats and hawks would only leave holes in a picture.
fn main_body(state: &State, mut units: Vec<UnitId>) -> Vec<UnitId> {
    let class_of = |&id: &UnitId| state.unit(id).map(|unit| unit.settings.class);
    let mut heads = BTreeMap::<Option<u8>, usize>::new();
    units.iter().for_each(|unit| *heads.entry(class_of(unit)).or_default() += 1);
    let commonest = heads.into_iter().max_by_key(|&(_, heads)| heads).and_then(|(class, _)| class);
    units.retain(|unit| class_of(unit) == commonest);
    units
}

/// A party and its new formation.
type Choice = (Party, Entry);

impl bevy::ecs::system::Command for Reform {
    type Out = ();

    fn apply(self, world: &mut World) {
        let aim = if matches!(self, Self::Next) { Aim::Here } else { Aim::Onward };
        let subjects = granted_subjects(world);
        let Ok(mut choices) = world.run_system_cached_with(choose, (self, subjects)) else { return };
        choices.iter_mut().for_each(|(party, entry)| fit_army(world, party, entry));
        _ = world.run_system_cached_with(send, (choices, aim));
    }
}

fn choose(
    In((reform, subjects)): In<(Reform, Vec<Entity>)>,
    (units, selection): (MapUnits, Res<Selection>),
    mut formations: ResMut<Formations>,
) -> Vec<Choice> {
    let subjects = units.numbers(&subjects);
    let with_entry = |party: Party| {
        let entry = formations.entry_of(&party.drill);
        (party, entry)
    };
    let mut choices: Vec<Choice> =
        parties_as_they_stand(units.state(), &subjects).into_iter().map(with_entry).collect();
    let Some((_, largest)) = choices.first() else { return choices };
    let picked = match reform {
        Reform::Pick(entry) => entry,
        Reform::Next => formations.after(largest).clone(),
        Reform::Adjust(change) => {
            choices.retain_mut(|(_, entry)| adjust(entry, &change));
            keep_sampling(&mut formations, &change[1]);
            return choices;
        }
        Reform::Reset => {
            choices.retain(|(_, entry)| *entry != entry.reset());
            choices.iter_mut().for_each(|(_, entry)| *entry = entry.reset());
            choices.iter().for_each(|(_, entry)| keep_sampling(&mut formations, entry));
            return choices;
        }
    };
    if picked.is_joint() {
        let party = cast(units.state(), subjects, &selection, &picked);
        return party.map(|party| (party, picked)).into_iter().collect();
    }
    let keeping_spacing = |party: Party| {
        let spacing = picked.spacing.or(party.drill.spacing);
        (party, Entry { spacing, ..picked.clone() })
    };
    units.state().parties_by_regiment(&subjects).into_iter().map(keeping_spacing).collect()
}

/// Tells whether the change concerns the entry.
fn adjust(entry: &mut Entry, [before, after]: &[Entry; 2]) -> bool {
    if entry.artwork != before.artwork {
        return false;
    }
    if entry.artwork.is_some() {
        entry.clone_from(after);
        return true;
    }
    entry.spacing = if after.spacing == before.spacing { entry.spacing } else { after.spacing };
    entry.width = if after.width == before.width { entry.width } else { after.width };
    entry.facing = if after.facing == before.facing { entry.facing } else { after.facing };
    true
}

/// How a picture is sampled belongs to the picture, and so stays in the list. Its size and facing do not.
fn keep_sampling(formations: &mut Formations, entry: &Entry) {
    if let Some(index) = formations.position(entry)
        && entry.artwork.is_some()
    {
        let listed = &mut formations.0[index];
        let [spacing, facing] =
            [(listed.spacing, entry.spacing), (listed.facing, entry.facing)].map(|(old, new)| new.and(old));
        *listed = Entry { spacing, facing, ..entry.clone() };
    }
}

/// Adds or removes units until there is one for each block of the party's picture, if the player has asked for that.
fn fit_army(world: &mut World, party: &mut Party, entry: &Entry) {
    let is_possible = |&blocks: &usize| entry.fit_army && (1..=MAX_AGENTS).contains(&blocks);
    let Some(wanted) = entry.block_count().filter(is_possible) else { return };
    let state = Simulator::state_of(world);
    let first_new = state.next_unit();
    if wanted < party.units.len() {
        Change::Remove(party.units.split_off(wanted)).apply(world);
    } else if let Some(first) = state.unit(party.units[0])
        && wanted > party.units.len()
    {
        let group = state.groups().at(first.group).clone();
        Change::Recruit { group, count: (wanted - party.units.len()) as u32, at: party.centre }.apply(world);
        let new: Vec<UnitId> = (first_new.0..Simulator::state_of(world).next_unit().0).map(UnitId).collect();
        let regiment = Simulator::state_of(world).regiment(party.regiments[0]).name.clone();
        world.resource_mut::<CommandQueue>().send(Command::Enrol { units: new.clone().into(), regiment });
        party.units.extend(new);
        _ = world.run_system_cached_with(select_too, party.units.clone());
    }
}

fn select_too(In(party): In<Vec<UnitId>>, units: MapUnits, mut selection: ResMut<Selection>) {
    if !selection.units().is_empty() {
        let both: Vec<Entity> = selection.units().iter().copied().chain(units.commanded(party.into_iter())).collect();
        selection.set(both);
    }
}

fn send(In((choices, aim)): In<(Vec<Choice>, Aim)>, sight: Sight, mut commander: Commander) {
    let up = direction_to_bearing(sight.view().as_ref().map_or(Vec2::NEG_Y, View::up));
    let mut aim = aim;
    if let [(party, entry)] = &choices[..]
        && entry.artwork.is_some()
        && entry.drill().formation != party.drill.formation
        && (aim == Aim::Here || party.destination == party.centre)
    {
        let mut party = party.clone();
        party.drill = entry.drill();
        let here = party.centre;
        let (min, max) = clearing_for(commander.units.state(), party, up);
        if min.midpoint(max).distance(here) > SAME_GROUND_METRES {
            aim = Aim::Point { to: commander.battlefield.frame().point_to_world(min.midpoint(max)), facing: None };
        }
        commander.commands.run_system_cached_with(reveal, (min, max));
    }
    let mut units = Vec::new();
    for (party, entry) in choices {
        units.extend(&party.units);
        commander.send(Command::Drill { units: party.units.into(), drill: entry.drill() });
    }
    let mut deployment = Deployment::from(aim);
    deployment.up = up;
    commander.deploy(units, deployment, false);
}
