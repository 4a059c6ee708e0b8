//! The map, as a game sees and chooses it.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Frame, Plane};
use tercio_core::error::{Error, Result, ensure};
use tercio_core::map::{Grid, Terrain, bake};

const DEFAULT_SIDE: u32 = 256;

/// The map that units move on: an open field 256 m square, unless you insert your own.
///
/// Edit it with [`Command::Block`](crate::Command::Block) and [`Command::Clear`](crate::Command::Clear). Inserting
/// another at any time keeps the units and their orders; [`reset`](crate::reset) starts afresh.
#[derive(Resource, Debug)]
pub struct Battlefield {
    /// The engine's own grid and terrain, once the engine has taken this battlefield in.
    pub(crate) walls: Arc<Grid>,
    pub(crate) terrain: Arc<Terrain>,
    pub(crate) placement: Placement,
}

/// Where a map has been put in the world.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Placement {
    origin: Vec3,
    cell_size: f32,
    plane: Plane,
    /// Whether its middle is at the origin, in place of its corner.
    centred: bool,
}

impl Default for Placement {
    fn default() -> Self {
        let Frame { origin, cell_size, plane } = Frame::default();
        Self { origin, cell_size, plane, centred: false }
    }
}

impl Placement {
    pub fn is_sound(self) -> bool {
        self.origin.is_finite() && self.cell_size.is_normal() && self.cell_size > 0.0
    }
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
        Self { walls: Arc::new(walls), terrain, placement: Placement::default() }
    }

    /// A battlefield that is baked from a level's triangles, and lies where they do. They are in the world's space,
    /// with y up, and their corners run anticlockwise seen from outside.
    ///
    /// The floor is the lowest surface that faces up and has `headroom` above it, so an arch is a way through. Where
    /// there is none, there is a wall. Fences are walls too, and so are small roofs with no way up; a larger one, such
    /// as a wall walk, is high ground. It fails if there is no floor, or if the map would be over the limit of size.
    pub fn from_triangles(triangles: &[[Vec3; 3]], cell_size: f32, headroom: f32) -> Result<Self> {
        ensure!(cell_size.is_normal() && cell_size > 0.0, "a cell's size must be a positive number, not {cell_size}");
        ensure!(headroom.is_normal() && headroom > 0.0, "the headroom must be a positive number, not {headroom}");
        let corners = triangles.as_flattened().iter().map(|corner| corner.xz());
        let extent = corners.clone().reduce(Vec2::min).zip(corners.reduce(Vec2::max));
        let (least, most) = extent.ok_or_else(|| Error::new("the level has no triangles"))?;
        let origin = Vec3::new(least.x, 0.0, least.y);
        let size = ((most - least) / cell_size).round().as_uvec2();
        let in_cells = |triangle: &[Vec3; 3]| triangle.map(|corner| (corner - origin) / cell_size);
        let triangles: Vec<_> = triangles.iter().map(in_cells).collect();
        let (walls, terrain) = bake(size.x, size.y, &triangles, headroom / cell_size)?;
        Ok(Self::new(walls).with_terrain(terrain)?.with_origin(origin).with_cell_size(cell_size))
    }

    /// Gives it hills, water, kinds of ground and classes of unit. Fails if the terrain is for a map of another size.
    pub fn with_terrain(self, terrain: Terrain) -> Result<Self> {
        terrain.check_fit(&self.walls)?;
        Ok(Self { terrain: Arc::new(terrain), ..self })
    }

    /// Puts the map's north-west corner at a point of the world.
    #[must_use]
    pub fn with_origin(self, origin: Vec3) -> Self {
        let placement = Placement { origin, ..self.placement };
        if placement.is_sound() { Self { placement, ..self } } else { self }
    }

    /// Puts the map's middle at the origin, in place of its corner.
    #[must_use]
    pub fn centred(self) -> Self {
        Self { placement: Placement { centred: true, ..self.placement }, ..self }
    }

    /// Sets the side of a cell in the world's units: 0.5 for a finer grid, say, or 16 for a game in pixels. A size that
    /// is not a positive number is logged and changes nothing.
    #[must_use]
    pub fn with_cell_size(self, cell_size: f32) -> Self {
        let placement = Placement { cell_size, ..self.placement };
        if !placement.is_sound() {
            log::error!("a cell's size must be a positive number, not {cell_size}");
            return self;
        }
        Self { placement, ..self }
    }

    /// Sets the plane that units move in.
    #[must_use]
    pub fn with_plane(self, plane: Plane) -> Self {
        Self { placement: Placement { plane, ..self.placement }, ..self }
    }

    /// Where the map lies in the world.
    #[inline]
    pub fn frame(&self) -> Frame {
        let Placement { origin, cell_size, plane, centred } = self.placement;
        let frame = Frame { origin, cell_size, plane };
        if !centred {
            return frame;
        }
        let corner = -self.walls.size().as_vec2() / 2.0;
        Frame { origin: frame.translation(frame.point_to_world(corner)), ..frame }
    }

    /// The walls and obstacles as they stand now.
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.walls
    }

    /// The terrain as it lies now. A clone is cheap, and stays as it was.
    #[inline]
    pub fn terrain(&self) -> &Arc<Terrain> {
        &self.terrain
    }

    /// The translation of the ground at a point of the world, or of the water if that is higher.
    pub fn surface_at(&self, point: Vec2) -> Vec3 {
        let frame = self.frame();
        let on_map = frame.point_to_map(point);
        frame.world_from_map().transform_point3(Vec3::new(on_map.x, self.terrain.surface_at(on_map), on_map.y))
    }
}
