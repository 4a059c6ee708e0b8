//! The panel's two plots: frame and stage times, and one unit's velocity space.

use std::collections::VecDeque;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Stroke};

use super::{WIDTH, card};
use crate::crowd::reference::{self, HalfPlane};
use crate::game::overlays::Overlays;
use crate::game::selection::Selection;
use crate::sim::orders::Orders;
use crate::sim::{Army, Avoidance, Battlefield, Stage, StageTimes, UnitId, agent_of};

const HISTORY: usize = 120;
const SERIES_COLORS: [Color32; 5] =
    [Color32::LIGHT_YELLOW, Color32::LIGHT_BLUE, Color32::LIGHT_GREEN, Color32::LIGHT_RED, Color32::WHITE];
const PLOT_SIDE: f32 = 210.0;
const WISH: Color32 = Color32::from_rgb(255, 150, 30);

#[derive(SystemParam)]
pub(super) struct Timing<'w, 's> {
    time: Res<'w, Time<Real>>,
    stages: Res<'w, StageTimes>,
    /// Milliseconds of each stage, then of the frame.
    history: Local<'s, VecDeque<[f32; 5]>>,
}

impl Timing<'_, '_> {
    pub fn sample(&mut self) {
        let sample = std::array::from_fn(|i| {
            self.stages.latest.get(i).copied().unwrap_or(self.time.delta()).as_secs_f32() * 1e3
        });
        self.history.push_front(sample);
        self.history.truncate(HISTORY);
    }

    pub fn show(&self, ui: &mut egui::Ui) {
        let names: Vec<&str> = Stage::ALL.iter().map(|(_, name)| *name).chain(["frame"]).collect();
        // A frame can take a hundred times as long as a stage, so each has a graph of its own.
        for series in [0..4, 4..5] {
            let (response, painter) = ui.allocate_painter(egui::vec2(WIDTH - 10.0, 46.0), egui::Sense::hover());
            let top =
                self.history.iter().flat_map(|sample| &sample[series.clone()]).fold(0.01, |top: f32, &ms| top.max(ms));
            painter.rect_filled(response.rect, 3.0, Color32::from_black_alpha(120));
            ui.horizontal_wrapped(|ui| {
                for i in series {
                    let point = |(age, sample): (usize, &[f32; 5])| {
                        response
                            .rect
                            .lerp_inside(egui::vec2(1.0 - age as f32 / HISTORY as f32, 1.0 - 0.95 * sample[i] / top))
                    };
                    painter
                        .line(self.history.iter().enumerate().map(point).collect(), Stroke::new(1.0, SERIES_COLORS[i]));
                    let mean = self.history.iter().take(30).map(|sample| sample[i]).sum::<f32>()
                        / self.history.len().clamp(1, 30) as f32;
                    ui.colored_label(SERIES_COLORS[i], format!("{}\u{a0}{mean:.2}\u{a0}ms", names[i]));
                }
            });
        }
    }
}

/// The part of a convex polygon that a half-plane allows.
fn clip(polygon: Vec<Vec2>, plane: &HalfPlane) -> Vec<Vec2> {
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
    let kept = edges.flat_map(|(&from, &to)| {
        let (before, after) = (plane.violation(from), plane.violation(to));
        [(before <= 0.0).then_some(from), (before * after < 0.0).then(|| from.lerp(to, before / (before - after)))]
    });
    kept.flatten().collect()
}

pub(super) fn velocity_space(
    InRef(context): InRef<egui::Context>,
    (overlays, selection, sight): (Option<Res<Overlays>>, Res<Selection>, crate::game::view::Sight),
    (field, orders, avoidance): (Res<Battlefield>, Res<Orders>, Res<Avoidance>),
    (army, ids): (Army, Query<&UnitId>),
) -> Option<egui::Rect> {
    overlays.filter(|overlays| overlays.velocity_space)?;
    let chosen =
        ids.iter_many(selection.units()).next().filter(|_| selection.units().len() == 1).and_then(|&id| army.get(id));
    Some(card(context, "velocity space", egui::Align2::RIGHT_TOP, |ui| {
        ui.set_width(PLOT_SIDE);
        ui.strong("Velocity space");
        let Some(soldier) = chosen else { return drop(ui.weak("Select one unit.")) };
        let agent = |soldier: crate::sim::SoldierRef| agent_of(soldier, &orders[soldier.duty.order]);
        let me = agent(soldier);
        let mut planes = reference::walls(&me, field.grid());
        let walls = planes.len();
        let others = avoidance.crowd.neighbor_ids(soldier.rest.agent as usize).filter_map(|id| army.get(UnitId(id)));
        planes.extend(others.filter_map(|other| reference::between(&me, &agent(other))));

        let (response, painter) = ui.allocate_painter(egui::Vec2::splat(PLOT_SIDE), egui::Sense::hover());
        let turn = sight.view().map_or(Vec2::X, |view| crate::math::rotation_between(view.up(), Vec2::NEG_Y))
            * (0.45 * PLOT_SIDE / me.max_speed);
        let plot = |velocity: Vec2| response.rect.center() + egui::Vec2::from(turn.rotate(velocity).to_array());
        let disc: Vec<Vec2> =
            (0..48).map(|i| Vec2::from_angle(std::f32::consts::TAU * i as f32 / 48.0) * me.max_speed).collect();
        for (region, color) in [
            (disc.clone(), Color32::from_rgb(84, 44, 44)),
            (planes.iter().fold(disc, clip), Color32::from_rgb(52, 124, 72)),
        ] {
            painter.add(egui::Shape::convex_polygon(region.into_iter().map(plot).collect(), color, Stroke::NONE));
        }
        for (index, plane) in planes.iter().enumerate() {
            let ends =
                [-2.0, 2.0].map(|side| plot(plane.normal * plane.offset + plane.normal.perp() * side * me.max_speed));
            painter
                .line_segment(ends, Stroke::new(1.0, if index < walls { Color32::LIGHT_BLUE } else { Color32::GRAY }));
        }
        for (velocity, color) in
            [(me.preferred, WISH), (reference::solve(&planes, walls, me.preferred, me.max_speed), Color32::WHITE)]
        {
            painter.line_segment([plot(Vec2::ZERO), plot(velocity)], Stroke::new(2.0, color));
            painter.circle_filled(plot(velocity), 3.5, color);
        }
        ui.horizontal_wrapped(|ui| {
            for (color, label) in [
                (WISH, "wish"),
                (Color32::WHITE, "choice"),
                (Color32::LIGHT_GREEN, "allowed"),
                (Color32::LIGHT_BLUE, "walls"),
            ] {
                ui.colored_label(color, label);
            }
        });
    }))
}
