//! The player's list of formations.

use std::path::Path;

use bevy::prelude::*;
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use super::artwork::Artwork;
use crate::files::PictureFile;
use crate::files::{Context, Result, decode_picture, read_bytes, read_picture};
use crate::formation::{Formation, Picture, Shape};
use crate::scenario::pictures::PICTURES;
use crate::sim::Drill;

/// Text gets a second line from this many letters on, a third from four times as many, and so on.
const LETTERS_OF_ONE_LINE: f32 = 12.0;
/// A word of more letters than this is broken.
const LONGEST_WORD: usize = 20;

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
    pub fn of_shape(shape: Shape) -> Self {
        Self { name: shape.name().into(), shape, ..default() }
    }

    fn of_picture(name: &str, pixels: RgbaImage) -> Result<Self> {
        let artwork = Artwork::new(pixels)?;
        let step = (artwork.picture.size().as_vec2().element_product().sqrt() as u32 / 48).max(1);
        let tint = artwork.needs_its_colors();
        Ok(Self { name: name.into(), step, scale: 1.2 / step as f32, tint, artwork: Some(artwork), ..default() })
    }

    pub fn from_file(path: &Path) -> Result<Self> {
        Self::of_picture(&path.file_stem().unwrap_or_default().to_string_lossy(), read_picture(path)?).in_file(path)
    }

    pub fn from_text(text: &str, font: Option<&Path>) -> Result<Self> {
        let picture = match font {
            Some(path) => Picture::from_text(&wrapped(text), Some(&read_bytes(path, 128)?)).in_file(path)?,
            None => Picture::from_text(&wrapped(text), None)?,
        };
        Ok(Self { tint: false, ..Self::of_picture(text.trim(), picture.pixels().clone())? })
    }

    /// The same shape or picture, with its size and facing automatic again.
    pub fn reset(&self) -> Self {
        Self { spacing: None, width: None, facing: None, by_blocks: false, fit_army: false, ..self.clone() }
    }

    /// Whether it is one of the shapes that every list begins with.
    pub fn is_stock(&self) -> bool {
        self.artwork.is_none() && self.name == self.shape.name()
    }

    /// Whether several regiments make one of it together, and not one each.
    pub fn is_joint(&self) -> bool {
        self.artwork.is_some() || self.shape == Shape::Tercio
    }

    pub fn has_ranks(&self) -> bool {
        self.artwork.is_none() && matches!(self.shape, Shape::Square | Shape::Line | Shape::Column)
    }

    /// What a regiment is told.
    pub fn drill(&self) -> Drill {
        let mut drill = Drill::of(match &self.artwork {
            Some(artwork) if self.by_blocks => {
                Formation::Blocks { picture: artwork.picture.clone(), step: self.step, scale: self.scale }
            }
            Some(artwork) => artwork.picture.clone().into(),
            None => self.shape.into(),
        });
        drill.name.clone_from(&self.name);
        drill.width = self.width;
        drill.spacing = self.spacing;
        drill.facing = self.facing;
        drill.tint = self.tint;
        drill
    }

    /// How many blocks have ink, if the picture is sampled that way.
    pub fn block_count(&self) -> Option<usize> {
        Some(self.artwork.as_ref().filter(|_| self.by_blocks)?.picture.inked_blocks(self.step).count())
    }
}

/// Breaks a long text into lines of about the same length.
fn wrapped(text: &str) -> String {
    let letters: Vec<Vec<char>> = text.split_whitespace().map(|word| word.chars().collect()).collect();
    let length = text.trim().chars().count() as f32;
    let line_length = (length / (length / LETTERS_OF_ONE_LINE).sqrt().ceil()).ceil() as usize;
    let pieces = |word: &Vec<char>| if word.len() > LONGEST_WORD { line_length } else { word.len() };
    let mut lines: Vec<String> = Vec::new();
    for word in letters.iter().flat_map(|word| word.chunks(pieces(word))) {
        // A word goes where most of it fits.
        match lines.last_mut().filter(|line| line.chars().count() + word.len() / 2 < line_length) {
            Some(line) => line.extend([' '].iter().chain(word)),
            None => lines.push(word.iter().collect()),
        }
    }
    lines.join("\n")
}

/// What the player can pick from. A regiment keeps what it is given as its drill.
#[derive(Resource, Debug, Clone, PartialEq)]
pub(crate) struct Formations(pub Vec<Entry>);

impl Default for Formations {
    fn default() -> Self {
        let picture =
            |&(name, png): &(&str, &[u8])| Entry::of_picture(name, decode_picture(png, |_, _| Ok(())).ok()?).ok();
        let pictures = PICTURES.iter().filter_map(picture).map(|entry| Entry { tint: true, ..entry });
        Self(Shape::ALL.iter().copied().map(Entry::of_shape).chain(pictures).collect())
    }
}

impl Formations {
    /// A list from the settings. A stock shape that has settings of its own becomes a further entry.
    pub fn from_saved(saved: Vec<Entry>) -> Self {
        let mut list = Self(Shape::ALL.iter().copied().map(Entry::of_shape).collect());
        for entry in saved.into_iter().filter(|entry| *entry != Entry::of_shape(entry.shape)) {
            let name = if entry.is_stock() { format!("my {}", entry.name) } else { entry.name.clone() };
            list.add(Entry { name, ..entry });
        }
        list.stop_fitting_armies();
        list
    }

    /// Only a player who asks for it in this game has units added and removed.
    pub fn stop_fitting_armies(&mut self) {
        self.0.iter_mut().for_each(|entry| entry.fit_army = false);
    }

    /// Adds an entry under a name that no other has, unless it is there already. Returns it as it is listed.
    pub fn add(&mut self, entry: Entry) -> Entry {
        let names = std::iter::once(entry.name.clone()).chain((2..).map(|number| format!("{} {number}", entry.name)));
        for name in names {
            let entry = Entry { name, ..entry.clone() };
            match self.position(&entry).map(|index| &self.0[index]) {
                Some(listed) if listed.artwork.is_some() && listed.artwork == entry.artwork => return listed.clone(),
                Some(_) => {}
                None => {
                    self.0.push(entry.clone());
                    return entry;
                }
            }
        }
        unreachable!("there is no end of names")
    }

    /// A regiment's drill as an entry to adjust. Its picture has its ink rule, if the list still has that picture.
    pub fn entry_of(&self, drill: &Drill) -> Entry {
        let mut entry = match drill.formation.picture() {
            Some(picture) => {
                let has_it =
                    |listed: &&Entry| listed.artwork.as_ref().is_some_and(|artwork| artwork.picture == *picture);
                let listed = self.0.iter().filter(has_it).max_by_key(|listed| listed.name == drill.name).cloned();
                listed.or_else(|| Entry::of_picture(&drill.name, picture.pixels().clone()).ok()).unwrap_or_default()
            }
            None => Entry::default(),
        };
        entry.by_blocks = matches!(drill.formation, Formation::Blocks { .. });
        match drill.formation {
            Formation::Shape(shape) => entry.shape = shape,
            Formation::Blocks { step, scale, .. } => (entry.step, entry.scale) = (step, scale),
            _ => {}
        }
        let Drill { name, width, spacing, facing, tint, .. } = drill.clone();
        Entry { name, width, spacing, facing, tint, ..entry }
    }

    pub fn position(&self, entry: &Entry) -> Option<usize> {
        self.0.iter().position(|listed| listed.name == entry.name)
    }

    pub fn after(&self, entry: &Entry) -> &Entry {
        &self.0[self.position(entry).map_or(0, |index| (index + 1) % self.0.len())]
    }
}
