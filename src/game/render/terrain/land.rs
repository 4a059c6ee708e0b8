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
/// The lowest detail takes its colours from the vertices, so it splits a chunk whose quads span more pixels than this.
const QUAD_PIXELS: f32 = 17.0;
/// A chunk is split when it strays from the true ground by more pixels than this, before [`Quality::detail`].
const ERROR_PIXELS: f32 = 7.0;
/// That is measured at up to so many points along each quad.
const ERROR_SAMPLES: i32 = 4;
/// The land goes on for this many cells beyond the map, and so many times the map's size.
const BEYOND_CELLS: i32 = 400;
const BEYOND_SIZES: i32 = 2;
/// Within so many metres beyond the map, its colour fades to this.
const FADE_METRES: f32 = 30.0;
const MEADOW: Vec4 = Vec4::new(115.0, 145.0, 76.0, 0.0);
/// A skirt hangs this many quads' widths from a chunk's edge, and hides the cracks to coarser ones.
const SKIRT_QUADS: f32 = 1.5;
/// With this many chunks more than a frame uses, the others are dropped.
const MAX_SPARE: usize = 2000;

/// The cells that a quad spans, and the north-west cell.
type Key = (i32, IVec2);

struct Chunk {
    shape: Arc<Shape>,
    min: Vec3,
    max: Vec3,
    /// The most metres by which it strays from the true ground.
    error: f32,
    /// The frame that last used it.
    frame: u32,
}

#[derive(Default)]
pub(super) struct Chunks {
    known: FxHashMap<Key, Chunk>,
    frame: u32,
}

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
    Chunk {
        shape: Arc::new(Shape { vertices, indices, ..default() }),
        min,
        max,
        error: error_of(relief, (step, corner)),
        frame: 0,
    }
}

/// Large chunks are measured at every few cells only.
fn error_of(relief: &Relief, (step, corner): Key) -> f32 {
    let pitch = (step / ERROR_SAMPLES).max(1);
    let error_at = |at: IVec2| {
        let cell = corner + at * pitch;
        let quad = cell.div_euclid(IVec2::splat(step)) * step;
        let share = (cell - quad).as_vec2() / step as f32;
        let height = |towards: IVec2| relief.at(quad + towards * step).height;
        // A quad is split along the diagonal from its first corner.
        let side = height(if share.x > share.y { IVec2::X } else { IVec2::Y });
        let first = height(IVec2::ZERO);
        let meshed = first + (side - first) * share.max_element() + (height(IVec2::ONE) - side) * share.min_element();
        (meshed - relief.at(cell).height).abs()
    };
    let side = step * QUADS / pitch;
    CellRect::new(0, 0, side, side).cells().map(error_at).fold(0.0, f32::max)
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
        chunks.known.retain(|&key, _| !shown(area_of(key)).grown(key.0 + 2).overlaps(changed));
    }
    let Some((view, relief)) = sight.view().zip(relief.0.as_deref()) else { return };
    let area = view.cells().intersection(map.grown(BEYOND_CELLS + BEYOND_SIZES * map.size().max_element()));
    let side = COARSEST_STEP * QUADS;
    let mut open: Vec<Key> = area.blocks(side).cells().map(|at| (COARSEST_STEP, at * side)).collect();
    let Chunks { known, frame } = &mut *chunks;
    *frame = frame.wrapping_add(1);
    let mut used = 0;
    while let Some(key @ (step, corner)) = open.pop() {
        let chunk = known.entry(key).or_insert_with(|| mesh(relief, battlefield.terrain(), key));
        chunk.frame = *frame;
        used += 1;
        if !area_of(key).overlaps(area)
            || !view.sees_box(chunk.min - Vec3::Y * step as f32, chunk.max + Vec3::Y * step as f32)
        {
            continue;
        }
        let finest = if area_of(key).overlaps(map) { relief.step } else { OFF_MAP_STEP };
        if step > finest && is_too_coarse(&view, chunk, step, *quality) {
            open.extend(CellRect::new(0, 0, 2, 2).cells().map(|half| (step / 2, corner + half * step * QUADS / 2)));
        } else {
            canvas.draw_land(&chunk.shape);
        }
    }
    if known.len() > used + MAX_SPARE {
        known.retain(|_, chunk| chunk.frame == *frame);
    }
}

fn is_too_coarse(view: &View, chunk: &Chunk, step: i32, quality: Quality) -> bool {
    let nearest = view.eye().clamp(chunk.min, chunk.max);
    let scale = view.project(nearest).map_or(f32::MAX, |(_, scale)| scale);
    let blurs = quality == Quality::Low && scale * step as f32 > QUAD_PIXELS;
    blurs || chunk.error * scale * quality.detail() > ERROR_PIXELS
}
