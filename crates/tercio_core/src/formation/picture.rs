//! A picture reduced to its ink.

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use base64::prelude::*;
use image::{ImageFormat, RgbaImage};
use serde::{Deserialize, Serialize};

use super::Ink;
use super::coverage::Coverage;
use crate::error::{Context, Error, Result, ensure};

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
    /// Width and height in pixels.
    pub fn size(&self) -> glam::UVec2 {
        self.0.pixels.dimensions().into()
    }

    /// Takes what a rule finds to be the ink of some pixels. Fails if it finds none.
    pub fn from_pixels(mut pixels: RgbaImage, ink: Ink) -> Result<Self> {
        ink.isolate(&mut pixels);
        ensure!(
            pixels.pixels().any(|pixel| pixel[3] > 0),
            "the picture is blank: the `{}` rule finds no ink",
            ink.name()
        );
        Ok(Self(Arc::new(Inked { coverage: Coverage::of(&pixels), pixels, base64: OnceLock::new() })))
    }

    /// Its pixels, which are opaque where there is ink and clear elsewhere.
    pub fn pixels(&self) -> &RgbaImage {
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
        let encode = || {
            let mut png = Cursor::new(Vec::new());
            picture.pixels().write_to(&mut png, ImageFormat::Png).expect("a picture with ink encodes to memory");
            BASE64_STANDARD.encode(png.into_inner())
        };
        picture.0.base64.get_or_init(encode).clone()
    }
}

impl TryFrom<String> for Picture {
    type Error = Error;

    fn try_from(base64: String) -> Result<Self> {
        let png = BASE64_STANDARD.decode(base64.trim()).within("not Base64")?;
        let pixels = image::load_from_memory_with_format(&png, ImageFormat::Png).within("damaged picture")?;
        Self::from_pixels(pixels.into_rgba8(), Ink::Alpha)
    }
}
