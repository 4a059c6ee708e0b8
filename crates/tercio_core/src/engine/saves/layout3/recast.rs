//! From a frozen type to today's.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// It goes by the names of the fields, as any description does.
pub fn recast<T: DeserializeOwned>(old: &impl Serialize) -> Result<T> {
    ron::from_str(&ron::to_string(old).map_err(Error::new)?).map_err(Error::new)
}
