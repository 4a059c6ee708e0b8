//! The minimap. The left button moves the camera and the right one gives orders.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};

use super::style::card;
use crate::game::MapUnits;
use crate::game::camera::Rig;
use crate::game::input::{Action, InputState};
use crate::game::orders::OrderAt;
use crate::game::selection::Selection;
use crate::game::view::Sight;
use crate::map::{CellRect, Grid};
use crate::sim::{Battlefield, WallsChanged};

const SIDE: f32 = 150.0;
const REDRAW_SECONDS: f64 = 0.33;
const GRASS: Color32 = Color32::from_rgb(84, 118, 66);
const WALL: Color32 = Color32::from_rgb(206, 198, 184);
const MAX_DOTS: usize = 20_000;

/// What the minimap shows between redraws.
#[derive(Default)]
pub(super) struct Chart {
    /// The colour of each pixel's ground. It is emptied when walls change.
    terrain: Vec<Color32>,
    /// A mesh and not a texture, because a texture is blank for a frame after each change.
    mesh: egui::Mesh,
    pixels: UVec2,
    drawn_at_seconds: f64,
}

impl Chart {
    fn redraw(&mut self, grid: &Grid, zoom: f32, dots: impl Iterator<Item = (Vec2, Color32)>) {
        let pixels = self.pixels;
        let width = self.pixels.x as usize;
        if self.terrain.is_empty() {
            // A wall thinner than a pixel still shows.
            let is_wall = |pixel: IVec2| grid.free_distance((pixel.as_vec2() + 0.5) / zoom) < 0.5 / zoom - 1.0;
            let area = CellRect { min: IVec2::ZERO, max: pixels.as_ivec2() };
            self.terrain.extend(area.cells().map(|pixel| if is_wall(pixel) { WALL } else { GRASS }));
        }
        let mut colors = self.terrain.clone();
        for (position, color) in dots {
            let at = (position * zoom).as_uvec2().min(pixels - 1);
            colors[at.y as usize * width + at.x as usize] = color;
        }
        self.mesh.clear();
        self.fill(0, 0, pixels.as_vec2(), GRASS);
        for (y, row) in colors.chunks(width).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                if run[0] != GRASS {
                    self.fill(x, y, Vec2::new(run.len() as f32, 1.0), run[0]);
                }
                x += run.len();
            }
        }
    }

    fn fill(&mut self, x: usize, y: usize, size: Vec2, color: Color32) {
        let corner = egui::pos2(x as f32, y as f32);
        self.mesh.add_colored_rect(egui::Rect::from_min_size(corner, size.to_array().into()), color);
    }
}

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    (sight, input, battlefield): (Sight, Res<InputState>, Res<Battlefield>),
    (selection, units): (Res<Selection>, MapUnits),
    mut rig: Option<ResMut<Rig>>,
    mut changes: MessageReader<WallsChanged>,
    mut chart: Local<Chart>,
    mut commands: Commands,
) -> Option<egui::Rect> {
    let (map, now) = (battlefield.grid().size().as_vec2(), context.input(|input| input.time));
    let zoom = SIDE.min(context.content_rect().height() / 4.0) / map.max_element();
    let pixels = (map * zoom).ceil().max(Vec2::ONE).as_uvec2();
    if changes.read().count() > 0 || chart.pixels != pixels {
        chart.terrain = Vec::new();
        chart.pixels = pixels;
    }
    if chart.terrain.is_empty() || now - chart.drawn_at_seconds > REDRAW_SECONDS {
        let state = units.state();
        let dots = units.all().step_by(state.units.roster.len() / MAX_DOTS + 1).map(|(entity, unit)| {
            let [red, green, blue] =
                if selection.contains(entity) { [255; 3] } else { state.groups.color(unit.group, unit.settings.team) };
            (unit.body.position, Color32::from_rgb(red, green, blue))
        });
        chart.redraw(battlefield.grid(), zoom, dots);
        chart.drawn_at_seconds = now;
    }
    Some(card(context, "minimap", egui::Align2::RIGHT_BOTTOM, |ui| {
        let (response, painter) =
            ui.allocate_painter(pixels.as_vec2().to_array().into(), egui::Sense::click_and_drag());
        let corner = response.rect.min;
        let mut mesh = chart.mesh.clone();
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
