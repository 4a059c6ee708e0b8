//! Encodes each frame as it comes, into memory.

use std::io;
use std::path::PathBuf;

use image::RgbaImage;

use super::reel::{Reel, no_frame};
use crate::files::{Context, Result, store};

pub struct GifWriter {
    path: PathBuf,
    reel: Option<io::Result<Reel<Vec<u8>>>>,
}

impl GifWriter {
    pub fn start(path: PathBuf) -> Self {
        Self { path, reel: None }
    }

    pub fn add(&mut self, number: u32, frame: RgbaImage) {
        let reel = self.reel.take().unwrap_or_else(|| Reel::new(Vec::new(), &frame));
        self.reel = Some(reel.and_then(|mut reel| reel.add(number, frame).map(|()| reel)));
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.reel, Some(Err(_)))
    }

    pub fn finish(self) -> Result<()> {
        let bytes = self.reel.unwrap_or_else(|| Err(no_frame())).and_then(Reel::finish).in_file(&self.path)?;
        store::lend(&self.path, bytes);
        Ok(())
    }
}
