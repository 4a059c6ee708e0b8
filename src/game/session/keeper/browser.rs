//! Writes at once, since a page has one thread.
//!
//! The autosave of a game in another tab is taken for a lost one too. That makes a spare copy, and loses nothing.

use std::path::PathBuf;

use super::recovery::move_to_saves;
use crate::files::store;
use crate::game::session::folders::{Folders, file_name, unused};
use crate::game::session::saves::saved_games;
use crate::scenario::Scenario;

pub struct Keeper {
    folder: PathBuf,
    kept: Option<PathBuf>,
    trouble: Option<String>,
}

impl Keeper {
    pub fn start(folders: Folders) -> Self {
        Self { folder: folders.autosaves(), kept: None, trouble: None }
    }

    pub fn keep(&mut self, game: Scenario) {
        let path = self.kept.get_or_insert_with(|| unused(&self.folder.join(file_name(game.name(), "toml"))));
        self.trouble = game.save(path).err().map(|error| format!("The game cannot be saved automatically: {error}"));
    }

    pub fn discard(&mut self) {
        self.kept.take().into_iter().for_each(|path| _ = store::remove_file(&path));
    }

    /// What to tell the player, once. The browser refuses a file only later, so this speaks for saves and settings too.
    pub fn trouble(&mut self) -> Option<String> {
        let advice =
            |cause| format!("This browser cannot keep your saves and settings: {cause}. Download a save from Games.");
        self.trouble.take().or_else(|| store::take_trouble().map(advice))
    }
}

/// Moves all autosaves to the saved games, and returns the newest.
pub fn recover(folders: &Folders) -> Option<PathBuf> {
    move_to_saves(saved_games(&folders.autosaves()), folders)
}
