//! Writes frames as a looping GIF, on a thread of its own.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use image::RgbaImage;
use image::imageops::{self, FilterType};

use super::gif_frames::Screen;
use crate::files::{Error, Result, write_whole};

/// GIF counts in hundredths of a second.
pub(super) const FRAME_CENTISECONDS: u16 = 5;
const MAX_WIDTH: u32 = 800;
/// With this many frames waiting to be written, the next has to wait too.
const BACKLOG: usize = 4;

pub(super) struct GifWriter {
    frames: SyncSender<(u32, RgbaImage)>,
    worker: JoinHandle<Result<()>>,
}

impl GifWriter {
    pub fn start(path: PathBuf) -> Self {
        let (frames, receiver) = sync_channel(BACKLOG);
        Self { frames, worker: std::thread::spawn(move || write_whole(&path, |out| encode(in_order(receiver), out))) }
    }

    /// Frames are numbered from 0, and may come a little out of turn.
    pub fn add(&self, number: u32, frame: RgbaImage) {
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

fn in_order(receiver: Receiver<(u32, RgbaImage)>) -> impl Iterator<Item = RgbaImage> {
    let mut early = BTreeMap::new();
    let mut next = 0;
    std::iter::from_fn(move || {
        // A frame that never comes is given up on.
        while !early.contains_key(&next) && early.len() < BACKLOG {
            let Ok((number, frame)) = receiver.recv() else { break };
            early.extend((number >= next).then_some((number, frame)));
        }
        let (number, frame) = early.pop_first()?;
        next = number + 1;
        Some(frame)
    })
}

fn encode(frames: impl Iterator<Item = RgbaImage>, out: &mut dyn Write) -> io::Result<()> {
    let mut frames = frames.peekable();
    let first = frames.peek().ok_or_else(|| io::Error::other("the window gave no frame"))?;
    let width = first.width().min(MAX_WIDTH);
    let height = (first.height() * width / first.width()).max(1);
    let mut encoder = gif::Encoder::new(out, width as u16, height as u16, &[]).map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    let mut screen = Screen::new(width, height);
    for frame in frames {
        let changes = screen.show(&imageops::resize(&frame, width, height, FilterType::Triangle));
        encoder.write_frame(&gif::Frame { delay: FRAME_CENTISECONDS, ..changes }).map_err(io::Error::other)?;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}
