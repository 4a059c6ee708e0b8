//! Reading files as people save them, and writing them whole or not at all.

mod ink;
mod lettering;
mod map;
mod outputs;
mod picture;
mod text;
mod write;

pub use ink::PictureFile;
pub(crate) use map::picture_of;
pub use map::{GridFile, HeightsFile};
pub(crate) use outputs::load_beside;
#[cfg(feature = "game")]
pub(crate) use picture::decode_any_picture;
pub(crate) use picture::{decode_picture, encode_png, read_picture};
pub(crate) use tercio_core::error::{Context, Error, Result, ensure};
pub(crate) use text::{read_bytes, read_text};
pub(crate) use write::write_whole;
