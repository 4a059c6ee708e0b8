//! Whether the interface shows, and how large.

use bevy::prelude::*;

pub(crate) const SCALES: std::ops::RangeInclusive<f32> = 0.6..=2.0;

#[derive(Resource, Debug, Clone, Copy)]
pub(crate) struct Interface {
    /// No panel, banner or mark on the ground is drawn.
    pub is_hidden: bool,
    /// Logical pixels to one of egui's points.
    pub scale: f32,
}

impl Default for Interface {
    fn default() -> Self {
        Self { is_hidden: false, scale: 1.0 }
    }
}

impl Interface {
    pub fn set_scale(&mut self, scale: f32) {
        if scale.is_finite() {
            self.scale = scale.clamp(*SCALES.start(), *SCALES.end());
        }
    }
}
