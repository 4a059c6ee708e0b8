//! The Build section: the tools, and the settings of the one in hand.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Slider};

use super::buttons::Buttons;
use crate::battle::Arm;
use crate::game::editor::brush::ToolSettings;
use crate::game::editor::recruits::{KINDS, unit_of_kind};
use crate::game::input::{Action, Tool};
use crate::game::skirmish::{Levy, Terms};
use crate::scenario::model_of;
use crate::sim::Simulator;

/// Each tool's label and how to use it.
pub(super) const TOOLS: [(Tool, &str, &str); 15] = [
    (Tool::Attack, "Attack", "Click where to go. They fight whoever they meet."),
    (Tool::Patrol, "Patrol", "Click the far end of the patrol."),
    (Tool::Line, "Draw a line", "Drag from the left wing to the right, and they fill the line."),
    (Tool::Wall, "Wall", "Drag to build straight walls. Alt draws freehand."),
    (Tool::Gate, "Gate", "Click or drag along a wall. Only the selection's team, or yours, passes."),
    (Tool::Ladder, "Ladder", "Click a wall or a cliff, or drag from the ladder's foot to its other end."),
    (Tool::Bridge, "Bridge", "Drag from bank to bank. Boats pass under it."),
    (Tool::Demolish, "Demolish", "Click or drag over a wall, a gate, a ladder or a bridge."),
    (Tool::Obstacle, "Crates", "Click to drop crates that clear themselves."),
    (Tool::Recruit, "Add units", "Click to add a regiment."),
    (Tool::Lift, "Lift", "Drag a unit and drop it elsewhere."),
    (Tool::Paint, "Paint", "Drag to lay a road, mud or water."),
    (Tool::Raise, "Raise", "Click or drag to raise the ground."),
    (Tool::Lower, "Lower", "Click or drag to lower the ground."),
    (Tool::Smooth, "Smooth", "Click or drag to even the ground out."),
];
const GROUND_KINDS: [&str; 6] = ["road", "paving", "mud", "ford", "water", "grass"];
const COLORS: [(&str, [u8; 3]); 8] = [
    ("red", [210, 52, 44]),
    ("blue", [44, 98, 214]),
    ("yellow", [240, 186, 40]),
    ("purple", [142, 68, 190]),
    ("teal", [24, 170, 170]),
    ("orange", [236, 122, 36]),
    ("white", [232, 228, 216]),
    ("black", [44, 44, 50]),
];

#[derive(SystemParam)]
pub(super) struct Section<'w, 's> {
    tool: Res<'w, Tool>,
    simulator: Res<'w, Simulator>,
    settings: Option<ResMut<'w, ToolSettings>>,
    terms: Option<Res<'w, Terms>>,
    buttons: Buttons<'w, 's>,
}

impl Section<'_, '_> {
    pub fn has_tools(&self) -> bool {
        self.settings.is_some()
    }

    pub fn show(&mut self, ui: &mut egui::Ui) {
        ui.horizontal_wrapped(|ui| {
            for (tool, label, tooltip) in TOOLS.into_iter().filter(|(tool, ..)| !tool.gives_an_order()) {
                self.buttons.show(
                    ui,
                    Action::Use(tool),
                    egui::Button::new(label).selected(*self.tool == tool),
                    tooltip,
                );
            }
            self.buttons.plain(ui, Action::Remove, "Remove units", "Remove the selection");
        });
    }

    /// The settings of the tool in hand.
    pub fn show_settings(&mut self, ui: &mut egui::Ui) {
        let Some(settings) = self.settings.as_deref_mut() else { return };
        match *self.tool {
            Tool::Wall | Tool::Demolish => {
                _ = ui.add(Slider::new(&mut settings.brush_cells, 1..=8).text("Thickness, m"))
            }
            Tool::Obstacle => {
                _ = ui.add(Slider::new(&mut settings.obstacle_seconds, 1.0..=60.0).integer().text("Seconds"))
            }
            Tool::Recruit if self.terms.is_some() => {
                let arm = Arm::ALL.into_iter().find(|&arm| model_of(arm) == settings.recruit_kind).unwrap_or(Arm::Pike);
                settings.recruit_kind = model_of(arm);
                let levy = Levy::of(arm);
                let label = format!("{}, for {} points", levy.name, levy.points * settings.recruits);
                ui.add(Slider::new(&mut settings.recruits, 1..=2000).logarithmic(true).text(label));
            }
            Tool::Recruit => {
                ui.horizontal_wrapped(|ui| {
                    for (kind, name) in
                        KINDS.into_iter().filter(|&(kind, _)| unit_of_kind(self.simulator.state(), kind).is_some())
                    {
                        ui.selectable_value(&mut settings.recruit_kind, kind, name);
                    }
                });
                ui.horizontal_wrapped(|ui| {
                    COLORS.into_iter().for_each(|color| swatch(ui, color, &mut settings.recruit_color))
                });
                ui.add(Slider::new(&mut settings.recruits, 1..=10_000).logarithmic(true).text("How many"));
            }
            Tool::Paint | Tool::Raise | Tool::Lower | Tool::Smooth => {
                ui.horizontal_wrapped(|ui| {
                    if *self.tool == Tool::Paint {
                        for kind in GROUND_KINDS {
                            ui.selectable_value(&mut settings.ground, kind.into(), kind);
                        }
                    }
                });
                ui.add(Slider::new(&mut settings.ground_radius, 2.0..=40.0).integer().text("Brush, m"));
            }
            _ => {}
        }
    }
}

fn swatch(ui: &mut egui::Ui, (name, color @ [red, green, blue]): (&str, [u8; 3]), chosen: &mut [u8; 3]) {
    let fill = egui::Color32::from_rgb(red, green, blue);
    let text = if fill.intensity() > 0.55 { egui::Color32::BLACK } else { egui::Color32::WHITE };
    let edge = egui::Stroke::new(2.0, if *chosen == color { egui::Color32::WHITE } else { fill });
    if ui.add(egui::Button::new(egui::RichText::new(name).color(text)).fill(fill).stroke(edge)).clicked() {
        *chosen = color;
    }
}
