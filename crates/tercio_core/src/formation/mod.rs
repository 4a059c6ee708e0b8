//! Where units stand: built-in shapes and pictures, and who takes which place.
//!
//! Places are in metres round the origin, with the front towards −y, so a picture lies upright.
//!
//! ```
//! use tercio_core::formation::{Formation, Ink, Picture, Shape, assign};
//! use tercio_core::image::{Rgba, RgbaImage};
//!
//! let square = Formation::from(Shape::Square).places(300, 1.2).points;
//! let dots = RgbaImage::from_fn(40, 40, |x, y| Rgba([0, 0, 0, if (x / 8 + y / 8) % 2 == 0 { 255 } else { 0 }]));
//! let chequers = Formation::from(Picture::from_pixels(dots, Ink::Alpha)?).places(300, 1.2).points;
//! let place_of_unit = assign(&square, &chequers);
//! assert_eq!(place_of_unit.len(), 300);
//! # Ok::<(), tercio_core::Error>(())
//! ```

mod assignment;
mod auction;
mod claims;
mod coverage;
mod fit;
mod free_ground;
mod ink;
mod packing;
mod picture;
mod places;
mod sampling;
mod shapes;
mod vicinity;

use glam::Vec2;
use serde::{Deserialize, Serialize};

pub(crate) use assignment::{Matching, PRICINGS_PER_PAIR};
pub use assignment::{assign, quick_match};
pub(crate) use claims::Claims;
pub(crate) use free_ground::FreeGround;
pub use ink::Ink;
pub(crate) use packing::{clusters, front_to_back, pack};
pub use picture::Picture;
pub use places::Places;
pub use shapes::Shape;
pub(crate) use shapes::{tercio, wings};
pub(crate) use vicinity::Vicinity;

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
    /// The array that the units stand in when the order begins, with its middle at their mean position. It turns only
    /// if the order has a facing, and each part of it that stands apart finds its own way. With no units to look at,
    /// as in [`Formation::places`], it is a square.
    Keep,
    /// These very places, whatever the spacing. If there is one for each unit, they go with the units as
    /// [targets](crate::engine::Task::Targets) do.
    Places(Vec<Vec2>),
}

impl Formation {
    /// Exactly `count` places, no two closer than `spacing` metres. Blocks and listed places have their own spacing.
    pub fn places(&self, count: usize, spacing: f32) -> Places {
        let points = match self {
            _ if count == 0 => Vec::new(),
            Self::Shape(shape) => shape.places(count, spacing),
            Self::Ranks(width) => shapes::ranks(count, *width as usize, spacing),
            Self::Curve(points) => shapes::along_curve(points, count, spacing),
            Self::Keep => Shape::Square.places(count, spacing),
            Self::Places(points) => {
                return Places { points: points.clone(), colors: Vec::new() }.fitted(count, spacing);
            }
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
