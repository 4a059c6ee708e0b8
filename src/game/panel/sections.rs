//! The small sections: the selection's settings, the tools, and the overlays.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Slider};
use leafwing_input_manager::prelude::InputMap;

use crate::game::MapUnits;
use crate::game::camera::Rig;
use crate::game::draw::Quality;
use crate::game::input::{Action, Binding, Press, Tool};
use crate::game::overlays::Overlays;
use crate::game::selection::Selection;
use crate::game::tools::{SPEEDS, ToolSettings};
use crate::sim::{Clock, Command, CommandQueue, Setting, Space};

/// Each slider's setting, label and the top of its useful range.
const SLIDERS: [(Setting, &str, f32); 7] = [
    (Setting::Radius, "Radius, m", 2.0),
    (Setting::Speed, "Speed, m/s", 12.0),
    (Setting::TimeHorizon, "Horizon, s", 5.0),
    (Setting::MaxNeighbors, "Neighbours", 16.0),
    (Setting::NeighborDistance, "Sight, m", 15.0),
    (Setting::PersonalSpace, "Space, m", 1.0),
    (Setting::Priority, "Priority", 5.0),
];

const TOOLS: [(Tool, &str, &str); 10] = [
    (Tool::Patrol, "Patrol", "Click the far end of the patrol."),
    (Tool::Wall, "Wall", "Drag to build a wall."),
    (Tool::Demolish, "Demolish", "Click or drag over a wall."),
    (Tool::Obstacle, "Obstacle", "Click to drop crates that clear themselves."),
    (Tool::Recruit, "Add units", "Click to add units."),
    (Tool::Lift, "Lift", "Drag a unit and drop it elsewhere."),
    (Tool::Paint, "Paint", "Drag to paint the ground. Its kind is under Orders and tools."),
    (Tool::Raise, "Raise", "Click or drag to raise the ground."),
    (Tool::Lower, "Lower", "Click or drag to lower the ground."),
    (Tool::Smooth, "Smooth", "Click or drag to even the ground out."),
];

const GROUND_KINDS: [&str; 6] = ["road", "paving", "mud", "ford", "water", "grass"];

pub(super) fn tool_hint(tool: Tool) -> String {
    TOOLS
        .iter()
        .filter(|(known, ..)| *known == tool)
        .map(|(.., hint)| format!("{hint} Right-click when done."))
        .collect()
}

#[derive(SystemParam)]
pub(super) struct Tuning<'w, 's> {
    selection: Res<'w, Selection>,
    units: MapUnits<'w, 's>,
    queue: ResMut<'w, CommandQueue>,
}

impl Tuning<'_, '_> {
    pub fn show(&mut self, ui: &mut egui::Ui) {
        let Some(shown) = self.units.each(self.selection.units()).next().map(|unit| *unit.settings) else {
            ui.weak("Select units to tune them.");
            return;
        };
        let mut edited = shown;
        for (setting, label, most) in SLIDERS {
            let mut value = shown.get(setting);
            let slider = Slider::new(&mut value, *setting.range().start()..=most)
                .clamping(egui::SliderClamping::Edits)
                .text(label);
            if ui.add(if setting.is_whole() { slider.integer() } else { slider.max_decimals(2) }).changed() {
                edited = edited.with(setting, value);
            }
        }
        ui.checkbox(&mut edited.yields, "Yields to others");
        if edited != shown {
            self.queue.submit_in(
                Space::Cells,
                Command::Tune { units: self.selection.units().to_vec().into(), settings: edited.changes_from(&shown) },
            );
        }
    }
}

#[derive(SystemParam)]
pub(super) struct Tools<'w, 's> {
    tool: Res<'w, Tool>,
    settings: Option<ResMut<'w, ToolSettings>>,
    clock: ResMut<'w, Clock>,
    tables: Query<'w, 's, &'static InputMap<Action>>,
    commands: Commands<'w, 's>,
}

