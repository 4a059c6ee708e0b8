//! Bridges: a railing along a road over water, and for a `bridge` a deck on braced piers too.

use bevy::prelude::*;

use super::masonry::{Masonry, PAVING, STONE, TIMBER, draw, weathered};
use crate::game::view::sight::level;
use crate::map::{CellRect, SIDES, Terrain};

const PLANKS: [u8; 3] = [168, 126, 82];
/// In metres.
const RAILING_HEIGHT: f32 = 0.9;
const DECK_THICKNESS: f32 = 0.35;
const PIER_WIDTH: f32 = 0.7;
const BRACE_THICKNESS: f32 = 0.25;
/// The planks of a deck cover this share of it, and the rest is gaps.
const PLANKS_PER_CELL: u64 = 2;
const PLANK_SHARE: f32 = 0.9;
/// A bridge runs the way in which it is longer, as far as so many cells show.
const SPAN_CELLS: i32 = 16;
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
            masonry.bulk.block(min, max, Vec2::ZERO, TIMBER, weathered(PLANKS, -0.5));
            masonry.boxes.push((min, max));
        }
        let span = |way: IVec2| (-SPAN_CELLS..=SPAN_CELLS).filter(|&step| carries(cell + way * step)).count();
        planks(masonry, cell, floor, if span(IVec2::X) > span(IVec2::Y) { IVec2::X } else { IVec2::Y });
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
                pier(masonry, edge, side.as_vec2(), [surface, floor]);
            }
        }
    }
}

/// A stone pier with a pointed foot, and the timbers that reach from it along the deck.
fn pier(masonry: &mut Masonry, at: Vec2, outwards: Vec2, [surface, floor]: [f32; 2]) {
    let point = |offset: Vec2, height: f32| level(at + offset).with_y(height);
    let half = Vec2::splat(PIER_WIDTH / 2.0);
    let cap = floor + 1.3 * RAILING_HEIGHT;
    masonry.bulk.block(
        point(-1.8 * half, surface),
        point(1.8 * half, surface.midpoint(floor)),
        0.8 * half,
        STONE,
        STONE,
    );
    masonry.bulk.cuboid(point(-half, surface), point(half, cap), STONE);
    masonry.trim.block(point(-1.2 * half, cap), point(1.2 * half, cap + PIER_WIDTH / 2.0), 1.2 * half, PAVING, PAVING);
    for way in [outwards.perp(), -outwards.perp()] {
        let crown = point(way * PIER_CELLS as f32 / 2.0, floor - DECK_THICKNESS);
        let haunch = point(way * PIER_CELLS as f32 / 5.0, surface.lerp(crown.y, 0.7));
        masonry.bulk.beam(point(Vec2::ZERO, surface), haunch, BRACE_THICKNESS, TIMBER);
        masonry.bulk.beam(haunch, crown, BRACE_THICKNESS, TIMBER);
    }
}

/// The planks of a cell lie across the way that the bridge runs.
fn planks(masonry: &mut Masonry, cell: IVec2, floor: f32, along: IVec2) {
    let line = cell * along;
    for plank in 0..PLANKS_PER_CELL {
        let start = cell.as_vec2() + along.as_vec2() * plank as f32 / PLANKS_PER_CELL as f32;
        let size = (1 - along).as_vec2() + along.as_vec2() * PLANK_SHARE / PLANKS_PER_CELL as f32;
        let corners =
            [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(|to| level(start + size * to).with_y(floor + 0.015));
        masonry.trim.face(&corners, weathered(PLANKS, 1.6 * draw(line, plank) - 0.3));
    }
}
