//! The list of controls, read from the live table. Clicking a binding changes it.

use bevy::prelude::*;
use bevy_egui::egui;
use leafwing_input_manager::prelude::InputMap;

use super::dialog::Dialog;
use super::style::{dialog, scrolling};
use crate::game::input::{Action, Binding, DEFAULTS, InputState};

const COLUMN_WIDTH: f32 = 310.0;

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    mut open: ResMut<Dialog>,
    mut input: ResMut<InputState>,
    mut table: Single<&mut InputMap<Action>>,
) {
    if *open != Dialog::Controls {
        input.rebinding = None;
        return;
    }
    let columns = (((context.content_rect().width() - 40.0) / COLUMN_WIDTH) as usize).clamp(1, 3);
    let rows = DEFAULTS.len().div_ceil(columns);
    let waiting = input.rebinding;
    let is_dismissed = dialog(context, "Controls", columns as f32 * COLUMN_WIDTH, |ui| {
        ui.horizontal(|ui| {
            ui.weak("Click a binding, then press its new key.");
            if ui.button("Reset all").clicked() {
                **table = Action::default_table();
            }
        });
        scrolling(ui, 100.0, |ui| {
            egui::Grid::new("bindings").striped(true).show(ui, |ui| {
                for row in 0..rows {
                    for &(action, description, _) in DEFAULTS.iter().skip(row).step_by(rows) {
                        ui.label(description);
                        show_binding(ui, action, &table, &mut input);
                    }
                    ui.end_row();
                }
            });
        });
    });
    // Clicking away is how people back out.
    if input.rebinding == waiting && context.input(|input| input.pointer.primary_clicked()) {
        input.rebinding = None;
    }
    if is_dismissed {
        *open = Dialog::None;
    }
}

fn show_binding(ui: &mut egui::Ui, action: Action, table: &InputMap<Action>, input: &mut InputState) {
    let mut keys: Vec<String> =
        Binding::all_of(action, table).into_iter().map(|key| input.key_names.name(key)).collect();
    keys.dedup();
    let is_waiting = input.rebinding == Some(action);
    let label = if is_waiting { "press a key".into() } else { keys.join(", ") };
    if ui.add(egui::Button::new(label).selected(is_waiting)).clicked() {
        input.rebinding = (!is_waiting).then_some(action);
    }
}
