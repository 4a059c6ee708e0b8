//! What units can be sent to, or turned to face.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{ObstacleId, RegimentId, UnitId};
use crate::map::CellRect;

/// Something on the map. Each of its kinds converts into it, and so does an `Entity`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Target {
    /// A unit, by number.
    Unit(UnitId),
    /// A point.
    Point(Vec2),
    /// Some cells, solid or not.
    Rect(CellRect),
    /// An obstacle, by number.
    Obstacle(ObstacleId),
    /// The entity of a unit or an obstacle. Entities mean nothing in another world, so this cannot be serialised.
    #[serde(skip)]
    #[cfg(feature = "bevy")]
    Entity(bevy_ecs::entity::Entity),
}

impl Target {
    /// What stands for a target that was gone before it was named.
    pub const GONE: Self = Self::Obstacle(ObstacleId(u32::MAX));

    /// The same target with no cell that is off a map, as a file can name it.
    pub(crate) fn on_map(self, bounds: CellRect) -> Self {
        match self {
            Self::Rect(rect) if rect.overlaps(bounds) => Self::Rect(rect.intersection(bounds)),
            Self::Rect(rect) => Self::Point(rect.min.as_vec2()),
            _ => self,
        }
    }
}

macro_rules! conversions {
    ($($variant:ident($kind:ty)),+) => {$(
        impl From<$kind> for Target {
            fn from(value: $kind) -> Self {
                Self::$variant(value)
            }
        }
    )+};
}

conversions!(Unit(UnitId), Point(Vec2), Rect(CellRect), Obstacle(ObstacleId));

/// The regiment that a move pursues. Its goal shifts as far as the regiment's middle does.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Quarry {
    /// Which regiment.
    pub regiment: RegimentId,
    /// Where its middle was when the goal was last set, in cells.
    pub seen_at: Vec2,
}

/// Go until a target is in range with no wall between, stand, face it, and follow when it moves.
///
/// Those in front leave room for those behind, and those who find no room wait close by. They stop if it is gone.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Approach {
    /// What they go to.
    pub target: Target,
    /// The range, from a unit's own edge to the target's. The default is a fifth of a cell.
    pub within: Option<f32>,
    /// A game's own number, like [a move's](crate::engine::Move::tag).
    #[serde(default)]
    pub tag: u32,
}

impl Approach {
    const DEFAULT_RANGE: f32 = 0.2;

    /// Right up to a target.
    pub fn to(target: impl Into<Target>) -> Self {
        Self { target: target.into(), within: None, tag: 0 }
    }

    /// Sets the range.
    #[must_use]
    pub fn within(self, range: f32) -> Self {
        Self { within: Some(range), ..self }
    }

    /// Sets the [tag](Approach::tag).
    #[must_use]
    pub fn tagged(self, tag: u32) -> Self {
        Self { tag, ..self }
    }

    pub(crate) fn range(&self) -> f32 {
        self.within.unwrap_or(Self::DEFAULT_RANGE)
    }
}
