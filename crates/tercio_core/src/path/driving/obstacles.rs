//! What is in a vehicle's way: walls, and units that stand.

use glam::Vec2;

use super::{Pose, Stretch};
use crate::map::Grid;

/// A path is tested at points this many of the vehicle's radii apart.
const SAMPLE_RADII: f32 = 0.4;
/// A path may graze a wall to this share of the radius, since the vehicle is jostled along it.
const GRAZING_SHARE: f32 = 0.88;
/// A path that is within this share of the radius of a wall costs extra, and up to so many metres for each metre.
const ROOMY_SHARE: f32 = 1.12;
const GRAZING_COST: f32 = 6.0;
/// A path keeps this share of the radius between the vehicle and a unit.
const UNIT_GAP_SHARE: f32 = 0.12;
/// The extra metres that each metre costs through a unit that has to make way.
const DISTURBING_COST: f32 = 6.0;
/// Rounding may take a path this many metres nearer to something than its ends are.
const ROUNDING: f32 = 0.005;

/// A unit that stands.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Disc {
    pub centre: Vec2,
    pub radius: f32,
    pub makes_way: bool,
}

pub(crate) struct Obstacles<'a> {
    walls: &'a Grid,
    radius: f32,
    /// The metres that the vehicle's centre must keep from walls, and should.
    least_room: f32,
    ample_room: f32,
    /// From west to east, and grown to the metres that the vehicle's centre keeps from each.
    discs: Vec<Disc>,
    greatest_radius: f32,
}

impl<'a> Obstacles<'a> {
    /// For a vehicle that may come as near to each as it already is at its `start`, or as it has to at its `end`.
    pub fn new(walls: &'a Grid, mut discs: Vec<Disc>, radius: f32, start: Vec2, end: Vec2) -> Self {
        for disc in &mut discs {
            let touching = disc.radius + radius;
            let needed = disc.centre.distance(end).max(touching).min(disc.centre.distance(start));
            disc.radius = (touching + UNIT_GAP_SHARE * radius).min(needed - ROUNDING).max(0.0);
        }
        discs.sort_by(|a, b| a.centre.x.total_cmp(&b.centre.x));
        let room_at = |point: Vec2| walls.wall_distance(point, ROOMY_SHARE * radius) - ROUNDING;
        Self {
            walls,
            radius,
            least_room: room_at(start).clamp(ROUNDING, GRAZING_SHARE * radius),
            ample_room: room_at(start).min(room_at(end)).max(radius - ROUNDING),
            greatest_radius: discs.iter().map(|disc| disc.radius).fold(0.0, f32::max),
            discs,
        }
    }

    /// The extra metres that a metre costs at a point, or `None` if the vehicle cannot be within `slack` metres of it.
    pub(super) fn toll(&self, point: Vec2, slack: f32) -> Option<f32> {
        let room = self.walls.wall_distance(point, self.ample_room);
        if room == 0.0 || room + slack < self.least_room {
            return None;
        }
        let mut toll =
            GRAZING_COST * (self.ample_room - room - slack).max(0.0) / ((ROOMY_SHARE - GRAZING_SHARE) * self.radius);
        for disc in self.discs_near(point) {
            let depth = disc.radius - disc.centre.distance(point);
            if disc.makes_way && depth > 0.0 {
                toll += DISTURBING_COST;
            } else if depth > slack {
                return None;
            }
        }
        Some(toll)
    }

    /// Whether the vehicle could stand at a point without disturbing anyone.
    pub(super) fn is_vacant(&self, point: Vec2) -> bool {
        self.discs_near(point).all(|disc| disc.centre.distance(point) >= disc.radius)
    }

    fn discs_near(&self, point: Vec2) -> impl Iterator<Item = &Disc> {
        let first = self.discs.partition_point(|disc| disc.centre.x < point.x - self.greatest_radius);
        self.discs[first..].iter().take_while(move |disc| disc.centre.x < point.x + self.greatest_radius)
    }

    /// The extra metres that a path costs, unless it is blocked.
    pub fn toll_along(&self, from: Pose, path: &[Stretch]) -> Option<f32> {
        from.along(path, SAMPLE_RADII * self.radius).map(|(point, metres)| Some(self.toll(point, 0.0)? * metres)).sum()
    }
}
