//! A saved resource as RON text, which still opens once its type has gained fields.

use std::collections::BTreeMap;
use std::fmt;

use ron::value::RawValue;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use tercio_core::error::{Error, Result};

pub(crate) fn write<R: Serialize>(resource: &R) -> Result<String> {
    ron::to_string(resource).map_err(Error::new)
}

pub(crate) fn read<R: Default + Serialize + DeserializeOwned>(text: &str) -> Result<R> {
    ron::from_str(text).or_else(|_| {
        let whole = completed(text, &write(&R::default())?);
        ron::from_str(&whole).map_err(|error| Error::new(error.code))
    })
}

/// The text of a struct with the fields that it lacks taken from another's, and likewise for the structs in its fields.
fn completed(saved: &str, default: &str) -> String {
    let [Ok(Fields(saved_fields)), Ok(Fields(default_fields))] = [saved, default].map(ron::from_str) else {
        return saved.into();
    };
    // A field that has gone beside one that has come may be the same under a new name, and its value must not be lost.
    if saved_fields.keys().any(|name| !default_fields.contains_key(name)) {
        return saved.into();
    }
    let fields = default_fields.iter().map(|(name, default)| match saved_fields.get(name) {
        Some(saved) => format!("r#{name}:{}", completed(saved.get_ron(), default.get_ron())),
        None => format!("r#{name}:{}", default.get_ron()),
    });
    format!("({})", fields.collect::<Vec<_>>().join(","))
}

/// Any struct with named fields.
struct Fields(BTreeMap<String, Box<RawValue>>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("", &[], Self(BTreeMap::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a struct")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = fields.next_entry()? {
            self.0.insert(name, value);
        }
        Ok(self)
    }
}
