//! The tools that change the map and the armies.

pub(super) mod brush;
pub(super) mod recruits;
pub(super) mod tools;
