//! One unit, as readers see it.

use glam::Vec2;

use super::{
    Access, Assignment, Body, Condition, GroupIndex, OrderId, PathFollower, Steering, Surroundings, Unit, UnitId,
};

/// A unit has arrived within this many metres of its place.
const ARRIVED_METRES: f32 = 0.15;

/// A unit that is in the game. Lengths are in cells.
#[derive(Debug, Clone, Copy)]
pub struct UnitView<'a> {
    /// Its number.
    pub id: UnitId,
    /// Its place among [`State::rows`](super::State::rows), which changes as units come, go and move.
    pub row: usize,
    /// Its group.
    pub group: GroupIndex,
    /// Its settings.
    pub settings: &'a Unit,
    /// Where it is.
    pub body: &'a Body,
    pub(crate) assignment: &'a Assignment,
    pub(crate) follower: &'a PathFollower,
    pub(crate) steering: &'a Steering,
    pub(crate) surroundings: &'a Surroundings,
    pub(crate) condition: &'a Condition,
}

impl UnitView<'_> {
    /// The same for all the units that share its present order.
    #[inline]
    pub fn order_id(self) -> OrderId {
        self.assignment.order
    }

    /// Where it will stand.
    #[inline]
    pub fn goal(self) -> Vec2 {
        self.assignment.place.spot
    }

    /// The sRGB colour of its place in a picture.
    #[inline]
    pub fn tint(self) -> Option<[u8; 3]> {
        self.assignment.place.tint
    }

    /// The velocity that it would take if nobody were in its way.
    pub fn preferred_velocity(self) -> Vec2 {
        self.steering.preferred
    }

    /// Whether it is frozen, thrown or on a link, and so does not walk.
    #[inline]
    pub fn is_restrained(self) -> bool {
        self.condition.is_restrained()
    }

    /// Whether it has come to a stand, at its goal or short of it.
    pub fn has_settled(self) -> bool {
        self.steering.has_settled(self.assignment)
    }

    /// Whether walls or other units keep it from the place that its order wants.
    pub fn is_cut_off(self) -> bool {
        !self.assignment.place.is_fulfilling()
    }

    /// Whether it is [cut off](Self::is_cut_off) only by units that may yet move, so that it will try again.
    pub fn is_held_up(self) -> bool {
        self.assignment.place.access == Access::GivenUp
    }

    /// Whether it stands in its place.
    pub fn has_arrived(self) -> bool {
        let is_there = self.assignment.place.is_loose() || self.body.position.distance(self.goal()) <= ARRIVED_METRES;
        self.has_settled() && is_there && !self.is_cut_off()
    }
}
