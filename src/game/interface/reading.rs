//! Reading a battle: what is under the pointer, how far shot reaches, and who is being attacked.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_egui::egui;

use super::style::{WARNING, card, floating};
use crate::battle::{Battle, Report};
use crate::game::MapUnits;
use crate::game::camera::Rig;
use crate::game::command::marks::pixels_at;
use crate::game::draw::{Canvas, Mark};
use crate::game::input::{InputState, Tool, UiCover};
use crate::game::selection::banners::Banners;
use crate::game::selection::finder::Finder;
use crate::game::selection::list::Selection;
use crate::game::selection::tallies::Tallies;
use crate::game::skirmish::Levy;
use crate::game::view::sight::Sight;
use crate::sim::Battlefield;

const RANGE: [u8; 4] = [255, 150, 90, 200];
const RANGE_PIXELS: f32 = 2.0;
const RANGE_CORNERS: usize = 48;
/// A range is drawn round at most so many of the selected units.
const RANGE_UNITS: usize = 2000;
const MOST_ALERTS: usize = 5;
/// From the pointer to the crossed swords, and to the card that tells of a regiment, in points.
const SWORDS_OFFSET: egui::Vec2 = egui::vec2(18.0, -10.0);
const CARD_OFFSET: egui::Vec2 = egui::vec2(18.0, 18.0);

/// The most pressing thing that is happening to a regiment.
pub(super) fn plight(report: &Report, is_fighting: bool) -> Option<&'static str> {
    match report.hit {
        _ if report.standing == 0 => Some("running!"),
        _ if report.is_wavering() => Some("wavering"),
        Some(hit) if !hit.is_shot => Some("fighting"),
        _ if report.is_firing => Some("firing"),
        Some(_) => Some("under fire"),
        None => is_fighting.then_some("fighting"),
    }
}

pub(super) fn show_hovered(
    InRef(context): InRef<egui::Context>,
    (sight, finder, banners): (Sight, Finder, Option<Res<Banners>>),
    (input, cover, tool): (Res<InputState>, Res<UiCover>, Res<Tool>),
    (battle, tallies, selection): (Res<Battle>, Res<Tallies>, Res<Selection>),
) {
    let is_free = battle.is_joined() && input.gesture.is_none() && matches!(*tool, Tool::Select | Tool::Attack);
    let Some((view, pixel)) = sight.view().zip(input.over_world(&cover)).filter(|_| is_free) else { return };
    let state = finder.units.state();
    let unit = || finder.units.get(finder.clicked(&view, pixel, &selection)?);
    let regiment = banners.and_then(|banners| banners.at(pixel)).or_else(|| Some(state.regiment_of(unit()?)));
    let report = regiment.and_then(|regiment| tallies.report(regiment));
    let own = finder.units.each(selection.units()).next();
    let is_foe = report.zip(own).is_some_and(|(report, own)| state.are_enemies(report.team, own.settings.team));
    let pointer = egui::pos2(pixel.x, pixel.y) / context.zoom_factor();
    if is_foe || *tool == Tool::Attack {
        context.set_cursor_icon(egui::CursorIcon::Crosshair);
        let painter = context.layer_painter(egui::LayerId::new(egui::Order::Tooltip, "swords".into()));
        painter.circle_filled(pointer + SWORDS_OFFSET, 12.0, egui::Color32::from_rgb(150, 30, 24));
        painter.text(
            pointer + SWORDS_OFFSET,
            egui::Align2::CENTER_CENTER,
            "⚔",
            egui::FontId::proportional(18.0),
            egui::Color32::WHITE,
        );
    }
    if let Some(report) = report {
        floating(context, "hovered", pointer + CARD_OFFSET, |ui| describe(ui, report));
    }
}

fn describe(ui: &mut egui::Ui, report: &Report) {
    let levy = report.arm.map(Levy::of);
    let plight = plight(report, false).map(|plight| format!(", {plight}")).unwrap_or_default();
    ui.strong(format!("{}{plight}", report.name));
    let left = report.raised.saturating_sub(report.fallen);
    let men = levy.as_ref().map_or("men", |levy| levy.name);
    ui.label(format!("{left} of {} {men}. Morale {:.0}%.", report.raised, 100.0 * report.nerve));
    levy.into_iter().for_each(|levy| _ = ui.weak(levy.virtue));
}

/// Outlines the ground that each regiment's selected shooters reach, where nothing hides it.
pub(super) fn draw_ranges(
    (sight, units, selection): (Sight, MapUnits, Res<Selection>),
    (battle, battlefield): (Res<Battle>, Res<Battlefield>),
    mut canvas: If<ResMut<Canvas>>,
) {
    let Some(view) = sight.view() else { return };
    let ways: [Vec2; RANGE_CORNERS] =
        std::array::from_fn(|index| Vec2::from_angle(TAU * index as f32 / RANGE_CORNERS as f32));
    let mut outlines = BTreeMap::new();
    for unit in units.each(selection.units()).step_by(selection.units().len() / RANGE_UNITS + 1) {
        let Some(arms) = battle.arms(unit.id).filter(|arms| arms.shoots()) else { continue };
        let reach = arms.reach / battlefield.frame().cell_size() + 2.0 * unit.settings.radius;
        let circle = ways.map(|way| units.drawn(unit) + way * reach);
        let outline = outlines.entry(units.state().regiment_of(unit).0).or_insert(circle);
        for ((corner, own), way) in outline.iter_mut().zip(circle).zip(ways) {
            *corner = if (own - *corner).dot(way) > 0.0 { own } else { *corner };
        }
    }
    for outline in outlines.values() {
        let width = pixels_at(&view, outline[0], RANGE_PIXELS);
        let sides = outline.iter().zip(outline.iter().cycle().skip(1));
        canvas.marks.extend(sides.map(|(&from, &to)| Mark::line(from, to, width, RANGE)));
    }
}

/// A button for each of the player's regiments that is taking blows, which leads to it.
pub(super) fn show_alerts(
    InRef(context): InRef<egui::Context>,
    (units, tallies): (MapUnits, Res<Tallies>),
    (mut selection, mut rig): (ResMut<Selection>, Option<ResMut<Rig>>),
) -> Option<egui::Rect> {
    let attacked =
        tallies.iter().filter_map(|(id, tally)| Some((id, tally, tallies.report(id)?, tallies.report(id)?.hit?)));
    let attacked: Vec<_> = attacked.take(MOST_ALERTS).collect();
    attacked.first()?;
    Some(card(context, "alerts", egui::Align2::RIGHT_TOP, |ui| {
        for (id, tally, report, hit) in attacked {
            let news = match plight(report, false) {
                Some(plight) if report.standing == 0 || report.is_wavering() => plight,
                _ if hit.is_shot => "under fire",
                _ => "under attack",
            };
            let text = egui::RichText::new(format!("{}: {news}", report.name)).color(WARNING);
            if ui.add(egui::Button::new(text).wrap_mode(egui::TextWrapMode::Extend)).on_hover_text("Go there").clicked()
            {
                selection.set(units.members(id));
                rig.iter_mut().for_each(|rig| rig.focus = tally.centre);
            }
        }
    }))
}
