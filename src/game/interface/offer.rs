//! Asks what a picture that could be heights is for.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_egui::egui;

use super::style::card_at;
use crate::game::Notices;
use crate::game::command::reform::Reform;
use crate::game::formations::list::{Entry, Formations};
use crate::game::session::Request;
use crate::scenario::Reading;

/// A question stands this many points up, clear of the regiments' cards.
pub(super) const ABOVE_THE_BAR: f32 = 110.0;

/// The picture that is on offer, and how it is open already, if it is.
#[derive(Resource)]
pub(crate) struct Offer(pub PathBuf, pub Option<Reading>);

pub(super) fn show(
    InRef(context): InRef<egui::Context>,
    offer: Option<Res<Offer>>,
    (mut formations, mut notices): (ResMut<Formations>, ResMut<Notices>),
    mut commands: Commands,
) -> Option<egui::Rect> {
    let Offer(path, open_as) = &*offer?;
    Some(card_at(context, "offer", egui::Align2::CENTER_BOTTOM, egui::vec2(0.0, -ABOVE_THE_BAR), |ui| {
        ui.label(format!("{} could be a map of heights, or of walls.", path.file_name().unwrap_or_default().display()));
        ui.horizontal(|ui| {
            let mut is_answered = false;
            for (reading, label) in [(Reading::Landscape, "Play it as a landscape"), (Reading::Walls, "As walls")] {
                if ui.button(label).clicked() {
                    is_answered = true;
                    if *open_as != Some(reading) {
                        commands.trigger(Request::OpenPicture(path.clone(), reading));
                    }
                }
            }
            if ui.button("As a formation").clicked() {
                is_answered = true;
                match Entry::from_file(path).map(|entry| formations.add(entry)) {
                    Ok(entry) => commands.queue(Reform::Pick(entry)),
                    Err(error) => notices.warn(error),
                }
            }
            if ui.button("Close").clicked() || is_answered {
                commands.remove_resource::<Offer>();
            }
        });
    }))
}
