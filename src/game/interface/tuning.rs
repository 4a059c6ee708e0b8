//! The sliders for the selected units' settings.

use bevy_egui::egui::{self, Slider};

use crate::game::command::commander::Commander;
use crate::sim::{Command, Setting};

/// Each slider's setting, label, tooltip and the top of its useful range.
const SLIDERS: [(Setting, &str, &str, f32); 7] = [
    (Setting::Radius, "Radius, m", "How much room each takes", 2.0),
    (Setting::Speed, "Speed, m/s", "How fast they march", 12.0),
    (Setting::TimeHorizon, "Foresight, s", "How early they swerve for strangers", 5.0),
    (Setting::MaxNeighbors, "Neighbours", "How many others each avoids at once", 16.0),
    (Setting::NeighborDistance, "Sight, m", "How far off they notice others", 15.0),
    (Setting::PersonalSpace, "Elbow room, m", "The gap that they like to keep", 1.0),
    (Setting::Priority, "Right of way", "Lower ones make way for higher ones", 5.0),
];

pub(super) fn show(ui: &mut egui::Ui, commander: &mut Commander) {
    let Some(shown) = commander.units.each(commander.selection.units()).next().map(|unit| *unit.settings) else {
        ui.weak("Select units to tune them.");
        return;
    };
    let mut edited = shown;
    for (setting, label, tooltip, most) in SLIDERS {
        let mut value = shown.get(setting);
        let slider =
            Slider::new(&mut value, *setting.range().start()..=most).clamping(egui::SliderClamping::Edits).text(label);
        if ui
            .add(if setting.is_whole() { slider.integer() } else { slider.max_decimals(2) })
            .on_hover_text(tooltip)
            .changed()
        {
            edited = edited.with(setting, value);
        }
    }
    ui.checkbox(&mut edited.yields, "Makes way for others").on_hover_text("Otherwise they keep their course");
    if edited != shown {
        commander.send(Command::Tune {
            units: commander.units.numbers(commander.selection.units()).into(),
            settings: edited.changes_from(&shown),
        });
    }
}
