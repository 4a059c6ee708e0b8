//! Reading files as people save them, and writing them whole or not at all.

mod error;
mod outputs;
mod picture;
mod text;
mod write;

pub use error::Error;
pub(crate) use error::{Context, Result, ensure};
pub(crate) use outputs::load_beside;
pub(crate) use picture::{decode_any_picture, decode_picture, encode_png, read_picture};
pub(crate) use text::{decode_text, read_bytes, read_text};
pub(crate) use write::write_whole;
