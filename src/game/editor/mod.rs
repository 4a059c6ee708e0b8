//! The tools that change the map and the armies.

pub(super) mod brush;
mod fixtures;
mod hero;
pub(super) mod lock;
pub(super) mod recruits;
pub(super) mod tools;
