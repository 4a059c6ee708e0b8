//! Shifts a formation as a whole to where it has room.

use std::f32::consts::TAU;

use glam::Vec2;

use super::{Claims, FreeGround, Vicinity};
use crate::math;

/// A shift is judged on about this many of the places.
const SAMPLE_PLACES: usize = 256;
const DIRECTIONS: u32 = 16;
const DISTANCES: u32 = 16;
/// A formation that has no room at all shifts by up to this many times its size; one that lacks half, half as far.
const SIZES_WORTH_SHIFTING: f32 = 4.0;
/// A shift straight away from the units counts as this share longer, since they must get past what is in the way.
const FAR_SIDE_SHARE: f32 = 0.5;
/// Metres added to the size, so that a single unit has a size too.
const LEAST_SIZE: f32 = 1.5;
/// How many metres away ground that nobody has claimed is looked for.
const MAX_CLAIMED_METRES: f32 = 48.0;

impl FreeGround<'_> {
    /// The metres that so many places would reach from their middle as a square, corners included.
    pub fn compact_size(&self, count: usize) -> f32 {
        (count as f32 / 2.0).sqrt() * self.stride.length()
    }

    /// The longest shift that still leaves a shape round `centre` touching that point, or the units that stand on it.
    pub fn longest_shift(&self, centre: Vec2, size: f32, claims: &Claims) -> f32 {
        let unclaimed = |cell: glam::IVec2| self.is_unclaimed(cell.as_vec2() + 0.5, claims);
        let nearest = self.map.walls.nearest_cell(centre, (MAX_CLAIMED_METRES * self.map.scale()) as i32, unclaimed);
        let claimed_metres = nearest.map_or(0.0, |cell| centre.distance(cell.as_vec2() + 0.5));
        size + LEAST_SIZE * self.map.scale() + claimed_metres
    }

    /// Those of a formation's places that a shift is judged on.
    pub fn sample<T>(places: &[T]) -> impl Iterator<Item = &T> {
        places.iter().step_by((places.len() / SAMPLE_PLACES) | 1)
    }

    /// The least shift that gives a sample room, if one is worth it. It prefers those `towards` the units.
    pub fn shift_to_fit(&self, sample: &[Vec2], near: &Vicinity, longest: f32, towards: Vec2, claims: &Claims) -> Vec2 {
        let fits = |place: Vec2| self.is_reachable(place) && self.is_unclaimed(place, claims) && near.contains(place);
        let lacking = sample.iter().filter(|&&place| !fits(place)).count() as f32 / sample.len() as f32;
        if lacking == 0.0 {
            return Vec2::ZERO;
        }
        let longest = longest * (SIZES_WORTH_SHIFTING * lacking).min(1.0);
        let along_ranks = self.stride.normalize();
        let mut directions: Vec<Vec2> = (0..DIRECTIONS)
            .map(|step| math::rotation(TAU * step as f32 / DIRECTIONS as f32).rotate(along_ranks))
            .collect();
        directions.sort_by(|a, b| b.dot(towards).total_cmp(&a.dot(towards)));
        let distances = (1..=DISTANCES).map(|step| longest * step as f32 / DISTANCES as f32);
        let away = -towards.normalize_or_zero();
        let rate = |distance: f32, direction: Vec2| {
            let cost = distance * (1.0 + FAR_SIDE_SHARE * direction.dot(away).max(0.0));
            (cost, direction * distance)
        };
        let mut shifts: Vec<(f32, Vec2)> =
            distances.flat_map(|distance| directions.iter().map(move |&direction| rate(distance, direction))).collect();
        shifts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut shifts = shifts.into_iter().map(|(_, shift)| shift);
        shifts.find(|&shift| sample.iter().all(|&place| fits(place + shift))).unwrap_or(Vec2::ZERO)
    }
}
