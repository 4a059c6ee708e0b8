//! A banner over each regiment. It is the same size at any zoom, so that it can always be clicked.

use bevy::prelude::*;

use super::tallies::Tallies;
use crate::battle::{Arm, Report};
use crate::game::MapUnits;
use crate::game::draw::{Canvas, Mark};
use crate::game::view::interface::Interface;
use crate::game::view::links::shown_height;
use crate::game::view::sight::{Sight, body_height};
use crate::looks::livery;
use crate::scenario::model_of;
use crate::sim::{Group, RegimentId};

/// In pixels, before the interface's scale.
const CLOTH: Vec2 = Vec2::new(20.0, 24.0);
const POLE: Vec2 = Vec2::new(2.0, 14.0);
const DARK: [u8; 4] = [24, 22, 20, 255];
const LIGHT: [u8; 4] = [255, 250, 190, 255];
const PALE: [u8; 4] = [250, 248, 240, 255];
const STEADY: [u8; 4] = [120, 220, 110, 255];
const WAVERING: [u8; 4] = [255, 110, 70, 255];
/// A gauge is this share of a cloth high.
const GAUGE_SHARE: f32 = 1.0 / 8.0;
/// The device of each arm, in rows of pixels from the top.
const PIKES: [u16; 12] = [0, 0x084, 0x084, 0x1ce, 0x1ce, 0x084, 0x084, 0x084, 0x084, 0x084, 0x084, 0];
const MUSKET: [u16; 12] = [0, 0x002, 0x006, 0x00c, 0x018, 0x030, 0x070, 0x0e8, 0x1c0, 0x1c0, 0x080, 0];
const HORSE_HEAD: [u16; 12] = [0, 0x030, 0x078, 0x0bc, 0x1fc, 0x1de, 0x03e, 0x07e, 0x07e, 0x0fe, 0x0fe, 0];
const DEVICE_COLUMNS: u16 = 10;
/// A banner keeps to its regiment's centre while a member is within this many metres of that.
const LEASH_METRES: f32 = 3.0;

/// The pixels of each cloth, from the back to the front.
#[derive(Resource, Default)]
pub(crate) struct Banners(pub Vec<(RegimentId, Rect)>);

impl Banners {
    pub fn at(&self, pixel: Vec2) -> Option<RegimentId> {
        self.0.iter().rev().find(|(_, cloth)| cloth.inflate(3.0).contains(pixel)).map(|&(id, _)| id)
    }
}

pub(in crate::game) fn draw_banners(
    (sight, units, interface): (Sight, MapUnits, Res<Interface>),
    tallies: Res<Tallies>,
    mut banners: ResMut<Banners>,
    mut canvas: ResMut<Canvas>,
) {
    banners.0.clear();
    if interface.is_hidden {
        return;
    }
    let Some(view) = sight.view() else { return };
    let state = units.state();
    for (id, tally) in tallies.others().chain(tallies.iter()).filter(|(_, tally)| tally.heads > 1) {
        let Some(ensign) = tally.ensign.and_then(|id| state.unit(id)) else { continue };
        let order = state.order_of(ensign);
        let is_picture = order.task().plan().is_some_and(|plan| plan.formation.picture().is_some());
        // A banner would spoil a picture, and a crowd that strolls has no middle.
        if is_picture || ensign.tint().is_some() || order.is_endless() && order.task().plan().is_none() {
            continue;
        }
        let at = units.drawn(ensign).move_towards(tally.centre, LEASH_METRES);
        let height = shown_height(state, ensign, at) + body_height(ensign.settings.radius);
        let Some((foot, _)) = view.project(view.lift(at).with_y(height)) else { continue };
        let [pole, cloth] = [POLE, CLOTH].map(|size| size * interface.scale);
        let pole = Rect::from_center_size(foot.round() - Vec2::Y * pole.y / 2.0, pole);
        let cloth = Rect::from_center_size(foot.round() - Vec2::Y * (pole.height() + cloth.y / 2.0), cloth);
        let [red, green, blue] = livery(state.groups(), ensign.group, ensign.settings.team);
        let edge = if tally.selected > 0 { LIGHT } else { DARK };
        let report = tallies.report(id);
        let arm = report.and_then(|report| report.arm).or_else(|| arm_shown(state.groups().at(ensign.group)));
        let is_running = report.is_some_and(|report| report.standing == 0);
        let [field, charge] =
            if is_running { [PALE, [red, green, blue, 255]] } else { [[red, green, blue, 255], PALE] };
        let mut parts = vec![(pole, DARK), (cloth.inflate(2.0), edge), (cloth, field)];
        parts.extend(device(arm, cloth).into_iter().map(|rect| (rect, charge)));
        parts.extend(report.into_iter().flat_map(|report| gauges(report, tally.heads, cloth)));
        let on_screen = |pixel: Vec2| (pixel - view.viewport.min) / view.viewport.size();
        let mark = |(rect, color): (Rect, [u8; 4])| Mark::rect(on_screen(rect.min), on_screen(rect.max), color);
        canvas.screen_marks.extend(parts.into_iter().map(mark));
        banners.0.push((id, cloth));
    }
}

/// The arm that a group looks like, if it is on a side.
fn arm_shown(group: &Group) -> Option<Arm> {
    Arm::ALL.into_iter().find(|&arm| group.unit.team > 0 && group.model == Some(model_of(arm)))
}

/// With no arm it is a cross.
fn device(arm: Option<Arm>, cloth: Rect) -> Vec<Rect> {
    let rows = match arm {
        Some(Arm::Pike) => PIKES,
        Some(Arm::Shot) => MUSKET,
        Some(Arm::Horse) => HORSE_HEAD,
        None => {
            let bar = |share: Vec2| Rect::from_center_size(cloth.center(), cloth.size() * share);
            return vec![bar(Vec2::new(1.0, 0.14)), bar(Vec2::new(0.16, 1.0))];
        }
    };
    let dot = cloth.size() / Vec2::new(DEVICE_COLUMNS.into(), rows.len() as f32);
    let cells = (0..rows.len()).flat_map(|y| (0..DEVICE_COLUMNS).map(move |x| (x, y)));
    let inked = cells.filter(|&(x, y)| rows[y] >> (DEVICE_COLUMNS - 1 - x) & 1 == 1);
    let corners = inked.map(|(x, y)| cloth.min + dot * Vec2::new(x.into(), y as f32));
    corners.map(|min| Rect { min, max: min + dot }).collect()
}

/// Two bars over a cloth: the regiment's strength, and above that its morale.
fn gauges(report: &Report, heads: usize, cloth: Rect) -> [(Rect, [u8; 4]); 3] {
    let height = (GAUGE_SHARE * cloth.height()).round();
    let bar = |line: f32, share: f32| {
        let min = cloth.min - Vec2::Y * (1.0 + line * (height + 1.0));
        Rect { min, max: min + Vec2::new(cloth.width() * share.min(1.0), height) }
    };
    let backing =
        Rect { min: bar(2.0, 1.0).min - Vec2::new(2.0, 1.0), max: Vec2::new(cloth.max.x + 2.0, cloth.min.y - 1.0) };
    let morale = if report.is_wavering() { WAVERING } else { STEADY };
    [(backing, DARK), (bar(1.0, heads as f32 / report.raised as f32), PALE), (bar(2.0, report.nerve), morale)]
}
