//! How a unit gets to its place. The paths stage writes it.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::map::Width;

/// What a waypoint leads along.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub(crate) enum Leg {
    /// Straight to its place.
    #[default]
    Direct,
    /// Its lane of a formation's road.
    Lanes,
    /// Down its formation's flow field.
    Field,
    /// A route of its own.
    Route,
    /// Out of a wall that has risen on it.
    Escape,
    /// Straight to the link that it will take.
    Link,
}

/// Where a unit is on its formation's road.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct LanePosition {
    /// The [`March::road`](super::March::road) that the rest refers to.
    pub road: u16,
    /// In march coordinates.
    pub here: Vec2,
    /// How many metres along the road its waypoint is.
    pub aim_along: f32,
    /// The metres a second that keep it in step.
    pub speed: f32,
    /// How often it has lost sight of its lane and had to turn about.
    pub times_turned: u8,
    /// An effect has put it out of step, and the others do not wait for it.
    pub straggles: bool,
}

/// A unit's claim to go through the chokepoint that it is in or about to enter.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ticket {
    /// The first narrow cell on its way.
    pub entry: IVec2,
    /// The width that it is narrow for.
    pub width: Width,
    /// The last wide cell before that, unless it set out from inside.
    pub mouth: Option<IVec2>,
    pub admitted: bool,
    /// When it began to wait or, once it is admitted, when its side's turn began.
    pub since_tick: u32,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct PathFollower {
    pub leg: Leg,
    /// It means nothing on a direct leg.
    pub waypoint: Vec2,
    /// The metres from the waypoint to its place.
    pub beyond: f32,
    /// The spot that the leg was chosen for, and the serial of the order that it was under.
    pub goal: Vec2,
    pub serial: u32,
    /// Whether the leg is known to lead there, and is not a guess while a search runs.
    pub is_sure: bool,
    /// When the waypoint goes stale.
    pub due_tick: u32,
    pub lane: LanePosition,
    /// It makes its own way to its place, and does not go back to its formation's road.
    pub on_last_leg: bool,
    /// How often walls have cut its route under this order.
    pub times_cut: u8,
    /// It is held up on its way through another formation that stands.
    pub among_bystanders: bool,
    /// It is in or near a chokepoint, or behind mates who are.
    pub queueing: bool,
    /// It stands until it is its turn at a chokepoint.
    pub waiting: bool,
}

impl PathFollower {
    /// Where it walks straight to, and the metres from there to its `spot`.
    #[inline]
    pub fn target(&self, spot: Vec2) -> (Vec2, f32) {
        if self.leg == Leg::Direct { (spot, 0.0) } else { (self.waypoint, self.beyond) }
    }

    /// The metres that it has yet to walk, as far as it knows.
    #[inline]
    pub fn distance_left(&self, position: Vec2, spot: Vec2) -> f32 {
        let (target, beyond) = self.target(spot);
        position.distance(target) + beyond
    }
}
