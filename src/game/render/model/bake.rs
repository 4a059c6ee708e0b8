//! Bakes a rig's clips into vertex positions that the GPU only has to look up.

use std::path::Path;
use std::sync::Arc;

use bevy::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::animation::Clip;
use super::clips::{self, CLIPS, ClipNames, DEATH, IDLE, WALK};
use super::document::Document;
use super::mesh::{Part, Pose, Skinned};
use super::rig::Rig;
use crate::files::{Context, Result, ensure, read_bytes};
use crate::game::draw::Shape;

/// Steps in each clip. One more frame closes the loop, and `ROWS` in the shader is `CLIPS` times that.
pub(crate) const STEPS: usize = 24;
pub(crate) const LEVELS: usize = 4;
/// Cells across the model when vertices are merged for each level. The first applies only to very dense meshes.
const MERGE_CELLS: [f32; LEVELS] = [100.0, 16.0, 8.0, 3.0];
const MAX_VERTICES: usize = 40_000;
/// A user's model is scaled to fit this box, in radii of its unit.
const FIT: Vec3 = Vec3::new(3.0, 4.5, 3.5);
/// About so many vertices are looked at to measure a model.
const SAMPLE_VERTICES: usize = 4000;
/// Room for the vertices that were not looked at.
const REACH_MARGIN: f32 = 1.2;
/// A simpler level with fewer triangles than this is not used.
const LEAST_TRIANGLES: usize = 3;
/// For each clip, its stride in heights of the model, if its feet do not tell.
const USUAL_STRIDES: [f32; CLIPS] = [0.0, 0.8, 1.4, 0.0, 0.0];

/// Some of a model's vertices, in each frame of a clip.
type Film = Vec<Vec<Vec3>>;

/// One baked clip. Lengths are in radii of the unit.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cycle {
    pub seconds: f32,
    /// How far the ground passes under it in one loop.
    pub stride: f32,
}

/// A model that is ready to draw by the thousand. It faces +z.
#[derive(Debug, Clone)]
pub struct UnitModel {
    pub(crate) levels: [Vec<Arc<Shape>>; LEVELS],
    pub(crate) cycles: [Cycle; CLIPS],
    /// Radii of the unit to one unit of the baked frames.
    pub(crate) scale: f32,
    /// Whether any of it takes the team's colour.
    pub(crate) wears_team_color: bool,
}

impl UnitModel {
    /// Loads a glTF or GLB file and scales it to a unit's size. Clips are found by their usual names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with_clips(path, None, None, None)
    }

    /// Like [`UnitModel::load`], with some of the clips named outright.
    pub fn load_with_clips(
        path: impl AsRef<Path>,
        idle: Option<&str>,
        walk: Option<&str>,
        run: Option<&str>,
    ) -> Result<Self> {
        let path = path.as_ref();
        let names = [idle, walk, run].map(|name| name.map(String::from));
        Self::bake(&read_bytes(path, 1024)?, path.parent().unwrap_or(path), &names, None).in_file(path)
    }

    /// `radius` is that of the unit that the model was made for, in its own metres.
    pub(crate) fn bake(bytes: &[u8], folder: &Path, names: &ClipNames, radius: Option<f32>) -> Result<Self> {
        let rig = Rig::read(&Document::parse(bytes, folder)?)?;
        let full = rig.levels.values().next().map_or(&[][..], Vec::as_slice);
        let step = vertex_count(full) / SAMPLE_VERTICES + 1;
        let sample = |pose: &Pose| {
            full.iter().flat_map(|part| &part.vertices).step_by(step).map(|vertex| vertex.posed(pose)).collect()
        };
        let film_of = |poses: &Vec<Pose>| poses.iter().map(sample).collect::<Film>();
        let poses_of =
            |clip: &Clip| (0..=STEPS).map(|frame| rig.pose(Some(clip), frame as f32 / STEPS as f32)).collect();
        let clips = clips::choose(&rig.clips, names, |clip| liveliness(&film_of(&poses_of(clip))) / clip.seconds)?;
        let mut poses: [Vec<Pose>; CLIPS] = clips.map(|clip| clip.map_or_else(Vec::new, poses_of));
        for (_, poses) in poses.iter_mut().enumerate().filter(|(clip, poses)| *clip != DEATH && !poses.is_empty()) {
            let film = film_of(poses);
            stay_in_place(poses, &film);
        }
        // The rest pose often has its arms spread, so a model with a walk stands as it does between two steps.
        let still = poses[WALK].get(most_typical_frame(&film_of(&poses[WALK]))).cloned().unwrap_or(rig.pose(None, 0.0));
        poses.iter_mut().for_each(|poses| poses.resize(STEPS + 1, still.clone()));

        let standing: Vec<Vec3> = sample(&poses[IDLE][0]);
        let min = standing.iter().copied().fold(Vec3::MAX, Vec3::min);
        let max = standing.iter().copied().fold(Vec3::MIN, Vec3::max);
        let size = max - min;
        ensure!(size.is_finite() && size.max_element() > 0.0, "its mesh has no size");
        if radius.is_none() {
            poses.iter_mut().flatten().for_each(|pose| shift(pose, -min.midpoint(max).with_y(min.y)));
        }
        let radius = radius.unwrap_or((size / FIT).max_element());
        let films = poses.each_ref().map(film_of);
        let reach =
            REACH_MARGIN * films.iter().flatten().flatten().map(|point| point.abs().max_element()).fold(0.0, f32::max);
        ensure!(reach.is_finite(), "a clip moves its mesh infinitely far");

        let levels = levels_of_detail(&rig, full, &poses[IDLE][0], size.max_element());
        let levels = levels.map(|parts| parts.iter().map(|part| Arc::new(bake_part(part, &poses, reach))).collect());
        let cycles = std::array::from_fn(|clip| {
            let stride = measure_stride(&films[clip], size.y).unwrap_or(size.y * USUAL_STRIDES[clip]);
            Cycle { seconds: clips[clip].map_or(1.0, |clip| clip.seconds), stride: stride / radius }
        });
        let wears_team_color = full.iter().flat_map(|part| &part.vertices).any(|skinned| skinned.vertex.color[3] > 0);
        Ok(Self { levels, cycles, scale: reach / radius, wears_team_color })
    }
}

