//! `tercio formation`.

use std::path::{Path, PathBuf};

use glam::Vec2;
use image::{Rgb, RgbImage};

use tercio::crowd::MAX_AGENTS;
use tercio::error::{Context, Error, Result, ensure};
use tercio::files::{encode_png, load_beside, read_bytes, write_whole};
use tercio::formation::PictureFile;
use tercio::formation::{Formation, Ink, Picture, Places, Shape};
use tercio::map::CellRect;
use tercio::scenario::pictures;

const EXAMPLES: &str = "Examples:
  tercio formation wedge --count 49
  tercio formation logo.png --step 4 --scale 0.3 --preview places.png
  tercio formation --text Hello --count 800";

const PREVIEW_PIXELS: f32 = 900.0;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// square, line, column, wedge, circle or ring, or a picture file
    #[arg(value_name = "SHAPE or PICTURE", required_unless_present = "text")]
    source: Option<PathBuf>,
    /// Spell this instead
    #[arg(long, conflicts_with = "source")]
    text: Option<String>,
    /// A TrueType or OpenType file for the text
    #[arg(long, value_name = "FILE", requires = "text")]
    font: Option<PathBuf>,
    /// How many places
    #[arg(long, value_name = "N", default_value_t = 100, conflicts_with = "step")]
    count: u64,
    /// The least distance between places
    #[arg(long, value_name = "M", default_value_t = 1.2, value_parser = parse_metres, conflicts_with = "step")]
    spacing: f32,
    /// Sample the picture in blocks of this side instead of by count
    #[arg(long, value_name = "PIXELS", requires = "scale", value_parser = clap::value_parser!(u32).range(1..))]
    step: Option<u32>,
    /// The size of a pixel, with --step
    #[arg(long, value_name = "M", requires = "step", value_parser = parse_metres)]
    scale: Option<f32>,
    /// Which pixels count: auto, alpha, light or dark
    #[arg(long, value_name = "RULE", default_value = "auto", value_parser = parse_ink)]
    ink: Ink,
    /// Draw the places
    #[arg(long, value_name = "PNG")]
    preview: Option<PathBuf>,
}

fn parse_metres(text: &str) -> Result<f32, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|metres| (1e-4..=100.0).contains(metres))
        .ok_or("expected metres from 0.0001 to 100")
}

impl Args {
    fn formation(&self) -> Result<Formation> {
        if let Some(text) = &self.text {
            let Some(path) = &self.font else { return Ok(Picture::from_text(text, None)?.into()) };
            return Ok(Picture::from_text(text, Some(&read_bytes(path, 128)?)).in_file(path)?.into());
        }
        let source = self.source.as_deref().unwrap_or(Path::new(""));
        let name = source.to_string_lossy();
        match (Shape::named(&name), pictures::picture_bytes(&name)) {
            (Some(shape), _) => Ok(shape.into()),
            _ if source.exists() => Ok(Picture::load(source, self.ink)?.into()),
            (_, Some(bytes)) => Ok(Picture::from_bytes(bytes, self.ink)?.into()),
            _ => {
                Err(Error::new(format!("{name}: no such picture, and not square, line, column, wedge, circle or ring")))
            }
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    ensure!(args.count <= MAX_AGENTS as u64, "`--count` is over the limit of 1,000,000 units");
    let formation = load_beside(&[("--preview", &args.preview)], || args.formation())?;
    let places = match args.step.zip(args.scale) {
        Some((step, scale)) => {
            let picture =
                formation.picture().ok_or(Error::new("`--step` and `--scale` are for pictures, not shapes"))?;
            ensure!(
                picture.inked_blocks(step).nth(MAX_AGENTS).is_none(),
                "this `--step` gives more places than the limit of 1,000,000 units"
            );
            picture.blocks(step, scale)
        }
        None => formation.places(args.count as usize, args.spacing),
    };
    if let Some(path) = &args.preview {
        let gap = args.step.zip(args.scale).map_or(args.spacing, |(step, scale)| step as f32 * scale);
        write_whole(path, |out| out.write_all(&encode_png(preview(&places, gap))))?;
    }
    super::console::print(|out| {
        writeln!(out, "x,y")?;
        places.points.iter().try_for_each(|point| writeln!(out, "{:.4},{:.4}", point.x + 0.0, point.y + 0.0))
    })
}

fn preview(places: &Places, gap: f32) -> RgbImage {
    let (min, max) = tercio::math::bounds(places.points.iter().copied().chain([Vec2::ZERO]));
    let zoom = PREVIEW_PIXELS / (max - min + 2.0 * gap).max_element();
    let size = ((max - min + 2.0 * gap) * zoom).ceil().as_uvec2();
    let radius = (0.4 * gap * zoom).max(0.8);
    let mut picture = RgbImage::from_pixel(size.x, size.y, Rgb([104, 136, 80]));
    for (index, point) in places.points.iter().enumerate() {
        let centre = (*point - min + gap) * zoom;
        for cell in CellRect::covering((centre - radius, centre + radius))
            .cells()
            .filter(|cell| (cell.as_vec2() + 0.5).distance(centre) < radius)
        {
            if let Some(pixel) = picture.get_pixel_mut_checked(cell.x as u32, cell.y as u32) {
                pixel.0 = places.colors.get(index).copied().unwrap_or([245, 240, 225]);
            }
        }
    }
    picture
}

fn parse_ink(name: &str) -> std::result::Result<Ink, &'static str> {
    Ink::named(name).ok_or("expected auto, alpha, light or dark")
}
