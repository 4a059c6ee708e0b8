//! Buttons that do what a key does.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui;
use leafwing_input_manager::prelude::InputMap;

use crate::game::input::{Action, Binding, InputState, Press};

#[derive(SystemParam)]
pub(super) struct Buttons<'w, 's> {
    tables: Query<'w, 's, &'static InputMap<Action>>,
    pub input: Res<'w, InputState>,
    commands: Commands<'w, 's>,
}

impl Buttons<'_, '_> {
    pub fn key_of(&self, action: Action) -> String {
        let first = self.tables.iter().flat_map(|table| Binding::all_of(action, table)).next();
        first.map_or("no key".into(), |binding| self.input.key_names.name(binding))
    }

    /// Its tooltip ends with the key.
    pub fn show(&mut self, ui: &mut egui::Ui, action: Action, button: egui::Button, tooltip: &str) {
        let tooltip = format!("{tooltip}  [{}]", self.key_of(action));
        if ui.add(button).on_disabled_hover_text(&tooltip).on_hover_text(&tooltip).clicked() {
            self.commands.trigger(Press::of(action));
        }
    }

    pub fn plain(&mut self, ui: &mut egui::Ui, action: Action, label: &str, tooltip: &str) {
        self.show(ui, action, egui::Button::new(label), tooltip);
    }
}
