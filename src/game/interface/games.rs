//! The dialog with the demos and the saved games, and the one that asks before unsaved work is left.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::egui;

use super::dialog::{Dialog, FileKind};
use super::style::{dialog, scrolling};
use super::widgets::{submit_field, texture};
use crate::game::session::folders::Folders;
use crate::game::session::{Leaving, Request, SavedGame, Session, Venue, saved_games};
use crate::scenario::demos::{self, BATTLES, DEMOS};

const LISTING_SECONDS: f64 = 0.5;
const PICTURE_SIDE: f32 = 72.0;
const TILE_WIDTH: f32 = 270.0;

#[derive(Default)]
pub(super) struct State {
    name: String,
    #[cfg(feature = "network")]
    address: String,
    saves: Vec<SavedGame>,
    listed_at: Option<f64>,
    pictures: BTreeMap<SavedGame, Option<egui::TextureHandle>>,
}

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    (session, folders): (Res<Session>, Res<Folders>),
    mut open: ResMut<Dialog>,
    mut state: Local<State>,
    mut commands: Commands,
) {
    if *open != Dialog::Games {
        return;
    }
    let now = context.input(|input| input.time);
    if state.listed_at.is_none_or(|then| now - then > LISTING_SECONDS) {
        state.saves = saved_games(&folders.saves);
        state.listed_at = Some(now);
    }
    let mut request = None;
    let is_dismissed = dialog(context, "Games", 2.0 * TILE_WIDTH + 30.0, |ui| {
        for (title, demos) in [("Demos", &DEMOS[..]), ("Battles", &BATTLES)] {
            ui.horizontal_wrapped(|ui| {
                ui.strong(title);
                for demo in demos {
                    let button = egui::Button::new(demo.name).selected(session.scenario.name == demo.name);
                    if ui.add(button).on_hover_text(demo.description()).clicked() {
                        request = Some(Request::Demo(demo));
                    }
                }
            });
        }
        request = show_venues(ui).or(request.take());
        #[cfg(feature = "network")]
        if !crate::game::platform::IS_BROWSER
            && super::two_players::show_row(ui, &mut state.address, session.scenario.name(), &mut commands)
        {
            *open = Dialog::None;
        }
        ui.horizontal_wrapped(|ui| {
            if ui.button("Restart").on_hover_text("Begin this game again").clicked() {
                request = Some(Request::Restart);
            }
            if ui.button("Open a file…").on_hover_text("A saved game, a replay, a scenario or a map").clicked() {
                *open = Dialog::Chooser(FileKind::Game);
            }
        });
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            if submit_field(ui, &mut state.name, "A name for this game", "Save") {
                commands.trigger(Request::Save(state.name.clone()));
            }
            if ui.button("Save the replay").on_hover_text("Everything since the start, to watch again").clicked() {
                commands.trigger(Request::SaveReplay(state.name.clone()));
            }
        });
        ui.separator();
        scrolling(ui, 270.0, |ui| request = show_saves(ui, &mut state).or(request.take()));
    });
    if is_dismissed || request.is_some() {
        *open = Dialog::None;
    }
    request.into_iter().for_each(|request| commands.trigger(request));
}

fn show_venues(ui: &mut egui::Ui) -> Option<Request> {
    let map_of = |name: &str| demos::named(name.as_ref()).map(Venue::MapOf);
    let venues = [
        ("in the valley", "A river, a bridge, a ford and a fort", map_of("battle")),
        ("in the hills", "Wide, open country", map_of("field")),
        ("on a new map", "A flat field, to build on as you like", map_of("blank")),
        ("on this map", "The walls and the ground that are here now", Some(Venue::ThisMap)),
    ];
    let mut request = None;
    ui.horizontal_wrapped(|ui| {
        ui.strong("Skirmish");
        for (label, tooltip, venue) in venues {
            if ui.button(label).on_hover_text(tooltip).clicked() {
                request = venue.map(Request::SetUp);
            }
        }
    });
    request
}

fn show_saves(ui: &mut egui::Ui, State { saves, pictures, .. }: &mut State) -> Option<Request> {
    if saves.is_empty() {
        ui.weak("Saved games will be listed here.");
    }
    let mut request = None;
    for row in saves.chunks(((ui.available_width() / TILE_WIDTH) as usize).max(1)) {
        ui.horizontal(|ui| {
            for save in row {
                let tile = show_save(ui, save, pictures);
                super::chooser::show_file_buttons(ui, tile.rect, &save.path);
                if tile.on_hover_text(save.path.display().to_string()).clicked() {
                    request = Some(Request::Open(save.path.clone()));
                }
            }
        });
    }
    request
}

fn show_save(
    ui: &mut egui::Ui,
    save: &SavedGame,
    pictures: &mut BTreeMap<SavedGame, Option<egui::TextureHandle>>,
) -> egui::Response {
    let (tile, response) = ui.allocate_exact_size(egui::vec2(TILE_WIDTH, PICTURE_SIDE), egui::Sense::click());
    if !ui.is_rect_visible(tile) {
        return response;
    }
    let painter = ui.painter_at(tile);
    painter.rect_filled(tile, 4, ui.style().interact(&response).weak_bg_fill);
    let load = || save.picture().map(|picture| texture(ui.ctx(), &picture));
    if let Some(picture) = pictures.entry(save.clone()).or_insert_with(load) {
        let size = picture.size_vec2() * PICTURE_SIDE / picture.size_vec2().max_elem();
        egui::Image::new(&*picture)
            .paint_at(ui, egui::Rect::from_center_size(tile.min + egui::Vec2::splat(PICTURE_SIDE / 2.0), size));
    }
    let name = save.path.file_stem().unwrap_or_default().to_string_lossy();
    for (y, text, size, grey) in [(16.0, &*name, 15.0, 240), (36.0, &save.date(), 12.0, 170)] {
        let at = tile.min + egui::vec2(PICTURE_SIDE + 10.0, y);
        painter.text(
            at,
            egui::Align2::LEFT_CENTER,
            text,
            egui::FontId::proportional(size),
            egui::Color32::from_gray(grey),
        );
    }
    response
}

pub(super) fn ask_before_leaving(InRef(context): InRef<egui::Context>, _: Res<Leaving>, mut commands: Commands) {
    let is_dismissed = dialog(context, "Unsaved work", 340.0, |ui| {
        ui.label("What you have made since the last save would be lost.");
        ui.horizontal(|ui| {
            for (label, saves_first) in [("Save and leave", true), ("Leave without saving", false)] {
                if ui.button(label).clicked() {
                    commands.trigger(Request::Leave { saves_first });
                }
            }
            if ui.button("Stay").clicked() {
                commands.remove_resource::<Leaving>();
            }
        });
    });
    if is_dismissed || context.input(|input| input.key_pressed(egui::Key::Escape)) {
        commands.remove_resource::<Leaving>();
    }
}
