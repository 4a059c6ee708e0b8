//! Reads architecture into solid cells: thin runs are walls, thick ones bastions, and lone rectangles houses.

use bevy::prelude::*;

use crate::engine::Walls;
use crate::game::draw::Shape;
use crate::map::{CellRect, Grid, SIDES, Terrain};
use crate::math::chance;

const HOUSE_SIDES: std::ops::RangeInclusive<i32> = 3..=16;
/// How far away a cell can change how another is drawn.
pub(super) const CONTEXT: i32 = *HOUSE_SIDES.end() + 1;
pub(super) const WALL_HEIGHT: f32 = 2.1;
const BASTION_HEIGHT: f32 = 3.4;
const BASTION_CELLS: i32 = 4;
const CRATE_HEIGHT: f32 = 1.0;
pub(super) const STONE: [u8; 3] = [186, 178, 164];
pub(super) const PAVING: [u8; 3] = [150, 143, 134];
pub(super) const TIMBER: [u8; 3] = [92, 64, 44];
const PLASTERS: [[u8; 3]; 3] = [[238, 226, 200], [228, 204, 168], [222, 218, 208]];
const ROOFS: [[u8; 3]; 3] = [[182, 84, 58], [160, 74, 56], [98, 106, 126]];
/// On hills, walls are built in pieces of this many cells, so that they follow the ground.
const PIECE_CELLS: i32 = 2;
/// Paving that drops by more than this many metres in a cell is the face of a rampart.
const RAMPART_DROP: f32 = 2.0;

#[derive(Default)]
pub(super) struct Masonry {
    pub bulk: Shape,
    pub trim: Shape,
    /// Corners of boxes for the collider.
    pub boxes: Vec<(Vec3, Vec3)>,
}

fn corners(rect: CellRect, bottom: f32, top: f32) -> (Vec3, Vec3) {
    (Vec3::new(rect.min.x as f32, bottom, rect.min.y as f32), Vec3::new(rect.max.x as f32, top, rect.max.y as f32))
}

pub(super) fn draw(cell: IVec2, purpose: u64) -> f32 {
    chance(&[cell.x as u64, cell.y as u64, purpose])
}

pub(super) fn weathered(color: [u8; 3], draw: f32) -> [u8; 3] {
    color.map(|channel| (f32::from(channel) * (0.86 + 0.2 * draw)) as u8)
}

fn is_built(walls: &Walls, cell: IVec2) -> bool {
    walls.grid().bounds().contains(cell) && walls.is_wall(cell) && !walls.is_temporary(cell)
}

pub(super) fn build(walls: &Walls, terrain: &Terrain, area: CellRect) -> Masonry {
    let grid = walls.grid();
    let mut masonry = Masonry::default();
    let area = area.intersection(grid.bounds());
    let on_ground = |point: Vec3| terrain.surface_at(point.xz());
    if !terrain.is_level() {
        masonry.ramparts(grid, terrain, area);
    }
    if area.cells().all(|cell| !grid.is_solid(cell)) {
        return masonry;
    }
    let mut houses = grid.wall_rects(area.grown(CONTEXT));
    houses.retain(|rect| {
        let stands_alone = || rect.grown(1).cells().all(|cell| is_built(walls, cell) == rect.contains(cell));
        rect.overlaps(area.grown(1))
            && rect.size().to_array().iter().all(|side| HOUSE_SIDES.contains(side))
            && stands_alone()
    });
    for &house in houses.iter().filter(|house| area.contains(house.min)) {
        // A house stays level, on walls that reach down to the ground.
        let floor = house.cells().map(|cell| terrain.surface_at(cell.as_vec2() + 0.5)).fold(f32::MIN, f32::max);
        masonry.raised(|point| if point.y == 0.0 { on_ground(point) } else { floor }, |masonry| masonry.house(house));
    }
    masonry.raised(on_ground, |masonry| masonry.walls(walls, &houses, area, !terrain.is_plain()));
    masonry
}

