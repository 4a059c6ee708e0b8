//! Turns pictures into GIF frames that hold only what has changed, so that the file is small and the ground is still.

use color_quant::NeuQuant;
use image::RgbaImage;

/// The last entry of each palette is clear.
const COLORS: usize = 255;
/// A palette is learnt from about this many pixels. It learns badly from fewer, so a few are repeated.
const LEARNING_PIXELS: usize = 40_000;
/// A pixel is left as it is while no channel has moved by more than this many levels since it was drawn.
const UNCHANGED_LEVELS: u8 = 6;
/// But one that its palette missed by more than this is drawn again, or the miss would stay as a smear.
const MISSED_LEVELS: u8 = 12;

type Color = [u8; 4];

/// What the frames so far add up to.
pub(super) struct Screen {
    size: [u16; 2],
    /// For each pixel that has been drawn, the colour that was meant and the one that its palette had.
    pixels: Vec<Option<(Color, Color)>>,
}

fn distance(a: Color, b: Color) -> u8 {
    a.into_iter().zip(b).map(|(a, b)| a.abs_diff(b)).fold(0, u8::max)
}

impl Screen {
    pub fn new(width: u32, height: u32) -> Self {
        Self { size: [width as u16, height as u16], pixels: vec![None; (width * height) as usize] }
    }

    /// The frame that makes it show a picture of its own size.
    pub fn show(&mut self, picture: &RgbaImage) -> gif::Frame<'static> {
        let colors = picture.pixels().map(|&image::Rgba([red, green, blue, _])| [red, green, blue, u8::MAX]);
        let stays = |&(index, color): &(usize, Color)| {
            self.pixels[index].is_some_and(|(meant, shown)| {
                distance(meant, color) <= UNCHANGED_LEVELS && distance(meant, shown) <= MISSED_LEVELS
            })
        };
        let changed: Vec<(usize, Color)> = colors.enumerate().filter(|pixel| !stays(pixel)).collect();
        let mut indices = vec![COLORS as u8; self.pixels.len()];
        let mut palette = Vec::new();
        if !changed.is_empty() {
            // Only these pixels teach the palette. The many that stay would take all its colours.
            let lessons = (0..LEARNING_PIXELS).flat_map(|lesson| changed[lesson * changed.len() / LEARNING_PIXELS].1);
            let learnt = NeuQuant::new(1, COLORS, &lessons.collect::<Vec<u8>>());
            palette = learnt.color_map_rgb();
            for (index, color) in changed {
                let entry = learnt.index_of(&color);
                indices[index] = entry as u8;
                self.pixels[index] = learnt.lookup(entry).map(|shown| (color, shown));
            }
        }
        palette.resize(3 * (COLORS + 1), 0);
        let frame = gif::Frame::from_palette_pixels(self.size[0], self.size[1], indices, palette, Some(COLORS as u8));
        gif::Frame { dispose: gif::DisposalMethod::Keep, ..frame }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_thing_that_moves_leaves_the_ground_behind_it_as_it_was() {
        let water = |x: u32, y: u32| [48 + (x / 9) as u8, 100 + (y / 5) as u8, 146, 255];
        let picture = |left: u32| {
            let is_boat = |x, y| (left..left + 9).contains(&x) && (100..104).contains(&y);
            let boat = |x: u32, y: u32| [150 + 9 * (x - left) as u8, 20 * (y - 99) as u8, 40, 255];
            RgbaImage::from_fn(400, 225, |x, y| if is_boat(x, y) { boat(x, y) } else { water(x, y) }.into())
        };
        let mut screen = Screen::new(400, 225);
        let mut seen = vec![[0, 0, 0, 255]; 400 * 225];
        for left in (0..60).step_by(3) {
            let frame = screen.show(&picture(left));
            let drawn =
                seen.iter_mut().zip(frame.buffer.iter()).filter(|(_, entry)| Some(**entry) != frame.transparent);
            let palette = frame.palette.as_deref().unwrap();
            let count = drawn
                .map(|(pixel, &entry)| pixel[..3].copy_from_slice(&palette[3 * usize::from(entry)..][..3]))
                .count();
            // The second frame still mends what the first one's palette missed.
            assert!(left < 6 || count < 100, "{count} pixels are drawn again");
        }
        let worst = picture(57).pixels().zip(seen).map(|(wanted, seen)| distance(wanted.0, seen)).max();
        assert!(worst <= Some(MISSED_LEVELS), "a pixel is off by {worst:?}");
    }
}
