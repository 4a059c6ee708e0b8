//! What `ggrs` carries: in each frame, the next piece of each player's stream of bytes.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(super) const MAX_PIECE_BYTES: usize = 240;
/// A session goes at most this many frames beyond the last that it has both pieces of.
pub(super) const MAX_PREDICTION_FRAMES: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Piece {
    length: usize,
    bytes: [u8; MAX_PIECE_BYTES],
}

/// The configuration of the session. It keeps no state, since only the timeline ever rolls the game back.
#[derive(Debug)]
pub(super) struct Pieces;

impl ggrs::Config for Pieces {
    type Input = Piece;
    // To repeat the last piece would repeat a click.
    type InputPredictor = ggrs::PredictDefault;
    type State = ();
    type Address = ();
}

impl Default for Piece {
    fn default() -> Self {
        Self { length: 0, bytes: [0; MAX_PIECE_BYTES] }
    }
}

impl Piece {
    /// `None` if they are too many.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let mut piece = Self { length: bytes.len(), ..Self::default() };
        piece.bytes.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(piece)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

impl Serialize for Piece {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.bytes())
    }
}

impl<'de> Deserialize<'de> for Piece {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::of(<&[u8]>::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("a piece is too long"))
    }
}
