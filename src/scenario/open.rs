//! Opening and saving scenarios.

use std::path::Path;

use super::{Scenario, demos, read, write};
use crate::files::{Context, Result, read_text, write_whole};

impl Scenario {
    /// Opens a scenario file, or the built-in demo of that name if there is no such file.
    pub fn open(path_or_demo: impl AsRef<Path>) -> Result<Self> {
        Self::open_with_units(path_or_demo.as_ref(), None)
    }

    /// Reads a scenario from text. The files that it names are looked for in `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        read::scenario(text, folder.as_ref(), None, 1.0)
    }

    /// With `units`, the groups that have a `count` are scaled to that total, and a demo's map grows to hold them.
    pub(crate) fn open_with_units(path: &Path, units: Option<u32>) -> Result<Self> {
        if let Some(demo) = demos::named(path).filter(|_| !path.is_file()) {
            return demo.load(units).in_file(path);
        }
        let is_bare_name = !path.exists() && path.extension().is_none() && path.components().count() == 1;
        let hint = if is_bare_name { format!("; the built-in demos are {}", demos::names()) } else { String::new() };
        let text = read_text(path).map_err(|error| crate::Error::new(format!("{error}{hint}")))?;
        read::scenario(&text, path.parent().unwrap_or(path), units, 1.0).in_file(path)
    }

    /// Like `open_with_units`, but a map or a picture will do too.
    #[cfg(feature = "game")]
    pub(crate) fn open_any(path: &Path, units: Option<u32>) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "map" && image::ImageFormat::from_extension(&extension).is_none() {
            return Self::open_with_units(path, units);
        }
        Self::on_picture(path, super::Reading::suiting(path), units)
    }

    /// Writes the scenario as one file that needs no others, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let text = write::scenario(self);
        let too_large = "the scenario would be over the limit of 64 MiB, and could not be opened again";
        crate::files::ensure!(text.len() <= 64 << 20, "{}: {too_large}", path.as_ref().display());
        write_whole(path.as_ref(), |out| out.write_all(text.as_bytes()))
    }
}
