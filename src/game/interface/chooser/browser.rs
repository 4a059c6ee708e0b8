//! Choosing a file with the browser's own dialog.

use std::path::Path;

use bevy::prelude::*;
use bevy_egui::egui;

use crate::files::store;
use crate::game::interface::dialog::{Dialog, FileKind};
use crate::game::interface::opening::{OpenFile, PICTURES, extensions_of, without_parts};
use crate::game::platform;

pub fn show(
    _: InRef<egui::Context>,
    mut open: ResMut<Dialog>,
    mut asked: Local<Option<FileKind>>,
    mut commands: Commands,
) {
    if let Dialog::Chooser(kind) = *open {
        // A page cannot look beside a model for its parts, so the player has to choose those too.
        let parts = if kind == FileKind::Model { [PICTURES, &["bin"]].concat() } else { Vec::new() };
        platform::choose(&[extensions_of(kind), parts].concat());
        *asked = Some(kind);
        *open = Dialog::None;
    }
    without_parts(platform::chosen_files()).into_iter().for_each(|path| commands.trigger(OpenFile(path, *asked)));
}

/// Download and Delete, in the corner of a save's tile. Neither fails for a file that is listed.
pub fn show_file_buttons(ui: &mut egui::Ui, tile: egui::Rect, path: &Path) {
    let corner = egui::UiBuilder::new().id_salt(path).max_rect(tile.shrink(4.0));
    let mut ui = ui.new_child(corner.layout(egui::Layout::right_to_left(egui::Align::Max)));
    ui.visuals_mut().widgets.inactive.weak_bg_fill = ui.visuals().extreme_bg_color;
    ui.menu_button("Delete…", |ui| {
        if ui.button("Delete it for good").clicked() {
            _ = store::remove_file(path);
        }
    });
    if ui.button("Download").clicked() {
        _ = platform::download(path);
    }
}
