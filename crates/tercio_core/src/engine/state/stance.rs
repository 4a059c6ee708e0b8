//! What the crowd needs to know of a unit, besides its settings and how it moves.

use super::{Assignment, Leg, PathFollower, Steering, Surroundings};

/// A unit stands still if it prefers less than this many metres a second.
const STILL: f32 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Stance {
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
    /// That of one who simply walks.
    pub const PLAIN: Self = Self {
        settled: false,
        returning: false,
        followed: false,
        receiving: false,
        pinning: false,
        waiting: false,
        queueing: false,
        escaping: false,
        retreating: false,
    };

    #[inline(always)]
    pub fn of(
        assignment: &Assignment,
        follower: &PathFollower,
        steering: &Steering,
        surroundings: &Surroundings,
        tick: u32,
    ) -> Self {
        Self {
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

    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self == Self::PLAIN
    }
}
