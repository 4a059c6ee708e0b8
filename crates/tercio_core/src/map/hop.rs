//! A link as searches see it.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// One way over a link, for units of one size.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hop {
    /// The link's place among a game's links.
    pub link: u16,
    /// Where a unit steps on.
    pub entry: Vec2,
    /// Where it steps off.
    pub exit: Vec2,
    pub entry_node: IVec2,
    pub exit_node: IVec2,
    pub seconds: f32,
}
