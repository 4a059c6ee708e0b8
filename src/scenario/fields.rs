//! Typed, forgiving access to TOML tables, with errors that name the line and the key.

use std::fmt::Display;
use std::ops::Range;

use glam::Vec2;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::outline::{Outline, error_at, items};
use crate::files::{Error, Result};

/// A value that is kept as it is may nest this deeply, so that no file can exhaust the stack.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    outline: &'a Outline<'a>,
    /// The byte of the file at which it starts.
    pub offset: usize,
    pub entries: &'a DeTable<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    outline: &'a Outline<'a>,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

/// Parses the whole of a file, or the body of the table that starts at `offset`, and reads it.
pub(super) fn read_table<T>(
    file: &str,
    part: Range<usize>,
    offset: usize,
    read: impl FnOnce(Table) -> Result<T>,
) -> Result<T> {
    let outline = Outline::of_table(file, part);
    let entries = DeTable::parse(&outline.text).map_err(|error| outline.syntax_error(&error))?;
    read(Table { outline: &outline, offset, entries: entries.get_ref() })
}

impl<'a> Table<'a> {
    pub fn is_empty(self) -> bool {
        self.entries.is_empty()
    }

    pub fn error(self, cause: impl Display) -> Error {
        error_at(self.outline.file, self.offset, cause)
    }

    /// Refuses any key that is not listed.
    pub fn only(self, known: &[&[&str]]) -> Result<Self> {
        match self.entries.keys().find(|key| !known.iter().any(|keys| keys.contains(&key.get_ref().as_ref()))) {
            None => Ok(self),
            Some(key) => {
                let cause = format!("unknown key `{}`; expected one of {}", key.get_ref(), known.concat().join(", "));
                Err(self.outline.error_at(key.span().start, cause))
            }
        }
    }

