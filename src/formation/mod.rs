//! Where units stand: built-in shapes, pictures and words, and who takes which place.
//!
//! Places are in metres round the origin, with the front towards −y, so a picture lies upright.
//!
//! ```
//! use tercio::formation::{Formation, Picture, Shape, assign};
//!
//! let square = Formation::from(Shape::Square).places(300, 1.2).points;
//! let word = Formation::from(Picture::from_text("Hi", None)?).places(300, 1.2).points;
//! let place_of_unit = assign(&square, &word);
//! assert_eq!(place_of_unit.len(), 300);
//! # Ok::<(), tercio::Error>(())
//! ```

mod assignment;
mod auction;
mod free_ground;
mod ink;
mod picture;
mod sampling;
mod shapes;
mod text;

use glam::Vec2;
use serde::{Deserialize, Serialize};

pub use assignment::assign;
pub(crate) use assignment::{Assignment, quick_match};
pub(crate) use free_ground::{Claims, FreeGround};
pub use ink::Ink;
pub use picture::Picture;
pub use shapes::Shape;

/// A way to lay out any number of units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Formation {
    /// A built-in shape.
    Shape(Shape),
    /// A rectangle with this many places in each rank.
    Ranks(u32),
    /// A picture, scaled until the units fill its ink.
    Picture(Picture),
    /// A picture sampled as [`Picture::blocks`] does. With fewer units places stay empty; spare units line up behind.
    Blocks {
        /// The picture.
        picture: Picture,
        /// The side of a block in pixels.
        step: u32,
        /// Metres to a pixel.
        scale: f32,
    },
    /// Evenly along a line through these points, in several ranks if it is short.
    Curve(Vec<Vec2>),
}

/// The places of a formation.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Places {
    /// Metres from the formation's centre.
    pub points: Vec<Vec2>,
    /// The sRGB colour of each point's pixel. Empty unless the formation is a picture.
    pub colors: Vec<[u8; 3]>,
}

impl Formation {
    /// Exactly `count` places, no two closer than `spacing` metres. [`Formation::Blocks`] has its own spacing.
    pub fn places(&self, count: usize, spacing: f32) -> Places {
        let points = match self {
            _ if count == 0 => Vec::new(),
            Self::Shape(shape) => shape.places(count, spacing),
            Self::Ranks(width) => shapes::ranks(count, *width as usize, spacing),
            Self::Curve(points) => shapes::along_curve(points, count, spacing),
            Self::Picture(picture) => return picture.spread(count, spacing),
            Self::Blocks { picture, step, scale } => {
                return picture.blocks(*step, *scale).fitted(count, *step as f32 * scale);
            }
        };
        Places { points, colors: Vec::new() }
    }

    /// The picture that it is drawn from, if any.
    pub fn picture(&self) -> Option<&Picture> {
        match self {
            Self::Picture(picture) | Self::Blocks { picture, .. } => Some(picture),
            _ => None,
        }
    }
}

impl Default for Formation {
    fn default() -> Self {
        Shape::Square.into()
    }
}

impl From<Shape> for Formation {
    fn from(shape: Shape) -> Self {
        Self::Shape(shape)
    }
}

impl From<Picture> for Formation {
    fn from(picture: Picture) -> Self {
        Self::Picture(picture)
    }
}

impl Places {
    /// Thins the places evenly, or adds ranks behind them, until there are `count`.
    fn fitted(mut self, count: usize, spacing: f32) -> Self {
        let have = self.points.len();
        if have > count {
            let kept = || (0..count as u64).map(|i| (i * have as u64 / count as u64) as usize);
            return Self {
                points: kept().map(|i| self.points[i]).collect(),
                colors: kept().map(|i| self.colors[i]).collect(),
            };
        }
        let (min, max) = crate::math::bounds(self.points.iter().copied().chain([Vec2::ZERO]));
        let spare = shapes::ranks(
            count - have,
            (((max.x - min.x) / spacing) as usize + 1).max((count - have).isqrt()),
            spacing,
        );
        let behind = max.y + 2.0 * spacing - spare.first().map_or(0.0, |front| front.y);
        self.points.extend(spare.iter().map(|point| *point + Vec2::Y * behind));
        self.colors.resize(count, [128; 3]);
        self
    }
}
