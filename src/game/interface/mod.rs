//! The egui interface. It changes the simulation only through commands.
//!
//! Each card is a system of its own, so that it asks only for what it needs, and is left out if that is missing.

mod bar;
mod battle;
mod build;
mod buttons;
mod chooser;
mod dialog;
mod egui_setup;
mod film_bar;
mod formations;
mod games;
mod help;
mod looks;
mod minimap;
mod offer;
mod opening;
mod reading;
mod recovered;
mod show_editor;
mod side;
mod skirmish;
mod style;
mod thumbnail;
mod timing;
mod top;
mod tuning;
#[cfg(feature = "network")]
mod two_players;
mod velocity_space;
mod widgets;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use crate::game::input::{Action, InputState, Press, UiCover};
use crate::game::session::{Film, Leaving, Session};
use crate::game::view::interface::Interface;
use crate::game::view::players_units::PlayerTeam;
use crate::game::{GameSystems, Notices, add_once};
use dialog::Dialog;
#[cfg(test)]
pub(in crate::game) use formations::Shown;
pub(crate) use offer::Offer;
#[cfg(test)]
pub(super) use {egui_setup::Typist, thumbnail::Subject as Thumbnail};

const SCALE_STEP: f32 = 0.1;

/// The panel with formations, tools, tuning and overlays; the regiments' cards; the minimap; and the list of controls.
#[derive(Debug, Default)]
pub struct PanelPlugin;

impl Plugin for PanelPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, crate::game::input::InputPlugin);
        add_once(app, crate::game::command::commander::CommanderPlugin);
        egui_setup::build(app);
        app.init_resource::<Interface>().init_resource::<Dialog>().add_message::<crate::game::draw::ReliefChanged>();
        app.init_resource::<formations::Shown>().init_resource::<opening::WordFont>();
        app.add_observer(dialog::toggle).add_observer(use_keys).add_observer(opening::open_file);
        let drops = crate::game::platform::dropped_files.pipe(opening::open_dropped_files);
        app.add_systems(Update, (drops, formations::find_shown).in_set(GameSystems::Respond));
        let draw_battle = (battle::draw_area, reading::draw_ranges).run_if(resource_exists::<crate::battle::Battle>);
        app.init_resource::<battle::ResultScreen>().add_systems(Update, draw_battle.in_set(GameSystems::Draw));
        app.add_systems(EguiPrimaryContextPass, show_panel);
    }

    fn finish(&self, app: &mut App) {
        egui_setup::finish(app);
    }
}

fn use_keys(
    press: On<Press>,
    mut interface: ResMut<Interface>,
    mut notices: ResMut<Notices>,
    buttons: buttons::Buttons,
) {
    let scaled = |steps: f32| ((interface.scale / SCALE_STEP).round() + steps) * SCALE_STEP;
    let [smaller, larger] = [-1.0, 1.0].map(scaled);
    match press.action {
        Action::HideInterface => {
            interface.is_hidden = !interface.is_hidden;
            notices.clear_passing();
            if interface.is_hidden {
                notices.post_briefly(format!("{} brings the interface back.", buttons.key_of(Action::HideInterface)));
            }
        }
        Action::Cancel => interface.is_hidden = false,
        Action::Screenshot => notices.clear_passing(),
        Action::LargerInterface => interface.set_scale(larger),
        Action::SmallerInterface => interface.set_scale(smaller),
        _ => {}
    }
}

fn show_panel(world: &mut World) {
    if let Ok(Some(context)) = world.run_system_cached(|mut contexts: EguiContexts| contexts.ctx_mut().ok().cloned()) {
        show(world, &context);
    }
}

