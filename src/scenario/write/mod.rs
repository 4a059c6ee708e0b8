//! Writes scenarios as TOML that reads back to the same bits. The map and pictures go inside the file.

mod commands;
mod saved;
mod text;

use base64::prelude::*;

use super::combat::{ARM_NAMES, Combat, SKILL_NAMES, cells_of_area};
use super::content::{Scenario, Start, VERSION};
use crate::battle::Arms;
use crate::engine::seconds_of;
use crate::files::encode_png;
use crate::files::picture_of;
use crate::map::Terrain;
pub(super) use text::Writer;
use text::{list, point, points, quoted, rect};

/// A map with more walls than this is smaller as a picture.
const MAX_LISTED_WALLS: usize = 500;

/// A saved game gets its exact state only `with_state`.
pub(super) fn scenario(scenario: &Scenario, with_state: bool) -> String {
    let mut writer = Writer::new(scenario, scenario.ticks, with_state);
    scenario.events.iter().for_each(|(tick, command)| writer.event(*tick, command));
    writer.text
}

/// A hash of all that an exact state stands in for, which shows whether someone has edited that.
pub(super) fn fingerprint(scenario: &Scenario) -> String {
    let mut writer = Writer::empty(scenario);
    writer.start(scenario);
    hash_of(&writer.text)
}

/// A hash of its start and its events.
pub(super) fn digest(scenario: &Scenario) -> u64 {
    let mut writer = Writer::empty(scenario);
    writer.flag("loop", scenario.loops);
    writer.start(scenario);
    scenario.events.iter().for_each(|(tick, command)| writer.event(*tick, command));
    xxhash_rust::xxh3::xxh3_64(writer.text.as_bytes())
}

pub(super) fn hash_of(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}

/// The first lines. They are always as long, so a recording can overwrite them as it grows.
pub(super) fn head(ticks: u32) -> String {
    format!("version = {VERSION}\nseconds = {:<14.4}\n", seconds_of(ticks))
}

impl Writer {
    /// Writes everything before the events.
    pub fn new(scenario: &Scenario, ticks: u32, with_state: bool) -> Self {
        let mut writer = Self::empty(scenario);
        writer.text = head(ticks);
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
        writer.start(scenario);
        if let Some(saved) = &scenario.saved {
            let fingerprint = hash_of(&writer.text[first..]);
            writer.table("world", &saved.saved_world);
            saved.exact.iter().filter(|_| with_state).for_each(|state| writer.exact_state(state, &fingerprint));
        }
        writer
    }

    fn start(&mut self, scenario: &Scenario) {
        self.key("seed", scenario.seed as i64);
        self.text += "\n[map]\n";
        let walls = scenario.grid.wall_rects(self.bounds);
        if walls.len() > MAX_LISTED_WALLS {
            self.key("png", quoted(&BASE64_STANDARD.encode(encode_png(picture_of(&scenario.grid)))));
        } else {
            self.key("size", scenario.grid.size());
            self.key("walls", list(walls.iter().map(rect)));
        }
        self.terrain(&scenario.terrain);
        for link in &scenario.links {
            self.text += "\n[[link]]\n";
            self.link(link);
        }
        for teams in &scenario.alliances {
            self.text += "\n[[alliance]]\n";
            self.teams("teams", teams);
        }
        self.battle(&scenario.combat);
        let description = scenario.saved.as_ref().map(|saved| &saved.description);
        for (index, (group, start)) in scenario.groups.iter().enumerate() {
            self.text += "\n[[group]]\n";
            self.group(group);
            scenario.combat.arms.get(&group.name).into_iter().for_each(|arms| self.arms(arms));
            match (start, description) {
                (Start::Square { count, at }, _) => {
                    self.key("count", count);
                    self.key("at", point(at));
                }
                (Start::Exactly(_), Some(description)) => self.members(&description.groups[index].members),
                (Start::Exactly(positions), None) => self.key("positions", points(positions)),
            }
        }
        description.into_iter().for_each(|description| self.setup(description));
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

    fn battle(&mut self, Combat { goal, opponent, skill, .. }: &Combat) {
        if goal.is_some() || opponent.is_some() {
            self.text += "\n[battle]\n";
        }
        if let Some(opponent) = opponent {
            self.key("opponent", opponent.team);
            self.key("truce", format!("{:.4}", seconds_of(opponent.first_tick)));
            if let Some((_, name)) = SKILL_NAMES.iter().find(|(known, _)| known == skill) {
                self.key("skill", quoted(name));
            }
        }
        if let Some(goal) = goal {
            self.key("attacker", goal.attacker);
            self.key("defender", goal.defender);
            self.key("seconds", format!("{:.4}", seconds_of(goal.last_tick)));
            goal.area.into_iter().for_each(|area| self.key("area", rect(&cells_of_area(area))));
        }
    }

    /// The rest of the map's keys, and the classes.
    fn terrain(&mut self, terrain: &Terrain) {
        if let Some(heights) = terrain.heights() {
            self.key("height_data", quoted(heights.packed()));
        }
        self.number("water_level", terrain.water_level());
        let reshaped = terrain
            .patches()
            .map(|(at, heights)| format!("{{ at = {at}, height_data = {} }}", quoted(heights.packed())));
        self.lines("reshaped", reshaped);
        let ground = terrain.painted_rects().flat_map(|(kind, rects)| {
            rects.into_iter().map(move |cells| format!("{{ kind = {}, rect = {} }}", quoted(kind), rect(&cells)))
        });
        self.lines("ground", ground);
        for class in &terrain.classes()[1..] {
            self.text += "\n[[class]]\n";
            self.key("name", quoted(&class.name));
            self.number("max_slope", Some(class.max_slope));
            self.number("slope_drag", Some(class.slope_drag));
            let speeds = class.speeds.iter().map(|(kind, share)| (kind.clone(), toml::Value::from(*share)));
            self.key("speeds", toml::Value::Table(speeds.collect()));
            self.flag("flies", class.flies);
            self.flag("floats", class.floats);
        }
    }
}
