//! Moves places that are in a wall, out of reach or taken to the nearest free ground.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::{IVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::quick_match;
use crate::map::{Footprint, Grid, NavGrid};

const BIN_SIDE: f32 = 2.0;
/// Rounding may bring places that just touch this much closer.
const TOLERANCE: f32 = 0.004;
/// A flood gives up after crossing this many metres without reachable ground.
const FAR: f32 = 16.0;
const WALL_GAP: f32 = 0.02;

/// Discs of ground that are spoken for, in a grid that wraps round so that its size follows their number.
#[derive(Debug)]
pub(crate) struct Claims {
    side: i32,
    /// For each bin, and after each disc, the next disc plus one.
    heads: Vec<u32>,
    discs: Vec<(Vec2, f32, u32)>,
    greatest_radius: f32,
}

impl Claims {
    pub fn new(expected: usize) -> Self {
        let side = (expected.isqrt() + 16).next_power_of_two();
        Self {
            side: side as i32,
            heads: vec![0; side * side],
            discs: Vec::with_capacity(expected),
            greatest_radius: 0.0,
        }
    }

    pub fn claim(&mut self, centre: Vec2, radius: f32) {
        let bin = self.bin(Self::square(centre));
        self.discs.push((centre, radius, self.heads[bin]));
        self.heads[bin] = self.discs.len() as u32;
        self.greatest_radius = self.greatest_radius.max(radius);
    }

    pub fn is_free(&self, centre: Vec2, radius: f32) -> bool {
        let reach = radius + self.greatest_radius;
        let (min, max) = (Self::square(centre - reach), Self::square(centre + reach));
        (min.y..=max.y).all(|y| {
            (min.x..=max.x).all(|x| {
                let disc = |link: u32| self.discs.get((link as usize).wrapping_sub(1));
                std::iter::successors(disc(self.heads[self.bin(IVec2::new(x, y))]), |(_, _, next)| disc(*next)).all(
                    |&(other, other_radius, _)| {
                        other.distance_squared(centre) >= (radius + other_radius - TOLERANCE).powi(2)
                    },
                )
            })
        })
    }

    fn square(point: Vec2) -> IVec2 {
        (point / BIN_SIDE + 16_384.0).as_ivec2()
    }

    fn bin(&self, square: IVec2) -> usize {
        let wrapped = square & (self.side - 1);
        (wrapped.y * self.side + wrapped.x) as usize
    }
}

/// Finds ground for units of one size that start in one region.
pub(crate) struct FreeGround<'a> {
    pub walls: &'a Grid,
    pub map: &'a NavGrid,
    pub radius: f32,
    /// The region that the units can reach. `None` accepts any.
    pub region: Option<u32>,
    /// From one candidate place to the next along a rank. Candidates line up with the places they replace.
    pub stride: Vec2,
}

