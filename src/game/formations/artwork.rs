//! A picture in the player's list of formations.

use base64::prelude::*;
use image::{DynamicImage, Rgba, RgbaImage};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::files::PictureFile;
use crate::files::{Context, Result, encode_png};
use crate::formation::{Ink, Picture};

/// Pictures in the list are scaled down to this many pixels a side, which keeps settings and recordings small.
const MAX_PICTURE_SIDE: u32 = 1024;
/// A pixel has a colour if its channels differ by this much, and a picture if this share of its pixels do.
const LEAST_CHROMA: u8 = 32;
const COLOURED_SHARE: f32 = 0.02;
/// A picture has a plain background if this share of its border is within so many levels of one colour.
const PLAIN_SHARE: f32 = 0.7;
const PLAIN_LEVELS: u8 = 8;
/// The border of a grey photograph has more tones than this, in steps of so many levels.
const PHOTO_TONES: usize = 10;
const TONE_LEVELS: u8 = 8;

/// A picture as it was given, so that its ink rule can change, and its ink.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedArtwork", into = "SavedArtwork")]
pub(crate) struct Artwork {
    saved: std::sync::Arc<SavedArtwork>,
    pub picture: Picture,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct SavedArtwork {
    ink: Ink,
    png: String,
}

impl TryFrom<SavedArtwork> for Artwork {
    type Error = crate::Error;

    fn try_from(saved: SavedArtwork) -> Result<Self> {
        let picture = Picture::from_bytes(&BASE64_STANDARD.decode(&saved.png).within("not Base64")?, saved.ink)?;
        Ok(Self { saved: saved.into(), picture })
    }
}

impl From<Artwork> for SavedArtwork {
    fn from(artwork: Artwork) -> Self {
        (*artwork.saved).clone()
    }
}

impl Artwork {
    /// A photograph keeps its whole frame. Anything else loses its background.
    pub fn new(pixels: RgbaImage) -> Result<Self> {
        let mut pixels = DynamicImage::from(pixels);
        if pixels.width().max(pixels.height()) > MAX_PICTURE_SIDE {
            pixels = pixels.thumbnail(MAX_PICTURE_SIDE, MAX_PICTURE_SIDE);
        }
        let ink = if fills_its_frame(&pixels.to_rgba8()) { Ink::Alpha } else { Ink::Auto };
        SavedArtwork { ink, png: BASE64_STANDARD.encode(encode_png(pixels)) }.try_into()
    }

    /// Whether it loses something without its colours or its tones.
    pub fn needs_its_colors(&self) -> bool {
        self.ink() == Ink::Alpha || is_coloured(self.picture.pixels())
    }

    pub fn ink(&self) -> Ink {
        self.saved.ink
    }

    pub fn with_ink(&self, ink: Ink) -> Result<Self> {
        SavedArtwork { ink, png: self.saved.png.clone() }.try_into()
    }
}

fn opaque(pixels: &RgbaImage) -> impl Iterator<Item = [u8; 3]> {
    pixels.pixels().filter(|pixel| pixel[3] >= 128).map(|&Rgba([red, green, blue, _])| [red, green, blue])
}

fn is_coloured(pixels: &RgbaImage) -> bool {
    let chroma = |[red, green, blue]: [u8; 3]| red.max(green).max(blue) - red.min(green).min(blue);
    let coloured = opaque(pixels).filter(|&color| chroma(color) >= LEAST_CHROMA).count();
    coloured as f32 > COLOURED_SHARE * opaque(pixels).count() as f32
}

/// Whether it is a photograph or a flag, and not a figure on a background.
fn fills_its_frame(pixels: &RgbaImage) -> bool {
    if opaque(pixels).count() < pixels.pixels().len() {
        return false;
    }
    let (width, height) = pixels.dimensions();
    let rows = (0..width).flat_map(|x| [(x, 0), (x, height - 1)]);
    let edges = rows.chain((0..height).flat_map(|y| [(0, y), (width - 1, y)]));
    let border: Vec<Rgba<u8>> = edges.step_by(((width + height) as usize / 100) | 1).map(|at| pixels[at]).collect();
    let are_alike = |a: &Rgba<u8>, b: &Rgba<u8>| (0..3).all(|channel| a[channel].abs_diff(b[channel]) <= PLAIN_LEVELS);
    let most_alike = border.iter().map(|one| border.iter().filter(|other| are_alike(one, other)).count()).max();
    let is_plain = most_alike.unwrap_or(0) as f32 >= PLAIN_SHARE * border.len() as f32;
    let tones: FxHashSet<u8> = border.iter().map(|pixel| pixel[1] / TONE_LEVELS).collect();
    !is_plain && (is_coloured(pixels) || tones.len() > PHOTO_TONES)
}
