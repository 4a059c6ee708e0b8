//! The list of controls, read from the live table. Clicking a binding changes it.

use bevy::prelude::*;
use bevy_egui::egui;
use leafwing_input_manager::prelude::InputMap;

use super::style::{ACCENT, card};
use crate::game::input::{Action, Binding, DEFAULTS, InputState, Press};

#[derive(Resource, Default)]
pub(super) struct HelpShown(bool);

pub(super) fn toggle(press: On<Press>, mut shown: ResMut<HelpShown>) {
    shown.0 = if press.action == Action::Help { !shown.0 } else { shown.0 && press.action != Action::Cancel };
}

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    mut shown: ResMut<HelpShown>,
    mut input: ResMut<InputState>,
    mut table: Single<&mut InputMap<Action>>,
) -> Option<egui::Rect> {
    input.in_dialog = shown.0;
    if !shown.0 {
        input.rebinding = None;
        return None;
    }
    Some(card(context, "controls", egui::Align2::CENTER_CENTER, |ui| {
        let width = context.content_rect().width() - 40.0;
        ui.horizontal(|ui| {
            ui.label(egui::RichText::new("Controls").heading().color(ACCENT));

            if ui.button("Reset all").clicked() {
                **table = Action::default_table();
            }
            shown.0 &= !ui.button("Close").clicked();
        });
        ui.weak("Click a binding, then press its new key.");
        let height = context.content_rect().height() - 90.0;
        let area = egui::ScrollArea::both().max_height(height).min_scrolled_height(height);
        area.max_width(width).min_scrolled_width(width).show(ui, |ui| {
            egui::Grid::new("bindings").striped(true).show(ui, |ui| {
                let rows = DEFAULTS.len().div_ceil(2);
                for row in 0..rows {
                    for &(action, description, _) in DEFAULTS.iter().skip(row).step_by(rows) {
                        let keys: Vec<String> =
                            Binding::all_of(action, &table).iter().map(ToString::to_string).collect();
                        let waiting = input.rebinding == Some(action);
                        ui.label(description);
                        if ui
                            .add(
                                egui::Button::new(if waiting { "press a key".into() } else { keys.join(", ") })
                                    .selected(waiting),
                            )
                            .clicked()
                        {
                            input.rebinding = (!waiting).then_some(action);
                        }
                    }
                    ui.end_row();
                }
            });
        });
    }))
}
