//! A live plot of one unit's velocity space: its half-planes, the allowed region, its preferred velocity and ORCA's choice.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Stroke};

use super::style::card_at;
use crate::crowd::Agent;
use crate::crowd::reference::{self, HalfPlane};
use crate::game::MapUnits;
use crate::game::render::overlays::Overlays;
use crate::game::selection::list::Selection;
use crate::game::view::sight::Sight;
use crate::math;

const PLOT_SIDE: f32 = 210.0;
const PREFERRED: Color32 = Color32::from_rgb(255, 150, 30);
const CHOICE: Color32 = Color32::WHITE;
const WALL: Color32 = Color32::LIGHT_BLUE;

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    (overlays, selection, sight): (Option<Res<Overlays>>, Res<Selection>, Sight),
    units: MapUnits,
) -> Option<egui::Rect> {
    overlays.filter(|overlays| overlays.velocity_space)?;
    let chosen = if selection.units().len() == 1 { units.each(selection.units()).next() } else { None };
    Some(card_at(context, "velocity space", egui::Align2::RIGHT_CENTER, egui::vec2(0.0, -40.0), |ui| {
        ui.set_width(PLOT_SIDE);
        ui.strong("Velocity space");
        let Some(unit) = chosen else {
            ui.weak("Select one unit.");
            return;
        };
        let me = units.state().agent(unit);
        let mut planes = reference::walls(&me, units.state().solid_for(unit));
        let walls = planes.len();
        let others = units.simulator.avoided_by(unit);
        planes.extend(others.filter_map(|other| reference::between(&me, &units.state().agent(other))));
        plot(ui, &me, &planes, walls, sight.view().map_or(Vec2::NEG_Y, |view| view.up()));
        ui.horizontal_wrapped(|ui| {
            for (color, label) in
                [(PREFERRED, "preferred"), (CHOICE, "choice"), (Color32::LIGHT_GREEN, "allowed"), (WALL, "walls")]
            {
                ui.colored_label(color, label);
            }
        });
    }))
}

/// The first `walls` planes are those of walls. `up` is the direction on the map that is up on the screen.
fn plot(ui: &mut egui::Ui, me: &Agent, planes: &[HalfPlane], walls: usize, up: Vec2) {
    let (response, painter) = ui.allocate_painter(egui::Vec2::splat(PLOT_SIDE), egui::Sense::hover());
    let turn = math::rotation_between(up, Vec2::NEG_Y) * (0.45 * PLOT_SIDE / me.max_speed);
    let to_screen = |velocity: Vec2| response.rect.center() + egui::Vec2::from(turn.rotate(velocity).to_array());
    let fill = |region: &[Vec2], color| {
        painter.add(egui::Shape::convex_polygon(region.iter().copied().map(to_screen).collect(), color, Stroke::NONE));
    };
    let disc: Vec<Vec2> =
        (0..48).map(|i| Vec2::from_angle(std::f32::consts::TAU * i as f32 / 48.0) * me.max_speed).collect();
    fill(&disc, Color32::from_rgb(84, 44, 44));
    fill(&planes.iter().fold(disc, clip), Color32::from_rgb(52, 124, 72));
    for (index, plane) in planes.iter().enumerate() {
        let foot = plane.normal * plane.offset;
        let along = plane.normal.perp() * 2.0 * me.max_speed;
        let color = if index < walls { WALL } else { Color32::GRAY };
        painter.line_segment([foot - along, foot + along].map(to_screen), Stroke::new(1.0, color));
    }
    let choice = reference::solve(planes, walls, me.preferred, me.max_speed);
    for (velocity, color) in [(me.preferred, PREFERRED), (choice, CHOICE)] {
        painter.line_segment([Vec2::ZERO, velocity].map(to_screen), Stroke::new(2.0, color));
        painter.circle_filled(to_screen(velocity), 3.5, color);
    }
}

/// The part of a convex polygon that a half-plane allows.
fn clip(polygon: Vec<Vec2>, plane: &HalfPlane) -> Vec<Vec2> {
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
    let kept = edges.flat_map(|(&from, &to)| {
        let before = plane.violation(from);
        let after = plane.violation(to);
        [(before <= 0.0).then_some(from), (before * after < 0.0).then(|| from.lerp(to, before / (before - after)))]
    });
    kept.flatten().collect()
}
