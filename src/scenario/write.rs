//! Writes scenarios as TOML that reads back to the same bits. The map and pictures go inside the file.

use std::fmt::Display;

use base64::prelude::*;
use bevy::prelude::*;

use super::combat::{ARM_NAMES, Combat};
use super::land::pack_heights;
use super::{Scenario, Start, VERSION};
use crate::battle::{ATTACK, Arms};
use crate::files::encode_png;
use crate::formation::{Formation, Picture};
use crate::map::{CellRect, Terrain};
use crate::sim::{Approach, Command, Group, Model, Move, Setting, Target, Task, Unit, Units, seconds_of};

/// A map with more walls than this is smaller as a picture.
const MAX_LISTED_WALLS: usize = 500;

pub(super) fn scenario(scenario: &Scenario) -> String {
    let mut writer = Writer::new(scenario, scenario.ticks);
    scenario.events.iter().for_each(|(tick, command)| writer.event(*tick, command));
    writer.text
}

/// A hash of all that an exact state stands in for, which shows whether someone has edited that.
pub(super) fn fingerprint(scenario: &Scenario, setup: &[(u32, Command)]) -> String {
    let mut writer = Writer::empty(scenario);
    writer.start(scenario, setup);
    hash_of(&writer.text)
}

fn hash_of(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}

/// The first lines. They are always as long, so a recording can overwrite them as it grows.
pub(super) fn head(ticks: u32) -> String {
    format!("version = {VERSION}\nseconds = {:<14.4}\n", seconds_of(ticks))
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    let lines: Vec<String> = items.chunks(6).map(|line| line.join(", ")).collect();
    if lines.len() > 1 { format!("[\n  {},\n]", lines.join(",\n  ")) } else { format!("[{}]", lines.concat()) }
}

fn point(point: &Vec2) -> String {
    format!("[{:?}, {:?}]", point.x, point.y)
}

fn points(points: &[Vec2]) -> String {
    list(points.iter().map(point))
}

fn rect(rect: &CellRect) -> String {
    format!("[{}, {}, {}, {}]", rect.min.x, rect.min.y, rect.size().x, rect.size().y)
}

fn is_attack(task: &Task) -> bool {
    task.tag() == ATTACK && matches!(task, Task::Move(_) | Task::Approach(Approach { target: Target::Unit(_), .. }))
}

pub(super) struct Writer {
    pub text: String,
    /// Those written so far. Each is named after its place here.
    pictures: Vec<Picture>,
    bounds: CellRect,
    class_names: Vec<String>,
}

impl Writer {
    fn empty(scenario: &Scenario) -> Self {
        let class_names = scenario.terrain.classes().iter().map(|class| class.name.clone()).collect();
        Self { text: String::new(), pictures: Vec::new(), bounds: scenario.grid.bounds(), class_names }
    }

    fn key(&mut self, key: &str, value: impl Display) {
        self.text += &format!("{key} = {value}\n");
    }

    fn number(&mut self, key: &str, value: Option<f32>) {
        if let Some(value) = value {
            self.key(key, format!("{value:?}"));
        }
    }

    fn flag(&mut self, key: &str, set: bool) {
        if set {
            self.key(key, true);
        }
    }

    fn settings(&mut self, settings: &[(Setting, f32)]) {
        for &(setting, value) in settings {
            match setting {
                Setting::Yields => self.key(setting.key(), value > 0.0),
                Setting::Class => {
                    self.key(setting.key(), quoted(self.class_names.get(value as usize).map_or("", |name| name)))
                }
                _ if setting.is_whole() => self.key(setting.key(), value),
                _ => self.number(setting.key(), Some(value)),
            }
        }
    }

    /// Writes everything before the events.
    pub fn new(scenario: &Scenario, ticks: u32) -> Self {
        let mut writer = Self { text: head(ticks), ..Self::empty(scenario) };
        writer.key("name", quoted(&scenario.name));
        if !scenario.description.is_empty() {
            writer.key("description", quoted(&scenario.description));
        }
        writer.flag("loop", scenario.loops);
        writer.flag("waits", scenario.waits);
        writer.flag("replay", scenario.is_replay);
        // The picture comes first, so that a list of saves finds it without reading far.
        let (picture, rest): (Vec<_>, Vec<_>) = scenario.window.iter().partition(|(key, _)| *key == "picture");
        for (key, value) in picture.into_iter().chain(rest) {
            let is_bare = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_');
            writer.key(&format!("window.{}", if is_bare { key.clone() } else { quoted(key) }), value);
        }
        let first = writer.text.len();
        writer.start(scenario, scenario.exact.as_ref().map_or(&[], |exact| &exact.setup));
        if let Some(exact) = &scenario.exact {
            let fingerprint = hash_of(&writer.text[first..]);
            writer.text += "\n[state]\n";
            writer.key("fingerprint", quoted(&fingerprint));
            writer.key("data", format!("\"{}\"", BASE64_STANDARD.encode(exact.checkpoint.to_bytes())));
        }
        writer
    }

