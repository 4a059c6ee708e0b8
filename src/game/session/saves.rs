//! The list of saved games.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base64::prelude::*;
use image::RgbaImage;

use crate::files::{decode_picture, store};
use crate::game::platform;
use crate::map::Grid;

/// A save's picture is looked for in this many of its first bytes.
const HEAD_BYTES: u64 = 256 << 10;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SavedGame {
    saved_at: SystemTime,
    pub path: PathBuf,
}

/// The newest first.
pub(crate) fn saved_games(folder: &Path) -> Vec<SavedGame> {
    let files = store::list(folder).into_iter();
    let scenarios = files.filter(|(path, _)| path.extension().is_some_and(|extension| extension == "toml"));
    let mut games: Vec<SavedGame> = scenarios.map(|(path, saved_at)| SavedGame { saved_at, path }).collect();
    games.sort_by(|a, b| b.cmp(a));
    games
}

impl SavedGame {
    /// In the local time.
    pub fn date(&self) -> String {
        platform::local_date(self.saved_at)
    }

    /// It reads only the head of the file, which may be large.
    pub fn picture(&self) -> Option<RgbaImage> {
        let head = BufReader::new(store::open(&self.path).ok()?.0.take(HEAD_BYTES));
        let line = head.lines().map_while(Result::ok).find(|line| line.starts_with("window.picture"))?;
        let png = BASE64_STANDARD.decode(line.split('"').nth(1)?).ok()?;
        decode_picture(&png, Grid::check_size).ok()
    }
}