impl Masonry {
    /// Builds something at height 0, and then raises each of its points.
    fn raised(&mut self, height: impl Fn(Vec3) -> f32, build: impl FnOnce(&mut Self)) {
        let before = [self.bulk.vertices.len(), self.trim.vertices.len(), self.boxes.len()];
        build(self);
        for vertex in self.bulk.vertices[before[0]..].iter_mut().chain(&mut self.trim.vertices[before[1]..]) {
            vertex.position[1] += height(vertex.position.into());
        }
        for corner in self.boxes[before[2]..].iter_mut().flat_map(|(min, max)| [min, max]) {
            corner.y += height(*corner);
        }
    }

    /// Faces the edges of high paved ground with upright stone, and battlements.
    fn ramparts(&mut self, grid: &Grid, terrain: &Terrain, area: CellRect) {
        let span = |cell: IVec2| {
            let heights = CellRect::of_cell(cell).corners().map(|corner| terrain.surface_at(corner.as_vec2()));
            heights.fold([f32::MAX, f32::MIN], |[foot, top], height| [foot.min(height), top.max(height)])
        };
        let is_face = |cell: IVec2| {
            let is_by_paving = || CellRect::of_cell(cell).grown(1).cells().any(|near| terrain.is_kind(near, "paving"));
            let [foot, top] = span(cell);
            top - foot > RAMPART_DROP && is_by_paving()
        };
        for cell in area.cells().filter(|&cell| is_face(cell)) {
            let [foot, top] = span(cell);
            let is_open = |side: &IVec2| !is_face(cell + *side) && span(cell + *side)[1] < top - RAMPART_DROP;
            self.raised(
                |_| foot,
                |masonry| {
                    let (min, max) = corners(CellRect::of_cell(cell), 0.0, top - foot + 0.02);
                    masonry.bulk.block(min, max, Vec2::ZERO, STONE, PAVING);
                    masonry.boxes.push((min, max));
                    if !grid.is_solid(cell) {
                        SIDES.into_iter().filter(is_open).for_each(|side| masonry.dress_face(cell, side, top - foot));
                    }
                },
            );
        }
    }

    fn walls(&mut self, walls: &Walls, houses: &[CellRect], area: CellRect, in_pieces: bool) {
        let built = |cell| is_built(walls, cell);
        let walled = |cell| built(cell) && !houses.iter().any(|house| house.contains(cell));
        let thick = |cell: IVec2| {
            let squares = CellRect { min: cell - (BASTION_CELLS - 1), max: cell + 1 }.cells();
            squares.into_iter().any(|corner| CellRect { min: corner, max: corner + BASTION_CELLS }.cells().all(built))
        };
        let around = area.grown(1);
        let heights: Vec<f32> = around
            .cells()
            .map(|cell| {
                if !walled(cell) {
                    0.0
                } else if thick(cell) {
                    BASTION_HEIGHT
                } else {
                    WALL_HEIGHT
                }
            })
            .collect();
        let height =
            |cell: IVec2| heights[((cell.y - around.min.y) * around.size().x + cell.x - around.min.x) as usize];
        for level in [WALL_HEIGHT, BASTION_HEIGHT] {
            let Ok(plan) =
                Grid::from_fn(area.size().x as u32, area.size().y as u32, |cell| height(area.min + cell) == level)
            else {
                continue;
            };
            let side = if in_pieces { PIECE_CELLS } else { area.size().max_element() };
            let pieces = |rect: CellRect| {
                rect.blocks(side)
                    .cells()
                    .map(move |at| rect.intersection(CellRect { min: at * side, max: (at + 1) * side }))
            };
            for rect in plan.wall_rects(plan.bounds()).into_iter().flat_map(pieces) {
                let (min, max) = corners(CellRect { min: rect.min + area.min, max: rect.max + area.min }, 0.0, level);
                self.bulk.block(min, max, Vec2::ZERO, STONE, PAVING);
                self.boxes.push((min, max));
            }
        }
        for cell in area.cells().filter(|&cell| walls.is_wall(cell)) {
            if walls.is_temporary(cell) {
                let (min, max) = corners(CellRect::of_cell(cell), 0.0, CRATE_HEIGHT * (0.8 + draw(cell, 0)));
                self.bulk.cuboid(
                    min + Vec3::new(0.04, 0.0, 0.04),
                    max - 0.04,
                    weathered([190, 140, 80], draw(cell, 1)),
                );
                self.boxes.push((min, max));
            }
            SIDES
                .into_iter()
                .filter(|&side| height(cell + side) < height(cell))
                .for_each(|side| self.dress_face(cell, side, height(cell)));
        }
    }

