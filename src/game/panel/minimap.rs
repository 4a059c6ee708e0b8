//! The minimap. The left button moves the camera and the right one gives orders.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};

use super::card;
use crate::game::camera::Rig;
use crate::game::input::{Action, Hands};
use crate::game::orders::OrderAt;
use crate::game::selection::Selection;
use crate::game::view::Sight;
use crate::sim::{Battlefield, Body, GroupIndex, Groups};

const SIDE: f32 = 150.0;
const REDRAW_SECONDS: f64 = 0.2;
const MAX_DOTS: usize = 20_000;

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    (sight, hands, field): (Sight, Res<Hands>, Res<Battlefield>),
    (groups, selection, units): (Res<Groups>, Res<Selection>, Query<(Entity, &Body, &GroupIndex)>),
    mut rig: Option<ResMut<Rig>>,
    mut picture: Local<Option<(egui::TextureHandle, f64)>>,
    mut commands: Commands,
) -> Option<egui::Rect> {
    let (map, now) = (field.grid().size().as_vec2(), context.input(|input| input.time));
    let zoom = SIDE.min(context.content_rect().height() / 4.0) / map.max_element();
    let pixels = (map * zoom).ceil().max(Vec2::ONE).as_uvec2();
    if picture.as_ref().is_none_or(|(_, drawn)| now - drawn > REDRAW_SECONDS) {
        let mut image =
            egui::ColorImage::filled([pixels.x as usize, pixels.y as usize], Color32::from_rgb(84, 118, 66));
        for (index, pixel) in (0..).zip(&mut image.pixels) {
            // A wall thinner than a pixel still shows.
            let centre = (UVec2::new(index % pixels.x, index / pixels.x).as_vec2() + 0.5) / zoom;
            if field.grid().free_distance(centre) < 0.5 / zoom - 1.0 {
                *pixel = Color32::from_rgb(206, 198, 184);
            }
        }
        for (entity, body, &group) in units.iter().step_by(units.iter().len() / MAX_DOTS + 1) {
            let (at, [red, green, blue]) = ((body.position * zoom).as_uvec2().min(pixels - 1), groups.color(group));
            image[(at.x as usize, at.y as usize)] =
                if selection.contains(entity) { Color32::WHITE } else { Color32::from_rgb(red, green, blue) };
        }
        match &mut *picture {
            Some((texture, drawn)) => (_, *drawn) = (texture.set(image, default()), now),
            None => *picture = Some((context.load_texture("minimap", image, default()), now)),
        }
    }
    let texture = picture.as_ref()?.0.id();
    Some(card(context, "minimap", egui::Align2::RIGHT_BOTTOM, |ui| {
        let response = ui.add(
            egui::Image::new((texture, egui::Vec2::from((map * zoom).to_array()))).sense(egui::Sense::click_and_drag()),
        );
        let corner = response.rect.min;
        if let Some(view) = sight.view() {
            let outline = view.footprint().map(|point| corner + egui::Vec2::from((point * zoom).to_array()));
            ui.painter_at(response.rect)
                .add(egui::Shape::closed_line(outline.into(), egui::Stroke::new(1.0, Color32::WHITE)));
        }
        let Some(at) =
            response.interact_pointer_pos().map(|pointer| Vec2::new(pointer.x - corner.x, pointer.y - corner.y) / zoom)
        else {
            return;
        };
        if response.secondary_clicked() || response.drag_stopped_by(egui::PointerButton::Secondary) {
            commands.trigger(OrderAt {
                to: at,
                queue: hands.holds(Action::Add) || ui.input(|input| input.modifiers.shift),
            });
        } else if let Some(rig) =
            rig.as_mut().filter(|_| response.clicked() || ui.input(|input| input.pointer.primary_down()))
        {
            rig.focus = at;
        }
    }))
}
