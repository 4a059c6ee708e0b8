//! A picture reduced to its ink.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use base64::prelude::*;
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use super::Ink;
use super::coverage::Coverage;
use crate::files::{Context, Error, Result, decode_picture, encode_png, ensure, read_picture};

/// The ink of a picture or a word, for units to stand on. It is never blank, and clones share their pixels.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Picture(Arc<Inked>);

struct Inked {
    /// Opaque where there is ink.
    pixels: RgbaImage,
    coverage: Coverage,
    /// Kept, because every checksum of a game writes its pictures.
    base64: OnceLock<String>,
}

impl Picture {
    /// Loads a PNG, JPEG, BMP, GIF or WebP file, whatever its name says.
    pub fn load(path: impl AsRef<Path>, ink: Ink) -> Result<Self> {
        Self::from_pixels(read_picture(path.as_ref())?, ink).in_file(path.as_ref())
    }

    /// Like [`Picture::load`], from a file's content.
    pub fn from_bytes(bytes: &[u8], ink: Ink) -> Result<Self> {
        Self::from_pixels(decode_picture(bytes, |_, _| Ok(()))?, ink)
    }

    /// Sets text in the built-in font, or in the content of a TrueType or OpenType file. Fails on a missing glyph.
    pub fn from_text(text: &str, font: Option<&[u8]>) -> Result<Self> {
        Self::from_pixels(super::text::draw(text, font)?, Ink::Alpha)
    }

    /// Width and height in pixels.
    pub fn size(&self) -> glam::UVec2 {
        self.0.pixels.dimensions().into()
    }

    pub(crate) fn from_pixels(mut pixels: RgbaImage, ink: Ink) -> Result<Self> {
        ink.isolate(&mut pixels);
        ensure!(
            pixels.pixels().any(|pixel| pixel[3] > 0),
            "the picture is blank: the `{}` rule finds no ink",
            ink.name()
        );
        Ok(Self(Arc::new(Inked { coverage: Coverage::of(&pixels), pixels, base64: OnceLock::new() })))
    }

    pub(crate) fn pixels(&self) -> &RgbaImage {
        &self.0.pixels
    }

    pub(super) fn coverage(&self) -> &Coverage {
        &self.0.coverage
    }
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.pixels == other.0.pixels
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Picture({})", self.size())
    }
}

/// A PNG of the ink in Base64, which is how files carry a picture.
impl From<Picture> for String {
    fn from(picture: Picture) -> Self {
        picture.0.base64.get_or_init(|| BASE64_STANDARD.encode(encode_png(picture.0.pixels.clone()))).clone()
    }
}

impl TryFrom<String> for Picture {
    type Error = Error;

    fn try_from(base64: String) -> Result<Self> {
        Self::from_bytes(&BASE64_STANDARD.decode(base64.trim()).within("not Base64")?, Ink::Alpha)
    }
}
