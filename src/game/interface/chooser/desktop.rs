//! Choosing a file by browsing folders, or by its path.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_egui::egui;
use egui_file_dialog::{DialogState, FileDialog, Filter};

use crate::game::interface::dialog::{Dialog, FileKind};
use crate::game::interface::opening::{OpenFile, extensions_of, has_extension};
use crate::game::interface::widgets::submit_field;
use crate::game::session::folders::Folders;

/// The width in points of the side that has the field for a path.
const FIELD_WIDTH: f32 = 230.0;

#[derive(Default)]
pub struct State {
    browser: Option<FileDialog>,
    /// It opens where the player last chose a file.
    folder: Option<PathBuf>,
    typed: String,
}

/// A path as people paste it, with spaces or quotes round it.
fn typed_path(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches(['"', '\'']));
    path.strip_prefix("~").ok().zip(std::env::home_dir()).map_or(path.into(), |(rest, home)| home.join(rest))
}

fn browser_for(kind: FileKind, folder: &Path, folders: Option<&Folders>) -> FileDialog {
    let (title, name) = match kind {
        FileKind::Picture => ("Choose a picture", "Pictures"),
        FileKind::Font => ("Choose a font", "Fonts"),
        FileKind::Model => ("Choose a model", "glTF models"),
        FileKind::Game => ("Choose a game or a map", "Games and maps"),
    };
    let extensions = extensions_of(kind);
    let mut browser = FileDialog::new()
        .title(title)
        .initial_directory(folder.into())
        .add_file_filter(name, Filter::new(move |path: &Path| has_extension(path, &extensions)))
        .default_file_filter(name)
        .show_new_folder_button(false)
        .load_via_thread(false)
        .default_size([820.0, 400.0])
        .anchor(egui::Align2::CENTER_CENTER, egui::Vec2::ZERO);
    if let Some(saves) = folders.map(|folders| &folders.saves).filter(|saves| saves.is_dir()) {
        browser = browser.add_quick_access("Tercio", |places| places.add_path("Saved games", saves));
    }
    browser.set_right_panel_width(FIELD_WIDTH);
    browser.pick_file();
    browser
}

pub fn show(
    InRef(context): InRef<egui::Context>,
    folders: Option<Res<Folders>>,
    mut open: ResMut<Dialog>,
    mut state: Local<State>,
    mut commands: Commands,
) {
    let State { browser, folder, typed } = &mut *state;
    let Dialog::Chooser(kind) = *open else {
        *browser = None;
        return;
    };
    let folder = folder.get_or_insert_with(|| std::env::current_dir().unwrap_or_default());
    let shown = browser.get_or_insert_with(|| browser_for(kind, folder, folders.as_deref()));
    let mut chosen = None;
    // A path that is pasted from a file manager may have quotes round it, which the browser's own field refuses.
    shown.update_with_right_panel_ui(context, &mut |ui, _| {
        if submit_field(ui, typed, "Or type a path", "Go") {
            chosen = Some(folder.join(typed_path(&std::mem::take(typed))));
        }
    });
    match chosen.or_else(|| shown.take_picked()) {
        Some(path) if path.is_dir() => {
            *folder = path;
            *browser = None;
        }
        Some(path) => {
            *folder = path.parent().unwrap_or(folder).into();
            commands.trigger(OpenFile(path, Some(kind)));
            *open = Dialog::None;
        }
        None if *shown.state() != DialogState::Open => *open = Dialog::None,
        None => {}
    }
}

/// A desktop has a file manager to copy and delete with.
pub fn show_file_buttons(_: &mut egui::Ui, _: egui::Rect, _: &Path) {}
