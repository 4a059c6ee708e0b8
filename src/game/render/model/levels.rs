//! A model's levels of detail.

use bevy::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mesh::{Part, Pose, Skinned};
use super::rig::Rig;

pub(crate) const LEVELS: usize = 4;
/// Cells across the model when vertices are merged for each level. The first applies only to very dense meshes.
const MERGE_CELLS: [f32; LEVELS] = [100.0, 16.0, 8.0, 3.0];
/// A mesh that is still too dense is merged again, with this share of the cells.
const COARSER_SHARE: f32 = 0.8;
/// A simpler level with fewer triangles than this is not used.
const LEAST_TRIANGLES: usize = 3;

pub(super) fn vertex_count(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.vertices.len()).sum()
}

/// The model's own levels where it has them, and else each made from the one before. `size` is its longest side.
/// `None` if it has so many parts that merging cannot bring it down to `max_vertices`.
pub(super) fn levels_of_detail(rig: &Rig, pose: &Pose, size: f32, max_vertices: usize) -> Option<[Vec<Part>; LEVELS]> {
    let merged =
        |parts: &[Part], cells: f32| parts.iter().map(|part| merge_vertices(part, pose, size / cells)).collect();
    let has_a_shape =
        |parts: &Vec<Part>| parts.iter().map(|part| part.indices.len() / 3).sum::<usize>() >= LEAST_TRIANGLES;
    let mut parts = rig.levels.values().next()?.clone();
    let levels = std::array::from_fn(|level| {
        if level > 0 {
            let simpler = rig.levels.get(&level).cloned().unwrap_or_else(|| merged(&parts, MERGE_CELLS[level]));
            parts = if has_a_shape(&simpler) { simpler } else { std::mem::take(&mut parts) };
        }
        let mut cells = MERGE_CELLS[0];
        while vertex_count(&parts) > max_vertices && cells > 1.0 {
            parts = merged(&parts, cells);
            cells *= COARSER_SHARE;
        }
        parts.clone()
    });
    levels.iter().all(|parts| vertex_count(parts) <= max_vertices).then_some(levels)
}

/// Simplifies a part by letting one vertex stand for each cell of a lattice.
fn merge_vertices(part: &Part, pose: &Pose, cell: f32) -> Part {
    let mut merged = Part { texture: part.texture.clone(), ..default() };
    let mut of_cell = FxHashMap::default();
    let mut stand_in = |vertex: &Skinned| {
        *of_cell.entry((vertex.posed(pose) / cell).floor().as_ivec3()).or_insert_with(|| {
            merged.vertices.push(vertex.clone());
            merged.vertices.len() as u32 - 1
        })
    };
    let (renumbered, mut seen): (Vec<u32>, _) =
        (part.vertices.iter().map(&mut stand_in).collect(), FxHashSet::default());
    let triangles =
        part.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| renumbered[index as usize]));
    merged.indices =
        triangles.filter(|&[a, b, c]| a != b && b != c && a != c && seen.insert([a, b, c])).flatten().collect();
    merged
}
