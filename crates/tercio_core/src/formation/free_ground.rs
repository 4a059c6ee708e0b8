//! Moves places that are in a wall, out of reach or taken to the nearest free ground.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use glam::{IVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::claims::TOLERANCE;
use super::{Claims, Vicinity, quick_match};
use crate::map::{CellRect, MapView, SECTOR, SIDES, Width};

/// A flood gives up after crossing this many metres without ground that would do.
const MAX_BARREN_METRES: f32 = 16.0;
/// The metres left between a wall and a place that was moved off it.
const WALL_GAP: f32 = 0.02;
/// The metres that a waiting wide unit leaves free between itself and a door.
const DOOR_GAP: f32 = 2.5;

/// Finds ground for units of one size that start in one region.
#[derive(Clone, Copy)]
pub(crate) struct FreeGround<'a> {
    pub map: MapView<'a>,
    /// The region that the units are in, from which links may lead to others. `None` accepts any.
    pub region: Option<u32>,
    /// From one candidate place to the next along a rank. Candidates line up with the places they replace.
    pub stride: Vec2,
    /// Whether places keep out from between the ranks of other formations.
    pub is_formation: bool,
    /// Whether places leave room for smaller units to use the doors.
    pub avoids_doors: bool,
}

impl<'a> FreeGround<'a> {
    /// For units on their own, who need only room to stand.
    pub fn new(map: MapView<'a>, region: Option<u32>) -> Self {
        let stride = Vec2::X * (2.0 * map.radius + 0.2);
        Self { map, region, stride, is_formation: false, avoids_doors: false }
    }

    pub fn is_reachable(&self, point: Vec2) -> bool {
        let MapView { walls, radius, .. } = self.map;
        walls.wall_distance(point, radius) >= radius - TOLERANCE
            && self.map.node_near(point).is_some_and(|node| self.is_in_region(node))
    }

    /// The nearest point to `point` that the units can reach.
    pub fn nearest_reachable(&self, point: Vec2) -> Option<Vec2> {
        let pushed = self.map.walls.push_out(point, self.map.radius);
        if self.is_reachable(pushed) {
            return Some(pushed);
        }
        let footprint = self.map.footprint();
        let grid = self.map.nav.grid();
        let accept = |node| footprint.fits(grid, node) && self.is_in_region(node);
        let point = footprint.to_node_space(point);
        let Some(region) = self.region else {
            return Some(footprint.centre(grid.nearest_cell(point, i32::MAX, accept)?));
        };
        let is_near = |node: &IVec2| node.as_vec2().distance(point) < (SECTOR - 1) as f32;
        let near = grid.nearest_cell(point, SECTOR, accept).filter(is_near);
        Some(footprint.centre(near.or_else(|| self.map.regions().nearest_led_to(region, point))?))
    }

    /// The nearest point to `point` that the units can reach and that nobody has claimed.
    pub fn nearest_free(&self, point: Vec2, claims: &Claims) -> Option<Vec2> {
        let footprint = self.map.footprint();
        let is_free =
            |node| self.is_reachable(footprint.centre(node)) && self.is_unclaimed(footprint.centre(node), claims);
        Some(footprint.centre(self.map.walls.nearest_cell(footprint.to_node_space(point), i32::MAX, is_free)?))
    }

    /// Whether standing at a point is in nobody's way, whatever the walls say.
    pub fn is_unclaimed(&self, point: Vec2, claims: &Claims) -> bool {
        let radius = self.map.radius;
        let blocks_a_door = || {
            let reach = radius + DOOR_GAP;
            CellRect::covering((point - reach, point + reach))
                .cells()
                .any(|cell| self.map.walls.is_narrow(cell, Width::USUAL))
        };
        let free = if self.is_formation {
            claims.is_outside_formations(point, radius, self.map.level)
        } else {
            claims.is_free(point, radius, self.map.level)
        };
        free && !(self.avoids_doors && blocks_a_door())
    }

    /// Claims each place that is free and `suits`, and returns the indices of the others.
    pub fn claim_free(&self, places: &[Vec2], suits: impl Fn(Vec2) -> bool + Sync, claims: &mut Claims) -> Vec<usize> {
        let usable = |&place: &Vec2| self.is_reachable(place) && suits(place);
        let usable: Vec<bool> = places.par_iter().with_min_len(4096).map(usable).collect();
        let mut refused = Vec::new();
        for (index, &place) in places.iter().enumerate() {
            if usable[index] && self.is_unclaimed(place, claims) {
                claims.claim(place, self.map.radius, self.map.level);
            } else {
                refused.push(index);
            }
        }
        refused
    }

