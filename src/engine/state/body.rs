//! Where a unit is. The crowd stage writes it.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Where a unit is, in metres or the units of the map's [`Frame`](crate::sim::Frame). Ticks write it without triggering change detection.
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

    /// Its centre after the last tick.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// How it moved in the last tick, in metres a second.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// The unit vector that it faces along.
    pub fn heading(&self) -> Vec2 {
        self.heading
    }

    /// Its position and heading between the last two ticks, for [`Clock::overstep`](crate::sim::Clock::overstep).
    pub fn interpolated(&self, overstep: f32) -> (Vec2, Vec2) {
        let position = self.position - self.velocity * (crate::crowd::STEP_SECONDS * (1.0 - overstep));
        (position, self.previous_heading.lerp(self.heading, overstep))
    }
}
