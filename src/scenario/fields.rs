//! Typed, forgiving access to TOML tables, with errors that name the line and the key.

use std::fmt::Display;

use glam::Vec2;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::files::{Error, Result};

/// The line of a byte offset.
pub(super) fn line_of(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset.min(text.len())].split(|&byte| byte == b'\n').count()
}

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub entries: &'a DeTable<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    text: &'a str,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Table<'a> {
    pub fn error(self, cause: impl Display) -> Error {
        Error::at_line(line_of(self.text, self.offset), cause)
    }

    /// Refuses any key that is not listed.
    pub fn only(self, known: &[&[&str]]) -> Result<Self> {
        match self.entries.keys().find(|key| !known.iter().any(|keys| keys.contains(&key.get_ref().as_ref()))) {
            None => Ok(self),
            Some(key) => {
                let cause = format!("unknown key `{}`; expected one of {}", key.get_ref(), known.concat().join(", "));
                Err(Error::at_line(line_of(self.text, key.span().start), cause))
            }
        }
    }

    pub fn get(self, key: &'a str) -> Option<Value<'a>> {
        self.entries.get(key).map(|value| Value { text: self.text, key, value })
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

    /// The tables of an array such as `[[group]]`.
    pub fn tables(self, key: &'a str) -> Result<Vec<Self>> {
        self.get(key).map_or(Ok(Vec::new()), |value| value.one_or_many().map(Value::table).collect())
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
        Error::at_line(line_of(self.text, self.value.span().start), cause)
    }

    fn wrong(self, expected: &str) -> Error {
        let written: String = self.text.get(self.value.span()).unwrap_or_default().chars().take(40).collect();
        self.error(format!("must be {expected}, not {}", written.replace('\n', " ")))
    }

    pub fn table(self) -> Result<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.wrong("a table"))?;
        Ok(Table { text: self.text, offset: self.value.span().start, entries })
    }

    /// A table that is kept as it is, whatever its keys.
    pub fn plain_table(self) -> Result<toml::Table> {
        let deserializer = toml::de::ValueDeserializer::from(self.value.clone());
        serde::Deserialize::deserialize(deserializer).map_err(|_| self.wrong("a table"))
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

    pub fn list(self) -> Result<impl ExactSizeIterator<Item = Self>> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.wrong("a list in square brackets"))?;
        Ok(items.iter().map(move |value| Self { value, ..self }))
    }

    pub fn one_or_many(self) -> impl Iterator<Item = Self> {
        let list = self.list_or_none();
        let alone = list.is_none().then_some(self);
        list.into_iter().flatten().chain(alone)
    }

    fn list_or_none(self) -> Option<impl Iterator<Item = Self>> {
        self.value.get_ref().is_array().then(|| self.list().ok()).flatten()
    }

    pub fn is_string(self) -> bool {
        self.value.get_ref().is_str()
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
