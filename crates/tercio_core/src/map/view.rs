//! The map as one unit sees it.

use glam::{IVec2, Vec2};

use super::{CellRect, Footprint, Grid, Level, NavGrid, PLAIN, Regions, Width, scale_for};

/// Within this many metres of its edge, only walls can hide a point from a unit. A place may lie in the cells that
/// a holding neighbour blocks.
const ARMS_LENGTH: f32 = 2.0;
/// A straight line is good enough if it takes at most this many times as long as any way could, and some metres more.
const QUICK_FACTOR: f32 = 1.15;
const QUICK_METRES: f32 = 3.0;
/// On uneven ground, only a search can tell that of a line of over this many metres.
const MAX_QUICK_LINE: f32 = 48.0;
/// A wall may reach this many metres into a unit that is free.
const GRAZE: f32 = 0.025;
/// The end of a link serves the open ground within this many cells.
const LANDING_CELLS: i32 = 2;
/// A unit in a wall plans from the nearest node within this many cells.
const MAX_BURIED_CELLS: i32 = 32;

#[derive(Debug, Clone, Copy)]
pub(crate) struct MapView<'a> {
    /// What it collides with: the walls, and the ground that is closed to it.
    pub walls: &'a Grid,
    /// What it plans round: the walls, and the units that will not move for it.
    pub nav: &'a NavGrid,
    pub radius: f32,
    pub level: Level,
}

impl<'a> MapView<'a> {
    pub fn flies(self) -> bool {
        self.level == Level::Air
    }

    pub fn footprint(self) -> Footprint {
        Footprint::of_radius(self.radius)
    }

    /// What the distances in the traffic rules are multiplied by for it.
    #[inline]
    pub fn scale(self) -> f32 {
        scale_for(self.radius)
    }

    /// Whether a point is in a chokepoint, for units of its size.
    pub fn is_narrow(self, point: Vec2) -> bool {
        self.walls.is_narrow(point.as_ivec2(), Width::for_radius(self.radius))
    }

    /// Whether it is in a wall at a point, or in a gap that is too narrow for it.
    pub fn is_buried_at(self, point: Vec2) -> bool {
        let is_tight = |point: Vec2| self.walls.wall_distance(point, self.radius) < self.radius - GRAZE;
        is_tight(point) && is_tight(self.walls.push_out(point, self.radius))
    }

    pub fn regions(self) -> &'a Regions {
        self.nav.regions(self.footprint())
    }

    /// The node that it can walk straight to from a point, if there is one close by.
    pub fn node_near(self, point: Vec2) -> Option<IVec2> {
        self.nav.node_near(self.walls, point, self.footprint(), Footprint::sight_radius(self.radius))
    }

    /// The node that it plans from at `position`. In a wall, or hemmed in, it takes the nearest.
    pub fn node_of(self, position: Vec2) -> Option<IVec2> {
        let footprint = self.footprint();
        let grid = self.nav.grid();
        let squeezed = || self.nav.node_near(self.walls, position, footprint, 0.0);
        let point = footprint.to_node_space(position);
        let buried = || grid.nearest_cell(point, MAX_BURIED_CELLS, |node| footprint.fits(grid, node));
        self.node_near(position).or_else(squeezed).or_else(buried)
    }

    /// The region that it can walk in from `position`.
    pub fn region_at(self, position: Vec2) -> Option<u32> {
        self.regions().region(self.node_of(position)?)
    }

    /// Whether it can get from one node to another, on foot or by links.
    pub fn can_reach(self, from: IVec2, to: IVec2) -> bool {
        self.regions().region(from).is_some_and(|region| self.regions().leads_to(region, to))
    }

    /// The node by which it uses one end of a link, and the point that it stands on there.
    pub fn landing_at(self, end: Vec2) -> Option<(IVec2, Vec2)> {
        let footprint = self.footprint();
        let grid = self.nav.grid();
        // An end may have been put on the edge of a wall or a cliff. Otherwise it must not slip through one.
        let walls = if self.walls.is_solid_at(end) { None } else { Some(self.walls) };
        let node = grid.nearest_cell(footprint.to_node_space(end), LANDING_CELLS + footprint.cells() / 2, |node| {
            footprint.fits(grid, node) && walls.is_none_or(|walls| walls.is_clear(end, footprint.centre(node), 0.0))
        })?;
        let has_room = grid.wall_distance(end, self.radius) >= self.radius;
        Some((node, if has_room { end } else { footprint.centre(node) }))
    }

    /// Whether a straight line is sure to be about as quick as any other way, walls aside.
    pub fn is_quick(self, from: Vec2, to: Vec2) -> bool {
        let length = from.distance(to);
        if length <= ARMS_LENGTH + self.radius {
            return true;
        }
        let Some(paces) = self.nav.paces() else { return true };
        let is_near_the_best = || {
            let area = CellRect::covering((from.min(to), from.max(to))).grown(length as i32 / 2);
            let best = length * f32::from(paces.least_in(area)) / f32::from(PLAIN);
            paces.along(from, to) <= QUICK_FACTOR * best + QUICK_METRES
        };
        length < MAX_QUICK_LINE && is_near_the_best()
    }

    /// Whether it can walk straight from one point to another.
    pub fn sees(self, from: Vec2, to: Vec2) -> bool {
        let within_reach = from.distance_squared(to) < (ARMS_LENGTH + self.radius).powi(2);
        let radius = Footprint::sight_radius(self.radius);
        if within_reach { self.walls.is_clear(from, to, radius) } else { self.is_clear(from, to, radius) }
    }

    /// Whether a disc can slide from one point to another, past all that the unit plans round.
    pub fn is_clear(self, from: Vec2, to: Vec2, radius: f32) -> bool {
        self.nav.is_clear(self.footprint(), from, to, radius)
    }
}
