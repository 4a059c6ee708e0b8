//! Graphs of the time that frames and the stages of a tick take.

use std::collections::VecDeque;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Stroke};

use super::style::WIDTH;
use crate::sim::{Stage, StageTimes};

const HISTORY: usize = 120;
const SERIES_COLORS: [Color32; 5] =
    [Color32::LIGHT_YELLOW, Color32::LIGHT_BLUE, Color32::LIGHT_GREEN, Color32::LIGHT_RED, Color32::WHITE];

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