/// Lays out everything, and tells the input plugin what is covered.
pub(super) fn show(world: &mut World, context: &egui::Context) {
    _ = world.run_system_cached_with(apply_scale, context);
    let is_filming = world.contains_resource::<Film>();
    let mut cards = if world.resource::<Interface>().is_hidden { Vec::new() } else { show_cards(world, context) };
    if is_filming {
        _ = world.run_system_cached_with(film_bar::show, context);
    } else {
        let top = cards.first().copied().flatten().map_or(0.0, |card| card.bottom());
        _ = world.run_system_cached_with(top::show_notices, (context, top));
        show_dialogs(world, context);
    }
    #[cfg(feature = "network")]
    let is_held_up = world.run_system_cached_with(two_players::show, context).unwrap_or(false);
    #[cfg(not(feature = "network"))]
    let is_held_up = false;
    let is_asked = is_held_up
        || world.contains_resource::<Leaving>()
        || *world.resource::<battle::ResultScreen>() == battle::ResultScreen::Shown;
    let in_dialog = is_filming || is_asked || *world.resource::<Dialog>() != Dialog::None;
    // A menu lies outside its card, and a click anywhere closes it.
    cards.push((in_dialog || egui::Popup::is_any_open(context)).then(|| context.content_rect()));
    let to_pixels = |rect: egui::Rect| Rect::new(rect.min.x, rect.min.y, rect.max.x, rect.max.y);
    let rects = cards.into_iter().flatten().map(|rect| to_pixels(rect * context.zoom_factor())).collect();
    let typing = context.text_edit_focused();
    // Space and Enter belong to the game, not to whichever button was last tabbed to.
    if let Some(id) = context.memory(|memory| memory.focused())
        && !typing
    {
        context.memory_mut(|memory| memory.surrender_focus(id));
    }
    _ = world.run_system_cached_with(declare_cover, (UiCover { rects, typing: typing || is_filming }, in_dialog));
}

/// The first is the one at the top.
fn show_cards(world: &mut World, context: &egui::Context) -> Vec<Option<egui::Rect>> {
    _ = world.run_system_cached_with(reading::show_hovered, context);
    let cards = [
        world.run_system_cached_with(top::show, context),
        world.run_system_cached_with(side::show, context),
        world.run_system_cached_with(bar::show, context),
        world.run_system_cached_with(minimap::show, context),
        world.run_system_cached_with(reading::show_alerts, context),
        world.run_system_cached_with(offer::show, context),
        world.run_system_cached_with(recovered::show, context),
        world.run_system_cached_with(velocity_space::show, context),
    ];
    cards.into_iter().map(|card| card.ok().flatten()).collect()
}

fn show_dialogs(world: &mut World, context: &egui::Context) {
    if !world.contains_resource::<PlayerTeam>() {
        world.insert_resource(battle::ResultScreen::Waiting);
    }
    if !world.contains_resource::<Session>() && *world.resource::<Dialog>() == Dialog::Games {
        world.insert_resource(Dialog::None);
    }
    _ = world.run_system_cached_with(battle::show_result, context);
    _ = world.run_system_cached_with(help::show, context);
    _ = world.run_system_cached_with(games::show, context);
    _ = world.run_system_cached_with(chooser::show, context);
    _ = world.run_system_cached_with(games::ask_before_leaving, context);
}

/// egui's own keys for this would change it behind the setting's back.
fn apply_scale(InRef(context): InRef<egui::Context>, interface: Res<Interface>, mut applied: Local<Option<f32>>) {
    context.options_mut(|options| options.zoom_with_keyboard = false);
    if applied.replace(interface.scale).unwrap_or(1.0) != interface.scale {
        context.set_zoom_factor(interface.scale);
    }
}

/// Replaces the panel's part of the [`UiCover`], and leaves the game's own.
fn declare_cover(In((own, in_dialog)): In<(UiCover, bool)>, mut input: ResMut<InputState>, mut cover: ResMut<UiCover>) {
    cover.rects.retain(|rect| !input.panel.rects.contains(rect));
    cover.rects.extend(&own.rects);
    if own.typing != input.panel.typing {
        cover.typing = own.typing;
    }
    input.panel = own;
    input.in_dialog = in_dialog;
}
