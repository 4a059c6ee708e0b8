//! The minimap. The left button moves the camera and the right one gives orders.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};

use super::card;
use crate::game::camera::Rig;
use crate::game::input::{Action, Hands};
use crate::game::orders::OrderAt;
use crate::game::selection::Selection;
use crate::game::view::Sight;
use crate::map::CellRect;
use crate::sim::{Battlefield, Body, GroupIndex, Groups};

const SIDE: f32 = 150.0;
const REDRAW_SECONDS: f64 = 0.33;
const GRASS: Color32 = Color32::from_rgb(84, 118, 66);
const WALL: Color32 = Color32::from_rgb(206, 198, 184);
const MAX_DOTS: usize = 20_000;

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    (sight, hands, field): (Sight, Res<Hands>, Res<Battlefield>),
    (groups, selection, units): (Res<Groups>, Res<Selection>, Query<(Entity, &Body, &GroupIndex)>),
    mut rig: Option<ResMut<Rig>>,
    mut picture: Local<(egui::Mesh, f64)>,
    mut commands: Commands,
) -> Option<egui::Rect> {
    let (map, now) = (field.grid().size().as_vec2(), context.input(|input| input.time));
    let zoom = SIDE.min(context.content_rect().height() / 4.0) / map.max_element();
    let pixels = (map * zoom).ceil().max(Vec2::ONE).as_uvec2();
    // A mesh and not a texture, because a texture is blank for a frame after each change.
    if picture.0.is_empty() || now - picture.1 > REDRAW_SECONDS {
        let (width, mut mesh) = (pixels.x as usize, egui::Mesh::default());
        // A wall thinner than a pixel still shows.
        let terrain = |cell: IVec2| {
            if field.grid().free_distance((cell.as_vec2() + 0.5) / zoom) < 0.5 / zoom - 1.0 { WALL } else { GRASS }
        };
        let mut colors: Vec<Color32> =
            CellRect { min: IVec2::ZERO, max: pixels.as_ivec2() }.cells().map(terrain).collect();
        for (entity, body, &group) in units.iter().step_by(units.iter().len() / MAX_DOTS + 1) {
            let (at, [red, green, blue]) = ((body.position * zoom).as_uvec2().min(pixels - 1), groups.color(group));
            colors[at.y as usize * width + at.x as usize] =
                if selection.contains(entity) { Color32::WHITE } else { Color32::from_rgb(red, green, blue) };
        }
        mesh.add_colored_rect(egui::Rect::from_min_size(egui::Pos2::ZERO, pixels.as_vec2().to_array().into()), GRASS);
        for (y, row) in colors.chunks(width).enumerate() {
            row.chunk_by(|a, b| a == b).fold(0.0, |x, run| {
                if run[0] != GRASS {
                    mesh.add_colored_rect(
                        egui::Rect::from_min_size(egui::pos2(x, y as f32), egui::vec2(run.len() as f32, 1.0)),
                        run[0],
                    );
                }
                x + run.len() as f32
            });
        }
        *picture = (mesh, now);
    }
    Some(card(context, "minimap", egui::Align2::RIGHT_BOTTOM, |ui| {
        let (response, painter) =
            ui.allocate_painter(pixels.as_vec2().to_array().into(), egui::Sense::click_and_drag());
        let (corner, mut mesh) = (response.rect.min, picture.0.clone());
        mesh.translate(corner.to_vec2());
        painter.add(mesh);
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
                queue: hands.holds(Action::Add) || ui.input(|input| input.modifiers.shift),
            });
        } else if let Some(rig) =
            rig.as_mut().filter(|_| response.clicked() || ui.input(|input| input.pointer.primary_down()))
        {
            rig.focus = at;
        }
    }))
}
