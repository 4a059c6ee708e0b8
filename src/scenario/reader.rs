//! Reads the values that a scenario's map, groups and events all have.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::fields::{Table, Value};
use crate::engine::ticks_in;
use crate::files::{Error, Result};
use crate::formation::Picture;
use crate::looks::BuiltInModels;
use crate::map::{CellRect, find_named};
use crate::sim::{Group, Model, Setting, Unit};

/// A year.
pub(super) const MAX_SECONDS: f64 = 31_536_000.0;

pub(super) struct Reader<'a> {
    pub folder: &'a Path,
    /// Multiplies every coordinate.
    pub stretch: f32,
    pub bounds: CellRect,
    /// By name, or for files by name and ink rule.
    pub pictures: BTreeMap<(String, Option<&'static str>), Picture>,
    /// By number.
    pub class_names: Vec<String>,
    pub is_saved: bool,
}

pub(super) fn time(value: Value) -> Result<u32> {
    let seconds = value.double()?;
    (0.0..=MAX_SECONDS)
        .contains(&seconds)
        .then(|| ticks_in(seconds))
        .ok_or_else(|| value.error(format!("must be from 0 to {MAX_SECONDS}")))
}

/// The number of the class with a name, of some names that go by number.
pub(super) fn class_number(names: &[String], name: &str) -> Result<u8> {
    let known =
        if names.len() > 1 { format!("the classes are {}", names[1..].join(", ")) } else { "there are none".into() };
    let number = find_named(names.iter().map(String::as_str), name);
    number.map(|number| number as u8).ok_or_else(|| Error::new(format!("unknown class `{name}`; {known}")))
}

/// The keys that say what the units of a group are like, besides their settings.
pub(super) const GROUP_KEYS: &[&str] = &["name", "variation", "model", "color"];

impl Reader<'_> {
    /// Reads the [`GROUP_KEYS`], and settings on top of some others.
    pub fn kind_of_unit(&self, table: Table, base: Unit) -> Result<Group> {
        let variation = |value: Value| {
            let share = value.number()?;
            Group::check_variation(share).map(|()| share).map_err(|error| value.locate(error))
        };
        let color = |value: Value| {
            let digits = value.string()?.trim().trim_start_matches('#');
            let bytes = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6).map(u32::to_be_bytes);
            bytes
                .map(|[_, red, green, blue]| [red, green, blue])
                .ok_or_else(|| value.error("must look like \"#3366cc\""))
        };
        let mut group = Group::new(table.need("name")?.string()?, base.with_all(&self.settings(table)?));
        group.variation = table.optional("variation", variation)?.unwrap_or(0.0);
        group.model = table.optional("model", |model| self.model(model))?;
        group.color = table.optional("color", color)?;
        Ok(group)
    }

    /// A save may be from a game that has models of its own. Anywhere else, an unknown name is a slip of the pen.
    fn model(&self, name: Value) -> Result<Model> {
        static BUILT_IN: [Model; 7] = Model::BUILT_IN;
        let built_in = name.choice(BUILT_IN.iter().map(|model| (*model, model.name())));
        match built_in {
            Err(_) if self.is_saved => name.string()?.to_owned().try_into().map_err(|error| name.locate(error)),
            _ => built_in,
        }
    }

    pub fn settings(&self, table: Table) -> Result<Vec<(Setting, f32)>> {
        let given = Setting::ALL.into_iter().filter_map(|setting| Some((setting, table.get(setting.key())?)));
        let read = |(setting, value): (Setting, Value)| {
            let number = match setting {
                Setting::Yields => value.boolean()?.into(),
                Setting::Class => {
                    class_number(&self.class_names, value.string()?).map_err(|error| value.locate(error))?.into()
                }
                _ => value.number()?,
            };
            setting.check(number).map(|()| (setting, number)).map_err(|error| value.locate(error))
        };
        given.map(read).collect()
    }

    pub fn path(&self, value: Value) -> Result<PathBuf> {
        let written = value.string()?;
        // `"maps\town.map"` reaches us with a tab in it. No file name has one, so it was a backslash.
        let escapes =
            [('\t', "/t"), ('\n', "/n"), ('\r', "/r"), ('\u{8}', "/b"), ('\u{c}', "/f"), ('\u{1b}', "/e"), ('\\', "/")];
        Ok(self.folder.join(
            escapes.into_iter().fold(written.trim_matches(' ').to_owned(), |path, (from, to)| path.replace(from, to)),
        ))
    }

    pub fn point(&self, value: Value) -> Result<Vec2> {
        Ok(value.point()? * self.stretch)
    }

    pub fn points(&self, value: Value) -> Result<Vec<Vec2>> {
        value.list(|point| self.point(point))
    }

    pub fn rect(&self, value: Value) -> Result<CellRect> {
        let [x, y, width, height] = value.tuple("[x, y, width, height]")?;
        let limit = 1_000_000;
        let [x, y, width, height] =
            [x.whole(-limit, limit)?, y.whole(-limit, limit)?, width.whole(1, limit)?, height.whole(1, limit)?];
        let corner = |x: i64, y: i64| (Vec2::new(x as f32, y as f32) * self.stretch).as_ivec2();
        let rect = CellRect { min: corner(x, y), max: corner(x + width, y + height) }.intersection(self.bounds);
        if rect.is_empty() { Err(value.error("lies wholly off the map")) } else { Ok(rect) }
    }
}
