//! The section with the demos, saved games and recordings.

use std::path::PathBuf;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui;

use super::widgets::{submit_field, typed_path};
use crate::game::session::{Request, Session};
use crate::game::settings::Folders;
use crate::scenario::demos::DEMOS;

const MAX_LISTED: usize = 8;

#[derive(Default)]
pub(super) struct State {
    save_name: String,
    open_path: String,
    saves: Vec<PathBuf>,
    listed_at: Option<f64>,
}

#[derive(SystemParam)]
pub(super) struct Section<'w, 's> {
    session: Option<Res<'w, Session>>,
    folders: Option<Res<'w, Folders>>,
    commands: Commands<'w, 's>,
    state: Local<'s, State>,
}

impl Section<'_, '_> {
    pub fn show(&mut self, ui: &mut egui::Ui) {
        let Some((session, folders)) = self.session.as_ref().zip(self.folders.as_ref()) else {
            ui.weak("This game has none.");
            return;
        };
        let mut request = None;
        ui.horizontal_wrapped(|ui| {
            for demo in &DEMOS {
                if ui.selectable_label(session.scenario.name == demo.name, demo.name).clicked() {
                    request = Some(Request::Demo(demo));
                }
            }
        });
        ui.weak(&session.scenario.description);
        ui.horizontal(|ui| {
            if ui.button("Restart").clicked() {
                request = Some(Request::Restart);
            }
            if ui.button("Save the replay").on_hover_text("Everything since the start, to play back").clicked() {
                let name =
                    Some(self.state.save_name.trim()).filter(|name| !name.is_empty()).unwrap_or(&session.scenario.name);
                request = Some(Request::SaveReplay(folders.unused_save(&format!("{name} replay"))));
            }
        });
        if submit_field(ui, &mut self.state.save_name, "A name for this game", "Save") {
            request = Some(Request::Save(folders.unused_save(&self.state.save_name)));
        }
        if submit_field(ui, &mut self.state.open_path, "A game, replay or map's path", "Open") {
            request = Some(Request::Open(typed_path(&self.state.open_path)));
        }
        let now = ui.input(|input| input.time);
        if self.state.listed_at.is_none_or(|then| now - then > 1.0) {
            self.state.saves = folders.saves();
            self.state.listed_at = Some(now);
        }
        for path in self.state.saves.iter().take(MAX_LISTED) {
            if ui
                .link(path.file_stem().unwrap_or_default().to_string_lossy())
                .on_hover_text(path.display().to_string())
                .clicked()
            {
                request = Some(Request::Open(path.clone()));
            }
        }
        if let Some(request) = request {
            self.commands.trigger(request);
        }
    }
}
