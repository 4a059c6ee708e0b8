//! Text in UTF-8 or UTF-16, with or without a byte order mark.

use std::io::Read;
use std::path::Path;

use tercio_core::error::{Context, Error, Result, ensure};

/// Reads a file, refusing one that is over the limit before allocating for it.
pub fn read_bytes(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    super::outputs::note_read(path);
    let limit = limit_mib << 20;
    let (file, claimed) = super::store::open(path).in_file(path)?;
    let mut bytes = Vec::new();
    if claimed <= limit {
        file.take(limit + 1).read_to_end(&mut bytes).in_file(path)?;
    }
    ensure!(claimed.max(bytes.len() as u64) <= limit, "{}: larger than the limit of {limit_mib} MiB", path.display());
    Ok(bytes)
}

/// Reads up to 64 MiB of UTF-8 or UTF-16, with every kind of line ending turned into `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    decode_text(&read_bytes(path, 64)?).in_file(path)
}

/// Decodes text, with every kind of line ending turned into `\n`.
pub(crate) fn decode_text(bytes: &[u8]) -> Result<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| rest.is_empty()).ok_or(Error::new("damaged UTF-16 text"))
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => utf16(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let line = bytes[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
            Error::at_line(line, "not UTF-8 or UTF-16 text; save the file as UTF-8")
        })?,
    };
    let text = text.trim_start_matches('\u{feff}');
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() })
}
