//! A banner over each regiment. It is the same size at any zoom, so that it can always be clicked.

use bevy::prelude::*;

use super::tallies::Tallies;
use crate::game::MapUnits;
use crate::game::draw::{Canvas, Mark};
use crate::game::view::interface::Interface;
use crate::game::view::links::shown_height;
use crate::game::view::sight::{Sight, body_height};
use crate::looks::livery;
use crate::sim::RegimentId;

/// In pixels, before the interface's scale.
const CLOTH: Vec2 = Vec2::new(20.0, 24.0);
const POLE: Vec2 = Vec2::new(2.0, 14.0);
const DARK: [u8; 4] = [24, 22, 20, 255];
const LIGHT: [u8; 4] = [255, 250, 190, 255];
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
    for (id, tally) in tallies.iter().filter(|(_, tally)| tally.heads > 1) {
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
        let cross = [Vec2::new(1.0, 0.14), Vec2::new(0.16, 1.0)]
            .map(|share| (Rect::from_center_size(cloth.center(), cloth.size() * share), [255, 255, 255, 210]));
        let parts = [(pole, DARK), (cloth.inflate(2.0), edge), (cloth, [red, green, blue, 255])];
        let on_screen = |pixel: Vec2| (pixel - view.viewport.min) / view.viewport.size();
        let mark = |(rect, color): (Rect, [u8; 4])| Mark::rect(on_screen(rect.min), on_screen(rect.max), color);
        canvas.screen_marks.extend(parts.into_iter().chain(cross).map(mark));
        banners.0.push((id, cloth));
    }
}
