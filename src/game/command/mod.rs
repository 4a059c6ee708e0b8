//! From the player's gestures and keys to commands, and what shows of those on the ground.

pub(super) mod commander;
pub(super) mod intent;
pub(super) mod marks;
pub(super) mod orders;
pub(super) mod reform;
pub(super) mod regiments;
pub(super) mod show;
pub(super) mod undo;
