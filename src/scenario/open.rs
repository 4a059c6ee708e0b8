//! Opening and saving scenarios.

use std::path::Path;

use super::{Scenario, demos, read, write};
use crate::files::{Context, Result, ensure, read_text, store, write_whole};

const MAX_FILE_BYTES: usize = 64 << 20;

impl Scenario {
    /// What to tell a player when [`Scenario::save_and_tell_if_exact`] gives false.
    pub const TOO_LARGE_TO_BE_EXACT: &str = "the game is saved whole, but is too large to go on to the same bits";

    /// Opens a scenario file, or the built-in demo of that name if there is no such file.
    pub fn open(path_or_demo: impl AsRef<Path>) -> Result<Self> {
        Self::open_with_units(path_or_demo.as_ref(), None)
    }

    /// Reads a scenario from text. The files that it names are looked for in `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        read::scenario(text, folder.as_ref(), None, 1.0)
    }

    /// With `units`, the groups that have a `count` are scaled to that total, and a demo's map grows to hold them.
    pub fn open_with_units(path: &Path, units: Option<u32>) -> Result<Self> {
        if let Some(demo) = demos::named(path)
            && !store::is_file(path)
        {
            return demo.load(units).in_file(path);
        }
        let is_bare_name = !store::exists(path) && path.extension().is_none() && path.components().count() == 1;
        let hint = if is_bare_name { format!("; the built-in demos are {}", demos::names()) } else { String::new() };
        let text = read_text(path).map_err(|error| crate::Error::new(format!("{error}{hint}")))?;
        read::scenario(&text, path.parent().unwrap_or(path), units, 1.0).in_file(path)
    }

    /// Like `open_with_units`, but a map or a picture will do too. With no `reading`, a picture is guessed at.
    #[cfg(feature = "game")]
    pub fn open_any(path: &Path, units: Option<u32>, reading: Option<super::Reading>) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "map" && image::ImageFormat::from_extension(&extension).is_none() {
            return Self::open_with_units(path, units);
        }
        Self::on_picture(path, reading.unwrap_or_else(|| super::Reading::guess(path).reading), units)
    }

    /// Writes the scenario as one file that needs no others, whole or not at all. It fails rather than write one that
    /// could not be opened again. A saved game that would be over the limit on files leaves out its exact state.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_and_tell_if_exact(path.as_ref()).map(drop)
    }

    /// Tells whether the file has all the exact state that the scenario has.
    pub fn save_and_tell_if_exact(&self, path: &Path) -> Result<bool> {
        let mut text = write::scenario(self, true);
        let is_exact = text.len() <= MAX_FILE_BYTES;
        if !is_exact {
            text = write::scenario(self, false);
        }
        let too_large = "the scenario would be over the limit of 64 MiB, and could not be opened again";
        ensure!(text.len() <= MAX_FILE_BYTES, "{}: {too_large}", path.display());
        Self::parse(&text, "").within("it could not be opened again").in_file(path)?;
        write_whole(path, |out| out.write_all(text.as_bytes())).map(|()| is_exact)
    }
}
