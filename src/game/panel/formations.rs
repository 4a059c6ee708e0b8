//! The Formations section: the list, a thumbnail of the places, and settings that re-form the units as they change.

use std::path::{Path, PathBuf};

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Slider};

use super::{WARNING, WIDTH};
use crate::files::Result;
use crate::formation::{Ink, Places};
use crate::game::formations::{Entry, Formations, extent};
use crate::game::orders::Reform;
use crate::game::selection::Selection;
use crate::game::session::Request;
use crate::sim::{Battlefield, Unit};

const THUMBNAIL_HEIGHT: f32 = 104.0;
const MAX_DOTS: usize = 3000;
/// While a slider moves, the units get a new order this often.
const REFORM_SECONDS: f64 = 0.15;

struct Preview {
    /// What it was made for: the entry, the head count and the largest radius.
    subject: (Entry, usize, f32),
    places: Result<Places>,
    /// The picture, and the rectangle in metres that it covers.
    backdrop: Option<(egui::TextureHandle, Rect)>,
}

#[derive(Default)]
pub(super) struct State {
    path: String,
    word: String,
    font: String,
    error: Option<String>,
    preview: Option<Preview>,
    reform_due: bool,
    last_reform: f64,
}

#[derive(SystemParam)]
pub(super) struct Section<'w, 's> {
    formations: ResMut<'w, Formations>,
    selection: Res<'w, Selection>,
    field: Res<'w, Battlefield>,
    units: Query<'w, 's, &'static Unit>,
    events: MessageReader<'w, 's, bevy::window::WindowEvent>,
    commands: Commands<'w, 's>,
    state: Local<'s, State>,
}

/// A path as people paste it, with spaces or quotes round it.
pub(super) fn typed_path(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches(['"', '\'']));
    path.strip_prefix("~").ok().zip(std::env::home_dir()).map_or(path.into(), |(rest, home)| home.join(rest))
}

/// A text field with a button. True when either submits it.
pub(super) fn submit_field(ui: &mut egui::Ui, text: &mut String, hint: &str, button: &str) -> bool {
    let row = ui.horizontal(|ui| {
        let field = ui.add(egui::TextEdit::singleline(text).hint_text(hint).desired_width(WIDTH - 66.0));
        ui.button(button).clicked() || field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
    });
    row.inner && !text.trim().is_empty()
}

