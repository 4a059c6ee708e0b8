//! Reads the parts that only a saved game has: its description, and the exact state if that still holds.

use std::collections::BTreeSet;
use std::sync::Arc;

use base64::prelude::*;
use bevy::prelude::*;

use super::content::{SavedGame, Scenario, Start};
use super::fields::{Table, Value};
use super::reader::Reader;
use super::write;
use crate::engine::saves::{self, Description, Details, GivenOrder, Layout3, Member, Muster, Tune};
use crate::engine::ticks_in;
use crate::engine::{CommandId, Regiment, Runs};
use crate::files::{Error, Result};
use crate::sim::{Command, SavedWorld, Task, UnitId, Units};

/// An entry of a group's `positions`. One that has no number gets a new one.
#[derive(Clone, Copy)]
pub(super) struct ListedUnit {
    pub position: Vec2,
    number: Option<UnitId>,
    heading: f32,
}

pub(super) type Listing = Vec<ListedUnit>;
/// Each with the byte of the file at which it starts.
type Events = Vec<((u32, Command), usize)>;

pub(super) fn listed_unit(entry: Value) -> Result<ListedUnit> {
    if entry.length() == Some(2) {
        return Ok(ListedUnit { position: entry.point()?, number: None, heading: 0.0 });
    }
    let [x, y, number, heading] = entry.tuple("[x, y] or [x, y, number, heading]")?;
    let position = Vec2::new(x.number()?, y.number()?);
    Ok(ListedUnit { position, number: Some(UnitId(number.id()?)), heading: heading.number()? })
}

/// Completes a scenario whose map and groups have been read. Returns the events of its setup that describe nothing.
pub(super) fn read(
    text: &str,
    root: Table,
    reader: &mut Reader,
    scenario: &mut Scenario,
    listings: Vec<Listing>,
) -> Result<Events> {
    let state = root.optional("state", |state| {
        let state = state.table()?.only(&[&["fingerprint", "data"]])?;
        // Text that is not Base64 is as damaged as bytes that are no state.
        let bytes = BASE64_STANDARD.decode(state.need("data")?.string()?.trim()).unwrap_or_default();
        Ok((state.need("fingerprint")?.string()?, bytes))
    })?;
    let Some(details) = root.optional("saved", Value::fields)? else {
        let (fingerprint, bytes) = state.unwrap_or_default();
        return read_without_details(root, reader, scenario, listings, (&bytes, is_as_written(text, fingerprint)));
    };
    let mut draft = Draft::new(scenario, listings, details, root.optional("world", Value::fields)?.unwrap_or_default());
    let events = draft.take_setup(root, reader)?;
    draft.finish(scenario)?;
    if let Some((fingerprint, bytes)) = state {
        let is_unedited = events.is_empty() && write::fingerprint(scenario) == fingerprint;
        let saved = scenario.saved.as_mut().and_then(Arc::get_mut).expect("the draft has just made it");
        let exact = match () {
            () if is_unedited => saves::read_exact(&bytes, &saved.description),
            () => Err(Error::new("it was edited after saving")),
        };
        scenario.warning = exact.as_ref().err().map(opens_whole);
        saved.exact = exact.ok();
    }
    Ok(events)
}

fn opens_whole(cause: impl std::fmt::Display) -> String {
    format!("{cause}, so the game goes on whole, but from a standstill and not to the same bits")
}

/// Whether a file of layout 3 still has the very text that its fingerprint was made from.
fn is_as_written(text: &str, fingerprint: &str) -> bool {
    let start = text.find("\nseed = ").zip(text.rfind("\n[state]\n"));
    start.and_then(|(first, end)| text.get(first + 1..end)).is_some_and(|start| write::hash_of(start) == fingerprint)
}

