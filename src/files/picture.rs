//! Pictures, told by their content and turned upright.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::{Context, Error, Result, ensure, read_bytes};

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

pub(crate) fn encode_png(picture: impl Into<DynamicImage>) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    picture.into().write_to(&mut png, ImageFormat::Png).expect("a picture that is not empty encodes to memory");
    png.into_inner()
}
