//! Saved games, in two parts.
//!
//! The [`Description`] has named fields and is whole by itself, so every later release opens it. The exact state adds
//! only that the game goes on to the same bits, and any release may drop it. [`State::to_bytes`](super::State::to_bytes)
//! writes both, and is all that most games need.

mod bytes;
mod describe;
mod description;
mod layout3;
mod rebuild;

pub use bytes::{Opened, read_checkpoint, read_exact, write_checkpoint, write_exact};
pub use description::{Description, Details, GivenOrder, Member, Muster, Tune};
pub use layout3::Layout3;

pub use super::state::Told;
