//! The panel's sizes, colours and frames.

use bevy_egui::egui;

/// At 1280 pixels the panel stays clear of the middle half of the window.
pub(super) const WIDTH: f32 = 268.0;
pub(super) const MARGIN: f32 = 8.0;
const PADDING: i8 = 9;
/// A window under this many points wide, as a phone's is, has its cards above one another.
const STACKED_WIDTH: f32 = 620.0;
pub(super) const ACCENT: egui::Color32 = egui::Color32::from_rgb(255, 214, 102);
pub(super) const WARNING: egui::Color32 = egui::Color32::from_rgb(255, 150, 120);

pub(super) fn is_stacked(context: &egui::Context) -> bool {
    context.content_rect().width() < STACKED_WIDTH
}

/// From the window's left edge to where other cards may begin.
pub(super) fn beside_panel(context: &egui::Context) -> f32 {
    if is_stacked(context) { MARGIN } else { WIDTH + 2.0 * (MARGIN + PADDING as f32) }
}

pub(super) fn frame() -> egui::Frame {
    egui::Frame::new()
        .fill(egui::Color32::from_rgba_unmultiplied(24, 28, 34, 244))
        .corner_radius(7)
        .inner_margin(PADDING)
}

fn dress(ui: &mut egui::Ui) {
    *ui.visuals_mut() = egui::Visuals::dark();
    ui.visuals_mut().widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(215);
    ui.visuals_mut().widgets.inactive.fg_stroke.color = egui::Color32::from_gray(215);
    ui.visuals_mut().weak_text_color = Some(egui::Color32::from_gray(160));
    ui.visuals_mut().selection.bg_fill = egui::Color32::from_rgb(52, 100, 190);
    ui.style_mut().animation_time = 0.0;
    ui.style_mut().interaction.selectable_labels = false;
    ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
}

/// A translucent card in a corner of the window.
pub(super) fn card(
    context: &egui::Context,
    name: &str,
    corner: egui::Align2,
    content: impl FnOnce(&mut egui::Ui),
) -> egui::Rect {
    card_at(context, name, corner, egui::Vec2::ZERO, content)
}

/// A card that is moved from its corner.
pub(super) fn card_at(
    context: &egui::Context,
    name: &str,
    corner: egui::Align2,
    offset: egui::Vec2,
    content: impl FnOnce(&mut egui::Ui),
) -> egui::Rect {
    let area = egui::Area::new(egui::Id::new(name)).anchor(corner, offset - corner.to_sign() * MARGIN).fade_in(false);
    let shown = area.show(context, |ui| {
        dress(ui);
        frame().show(ui, content);
    });
    shown.response.rect
}

/// A card at a point, which takes no input.
pub(super) fn floating(context: &egui::Context, name: &str, at: egui::Pos2, content: impl FnOnce(&mut egui::Ui)) {
    let area = egui::Area::new(egui::Id::new(name)).fixed_pos(at).order(egui::Order::Tooltip).fade_in(false);
    area.interactable(false).show(context, |ui| {
        dress(ui);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        frame().show(ui, content);
    });
}

/// A card in the middle that takes all input, at most so wide. Tells whether the player has dismissed it.
pub(super) fn dialog(context: &egui::Context, title: &str, width: f32, content: impl FnOnce(&mut egui::Ui)) -> bool {
    let shown = modal(context, title, width, |ui| {
        let head = ui.horizontal(|ui| {
            heading(ui, title);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.button("Close").clicked()).inner
        });
        content(ui);
        head.inner
    });
    shown.inner || shown.backdrop_response.clicked()
}

/// A dialog that only its own buttons end. A click that brings the window back to the front leaves it be.
#[cfg(feature = "network")]
pub(super) fn question(context: &egui::Context, title: &str, width: f32, content: impl FnOnce(&mut egui::Ui)) {
    modal(context, title, width, |ui| {
        heading(ui, title);
        content(ui);
    });
}

fn heading(ui: &mut egui::Ui, title: &str) {
    ui.label(egui::RichText::new(title).heading().color(ACCENT));
}

fn modal<T>(
    context: &egui::Context,
    title: &str,
    width: f32,
    content: impl FnOnce(&mut egui::Ui) -> T,
) -> egui::ModalResponse<T> {
    let id = egui::Id::new(title);
    let modal = egui::Modal::new(id)
        .area(egui::Modal::default_area(id).fade_in(false))
        .frame(frame().fill(egui::Color32::from_rgb(24, 28, 34)));
    modal.show(context, |ui| {
        dress(ui);
        ui.set_width(width.min(context.content_rect().width() - 5.0 * MARGIN));
        content(ui)
    })
}

/// The part of a dialog that scrolls. It leaves so many points of the window's height to the rest.
pub(super) fn scrolling(ui: &mut egui::Ui, rest: f32, content: impl FnOnce(&mut egui::Ui)) {
    let height = (ui.ctx().content_rect().height() - rest).max(60.0);
    egui::ScrollArea::both()
        .max_height(height)
        .min_scrolled_height(height)
        .auto_shrink([false, true])
        .show(ui, content);
}