impl FreeGround<'_> {
    pub fn is_reachable(&self, point: Vec2) -> bool {
        let footprint = Footprint::of_radius(self.radius);
        let node = || self.map.node_near(self.walls, point, footprint, Footprint::sight_radius(self.radius));
        self.walls.wall_distance(point, self.radius) >= self.radius - TOLERANCE
            && node().is_some_and(|node| self.is_in_region(node))
    }

    /// The nearest point to `point` that the units can reach.
    pub fn nearest_reachable(&self, point: Vec2) -> Option<Vec2> {
        let footprint = Footprint::of_radius(self.radius);
        let accept = |node| footprint.fits(self.map.grid(), node) && self.is_in_region(node);
        Some(footprint.centre(self.map.grid().nearest_cell(footprint.to_node_space(point), i32::MAX, accept)?))
    }

    /// Claims each place that is free, and returns the indices of the others.
    pub fn claim_free(&self, places: &[Vec2], claims: &mut Claims) -> Vec<usize> {
        let reachable: Vec<bool> =
            places.par_iter().with_min_len(4096).map(|&place| self.is_reachable(place)).collect();
        let mut refused = |&index: &usize| {
            let free = reachable[index] && claims.is_free(places[index], self.radius);
            if free {
                claims.claim(places[index], self.radius);
            }
            !free
        };
        (0..places.len()).filter(|index| refused(index)).collect()
    }

    /// Moves the `refused` places to free ground and claims it. Returns those for which there is no room.
    ///
    /// Places in one square of `cluster_side` metres look for ground together.
    pub fn relocate(
        &self,
        places: &mut [Vec2],
        refused: &[usize],
        cluster_side: f32,
        claims: &mut Claims,
    ) -> Vec<usize> {
        let mut clusters: BTreeMap<[i32; 2], Vec<usize>> = BTreeMap::new();
        for &index in refused {
            match self.try_claim(places[index], claims) {
                Some(nudged) => places[index] = nudged,
                None => clusters.entry((places[index] / cluster_side).as_ivec2().into()).or_default().push(index),
            }
        }
        let mut homeless = Vec::new();
        for cluster in clusters.into_values() {
            let wishes: Vec<Vec2> = cluster.iter().map(|&index| places[index]).collect();
            let found = if homeless.is_empty() { self.flood(&wishes, claims) } else { Vec::new() };
            for (&index, spot) in cluster.iter().zip(quick_match(&wishes[..found.len()], &found)) {
                places[index] = found[spot as usize];
            }
            homeless.extend(&cluster[found.len()..]);
        }
        // Where there is no room at the formation's own spacing, they stand shoulder to shoulder.
        let tight = Vec2::X * (2.0 * self.radius + 0.05);
        if homeless.is_empty() || self.stride == tight {
            return homeless;
        }
        Self { stride: tight, ..*self }.relocate(places, &homeless, f32::INFINITY, claims)
    }

    /// Spreads over a lattice from the wishes, nearest first, claiming as many free points as there are wishes.
    fn flood(&self, wishes: &[Vec2], claims: &mut Claims) -> Vec<Vec2> {
        let (min, max) = crate::math::bounds(wishes.iter().copied());
        let (middle, extent) = ((min + max) / 2.0, min.distance(max) / 2.0);
        let Some(nearest) = self.nearest_reachable(middle) else { return Vec::new() };
        // Wishes far out of reach start from the nearest ground instead of flooding all that lies between.
        let shift = if nearest.distance(middle) > extent + FAR { nearest - middle } else { Vec2::ZERO };
        let on_map = |wish: Vec2| (wish + shift).clamp(Vec2::ZERO, self.walls.size().as_vec2());
        let (origin, pitch) = (on_map(wishes[0]), self.stride.length());
        let mut farthest_ground = extent + FAR;
        let to_lattice = Vec2::new(self.stride.x, -self.stride.y) / (pitch * pitch);
        let (mut seen, mut open, mut found) = (FxHashSet::default(), BinaryHeap::new(), Vec::new());
        for wish in wishes {
            let node = to_lattice.rotate(on_map(*wish) - origin).round().as_ivec2();
            open.extend(seen.insert(node).then_some(Reverse((0i32, node.to_array(), node.to_array()))));
        }
        while let Some(Reverse((steps_squared, node, source))) = open.pop().filter(|_| found.len() < wishes.len()) {
            let point = origin + self.stride.rotate(IVec2::from(node).as_vec2());
            if point.min_element() < -2.0 * pitch || (point - self.walls.size().as_vec2()).max_element() > 2.0 * pitch {
                continue;
            }
            let distance = (steps_squared as f32).sqrt() * pitch;
            if distance > farthest_ground + FAR + 2.0 * pitch {
                break;
            }
            found.extend(self.try_claim(point, claims));
            if distance > farthest_ground && self.is_reachable(point) {
                farthest_ground = distance;
            }
            for next in IVec2::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|step| IVec2::from(node) + step) {
                open.extend(
                    seen.insert(next).then(|| Reverse((next.distance_squared(source.into()), next.into(), source))),
                );
            }
        }
        found
    }

    /// Claims a point, or the one beside it if it only grazes a wall.
    fn try_claim(&self, point: Vec2, claims: &mut Claims) -> Option<Vec2> {
        if self.walls.is_solid_at(point) {
            return None;
        }
        let spot = self.walls.push_out(self.walls.push_out(point, self.radius + WALL_GAP), self.radius);
        let free =
            claims.is_free(spot, self.radius + if spot == point { 0.0 } else { WALL_GAP }) && self.is_reachable(spot);
        free.then(|| claims.claim(spot, self.radius)).map(|()| spot)
    }

    fn is_in_region(&self, node: IVec2) -> bool {
        self.region.is_none() || self.map.regions(Footprint::of_radius(self.radius)).region(node) == self.region
    }
}
