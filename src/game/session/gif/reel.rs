//! Puts frames in order, scales them and encodes them.

use std::collections::BTreeMap;
use std::io::{self, Write};

use image::RgbaImage;
use image::imageops::{self, FilterType};

use super::screen::Screen;

/// GIF counts in hundredths of a second.
pub const FRAME_CENTISECONDS: u16 = 5;
const MAX_WIDTH: u32 = 800;
/// A frame that has not come is given up on once this many later ones have.
const MAX_EARLY_FRAMES: usize = 4;

pub(super) struct Reel<W: Write> {
    encoder: gif::Encoder<W>,
    screen: Screen,
    size: [u32; 2],
    early: BTreeMap<u32, RgbaImage>,
    next: u32,
}

pub(super) fn no_frame() -> io::Error {
    io::Error::other("the window gave no frame")
}

impl<W: Write> Reel<W> {
    /// A film in the shape of a frame, which still has to be added.
    pub fn new(out: W, frame: &RgbaImage) -> io::Result<Self> {
        let width = frame.width().min(MAX_WIDTH);
        let height = (frame.height() * width / frame.width()).max(1);
        let mut encoder = gif::Encoder::new(out, width as u16, height as u16, &[]).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self { encoder, screen: Screen::new(width, height), size: [width, height], early: BTreeMap::new(), next: 0 })
    }

    /// Frames are numbered from 0, and may come a little out of turn.
    pub fn add(&mut self, number: u32, frame: RgbaImage) -> io::Result<()> {
        self.early.extend((number >= self.next).then_some((number, frame)));
        while self.early.contains_key(&self.next) || self.early.len() >= MAX_EARLY_FRAMES {
            self.encode_earliest()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        while !self.early.is_empty() {
            self.encode_earliest()?;
        }
        self.encoder.into_inner().map_err(io::Error::other)
    }

    fn encode_earliest(&mut self) -> io::Result<()> {
        let Some((number, frame)) = self.early.pop_first() else { return Ok(()) };
        self.next = number + 1;
        let [width, height] = self.size;
        let changes = self.screen.show(&imageops::resize(&frame, width, height, FilterType::Triangle));
        self.encoder.write_frame(&gif::Frame { delay: FRAME_CENTISECONDS, ..changes }).map_err(io::Error::other)
    }
}
