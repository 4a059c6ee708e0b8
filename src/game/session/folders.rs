//! Where settings, saved games and pictures go: the platform's usual folders.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use crate::files::store;

/// So many letters of any script fit in a file name.
const MAX_NAME_LETTERS: usize = 60;

/// Where a [`Sandbox`](crate::game::Sandbox) keeps its files.
#[derive(Resource, Debug, Clone)]
pub struct Folders {
    /// The settings.
    pub settings_file: PathBuf,
    /// Saved games.
    pub saves: PathBuf,
    /// For screenshots and films.
    pub pictures: PathBuf,
}

/// `path`, or the first of `name-2`, `name-3` and so on that does not exist.
pub(in crate::game) fn unused(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let numbered = (2..).map(|number| path.with_file_name(format!("{stem}-{number}.{extension}")));
    std::iter::once(path.to_owned()).chain(numbered).find(|path| !store::exists(path)).unwrap_or_default()
}

impl Folders {
    /// The platform's usual folders for a program called `tercio`.
    pub fn usual() -> Self {
        let folders = directories::ProjectDirs::from("", "", "tercio");
        let (config, data) = folders
            .as_ref()
            .map_or((Path::new("."), Path::new(".")), |folders| (folders.config_dir(), folders.data_dir()));
        let pictures = directories::UserDirs::new().and_then(|user| Some(user.picture_dir()?.join("Tercio")));
        let pictures = pictures.unwrap_or(data.join("pictures"));
        Self { settings_file: config.join("settings.toml"), saves: data.join("saves"), pictures }
    }

    /// The list of saved games does not look in it.
    pub(crate) fn autosaves(&self) -> PathBuf {
        self.saves.join("autosave")
    }

    /// A path for a new save. It never replaces an older one.
    pub(crate) fn unused_save(&self, name: &str) -> PathBuf {
        unused(&self.saves.join(file_name(name, "toml")))
    }

    /// A path for a new screenshot or film, in a folder that now exists if it can.
    pub(crate) fn unused_picture(&self, name: &str, extension: &str) -> PathBuf {
        _ = store::create_dir_all(&self.pictures);
        unused(&self.pictures.join(file_name(name, extension)))
    }
}

pub(in crate::game) fn file_name(name: &str, extension: &str) -> String {
    let is_barred = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    let stem: String = name.trim().chars().take(MAX_NAME_LETTERS).collect();
    format!("{}.{extension}", stem.replace(is_barred, "_"))
}
