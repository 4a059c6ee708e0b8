//! The Formation section: the list, and the selection's own settings, which re-form it as they change.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Slider};

use super::buttons::Buttons;
use super::dialog::{Dialog, FileKind};
use super::opening::WordFont;
use super::style::WARNING;
use super::thumbnail::{Subject, Thumbnail};
use super::widgets::{optional_slider, section, submit_field};
use crate::engine::Fitted;
use crate::engine::{Party, Regiment};
use crate::formation::{Formation, Ink};
use crate::game::MapUnits;
use crate::game::command::reform::{Reform, parties_as_they_stand, subjects};
use crate::game::formations::list::{Entry, Formations};
use crate::game::input::Action;
use crate::game::selection::list::Selection;
use crate::game::session::Session;
use crate::game::view::sight::Sight;
use crate::math;

/// While a slider moves, the units get a new order this often.
const REFORM_SECONDS: f64 = 0.15;
/// The units that are shown are looked at afresh so many a second.
const UNITS_PER_SECOND: f64 = 50_000.0;
const MAX_NAME_LETTERS: usize = 16;

/// The largest party of the selection, or of everyone. Its formation is the one that the panel shows.
#[derive(Resource, Default)]
pub(in crate::game) struct Shown(pub Option<(Party, Entry)>);

pub(super) fn find_shown(
    (units, selection, formations): (MapUnits, Res<Selection>, Res<Formations>),
    time: Res<Time<Real>>,
    mut shown: ResMut<Shown>,
    mut known: Local<(f64, Vec<Regiment>)>,
) {
    let now = time.elapsed_secs_f64();
    let is_due = (now - known.0) * UNITS_PER_SECOND >= units.state().unit_count() as f64;
    let regiments = units.state().regiments();
    let drills = |regiment: &Regiment| (regiment.drill.clone(), regiment.joint.clone());
    if is_due || selection.is_changed() || !regiments.iter().map(drills).eq(known.1.iter().map(drills)) {
        *known = (now, regiments.to_vec());
        let largest = parties_as_they_stand(units.state(), &subjects(&units, &selection)).into_iter().next();
        shown.0 = largest.map(|party| {
            // Making an entry of a picture that the list lacks is too slow to do in each frame.
            let last = shown.0.take().filter(|(last, _)| last.drill == party.drill && !formations.is_changed());
            let entry = last.map_or_else(|| formations.entry_of(&party.drill), |(_, entry)| entry);
            (party, entry)
        });
    }
}

#[derive(Default)]
pub(super) struct State {
    word: String,
    error: Option<String>,
    thumbnail: Thumbnail,
    /// The formation before and after an adjustment that has yet to be ordered.
    draft: Option<Box<[Entry; 2]>>,
    last_reform: f64,
}

#[derive(SystemParam)]
pub(super) struct Section<'w, 's> {
    formations: ResMut<'w, Formations>,
    shown: Res<'w, Shown>,
    sight: Sight<'w, 's>,
    font: ResMut<'w, WordFont>,
    dialog: ResMut<'w, Dialog>,
    session: Option<Res<'w, Session>>,
    buttons: Buttons<'w, 's>,
    commands: Commands<'w, 's>,
    state: Local<'s, State>,
}

impl Section<'_, '_> {
    /// For a battle it shows the shapes, and folds the pictures and words away.
    pub fn show(&mut self, ui: &mut egui::Ui, is_martial: bool) {
        let Some((party, entry)) = &self.shown.0 else {
            ui.weak(if is_martial { "There is no regiment here." } else { "You have no units. Add some under Build." });
            return;
        };
        let before = self.state.draft.as_ref().map_or(entry, |draft| &draft[1]).clone();
        let army = party.army;
        let up = self.sight.view().map_or(0.0, |view| math::direction_to_bearing(view.up()));
        let facing = before.facing.unwrap_or(math::direction_to_bearing(party.facing)) - up;
        if is_martial {
            self.list(ui, &before, |entry| entry.artwork.is_none());
            section(ui, ["Pictures and words", "For the victory parade"], false, |ui| {
                self.list(ui, &before, |entry| entry.artwork.is_some());
                self.additions(ui);
            });
        } else {
            self.list(ui, &before, |_| true);
            self.additions(ui);
        }
        let subject = Subject { entry: before.clone(), army, facing: facing.round() as i32 };
        let mut entry = before.clone();
        let mut is_reset = false;
        let State { thumbnail, error, .. } = &mut *self.state;
        let fitted = thumbnail.show(ui, subject);
        section(ui, ["Adjust", "The spacing, width and facing of the selected regiments"], false, |ui| {
            picture_settings(ui, &mut entry, error);
            shape_settings(ui, &mut entry, fitted, army.radius);
            ui.horizontal(|ui| {
                is_reset = ui.button("Reset").on_hover_text("Back to the usual spacing, width and facing").clicked();
                let listed = if !before.is_stock() { self.formations.position(&before) } else { None };
                if let Some(index) = listed
                    && ui.button("Remove from the list").clicked()
                {
                    self.formations.0.remove(index);
                }
            });
        });
        if is_reset {
            self.commands.queue(Reform::Reset);
        }
        self.adjust(before, entry, ui.input(|input| input.time));
    }

