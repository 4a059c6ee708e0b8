//! Maps from Moving AI `.map` files and from painted pictures, and heights from grey pictures.

use std::ops::RangeInclusive;
use std::path::Path;

use tercio_core::error::{Context, Error, Result, ensure};
use tercio_core::map::{Grid, Heights};

use super::picture::{decode_any_picture, decode_picture};
use super::text::{decode_text, read_bytes};

/// Makes a [`Grid`] from a file. It is in the prelude.
pub trait GridFile {
    /// Loads a Moving AI map or a picture in which dark pixels are walls. The content tells which it is.
    fn load(path: impl AsRef<Path>) -> Result<Grid> {
        Self::from_bytes(&read_bytes(path.as_ref(), 128)?).in_file(path.as_ref())
    }

    /// Like [`GridFile::load`], from a file's content.
    fn from_bytes(bytes: &[u8]) -> Result<Grid> {
        if image::guess_format(bytes).is_err() {
            return parse_moving_ai(&decode_text(bytes)?);
        }
        let picture = decode_picture(bytes, Grid::check_size)?;
        Grid::from_fn(picture.width(), picture.height(), |cell| {
            let [red, green, blue, alpha] = picture[(cell.x as u32, cell.y as u32)].0.map(u32::from);
            alpha >= 128 && 299 * red + 587 * green + 114 * blue < 127_500
        })
    }
}

impl GridFile for Grid {}

/// Makes [`Heights`] from a file. It is in the prelude.
pub trait HeightsFile {
    /// From a grey picture of 8 or 16 bits, with the heights at black and at white.
    fn load(path: impl AsRef<Path>, range: RangeInclusive<f32>) -> Result<Heights> {
        Self::from_bytes(&read_bytes(path.as_ref(), 1024)?, range).in_file(path.as_ref())
    }

    /// Like [`HeightsFile::load`], from a file's content. Colours count by their mean, and alpha does not count.
    fn from_bytes(bytes: &[u8], range: RangeInclusive<f32>) -> Result<Heights> {
        Heights::check_range(&range)?;
        let (low, high) = range.into_inner();
        let picture = decode_any_picture(bytes, Heights::check_size)?.into_rgb16();
        let height = |pixel: &image::Rgb<u16>| {
            let grey = pixel.0.map(f64::from).iter().sum::<f64>() / (3.0 * f64::from(u16::MAX));
            (f64::from(low) + grey * f64::from(high - low)) as f32
        };
        Heights::new(picture.width(), picture.height(), picture.pixels().map(height).collect())
    }
}

impl HeightsFile for Heights {}

/// A picture that [`GridFile::from_bytes`] reads back.
pub(crate) fn picture_of(grid: &Grid) -> image::GrayImage {
    let shade = |x, y| image::Luma([if grid.is_solid(glam::IVec2::new(x as i32, y as i32)) { 0 } else { 255 }]);
    image::GrayImage::from_fn(grid.size().x as u32, grid.size().y as u32, shade)
}

fn parse_moving_ai(text: &str) -> Result<Grid> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let mut width = None;
    let mut height = None;
    loop {
        let (number, line) = lines.next().ok_or(Error::new("the `map` line and the rows are missing"))?;
        let side = |word: &str| {
            let whole = word.parse::<f64>().ok().filter(|side| side.fract() == 0.0 && (0.0..4e9).contains(side));
            whole
                .map(|side| side as u32)
                .ok_or_else(|| Error::at_line(number, format!("`{word}` is not a size from 1 to 4,096")))
        };
        match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["map"] => break,
            ["type", "octile"] => {}
            ["width", word] => width = Some(side(word)?),
            ["height", word] => height = Some(side(word)?),
            _ => return Err(Error::at_line(number, "expected `type octile`, `width N`, `height N` or `map`")),
        }
    }
    let (width, height) = width.zip(height).ok_or(Error::new("the header's `width` or `height` is missing"))?;
    Grid::check_size(width, height)?;
    let mut rows = Vec::new();
    for (number, row) in lines {
        if let Some(letter) = row.chars().find(|letter| !".GS@OTW".contains(letter.to_ascii_uppercase())) {
            return Err(Error::at_line(
                number,
                format!("unknown terrain `{letter}`; . G S are open, @ O T W are solid"),
            ));
        }
        ensure!(row.len() == width as usize, "line {number}: the row has {} cells, not {width}", row.len());
        rows.push(row.as_bytes());
    }
    ensure!(rows.len() == height as usize, "the map has {} rows, not {height}", rows.len());
    Grid::from_fn(width, height, |cell| !b".GS".contains(&rows[cell.y as usize][cell.x as usize].to_ascii_uppercase()))
}
