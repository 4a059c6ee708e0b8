//! What the steering stage reads.

use std::ops::Range;

use glam::Vec2;

use crate::cache::prefetch;
use crate::engine::state::{
    Assignment, Body, Condition, Leg, Order, Orders, PathFollower, SettingsColumn, Stance, Steering, Surroundings,
    Unit, WorldMap,
};
use crate::map::MapView;

/// Within this many metres of its place, a unit heads straight for it.
const FINAL_APPROACH: f32 = 1.5;
/// Two units of one size need this many radii to pass each other.
const PASSING_RADII: f32 = 4.0;

pub(super) struct Inputs<'a> {
    pub tick: u32,
    pub map: &'a WorldMap,
    pub orders: &'a Orders,
    /// The other columns begin at this row of the settings.
    pub first_row: usize,
    pub settings: &'a SettingsColumn,
    pub assignments: &'a [Assignment],
    pub followers: &'a [PathFollower],
    pub bodies: &'a [Body],
    pub surroundings: &'a [Surroundings],
    pub conditions: &'a [Condition],
}

/// One unit's row of the [`Inputs`].
pub(super) struct Situation<'a> {
    pub tick: u32,
    pub map: &'a WorldMap,
    pub order: &'a Order,
    pub settings: &'a Unit,
    pub assignment: &'a Assignment,
    pub follower: &'a PathFollower,
    pub body: &'a Body,
    pub surroundings: &'a Surroundings,
    pub condition: Condition,
    /// The share of its speed that the ground leaves it, and the metres a second that it can make.
    pub ground_share: f32,
    pub top_speed: f32,
    /// Towards the waypoint.
    pub direction: Vec2,
    /// The metres that it has yet to walk. It has none if it may stand anywhere.
    pub distance_left: f32,
}

/// The way to a unit's waypoint, as in a [`Situation`].
#[derive(Clone, Copy, Default)]
pub(super) struct Bearing {
    direction: Vec2,
    distance_left: f32,
}

impl Inputs<'_> {
    /// Those of a stretch of rows, which then count from 0.
    #[inline]
    pub fn of_rows(&self, rows: Range<usize>) -> Self {
        Self {
            first_row: self.first_row + rows.start,
            assignments: &self.assignments[rows.clone()],
            followers: &self.followers[rows.clone()],
            bodies: &self.bodies[rows.clone()],
            surroundings: &self.surroundings[rows.clone()],
            conditions: &self.conditions[rows],
            ..*self
        }
    }

    #[inline]
    pub fn prefetch(&self, row: usize) {
        prefetch(self.assignments, row);
        prefetch(self.followers, row);
        prefetch(self.bodies, row);
        prefetch(self.surroundings, row);
    }

    #[inline]
    pub fn bearing(&self, row: usize) -> Bearing {
        let place = &self.assignments[row].place;
        let follower = &self.followers[row];
        let position = self.bodies[row].position;
        let stays = place.is_loose() && follower.leg != Leg::Escape;
        let (target, beyond) = if stays { (position, 0.0) } else { follower.target(place.spot) };
        let distance = position.distance(target);
        Bearing { direction: (target - position) * (1.0 / distance.max(1e-6)), distance_left: distance + beyond }
    }

    #[inline]
    pub fn situation(&self, row: usize, Bearing { direction, distance_left }: Bearing) -> Situation<'_> {
        let assignment = &self.assignments[row];
        let body = &self.bodies[row];
        let settings = &self.settings[self.first_row + row];
        let ground_share = self.map.ground_share(settings, body.position);
        Situation {
            tick: self.tick,
            map: self.map,
            order: &self.orders[assignment.order],
            settings,
            assignment,
            follower: &self.followers[row],
            body,
            surroundings: &self.surroundings[row],
            condition: self.conditions[row],
            ground_share,
            top_speed: self.conditions[row].top_speed(settings, ground_share),
            direction,
            distance_left,
        }
    }
}

impl Situation<'_> {
    #[inline]
    pub fn stance(&self, steering: &Steering) -> Stance {
        Stance::of(self.assignment, self.follower, steering, self.surroundings, self.tick)
    }

    /// Whether walls may leave no room to pass its place.
    pub fn has_place_in_passage(&self) -> bool {
        let map = self.map.view(self.settings);
        let spot = self.assignment.place.spot;
        map.is_narrow(spot) || map.walls.free_distance(spot) < PASSING_RADII * self.settings.radius
    }

    /// Whether it is making its way out of a gap, where the walls would hold it.
    #[inline]
    pub fn is_wedged(&self) -> bool {
        let is_in_gap =
            |map: MapView| !map.walls.is_solid_at(self.body.position) && map.is_buried_at(self.body.position);
        self.follower.leg == Leg::Escape && is_in_gap(self.map.view(self.settings))
    }

    #[inline]
    pub fn is_arriving(&self) -> bool {
        self.follower.leg == Leg::Direct && self.distance_left < FINAL_APPROACH * self.settings.scale()
    }
}