    fn start(&mut self, scenario: &Scenario, setup: &[(u32, Command)]) {
        self.key("seed", scenario.seed as i64);
        self.text += "\n[map]\n";
        let walls = scenario.grid.wall_rects(self.bounds);
        if walls.len() > MAX_LISTED_WALLS {
            self.key("png", quoted(&BASE64_STANDARD.encode(encode_png(scenario.grid.to_picture()))));
        } else {
            self.key("size", scenario.grid.size());
            self.key("walls", list(walls.iter().map(rect)));
        }
        self.terrain(&scenario.terrain);
        self.battle(&scenario.combat);
        for (group, start) in &scenario.groups {
            self.text += "\n[[group]]\n";
            self.group(group);
            scenario.combat.arms.get(&group.name).into_iter().for_each(|arms| self.arms(arms));
            match start {
                Start::Square { count, at } => {
                    self.key("count", count);
                    self.key("at", point(at));
                }
                Start::Exactly(positions) => self.key("positions", points(positions)),
            }
        }
        setup.iter().for_each(|(tick, command)| self.command("setup", *tick, command));
    }

    fn group(&mut self, group: &Group) {
        self.key("name", quoted(&group.name));
        self.settings(&group.unit.changes_from(&Unit::default()));
        self.number("variation", Some(group.variation).filter(|&share| share > 0.0));
        if let Some((_, name)) = Model::ALL.iter().find(|(model, _)| Some(*model) == group.model) {
            self.key("model", quoted(name));
        }
        if let Some([red, green, blue]) = group.color {
            self.key("color", format!("\"#{red:02x}{green:02x}{blue:02x}\""));
        }
    }

    fn arms(&mut self, arms: &Arms) {
        self.number("health", arms.health);
        for (key, value) in [("damage", arms.damage), ("reload", arms.reload), ("reach", arms.reach)] {
            self.number(key, Some(value));
        }
        for (key, value, usual) in
            [("flank", arms.flank, 0.0), ("footing", arms.footing, 0.0), ("morale", arms.morale, 1.0)]
        {
            self.number(key, Some(value).filter(|&value| value != usual));
        }
        if let Some((_, name)) = ARM_NAMES.iter().find(|&&(arm, _)| Some(arm) == arms.arm) {
            self.key("arm", quoted(name));
        }
    }

    fn battle(&mut self, Combat { goal, opponent, .. }: &Combat) {
        if goal.is_some() || opponent.is_some() {
            self.text += "\n[battle]\n";
        }
        if let Some(opponent) = opponent {
            self.key("opponent", opponent.team);
            self.key("truce", format!("{:.4}", seconds_of(opponent.first_tick)));
        }
        if let Some(goal) = goal {
            self.key("attacker", goal.attacker);
            self.key("defender", goal.defender);
            self.key("seconds", format!("{:.4}", seconds_of(goal.last_tick)));
            let cells =
                goal.area.map(|[a, b]| CellRect { min: a.min(b).floor().as_ivec2(), max: a.max(b).ceil().as_ivec2() });
            cells.iter().for_each(|cells| self.key("area", rect(&cells.intersection(self.bounds))));
        }
    }

