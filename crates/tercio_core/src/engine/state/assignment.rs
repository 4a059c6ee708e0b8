//! A unit's part in its order. The orders stage writes it.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::News;

/// A unit that falls asleep within this distance of its spot steps exactly onto it.
pub(crate) const EXACT_METRES: f32 = 0.004;

/// Within this distance a unit has reached its place.
pub(crate) const REACHED_METRES: f32 = 0.12;

/// Tells the open orders of a game apart. A later order may get the id of one that is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct OrderId(pub(crate) u32);

/// An order, and one of its [parts](super::Order::parts).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct MarchId {
    pub order: OrderId,
    pub part: u32,
}

/// How a spot stands to the place that the order wants.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Access {
    /// It is that place, or free ground near it.
    Open,
    /// Walls shut the unit out, and the spot is as near as it can get.
    CutOff,
    /// Wherever the unit stands is good enough.
    Anywhere,
    /// Other units have held it up for good, and it stands wherever it is.
    GivenUp,
}

/// Somewhere to stand. Units of one formation trade these.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Place {
    /// Where the order wants it.
    pub ideal: Vec2,
    /// Where the unit goes.
    pub spot: Vec2,
    pub tint: Option<[u8; 3]>,
    pub access: Access,
}

impl Place {
    pub fn at(point: Vec2) -> Self {
        Self { ideal: point, spot: point, tint: None, access: Access::Open }
    }

    /// Whether its unit stays wherever the crowd leaves it, instead of returning to the spot.
    #[inline]
    pub fn is_loose(&self) -> bool {
        matches!(self.access, Access::Anywhere | Access::GivenUp)
    }

    /// Whether standing on it counts as having arrived.
    pub fn is_fulfilling(&self) -> bool {
        matches!(self.access, Access::Open | Access::Anywhere)
    }
}

/// The last thing that the game was told of a unit, together with its mates, under its present order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Told {
    /// It has heard nothing yet.
    Nothing,
    /// They have no way to their places.
    Unreachable,
    /// They stand in their places.
    Arrived,
}

/// A wanderer's point of interest, and when it will leave there: 0 while it is on its way.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Errand {
    pub point: Option<u16>,
    pub leaves_at_tick: u32,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub order: OrderId,
    /// Which of the order's parts it marches with.
    pub part: u32,
    /// It trades places only with members who have the same number here.
    pub role: u32,
    pub place: Place,
    /// Counts the times that the unit has been sent off, so that later stages know to start afresh.
    pub journey: u16,
    pub told: Told,
    /// The last thing that the game was told of this unit alone.
    pub news: Option<News>,
    /// The way that it turns once it stands, if that is not its order's.
    pub facing: Option<Vec2>,
    pub errand: Errand,
    /// Friends are approaching it.
    pub is_followed: bool,
    /// While a game steers it, it walks this way at this share of its speed, in 127ths, and its order waits.
    pub steered: Option<[i8; 2]>,
}

impl Assignment {
    pub fn standing(order: OrderId, point: Vec2) -> Self {
        Self {
            order,
            part: 0,
            role: 0,
            place: Place::at(point),
            journey: 0,
            told: Told::Nothing,
            news: None,
            facing: None,
            errand: Errand::default(),
            is_followed: false,
            steered: None,
        }
    }

    #[inline]
    pub fn march(&self) -> MarchId {
        MarchId { order: self.order, part: self.part }
    }

    pub fn send_to(&mut self, place: Place) {
        self.place = place;
        self.journey = self.journey.wrapping_add(1);
    }
}
