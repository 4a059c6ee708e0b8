//! The panel's sizes, colours and frame.

use bevy_egui::egui;

/// At 1280 pixels the panel stays clear of the middle half of the window.
pub(super) const WIDTH: f32 = 268.0;
pub(super) const MARGIN: f32 = 8.0;
pub(super) const ACCENT: egui::Color32 = egui::Color32::from_rgb(255, 214, 102);
pub(super) const WARNING: egui::Color32 = egui::Color32::from_rgb(255, 150, 120);

/// A translucent card in a corner of the window.
pub(super) fn card(
    context: &egui::Context,
    name: &str,
    corner: egui::Align2,
    content: impl FnOnce(&mut egui::Ui),
) -> egui::Rect {
    let frame = egui::Frame::new()
        .fill(egui::Color32::from_rgba_unmultiplied(24, 28, 34, 240))
        .corner_radius(7)
        .inner_margin(9);
    let area = egui::Area::new(egui::Id::new(name)).anchor(corner, -corner.to_sign() * MARGIN).fade_in(false);
    let shown = area.show(context, |ui| {
        *ui.visuals_mut() = egui::Visuals::dark();
        ui.visuals_mut().widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(205);
        ui.visuals_mut().selection.bg_fill = egui::Color32::from_rgb(52, 100, 190);
        ui.style_mut().animation_time = 0.0;
        ui.style_mut().interaction.selectable_labels = false;
        frame.show(ui, content);
    });
    shown.response.rect
}
