//! The next stretch of a vehicle's path, and where others are on it.

use glam::Vec2;

use super::vehicle::Vehicle;
use crate::engine::state::UnitView;
use crate::math;

/// A lane is the next so many seconds of a path, and so many of the vehicle's radii.
const LANE_SECONDS: f32 = 1.5;
const LANE_RADII: f32 = 2.0;
/// Two lanes meet if the gap between them is under this share of their radii.
pub(super) const LANE_GAP_SHARE: f32 = 0.05;
/// A lane may reach this many metres into a unit and still pass it.
const GRAZE: f32 = 0.015;

/// The next stretch of a unit's path. That of one who has none is a point.
pub(super) struct Lane<'a> {
    pub unit: UnitView<'a>,
    /// Each has the metres to it.
    pub points: Vec<(Vec2, f32)>,
    /// Its ends, and the most metres that it strays from the line between them. Those rule out most units quickly.
    chord: [Vec2; 2],
    sag: f32,
    pub held_ticks: u32,
}

pub(super) fn lane_metres(vehicle: &Vehicle) -> f32 {
    LANE_SECONDS * vehicle.chassis.speed + LANE_RADII * vehicle.chassis.radius
}

/// The metres to the last of some points before the first that passes a test.
fn last_before(points: &[(Vec2, f32)], test: impl Fn(Vec2) -> bool) -> Option<f32> {
    points.iter().position(|&(point, _)| test(point)).map(|index| points[index.saturating_sub(1)].1)
}

impl<'a> Lane<'a> {
    pub fn of(vehicle: &Vehicle<'a>) -> Self {
        Self::new(vehicle.unit, vehicle.points_ahead(lane_metres(vehicle)), vehicle.driver.held_ticks)
    }

    pub fn new(unit: UnitView<'a>, points: Vec<(Vec2, f32)>, held_ticks: u32) -> Self {
        let chord = [points[0].0, points[points.len() - 1].0];
        let sag =
            points.iter().map(|&(point, _)| math::distance_squared_to_segment(point, chord)).fold(0.0, f32::max).sqrt();
        Self { unit, points, chord, sag, held_ticks }
    }

    /// A quick test that errs towards yes: whether it comes within some metres of a point.
    pub fn may_pass(&self, point: Vec2, metres: f32) -> bool {
        math::distance_squared_to_segment(point, self.chord) < (metres + self.sag).powi(2)
    }

    /// The metres after which it would run into a unit that stood still.
    pub fn hit(&self, other: UnitView) -> Option<f32> {
        let centre = other.body.position;
        let width = (self.unit.settings.radius + other.settings.radius).min(centre.distance(self.chord[0])) - GRAZE;
        let is_hit = |point: Vec2| point.distance_squared(centre) < width * width;
        (width > 0.0 && self.may_pass(centre, width)).then(|| last_before(&self.points, is_hit))?
    }

    /// The metres after which another unit that goes through some points would be on it.
    pub fn entry_of(&self, other: UnitView, points: &[(Vec2, f32)]) -> Option<f32> {
        let width = (self.unit.settings.radius + other.settings.radius) * (1.0 + LANE_GAP_SHARE);
        let is_on = |point: Vec2| self.points.iter().any(|&(own, _)| point.distance_squared(own) < width * width);
        last_before(points, |point| self.may_pass(point, width) && is_on(point))
    }

    /// The two points that some metres lie between, or the last two.
    pub fn leg_at(&self, metres: f32) -> [(Vec2, f32); 2] {
        let next = self.points.partition_point(|&(_, along)| along <= metres).min(self.points.len() - 1);
        [self.points[next.saturating_sub(1)], self.points[next]]
    }

    pub fn direction_at(&self, metres: f32) -> Vec2 {
        let [(from, _), (to, _)] = self.leg_at(metres);
        (to - from).normalize_or_zero()
    }

    pub fn point_at(&self, metres: f32) -> Vec2 {
        let [(from, along), (to, _)] = self.leg_at(metres);
        from.move_towards(to, metres - along)
    }
}
