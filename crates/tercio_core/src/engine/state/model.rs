//! The name of what draws a group.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, ensure};

const MAX_NAME_BYTES: usize = 32;

/// The name of a model, of at most 32 bytes. The engine only carries it, for whoever draws the units.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Model {
    bytes: [u8; MAX_NAME_BYTES],
    length: u8,
}

impl Model {
    /// For a name in the code. It panics if that is too long, so use `try_from` for a name from a file.
    pub const fn named(name: &str) -> Self {
        let mut bytes = [0; MAX_NAME_BYTES];
        bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        Self { bytes, length: name.len() as u8 }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length.into()]).expect("it was copied from a string")
    }
}

impl TryFrom<String> for Model {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        ensure!(name.len() <= MAX_NAME_BYTES, "a model's name is over the limit of {MAX_NAME_BYTES} bytes");
        Ok(Self::named(&name))
    }
}

impl From<Model> for String {
    fn from(model: Model) -> Self {
        model.name().into()
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Model({:?})", self.name())
    }
}
