//! Choosing a file by browsing folders, or by its path.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_egui::egui;

use super::dialog::{Dialog, FileKind};
use super::opening::{FONTS, GAMES, OpenFile, PICTURES, has_extension};
use super::style::{WARNING, dialog, scrolling};
use super::widgets::{submit_field, typed_path};
use crate::game::session::folders::Folders;

const MAX_LISTED: usize = 1000;

#[derive(Default)]
pub(super) struct State {
    /// It stays where the player last was.
    folder: Option<PathBuf>,
    /// Folders and then files, or why there are none. It is dropped when it may be out of date.
    listing: Option<std::io::Result<Vec<(bool, PathBuf)>>>,
    typed: String,
}

/// Each entry with whether it is a file.
fn list(folder: &Path, kind: FileKind) -> std::io::Result<Vec<(bool, PathBuf)>> {
    let suits = |path: &Path| match kind {
        FileKind::Picture => has_extension(path, PICTURES),
        FileKind::Font => has_extension(path, FONTS),
        FileKind::Game => has_extension(path, GAMES) || has_extension(path, PICTURES),
    };
    let visible = folder.read_dir()?.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut entries: Vec<_> = visible.map(|entry| (!entry.path().is_dir(), entry.path())).collect();
    entries.retain(|(is_file, path)| !is_file || suits(path));
    entries.sort_by_cached_key(|(is_file, path)| (*is_file, path.to_string_lossy().to_lowercase()));
    Ok(entries)
}

fn places(folders: Option<&Folders>) -> Vec<(&'static str, PathBuf)> {
    let user = directories::UserDirs::new();
    let of_user = |pick: fn(&directories::UserDirs) -> Option<&Path>| user.as_ref().and_then(pick).map(Path::to_owned);
    let places = [
        ("Home", std::env::home_dir()),
        ("Pictures", of_user(directories::UserDirs::picture_dir)),
        ("Downloads", of_user(directories::UserDirs::download_dir)),
        ("Saved games", folders.map(|folders| folders.saves.clone())),
    ];
    places.into_iter().filter_map(|(name, path)| Some((name, path.filter(|path| path.is_dir())?))).collect()
}

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    folders: Option<Res<Folders>>,
    mut open: ResMut<Dialog>,
    mut state: Local<State>,
    mut commands: Commands,
) {
    let State { folder, listing, typed } = &mut *state;
    let Dialog::Browser(kind) = *open else {
        *listing = None;
        return;
    };
    let folder = folder.get_or_insert_with(|| std::env::current_dir().unwrap_or_default());
    let title = match kind {
        FileKind::Picture => "Choose a picture",
        FileKind::Font => "Choose a font",
        FileKind::Game => "Choose a game or a map",
    };
    let mut chosen = None;
    let is_dismissed = dialog(context, title, 440.0, |ui| {
        ui.horizontal_wrapped(|ui| {
            for (name, path) in
                folder.parent().map(|parent| ("Up", parent.into())).into_iter().chain(places(folders.as_deref()))
            {
                chosen = ui.button(name).clicked().then_some(path).or(chosen.take());
            }
        });
        if submit_field(ui, typed, "Or type a path", "Open") {
            chosen = Some(folder.join(typed_path(&std::mem::take(typed))));
        }
        ui.strong(folder.display().to_string());
        scrolling(ui, 220.0, |ui| match listing.get_or_insert_with(|| list(folder, kind)) {
            Err(error) => _ = ui.colored_label(WARNING, error.to_string()),
            Ok(entries) if entries.is_empty() => _ = ui.weak("There is no such file here."),
            Ok(entries) => {
                for (is_file, path) in entries.iter().take(MAX_LISTED) {
                    let name = format!(
                        "{}{}",
                        path.file_name().unwrap_or_default().display(),
                        if *is_file { "" } else { "/" }
                    );
                    chosen = ui.selectable_label(false, name).clicked().then(|| path.clone()).or(chosen.take());
                }
            }
        });
    });
    match chosen {
        Some(path) if path.is_dir() => {
            *folder = path;
            *listing = None;
        }
        Some(path) => {
            commands.trigger(OpenFile(path, Some(kind)));
            *open = Dialog::None;
        }
        None if is_dismissed => *open = Dialog::None,
        None => {}
    }
}
