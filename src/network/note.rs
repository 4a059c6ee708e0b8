//! What the players tell each other, and its bytes.

use base64::prelude::*;
use image::imageops;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::{Deserialize, Serialize};

use crate::files::{Context, Result, ensure};
use crate::formation::{Formation, Ink, Picture};
use crate::sim::{Command, UnitId, Units};

/// The most bytes that one command may take before it is compressed. Each unit that it is for takes about one.
pub const MAX_COMMAND_BYTES: usize = 256 << 10;
pub(super) const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// A picture has at most this many pixels, and is scaled down until its Base64 is at most this long.
const MAX_PICTURE_PIXELS: u64 = 1 << 20;
const PICTURE_BYTES: usize = 24 << 10;
const COMPRESSION_LEVEL: u8 = 6;
/// How every PNG begins in Base64, and the letters that take in its header and the name of its next chunk.
const PNG_START: &[u8] = b"iVBORw0KGg";
const PNG_HEAD_LETTERS: usize = 56;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Note {
    /// The first in each stream. Every release must write it alike.
    Hello {
        release: String,
        name: String,
        digest: u64,
    },
    /// Its units go as the steps from each number to the next, which compress to runs or to about two bits each.
    Command {
        command: Box<Command>,
        steps: Vec<i32>,
    },
    Pause(bool),
    Checksum {
        value: u64,
        is_last: bool,
    },
    /// The host's game as a file, for a guest who has another.
    Offer(String),
}

impl Note {
    pub fn of(mut command: Command, ids: &[UnitId]) -> Self {
        command.units_mut().into_iter().for_each(|units| *units = Units::Ids(Vec::new()));
        let look = match &mut command {
            Command::Drill { drill, .. } => Some((&mut drill.formation, drill.tint)),
            other => {
                other.as_order_mut().and_then(|(_, task)| task.plan_mut()).map(|plan| (&mut plan.formation, plan.tint))
            }
        };
        if let Some((Formation::Picture(picture), is_tinted)) = look {
            *picture = lightened(picture, is_tinted);
        }
        let before = std::iter::once(0).chain(ids.iter().map(|id| id.0));
        let steps = ids.iter().zip(before).map(|(id, before)| id.0.wrapping_sub(before) as i32).collect();
        Self::Command { command: command.into(), steps }
    }

    /// The command that it carries, if any.
    pub fn command(&self) -> Option<Command> {
        let Self::Command { command, steps } = self else { return None };
        let ids = steps.iter().scan(0_u32, |number, &step| {
            *number = number.wrapping_add(step as u32);
            Some(UnitId(*number))
        });
        let mut command = (**command).clone();
        *command.units_mut()? = Units::Ids(ids.collect());
        Some(command)
    }

    /// With their length before them.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let plain = postcard::to_allocvec(self).within("the order cannot be sent")?;
        let packed = compress_to_vec(&plain, COMPRESSION_LEVEL);
        let bytes = plain.len().max(packed.len());
        ensure!(bytes <= MAX_COMMAND_BYTES, "the order takes {bytes} bytes, which is over the limit of 256 KiB");
        ensure!(are_pictures_small(&plain), "the picture is over the limit of {MAX_PICTURE_PIXELS} pixels");
        Ok([&(packed.len() as u32).to_le_bytes()[..], &packed].concat())
    }

    fn from_packed(packed: &[u8]) -> Option<Self> {
        let plain = decompress_to_vec_with_limit(packed, MAX_COMMAND_BYTES).ok()?;
        are_pictures_small(&plain).then(|| postcard::from_bytes(&plain).ok()).flatten()
    }
}

/// The same picture in few enough bytes to cross in a moment.
fn lightened(picture: &Picture, is_tinted: bool) -> Picture {
    let is_light = |picture: &Picture| {
        picture.size().as_u64vec2().element_product() <= MAX_PICTURE_PIXELS
            && String::from(picture.clone()).len() <= PICTURE_BYTES
    };
    let mut lighter = picture.clone();
    let mut pixels = picture.pixels().clone();
    if !is_tinted {
        pixels.pixels_mut().for_each(|pixel| pixel.0 = [0, 0, 0, pixel[3]]);
    }
    while !is_light(&lighter) {
        let Ok(next) = Picture::from_pixels(pixels.clone(), Ink::Alpha) else { break };
        lighter = next;
        pixels = imageops::thumbnail(&pixels, (pixels.width() * 3 / 4).max(1), (pixels.height() * 3 / 4).max(1));
    }
    lighter
}

/// Reading a command unpacks its picture, so the size that any claims is looked at first.
fn are_pictures_small(plain: &[u8]) -> bool {
    let is_small = |text: &[u8]| {
        let head = BASE64_STANDARD.decode(text.get(..PNG_HEAD_LETTERS)?).ok()?;
        let side = |offset: usize| Some(u64::from(u32::from_be_bytes(*head.get(offset..)?.first_chunk()?)));
        // Any other chunk before the pixels could unpack to any size too.
        Some(side(16)? * side(20)? <= MAX_PICTURE_PIXELS && head.get(37..41)? == b"IDAT")
    };
    let pictures = (0..plain.len()).map(|start| &plain[start..]).filter(|rest| rest.starts_with(PNG_START));
    pictures.map(is_small).all(|is_small| is_small == Some(true))
}

/// Puts one stream's notes together from its pieces.
#[derive(Default)]
pub(super) struct Reader(Vec<u8>);

impl Reader {
    /// The notes that some more bytes complete. `None` if the stream is garbled.
    pub fn read(&mut self, bytes: &[u8]) -> Option<Vec<Note>> {
        // A garbled stream is never drained, and must not grow.
        if self.0.len() > 2 * MAX_COMMAND_BYTES {
            return None;
        }
        self.0.extend(bytes);
        let mut notes = Vec::new();
        while let Some((length, rest)) = self.0.split_first_chunk() {
            let length = Some(u32::from_le_bytes(*length) as usize).filter(|&length| length <= MAX_COMMAND_BYTES)?;
            let Some(packed) = rest.get(..length) else { break };
            notes.push(Note::from_packed(packed)?);
            self.0.drain(..size_of::<u32>() + length);
        }
        Some(notes)
    }
}
