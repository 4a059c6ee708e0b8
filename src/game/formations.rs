//! The player's list of formations.

use std::path::Path;

use base64::prelude::*;
use bevy::prelude::*;
use image::{DynamicImage, RgbaImage};
use serde::{Deserialize, Serialize};

use crate::crowd::MAX_AGENTS;
use crate::engine::UnitView;
use crate::files::{Context, Result, decode_picture, encode_png, ensure, read_bytes, read_picture};
use crate::formation::{Formation, Ink, Picture, Places, Shape};
use crate::scenario::pictures::PICTURES;
use crate::sim::Move;

/// Pictures in the list are scaled down to this many pixels a side, which keeps settings and recordings small.
const MAX_PICTURE_SIDE: u32 = 1024;
/// The share of the map's shorter side that a line or column may span when its width is automatic.
const LONGEST_SHARE: f32 = 0.7;

/// A picture as it was given, so that its ink rule can change, and its ink.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedArtwork", into = "SavedArtwork")]
pub(crate) struct Artwork {
    saved: std::sync::Arc<SavedArtwork>,
    pub picture: Picture,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct SavedArtwork {
    ink: Ink,
    png: String,
}

impl TryFrom<SavedArtwork> for Artwork {
    type Error = crate::Error;

    fn try_from(saved: SavedArtwork) -> Result<Self> {
        let picture = Picture::from_bytes(&BASE64_STANDARD.decode(&saved.png).within("not Base64")?, saved.ink)?;
        Ok(Self { saved: saved.into(), picture })
    }
}

impl From<Artwork> for SavedArtwork {
    fn from(artwork: Artwork) -> Self {
        (*artwork.saved).clone()
    }
}

impl Artwork {
    fn new(pixels: RgbaImage) -> Result<Self> {
        let mut pixels = DynamicImage::from(pixels);
        if pixels.width().max(pixels.height()) > MAX_PICTURE_SIDE {
            pixels = pixels.thumbnail(MAX_PICTURE_SIDE, MAX_PICTURE_SIDE);
        }
        SavedArtwork { ink: Ink::Auto, png: BASE64_STANDARD.encode(encode_png(pixels)) }.try_into()
    }

    pub fn ink(&self) -> Ink {
        self.saved.ink
    }

    pub fn with_ink(&self, ink: Ink) -> Result<Self> {
        SavedArtwork { ink, png: self.saved.png.clone() }.try_into()
    }
}

/// One formation of the list with its settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Entry {
    pub name: String,
    pub shape: Shape,
    /// Unset, it follows the size of the units.
    pub spacing: Option<f32>,
    /// Places to a rank, in place of the shape's own.
    pub width: Option<u32>,
    /// Unset, shapes face the way they go and pictures stand upright on the screen.
    pub facing: Option<f32>,
    pub by_blocks: bool,
    pub step: u32,
    pub scale: f32,
    /// Add or remove units until there is one for each block.
    pub fit_army: bool,
    pub tint: bool,
    /// It takes the place of `shape`.
    pub artwork: Option<Artwork>,
}

impl Default for Entry {
    fn default() -> Self {
        let (name, spacing, width, facing) = default();
        Self {
            name,
            shape: Shape::Square,
            spacing,
            width,
            facing,
            by_blocks: false,
            step: 4,
            scale: 0.3,
            fit_army: false,
            tint: false,
            artwork: None,
        }
    }
}

impl Entry {
    fn of_picture(name: &str, pixels: RgbaImage, tint: bool) -> Result<Self> {
        let artwork = Artwork::new(pixels)?;
        let step = (artwork.picture.size().as_vec2().element_product().sqrt() as u32 / 48).max(1);
        Ok(Self { name: name.into(), step, scale: 1.2 / step as f32, tint, artwork: Some(artwork), ..default() })
    }

    pub fn from_file(path: &Path) -> Result<Self> {
        Self::of_picture(&path.file_stem().unwrap_or_default().to_string_lossy(), read_picture(path)?, false)
            .in_file(path)
    }

    pub fn from_text(text: &str, font: Option<&Path>) -> Result<Self> {
        let picture = match font {
            Some(path) => Picture::from_text(text, Some(&read_bytes(path, 128)?)).in_file(path)?,
            None => Picture::from_text(text, None)?,
        };
        Self::of_picture(text.trim(), picture.pixels().clone(), false)
    }

    pub fn has_ranks(&self) -> bool {
        self.artwork.is_none() && matches!(self.shape, Shape::Square | Shape::Line | Shape::Column)
    }

    pub fn formation(&self) -> Formation {
        match (&self.artwork, self.width.filter(|_| self.has_ranks())) {
            (Some(artwork), _) if self.by_blocks => {
                Formation::Blocks { picture: artwork.picture.clone(), step: self.step, scale: self.scale }
            }
            (Some(artwork), _) => artwork.picture.clone().into(),
            (None, Some(width)) => Formation::Ranks(width),
            (None, None) => self.shape.into(),
        }
    }

