//! The minimap. The left button moves the camera and the right one gives orders.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};

use super::style::card;
use crate::game::MapUnits;
use crate::game::camera::Rig;
use crate::game::draw::{CurrentRelief, Relief};
use crate::game::input::{Action, InputState};
use crate::game::orders::OrderAt;
use crate::game::selection::Selection;
use crate::game::view::Sight;
use crate::map::CellRect;
use crate::sim::{Battlefield, TerrainChanged, WallsChanged};

const SIDE: f32 = 150.0;
const REDRAW_SECONDS: f64 = 0.33;
const GRASS: Color32 = Color32::from_rgb(84, 118, 66);
const WALL: Color32 = Color32::from_rgb(206, 198, 184);
/// How much lighter ground is that rises by one towards the south-east.
const RELIEF_SHADING: f32 = 0.6;
const MAX_DOTS: usize = 20_000;

/// What the minimap shows between redraws.
#[derive(Default)]
pub(super) struct Chart {
    /// The ground and the walls.
    ground: Option<egui::TextureHandle>,
    /// The units. They are a mesh, because a texture is blank for a frame after each change.
    dots: egui::Mesh,
    pixels: UVec2,
    drawn_at_seconds: f64,
}

fn ground_picture(battlefield: &Battlefield, relief: Option<&Relief>, pixels: UVec2, zoom: f32) -> egui::ColorImage {
    let color = |pixel: IVec2| {
        let cells = CellRect::covering((pixel.as_vec2() / zoom, (pixel.as_vec2() + 0.999) / zoom));
        // A wall thinner than a pixel still shows.
        if !battlefield.grid().is_open(cells.intersection(battlefield.grid().bounds())) {
            return WALL;
        }
        let Some(relief) = relief else { return GRASS };
        let slope = battlefield.terrain().gradient(cells.min.as_vec2());
        let light = (0.9 + RELIEF_SHADING * slope.element_sum()).clamp(0.45, 1.3);
        let [red, green, blue, _] = relief.at(cells.min).color.map(|channel| (f32::from(channel) * light) as u8);
        Color32::from_rgb(red, green, blue)
    };
    let colors = CellRect { min: IVec2::ZERO, max: pixels.as_ivec2() }.cells().map(color).collect();
    egui::ColorImage::new(pixels.as_usizevec2().into(), colors)
}

fn mesh_of_dots(dots: impl Iterator<Item = (IVec2, Color32)>) -> egui::Mesh {
    let mut mesh = egui::Mesh::default();
    let by_pixel: BTreeMap<[i32; 2], Color32> = dots.map(|(pixel, color)| (pixel.to_array(), color)).collect();
    for ([x, y], color) in by_pixel {
        mesh.add_colored_rect(egui::Rect::from_min_size(egui::pos2(x as f32, y as f32), egui::Vec2::ONE), color);
    }
    mesh
}

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    (sight, input, battlefield): (Sight, Res<InputState>, Res<Battlefield>),
    (selection, units): (Res<Selection>, MapUnits),
    mut rig: Option<ResMut<Rig>>,
    (mut walls, mut ground, relief): (
        MessageReader<WallsChanged>,
        MessageReader<TerrainChanged>,
        Option<Res<CurrentRelief>>,
    ),
    mut chart: Local<Chart>,
    mut commands: Commands,
) -> Option<egui::Rect> {
    let (map, now) = (battlefield.grid().size().as_vec2(), context.input(|input| input.time));
    let zoom = SIDE.min(context.content_rect().height() / 4.0) / map.max_element();
    let pixels = (map * zoom).ceil().max(Vec2::ONE).as_uvec2();
    let is_stale = walls.read().count() + ground.read().count() > 0 || chart.pixels != pixels;
    if is_stale {
        let picture =
            ground_picture(&battlefield, relief.as_ref().and_then(|relief| relief.0.as_deref()), pixels, zoom);
        chart.ground = Some(context.load_texture("minimap", picture, egui::TextureOptions::NEAREST));
        chart.pixels = pixels;
    }
    if is_stale || now - chart.drawn_at_seconds > REDRAW_SECONDS {
        let state = units.state();
        let dots = units.all().step_by(state.units.roster.len() / MAX_DOTS + 1).map(|(entity, unit)| {
            let [red, green, blue] =
                if selection.contains(entity) { [255; 3] } else { state.groups.color(unit.group, unit.settings.team) };
            ((unit.body.position * zoom).as_ivec2(), Color32::from_rgb(red, green, blue))
        });
        chart.dots = mesh_of_dots(dots);
        chart.drawn_at_seconds = now;
    }
    Some(card(context, "minimap", egui::Align2::RIGHT_BOTTOM, |ui| {
        let (response, painter) =
            ui.allocate_painter(pixels.as_vec2().to_array().into(), egui::Sense::click_and_drag());
        let corner = response.rect.min;
        painter.rect_filled(response.rect, 0, GRASS);
        if let Some(ground) = &chart.ground {
            painter.image(
                ground.id(),
                response.rect,
                egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::ONE),
                Color32::WHITE,
            );
        }
        let mut mesh = chart.dots.clone();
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
                queue: input.holds(Action::Add) || ui.input(|input| input.modifiers.shift),
            });
        } else if let Some(rig) =
            rig.as_mut().filter(|_| response.clicked() || ui.input(|input| input.pointer.primary_down()))
        {
            rig.focus = at;
        }
    }))
}
