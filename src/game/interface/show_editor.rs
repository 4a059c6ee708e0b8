//! The Show section: a list of formations with hold times.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui;

use super::formations::Shown;
use crate::game::command::show::{self, MAX_HOLD_SECONDS, Show, Step};
use crate::game::command::undo::{History, WindowChanged};
use crate::game::formations::list::{Entry, Formations};
use crate::game::session::{Request, Subject};
use crate::scenario::Script;

const USUAL_HOLD_SECONDS: f32 = 3.0;

#[derive(SystemParam)]
pub(super) struct Section<'w, 's> {
    show: Option<ResMut<'w, Show>>,
    shown: Res<'w, Shown>,
    formations: Res<'w, Formations>,
    history: ResMut<'w, History>,
    commands: Commands<'w, 's>,
}

impl Section<'_, '_> {
    pub fn has_show(&self) -> bool {
        self.show.is_some()
    }

    pub fn show(&mut self, ui: &mut egui::Ui) {
        let Some(show) = self.show.as_deref_mut() else { return };
        let before = show.clone();
        show_steps(ui, &mut show.steps);
        let mut add = |formation: &Entry| {
            show.steps.push(Step { formation: formation.clone(), hold_seconds: USUAL_HOLD_SECONDS })
        };
        ui.horizontal(|ui| {
            if let Some((_, entry)) = &self.shown.0
                && ui.button("Add this formation").on_hover_text("The one above, as you have adjusted it").clicked()
            {
                add(entry);
            }
            ui.menu_button("Add another…", |ui| {
                egui::ScrollArea::vertical().show(ui, |ui| {
                    self.formations.0.iter().filter(|entry| ui.button(&entry.name).clicked()).for_each(&mut add);
                });
            });
        });
        ui.add_enabled_ui(!show.steps.is_empty(), |ui| {
            ui.horizontal_wrapped(|ui| {
                if ui.button("Play").on_hover_text("With the selection, or with everyone").clicked() {
                    self.commands.queue(|world: &mut World| _ = show::play(world));
                }
                if ui.button("End").on_hover_text("Stay in the present formation").clicked() {
                    self.commands.insert_resource(Script::default());
                }
                ui.checkbox(&mut show.loops, "Loop").on_hover_text("Start again after the last");
                if ui.button("Save show").on_hover_text("As a scenario, among the saved games").clicked() {
                    self.commands.trigger(Request::SaveShow(show.steps[0].formation.name.clone()));
                }
                if ui.button("Film show").on_hover_text("Save a GIF of the whole show").clicked() {
                    self.commands.queue(Subject::Show);
                }
            });
        });
        if *show != before {
            self.history.has_unsaved_work = true;
            self.commands.trigger(WindowChanged);
        }
    }
}

fn show_steps(ui: &mut egui::Ui, steps: &mut Vec<Step>) {
    let count = steps.len();
    let mut swapped = None;
    let mut removed = None;
    for (index, step) in steps.iter_mut().enumerate() {
        ui.horizontal(|ui| {
            for (label, tooltip, other) in [("⏶", "Earlier", index.wrapping_sub(1)), ("⏷", "Later", index + 1)] {
                if ui.add_enabled(other < count, egui::Button::new(label)).on_hover_text(tooltip).clicked() {
                    swapped = Some((index, other));
                }
            }
            removed = ui.button("×").on_hover_text("Take it out of the show").clicked().then_some(index).or(removed);
            let hold =
                egui::DragValue::new(&mut step.hold_seconds).range(0.0..=MAX_HOLD_SECONDS).speed(0.1).max_decimals(1);
            ui.add(hold.suffix(" s")).on_hover_text("How long it stands once it has formed");
            ui.add(egui::Label::new(format!("{}. {}", index + 1, step.formation.name)).truncate());
        });
    }
    swapped.into_iter().for_each(|(a, b)| steps.swap(a, b));
    removed.into_iter().for_each(|index| _ = steps.remove(index));
}
