//! Reads a scenario's head, map and groups.

use std::path::Path;

use base64::prelude::*;
use bevy::prelude::*;

use super::combat::{ARMS_KEYS, model_of, read_arms};
use super::fields::{Table, Value, read_table};
use super::outline::error_at;
use super::reader::{GROUP_KEYS, Reader, time};
use super::saved::{self, Listing};
use super::{DEFAULT_SECONDS, Scenario, Start, VERSION, land, rules, validate};
use crate::engine::ticks_in;
use crate::files::GridFile;
use crate::files::{Error, Result, ensure};
use crate::formation::Picture;
use crate::map::{CellRect, Grid};
use crate::sim::{Command, Group, Setting, Unit};

const AVOIDANCE_KEYS: &[&str] = &["neighbor_distance", "max_neighbors", "time_horizon"];

pub(super) fn scenario(text: &str, folder: &Path, units: Option<u32>, stretch: f32) -> Result<Scenario> {
    let text = text.trim_start_matches('\u{feff}');
    let reader =
        Reader { folder, stretch, bounds: default(), pictures: default(), class_names: Vec::new(), is_saved: false };
    read_table(text, 0..text.len(), 0, |root| {
        check_head(root)?;
        contents(text, root, reader, units)
    })
}

/// The events of a file that has nothing else, by tick.
pub(super) fn orders(text: &str, folder: &Path, scenario: &Scenario) -> Result<Vec<(u32, Command)>> {
    let class_names = scenario.terrain.classes().iter().map(|class| class.name.clone()).collect();
    let mut reader = Reader {
        folder,
        stretch: 1.0,
        bounds: scenario.grid.bounds(),
        pictures: default(),
        class_names,
        is_saved: false,
    };
    let mut events = Vec::new();
    read_table(text, 0..text.len(), 0, |root| {
        root.only(&[&["version", "event"]])?
            .each_table("event", |table| reader.event(table, &[]).map(|event| events.push(event)))
    })?;
    events.sort_by_key(|&(tick, _)| tick);
    Ok(events)
}

fn check_head(root: Table) -> Result<()> {
    ensure!(!root.is_empty(), "the file is empty");
    if let Some(version) =
        root.get("version").filter(|version| version.double().is_ok_and(|number| number > VERSION.into()))
    {
        return Err(version.error(format!("is newer than {VERSION}, the latest that this release reads")));
    }
    root.only(&[&[
        "version",
        "name",
        "description",
        "seconds",
        "seed",
        "map",
        "class",
        "avoidance",
        "group",
        "link",
        "alliance",
        "picture",
        "event",
        "setup",
        "state",
        "saved",
        "world",
        "loop",
        "waits",
        "replay",
        "window",
        "battle",
    ]])?;
    root.need("version")?.whole(1, VERSION.into()).map(drop)
}

fn contents(text: &str, root: Table, mut reader: Reader, units: Option<u32>) -> Result<Scenario> {
    let avoidance = root
        .optional("avoidance", |value| reader.settings(value.table()?.only(&[AVOIDANCE_KEYS])?))?
        .unwrap_or_default();
    let grid = reader.map(root.need("map")?.table()?)?;
    let mut scenario = Scenario {
        name: root.optional("name", Value::string)?.unwrap_or("scenario").into(),
        description: root.optional("description", Value::string)?.unwrap_or_default().into(),
        ticks: root.optional("seconds", time)?.unwrap_or(ticks_in(DEFAULT_SECONDS)),
        seed: root.optional("seed", |seed| seed.whole(i64::MIN, i64::MAX))?.unwrap_or(0) as u64,
        rematches: 0,
        terrain: reader.terrain(root, &grid)?,
        grid,
        groups: Vec::new(),
        links: reader.links(root)?,
        alliances: rules::alliances(root)?,
        events: Vec::new(),
        saved: None,
        warning: None,
        combat: root.optional("battle", |value| reader.battle(value.table()?))?.unwrap_or_default(),
        loops: root.flag("loop")?,
        waits: root.flag("waits")?,
        is_replay: root.flag("replay")?,
        window: root.optional("window", Value::plain_table)?.unwrap_or_default(),
    };
    let is_saved = ["saved", "state"].iter().any(|key| root.get(key).is_some());
    reader.is_saved = is_saved;
    let mut listings = Vec::new();
    let mut names = rustc_hash::FxHashSet::default();
    root.each_table("group", |table| {
        let (mut group, start, listing) = reader.group(table, Unit::default().with_all(&avoidance))?;
        if !names.insert(group.name.clone()) {
            return Err(table.error(format!("two groups are named `{}`", group.name)));
        }
        let arms = read_arms(table)?;
        group.model = group.model.or(arms.and_then(|arms| arms.arm).map(model_of));
        scenario.combat.arms.extend(arms.map(|arms| (group.name.clone(), arms)));
        scenario.groups.push((group, start));
        listings.push(listing);
        Ok(())
    })?;
    if let Some(units) = units {
        share_out(&mut scenario.groups, units)?;
    }
    validate::groups(&scenario)?;
    root.each_table("picture", |table| {
        let png = table.only(&[&["name", "png"]])?.need("png")?;
        let picture = Picture::try_from(png.string()?.to_owned()).map_err(|error| png.locate(error))?;
        reader.pictures.insert((table.need("name")?.string()?.into(), None), picture);
        Ok(())
    })?;
    let mut events = Vec::new();
    if is_saved {
        events = saved::read(text, root, &mut reader, &mut scenario, listings)?;
    }
    for key in if is_saved { &["event"][..] } else { &["setup", "event"] } {
        root.each_table(key, |table| reader.event(table, &[]).map(|event| events.push((event, table.offset))))?;
    }
    events.sort_by_key(|((tick, _), _)| *tick);
    let mut census = validate::Census::of(&scenario);
    for ((_, command), offset) in &events {
        census.take(command).map_err(|error| error_at(text, *offset, error))?;
    }
    if scenario.loops {
        ensure!(scenario.ticks > 0, "a scenario that has `loop` needs `seconds` over 0");
    }
    scenario.events = events.into_iter().map(|(event, _)| event).collect();
    Ok(scenario)
}

