//! Pictures, told by their content and turned upright.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use tercio_core::error::{Context, Error, Result, ensure};

use super::read_bytes;

const MAX_PIXELS: u64 = 128_000_000;

pub(crate) fn read_picture(path: &Path) -> Result<RgbaImage> {
    decode_picture(&read_bytes(path, 1024)?, |_, _| Ok(())).in_file(path)
}

/// Decodes a picture. `check_size` sees its width and height before any pixel is allocated.
pub(crate) fn decode_picture(bytes: &[u8], check_size: impl FnOnce(u32, u32) -> Result<()>) -> Result<RgbaImage> {
    Ok(decode_any_picture(bytes, check_size)?.into_rgba8())
}

/// Like [`decode_picture`], with as many bits as the file has.
pub(crate) fn decode_any_picture(
    bytes: &[u8],
    check_size: impl FnOnce(u32, u32) -> Result<()>,
) -> Result<DynamicImage> {
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format.ok_or(Error::new("not a PNG, JPEG, BMP, GIF or WebP picture"))?;
    ensure!(format != ImageFormat::Jpeg || jpeg_is_whole(bytes), "damaged picture: the file is cut short");
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_PIXELS * 10);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().within("damaged picture")?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    let pixels = u64::from(width) * u64::from(height);
    ensure!(pixels <= MAX_PIXELS, "{width} × {height} is too large: the limit is 128 million pixels");
    ensure!(pixels > 0, "the picture is empty");
    let orientation = decoder.orientation().unwrap_or(image::metadata::Orientation::NoTransforms);
    let mut picture = DynamicImage::from_decoder(decoder).within("damaged picture")?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// Whether the end marker comes. The decoder would fill in what is missing with grey.
fn jpeg_is_whole(mut bytes: &[u8]) -> bool {
    const END: u8 = 0xD9;
    loop {
        bytes = match bytes {
            [0xFF, END, ..] => return true,
            // A segment is skipped by its length, because a thumbnail in it has an end marker of its own.
            [0xFF, 0xC0..=0xCF | 0xDA..=0xFE, high, low, ..] => {
                bytes.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, rest @ ..] => rest,
            [] => return false,
        };
    }
}

/// A picture as a PNG file. It must not be empty.
pub fn encode_png(picture: impl Into<DynamicImage>) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    picture.into().write_to(&mut png, ImageFormat::Png).expect("a picture that is not empty encodes to memory");
    png.into_inner()
}