    fn adjust(&mut self, before: Entry, after: Entry, now: f64) {
        if after != before {
            self.state.draft.get_or_insert_with(|| Box::new([before.clone(), before]))[1] = after;
        }
        if now - self.state.last_reform >= REFORM_SECONDS
            && let Some(draft) = self.state.draft.take()
        {
            self.state.last_reform = now;
            self.commands.queue(Reform::Adjust(draft));
        }
    }

    fn list(&mut self, ui: &mut egui::Ui, shown: &Entry, is_listed: impl Fn(&Entry) -> bool) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for entry in self.formations.0.iter().filter(|entry| is_listed(entry)) {
                let name: String = entry.name.chars().take(MAX_NAME_LETTERS).collect();
                let tooltip =
                    if entry.is_joint() { "All together make this" } else { "Each regiment takes this shape" };
                if ui.selectable_label(entry.name == shown.name, name).on_hover_text(tooltip).clicked() {
                    self.commands.queue(Reform::Pick(entry.clone()));
                }
            }
        });
    }

    fn additions(&mut self, ui: &mut egui::Ui) {
        if submit_field(ui, &mut self.state.word, "A name or a greeting", "Spell") {
            let entry = Entry::from_text(&self.state.word, self.font.0.as_deref());
            self.state.error = entry.as_ref().err().map(ToString::to_string);
            entry.into_iter().for_each(|entry| self.commands.queue(Reform::Pick(self.formations.add(entry))));
        }
        ui.horizontal_wrapped(|ui| {
            if ui
                .button("Picture…")
                .on_hover_text("Form a picture of your own. You can also drop it on the window.")
                .clicked()
            {
                *self.dialog = Dialog::Chooser(FileKind::Picture);
            }
            match &self.font.0 {
                None if ui.button("Font…").on_hover_text("Spell in a font file of your own").clicked() => {
                    *self.dialog = Dialog::Chooser(FileKind::Font);
                }
                Some(path)
                    if ui.button("Usual font").on_hover_text(format!("In place of {}", path.display())).clicked() =>
                {
                    self.font.0 = None;
                }
                _ => {}
            }
            if ui.button("Model…").on_hover_text("Dress the selected regiments in a rigged glTF model").clicked() {
                *self.dialog = Dialog::Chooser(FileKind::Model);
            }
            if self.session.is_some() {
                self.buttons.plain(ui, Action::Film, "Film it", "Save a GIF of the last order, from its start");
            }
        });
        if let Some(error) = &self.state.error {
            ui.colored_label(WARNING, error);
        }
    }
}

fn picture_settings(ui: &mut egui::Ui, entry: &mut Entry, error: &mut Option<String>) {
    let Some(artwork) = &mut entry.artwork else { return };
    ui.horizontal(|ui| {
        ui.label("Stand on");
        for (ink, label, tooltip) in [
            (Ink::Auto, "figure", "What stands out from the background"),
            (Ink::Alpha, "all", "All that is not transparent"),
            (Ink::Light, "light", "The light parts"),
            (Ink::Dark, "dark", "The dark parts"),
        ] {
            if ui.selectable_label(artwork.ink() == ink, label).on_hover_text(tooltip).clicked() {
                *error = artwork.with_ink(ink).map(|inked| *artwork = inked).err().map(|error| error.to_string());
            }
        }
    });
    ui.horizontal(|ui| {
        ui.selectable_value(&mut entry.by_blocks, false, "By count").on_hover_text("Scale the picture to the army");
        ui.selectable_value(&mut entry.by_blocks, true, "By step").on_hover_text("One unit for each block of pixels");
        ui.checkbox(&mut entry.tint, "Its colours").on_hover_text("Each unit takes the colour of its place");
    });
    if entry.by_blocks {
        let step = Slider::new(&mut entry.step, 1..=64).logarithmic(true).clamping(egui::SliderClamping::Edits);
        ui.add(step.text("Step, pixels")).on_hover_text("The side of a block");
        let scale = Slider::new(&mut entry.scale, 0.01..=1.5).logarithmic(true).clamping(egui::SliderClamping::Edits);
        ui.add(scale.text("Scale, m")).on_hover_text("Metres to a pixel");
        ui.checkbox(&mut entry.fit_army, "Fit the army to the picture")
            .on_hover_text("Adds or removes units, in this game only");
    }
}

fn shape_settings(ui: &mut egui::Ui, entry: &mut Entry, fitted: &Fitted, radius: f32) {
    let count = fitted.places.points.len();
    if entry.artwork.is_none() || !entry.by_blocks {
        let range = 2.0 * radius + 0.05..=(12.0 * radius).max(5.0);
        optional_slider(ui, &mut entry.spacing, 3.0 * radius, range, ["Spacing", "Metres from one unit to the next"]);
    }
    if entry.has_ranks() {
        let automatic = match fitted.plan.formation {
            Formation::Ranks(width) => width,
            _ => entry.shape.rank_width(count).unwrap_or(1) as u32,
        };
        optional_slider(ui, &mut entry.width, automatic, 1..=count.clamp(2, 1000) as u32, ["Width", "Units to a rank"]);
    }
    optional_slider(ui, &mut entry.facing, 0.0, 0.0..=360.0, ["Facing", "Degrees clockwise from north"]);
}