/// A slider for a setting that can be left automatic.
fn optional_slider<T: egui::emath::Numeric>(
    ui: &mut egui::Ui,
    value: &mut Option<T>,
    automatic: T,
    range: std::ops::RangeInclusive<T>,
    label: &str,
) {
    ui.horizontal(|ui| {
        let mut shown = value.unwrap_or(automatic);
        let slider = Slider::new(&mut shown, range)
            .clamping(egui::SliderClamping::Edits)
            .logarithmic(T::INTEGRAL)
            .max_decimals(if T::INTEGRAL { 0 } else { 2 });
        if ui.add(slider.text(label)).changed() {
            *value = Some(shown);
        }
        if ui.selectable_label(value.is_none(), "auto").clicked() {
            *value = None;
        }
    });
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
                    (self.formations.chosen, self.state.reform_due) = (index, true);
                }
            }
        });
        let radii = self
            .units
            .iter_many(self.selection.units())
            .chain(self.units.iter().take(if self.selection.units().is_empty() { usize::MAX } else { 0 }));
        let (count, radius) = radii.fold((0, 0.1), |(count, most), unit| (count + 1, unit.radius.max(most)));
        self.thumbnail(ui, count, radius);
        let mut entry = self.formations.current().clone();
        self.settings(ui, &mut entry, count, radius);
        if entry != *self.formations.current() {
            let chosen = self.formations.chosen;
            (self.formations.entries[chosen], self.state.reform_due) = (entry, true);
        }
        self.additions(ui);

        let now = ui.input(|input| input.time);
        if self.state.reform_due && now - self.state.last_reform >= REFORM_SECONDS {
            (self.state.reform_due, self.state.last_reform) = (false, now);
            if self.formations.current().places(count, radius, self.field.grid().size()).is_ok() {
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
            optional_slider(
                ui,
                &mut entry.width,
                count.isqrt().max(1) as u32,
                1..=count.clamp(2, 1000) as u32,
                "Width",
            );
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

    fn thumbnail(&mut self, ui: &mut egui::Ui, count: usize, radius: f32) {
        let subject = (self.formations.current().clone(), count, radius);
        self.state.preview.take_if(|preview| preview.subject != subject);
        let preview =
            self.state.preview.get_or_insert_with(|| Preview::new(ui.ctx(), subject, self.field.grid().size()));
        let (response, painter) = ui.allocate_painter(egui::vec2(WIDTH - 10.0, THUMBNAIL_HEIGHT), egui::Sense::hover());
        painter.rect_filled(response.rect, 4.0, Color32::from_rgb(44, 62, 42));
        let places = match &preview.places {
            Ok(places) => places,
            Err(reason) => return drop(ui.colored_label(WARNING, reason.to_string())),
        };
        let (min, max) = crate::math::bounds(places.points.iter().copied());
        let size = extent(places);
        let zoom = (Vec2::from(<[f32; 2]>::from(response.rect.size() * 0.9)) / (size + 4.0 * radius)).min_element();
        let to_screen =
            |point: Vec2| response.rect.center() + egui::Vec2::from(((point - min.midpoint(max)) * zoom).to_array());
        if let Some((texture, area)) = &preview.backdrop {
            let whole = egui::Rect::from_min_max(egui::pos2(0.0, 0.0), egui::pos2(1.0, 1.0));
            painter.image(
                texture.id(),
                egui::Rect::from_min_max(to_screen(area.min), to_screen(area.max)),
                whole,
                Color32::from_white_alpha(110),
            );
        }
        let dot = egui::Vec2::splat((1.6 * radius * zoom).clamp(1.0, 5.0));
        let mut dots = egui::Mesh::default();
        let shown = places.points.iter().step_by((places.points.len() / MAX_DOTS) | 1);
        shown.for_each(|&point| {
            dots.add_colored_rect(egui::Rect::from_center_size(to_screen(point), dot), Color32::WHITE)
        });
        painter.add(dots);
        let blocks = preview.subject.0.artwork.is_some() && preview.subject.0.by_blocks && !preview.subject.0.fit_army;
        let blocks = if blocks {
            format!(" for {} blocks", preview.subject.0.block_count().unwrap_or(0))
        } else {
            String::new()
        };
        ui.label(format!("{} units{blocks}, {:.1} × {:.1} m", places.points.len(), size.x, size.y));
    }
}

impl Preview {
    fn new(context: &egui::Context, subject: (Entry, usize, f32), map_size: IVec2) -> Self {
        let (entry, count, radius) = &subject;
        let places = entry.places(*count, *radius, map_size);
        let backdrop =
            entry.artwork.as_ref().zip(places.as_ref().ok()).filter(|_| *count > 0).map(|(artwork, places)| {
                let (picture, size) = (&artwork.picture, artwork.picture.size().as_vec2());
                let area = if entry.by_blocks {
                    Rect::from_center_size(Vec2::ZERO, size * entry.scale)
                } else {
                    let (pitch, centres) = picture.spread_in_pixels(*count);
                    let scale = entry.plan(Vec2::ZERO, Vec2::NEG_Y).spacing_for(*radius) / pitch;
                    let corner = places.points[0] - centres[0] * scale;
                    Rect::from_corners(corner, corner + size * scale)
                };
                let small = image::DynamicImage::from(picture.pixels().clone()).thumbnail(256, 256).into_rgba8();
                let image =
                    egui::ColorImage::from_rgba_unmultiplied([small.width() as usize, small.height() as usize], &small);
                (context.load_texture("formation", image, default()), area)
            });
        Self { subject, places, backdrop }
    }
}
