//! What the steering stage reads.

use glam::Vec2;

use crate::engine::state::{Assignment, Body, Leg, Order, Orders, PathFollower, Surroundings, Unit, WorldMap};

/// Within this many metres of its place, a unit heads straight for it.
const FINAL_APPROACH: f32 = 1.5;

pub(super) struct Inputs<'a> {
    pub tick: u32,
    pub map: &'a WorldMap,
    pub orders: &'a Orders,
    pub settings: &'a [Unit],
    pub assignments: &'a [Assignment],
    pub followers: &'a [PathFollower],
    pub bodies: &'a [Body],
    pub surroundings: &'a [Surroundings],
}

/// One unit's row of the [`Inputs`].
pub(super) struct Situation<'a> {
    pub tick: u32,
    pub order: &'a Order,
    pub settings: &'a Unit,
    pub assignment: &'a Assignment,
    pub follower: &'a PathFollower,
    pub body: &'a Body,
    pub surroundings: &'a Surroundings,
    /// The metres a second that it can make on the ground where it is.
    pub top_speed: f32,
    /// Towards the waypoint.
    pub direction: Vec2,
    /// The metres that it has yet to walk. It has none if it may stand anywhere.
    pub distance_left: f32,
}

impl Inputs<'_> {
    #[inline]
    pub fn situation(&self, row: usize) -> Situation<'_> {
        let assignment = &self.assignments[row];
        let follower = &self.followers[row];
        let body = &self.bodies[row];
        let stays = assignment.place.is_loose() && follower.leg != Leg::Escape;
        let (target, beyond) = if stays { (body.position, 0.0) } else { follower.target(assignment.place.spot) };
        let distance = body.position.distance(target);
        Situation {
            tick: self.tick,
            order: &self.orders[assignment.order],
            settings: &self.settings[row],
            assignment,
            follower,
            body,
            surroundings: &self.surroundings[row],
            top_speed: self.map.top_speed(&self.settings[row], body.position),
            direction: (target - body.position) * (1.0 / distance.max(1e-6)),
            distance_left: distance + beyond,
        }
    }
}

impl Situation<'_> {
    #[inline]
    pub fn is_arriving(&self) -> bool {
        self.follower.leg == Leg::Direct && self.distance_left < FINAL_APPROACH
    }
}
