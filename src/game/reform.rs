//! Putting units into the formation that the player has just picked or adjusted.

use bevy::ecs::system::Command as _;
use bevy::prelude::*;

use super::commander::Commander;
use super::formations::{Entry, Formations};
use super::party::{self, Party};
use super::regiments::Regiments;
use super::selected::Selection;
use super::undo::Change;
use super::view::{Sight, View};
use super::{MapUnits, array};
use crate::crowd::MAX_AGENTS;
use crate::sim::{Core, UnitId};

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

/// The one party that would make a picture.
pub(crate) fn cast(units: &MapUnits, selection: &Selection, regiments: &Regiments, entry: Entry) -> Option<Party> {
    let all = subjects(units, selection);
    let cast = if selection.units().is_empty() { party::main_body(units.state(), all) } else { all };
    Party::new(units.state(), regiments, cast, entry)
}

impl bevy::ecs::system::Command for Reform {
    type Out = ();

    fn apply(self, world: &mut World) {
        let centre =
            if matches!(self, Self::Next) { |party: &Party| party.centre } else { |party: &Party| party.destination };
        let Ok(mut parties) = world.run_system_cached_with(choose, self) else { return };
        parties.iter_mut().for_each(|party| fit_army(world, party));
        _ = world.run_system_cached_with(send, (parties, centre));
    }
}

/// The parties, each with its new formation.
fn choose(
    In(reform): In<Reform>,
    (units, selection, regiments): (MapUnits, Res<Selection>, Res<Regiments>),
    mut formations: ResMut<Formations>,
) -> Vec<Party> {
    let subjects = subjects(&units, &selection);
    let mut parties = party::keeping_pictures(units.state(), &regiments, &subjects);
    let Some(largest) = parties.first() else { return parties };
    let picked = match reform {
        Reform::Pick(entry) => entry,
        Reform::Next => formations.after(&largest.entry).clone(),
        Reform::Adjust(change) => {
            parties.retain_mut(|party| adjust(&mut party.entry, &change));
            keep_sampling(&mut formations, &change[1]);
            return parties;
        }
        Reform::Reset => {
            parties.retain(|party| party.entry != party.entry.reset());
            parties.iter_mut().for_each(|party| party.entry = party.entry.reset());
            parties.iter().for_each(|party| keep_sampling(&mut formations, &party.entry));
            return parties;
        }
    };
    if picked.is_joint() {
        return cast(&units, &selection, &regiments, picked).into_iter().collect();
    }
    let mut parties = party::by_regiment(units.state(), &regiments, &subjects);
    for Party { entry, .. } in &mut parties {
        *entry = Entry { spacing: picked.spacing.or(entry.spacing), ..picked.clone() };
    }
    parties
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
    if let Some(index) = formations.position(entry).filter(|_| entry.artwork.is_some()) {
        let listed = &mut formations.0[index];
        let [spacing, facing] =
            [(listed.spacing, entry.spacing), (listed.facing, entry.facing)].map(|(old, new)| new.and(old));
        *listed = Entry { spacing, facing, ..entry.clone() };
    }
}

/// Adds or removes units until there is one for each block of the party's picture, if the player has asked for that.
fn fit_army(world: &mut World, party: &mut Party) {
    let is_possible = |&blocks: &usize| party.entry.fit_army && (1..=MAX_AGENTS).contains(&blocks);
    let Some(wanted) = party.entry.block_count().filter(is_possible) else { return };
    let state = Core::state_of(world);
    let first_new = state.units.roster.next_id();
    if wanted < party.units.len() {
        Change::Remove(party.units.split_off(wanted)).apply(world);
    } else if let Some(first) = state.units.get(party.units[0]).filter(|_| wanted > party.units.len()) {
        let group = state.groups.at(first.group).clone();
        Change::Recruit { group, count: (wanted - party.units.len()) as u32, at: party.centre }.apply(world);
        let new: Vec<UnitId> = (first_new.0..Core::state_of(world).units.roster.next_id().0).map(UnitId).collect();
        for (&unit, &regiment) in new.iter().zip(party.regiments.iter().take(1).cycle()) {
            world.resource_mut::<Regiments>().transfer(unit, regiment);
        }
        party.units.extend(new);
        _ = world.run_system_cached_with(select_too, party.units.clone());
    }
    party.army.count = party.units.len();
}

fn select_too(In(party): In<Vec<UnitId>>, units: MapUnits, mut selection: ResMut<Selection>) {
    if !selection.units().is_empty() {
        let both: Vec<Entity> = selection.units().iter().copied().chain(units.commanded(party.into_iter())).collect();
        selection.set(both);
    }
}

fn send(In((parties, centre)): In<(Vec<Party>, fn(&Party) -> Vec2)>, sight: Sight, mut commander: Commander) {
    commander.post(array::reform(parties, centre, sight.view().as_ref().map_or(Vec2::NEG_Y, View::up)), false);
}
