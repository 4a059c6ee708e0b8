//! From the player's gestures and keys to commands, and what shows of those on the ground.

mod clearing;
pub(super) mod commander;
mod dispatch;
pub(super) mod intent;
pub(super) mod marks;
#[cfg(feature = "network")]
mod network;
pub(super) mod orders;
pub(super) mod player_order;
pub(super) mod reform;
pub(super) mod regiments;
mod regroup;
pub(super) mod show;
pub(super) mod undo;
