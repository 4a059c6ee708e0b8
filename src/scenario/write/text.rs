//! The text of a scenario as it grows, and the values that all its tables have.

use std::fmt::Display;

use bevy::prelude::*;

use crate::formation::Picture;
use crate::map::CellRect;
use crate::scenario::Scenario;
use crate::sim::{Group, Link, Setting, Unit};

pub(super) fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    let lines: Vec<String> = items.chunks(6).map(|line| line.join(", ")).collect();
    if lines.len() > 1 { format!("[\n  {},\n]", lines.join(",\n  ")) } else { format!("[{}]", lines.concat()) }
}

pub(super) fn point(point: &Vec2) -> String {
    format!("[{:?}, {:?}]", point.x, point.y)
}

pub(super) fn points(points: &[Vec2]) -> String {
    list(points.iter().map(point))
}

pub(super) fn rect(rect: &CellRect) -> String {
    format!("[{}, {}, {}, {}]", rect.min.x, rect.min.y, rect.size().x, rect.size().y)
}

pub(in crate::scenario) struct Writer {
    pub text: String,
    /// Those written so far. Each is named after its place here.
    pub(super) pictures: Vec<Picture>,
    pub(super) bounds: CellRect,
    class_names: Vec<String>,
}

impl Writer {
    pub(super) fn empty(scenario: &Scenario) -> Self {
        let class_names = scenario.terrain.classes().iter().map(|class| class.name.clone()).collect();
        Self { text: String::new(), pictures: Vec::new(), bounds: scenario.grid.bounds(), class_names }
    }

    pub(super) fn key(&mut self, key: &str, value: impl Display) {
        self.text += &format!("{key} = {value}\n");
    }

    /// A list with an item on each line, unless it is empty.
    pub(super) fn lines(&mut self, key: &str, items: impl Iterator<Item = String>) {
        let items: Vec<String> = items.collect();
        if !items.is_empty() {
            self.key(key, format!("[\n  {},\n]", items.join(",\n  ")));
        }
    }

    pub(super) fn number(&mut self, key: &str, value: Option<f32>) {
        if let Some(value) = value {
            self.key(key, format!("{value:?}"));
        }
    }

    pub(super) fn flag(&mut self, key: &str, set: bool) {
        if set {
            self.key(key, true);
        }
    }

    pub(super) fn settings(&mut self, settings: &[(Setting, f32)]) {
        for &(setting, value) in settings {
            match setting {
                Setting::Yields => self.key(setting.key(), value > 0.0),
                Setting::Class => self.key(setting.key(), self.class(value as u8)),
                _ if setting.is_whole() => self.key(setting.key(), value),
                _ => self.number(setting.key(), Some(value)),
            }
        }
    }

    pub(super) fn group(&mut self, group: &Group) {
        self.key("name", quoted(&group.name));
        self.settings(&group.unit.changes_from(&Unit::default()));
        self.number("variation", Some(group.variation).filter(|&share| share > 0.0));
        if let Some(model) = group.model {
            self.key("model", quoted(model.name()));
        }
        if let Some([red, green, blue]) = group.color {
            self.key("color", format!("\"#{red:02x}{green:02x}{blue:02x}\""));
        }
    }

    fn class(&self, class: u8) -> String {
        quoted(self.class_names.get(usize::from(class)).map_or("", |name| name))
    }

    pub(super) fn teams(&mut self, key: &str, teams: &[u8]) {
        self.key(key, list(teams.iter().map(u8::to_string)));
    }

    pub(super) fn link(&mut self, link: &Link) {
        self.key("name", quoted(&link.name));
        self.key("from", point(&link.from));
        self.key("to", point(&link.to));
        self.number("seconds", Some(link.seconds));
        self.flag("one_way", link.one_way);
        if let Some(classes) = &link.classes {
            self.key("classes", list(classes.iter().map(|&class| self.class(class))));
        }
        self.number("every", Some(link.every).filter(|&seconds| seconds > 0.0));
    }

    pub(super) fn embed(&mut self, picture: &Picture) {
        if !self.pictures.contains(picture) {
            self.text += "\n[[picture]]\n";
            self.key("name", format!("\"picture {}\"", self.pictures.len()));
            self.key("png", quoted(&String::from(picture.clone())));
            self.pictures.push(picture.clone());
        }
    }
}
