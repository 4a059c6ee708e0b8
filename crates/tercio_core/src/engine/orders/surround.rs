//! Places in range of a target that stands still. They fill rings round it, from the side that the units come from.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::FRAC_PI_2;

use glam::Vec2;

use super::target::Outline;
use crate::formation::{Claims, FreeGround};
use crate::map::{Grid, SIDES};
use crate::math;

/// The outermost places are this share of the range inside it, up to so many metres.
const MARGIN_SHARE: f32 = 0.15;
const MAX_MARGIN: f32 = 0.5;
/// The metres between two units in a ring are this share of the range: at least the second, and at most their radius.
const ELBOW_SHARE: f32 = 0.1;
const LEAST_ELBOW_ROOM: f32 = 0.04;
/// A ring is tried at steps of this share of a unit's radius.
const STEP_RADII: f32 = 0.25;
/// A metre nearer to the target counts as this many more to walk, so that archers spread on an arc.
const DEPTH_COST: f32 = 1.0;
/// The search ends after trying this many points, and so many more for each unit.
const MAX_TRIES: usize = 2000;
const TRIES_PER_UNIT: usize = 100;

/// The points at one distance from a box.
struct Ring {
    bounds: (Vec2, Vec2),
    distance: f32,
}

impl Ring {
    fn length(&self) -> f32 {
        2.0 * (self.bounds.1 - self.bounds.0).element_sum() + 4.0 * FRAC_PI_2 * self.distance
    }

    /// Each side in turn, clockwise from the east one: where it begins, its outward normal, and its length.
    fn sides(&self) -> [(Vec2, Vec2, f32); 4] {
        let (min, max) = self.bounds;
        let corners = [min.with_x(max.x), max, max.with_x(min.x), min];
        std::array::from_fn(|i| (corners[i], SIDES[i].as_vec2(), corners[i].distance(corners[(i + 1) % 4])))
    }

    /// The point that is some metres along it.
    fn point(&self, along: f32) -> Vec2 {
        let mut along = along.rem_euclid(self.length());
        for (start, normal, length) in self.sides() {
            let angle = (along - length).max(0.0) / self.distance;
            if angle <= FRAC_PI_2 {
                return start
                    + normal.perp() * along.min(length)
                    + math::rotation(angle).rotate(normal) * self.distance;
            }
            along -= length + FRAC_PI_2 * self.distance;
        }
        self.point(0.0)
    }

    /// How far along it the point nearest to another is.
    fn locate(&self, point: Vec2) -> f32 {
        let foot = point.clamp(self.bounds.0, self.bounds.1);
        let mut along = 0.0;
        for (start, normal, length) in self.sides() {
            let outwards = math::rotation_between(normal, point - foot);
            if outwards.x > 0.0 && outwards.y >= 0.0 {
                return along + start.distance(foot) + libm::atan2f(outwards.y, outwards.x) * self.distance;
            }
            along += length + FRAC_PI_2 * self.distance;
        }
        0.0
    }
}

pub(super) struct Surround<'a> {
    pub outline: &'a Outline,
    /// What hides the target.
    pub walls: &'a Grid,
    pub range: f32,
    pub ground: FreeGround<'a>,
}

impl Surround<'_> {
    /// Claims a spot if it is in range, free and within reach.
    pub fn try_claim(&self, spot: Vec2, elbow_room: f32, claims: &mut Claims) -> bool {
        let map = self.ground.map;
        let suits = claims.is_free(spot, map.radius + elbow_room, map.level)
            && self.outline.is_in_range(spot, map.radius, self.range, self.walls)
            && self.ground.is_reachable(spot);
        if suits {
            claims.claim(spot, map.radius, map.level);
        }
        suits
    }

    /// Claims up to `count` spots for units that come from `origin`, the best first.
    pub fn claim(&self, origin: Vec2, count: usize, claims: &mut Claims) -> Vec<Vec2> {
        let radius = self.ground.map.radius;
        let elbow_room = (ELBOW_SHARE * self.range).min(radius).max(LEAST_ELBOW_ROOM);
        let pitch = 2.0 * radius + elbow_room;
        let outer_gap = self.range - (MARGIN_SHARE * self.range).min(MAX_MARGIN);
        let candidate = |ring: u32, steps: i32| {
            let depth = ring as f32 * pitch;
            let distance = self.outline.radius + radius + outer_gap - depth;
            let round_box = Ring { bounds: self.outline.bounds, distance };
            let along = steps as f32 * STEP_RADII * radius;
            (depth <= outer_gap && along.abs() <= round_box.length() / 2.0).then(|| {
                let spot = self.at_distance(round_box.point(round_box.locate(origin) + along), distance);
                let cost = origin.distance(spot) + DEPTH_COST * depth;
                Reverse((cost.to_bits(), ring, steps, spot.to_array().map(f32::to_bits)))
            })
        };
        let mut open = BinaryHeap::from_iter(candidate(0, 0));
        let mut found = Vec::new();
        for _ in 0..MAX_TRIES + TRIES_PER_UNIT * count {
            let Some(Reverse((_, ring, steps, spot))) = open.pop() else { break };
            if found.len() >= count {
                break;
            }
            let spot = Vec2::from(spot.map(f32::from_bits));
            found.extend(self.try_claim(spot, elbow_room / 2.0, claims).then_some(spot));
            match steps {
                0 => open.extend(
                    [(ring, 1), (ring, -1), (ring + 1, 0)]
                        .into_iter()
                        .filter_map(|(ring, steps)| candidate(ring, steps)),
                ),
                _ => open.extend(candidate(ring, steps + steps.signum())),
            }
        }
        found
    }

    /// Moves a point from the ring round the target's box onto the ring round the target itself, and off walls.
    fn at_distance(&self, point: Vec2, distance: f32) -> Vec2 {
        let nearest = self.outline.nearest(point);
        let spot = nearest + (point - nearest).normalize_or_zero() * distance;
        self.ground.map.walls.push_out(spot, self.ground.map.radius)
    }
}