    /// The rest of the map's keys, and the classes.
    fn terrain(&mut self, terrain: &Terrain) {
        if let Some(heights) = terrain.heights() {
            self.key("height_data", quoted(&pack_heights(heights)));
        }
        self.number("water_level", terrain.water_level());
        let patches = terrain.kinds().iter().flat_map(|kind| {
            let rects = self.bounds.rects_where(|cell| terrain.painted_kind(cell) == Some(kind));
            rects.into_iter().map(move |cells| format!("{{ kind = {}, rect = {} }}", quoted(kind), rect(&cells)))
        });
        let patches: Vec<String> = patches.collect();
        if !patches.is_empty() {
            self.key("ground", format!("[\n  {},\n]", patches.join(",\n  ")));
        }
        for class in &terrain.classes()[1..] {
            self.text += "\n[[class]]\n";
            self.key("name", quoted(&class.name));
            self.number("max_slope", Some(class.max_slope));
            self.number("slope_drag", Some(class.slope_drag));
            let speeds = class.speeds.iter().map(|(kind, share)| (kind.clone(), toml::Value::from(*share)));
            self.key("speeds", toml::Value::Table(speeds.collect()));
            self.flag("flies", class.flies);
        }
    }

    pub fn event(&mut self, tick: u32, command: &Command) {
        self.command("event", tick, command);
    }

    fn command(&mut self, table: &str, tick: u32, command: &Command) {
        let (action, units) = match command {
            Command::Block { rect, .. }
            | Command::Clear(rect)
            | Command::Paint { rect, .. }
            | Command::Unpaint(rect)
                if !rect.overlaps(self.bounds) =>
            {
                return;
            }
            Command::Place { unit: Units::Ids(ids), .. } | Command::Teleport { unit: Units::Ids(ids), .. }
                if ids.is_empty() =>
            {
                return;
            }
            Command::Order { task, units, .. } if is_attack(task) => ("attack", Some(units)),
            Command::Order { task: Task::Move(_) | Task::Targets(_), units, .. } => ("move", Some(units)),
            Command::Order { task: Task::Stop, units, .. } => ("stop", Some(units)),
            Command::Order { task: Task::Hold, units, .. } => ("hold", Some(units)),
            Command::Order { task: Task::Patrol(..), units, .. } => ("patrol", Some(units)),
            Command::Order { task: Task::Wander { .. }, units, .. } => ("wander", Some(units)),
            Command::Order { task: Task::Drive(_), units, .. } => ("drive", Some(units)),
            Command::Order { task: Task::Approach(_), units, .. } => ("approach", Some(units)),
            Command::Face { units, .. } => ("face", Some(units)),
            Command::Obstacle { .. } => ("obstacle", None),
            Command::Block { .. } => ("block", None),
            Command::Paint { .. } => ("paint", None),
            Command::Raise { .. } => ("raise", None),
            Command::Smooth { .. } => ("smooth", None),
            Command::Unpaint(_) => ("unpaint", None),
            Command::SetHeights { .. } => ("heights", None),
            Command::AddGroup(_) => ("group", None),
            Command::Clear(_) => ("clear", None),
            Command::Spawn { .. } | Command::SpawnAt { .. } => ("spawn", None),
            Command::Remove(units) => ("remove", Some(units)),
            Command::Place { .. } | Command::Teleport { .. } => ("place", None),
            Command::Tune { units, .. } => ("tune", Some(units)),
        };
        if let Command::Order { task: Task::Move(plan) | Task::Patrol(plan, _), .. } = command
            && let Some(picture) = plan.formation.picture()
        {
            self.embed(picture);
        }
        self.text += &format!("\n[[{table}]]\n");
        self.key("time", format!("{:.4}", seconds_of(tick)));
        self.key("action", quoted(action));
        if let Some(units) = units {
            self.units(units);
        }
        match command {
            Command::Order { task, queue, .. } => {
                self.task(task);
                if task.tag() != 0 && !is_attack(task) {
                    self.key("tag", task.tag());
                }
                self.flag("queue", *queue);
            }
            Command::Block { rect: cells, lasts } => {
                self.key("rect", rect(&cells.intersection(self.bounds)));
                self.number("lasts", *lasts);
            }
            Command::SetHeights { rect: cells, heights } => {
                self.key("rect", rect(cells));
                self.key("heights", list(heights.iter().map(|height| format!("{height:?}"))));
            }
            Command::AddGroup(group) => self.group(group),
            Command::Clear(cells) | Command::Unpaint(cells) => self.key("rect", rect(&cells.intersection(self.bounds))),
            Command::Spawn { group, count, at } => {
                self.key("group", quoted(group));
                self.key("count", count);
                self.key("at", point(at));
            }
            Command::SpawnAt { group, positions } => {
                self.key("group", quoted(group));
                self.key("positions", points(positions));
            }
            Command::Place { unit: Units::Ids(ids), to } | Command::Teleport { unit: Units::Ids(ids), to } => {
                self.key("unit", ids[0].0);
                self.key("to", point(to));
                self.flag("stay", matches!(command, Command::Teleport { .. }));
            }
            Command::Paint { rect: cells, kind } => {
                self.key("kind", quoted(kind));
                self.key("rect", rect(&cells.intersection(self.bounds)));
            }
            Command::Raise { at, radius, .. } | Command::Smooth { at, radius } => {
                self.key("at", point(at));
                self.number("radius", Some(*radius));
                self.number("by", if let Command::Raise { by, .. } = command { Some(*by) } else { None });
            }
            Command::Face { target, .. } => self.target(*target),
            Command::Obstacle { id, cells } => {
                self.key("obstacle", id.0);
                let on_map =
                    cells.iter().map(|cells| cells.intersection(self.bounds)).filter(|cells| !cells.is_empty());
                self.key("rects", list(on_map.map(|cells| rect(&cells))));
            }
            Command::Tune { settings, .. } => self.settings(settings),
            Command::Remove(_) | Command::Place { .. } | Command::Teleport { .. } => {}
        }
    }

