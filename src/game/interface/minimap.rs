//! The minimap. The left button moves the camera and the right one gives orders.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};
use image::RgbImage;

use super::style::{card_at, is_stacked};
use crate::game::MapUnits;
use crate::game::camera::Rig;
use crate::game::command::orders::OrderAt;
use crate::game::draw::{CurrentRelief, ReliefChanged};
use crate::game::input::{Action, InputState};
use crate::game::render::chart;
use crate::game::selection::list::Selection;
use crate::game::view::sight::Sight;
use crate::sim::WallsChanged;

const SIDE: f32 = 150.0;
/// The points from the bottom of the regiments' bar to a card over it.
const OVER_THE_BAR: f32 = 98.0;
const REDRAW_SECONDS: f64 = 0.33;

/// What the minimap shows between redraws.
#[derive(Default)]
pub(super) struct Drawn {
    ground: RgbImage,
    /// The ground with the units on it.
    picture: Option<egui::TextureHandle>,
    zoom: f32,
    at_seconds: f64,
}

/// In points.
pub(super) fn side(context: &egui::Context) -> f32 {
    SIDE.min(context.content_rect().size().min_elem() / 4.5).max(8.0)
}

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    (sight, input, relief): (Sight, Res<InputState>, Option<Res<CurrentRelief>>),
    (selection, units): (Res<Selection>, MapUnits),
    mut rig: Option<ResMut<Rig>>,
    (mut walls, mut ground): (MessageReader<WallsChanged>, MessageReader<ReliefChanged>),
    mut drawn: Local<Drawn>,
    mut commands: Commands,
) -> Option<egui::Rect> {
    let state = units.state();
    let now = context.input(|input| input.time);
    let zoom = chart::zoom_for(state, side(context));
    // Messages may have been missed while the interface was hidden.
    let was_hidden = now - drawn.at_seconds > 3.0 * REDRAW_SECONDS;
    let is_stale = walls.read().count() + ground.read().count() > 0 || drawn.zoom != zoom || was_hidden;
    // A picture of as many pixels as the screen gives it loses no thin wall.
    let pixels_per_cell = zoom * context.pixels_per_point();
    if is_stale {
        drawn.ground = chart::ground(state, relief.as_ref().and_then(|relief| relief.0.as_deref()), pixels_per_cell);
        drawn.zoom = zoom;
    }
    if is_stale || now - drawn.at_seconds > REDRAW_SECONDS {
        let mut picture = drawn.ground.clone();
        let is_selected = |id| units.commanded([id].into_iter()).any(|entity| selection.contains(entity));
        chart::add_units(&mut picture, (state, &units.unseen), pixels_per_cell, |unit| is_selected(unit.id));
        let picture = egui::ColorImage::from_rgb([picture.width() as usize, picture.height() as usize], &picture);
        drawn.picture = Some(context.load_texture("minimap", picture, egui::TextureOptions::LINEAR));
        drawn.at_seconds = now;
    }
    let picture = drawn.picture.as_ref()?;
    let offset = egui::vec2(0.0, if is_stacked(context) { -OVER_THE_BAR } else { 0.0 });
    Some(card_at(context, "minimap", egui::Align2::RIGHT_BOTTOM, offset, |ui| {
        let size = (state.grid().size().as_vec2() * zoom).round().max(Vec2::ONE);
        let (response, painter) = ui.allocate_painter(size.to_array().into(), egui::Sense::click_and_drag());
        let corner = response.rect.min;
        egui::Image::new(picture).paint_at(ui, response.rect);
        if let Some(view) = sight.view() {
            let outline = view.footprint().map(|point| corner + egui::Vec2::from((point * zoom).to_array()));
            painter.add(egui::Shape::closed_line(outline.into(), egui::Stroke::new(1.0, Color32::WHITE)));
        }
        let Some(at) =
            response.interact_pointer_pos().map(|pointer| Vec2::new(pointer.x - corner.x, pointer.y - corner.y) / zoom)
        else {
            return;
        };
        if response.secondary_clicked() || response.drag_stopped_by(egui::PointerButton::Secondary) {
            commands.trigger(OrderAt {
                to: at,
                queue: input.holds(Action::Add) || ui.input(|input| input.modifiers.shift),
            });
        } else if let Some(rig) =
            rig.as_mut().filter(|_| response.clicked() || ui.input(|input| input.pointer.primary_down()))
        {
            rig.focus = at;
        }
    }))
}
