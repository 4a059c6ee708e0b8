//! What is drawn on the [canvas](super::draw): terrain, units and overlays.

pub(super) mod chart;
pub(super) mod model;
pub(super) mod overlays;
pub(super) mod terrain;
pub(super) mod units;
