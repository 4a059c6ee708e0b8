//! The panel at the left: the game's own buttons, and the sections.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui;

use super::buttons::Buttons;
use super::style::{ACCENT, MARGIN, WIDTH, card};
use super::widgets::{section, time_of};
use super::{build, formations, looks, show_editor, skirmish, timing, tuning};
use crate::game::command::commander::Commander;
use crate::game::command::undo::History;
use crate::game::editor::lock::Lock;
use crate::game::input::Action;
use crate::game::selection::list::Selection;
use crate::game::session::Session;
use crate::game::skirmish::Terms;
use crate::sim::{Clock, Simulator};

/// In a window narrower than this many points the panel starts folded.
const ROOMY_WIDTH: f32 = 1000.0;

#[derive(SystemParam)]
pub(super) struct Head<'w, 's> {
    selection: Res<'w, Selection>,
    simulator: Res<'w, Simulator>,
    clock: Res<'w, Clock>,
    history: Res<'w, History>,
    session: Option<Res<'w, Session>>,
    terms: Option<Res<'w, Terms>>,
    buttons: Buttons<'w, 's>,
}

impl Head<'_, '_> {
    fn show(&mut self, ui: &mut egui::Ui, is_folded: &mut bool) {
        let speed = if self.clock.speed == 1.0 { String::new() } else { format!("  ×{:.3}", self.clock.speed) };
        let speed = speed.trim_end_matches('0').trim_end_matches('.');
        ui.horizontal(|ui| {
            let title = egui::RichText::new(if *is_folded { "⏵ Tercio" } else { "⏷ Tercio" }).heading().color(ACCENT);
            *is_folded ^=
                ui.add(egui::Button::new(title).frame(false)).on_hover_text("Fold or unfold the panel").clicked();
            let selected = self.selection.units().len();
            let all = self.simulator.state().unit_count();
            let time = time_of(if self.terms.is_some() { 0 } else { self.clock.tick() });
            ui.add(egui::Label::new(format!("{selected} of {all} selected  {time}{speed}")).truncate());
        });
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 5.0;
            if self.session.is_some() {
                self.buttons.plain(ui, Action::Games, "Games", "Demos, a blank map, saving and opening");
            }
            ui.add_enabled_ui(self.history.can_undo(), |ui| {
                self.buttons.plain(ui, Action::Undo, "Undo", "Walls, ground and units")
            });
            ui.add_enabled_ui(self.history.can_redo(), |ui| {
                self.buttons.plain(ui, Action::Redo, "Redo", "What was undone")
            });
            self.buttons.show(ui, Action::Pause, egui::Button::new("Pause").selected(self.clock.paused), "Stop time");
            self.buttons.plain(ui, Action::Help, "Keys", "List and change the controls");
        });
    }
}

type Sections<'w, 's> = ParamSet<
    'w,
    's,
    (
        Head<'static, 'static>,
        formations::Section<'static, 'static>,
        build::Section<'static, 'static>,
        show_editor::Section<'static, 'static>,
        Commander<'static, 'static>,
        looks::Sections<'static, 'static>,
        timing::Timing<'static, 'static>,
        skirmish::Section<'static, 'static>,
    ),
>;

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    mut sections: Sections,
    lock: Lock,
    (mut is_folded, mut was_in_the_way): (Local<bool>, Local<bool>),
) -> Option<egui::Rect> {
    // A skirmish is set up from the panel.
    let is_in_the_way = context.content_rect().width() < ROOMY_WIDTH && !sections.p7().is_setting_up();
    if std::mem::replace(&mut *was_in_the_way, is_in_the_way) != is_in_the_way {
        *is_folded = is_in_the_way;
    }
    sections.p6().sample();
    let is_locked = lock.is_on();
    let is_martial = is_locked || sections.p7().is_setting_up();
    Some(card(context, "panel", egui::Align2::LEFT_TOP, |ui| {
        ui.set_width(WIDTH);
        ui.spacing_mut().slider_width = 100.0;
        sections.p0().show(ui, &mut is_folded);
        if *is_folded {
            return;
        }
        let height = context.content_rect().height() - ui.cursor().top() - 2.5 * MARGIN;
        let area =
            egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]);
        area.show(ui, |ui| {
            if sections.p7().is_setting_up() {
                section(ui, ["Skirmish", "The armies and the goal"], true, |ui| sections.p7().show(ui));
            }
            let whom = if is_locked { "For the selection" } else { "For the selection, or for everyone" };
            section(ui, ["Formation", whom], true, |ui| sections.p1().show(ui, is_martial));
            if sections.p2().has_tools() && !is_locked {
                section(ui, ["Build", "Walls, ground and new units"], false, |ui| sections.p2().show(ui));
            }
            if sections.p3().has_show() && !is_martial {
                section(ui, ["Show", "Formations one after another"], false, |ui| sections.p3().show(ui));
            }
            if !is_martial {
                section(ui, ["Tune units", "How the selected units move"], false, |ui| {
                    tuning::show(ui, &mut sections.p4())
                });
            }
            section(ui, ["Overlays", "See why units do what they do"], false, |ui| sections.p5().show_overlays(ui));
            section(ui, ["Settings", "Speed, size and detail"], false, |ui| sections.p5().show_settings(ui));
            section(ui, ["Timing", "Where the time of a frame goes"], false, |ui| sections.p6().show(ui));
        });
    }))
}