fn vertex_count(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.vertices.len()).sum()
}

fn shift(pose: &mut Pose, by: Vec3) {
    pose.bones.iter_mut().for_each(|bone| *bone = Mat4::from_translation(by) * *bone);
}

/// The simulation moves the unit, so a clip that travels must not.
fn stay_in_place(poses: &mut [Pose], film: &Film) {
    let centre = |points: &[Vec3]| points.iter().sum::<Vec3>() / points.len() as f32;
    let travel = (centre(&film[STEPS]) - centre(&film[0])).with_y(0.0);
    poses.iter_mut().enumerate().for_each(|(frame, pose)| shift(pose, -travel * frame as f32 / STEPS as f32));
}

/// The frame that is least far from all the others.
fn most_typical_frame(film: &Film) -> usize {
    let distance = |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).map(|(a, b)| a.distance_squared(*b)).sum::<f32>();
    let spreads = film.iter().map(|frame| film.iter().map(|other| distance(frame, other)).sum::<f32>());
    spreads.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(frame, _)| frame)
}

/// The model's own levels where it has them, and else each made from the one before.
fn levels_of_detail(rig: &Rig, full: &[Part], pose: &Pose, size: f32) -> [Vec<Part>; LEVELS] {
    let mut parts = full.to_vec();
    std::array::from_fn(|level| {
        let own = rig.levels.get(&level).filter(|_| level > 0).cloned();
        let is_too_dense = level > 0 || vertex_count(&parts) > MAX_VERTICES;
        let merged = || parts.iter().map(|part| merge_vertices(part, pose, size / MERGE_CELLS[level])).collect();
        let has_a_shape =
            |parts: &Vec<Part>| parts.iter().map(|part| part.indices.len() / 3).sum::<usize>() >= LEAST_TRIANGLES;
        if let Some(simpler) = own.or_else(|| is_too_dense.then(merged)).filter(has_a_shape) {
            parts = simpler;
        }
        parts.clone()
    })
}

/// How far a vertex travels in a clip, on average.
fn liveliness(film: &[Vec<Vec3>]) -> f32 {
    film.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| a.distance(*b))).sum::<f32>()
        / film[0].len() as f32
}

/// How far the ground passes in one loop: the typical backward step of the vertices that are on it.
fn measure_stride(film: &[Vec<Vec3>], height: f32) -> Option<f32> {
    let ground = film.iter().flatten().map(|point| point.y).fold(f32::MAX, f32::min) + 0.02 * height;
    let planted = film.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1])).filter(|(a, b)| a.y.max(b.y) < ground);
    let mut steps: Vec<f32> = planted.map(|(a, b)| a.z - b.z).filter(|&step| step > 0.0).collect();
    steps.sort_by(f32::total_cmp);
    steps.get(steps.len() / 2).map(|step| step * STEPS as f32).filter(|&stride| stride > 0.25 * height)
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

fn bake_part(part: &Part, poses: &[Vec<Pose>; CLIPS], reach: f32) -> Shape {
    let packed =
        |point: Vec3| (point / reach * f32::from(i16::MAX)).extend(0.0).to_array().map(|coordinate| coordinate as i16);
    Shape {
        vertices: part.vertices.iter().map(|skinned| skinned.vertex).collect(),
        indices: part.indices.clone(),
        frames: part
            .vertices
            .iter()
            .flat_map(|vertex| poses.iter().flatten().map(|pose| packed(vertex.posed(pose))))
            .collect(),
        texture: part.texture.clone(),
    }
}
