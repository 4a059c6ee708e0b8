//! Writes scenarios as TOML that reads back to the same bits. The map and pictures go inside the file.

mod commands;

use std::fmt::Display;

use base64::prelude::*;
use bevy::prelude::*;

use super::combat::{ARM_NAMES, Combat};
use super::land::pack_heights;
use super::{Scenario, Start, VERSION};
use crate::battle::Arms;
use crate::files::encode_png;
use crate::formation::Picture;
use crate::map::{CellRect, Terrain};
use crate::sim::{Command, Group, Model, Setting, Unit, seconds_of};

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

    fn embed(&mut self, picture: &Picture) {
        if !self.pictures.contains(picture) {
            self.text += "\n[[picture]]\n";
            self.key("name", format!("\"picture {}\"", self.pictures.len()));
            self.key("png", quoted(&String::from(picture.clone())));
            self.pictures.push(picture.clone());
        }
    }
}
