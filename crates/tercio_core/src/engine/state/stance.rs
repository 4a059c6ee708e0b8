//! What the crowd needs to know of a unit, besides its settings and how it moves.

use super::{Assignment, Leg, OrderId, PathFollower, Steering, Surroundings};

/// A unit stands still if it prefers less than this many metres a second.
const STILL: f32 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Stance {
    pub order: OrderId,
    pub settled: bool,
    /// It has been carried off its place, and is on its way back.
    pub returning: bool,
    /// Friends are approaching it.
    pub followed: bool,
    /// It stands still while they do.
    pub receiving: bool,
    pub pinning: bool,
    pub waiting: bool,
    pub queueing: bool,
    pub escaping: bool,
    pub retreating: bool,
}

impl Stance {
    #[inline(always)]
    pub fn of(
        assignment: &Assignment,
        follower: &PathFollower,
        steering: &Steering,
        surroundings: &Surroundings,
        tick: u32,
    ) -> Self {
        Self {
            order: assignment.order,
            settled: steering.settled,
            returning: steering.has_arrived & !steering.settled,
            followed: assignment.is_followed,
            receiving: assignment.is_followed
                && steering.settled
                && steering.preferred.length_squared() < STILL * STILL,
            pinning: surroundings.is_pinning,
            waiting: follower.waiting,
            queueing: follower.queueing,
            escaping: follower.leg == Leg::Escape,
            retreating: surroundings.sidestep.is_retreating(tick),
        }
    }

    /// That of one who simply walks.
    #[inline(always)]
    pub fn plain(order: OrderId) -> Self {
        Self {
            order,
            settled: false,
            returning: false,
            followed: false,
            receiving: false,
            pinning: false,
            waiting: false,
            queueing: false,
            escaping: false,
            retreating: false,
        }
    }

    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self == Self::plain(self.order)
    }
}
