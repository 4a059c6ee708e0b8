//! Pictures for formations, from files and from words.

use std::path::Path;

use tercio_core::error::{Context, Result};
use tercio_core::formation::{Ink, Picture};

use super::lettering;
use super::picture::{decode_picture, read_picture};

/// Makes a [`Picture`] from a file or a word. It is in the prelude.
///
/// ```
/// use tercio::prelude::*;
///
/// let word = Formation::from(Picture::from_text("Hi", None)?);
/// assert_eq!(word.places(300, 1.2).points.len(), 300);
/// # Ok::<(), tercio::Error>(())
/// ```
pub trait PictureFile {
    /// Loads a PNG, JPEG, BMP, GIF or WebP file, whatever its name says.
    fn load(path: impl AsRef<Path>, ink: Ink) -> Result<Picture> {
        Picture::from_pixels(read_picture(path.as_ref())?, ink).in_file(path.as_ref())
    }

    /// Like [`PictureFile::load`], from a file's content.
    fn from_bytes(bytes: &[u8], ink: Ink) -> Result<Picture> {
        Picture::from_pixels(decode_picture(bytes, |_, _| Ok(()))?, ink)
    }

    /// Sets text in the built-in font, or in the content of a TrueType or OpenType file. Fails on a missing glyph.
    fn from_text(text: &str, font: Option<&[u8]>) -> Result<Picture> {
        Picture::from_pixels(lettering::draw(text, font)?, Ink::Alpha)
    }
}

impl PictureFile for Picture {}
