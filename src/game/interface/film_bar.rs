//! The progress of a film, in the strip of the window that the film leaves out.

use bevy::prelude::*;
use bevy_egui::egui;

use crate::game::session::Film;

pub(super) fn show(InRef(context): InRef<egui::Context>, mut film: ResMut<Film>) {
    let window = context.content_rect();
    let strip = window.with_min_y(window.bottom() - (Film::STRIP_PIXELS - 2.0) / context.zoom_factor());
    egui::Area::new("film".into()).fixed_pos(strip.min).constrain(false).fade_in(false).show(context, |ui| {
        ui.set_clip_rect(strip);
        ui.painter().rect_filled(strip, 0, egui::Color32::from_rgb(24, 28, 34));
        let row = egui::UiBuilder::new().max_rect(strip.shrink2(egui::vec2(10.0, 0.0)));
        ui.scope_builder(row.layout(egui::Layout::right_to_left(egui::Align::Center)), |ui| {
            if ui.button("Stop here").clicked() || ui.input(|input| input.key_pressed(egui::Key::Escape)) {
                film.stop();
            }
            ui.add(egui::ProgressBar::new(film.progress()).text(format!("Filming, {:.0}%", 100.0 * film.progress())));
        });
    });
}
