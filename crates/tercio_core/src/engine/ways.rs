//! Questions about the ways that a unit takes, or could take.

use glam::{IVec2, Vec2};

use super::paths::route_ahead;
use super::state::{State, UnitView};
use crate::map::Grid;
use crate::path::Route;

impl State {
    /// The corners of the next `metres` that a unit means to go, from where it is, as far as it knows them.
    pub fn route_ahead(&self, unit: UnitView, metres: f32) -> Vec<Vec2> {
        route_ahead(self, unit.row, metres)
    }

    /// What a unit collides with: the walls, and the ground that is closed to its class.
    #[inline]
    pub fn solid_for(&self, unit: UnitView) -> &Grid {
        self.map.view(unit.settings).walls
    }

    /// What a unit plans round: all that it collides with, and the units that will not move for it.
    pub fn blocked_for(&self, unit: UnitView) -> &Grid {
        self.map.view(unit.settings).nav.grid()
    }

    /// The share of its speed that the ground leaves a unit in a cell, which is 0 where it cannot go.
    pub fn going_for(&self, unit: UnitView, cell: IVec2) -> f32 {
        let map = self.map.view(unit.settings);
        if map.walls.is_solid(cell) { 0.0 } else { map.nav.share_at(cell.as_vec2()) }
    }

    /// Whether a unit could get from one point to another. This needs no search.
    pub fn can_reach(&self, unit: UnitView, from: Vec2, to: Vec2) -> bool {
        self.nodes(unit, from, to).is_some()
    }

    /// The corners between two points on the way that a unit on its own would take.
    pub fn find_route(&self, unit: UnitView, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let [start, goal] = self.nodes(unit, from, to)?;
        let mut corners = Route::whole(self.map.view(unit.settings), start, goal)?;
        corners.dedup();
        corners.pop();
        Some(corners)
    }

    /// The nodes of two points, if they connect for a unit.
    fn nodes(&self, unit: UnitView, from: Vec2, to: Vec2) -> Option<[IVec2; 2]> {
        let map = self.map.view(unit.settings);
        let on_map = |point| Some(point).filter(|&at| map.walls.bounds().nearest_point(at) == at);
        let nodes = [map.node_of(on_map(from)?)?, map.node_near(on_map(to)?)?];
        map.regions().connects(nodes[0], nodes[1]).then_some(nodes)
    }
}