    /// Adds a rectangle that faces `outwards`, given its bottom middle.
    fn patch(&mut self, foot: Vec3, outwards: Vec2, size: Vec2, color: [u8; 3]) {
        let right = Vec3::new(outwards.y, 0.0, -outwards.x) * size.x / 2.0;
        let up = Vec3::Y * size.y;
        let foot = foot + Vec3::new(outwards.x, 0.0, outwards.y) * 0.02;
        self.trim.face(&[foot - right, foot + right, foot + right + up, foot - right + up], color);
    }

    /// A merlon on every other cell, and a few stones that stand out.
    fn dress_face(&mut self, cell: IVec2, side: IVec2, height: f32) {
        let outwards = side.as_vec2();
        let along = side.as_vec2().perp();
        let edge = cell.as_vec2() + 0.5 + outwards * 0.5;
        if (cell.x + cell.y) % 2 == 0 {
            let a = edge + along * 0.5;
            let b = edge - along * 0.5 - outwards * 0.35;
            self.trim.cuboid(
                a.min(b).extend(height).xzy(),
                a.max(b).extend(height + 0.45).xzy(),
                weathered(STONE, 0.5 + draw(cell, 2) / 2.0),
            );
        }
        for course in (0..(height / 0.42) as u64).filter(|&course| draw(cell + side * 999, course) < 0.3) {
            let foot =
                (edge + along * if course % 2 == 0 { 0.12 } else { -0.12 }).extend(0.04 + course as f32 * 0.42).xzy();
            self.patch(foot, outwards, Vec2::new(0.72, 0.34), weathered(STONE, draw(cell, course + 9) * 0.7 - 0.1));
        }
    }

    fn house(&mut self, rect: CellRect) {
        let size = rect.size().as_vec2();
        let pick = |purpose| (draw(rect.min, purpose) * 3.0) as usize;
        let eaves = (0.5 * size.min_element()).clamp(1.8, 3.6);
        let (min, max) = corners(rect, 0.0, eaves);
        let overhang = Vec3::new(0.3, 0.0, 0.3);
        let rise = 0.34 * size.min_element();
        let slope = size.min_element() / 2.0 + overhang.x;
        let inset = if size.x >= size.y { Vec2::new(0.6 * slope, slope) } else { Vec2::new(slope, 0.6 * slope) };
        self.bulk.cuboid(min, max, PLASTERS[pick(0)]);
        self.bulk.block(min.with_y(eaves) - overhang, max + overhang + Vec3::Y * rise, inset, ROOFS[pick(1)], ROOFS[0]);
        self.boxes.push((min, max));
        let chimney = min.lerp(max, 0.35).with_y(eaves);
        self.trim.block(chimney - overhang, chimney + overhang + Vec3::Y * (rise + 0.3), Vec2::ZERO, STONE, TIMBER);
        for outwards in SIDES.map(|side| side.as_vec2()) {
            let length = size.dot(outwards.perp().abs());
            let middle = min.midpoint(max).xz() + outwards * size / 2.0;
            let (at, bays) =
                (|offset: f32, y: f32| (middle + outwards.perp() * offset).extend(y).xzy(), (length / 2.2).round());
            self.patch(at(0.0, 0.0), outwards, Vec2::new(length, 0.4), PAVING);
            for bay in 0..=bays as u32 {
                let post = (bay as f32 / bays - 0.5) * (length - 0.2);
                self.patch(at(post, 0.4), outwards, Vec2::new(0.18, eaves - 0.4), TIMBER);
                if bay > 0 {
                    let is_door = bay == 1 && outwards.y > 0.0;
                    let (sill, opening) = if is_door {
                        (0.4, Vec2::new(0.9, 0.45 * eaves))
                    } else {
                        (0.42 * eaves, Vec2::new(0.6, 0.24 * eaves))
                    };
                    self.patch(
                        at(post - length / bays / 2.0, sill),
                        outwards,
                        opening,
                        if is_door { TIMBER } else { [70, 84, 104] },
                    );
                }
            }
        }
    }
}
