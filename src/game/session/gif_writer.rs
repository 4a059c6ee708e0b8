//! Writes frames as a looping GIF, on a thread of its own.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use image::RgbaImage;
use image::imageops::{self, FilterType};

use crate::files::{Error, Result, write_whole};

/// GIF counts in hundredths of a second.
pub(super) const FRAME_CENTISECONDS: u16 = 5;
const MAX_WIDTH: u32 = 800;
/// The palette of a frame is learnt from one in so many of its pixels.
const SAMPLING: i32 = 10;
/// A pixel is left as it is while no channel differs by more than this from what it last showed.
const UNCHANGED_LEVELS: u8 = 6;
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
    let mut shown = RgbaImage::new(width, height);
    for frame in frames {
        let mut changes = imageops::resize(&frame, width, height, FilterType::Triangle);
        // Pixels that stay are left clear, so that the file is small and the ground does not flicker.
        for (new, old) in changes.pixels_mut().zip(shown.pixels_mut()) {
            new[3] = u8::MAX;
            if old.0.iter().zip(new.0).all(|(old, new)| old.abs_diff(new) <= UNCHANGED_LEVELS) {
                new.0 = [0; 4];
            } else {
                *old = *new;
            }
        }
        let changes = gif::Frame::from_rgba_speed(width as u16, height as u16, &mut changes, SAMPLING);
        let changes = gif::Frame { delay: FRAME_CENTISECONDS, dispose: gif::DisposalMethod::Keep, ..changes };
        encoder.write_frame(&changes).map_err(io::Error::other)?;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}
