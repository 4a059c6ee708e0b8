//! Offers the game that the last run left unsaved.

use bevy::prelude::*;
use bevy_egui::egui;

use super::offer::{ABOVE_THE_BAR, Offer};
use super::style::card_at;
use crate::files::{Context, store};
use crate::game::Notices;
use crate::game::session::{Recovered, Request};

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    (recovered, offer): (Res<Recovered>, Option<Res<Offer>>),
    mut notices: ResMut<Notices>,
    mut commands: Commands,
) -> Option<egui::Rect> {
    // The question about a picture has the same place, and goes first.
    if offer.is_some() {
        return None;
    }
    let Recovered(path) = &*recovered;
    Some(card_at(context, "recovered", egui::Align2::CENTER_BOTTOM, egui::vec2(0.0, -ABOVE_THE_BAR), |ui| {
        let name = path.file_stem().unwrap_or_default().display();
        ui.label(format!("Your last game ended unsaved. It is kept under Games as \"{name}\"."));
        ui.horizontal(|ui| {
            let [opens, keeps, deletes] =
                ["Go on with it", "Not now", "Delete it"].map(|label| ui.button(label).clicked());
            if opens {
                commands.trigger(Request::Open(path.clone()));
            }
            if deletes && let Err(error) = store::remove_file(path).in_file(path) {
                notices.warn(error);
            }
            if opens || keeps || deletes {
                commands.remove_resource::<Recovered>();
            }
        });
    }))
}
