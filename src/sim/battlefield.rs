//! The map, as a game sees and chooses it.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Frame, Plane};
use crate::files::Result;
use crate::map::{Grid, Terrain};

const DEFAULT_SIDE: u32 = 256;

/// The map that units move on: an open field 256 m square, unless you insert your own.
///
/// Edit it with [`Command::Block`](super::Command::Block) and [`Command::Clear`](super::Command::Clear). Inserting
/// another at any time keeps the units and their orders; [`reset`](super::reset) starts afresh.
#[derive(Resource, Debug)]
pub struct Battlefield {
    /// The engine's own grid and terrain, once the engine has taken this battlefield in.
    pub(super) walls: Arc<Grid>,
    pub(crate) terrain: Arc<Terrain>,
    frame: Frame,
    is_centred: bool,
}

impl Default for Battlefield {
    fn default() -> Self {
        Self::new(Grid::new(DEFAULT_SIDE, DEFAULT_SIDE).expect("the default size is within the limits"))
    }
}

impl Battlefield {
    /// A battlefield with these walls.
    pub fn new(walls: Grid) -> Self {
        let terrain = Arc::new(Terrain::flat(&walls));
        Self { walls: Arc::new(walls), terrain, frame: Frame::default(), is_centred: false }
    }

    /// Gives it hills, water, kinds of ground and classes of unit. Fails if the terrain is for a map of another size.
    pub fn with_terrain(self, terrain: Terrain) -> Result<Self> {
        terrain.check_fit(&self.walls)?;
        Ok(Self { terrain: Arc::new(terrain), ..self })
    }

    /// Puts the map's north-west corner at a point of the world.
    #[must_use]
    pub fn with_origin(self, origin: Vec3) -> Self {
        let origin = if origin.is_finite() { origin } else { self.frame.origin };
        Self { frame: Frame { origin, ..self.frame }, ..self }
    }

    /// Puts the map's middle at the origin, in place of its corner.
    #[must_use]
    pub fn centred(self) -> Self {
        Self { is_centred: true, ..self }
    }

    /// Sets the side of a cell in the world's units: 0.5 for a finer grid, say, or 16 for a game in pixels. A size that
    /// is not a positive number is logged and changes nothing.
    #[must_use]
    pub fn with_cell_size(self, cell_size: f32) -> Self {
        if !(cell_size.is_normal() && cell_size > 0.0) {
            log::error!("a cell's size must be a positive number, not {cell_size}");
            return self;
        }
        Self { frame: Frame { cell_size, ..self.frame }, ..self }
    }

    /// Sets the plane that units move in.
    #[must_use]
    pub fn with_plane(self, plane: Plane) -> Self {
        Self { frame: Frame { plane, ..self.frame }, ..self }
    }

    /// Where the map lies in the world.
    pub fn frame(&self) -> Frame {
        let corner = -self.walls.size().as_vec2() / 2.0;
        let origin = self.frame.translation(self.frame.point_to_world(corner));
        if self.is_centred { Frame { origin, ..self.frame } } else { self.frame }
    }

    /// The walls and obstacles as they stand now.
    pub fn grid(&self) -> &Grid {
        &self.walls
    }

    /// The terrain as it lies now.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The translation of the ground at a point of the world, or of the water if that is higher.
    pub fn surface_at(&self, point: Vec2) -> Vec3 {
        let frame = self.frame();
        let on_map = frame.point_to_map(point);
        frame.world_from_map().transform_point3(Vec3::new(on_map.x, self.terrain.surface_at(on_map), on_map.y))
    }

    /// The nearest point on the map.
    #[cfg(feature = "game")]
    pub(crate) fn clamp(&self, point: Vec2) -> Vec2 {
        self.walls.bounds().nearest_point(point)
    }
}