    /// Moves the `refused` places to free ground in a vicinity, and claims it. Returns those that find no room.
    pub fn relocate(&self, places: &mut [Vec2], refused: &[usize], near: &Vicinity, claims: &mut Claims) -> Vec<usize> {
        let mut moving = Vec::new();
        for &index in refused {
            match self.try_claim(places[index], |spot| near.contains(spot), claims) {
                Some(nudged) => places[index] = nudged,
                None => moving.push(index),
            }
        }
        if moving.is_empty() {
            return moving;
        }
        let wanted: Vec<Vec2> = moving.iter().map(|&index| places[index]).collect();
        let mut found = self.flood(&wanted, near, claims);
        self.fill_outwards(near.centre, wanted.len(), &mut found, claims);
        for (&index, spot) in moving.iter().zip(quick_match(&wanted[..found.len()], &found)) {
            places[index] = found[spot as usize];
        }
        moving.split_off(found.len())
    }

    /// Spreads over a lattice from the `wanted` points, nearest first, claiming as many free points as those.
    fn flood(&self, wanted: &[Vec2], near: &Vicinity, claims: &mut Claims) -> Vec<Vec2> {
        let size = self.map.walls.size().as_vec2();
        let on_map = |point: Vec2| point.clamp(Vec2::ZERO, size);
        let origin = on_map(wanted[0]);
        let pitch = self.stride.length();
        let to_lattice = Vec2::new(self.stride.x, -self.stride.y) / (pitch * pitch);
        let mut seen = FxHashSet::default();
        let mut open = BinaryHeap::new();
        for &point in wanted {
            let node = to_lattice.rotate(on_map(point) - origin).round().as_ivec2();
            open.extend(seen.insert(node).then_some(Reverse((0i32, node.to_array(), node.to_array()))));
        }
        let mut found = Vec::new();
        let mut farthest_ground = 0.0;
        while let Some(Reverse((steps_squared, node, source))) = open.pop()
            && found.len() < wanted.len()
        {
            let node = IVec2::from(node);
            let point = origin + self.stride.rotate(node.as_vec2());
            if point.min_element() < -2.0 * pitch || (point - size).max_element() > 2.0 * pitch {
                continue;
            }
            let distance = (steps_squared as f32).sqrt() * pitch;
            if distance > farthest_ground + MAX_BARREN_METRES * self.map.scale() + 2.0 * pitch {
                break;
            }
            found.extend(self.try_claim(point, |spot| near.contains(spot), claims));
            if distance > farthest_ground && self.is_reachable(point) && near.contains(point) {
                farthest_ground = distance;
            }
            for next in SIDES.map(|side| node + side).into_iter().filter(|&next| seen.insert(next)) {
                open.push(Reverse((next.distance_squared(source.into()), next.into(), source)));
            }
        }
        found
    }

    /// Claims ground shoulder to shoulder, in the order in which a walk from `centre` gets there, until `count`.
    fn fill_outwards(&self, centre: Vec2, count: usize, found: &mut Vec<Vec2>, claims: &mut Claims) {
        let footprint = self.map.footprint();
        let anywhere = Self { is_formation: false, avoids_doors: false, ..*self };
        let mut open = VecDeque::from_iter(self.map.node_of(centre));
        let mut seen = FxHashSet::from_iter(open.iter().copied());
        while let Some(node) = open.pop_front()
            && found.len() < count
        {
            found.extend(anywhere.try_claim(footprint.centre(node), |_| true, claims));
            let around = SIDES.map(|side| node + side).into_iter();
            open.extend(around.filter(|&next| footprint.fits(self.map.nav.grid(), next) && seen.insert(next)));
        }
    }

    /// Claims a point, or the one beside it if it only grazes a wall.
    fn try_claim(&self, point: Vec2, suits: impl Fn(Vec2) -> bool, claims: &mut Claims) -> Option<Vec2> {
        let MapView { walls, radius, .. } = self.map;
        if walls.is_solid_at(point) {
            return None;
        }
        let spot = walls.push_out(walls.push_out(point, radius + WALL_GAP), radius);
        let has_room = spot == point || claims.is_free(spot, radius + WALL_GAP, self.map.level);
        let free = has_room && self.is_unclaimed(spot, claims) && self.is_reachable(spot) && suits(spot);
        free.then(|| claims.claim(spot, radius, self.map.level)).map(|()| spot)
    }

    fn is_in_region(&self, node: IVec2) -> bool {
        self.region.is_none_or(|region| self.map.regions().leads_to(region, node))
    }
}
