//! Words as pictures.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use image::{Rgba, RgbaImage};

use tercio_core::error::{Error, Result, ensure};

const LINE_PIXELS: f32 = 128.0;
const MAX_LETTERS: usize = 200;
/// The built-in font is light. Thickening its strokes by this much on each side gives units room to stand.
const EMBOLDEN_PIXELS: u32 = 4;
const INK: Rgba<u8> = Rgba([245, 235, 210, 255]);

/// Draws centred lines of text on a transparent ground.
pub(super) fn draw(text: &str, font_file: Option<&[u8]>) -> Result<RgbaImage> {
    let font = FontRef::try_from_slice(font_file.unwrap_or(epaint_default_fonts::UBUNTU_LIGHT))
        .map_err(|_| Error::new("not a TrueType or OpenType font"))?;
    let font = font.as_scaled(LINE_PIXELS);
    let bold = if font_file.is_some() { 1 } else { EMBOLDEN_PIXELS };
    ensure!(!text.trim().is_empty(), "the text is empty");
    ensure!(text.chars().count() <= MAX_LETTERS, "the text is over the limit of {MAX_LETTERS} letters");
    let mut outlines = Vec::new();
    for (row, line) in text.trim().lines().enumerate() {
        let mut pen = 0.0;
        let mut glyphs = Vec::new();
        let mut previous = None;
        for letter in line.trim().chars().map(|letter| if letter.is_whitespace() { ' ' } else { letter }) {
            let id = font.glyph_id(letter);
            ensure!(
                id.0 != 0 || letter == ' ',
                "the font has no glyph for `{letter}` (U+{:04X}); choose a font file that has one",
                u32::from(letter)
            );
            pen += previous.replace(id).map_or(0.0, |previous| font.kern(previous, id));
            glyphs.extend((letter != ' ').then_some((id, pen)));
            pen += font.h_advance(id) + 2.0 * bold as f32;
        }
        let at = |x: f32| point(x - pen / 2.0, row as f32 * LINE_PIXELS);
        outlines.extend(
            glyphs.into_iter().filter_map(|(id, x)| font.outline_glyph(id.with_scale_and_position(LINE_PIXELS, at(x)))),
        );
    }
    let corners = outlines.iter().flat_map(|outline| [outline.px_bounds().min, outline.px_bounds().max]);
    let (min, max) = tercio_core::math::bounds(corners.map(|corner| glam::Vec2::new(corner.x, corner.y)));
    ensure!(
        !outlines.is_empty() && (max - min).element_product() < 1e8,
        "the font has no usable outlines for this text"
    );
    let mut picture = RgbaImage::new((max.x - min.x) as u32 + 2 * bold + 1, (max.y - min.y) as u32 + 2 * bold + 1);
    let nib: Vec<(u32, u32)> = (0..=2 * bold)
        .flat_map(|x| (0..=2 * bold).map(move |y| (x, y)))
        .filter(|(x, y)| x.abs_diff(bold).pow(2) + y.abs_diff(bold).pow(2) <= bold * bold + 1)
        .collect();
    for outline in outlines {
        let left = (outline.px_bounds().min.x - min.x) as u32;
        let top = (outline.px_bounds().min.y - min.y) as u32;
        outline.draw(|x, y, cover| {
            if cover >= 0.5 {
                for (dx, dy) in nib.iter() {
                    picture.put_pixel(left + x + dx, top + y + dy, INK);
                }
            }
        });
    }
    Ok(picture)
}
