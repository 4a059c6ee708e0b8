//! The Formations section: the list, and settings that re-form the units as they change.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Slider};

use super::offer::Offer;
use super::style::{WARNING, WIDTH};
use super::thumbnail::{Subject, Thumbnail};
use super::widgets::{optional_slider, submit_field, typed_path};
use crate::files::Result;
use crate::formation::Ink;
use crate::game::MapUnits;
use crate::game::formations::{Entry, Formations, typical_radius};
use crate::game::reform::Reform;
use crate::game::selection::Selection;
use crate::game::session::Request;
use crate::scenario::Reading;
use crate::sim::{Battlefield, Unit};

/// While a slider moves, the units get a new order this often.
const REFORM_SECONDS: f64 = 0.15;

#[derive(Default)]
pub(super) struct State {
    path: String,
    word: String,
    font: String,
    error: Option<String>,
    thumbnail: Thumbnail,
    reform_due: bool,
    last_reform: f64,
}

#[derive(SystemParam)]
pub(super) struct Section<'w, 's> {
    formations: ResMut<'w, Formations>,
    selection: Res<'w, Selection>,
    battlefield: Res<'w, Battlefield>,
    units: MapUnits<'w, 's>,
    events: MessageReader<'w, 's, bevy::window::WindowEvent>,
    commands: Commands<'w, 's>,
    state: Local<'s, State>,
}

impl Section<'_, '_> {
    /// A dropped picture joins the list, a font is used for words, and a scenario or map is opened.
    pub fn take_dropped_files(&mut self) {
        let dropped = self.events.read().filter_map(|event| match event {
            bevy::window::WindowEvent::FileDragAndDrop(FileDragAndDrop::DroppedFile { path_buf, .. }) => {
                Some(path_buf.clone())
            }
            _ => None,
        });
        for path in dropped.collect::<Vec<_>>() {
            match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
                Some("ttf" | "otf" | "ttc") => self.state.font = path.display().to_string(),
                Some("toml" | "map") => self.commands.trigger(Request::Open(path)),
                _ if Reading::suiting(&path) == Reading::Landscape => self.commands.insert_resource(Offer(path, None)),
                _ => self.add(Entry::from_file(&path)),
            }
        }
    }

    fn add(&mut self, entry: Result<Entry>) {
        self.state.error = entry.as_ref().err().map(ToString::to_string);
        if let Ok(entry) = entry {
            self.formations.add(entry);
            self.commands.queue(Reform::WhereTheyGo);
        }
    }

    pub fn show(&mut self, ui: &mut egui::Ui) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for index in 0..self.formations.entries.len() {
                let name: String = self.formations.entries[index].name.chars().take(16).collect();
                if ui.selectable_label(index == self.formations.chosen, name).clicked() {
                    self.formations.chosen = index;
                    self.state.reform_due = true;
                }
            }
        });
        let store = &self.units.state().units;
        let (count, radius) = match self.selection.units() {
            [] => (store.roster.len(), typical_radius((0..store.roster.len()).map(|row| store.view(row)))),
            selected => (selected.len(), typical_radius(self.units.each(selected))),
        };
        let radius = radius.unwrap_or(Unit::DEFAULT.radius);
        let mut entry = self.formations.current().clone();
        self.state
            .thumbnail
            .show(ui, Subject { entry: entry.clone(), count, radius, map_size: self.battlefield.grid().size() });
        self.settings(ui, &mut entry, count, radius);
        if entry != *self.formations.current() {
            let chosen = self.formations.chosen;
            self.formations.entries[chosen] = entry;
            self.state.reform_due = true;
        }
        self.additions(ui);

        let now = ui.input(|input| input.time);
        if self.state.reform_due && now - self.state.last_reform >= REFORM_SECONDS {
            self.state.reform_due = false;
            self.state.last_reform = now;
            if self.formations.current().places(count, radius, self.battlefield.grid().size()).is_ok() {
                self.commands.queue(Reform::WhereTheyGo);
            }
        }
    }

    fn settings(&mut self, ui: &mut egui::Ui, entry: &mut Entry, count: usize, radius: f32) {
        if let Some(artwork) = &mut entry.artwork {
            ui.horizontal(|ui| {
                ui.label("Ink");
                for &ink in Ink::ALL {
                    if ui.selectable_label(artwork.ink() == ink, ink.name()).clicked() {
                        self.state.error =
                            artwork.with_ink(ink).map(|inked| *artwork = inked).err().map(|error| error.to_string());
                    }
                }
            });
            ui.horizontal(|ui| {
                ui.selectable_value(&mut entry.by_blocks, false, "By count");
                ui.selectable_value(&mut entry.by_blocks, true, "By step");
                ui.checkbox(&mut entry.tint, "Pixel colours");
            });
        }
        if entry.artwork.is_some() && entry.by_blocks {
            ui.add(
                Slider::new(&mut entry.step, 1..=64)
                    .logarithmic(true)
                    .clamping(egui::SliderClamping::Edits)
                    .text("Step, pixels"),
            );
            ui.add(
                Slider::new(&mut entry.scale, 0.01..=1.5)
                    .logarithmic(true)
                    .clamping(egui::SliderClamping::Edits)
                    .text("Scale, m"),
            );
            ui.checkbox(&mut entry.fit_army, "Fit the army to the picture");
        } else {
            optional_slider(ui, &mut entry.spacing, 3.0 * radius, 0.5..=(12.0 * radius).max(5.0), "Spacing");
        }
        if entry.has_ranks() {
            let automatic = entry.automatic_width(count, radius, self.battlefield.grid().size());
            optional_slider(ui, &mut entry.width, automatic, 1..=count.clamp(2, 1000) as u32, "Width");
        }
        optional_slider(ui, &mut entry.facing, 0.0, 0.0..=360.0, "Facing");
    }

    fn additions(&mut self, ui: &mut egui::Ui) {
        if submit_field(ui, &mut self.state.word, "A word to spell", "Spell") {
            let font = Some(typed_path(&self.state.font)).filter(|path| !path.as_os_str().is_empty());
            self.add(Entry::from_text(&self.state.word, font.as_deref()));
        }
        if !self.state.word.is_empty() || !self.state.font.is_empty() {
            ui.add(
                egui::TextEdit::singleline(&mut self.state.font)
                    .hint_text("Font file (optional)")
                    .desired_width(WIDTH - 66.0),
            );
        }
        if submit_field(ui, &mut self.state.path, "A picture's path, or drop a file", "Load") {
            self.add(Entry::from_file(&typed_path(&self.state.path)));
        }
        if let Some(error) = &self.state.error {
            ui.colored_label(WARNING, error);
        }
        if self.formations.current().artwork.is_some()
            && self.formations.entries.len() > 1
            && ui.small_button("Remove from the list").clicked()
        {
            let chosen = std::mem::take(&mut self.formations.chosen);
            self.formations.entries.remove(chosen);
        }
    }
}