    pub fn get(self, key: &'a str) -> Option<Value<'a>> {
        self.entries.get(key).map(|value| Value { outline: self.outline, key, value })
    }

    pub fn need(self, key: &'a str) -> Result<Value<'a>> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    pub fn optional<T>(self, key: &'a str, read: impl FnOnce(Value<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// A key that is false unless it is given.
    pub fn flag(self, key: &'a str) -> Result<bool> {
        Ok(self.optional(key, Value::boolean)?.unwrap_or(false))
    }

    /// Reads each table of an array such as `[[group]]`.
    pub fn each_table(self, key: &'a str, mut read: impl FnMut(Table) -> Result<()>) -> Result<()> {
        let Some(tables) = self.get(key) else { return Ok(()) };
        tables.one_or_each(|value| {
            let table = value.table()?;
            match value.fold().filter(|_| table.is_empty()) {
                Some(body) => read_table(self.outline.file, body, table.offset, &mut read),
                None => read(table),
            }
        })
    }

    /// Refuses a table that has both keys.
    pub fn either(self, first: &'a str, second: &'a str) -> Result<()> {
        self.get(first)
            .and(self.get(second))
            .map_or(Ok(()), |value| Err(value.error(format!("cannot go with `{first}`"))))
    }
}

impl<'a> Value<'a> {
    pub fn error(self, cause: impl Display) -> Error {
        self.locate(format!("`{}` {cause}", self.key))
    }

    /// Puts this value's line before a message.
    pub fn locate(self, cause: impl Display) -> Error {
        self.outline.error_at(self.value.span().start, cause)
    }

    fn wrong(self, expected: &str) -> Error {
        let written: String = self.outline.file[self.outline.start..]
            .get(self.value.span())
            .unwrap_or_default()
            .chars()
            .take(40)
            .collect();
        self.error(format!("must be {expected}, not {}", written.replace('\n', " ")))
    }

    pub fn table(self) -> Result<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.wrong("a table"))?;
        Ok(Table { outline: self.outline, offset: self.outline.start + self.value.span().start, entries })
    }

    /// A table that is kept as it is, whatever its keys.
    pub fn plain_table(self) -> Result<toml::Table> {
        self.plain_entries(0)
    }

    /// A table whose keys are the fields of a type.
    pub fn fields<T: DeserializeOwned>(self) -> Result<T> {
        self.plain_table()?
            .try_into()
            .map_err(|error| self.error(format!("cannot be read: {}", error.to_string().trim().replace('\n', " "))))
    }

    fn plain_entries(self, depth: usize) -> Result<toml::Table> {
        let entries = self.table()?.entries.iter();
        entries.map(|(key, value)| Ok((key.get_ref().to_string(), Self { value, ..self }.plain(depth + 1)?))).collect()
    }

    fn plain(self, depth: usize) -> Result<toml::Value> {
        match self.value.get_ref() {
            _ if depth > MAX_DEPTH => Err(self.error("is nested too deeply")),
            DeValue::Table(_) => self.plain_entries(depth).map(toml::Value::Table),
            DeValue::Array(_) => self.list(|item| item.plain(depth + 1)).map(toml::Value::Array),
            _ => {
                let deserializer = toml::de::ValueDeserializer::from(self.value.clone());
                serde::Deserialize::deserialize(deserializer).map_err(|error| self.locate(error.message()))
            }
        }
    }

    pub fn string(self) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.wrong("text in quotes"))
    }

    pub fn boolean(self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.wrong("true or false"))
    }

    /// A name in any letter case.
    pub fn choice<T: Copy>(self, options: impl IntoIterator<Item = (T, &'static str)>) -> Result<T> {
        let (options, word): (Vec<_>, _) = (options.into_iter().collect(), self.string()?.trim());
        let found = options.iter().find(|(_, name)| name.eq_ignore_ascii_case(word)).map(|(option, _)| *option);
        found.ok_or_else(|| {
            self.wrong(&format!("one of {}", options.iter().map(|option| option.1).collect::<Vec<_>>().join(", ")))
        })
    }

    fn integer(self) -> Option<i128> {
        self.value
            .get_ref()
            .as_integer()
            .and_then(|integer| i128::from_str_radix(integer.as_str(), integer.radix()).ok())
    }

    pub fn double(self) -> Result<f64> {
        let float = self.value.get_ref().as_float().and_then(|float| float.as_str().parse().ok());
        let number = self.integer().map(|integer| integer as f64).or(float);
        number.filter(|&number| (number as f32).is_finite()).ok_or_else(|| self.wrong("a finite number"))
    }

    /// Parsed straight to single precision, so that what was written comes back bit for bit.
    pub fn number(self) -> Result<f32> {
        let float = self.value.get_ref().as_float().and_then(|float| float.as_str().parse().ok());
        float.filter(|number: &f32| number.is_finite()).map_or_else(|| Ok(self.double()? as f32), Ok)
    }

    pub fn whole(self, least: i64, most: i64) -> Result<i64> {
        let number = self
            .integer()
            .or_else(|| self.double().ok().filter(|number| number.fract() == 0.0).map(|number| number as i128));
        let in_range = number.filter(|number| (least.into()..=most.into()).contains(number));
        in_range
            .map(|number| number as i64)
            .ok_or_else(|| self.wrong(&format!("a whole number from {least} to {most}")))
    }

    /// The number of a unit or an obstacle.
    pub fn id(self) -> Result<u32> {
        Ok(self.whole(0, u32::MAX.into())? as u32)
    }

    pub fn count(self) -> Result<u32> {
        let limit = crate::crowd::MAX_AGENTS as i64;
        if self.double()? > limit as f64 {
            return Err(self.error("is over the limit of 1,000,000"));
        }
        Ok(self.whole(0, limit)? as u32)
    }

    fn fold(self) -> Option<Range<usize>> {
        self.outline.fold_at(self.value.span().start)
    }

    /// Reads each item of a list.
    pub fn each(self, mut read: impl FnMut(Value) -> Result<()>) -> Result<()> {
        let parsed = self.value.get_ref().as_array().ok_or_else(|| self.wrong("a list in square brackets"))?;
        if !parsed.is_empty() {
            return parsed.iter().try_for_each(|value| read(Self { value, ..self }));
        }
        let Some(fold) = self.fold() else {
            return parsed.iter().try_for_each(|value| read(Self { value, ..self }));
        };
        items(self.outline.file, fold).try_for_each(|item| {
            let outline = Outline::of_value(self.outline.file, item);
            let value = DeValue::parse(&outline.text).map_err(|error| outline.syntax_error(&error))?;
            read(Value { outline: &outline, key: self.key, value: &value })
        })
    }

    pub fn list<T>(self, mut read: impl FnMut(Value) -> Result<T>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(|item| read(item).map(|item| all.push(item)))?;
        all.shrink_to_fit();
        Ok(all)
    }

    /// Reads each item of a list, or else this value alone.
    pub fn one_or_each(self, mut read: impl FnMut(Value) -> Result<()>) -> Result<()> {
        if self.value.get_ref().is_array() { self.each(read) } else { read(self) }
    }

    /// Like [`Value::list`], where a single value stands for a list of one.
    pub fn one_or_list<T>(self, mut read: impl FnMut(Value) -> Result<T>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.one_or_each(|item| read(item).map(|item| all.push(item)))?;
        Ok(all)
    }

    pub fn is_string(self) -> bool {
        self.value.get_ref().is_str()
    }

    /// How many items it has, if it is a short list.
    pub fn length(self) -> Option<usize> {
        self.value.get_ref().as_array().map(|items| items.len())
    }

    /// A list of exactly `N` items, which `form` shows.
    pub fn tuple<const N: usize>(self, form: &str) -> Result<[Self; N]> {
        let items = self.value.get_ref().as_array().filter(|items| items.len() == N).ok_or_else(|| self.wrong(form))?;
        Ok(std::array::from_fn(|index| Self { value: &items[index], ..self }))
    }

    pub fn point(self) -> Result<Vec2> {
        let [x, y] = self.tuple("[x, y]")?;
        Ok(Vec2::new(x.number()?, y.number()?))
    }
}
