//! Reading files as people save them, and writing them whole or not at all.

mod destination;
mod ink;
mod lettering;
mod map;
mod outputs;
mod picture;
pub(crate) mod store;
mod text;

pub use ink::PictureFile;
pub(crate) use map::picture_of;
pub use map::{GridFile, HeightsFile};
pub use outputs::load_beside;
#[cfg(feature = "game")]
pub(crate) use picture::decode_any_picture;
#[cfg(feature = "game")]
pub(crate) use picture::decode_picture;
pub use picture::encode_png;
#[cfg(feature = "game")]
pub(crate) use picture::read_picture;
pub use store::write_whole;
pub(crate) use tercio_core::error::{Context, Error, Result, ensure};
pub use text::{read_bytes, read_text};
