//! What the crowd needs to know of a unit, besides its settings and how it moves.

use std::num::NonZeroU32;

use super::{Assignment, Leg, OrderId, PathFollower, Steering, Surroundings};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Stance {
    pub order: OrderId,
    pub settled: bool,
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
            waiting: follower.waiting,
            queueing: follower.queueing,
            escaping: follower.leg == Leg::Escape,
            retreating: surroundings.sidestep.is_retreating(tick),
        }
    }

    /// That of one who simply walks.
    #[inline(always)]
    pub fn plain(order: OrderId) -> Self {
        Self { order, settled: false, waiting: false, queueing: false, escaping: false, retreating: false }
    }

    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self.key() == Self::plain(self.order).key()
    }

    /// A number that only equal stances share. There are far fewer orders than it has room for.
    #[inline(always)]
    pub fn key(self) -> NonZeroU32 {
        let Self { order, settled, waiting, queueing, escaping, retreating } = self;
        let flags = [settled, waiting, queueing, escaping, retreating];
        NonZeroU32::MIN | (flags.into_iter().fold(order.0, |key, flag| key * 2 + u32::from(flag)) * 2)
    }
}