/// Reads a save of layout 3, whose clock and battle are only in its exact state.
fn read_without_details(
    root: Table,
    reader: &mut Reader,
    scenario: &mut Scenario,
    mut listings: Vec<Listing>,
    (bytes, is_unedited): (&[u8], bool),
) -> Result<Events> {
    let old = Layout3::read(bytes).unwrap_or(Err(Error::new("the saved state is damaged or from another release")));
    scenario.warning = Some(match &old {
        Ok(_) => opens_whole("it was saved by an earlier release"),
        Err(cause) => format!("{cause}, so the game opens without its clock and its wounds"),
    });
    let numbers_used = old.as_ref().map_or(0, |old| old.description.details.next_unit);
    let (details, saved_world, orders) = match old {
        Ok(old) if is_unedited && old.description.groups.len() == listings.len() => {
            let (description, saved_world) = SavedWorld::from_layout3(old);
            return Draft { description, saved_world, next: 0 }.finish(scenario).map(|()| Vec::new());
        }
        // The setup has the waiting commands too, as a hand may have left them.
        Ok(mut old) => {
            old.waiting.clear();
            let (old, saved_world) = SavedWorld::from_layout3(old);
            let names = scenario.groups.iter().map(|(group, _)| group.name.as_str());
            let next = recognise(names.zip(&mut listings), &old);
            (Details { next_unit: next, ..old.details }, saved_world, old.orders)
        }
        Err(_) => default(),
    };
    // Such a file lists a unit for every number, and removes those that had gone.
    let first_spawned = details.next_unit;
    let mut draft = Draft::new(scenario, listings, details, saved_world);
    let after_listed = draft.next;
    if numbers_used > 0 {
        draft.next = first_spawned;
    }
    let events = draft.take_setup(root, reader)?;
    draft.next = draft.next.max(after_listed).max(numbers_used);
    for (order, old) in draft.description.orders.iter_mut().zip(orders).filter(|(order, old)| order.units == old.units)
    {
        order.command = old.command;
    }
    draft.finish(scenario).map(|()| events)
}

/// A description as it is read.
struct Draft {
    description: Description,
    saved_world: SavedWorld,
    /// The number for the next unit that is listed without one.
    next: u32,
}

impl Draft {
    fn new(scenario: &Scenario, listings: Vec<Listing>, details: Details, saved_world: SavedWorld) -> Self {
        let highest = listings.iter().flatten().filter_map(|unit| unit.number).max();
        let next = highest.map_or(0, |id| id.0.saturating_add(1)).max(details.next_unit);
        let muster = |(group, _): &(crate::sim::Group, Start)| Muster { group: group.clone(), members: Vec::new() };
        let description = Description {
            seed: scenario.seed,
            walls: scenario.grid.clone().into(),
            terrain: scenario.terrain.clone(),
            temporary_walls: Vec::new(),
            obstacles: default(),
            gates: default(),
            links: scenario.links.clone(),
            alliances: scenario.alliances.clone(),
            groups: scenario.groups.iter().map(muster).collect(),
            tunes: Vec::new(),
            orders: Vec::new(),
            details,
        };
        let mut draft = Self { description, saved_world, next };
        listings.into_iter().enumerate().for_each(|(group, listing)| draft.add_members(group, listing));
        draft
    }

    fn add_members(&mut self, group: usize, units: impl IntoIterator<Item = ListedUnit>) {
        for ListedUnit { position, number, heading } in units {
            let id = number.unwrap_or(UnitId(self.next));
            self.next = self.next.max(id.0.saturating_add(1));
            self.description.groups[group].members.push(Member(id, position, heading));
        }
    }

    /// Returns the events that do more than describe.
    fn take_setup(&mut self, root: Table, reader: &mut Reader) -> Result<Events> {
        let mut events = Vec::new();
        root.each_table("setup", |table| {
            let (tick, command) = reader.event(table, &["command", "put_aside"])?;
            let is_put_aside = table.flag("put_aside")?;
            let id = table.optional("command", |id| id.whole(0, i64::MAX))?.map(|id| CommandId(id as u64));
            let rest = if tick == 0 {
                self.take(command, id, is_put_aside).map_err(|error| table.error(error))?
            } else {
                Some(command)
            };
            events.extend(rest.map(|command| ((tick, command), table.offset)));
            Ok(())
        })?;
        Ok(events)
    }

