//! The egui panel, the minimap and the list of controls. They change the simulation only through commands.

mod files;
mod formations;
mod help;
mod minimap;
mod offer;
mod sections;
mod style;
mod thumbnail;
mod timing;
mod velocity_space;
mod widgets;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};

use super::input::{Tool, UiCover};
use super::selection::Selection;
use super::{Notices, add_once};
use crate::sim::{Clock, Core, seconds_of};
pub(crate) use offer::Offer;
use style::{ACCENT, MARGIN, WIDTH, card};

/// The panel with formations, tuning, tools, overlays and timings; the minimap; and the list of controls.
#[derive(Debug, Default)]
pub struct PanelPlugin;

impl Plugin for PanelPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, super::input::InputPlugin);
        add_once(app, super::commander::CommanderPlugin);
        if app.get_sub_app(bevy::render::RenderApp).is_some() {
            add_once(app, EguiPlugin::default());
        }
        app.init_resource::<Selection>().init_resource::<Notices>().init_resource::<super::formations::Formations>();
        app.init_resource::<help::HelpShown>().add_observer(help::toggle);
        app.add_systems(EguiPrimaryContextPass, show_panel);
    }
}

fn show_panel(world: &mut World) {
    if let Ok(Some(context)) = world.run_system_cached(|mut contexts: EguiContexts| contexts.ctx_mut().ok().cloned()) {
        show(world, &context);
    }
}

/// Lays out everything, and tells the input plugin what is covered.
pub(super) fn show(world: &mut World, context: &egui::Context) {
    // Each is a system of its own, so that each asks only for what it needs.
    let rects = [
        world.run_system_cached_with(side_panel, context),
        world.run_system_cached_with(minimap::show, context),
        world.run_system_cached_with(offer::show, context),
        world.run_system_cached_with(help::show, context),
        world.run_system_cached_with(velocity_space::show, context),
    ];
    let to_pixels = |rect: egui::Rect| Rect::new(rect.min.x, rect.min.y, rect.max.x, rect.max.y);
    let mut cover = world.resource_mut::<UiCover>();
    cover.rects = rects.into_iter().filter_map(|rect| rect.ok().flatten()).map(to_pixels).collect();
    cover.typing = context.text_edit_focused();
    // Space and Enter belong to the game, not to whichever button was last tabbed to.
    if let Some(id) = context.memory(|memory| memory.focused()).filter(|_| !cover.typing) {
        context.memory_mut(|memory| memory.surrender_focus(id));
    }
}

#[derive(SystemParam)]
struct Status<'w> {
    selection: Res<'w, Selection>,
    core: Res<'w, Core>,
    clock: Res<'w, Clock>,
    tool: Res<'w, Tool>,
    time: Res<'w, Time<Real>>,
    notices: ResMut<'w, Notices>,
}

impl Status<'_> {
    fn show(&self, ui: &mut egui::Ui, folded: &mut bool) {
        let seconds = seconds_of(self.clock.tick()) as u32;
        let speed = self.clock.speed;
        let pace = if self.clock.paused {
            "  paused".into()
        } else if speed == 1.0 {
            String::new()
        } else {
            format!("  ×{speed}")
        };
        ui.horizontal(|ui| {
            let title = egui::Button::new(egui::RichText::new("Tercio").heading().color(ACCENT)).frame(false);
            *folded ^= ui.add(title).on_hover_text("Fold or unfold the panel").clicked();
            ui.label(format!(
                "{} of {} selected   {}:{:02}{pace}",
                self.selection.units().len(),
                self.core.state().units.roster.len(),
                seconds / 60,
                seconds % 60
            ));
        });
    }

    /// Messages and the tool's hint float over the world and take no clicks.
    fn show_notices(&mut self, context: &egui::Context) {
        self.notices.age(self.time.delta_secs());
        let area =
            egui::Area::new("notices".into()).anchor(egui::Align2::CENTER_TOP, [WIDTH / 2.0, 14.0]).interactable(false);
        area.show(context, |ui| {
            ui.set_width((context.content_rect().width() - WIDTH - 80.0).clamp(100.0, 620.0));
            ui.vertical_centered(|ui| {
                let hint = (*self.tool != Tool::Select).then(|| sections::tool_hint(*self.tool));
                let notices = self.notices.texts().map(|text| (text, egui::Color32::WHITE));
                for (text, color) in hint.iter().map(|hint| (hint.as_str(), ACCENT)).chain(notices) {
                    let text = egui::RichText::new(format!("  {text}  ")).size(15.0).color(color);
                    ui.label(text.background_color(egui::Color32::from_black_alpha(190)));
                }
            });
        });
    }
}

type Sections<'w, 's> = ParamSet<
    'w,
    's,
    (
        Status<'static>,
        formations::Section<'static, 'static>,
        sections::Tuning<'static, 'static>,
        sections::Tools<'static, 'static>,
        files::Section<'static, 'static>,
        timing::Timing<'static, 'static>,
        sections::View<'static>,
    ),
>;

fn side_panel(
    InRef(context): InRef<egui::Context>,
    mut sections: Sections,
    mut folded: Local<bool>,
) -> Option<egui::Rect> {
    sections.p0().show_notices(context);
    sections.p1().take_dropped_files();
    sections.p5().sample();
    let height = context.content_rect().height() - 4.0 * MARGIN - 30.0;
    Some(card(context, "panel", egui::Align2::LEFT_TOP, |ui| {
        ui.set_width(WIDTH);
        ui.spacing_mut().slider_width = 110.0;
        sections.p0().show(ui, &mut folded);
        if *folded {
            return;
        }
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(
            ui,
            |ui| {
                let mut section = |title: &str, open: bool, content: &mut dyn FnMut(&mut egui::Ui)| {
                    egui::CollapsingHeader::new(egui::RichText::new(title).strong())
                        .default_open(open)
                        .show_unindented(ui, content);
                };
                section("Formations", true, &mut |ui| sections.p1().show(ui));
                section("Selected units", false, &mut |ui| sections.p2().show(ui));
                section("Orders and tools", false, &mut |ui| sections.p3().show(ui));
                section("Overlays and view", false, &mut |ui| sections.p6().show(ui));
                section("Timing", false, &mut |ui| sections.p5().show(ui));
                section("Demos and saves", false, &mut |ui| sections.p4().show(ui));
                ui.weak(sections.p3().help_hint());
            },
        );
    }))
}
