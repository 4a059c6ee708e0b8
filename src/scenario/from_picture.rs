//! A scenario to play on, made from a bare map or a picture.

use std::path::Path;

use bevy::prelude::*;

use super::{Scenario, Start, validate};
use crate::files::GridFile;
use crate::files::HeightsFile;
use crate::files::{Context, Result, decode_any_picture, read_bytes};
use crate::map::{Class, Grid, Heights, MAX_SIDE, Terrain};
use crate::sim::{Group, Unit};

/// A picture of walls has under this share of its pixels well between its darkest and its lightest.
const LEAST_MIDDLE_SHARE: f32 = 0.1;
/// In a smooth picture, under the first share of the pixels differ from the next by over the second share of its range.
const ROUGH_SHARE: f32 = 0.002;
const SMOOTH_STEP: f32 = 0.2;
/// With fewer tones than this, a picture may be a plan in a few greys.
const LEAST_TONES: usize = 16;
/// The tones of a picture of 8 bits are multiples of this.
const EIGHT_BIT_STEP: u16 = 257;
/// A small landscape is stretched to about this many cells a side, with up to so many to a pixel.
const LANDSCAPE_CELLS: u32 = 1300;
const MAX_CELLS_PER_PIXEL: u32 = 4;
/// Its heights are scaled until this share of the ground is gentler than a rise.
const GENTLE_SHARE: f32 = 0.85;
const GENTLE_RISE: f32 = 0.6;
const MAX_RELIEF_SIDES: f32 = 0.2;
/// This share of it lies under water.
const WET_SHARE: f32 = 0.08;
/// There is a unit for so many open cells, up to a limit.
const CELLS_PER_UNIT: u32 = 20;
const MAX_UNITS: u32 = 1000;

/// What a picture stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Reading {
    /// Dark pixels are walls
    Walls,
    /// Light pixels are high ground
    Landscape,
}

/// What a picture most likely stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Guess {
    pub reading: Reading,
    /// It could be either, so the player should be asked.
    pub is_doubtful: bool,
}

impl Reading {
    /// A picture in colour, or in black and white, is walls. One with shades of grey could be either.
    pub(crate) fn guess(path: &Path) -> Guess {
        let surely_walls = Guess { reading: Self::Walls, is_doubtful: false };
        let picture = read_bytes(path, 128).and_then(|bytes| decode_any_picture(&bytes, Grid::check_size));
        let Ok(picture) = picture.map(|picture| picture.into_rgba16()) else { return surely_walls };
        let is_grey =
            picture.pixels().all(|&image::Rgba([red, green, blue, alpha])| red == green && red == blue && alpha > 0);
        let tones: Vec<u16> = picture.pixels().map(|pixel| pixel[0]).collect();
        let mut known = tones.clone();
        known.sort_unstable();
        known.dedup();
        let [darkest, lightest] = [known[0], known[known.len() - 1]];
        if !is_grey || known.len() <= 2 && lightest > u16::MAX / 2 {
            return surely_walls;
        }
        let range = f32::from(lightest - darkest);
        let share = |count: usize| count as f32 / tones.len() as f32;
        let steps = tones.chunks(picture.width() as usize).flat_map(|row| row.windows(2));
        let rough = steps.filter(|pair| f32::from(pair[0].abs_diff(pair[1])) > SMOOTH_STEP * range).count();
        let middle = tones.iter().filter(|&&tone| (0.1..0.9).contains(&(f32::from(tone - darkest) / range))).count();
        let has_shades = share(middle) > LEAST_MIDDLE_SHARE;
        let is_smooth = has_shades && known.len() >= LEAST_TONES && share(rough) < ROUGH_SHARE;
        // Nobody needs 16 bits to draw walls, or draws a map that is all wall.
        let is_fine = known.iter().any(|tone| !tone.is_multiple_of(EIGHT_BIT_STEP));
        let is_landscape = is_smooth || is_fine || lightest <= u16::MAX / 2;
        let reading = if is_landscape { Self::Landscape } else { Self::Walls };
        Guess { reading, is_doubtful: is_landscape || has_shades }
    }
}

/// The value that a share of some others are below.
fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let index = (share * values.len() as f32) as usize;
    if index < values.len() { *values.select_nth_unstable_by(index, f32::total_cmp).1 } else { 0.0 }
}

/// A picture says neither how wide nor how high it is, so both are chosen to suit an army on foot.
fn landscape(path: &Path) -> Result<(Grid, Terrain)> {
    let tones = Heights::load(path, 0.0..=1.0)?;
    let pixels = tones.size().as_uvec2();
    let cells_per_pixel = (LANDSCAPE_CELLS / pixels.max_element()).clamp(1, MAX_CELLS_PER_PIXEL);
    let size = ((pixels - 1) * cells_per_pixel).clamp(UVec2::ONE, UVec2::splat(MAX_SIDE));
    let steps = tones.samples().windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    let range = quantile(tones.samples().to_vec(), 0.999) - tones.lowest();
    let scale = GENTLE_RISE * cells_per_pixel as f32 / quantile(steps, GENTLE_SHARE);
    let scale = scale.min(MAX_RELIEF_SIDES * size.max_element() as f32 / range.max(1e-3));
    let samples: Vec<f32> =
        tones.samples().iter().map(|tone| ((tone - tones.lowest()) * scale).min(MAX_SIDE as f32)).collect();
    let level = quantile(samples.clone(), WET_SHARE);
    let grid = Grid::new(size.x, size.y)?;
    let terrain = Terrain::flat(&grid).with_heights(Heights::new(pixels.x, pixels.y, samples)?);
    Ok((grid, terrain.with_water_level(level)?))
}

impl Scenario {
    /// One army on the roomiest ground of a Moving AI map or a picture.
    pub(crate) fn on_picture(path: &Path, reading: Reading, units: Option<u32>) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut unit = Unit::default();
        let mut scenario = match reading {
            Reading::Walls => Self::on(Grid::load(path)?, &name),
            Reading::Landscape => {
                let (grid, mut terrain) = landscape(path)?;
                let foot = Class::new("foot").with_max_slope(35.0).with_slope_drag(1.0);
                unit.class =
                    terrain.add_class(foot.with_speed("road", 1.5).with_speed("mud", 0.3).with_speed("ford", 0.6))?;
                Self { terrain, ..Self::on(grid, &name) }
            }
        };
        let mut closed = scenario.grid.clone();
        let share = scenario.terrain.shares(unit.class);
        closed.paint(closed.bounds(), |cell| scenario.grid.is_solid(cell) || share(cell) == 0.0);
        drop(share);
        let open_cells = closed.bounds().cells().filter(|&cell| !closed.is_solid(cell)).count() as u32;
        let middle = closed.size() / 2;
        let roomiest =
            closed.bounds().cells().max_by_key(|&cell| (closed.margin(cell), -cell.distance_squared(middle)));
        let count = units.unwrap_or((open_cells / CELLS_PER_UNIT).clamp(1, MAX_UNITS));
        let army = Start::Square { count, at: roomiest.unwrap_or(middle).as_vec2() + 0.5 };
        scenario.groups.push((Group::new("army", unit), army));
        validate::groups(&scenario).in_file(path).map(|()| scenario)
    }
}
