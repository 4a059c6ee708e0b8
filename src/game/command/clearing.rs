//! Finds open ground for a picture or a word, and has the camera show all of it.

use bevy::prelude::*;

use crate::engine::{Party, State};
use crate::game::camera::Rig;
use crate::game::input::InputState;
use crate::game::view::command_camera::Cameras;
use crate::map::CellRect;
use crate::math;

/// Centres are tried on a lattice of so many steps along the map's longer side.
const LATTICE_STEPS: f32 = 64.0;
/// The cells that are left round a picture.
const MARGIN_CELLS: f32 = 2.0;

/// The box that a party would take up, as near as there is one with no wall, house or water in it, or else where it is.
pub(super) fn clearing_for(state: &State, party: Party, up: f32) -> (Vec2, Vec2) {
    let walls = state.unit(party.units[0]).map_or(state.grid(), |unit| state.solid_for(unit));
    let here = party.centre;
    let posting = party.reformed(up);
    let half = (posting.size.x * posting.facing.perp().abs() + posting.size.y * posting.facing.abs()) / 2.0;
    let is_open = |centre: &Vec2| {
        let cells = CellRect::covering((centre - half - MARGIN_CELLS, centre + half + MARGIN_CELLS));
        cells.intersection(walls.bounds()) == cells && walls.is_open(cells)
    };
    let size = walls.size().as_vec2();
    let pitch = (size.max_element() / LATTICE_STEPS).max(1.0);
    let steps = CellRect::of_cell(IVec2::ZERO).grown(LATTICE_STEPS as i32).cells();
    let mut centres: Vec<Vec2> = steps.map(|step| here + pitch * step.as_vec2()).collect();
    centres.sort_by(|a, b| a.distance_squared(here).total_cmp(&b.distance_squared(here)));
    let is_reachable = |centre: &Vec2| {
        state.unit(posting.party.units[0]).is_some_and(|unit| state.can_reach(unit, unit.body.position(), *centre))
    };
    let centre = centres.into_iter().filter(is_open).find(is_reachable).unwrap_or(here);
    math::bounds([centre - half, centre + half])
}

/// Moves the camera only if the box is not all in sight.
pub(super) fn reveal(In(bounds): In<(Vec2, Vec2)>, cameras: Cameras, input: Res<InputState>, mut rig: If<ResMut<Rig>>) {
    let Some(window) = cameras.window_size() else { return };
    let mut further = **rig;
    further.show_clear_of(&input.panel.rects, bounds, window);
    if further != **rig {
        rig.focus = bounds.0.midpoint(bounds.1);
        rig.show_clear_of(&input.panel.rects, bounds, window);
    }
}