    fn units(&mut self, units: &Units) {
        match units {
            Units::Groups(names) => self.key("group", list(names.iter().map(|name| quoted(name)))),
            Units::Newest(name, count) => {
                self.key("group", quoted(name));
                self.key("count", count);
            }
            Units::Ids(ids) => {
                let runs = ids.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| (run[0].0, run[run.len() - 1].0));
                self.key(
                    "units",
                    list(runs.map(
                        |(first, last)| if first == last { first.to_string() } else { format!("\"{first}-{last}\"") },
                    )),
                );
            }
            Units::All | Units::Entities(_) => {
                unreachable!("applying a command turns these into numbers, and no file has them")
            }
        }
    }

    fn task(&mut self, task: &Task) {
        match task {
            Task::Move(plan) => {
                self.key("to", point(&plan.to));
                self.plan(plan);
            }
            Task::Patrol(plan, further) => {
                self.key("waypoints", points(&[&[plan.to], &further[..]].concat()));
                self.plan(plan);
            }
            Task::Targets(targets) => self.key("targets", points(targets)),
            Task::Wander { points: interests, pause } => {
                self.key("points", points(interests));
                self.number("pause", Some(*pause));
            }
            Task::Drive(direction) => self.key("direction", point(direction)),
            Task::Approach(approach) => {
                self.target(approach.target);
                self.number("within", approach.within);
            }
            Task::Stop | Task::Hold => {}
        }
    }

    fn target(&mut self, target: Target) {
        match target {
            Target::Unit(id) => self.key("target", id.0),
            Target::Point(at) => self.key("to", point(&at)),
            Target::Rect(cells) => self.key("rect", rect(&cells)),
            Target::Obstacle(id) => self.key("obstacle", id.0),
            Target::Entity(_) => unreachable!("applying a command turns this into a number, and no file has it"),
        }
    }

    fn plan(&mut self, plan: &Move) {
        self.number("facing", plan.facing);
        self.number("spacing", plan.spacing);
        self.flag("pack", plan.pack);
        self.flag("leave_gaps", plan.leave_gaps);
        if let Some(index) = self.pictures.iter().position(|known| Some(known) == plan.formation.picture()) {
            self.key("formation", "\"image\"");
            self.key("image", format!("\"picture {index}\""));
            self.flag("tint", plan.tint);
        }
        match &plan.formation {
            Formation::Shape(shape) => self.key("formation", quoted(shape.name())),
            Formation::Ranks(width) => self.key("width", width),
            Formation::Curve(curve) => self.key("curve", points(curve)),
            Formation::Keep => self.key("formation", quoted("keep")),
            Formation::Places(places) => self.key("places", points(places)),
            Formation::Blocks { step, scale, .. } => {
                self.key("step", step);
                self.number("scale", Some(*scale));
            }
            Formation::Picture(_) => {}
        }
    }

    fn embed(&mut self, picture: &Picture) {
        if !self.pictures.contains(picture) {
            self.text += "\n[[picture]]\n";
            self.key("name", format!("\"picture {}\"", self.pictures.len()));
            self.key("png", quoted(&String::from(picture.clone())));
            self.pictures.push(picture.clone());
        }
    }
}
