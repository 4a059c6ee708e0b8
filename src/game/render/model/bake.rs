//! Bakes a rig's clips into vertex positions that the GPU only has to look up.

use std::path::Path;
use std::sync::Arc;

use bevy::prelude::*;
use rayon::prelude::*;

use super::animation::Clip;
use super::clips::{self, CLIPS, DEATH, IDLE, UnitModelSettings, WALK};
use super::document::Document;
use super::levels::{LEVELS, levels_of_detail, vertex_count};
use super::mesh::{Part, Pose, Skinned};
use super::rig::Rig;
use crate::files::{Context, Error, Result, ensure, read_bytes};
use crate::game::draw::{Shape, Vertex};

/// Steps in each clip. One more frame closes the loop.
pub(crate) const STEPS: usize = 24;
/// A denser mesh is simplified.
const MAX_VERTICES: usize = 40_000;
/// A level's vertices times its frames. That is 96 MiB, and a texture that any adapter can hold.
const MAX_TEXELS: usize = 12 << 20;
/// A user's model is scaled to fit this box, in radii of its unit.
const FIT: Vec3 = Vec3::new(3.0, 4.5, 3.5);
/// About so many vertices are looked at to measure a model.
const SAMPLE_VERTICES: usize = 4000;
/// Room for the vertices that were not looked at.
const REACH_MARGIN: f32 = 1.2;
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
///
/// Load one with the `AssetServer`, from a glTF or GLB file, and give it to units in a [`UnitFigure`](crate::game::UnitFigure).
#[derive(Asset, TypePath, Debug, Clone)]
pub struct UnitModel {
    pub(crate) levels: [Vec<Arc<Shape>>; LEVELS],
    /// The clips that have a use, and then others.
    pub(crate) cycles: Vec<Cycle>,
    /// The name of each clip that a game can ask for, with its place among those.
    names: Vec<(String, usize)>,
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
        let [idle, walk, run] = [idle, walk, run].map(|name| name.map(String::from));
        let settings = UnitModelSettings { idle, walk, run, clips: None };
        Self::bake(&read_bytes(path, 1024)?, path.parent().unwrap_or(path), &settings, None).in_file(path)
    }

    /// The names of the clips that a [`UnitClip`](crate::game::UnitClip) can play on it.
    pub fn clips(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(name, _)| name.as_str())
    }

    pub(crate) fn clip_named(&self, name: &str) -> Option<usize> {
        self.names.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|&(_, place)| place)
    }

    /// `radius` is that of the unit that the model was made for, in its own metres.
    pub(crate) fn bake(bytes: &[u8], folder: &Path, settings: &UnitModelSettings, radius: Option<f32>) -> Result<Self> {
        let rig = Rig::read(&Document::parse(bytes, folder)?)?;
        let full = rig.levels.values().next().map_or(&[][..], Vec::as_slice);
        let step = vertex_count(full) / SAMPLE_VERTICES + 1;
        let sample = |pose: &Pose| {
            full.iter().flat_map(|part| &part.vertices).step_by(step).map(|vertex| vertex.posed(pose)).collect()
        };
        let film_of = |poses: &Vec<Pose>| poses.iter().map(sample).collect::<Film>();
        let poses_of =
            |clip: &Clip| (0..=STEPS).map(|frame| rig.pose(Some(clip), frame as f32 / STEPS as f32)).collect();
        let used = clips::choose(&rig.clips, settings, |clip| liveliness(&film_of(&poses_of(clip))) / clip.seconds)?;
        let clips = with_others(used, &rig.clips, settings, vertex_count(full))?;
        let mut poses: Vec<Vec<Pose>> = clips.iter().map(|clip| clip.map_or_else(Vec::new, poses_of)).collect();
        for poses in poses[..DEATH].iter_mut().filter(|poses| !poses.is_empty()) {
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
        let films: Vec<Film> = poses.iter().map(film_of).collect();
        let reach =
            REACH_MARGIN * films.iter().flatten().flatten().map(|point| point.abs().max_element()).fold(0.0, f32::max);
        ensure!(reach.is_finite(), "a clip moves its mesh infinitely far");

        let max_vertices = MAX_VERTICES.min(MAX_TEXELS / (clips.len() * (STEPS + 1)));
        let levels = levels_of_detail(&rig, &poses[IDLE][0], size.max_element(), max_vertices);
        let levels = levels.ok_or_else(|| Error::new(format!("it cannot be simplified to {max_vertices} vertices")))?;
        let levels = levels.map(|parts| parts.iter().map(|part| Arc::new(bake_part(part, &poses, reach))).collect());
        let cycle = |clip: usize| {
            let usual = size.y * USUAL_STRIDES.get(clip).unwrap_or(&0.0);
            let stride = measure_stride(&films[clip], size.y).unwrap_or(usual);
            Cycle { seconds: clips[clip].map_or(1.0, |clip| clip.seconds), stride: stride / radius }
        };
        let names = clips.iter().enumerate().filter_map(|(place, clip)| Some(((*clip)?.name.clone(), place)));
        let mut names: Vec<_> = names.collect();
        names.sort();
        names.dedup_by(|a, b| a.0 == b.0);
        let wears_team_color = full.iter().flat_map(|part| &part.vertices).any(|skinned| skinned.vertex.color[3] > 0);
        Ok(Self {
            levels,
            cycles: (0..clips.len()).map(cycle).collect(),
            names,
            scale: reach / radius,
            wears_team_color,
        })
    }
}