    /// Makes a command part of the description, or gives it back.
    fn take(&mut self, command: Command, id: Option<CommandId>, is_put_aside: bool) -> Result<Option<Command>> {
        let description = &mut self.description;
        let place_of = |name: &str| description.groups.iter().position(|muster| muster.group.name == name);
        match command {
            Command::Order { units: Units::Runs(runs), task, queue } => {
                // An order that a hand has added needs an id too, or nobody would hear of it.
                let is_new = id.is_none() && (task != Task::Stop || queue);
                let command = if is_new { Some(self.saved_world.new_command_id()) } else { id.filter(|id| id.0 > 0) };
                let order = GivenOrder {
                    units: runs.into(),
                    task,
                    is_queued: queue,
                    is_put_aside: queue && is_put_aside,
                    command,
                };
                order.check()?;
                description.orders.push(order);
            }
            Command::Tune { units: Units::Runs(runs), settings } => {
                description.tunes.push(Tune { units: runs.into(), settings })
            }
            Command::Block { rect, lasts: Some(seconds) } => {
                description.temporary_walls.push((rect, ticks_in(seconds.into())))
            }
            Command::Obstacle { id, cells } => _ = description.obstacles.insert(id, cells),
            Command::Gate { id, cells, open_to } => {
                description.obstacles.insert(id, cells);
                description.gates.insert(id, open_to);
            }
            Command::SpawnAt { ref group, ref positions } if let Some(group) = place_of(group) => {
                self.add_members(
                    group,
                    positions.iter().map(|&position| ListedUnit { position, number: None, heading: 0.0 }),
                );
            }
            Command::Remove(Units::Runs(runs)) => {
                let gone = Runs::from(runs);
                description
                    .groups
                    .iter_mut()
                    .for_each(|muster| muster.members.retain(|member| !gone.contains(member.0)));
            }
            other => return Ok(Some(other)),
        }
        Ok(None)
    }

    fn finish(self, scenario: &mut Scenario) -> Result<()> {
        let Self { mut description, saved_world, next } = self;
        description.details.next_unit = description.details.next_unit.max(next);
        if description.details.regiments.is_empty() {
            description.details.regiments = regiments_of_window(&scenario.window, &description);
        }
        description.check().and(saved_world.check())?;
        scenario.saved = Some(Arc::new(SavedGame { description, saved_world, exact: None }));
        Ok(())
    }
}

/// Saves of layout 3 have their regiments in the `window` table. The window takes their formations from there.
fn regiments_of_window(window: &toml::Table, description: &Description) -> Vec<(Regiment, Runs)> {
    #[derive(serde::Deserialize, Default)]
    #[serde(default)]
    struct Card {
        name: String,
        earlier_losses: u32,
    }

    let cards: Option<Vec<(Card, Runs)>> = window.get("regiments").and_then(|cards| cards.clone().try_into().ok());
    let regiment = |(card, members): (Card, Runs)| {
        let is_in_it = |muster: &&Muster| muster.members.iter().any(|member| members.contains(member.0));
        let mut regiment = Regiment::default();
        regiment.name = card.name;
        regiment.losses = card.earlier_losses;
        regiment.team = description.groups.iter().find(is_in_it).map_or(0, |muster| muster.group.unit.team);
        (regiment, members)
    };
    cards.into_iter().flatten().map(regiment).collect()
}

/// A save of layout 3 lists its units with no numbers, so a hand that adds or deletes one would shift the wounds and
/// orders of all after it. Its exact state tells who stood where. Returns the number after the last that it gave out
/// in turn, which is where the units that its setup spawns go on from.
fn recognise<'a>(listings: impl Iterator<Item = (&'a str, &'a mut Listing)>, old: &Description) -> u32 {
    let spot = |position: Vec2| position.to_array().map(f32::to_bits);
    let living: BTreeSet<UnitId> = old.groups.iter().flat_map(|muster| &muster.members).map(|unit| unit.0).collect();
    let mut given = BTreeSet::new();
    let mut unused = old.details.next_unit;
    let mut next = 0;
    for (name, listing) in listings {
        let members = old.groups.iter().filter(|muster| muster.group.name == name).flat_map(|muster| &muster.members);
        let mut unmatched: BTreeSet<([u32; 2], UnitId)> = members.map(|unit| (spot(unit.1), unit.0)).collect();
        for unit in listing.iter_mut() {
            let at = spot(unit.position);
            let found = unmatched.range((at, UnitId(0))..=(at, UnitId(u32::MAX))).next().copied();
            unit.number = found.and_then(|key| unmatched.take(&key)).map(|(_, id)| id);
        }
        let moved: BTreeSet<UnitId> = unmatched.into_iter().map(|(_, id)| id).collect();
        for unit in listing {
            // One that has been moved, or stands for a unit that is gone, has the number after the last.
            let guess = UnitId(next);
            let is_free = moved.contains(&guess) || !living.contains(&guess) && next < old.details.next_unit;
            unit.number = unit.number.or((is_free && !given.contains(&guess)).then_some(guess));
            next = unit.number.map_or(next, |id| id.0 + 1);
            given.insert(*unit.number.get_or_insert_with(|| {
                unused += 1;
                UnitId(unused - 1)
            }));
        }
    }
    next
}