    /// `screen_up` is the direction on the map in which a picture reads upright.
    pub fn plan(&self, to: Vec2, screen_up: Vec2) -> Move {
        let upright = self.artwork.as_ref().map(|_| crate::math::direction_to_bearing(screen_up));
        let formation = self.formation();
        Move {
            facing: self.facing.or(upright),
            spacing: self.spacing,
            tint: self.tint && self.artwork.is_some(),
            pack: !matches!(formation, Formation::Blocks { .. }),
            formation,
            ..Move::to(to)
        }
    }

    /// The places to a rank that an army gets while `width` is unset.
    pub fn automatic_width(&self, army: usize, radius: f32, map_size: IVec2) -> u32 {
        let plan = self.plan(Vec2::ZERO, Vec2::NEG_Y).formation(self.shape);
        match shortened_to_fit(plan, army, radius, map_size).formation {
            Formation::Ranks(width) => width,
            _ => self.shape.rank_width(army).unwrap_or(1).max(1) as u32,
        }
    }

    /// How many blocks have ink, if the picture is sampled that way.
    pub fn block_count(&self) -> Option<usize> {
        Some(self.artwork.as_ref().filter(|_| self.by_blocks)?.picture.inked_blocks(self.step).count())
    }

    /// The places that this gives an army, or why it is held back.
    pub fn places(&self, army: usize, radius: f32, map_size: IVec2) -> Result<Places> {
        let blocks = self.block_count();
        let gap = if blocks.is_some() { Some(self.step as f32 * self.scale) } else { self.spacing };
        ensure!(
            gap.is_none_or(|gap| gap >= 2.0 * radius),
            "Held back: units {:.2} m wide would crowd into each other.",
            2.0 * radius
        );
        ensure!(blocks != Some(0), "Held back: no block has enough ink at this step.");
        let count = blocks.filter(|_| self.fit_army).unwrap_or(army);
        ensure!(count <= MAX_AGENTS, "Held back: {count} units are over the limit of 1,000,000.");
        let plan = shortened_to_fit(self.plan(Vec2::ZERO, Vec2::NEG_Y), count, radius, map_size);
        let places = plan.formation.places(count, plan.spacing_for(radius));
        let size = extent(&places);
        let map = map_size.as_vec2();
        ensure!(
            size.max_element() <= map.max_element() && size.min_element() <= map.min_element(),
            "Held back: {:.0} × {:.0} m would overflow the map. Take fewer units or a closer setting.",
            size.x,
            size.y
        );
        Ok(places)
    }
}

/// Gives a line more ranks, or a column more files, where it would be too long for the map.
pub(crate) fn shortened_to_fit(plan: Move, count: usize, radius: f32, map_size: IVec2) -> Move {
    let Formation::Shape(shape) = plan.formation else { return plan };
    let longest = (LONGEST_SHARE * map_size.min_element() as f32 / plan.spacing_for(radius)) as usize;
    let longest = longest.max(count.isqrt() + 1);
    let width = match shape.rank_width(count) {
        Some(width) if width > longest => count.div_ceil(count.div_ceil(longest)),
        Some(width) if count > width * longest => count.div_ceil(longest),
        _ => return plan,
    };
    plan.formation(Formation::Ranks(width as u32))
}

/// Width and depth.
fn extent(places: &Places) -> Vec2 {
    let (min, max) = crate::math::bounds(places.points.iter().copied());
    (max - min).max(Vec2::ZERO)
}

/// It is never empty.
#[derive(Resource, Debug, Clone, PartialEq)]
pub(crate) struct Formations {
    pub entries: Vec<Entry>,
    pub chosen: usize,
}

impl Default for Formations {
    fn default() -> Self {
        let shapes = Shape::ALL.iter().map(|&shape| Entry { name: shape.name().into(), shape, ..default() });
        let pictures = PICTURES
            .iter()
            .filter_map(|(name, png)| Entry::of_picture(name, decode_picture(png, |_, _| Ok(())).ok()?, true).ok());
        Self { entries: shapes.chain(pictures).collect(), chosen: 0 }
    }
}

impl Formations {
    pub fn current(&self) -> &Entry {
        &self.entries[self.chosen]
    }

    pub fn add(&mut self, entry: Entry) {
        self.chosen = self.entries.len();
        self.entries.push(entry);
    }
}

/// The radius at which as many like units would take as much room as these do when they are packed.
pub(crate) fn typical_radius<'a>(units: impl Iterator<Item = UnitView<'a>>) -> Option<f32> {
    let squares = units.map(|unit| f64::from(unit.settings.radius).powi(2));
    let (sum, count) = squares.fold((0.0, 0u32), |(sum, count), square| (sum + square, count + 1));
    (count > 0).then(|| (sum / f64::from(count)).sqrt() as f32)
}
