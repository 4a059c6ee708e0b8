//! The shapes and pictures that the player picks from.

pub(super) mod artwork;
pub(super) mod list;
