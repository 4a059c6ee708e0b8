//! Maps from Moving AI `.map` files and from painted pictures.

use std::path::Path;

use super::Grid;
use crate::files::{Context, Error, Result, decode_picture, decode_text, ensure, read_bytes};

impl Grid {
    /// Loads a Moving AI map or a picture in which dark pixels are walls. The content tells which it is.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&read_bytes(path.as_ref(), 128)?).in_file(path.as_ref())
    }

    /// Like [`Grid::load`], from a file's content.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if image::guess_format(bytes).is_err() {
            return parse_moving_ai(&decode_text(bytes)?);
        }
        let picture = decode_picture(bytes, Self::check_size)?;
        Self::from_fn(picture.width(), picture.height(), |cell| {
            let [red, green, blue, alpha] = picture[(cell.x as u32, cell.y as u32)].0.map(u32::from);
            alpha >= 128 && 299 * red + 587 * green + 114 * blue < 127_500
        })
    }

    /// A picture that [`Grid::from_bytes`] reads back.
    pub(crate) fn to_picture(&self) -> image::GrayImage {
        let shade = |x, y| image::Luma([if self.is_solid(glam::IVec2::new(x as i32, y as i32)) { 0 } else { 255 }]);
        image::GrayImage::from_fn(self.size().x as u32, self.size().y as u32, shade)
    }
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
