//! Which pixels of a picture units should stand on.

use image::{Rgba, RgbaImage};
use serde::{Deserialize, Serialize};

/// A colour must differ from the ground's by this much, on a scale of 0 to 255, to be more than noise.
const LEAST_CONTRAST: usize = 16;
/// A picture has a transparent background if this share of its border is transparent.
const CLEAR_BORDER_SHARE: f32 = 0.25;

/// The rule that tells a picture's ink from its ground. Transparent pixels are never ink.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Ink {
    /// `Alpha` on a transparent background, otherwise whatever stands out from the colour of the border.
    #[default]
    Auto,
    /// At least half opaque.
    Alpha,
    /// Red, green and blue, each from 0 to 1, add up to more than 1.
    Light,
    /// Not light.
    Dark,
}

impl Ink {
    /// Every rule.
    pub const ALL: &[Self] = &[Self::Auto, Self::Alpha, Self::Light, Self::Dark];

    /// Its name in scenarios and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Alpha => "alpha",
            Self::Light => "light",
            Self::Dark => "dark",
        }
    }

    /// The rule with a name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|ink| ink.name().eq_ignore_ascii_case(name.trim()))
    }

    /// Makes the ink opaque and all else transparent black.
    pub(super) fn isolate(self, picture: &mut RgbaImage) {
        let ground = if self == Self::Auto { Ground::of(picture) } else { None };
        for pixel in picture.pixels_mut() {
            let light = || pixel.0[..3].iter().map(|&channel| u32::from(channel)).sum::<u32>() > 255;
            let is_ink = is_opaque(pixel)
                && match self {
                    Self::Auto => ground.as_ref().is_none_or(|ground| contrast(pixel, ground.color) > ground.threshold),
                    Self::Alpha => true,
                    Self::Light => light(),
                    Self::Dark => !light(),
                };
            pixel.0 = if is_ink { [pixel[0], pixel[1], pixel[2], 255] } else { [0; 4] };
        }
    }
}

fn is_opaque(pixel: &Rgba<u8>) -> bool {
    pixel[3] >= 128
}

fn contrast(pixel: &Rgba<u8>, ground: [u8; 3]) -> usize {
    (0..3).map(|channel| pixel[channel].abs_diff(ground[channel])).max().unwrap_or(0).into()
}

/// The opaque background of a picture.
struct Ground {
    color: [u8; 3],
    threshold: usize,
}

impl Ground {
    fn of(picture: &RgbaImage) -> Option<Self> {
        let (width, height) = picture.dimensions();
        let edges = (0..width)
            .flat_map(|x| [(x, 0), (x, height - 1)])
            .chain((0..height).flat_map(|y| [(0, y), (width - 1, y)]));
        let border: Vec<Rgba<u8>> = edges.map(|at| picture[at]).filter(is_opaque).collect();
        let clear_pixels = picture.pixels().filter(|pixel| !is_opaque(pixel)).count();
        // A logo cropped to its edges has little border left, but is still largely transparent.
        if (border.len() as f32) < (1.0 - CLEAR_BORDER_SHARE) * 2.0 * (width + height) as f32
            || clear_pixels * 10 > picture.pixels().len()
        {
            return None;
        }
        // The border's most typical pixel. A mean would match none of a flag's stripes.
        let sample: Vec<&Rgba<u8>> = border.iter().step_by((border.len() / 200) | 1).collect();
        let rgb = |pixel: &Rgba<u8>| [pixel[0], pixel[1], pixel[2]];
        let spread = |one: &&&Rgba<u8>| sample.iter().map(|other| contrast(other, rgb(one)).min(48)).sum::<usize>();
        let color = rgb(sample.iter().min_by_key(spread)?);
        let mut histogram = [0.0; 256];
        picture.pixels().filter(|pixel| is_opaque(pixel)).for_each(|pixel| histogram[contrast(pixel, color)] += 1.0);
        // Otsu's split can fall between two inks; a pale one is still far above the ground's noise.
        let mut noise: Vec<usize> = sample.iter().map(|pixel| contrast(pixel, color)).collect();
        let typical_noise = *noise.select_nth_unstable(sample.len() / 3).1;
        Some(Self { color, threshold: otsu(&histogram).min(64 + 8 * typical_noise).max(LEAST_CONTRAST) })
    }
}

/// The level that best splits a histogram in two (Otsu, 1979): the middle of the best run if several tie.
fn otsu(histogram: &[f64; 256]) -> usize {
    let moments = |levels: std::ops::Range<usize>| {
        levels.fold((0.0, 0.0), |(n, sum), l| (n + histogram[l], sum + histogram[l] * l as f64))
    };
    let separation = |level: usize| {
        let (below, low_sum) = moments(0..level + 1);
        let (above, high_sum) = moments(level + 1..256);
        if below * above == 0.0 { 0.0 } else { below * above * (high_sum / above - low_sum / below).powi(2) }
    };
    let best = (0..255).map(separation).fold(0.0, f64::max);
    let tied: Vec<usize> = (0..255).filter(|&level| separation(level) == best).collect();
    tied[tied.len() / 2]
}
