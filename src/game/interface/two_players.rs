//! A game of two in the window: hosting and joining, the wait, the ping, and why it has stopped.

use std::net::{IpAddr, SocketAddr};

use bevy::prelude::*;
use bevy_egui::egui;

use super::battle::ResultScreen;
use super::style::{ACCENT, card_at, dialog, question};
use crate::game::platform;
use crate::game::session::two_players::{Rematch, Table};
use crate::network::{Ending, Network, Seat, Status};
use crate::sim::Clock;

const USUAL_PORT: u16 = 7400;
const FIELD_WIDTH: f32 = 190.0;

/// This machine's addresses, with the one that only it can reach last.
fn own_addresses(port: u16) -> Vec<SocketAddr> {
    let mut addresses: Vec<IpAddr> = platform::own_addresses().into_iter().filter(IpAddr::is_ipv4).collect();
    addresses.sort_by_key(IpAddr::is_loopback);
    addresses.into_iter().map(|ip| SocketAddr::new(ip, port)).collect()
}

/// The row in the Games list. Tells whether a game of two is to begin.
pub(super) fn show_row(ui: &mut egui::Ui, address: &mut String, game: &str, commands: &mut Commands) -> bool {
    let mut seat = None;
    ui.horizontal_wrapped(|ui| {
        ui.strong("Two players");
        ui.add(egui::TextEdit::singleline(address).hint_text("The host's address:port").desired_width(FIELD_WIDTH));
        ui.menu_button("Mine…", |ui| {
            for own in own_addresses(USUAL_PORT) {
                let note = if own.ip().is_loopback() { "  (this machine only)" } else { "" };
                if ui.button(format!("{own}{note}")).clicked() {
                    *address = own.to_string();
                }
            }
        });
        let has_port = address.contains(':') && !address.trim().ends_with(']');
        let whole = if has_port { address.trim().into() } else { format!("{}:{USUAL_PORT}", address.trim()) };
        let buttons = [
            (
                "Host",
                format!("Wait on that address for a guest, to play {game} from its start"),
                Seat::Host(whole.clone()),
            ),
            ("Join", "Play against the host at that address".into(), Seat::Guest(whole)),
        ];
        for (label, tooltip, own) in buttons {
            let button = ui.add_enabled(!address.trim().is_empty(), egui::Button::new(label));
            if button
                .on_disabled_hover_text("Type an address first, or pick one of yours")
                .on_hover_text(tooltip)
                .clicked()
            {
                seat = Some(own);
            }
        }
    });
    seat.map(|seat| commands.queue(Rematch::As(seat))).is_some()
}

/// Tells whether a dialog is on screen.
pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    (network, table, clock): (Res<Network>, Res<Table>, Res<Clock>),
    result: Res<ResultScreen>,
    mut is_dismissed: Local<bool>,
    mut commands: Commands,
) -> bool {
    *is_dismissed &= matches!(network.status(), Status::Ended(_));
    match network.status() {
        Status::Playing => show_line(context, &network, clock.paused),
        Status::Waiting | Status::Ended(Ending::OtherScenario(_)) if !network.is_closed() => {
            let mut cancels = false;
            question(context, "Waiting", 380.0, |ui| {
                show_wait(ui, &network, &table.seat);
                cancels = ui.button("Cancel").clicked();
            });
            if cancels || context.input(|input| input.key_pressed(egui::Key::Escape)) {
                commands.queue(Rematch::Alone);
            }
            return true;
        }
        Status::Ended(Ending::OtherScenario(name)) if network.offered().is_some() => {
            let mut answer = None;
            question(context, "The host's game", 380.0, |ui| {
                ui.label(format!("The host has sent {name:?}. Open it only if you would open a file of theirs."));
                ui.horizontal(|ui| {
                    answer = ui.button("Open it and join").clicked().then(|| Rematch::Offered(table.seat.clone()));
                    answer = ui.button("Play alone").clicked().then_some(Rematch::Alone).or(answer.take());
                });
            });
            answer.into_iter().for_each(|answer| commands.queue(answer));
            return true;
        }
        // One dialog at a time.
        Status::Ended(_) if *result == ResultScreen::Shown => {}
        Status::Ended(ending) if !*is_dismissed && *ending != Ending::Finished => {
            *is_dismissed = dialog(context, "The game has stopped", 380.0, |ui| {
                show_ending(ui, ending, &table.seat, &mut commands)
            });
            return true;
        }
        _ => {}
    }
    false
}

fn show_wait(ui: &mut egui::Ui, network: &Network, seat: &Seat) {
    let Some(address) = network.address() else { return };
    if let Status::Ended(Ending::OtherScenario(name)) = network.status() {
        ui.label(match seat {
            Seat::Host(_) => "A player has called, and is fetching your game.".into(),
            Seat::Guest(_) => format!("Fetching the host's game, {name:?}. A hilly map can take half a minute."),
        });
        ui.spinner();
        return;
    }
    if matches!(seat, Seat::Guest(_)) {
        ui.label(format!("Calling the host at {address}."));
        return;
    }
    ui.label("Pass this address on to the other player, who enters it under Games and presses Join.");
    for address in if address.ip().is_unspecified() { own_addresses(address.port()) } else { vec![address] } {
        ui.horizontal(|ui| {
            ui.label(egui::RichText::new(address.to_string()).heading().color(ACCENT));
            if ui.button("Copy").clicked() {
                ui.ctx().copy_text(address.to_string());
            }
        });
    }
    ui.weak("The traffic is not encrypted.");
}

fn show_ending(ui: &mut egui::Ui, ending: &Ending, seat: &Seat, commands: &mut Commands) {
    ui.label(ending.to_string());
    match ending {
        Ending::OtherScenario(_) => {
            _ = ui.label("It is too large to send. Ask the host for its file, open that, and join again.")
        }
        Ending::Desync(_) => _ = ui.label("A save and a replay named desync are under Games, to compare with theirs."),
        Ending::Left | Ending::Silent => _ = ui.label("The replay is under Games."),
        _ => {}
    }
    ui.horizontal(|ui| {
        if ui.button(if matches!(seat, Seat::Host(_)) { "Host again" } else { "Join again" }).clicked() {
            commands.queue(Rematch::As(seat.clone()));
        }
        if ui.button("Play alone").clicked() {
            commands.queue(Rematch::Alone);
        }
    });
}

fn show_line(context: &egui::Context, network: &Network, is_paused: bool) {
    let ping = network.ping().map_or("…".into(), |ping| format!("{} ms", ping.as_millis()));
    let above_the_minimap = egui::vec2(0.0, -super::minimap::side(context) - 24.0);
    card_at(context, "line", egui::Align2::RIGHT_BOTTOM, above_the_minimap, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.label(format!("Ping {ping}"));
        if is_paused {
            ui.colored_label(ACCENT, "Paused for both");
        }
    });
}
