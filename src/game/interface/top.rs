//! What floats at the top of the window: a replay's timeline, the hint, the tool in hand, and passing notices.

use bevy::prelude::*;
use bevy_egui::egui;

use super::build::{self, TOOLS};
use super::style::{ACCENT, MARGIN, beside_panel, card_at, is_stacked};
use super::widgets::time_of;
use crate::battle::Battle;
use crate::game::Notices;
use crate::game::command::undo::PlayerActs;
use crate::game::input::Tool;
use crate::game::session::{Replay, Request, Session};
use crate::game::skirmish::Terms;
use crate::game::view::players_units::PlayerTeam;
use crate::scenario::demos::BATTLES;
use crate::sim::Clock;

const SET_UP_HINT: &str = "The clock is stopped. Place regiments for both sides, or let Fill do it. To move one, click its \
    banner and right-click, or right-drag to turn it too. Build shapes the map. Then press Fight.";
const MAX_WIDTH: f32 = 600.0;
/// The points from the top of the folded panel to a card under it.
const UNDER_PANEL: f32 = 70.0;

fn offset(context: &egui::Context) -> egui::Vec2 {
    egui::vec2((beside_panel(context) - MARGIN) / 2.0, if is_stacked(context) { UNDER_PANEL } else { 0.0 })
}

fn room(context: &egui::Context) -> f32 {
    (context.content_rect().width() - beside_panel(context) - 4.0 * MARGIN).clamp(100.0, MAX_WIDTH)
}

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    (mut replay, session): (Option<ResMut<Replay>>, Option<Res<Session>>),
    (mut notices, mut clock, tool): (ResMut<Notices>, ResMut<Clock>, Res<Tool>),
    (battle, team, terms): (Option<Res<Battle>>, Option<Res<PlayerTeam>>, Option<Res<Terms>>),
    mut tools: build::Section,
    mut commands: Commands,
) -> Option<egui::Rect> {
    let in_hand = TOOLS.iter().find(|(known, ..)| known == &*tool);
    let is_fighting = team.is_some() && battle.is_some();
    let has_content = is_fighting || replay.is_some() || notices.hint.is_some() || in_hand.is_some();
    has_content.then(|| {
        card_at(context, "top", egui::Align2::CENTER_TOP, offset(context), |ui| {
            ui.set_width(room(context));
            if let Some(replay) = &mut replay {
                show_timeline(ui, replay, &mut clock, &mut commands);
            }
            if let Some((battle, team)) = battle.zip(team) {
                super::battle::show_standing(ui, &battle, team.0, clock.tick());
            }
            if terms.is_some() && in_hand.is_none() {
                ui.label(SET_UP_HINT);
            }
            match in_hand {
                Some((.., usage)) => {
                    ui.label(egui::RichText::new(format!("{usage} Right-click when done.")).size(15.0).color(ACCENT));
                    tools.show_settings(ui);
                }
                None => {
                    show_hint(ui, &mut notices.hint, session.is_some_and(|session| session.is_waiting), &mut commands)
                }
            }
        })
    })
}

fn show_hint(ui: &mut egui::Ui, hint: &mut Option<String>, is_waiting: bool, commands: &mut Commands) {
    let Some(text) = hint.clone() else { return };
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if !is_waiting && ui.button("×").on_hover_text("Close the hint").clicked() {
                *hint = None;
            }
            if is_waiting && ui.button("Battles").on_hover_text("Three to win. The others are under Games.").clicked() {
                commands.trigger(Request::Demo(&BATTLES[0]));
            }
            if is_waiting && ui.button("Just watch").on_hover_text("Let the demo give the orders").clicked() {
                commands.queue(Session::stop_waiting);
            }
            let text = egui::RichText::new(text).size(15.0).color(egui::Color32::WHITE);
            ui.with_layout(egui::Layout::top_down(egui::Align::Min), |ui| ui.add(egui::Label::new(text).wrap()));
        });
    });
}

fn show_timeline(ui: &mut egui::Ui, replay: &mut Replay, clock: &mut Clock, commands: &mut Commands) {
    let (first, last) = replay.ticks.clone().into_inner();
    let mut tick = replay.sought_tick().unwrap_or(clock.tick()).clamp(first, last);
    ui.horizontal(|ui| {
        ui.label(egui::RichText::new("Replay").size(15.0).color(ACCENT));
        if ui.button(if clock.paused { "⏵" } else { "⏸" }).on_hover_text("Play or pause").clicked() {
            clock.paused = !clock.paused;
            if tick == last {
                replay.seek(first);
            }
        }
        let sought = if replay.sought_tick().is_some() { ", seeking" } else { "" };
        ui.label(format!("{} of {}{sought}", time_of(tick), time_of(last)));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if ui
                .button("Take command")
                .on_hover_text("Start a new game from this moment. Any order does too.")
                .clicked()
            {
                commands.trigger(PlayerActs);
            }
        });
    });
    ui.spacing_mut().slider_width = ui.available_width();
    let slider = egui::Slider::new(&mut tick, first..=last).show_value(false).trailing_fill(true).smart_aim(false);
    let response = ui.add(slider);
    // A slider misses a click that begins and ends within one frame.
    let tap = if ui.input(|input| input.pointer.primary_pressed()) { response.hover_pos() } else { None };
    if response.changed() {
        replay.seek(tick);
    } else if let Some(tap) = tap {
        replay.seek(egui::remap_clamp(tap.x, response.rect.x_range(), first as f32..=last as f32) as u32);
    }
}

/// Notices float over the world, under some height, and take no clicks.
pub(super) fn show_notices(
    (InRef(context), In(top)): (InRef<egui::Context>, In<f32>),
    time: Res<Time<Real>>,
    mut notices: ResMut<Notices>,
) {
    notices.age(time.delta_secs());
    let offset = offset(context).max(egui::vec2(0.0, top)) + egui::vec2(0.0, MARGIN);
    let area = egui::Area::new("notices".into()).anchor(egui::Align2::CENTER_TOP, offset).order(egui::Order::Tooltip);
    area.interactable(false).show(context, |ui| {
        ui.set_width(room(context));
        ui.vertical_centered(|ui| {
            for text in notices.texts() {
                let text = egui::RichText::new(format!("  {text}  ")).size(15.0).color(egui::Color32::WHITE);
                ui.label(text.background_color(egui::Color32::from_black_alpha(200)));
            }
        });
    });
}
