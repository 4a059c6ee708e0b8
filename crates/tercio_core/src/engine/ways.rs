//! Questions about the ways that a unit takes, or could take.

use glam::{IVec2, Vec2};

use super::paths::route_ahead;
use super::state::{State, UnitView};
use crate::map::Grid;
use crate::math;
use crate::path::{Detours, Route, Trip};

impl State {
    /// The corners of the next `metres` that a unit means to go, from where it is, as far as it knows them.
    pub fn route_ahead(&self, unit: UnitView, metres: f32) -> Vec<Vec2> {
        if let Some(ride) = self.ride_of(unit.id) {
            return vec![unit.body.position, unit.body.position.move_towards(ride.to, metres)];
        }
        let mut corners = route_ahead(self, unit.row, metres);
        if let Some(hop) = self.units.hop_of(unit.row) {
            let mut left = metres - math::length_through(corners.iter().copied());
            for end in [hop.entry, hop.exit] {
                let Some(&last) = corners.last().filter(|_| left > 0.0) else { break };
                corners.push(last.move_towards(end, left));
                left -= last.distance(end);
            }
        }
        corners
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

    /// Whether a unit could get from one point to another, on foot or by links. This needs no search.
    pub fn can_reach(&self, unit: UnitView, from: Vec2, to: Vec2) -> bool {
        self.nodes(unit, from, to).is_some()
    }

    /// The corners between two points on the way that a unit on its own would take. The ends of the links on it are
    /// among them.
    pub fn find_route(&self, unit: UnitView, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let [mut start, goal] = self.nodes(unit, from, to)?;
        let map = self.map.view(unit.settings);
        let mut corners = Vec::new();
        if !map.regions().hops().is_empty() {
            let trip = Trip { map, from: start, goal, speed: unit.settings.speed };
            for hop in trip.hops(|_| 0.0, |_| 0.0, &mut Detours::default(), &mut 0)? {
                corners.extend(Route::whole(map, start, hop.entry_node)?);
                corners.pop_if(|last| *last == map.footprint().centre(hop.entry_node));
                corners.extend([hop.entry, hop.exit]);
                start = hop.exit_node;
            }
        }
        corners.extend(Route::whole(map, start, goal)?);
        corners.dedup();
        corners.pop_if(|last| *last == map.footprint().centre(goal));
        Some(corners)
    }

    /// The nodes of two points, if they connect for a unit.
    fn nodes(&self, unit: UnitView, from: Vec2, to: Vec2) -> Option<[IVec2; 2]> {
        let map = self.map.view(unit.settings);
        let on_map = |point| Some(point).filter(|&at| map.walls.bounds().nearest_point(at) == at);
        let nodes = [map.node_of(on_map(from)?)?, map.node_near(on_map(to)?)?];
        map.can_reach(nodes[0], nodes[1]).then_some(nodes)
    }
}
