//! Bridges: a railing along a road over water, and for a `bridge` a deck on piers too.

use bevy::prelude::*;

use super::masonry::{Masonry, STONE, TIMBER, draw, weathered};
use crate::game::view::sight::level;
use crate::map::{CellRect, SIDES, Terrain};

const PLANKS: [u8; 3] = [168, 126, 82];
/// In metres.
const RAILING_HEIGHT: f32 = 0.9;
const DECK_THICKNESS: f32 = 0.35;
const PIER_WIDTH: f32 = 0.7;
/// A pier stands in every so many cells along each edge.
const PIER_CELLS: i32 = 7;

pub(super) fn build(masonry: &mut Masonry, terrain: &Terrain, area: CellRect) {
    if terrain.is_plain() {
        return;
    }
    let is_flooded = |cell: IVec2| terrain.surface_at(cell.as_vec2() + 0.5) > terrain.height_at(cell.as_vec2() + 0.5);
    let carries = |cell| terrain.is_bridge(cell) || terrain.is_kind(cell, "road") && is_flooded(cell);
    for cell in area.intersection(terrain.bounds()).cells().filter(|&cell| carries(cell)) {
        let middle = cell.as_vec2() + 0.5;
        let floor = terrain.height_for(0, middle);
        let surface = terrain.surface_at(middle);
        if floor > surface {
            let min = level(cell.as_vec2()).with_y(floor - DECK_THICKNESS);
            let max = level(cell.as_vec2() + 1.0).with_y(floor);
            masonry.bulk.block(min, max, Vec2::ZERO, TIMBER, weathered(PLANKS, draw(cell, 0)));
            masonry.boxes.push((min, max));
        }
        let drops = |&side: &IVec2| {
            let is_lower = terrain.height_for(0, middle + side.as_vec2()) < floor - RAILING_HEIGHT;
            !carries(cell + side) && (is_lower || terrain.is_kind(cell + side, "water"))
        };
        for side in SIDES.into_iter().filter(drops) {
            let edge = middle + side.as_vec2() * 0.5;
            let mut post = |half: Vec2, bottom: f32, top: f32, color| {
                masonry.bulk.cuboid(level(edge - half).with_y(bottom), level(edge + half).with_y(top), color);
            };
            let rail = side.as_vec2().perp().abs() * 0.5 + 0.07;
            post(rail, floor, floor + 0.25, TIMBER);
            post(rail, floor + 0.75 * RAILING_HEIGHT, floor + RAILING_HEIGHT, TIMBER);
            post(Vec2::splat(0.1), floor, floor + 1.15 * RAILING_HEIGHT, TIMBER);
            if floor > surface && cell.dot(side.perp().abs()) % PIER_CELLS == 0 {
                post(Vec2::splat(PIER_WIDTH / 2.0), surface, floor, STONE);
            }
        }
    }
}
