//! Fields and sliders that the sections share.

use bevy_egui::egui::{self, Slider};

use super::style::WIDTH;

/// A text field with a button. True when either submits it.
pub(super) fn submit_field(ui: &mut egui::Ui, text: &mut String, hint: &str, button: &str) -> bool {
    let row = ui.horizontal(|ui| {
        let field = ui.add(egui::TextEdit::singleline(text).hint_text(hint).desired_width(WIDTH - 66.0));
        ui.button(button).clicked() || field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
    });
    row.inner
}

pub(super) fn texture(context: &egui::Context, picture: &image::RgbaImage) -> egui::TextureHandle {
    let size = [picture.width() as usize, picture.height() as usize];
    context.load_texture(
        "picture",
        egui::ColorImage::from_rgba_unmultiplied(size, picture),
        egui::TextureOptions::LINEAR,
    )
}

/// Minutes and seconds.
pub(super) fn time_of(tick: u32) -> String {
    let seconds = crate::engine::seconds_of(tick) as u32;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// A part of the panel that folds away.
pub(super) fn section(
    ui: &mut egui::Ui,
    [title, tooltip]: [&str; 2],
    is_open: bool,
    content: impl FnOnce(&mut egui::Ui),
) {
    let header = egui::CollapsingHeader::new(egui::RichText::new(title).strong()).default_open(is_open);
    header.show_unindented(ui, content).header_response.on_hover_text(tooltip);
}

/// A slider for a setting that can be left automatic.
pub(super) fn optional_slider<T: egui::emath::Numeric>(
    ui: &mut egui::Ui,
    value: &mut Option<T>,
    automatic: T,
    range: std::ops::RangeInclusive<T>,
    [label, tooltip]: [&str; 2],
) {
    ui.horizontal(|ui| {
        let mut shown = value.unwrap_or(automatic);
        let slider = Slider::new(&mut shown, range)
            .clamping(egui::SliderClamping::Edits)
            .logarithmic(T::INTEGRAL)
            .max_decimals(if T::INTEGRAL { 0 } else { 2 });
        if ui.add(slider.text(label)).on_hover_text(tooltip).changed() {
            *value = Some(shown);
        }
        if ui.selectable_label(value.is_none(), "auto").on_hover_text("Let the game choose").clicked() {
            *value = None;
        }
    });
}
