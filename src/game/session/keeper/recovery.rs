//! Autosaves that were left behind become saved games.

use std::path::PathBuf;

use crate::files::store;
use crate::game::session::folders::Folders;
use crate::game::session::saves::SavedGame;

/// Returns where the newest has gone.
pub(super) fn move_to_saves(mut games: Vec<SavedGame>, folders: &Folders) -> Option<PathBuf> {
    games.sort();
    let mut newest = None;
    for game in games {
        let name = game.path.file_stem().unwrap_or_default().to_string_lossy();
        let path = folders.unused_save(&format!("{} recovered", name.trim_end_matches(" recovered")));
        if store::rename(&game.path, &path).is_ok() {
            newest = Some(path);
        }
    }
    newest
}