/// Scales the groups that have a `count`, so that there are `total` units in all.
fn share_out(groups: &mut [(Group, Start)], total: u32) -> Result<()> {
    let (scaled, fixed): (Vec<_>, Vec<_>) =
        groups.iter_mut().map(|(_, start)| start).partition(|start| matches!(start, Start::Square { .. }));
    let heads = |starts: &[&mut Start]| starts.iter().map(|start| start.count() as u64).sum::<u64>();
    let mut before = heads(&scaled);
    let mut left = u64::from(total).saturating_sub(heads(&fixed));
    ensure!(before > 0, "`--units` needs a group with a `count`");
    for start in scaled {
        if let Start::Square { count, .. } = start {
            let share = (left * u64::from(*count)).div_ceil(before.max(1));
            before -= u64::from(*count);
            left -= share;
            *count = share as u32;
        }
    }
    Ok(())
}

impl Reader<'_> {
    fn map(&mut self, table: Table) -> Result<Grid> {
        table.only(&[&["size", "file", "png", "walls"], land::MAP_KEYS])?;
        [("size", "file"), ("size", "png"), ("file", "png")].into_iter().try_for_each(|(a, b)| table.either(a, b))?;
        let (base, size) = if let Some(file) = table.get("file") {
            let grid = Grid::load(self.path(file)?).map_err(|error| file.locate(error))?;
            (Some(grid), None)
        } else if let Some(png) = table.get("png") {
            let bytes = BASE64_STANDARD.decode(png.string()?.trim()).map_err(|_| png.error("is not Base64"))?;
            (Some(Grid::from_bytes(&bytes).map_err(|error| png.locate(error))?), None)
        } else {
            let size = table.get("size").ok_or_else(|| table.error("the map's `size` or `file` is missing"))?;
            let [width, height] = size
                .tuple("[width, height]")?
                .map(|side| Ok::<_, Error>((side.whole(0, i64::MAX)? as f32 * self.stretch) as u32));
            let width = width?;
            let height = height?;
            Grid::check_size(width, height).map_err(|error| size.locate(error))?;
            (None, Some(UVec2::new(width, height).as_ivec2()))
        };
        let size = base.as_ref().map(Grid::size).or(size).unwrap_or_default();
        self.bounds = CellRect { min: IVec2::ZERO, max: size };
        let mut walled = vec![false; size.element_product() as usize];
        let mut raise = |CellRect { min, max }| {
            (min.y..max.y)
                .for_each(|y| walled[(y * size.x + min.x) as usize..(y * size.x + max.x) as usize].fill(true));
        };
        table.optional("walls", |walls| walls.each(|wall| self.rect(wall).map(&mut raise)))?;
        let solid = |cell: IVec2| {
            walled[(cell.y * size.x + cell.x) as usize] || base.as_ref().is_some_and(|base| base.is_solid(cell))
        };
        Grid::from_fn(size.x as u32, size.y as u32, solid)
    }

    /// The positions of a saved game's group come as a listing, and not as its start.
    fn group(&self, table: Table, base: Unit) -> Result<(Group, Start, Listing)> {
        table.only(&[GROUP_KEYS, ARMS_KEYS, &["count", "at", "positions"], &Setting::ALL.map(Setting::key)])?;
        table.either("positions", "count").and(table.either("positions", "at"))?;
        let group = self.kind_of_unit(table, base)?;
        let Some(list) = table.get("positions") else {
            let start = Start::Square { count: table.need("count")?.count()?, at: self.point(table.need("at")?)? };
            return Ok((group, start, Listing::new()));
        };
        let on_map = |point: Vec2| {
            let is_off = point.min_element() < 0.0 || point.cmpgt(self.bounds.max.as_vec2()).any();
            if is_off { Err(list.error(format!("has {point}, which is off the map"))) } else { Ok(point) }
        };
        if self.is_saved {
            let listing =
                list.list(|entry| saved::listed_unit(entry).and_then(|unit| on_map(unit.position).and(Ok(unit))))?;
            return Ok((group, Start::Exactly(Vec::new()), listing));
        }
        let positions = list.list(|point| on_map(self.point(point)?))?;
        Ok((group, Start::Exactly(positions), Listing::new()))
    }
}
