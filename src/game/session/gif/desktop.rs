//! Encodes on a thread of its own, straight into the file.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use image::RgbaImage;

use super::reel::{Reel, no_frame};
use crate::files::{Error, Result, write_whole};

/// With this many frames waiting to be written, the next has to wait too.
const BACKLOG: usize = 4;

pub struct GifWriter {
    frames: SyncSender<(u32, RgbaImage)>,
    worker: JoinHandle<Result<()>>,
}

impl GifWriter {
    pub fn start(path: PathBuf) -> Self {
        let (frames, receiver) = sync_channel(BACKLOG);
        Self { frames, worker: std::thread::spawn(move || write_whole(&path, |out| encode(receiver, out))) }
    }

    pub fn add(&mut self, number: u32, frame: RgbaImage) {
        _ = self.frames.send((number, frame));
    }

    pub fn has_failed(&self) -> bool {
        self.worker.is_finished()
    }

    /// Waits until the file is whole.
    pub fn finish(self) -> Result<()> {
        drop(self.frames);
        self.worker.join().unwrap_or(Err(Error::new("the film could not be encoded")))
    }
}

fn encode(frames: Receiver<(u32, RgbaImage)>, out: &mut dyn Write) -> io::Result<()> {
    let mut frames = frames.into_iter().peekable();
    let (_, first) = frames.peek().ok_or_else(no_frame)?;
    let mut reel = Reel::new(out, first)?;
    frames.try_for_each(|(number, frame)| reel.add(number, frame))?;
    reel.finish().map(drop)
}
