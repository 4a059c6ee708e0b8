//! Where a unit is. The crowd stage writes it.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Where a unit is, in metres or the units of the map's `Frame`. Ticks write it without triggering change detection.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
// So that no body lies across two cache lines.
#[repr(align(32))]
pub struct Body {
    pub(crate) position: Vec2,
    pub(crate) velocity: Vec2,
    pub(crate) heading: Vec2,
    pub(crate) previous_heading: Vec2,
}

impl Body {
    pub(crate) fn at(position: Vec2, heading: Vec2) -> Self {
        Self { position, velocity: Vec2::ZERO, heading, previous_heading: heading }
    }

    /// Whether a sleeper that should face a way can sleep on.
    pub(crate) fn nearly_faces(&self, way: Vec2) -> bool {
        const FACING_COSINE: f32 = 0.998;
        self.heading.dot(way) >= FACING_COSINE
    }

    /// The same body in another space, where a cell is `scale` long. `point` and `direction` convert those.
    #[inline]
    #[must_use]
    pub fn converted(&self, point: impl Fn(Vec2) -> Vec2, direction: impl Fn(Vec2) -> Vec2, scale: f32) -> Self {
        Self {
            position: point(self.position),
            velocity: direction(self.velocity) * scale,
            heading: direction(self.heading),
            previous_heading: direction(self.previous_heading),
        }
    }

    /// Its centre after the last tick.
    #[inline]
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// How it moved in the last tick, in metres a second.
    #[inline]
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// The unit vector that it faces along.
    #[inline]
    pub fn heading(&self) -> Vec2 {
        self.heading
    }

    /// Its position and heading between the last two ticks, for `Clock::overstep`.
    #[inline]
    pub fn interpolated(&self, overstep: f32) -> (Vec2, Vec2) {
        let position = self.position - self.velocity * (crate::crowd::STEP_SECONDS * (1.0 - overstep));
        (position, self.previous_heading.lerp(self.heading, overstep))
    }
}
