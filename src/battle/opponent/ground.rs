//! The opponent's eye for ground: where to shoot from, to fall back to, and to cross a river.

use bevy::prelude::*;

use super::troop::Troop;
use crate::sim::{Battlefield, UnitQuery};

/// Shot fires from this share of its reach. A unit of height is worth a walk of `HILL_WORTH`.
pub(super) const FIRING_SHARE: f32 = 0.6;
const HILL_WORTH: f32 = 6.0;
/// A ford is looked for in cells this many apart.
const FORD_STEP: usize = 4;

pub(super) struct Ground<'a, 'w, 's> {
    pub query: &'a UnitQuery<'w, 's>,
    pub battlefield: &'a Battlefield,
}

/// Directions up to 45 degrees either side of one, the nearest to it first.
fn fan(way: Vec2) -> impl Iterator<Item = Vec2> {
    [0, 1, -1, 2, -2, 3, -3, 4, -4].into_iter().map(move |step| (way + way.perp() * (step as f32 / 4.0)).normalize())
}

impl Ground<'_, '_, '_> {
    pub fn can_reach(&self, troop: &Troop, point: Vec2) -> bool {
        let on_map = self.battlefield.frame().point_to_map(point);
        let is_on_map = self.battlefield.grid().bounds().nearest_point(on_map) == on_map;
        is_on_map && self.query.can_reach(troop.ensign, troop.centre, point)
    }

    pub fn ford_near(&self, point: Vec2) -> Option<Vec2> {
        let terrain = self.battlefield.terrain();
        let row = |y| (0..terrain.size().x).step_by(FORD_STEP).map(move |x| IVec2::new(x, y));
        let cells = (0..terrain.size().y).step_by(FORD_STEP).flat_map(row);
        let fords = cells.filter(|&cell| terrain.is_kind(cell, "ford"));
        let fords = fords.map(|cell| self.battlefield.frame().point_to_world(cell.as_vec2()));
        fords.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
    }

    /// The best ground on an arc round a target: near, high, and with a view of it.
    pub fn firing_place(&self, troop: &Troop, target: &Troop) -> Vec2 {
        let range = FIRING_SHARE * troop.arms.reach + target.half_side + troop.half_side / 2.0;
        let arc = fan((troop.centre - target.centre).normalize_or(Vec2::Y)).map(|way| target.centre + way * range);
        let suits = |&place: &Vec2| self.can_reach(troop, place) && self.query.can_see(place, target.centre);
        let frame = self.battlefield.frame();
        let height = |place: Vec2| self.battlefield.terrain().surface_at(frame.point_to_map(place)) * frame.cell_size();
        let cost = |place: &Vec2| place.distance(troop.centre) - HILL_WORTH * height(*place);
        arc.filter(suits).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(target.centre)
    }

    /// Open ground at a distance, away from a threat. `None` if a troop has its back to a wall.
    pub fn refuge(&self, troop: &Troop, threat: Vec2, distance: f32) -> Option<Vec2> {
        let mut places = fan((troop.centre - threat).normalize_or(Vec2::Y)).map(|way| troop.centre + way * distance);
        places.find(|&place| self.can_reach(troop, place) && self.query.is_way_clear(troop.ensign, place))
    }
}
