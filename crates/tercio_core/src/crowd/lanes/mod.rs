//! Vectors with one agent to a lane.

pub(super) mod simd;
pub(super) mod transpose;
