//! Meshes ground that has a relief, as a quadtree of chunks that get simpler with distance.

use std::sync::Arc;

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use crate::game::draw::{Canvas, CurrentRelief, Quality, Relief, ReliefChanged, Shape, Vertex};
use crate::game::view::sight::{Sight, View, level};
use crate::map::{CellRect, Terrain};
use crate::sim::Battlefield;

/// The quads along each side of a chunk.
const QUADS: i32 = 16;
/// The cells that a quad spans in the coarsest chunk, and at least in one that is off the map.
const COARSEST_STEP: i32 = 32;
const OFF_MAP_STEP: i32 = 4;
/// A chunk is split when its quads span more pixels than this, before [`Quality::detail`].
const QUAD_PIXELS: f32 = 17.0;
/// The land goes on for this many cells beyond the map, and so many times the map's size.
const BEYOND_CELLS: i32 = 400;
const BEYOND_SIZES: i32 = 2;
/// Within so many metres beyond the map, its colour fades to this.
const FADE_METRES: f32 = 30.0;
const MEADOW: Vec4 = Vec4::new(115.0, 145.0, 76.0, 0.0);
/// A skirt hangs this many quads' widths from a chunk's edge, and hides the cracks to coarser ones.
const SKIRT_QUADS: f32 = 1.5;
/// With more chunks than this, all are meshed afresh as they come into view.
const MAX_KEPT: usize = 4000;

/// The cells that a quad spans, and the north-west cell.
type Key = (i32, IVec2);

struct Chunk {
    shape: Arc<Shape>,
    min: Vec3,
    max: Vec3,
}

#[derive(Default)]
pub(super) struct Chunks(FxHashMap<Key, Chunk>);

fn area_of((step, corner): Key) -> CellRect {
    CellRect { min: corner, max: corner + step * QUADS }
}

fn mesh(relief: &Relief, terrain: &Terrain, (step, corner): Key) -> Chunk {
    let vertex = |at: IVec2| {
        let cell = corner + at * step;
        // The mean of four points, so that a road narrower than a quad fades instead of breaking up.
        let around = CellRect::new(0, 0, 2, 2).cells().map(|offset| relief.at(cell + (offset * 2 - 1) * (step / 4)));
        let color: Vec4 = around.map(|sample| Vec4::from(sample.color.map(f32::from)) / 4.0).sum();
        // The map's edge runs on, and would streak the distance with its colours. Only water does.
        let is_wet = terrain.water_level() == Some(relief.at(cell).height);
        let beyond = terrain.bounds().nearest_point(cell.as_vec2()).distance(cell.as_vec2());
        let color = color.lerp(MEADOW, if is_wet { 0.0 } else { (beyond / FADE_METRES).min(1.0) });
        let position = level(cell.as_vec2()).with_y(relief.at(cell).height);
        Vertex::plain(position, color.to_array().map(|channel| channel as u8))
    };
    let mut vertices: Vec<Vertex> = CellRect::new(0, 0, QUADS + 1, QUADS + 1).cells().map(vertex).collect();
    let positions = || vertices.iter().map(|vertex| Vec3::from(vertex.position));
    let [min, max] = [positions().fold(Vec3::MAX, Vec3::min), positions().fold(Vec3::MIN, Vec3::max)];
    let index = |at: IVec2| (at.y * (QUADS + 1) + at.x) as u32;
    let corners = [IVec2::ZERO, IVec2::Y, IVec2::ONE, IVec2::X];
    let mut quads: Vec<[u32; 4]> =
        CellRect::new(0, 0, QUADS, QUADS).cells().map(|at| corners.map(|to| index(at + to))).collect();
    if max.y > min.y {
        for side in 0..4 {
            let along = corners[(side + 1) % 4] - corners[side];
            let top = |count: i32| index(corners[side] * QUADS + along * count);
            let first = vertices.len() as u32;
            for count in 0..=QUADS {
                vertices.push(vertices[top(count) as usize]);
                vertices[(first + count as u32) as usize].position[1] -= SKIRT_QUADS * step as f32;
            }
            quads.extend(
                (0..QUADS).map(|count| [first + count as u32, first + count as u32 + 1, top(count + 1), top(count)]),
            );
        }
    }
    let indices = quads.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect();
    Chunk { shape: Arc::new(Shape { vertices, indices, ..default() }), min, max }
}

pub(super) fn draw_land(
    (sight, quality, battlefield): (Sight, Res<Quality>, Res<Battlefield>),
    relief: Res<CurrentRelief>,
    mut changes: MessageReader<ReliefChanged>,
    mut canvas: ResMut<Canvas>,
    mut chunks: Local<Chunks>,
) {
    let map = battlefield.grid().bounds();
    for &ReliefChanged(changed) in changes.read() {
        // Chunks off the map carry its edge on.
        let shown = |area: CellRect| CellRect { min: area.min.min(map.max - 1), max: area.max.max(IVec2::ONE) };
        chunks.0.retain(|&key, _| !shown(area_of(key)).grown(key.0 + 2).overlaps(changed));
    }
    if chunks.0.len() > MAX_KEPT {
        chunks.0.clear();
    }
    let Some((view, relief)) = sight.view().zip(relief.0.as_deref()) else { return };
    let area = view.cells().intersection(map.grown(BEYOND_CELLS + BEYOND_SIZES * map.size().max_element()));
    let side = COARSEST_STEP * QUADS;
    let mut open: Vec<Key> = area.blocks(side).cells().map(|at| (COARSEST_STEP, at * side)).collect();
    while let Some(key @ (step, corner)) = open.pop() {
        let chunk = chunks.0.entry(key).or_insert_with(|| mesh(relief, battlefield.terrain(), key));
        if !area_of(key).overlaps(area)
            || !view.sees_box(chunk.min - Vec3::Y * step as f32, chunk.max + Vec3::Y * step as f32)
        {
            continue;
        }
        let finest = if area_of(key).overlaps(map) { relief.step } else { OFF_MAP_STEP };
        if step > finest && quad_pixels(&view, chunk, step) * quality.detail() > QUAD_PIXELS {
            open.extend(CellRect::new(0, 0, 2, 2).cells().map(|half| (step / 2, corner + half * step * QUADS / 2)));
        } else {
            canvas.draw_land(&chunk.shape);
        }
    }
}

fn quad_pixels(view: &View, chunk: &Chunk, step: i32) -> f32 {
    view.project(view.eye().clamp(chunk.min, chunk.max)).map_or(f32::MAX, |(_, scale)| scale * step as f32)
}
