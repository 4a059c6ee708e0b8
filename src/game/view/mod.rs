//! What the other plugins see the game through: the camera's sight, and the units that are the player's.

pub(super) mod command_camera;
pub(super) mod interface;
pub(super) mod links;
pub(super) mod map_units;
pub(super) mod players_units;
pub(super) mod shared;
pub(super) mod sight;
pub(super) mod unseen;
