//! The sections for the overlays and the settings.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Slider};

use super::buttons::Buttons;
use crate::game::camera::Rig;
use crate::game::draw::Quality;
use crate::game::editor::tools::SPEEDS;
use crate::game::input::Action;
use crate::game::render::overlays::Overlays;
use crate::game::session::Session;
use crate::game::view::interface::Interface;
use crate::sim::Clock;

#[derive(SystemParam)]
pub(super) struct Sections<'w, 's> {
    overlays: Option<ResMut<'w, Overlays>>,
    quality: Option<ResMut<'w, Quality>>,
    rig: Option<ResMut<'w, Rig>>,
    session: Option<Res<'w, Session>>,
    interface: Res<'w, Interface>,
    clock: ResMut<'w, Clock>,
    buttons: Buttons<'w, 's>,
}

impl Sections<'_, '_> {
    pub fn show_overlays(&mut self, ui: &mut egui::Ui) {
        let Some(overlays) = self.overlays.as_deref_mut() else { return };
        for (shown, label, tooltip) in [
            (&mut overlays.paths, "Routes", "The way that each unit means to take"),
            (&mut overlays.places, "Places", "Where each unit will stand"),
            (
                &mut overlays.ground,
                "Where they can go",
                "For the selected kind: closed in red, slow in orange, quick in green",
            ),
            (&mut overlays.clearance, "Room from walls", "The distance to the nearest obstacle"),
            (
                &mut overlays.search,
                "The search for a way",
                "D* Lite: cost in blues, the open list in white, the last repair in magenta",
            ),
            (&mut overlays.velocities, "Speed and direction", "Actual velocity in white, preferred in orange"),
            (&mut overlays.neighbors, "Who avoids whom", "A line to each neighbour that a unit heeds"),
            (&mut overlays.neighbor_grid, "Neighbour grid", "The cells that the crowd is sorted into"),
            (&mut overlays.velocity_space, "One unit's choices", "ORCA's velocity space, for one selected unit"),
        ] {
            ui.checkbox(shown, label).on_hover_text(tooltip);
        }
    }

    pub fn show_settings(&mut self, ui: &mut egui::Ui) {
        ui.horizontal(|ui| {
            let speed = Slider::new(&mut self.clock.speed, SPEEDS.0..=SPEEDS.1).logarithmic(true).max_decimals(3);
            ui.add(speed.text("Speed")).on_hover_text("How fast the game runs");
            self.buttons.plain(ui, Action::Step, "Step", "Pause, and go on by a thirtieth of a second");
        });
        // A slider would move from under the pointer as it is dragged.
        ui.horizontal(|ui| {
            ui.label(format!("Interface {:.0}%", 100.0 * self.interface.scale));
            self.buttons.plain(ui, Action::SmallerInterface, "Smaller", "Shrink the panels");
            self.buttons.plain(ui, Action::LargerInterface, "Larger", "Enlarge the panels");
        });
        if let Some(quality) = self.quality.as_deref_mut() {
            ui.horizontal(|ui| {
                ui.label("Detail");
                for preset in [Quality::Low, Quality::Medium, Quality::High] {
                    ui.selectable_value(quality, preset, format!("{preset:?}"))
                        .on_hover_text("More detail takes longer to draw");
                }
            });
        }
        if let Some(rig) = &mut self.rig {
            ui.checkbox(&mut rig.edge_scrolling, "Edge scrolling")
                .on_hover_text("Pan when the pointer is at the window's edge");
        }
        ui.horizontal(|ui| {
            self.buttons.plain(ui, Action::HideInterface, "Hide the interface", "The same key brings it back");
            if self.session.is_some() {
                self.buttons.plain(ui, Action::Screenshot, "Screenshot", "Save a picture of the window");
            }
        });
    }
}