impl Tools<'_, '_> {
    fn key_of(&self, action: Action) -> String {
        self.tables
            .iter()
            .flat_map(|table| Binding::all_of(action, table))
            .next()
            .map_or("unbound".into(), |binding| binding.to_string())
    }

    pub fn help_hint(&self) -> String {
        format!("{} lists the controls.", self.key_of(Action::Help))
    }

    /// A button that does what an action's key does.
    fn button(&mut self, ui: &mut egui::Ui, action: Action, label: &str, on: bool) {
        if ui.add(egui::Button::new(format!("{label} ({})", self.key_of(action))).selected(on)).clicked() {
            self.commands.trigger(Press::of(action));
        }
    }

    pub fn show(&mut self, ui: &mut egui::Ui) {
        ui.horizontal_wrapped(|ui| {
            self.button(ui, Action::Stop, "Stop", false);
            self.button(ui, Action::Hold, "Hold", false);
            TOOLS
                .into_iter()
                .for_each(|(tool, label, _)| self.button(ui, Action::Use(tool), label, *self.tool == tool));
            self.button(ui, Action::Remove, "Remove", false);
            self.button(ui, Action::Pause, "Pause", self.clock.paused);
            self.button(ui, Action::Step, "Step", false);
        });
        ui.add(Slider::new(&mut self.clock.speed, SPEEDS.0..=SPEEDS.1).logarithmic(true).text("Game speed"));
        if let Some(settings) = &mut self.settings {
            ui.add(Slider::new(&mut settings.brush_cells, 1..=8).text("Brush, m"));
            ui.add(Slider::new(&mut settings.obstacle_seconds, 1.0..=60.0).integer().text("Obstacle, s"));
            ui.add(Slider::new(&mut settings.recruits, 1..=10_000).logarithmic(true).text("Units to add"));
            ui.add(Slider::new(&mut settings.ground_radius, 2.0..=40.0).integer().text("Ground brush, m"));
            ui.horizontal_wrapped(|ui| {
                for kind in GROUND_KINDS {
                    ui.selectable_value(&mut settings.ground, kind.into(), kind);
                }
            });
        }
    }
}

#[derive(SystemParam)]
pub(super) struct View<'w> {
    overlays: Option<ResMut<'w, Overlays>>,
    quality: Option<ResMut<'w, Quality>>,
    rig: Option<ResMut<'w, Rig>>,
}

impl View<'_> {
    pub fn show(&mut self, ui: &mut egui::Ui) {
        if let Some(overlays) = &mut self.overlays {
            ui.checkbox(&mut overlays.paths, "Paths");
            ui.checkbox(&mut overlays.search, "D* Lite search")
                .on_hover_text("Cost in blues, the open list in white, the last repair in magenta");
            ui.checkbox(&mut overlays.clearance, "Clearance");
            ui.checkbox(&mut overlays.ground, "Ground for the selected class")
                .on_hover_text("Closed in red, slow in orange, quick in green");
            ui.checkbox(&mut overlays.velocities, "Velocities").on_hover_text("Actual in white, preferred in orange");
            ui.checkbox(&mut overlays.neighbors, "Neighbour links");
            ui.checkbox(&mut overlays.neighbor_grid, "Neighbour grid");
            ui.checkbox(&mut overlays.places, "Formation places");
            ui.checkbox(&mut overlays.velocity_space, "Velocity space of one unit");
        }
        if let Some(quality) = &mut self.quality {
            ui.horizontal(|ui| {
                ui.label("Quality");
                for preset in [Quality::Low, Quality::Medium, Quality::High] {
                    if ui.selectable_label(**quality == preset, format!("{preset:?}")).clicked() {
                        **quality = preset;
                    }
                }
            });
        }
        if let Some(rig) = &mut self.rig {
            ui.checkbox(&mut rig.edge_scrolling, "Edge scrolling");
        }
    }
}