/// The clips that have a use, and then those that are asked for, or as many as fit without simplifying the mesh.
fn with_others<'a>(
    used: [Option<&'a Clip>; CLIPS],
    all: &'a [Clip],
    settings: &UnitModelSettings,
    vertices: usize,
) -> Result<Vec<Option<&'a Clip>>> {
    let (wanted, room): (Vec<&Clip>, usize) = match &settings.clips {
        Some(names) => (names.iter().map(|name| clips::named(all, name)).collect::<Result<_>>()?, usize::MAX),
        None => (all.iter().collect(), MAX_TEXELS / (vertices.clamp(1, MAX_VERTICES) * (STEPS + 1))),
    };
    let others = wanted.into_iter().filter(|&clip| !used.iter().flatten().any(|&own| std::ptr::eq(own, clip)));
    Ok(used.into_iter().chain(others.map(Some)).take(room.max(CLIPS)).collect())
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

fn bake_part(part: &Part, poses: &[Vec<Pose>], reach: f32) -> Shape {
    let frames_of = |skinned: &Skinned| {
        let frame = |pose: &Pose| {
            let point = (skinned.posed(pose) / reach * f32::from(i16::MAX)).as_i16vec3();
            point.extend(packed(skinned.posed_normal(pose))).to_array()
        };
        poses.iter().flatten().map(frame).collect::<Vec<_>>()
    };
    let frames_each = (poses.len() * (STEPS + 1)) as u32;
    let vertex = |(skinned, index): (&Skinned, u32)| Vertex { first_frame: index * frames_each, ..skinned.vertex };
    Shape {
        vertices: part.vertices.iter().zip(0..).map(vertex).collect(),
        indices: part.indices.clone(),
        frames: part.vertices.par_iter().flat_map_iter(frames_of).collect(),
        texture: part.texture.clone(),
    }
}

/// The octahedral mapping, in two bytes.
fn packed(normal: Vec3) -> i16 {
    let on_faces = normal / normal.abs().element_sum();
    let folded = if normal.z < 0.0 { (1.0 - on_faces.yx().abs()) * on_faces.xy().signum() } else { on_faces.xy() };
    i16::from_le_bytes((folded * 127.5 + 128.0).to_array().map(|share| share as u8))
}
