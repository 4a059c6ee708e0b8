//! How wide ground must be for two crowds to pass each other on it.

use serde::{Deserialize, Serialize};

/// Units need an open square of so many of their radii to pass each other in good order.
const WIDE_RADII: f32 = 11.0;
/// The grid knows no open square that is wider than this many cells.
const MAX_WIDE_CELLS: f32 = 31.0;

/// The side, in cells, of the least open square in which units of some size can pass each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Width(u8);

impl Width {
    /// That of a soldier, and of any smaller unit.
    pub const USUAL: Self = Self(5);

    #[inline]
    pub fn for_radius(radius: f32) -> Self {
        Self(((WIDE_RADII * radius + 0.5).min(MAX_WIDE_CELLS) as u8).max(Self::USUAL.0))
    }

    #[inline]
    pub const fn cells(self) -> i32 {
        self.0 as i32
    }
}
