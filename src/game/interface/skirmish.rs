//! The Skirmish section: the two armies, the terms, and the button that begins the fight.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Slider};

use super::style::{ACCENT, WARNING};
use crate::battle::Arm;
use crate::game::camera::Rig;
use crate::game::editor::brush::ToolSettings;
use crate::game::input::Tool;
use crate::game::session::Request;
use crate::game::skirmish::{Levy, Mission, Muster, SIDES, Terms, spent};
use crate::game::view::players_units::PlayerTeam;
use crate::scenario::{SKILL_NAMES, model_of};
use crate::sim::Simulator;

const MISSIONS: [(Mission, &str, &str); 3] = [
    (Mission::Break, "break them", "Three quarters of the enemy must fall or run in time"),
    (Mission::Take, "take ground", "Get onto the marked ground in force, or break the enemy"),
    (Mission::Hold, "hold ground", "Keep the enemy off the marked ground until the time is up"),
];

#[derive(SystemParam)]
pub(super) struct Section<'w, 's> {
    terms: Option<ResMut<'w, Terms>>,
    side: Option<ResMut<'w, PlayerTeam>>,
    settings: Option<ResMut<'w, ToolSettings>>,
    rig: Option<Res<'w, Rig>>,
    tool: ResMut<'w, Tool>,
    simulator: Res<'w, Simulator>,
    commands: Commands<'w, 's>,
}

impl Section<'_, '_> {
    pub fn is_setting_up(&self) -> bool {
        self.terms.is_some()
    }

    pub fn show(&mut self, ui: &mut egui::Ui) {
        self.show_armies(ui);
        ui.separator();
        self.show_terms(ui);
        let Some(terms) = &self.terms else { return };
        let lack = terms.check(self.simulator.state()).err();
        ui.horizontal_wrapped(|ui| {
            let fight = egui::Button::new(egui::RichText::new("Fight").heading().color(ACCENT));
            if ui.add_enabled(lack.is_none(), fight).on_hover_text("Save this skirmish, and begin it").clicked() {
                self.commands.trigger(Request::Fight);
            }
            lack.into_iter().for_each(|lack| _ = ui.colored_label(WARNING, lack.to_string()));
        });
    }

    fn show_armies(&mut self, ui: &mut egui::Ui) {
        let (Some(terms), Some(side), Some(settings)) = (&self.terms, &mut self.side, &mut self.settings) else {
            return;
        };
        for (team, name) in SIDES.into_iter().zip(["Your army", "The enemy"]) {
            ui.horizontal(|ui| {
                let label = format!("{name}: {} of {}", spent(self.simulator.state(), team), terms.budget);
                if ui
                    .selectable_label(side.0 == team, label)
                    .on_hover_text("Place and move this side's regiments")
                    .clicked()
                {
                    side.0 = team;
                }
                if ui.button("Fill").on_hover_text("Spend the rest of its points on an army of all arms").clicked() {
                    self.commands.queue(Muster(team));
                }
            });
        }
        ui.horizontal_wrapped(|ui| {
            ui.label("Place");
            for arm in Arm::ALL {
                let levy = Levy::of(arm);
                let is_in_hand = *self.tool == Tool::Recruit && settings.recruit_kind == model_of(arm);
                let tooltip = format!("{}\nPoints for each man: {}.", levy.virtue, levy.points);
                if ui.add(egui::Button::new(levy.name).selected(is_in_hand)).on_hover_text(tooltip).clicked() {
                    *self.tool = Tool::Recruit;
                    settings.recruit_kind = model_of(arm);
                    settings.recruits = levy.men;
                }
            }
        });
    }

    fn show_terms(&mut self, ui: &mut egui::Ui) {
        let Some(terms) = self.terms.as_deref_mut() else { return };
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.label("Goal");
            for (mission, name, tooltip) in MISSIONS {
                ui.selectable_value(&mut terms.mission, mission, name).on_hover_text(tooltip);
            }
        });
        if terms.mission != Mission::Break
            && ui
                .button("Mark the ground in the middle of the view")
                .on_hover_text("Otherwise it lies under the defender")
                .clicked()
        {
            terms.ground = self.rig.as_ref().map(|rig| rig.focus);
        }
        ui.horizontal(|ui| {
            ui.label("Opponent");
            SKILL_NAMES.into_iter().for_each(|(skill, name)| _ = ui.selectable_value(&mut terms.skill, skill, name));
        });
        let budget =
            Slider::new(&mut terms.budget, 200..=10_000).logarithmic(true).clamping(egui::SliderClamping::Edits);
        ui.add(budget.text("Budget")).on_hover_text("The points that each side may spend");
        ui.add(Slider::new(&mut terms.minutes, 1..=30).text("Minutes")).on_hover_text("Then the defender has won");
    }
}
