//! Bakes a rig's idle, walk and run into vertex positions that the GPU only has to look up.

use std::path::Path;
use std::sync::Arc;

use bevy::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::Document;
use super::rig::{Clip, Part, Rig};
use crate::files::{Context, Error, Result, ensure, read_bytes};
use crate::game::draw::Shape;

/// Steps in each clip. One more frame closes the loop, and `ROWS` in the shader is three times that.
pub(super) const STEPS: usize = 24;
pub(super) const LEVELS: usize = 4;
/// Cells across the model when vertices are merged for each level. The first applies only to very dense meshes.
const MERGE_CELLS: [f32; LEVELS] = [100.0, 16.0, 8.0, 3.0];
const MAX_VERTICES: usize = 40_000;
/// A user's model is scaled to fit this box, in radii of its unit.
const FIT: Vec3 = Vec3::new(3.0, 4.5, 3.5);
const USUAL_NAMES: [&[&str]; 3] =
    [&["idle", "stand", "breath"], &["walk", "march"], &["run", "sprint", "jog", "gallop", "trot"]];

/// The names of a model's idle, walk and run clips, where the usual names do not find them.
pub(crate) type ClipNames = [Option<String>; 3];

/// One baked clip. Lengths are in radii of the unit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cycle {
    pub seconds: f32,
    /// How far the ground passes under it in one loop.
    pub stride: f32,
}

/// A model that is ready to draw by the thousand. It faces +z.
#[derive(Debug, Clone)]
pub struct UnitModel {
    pub(super) levels: [Vec<Arc<Shape>>; LEVELS],
    pub(super) cycles: [Cycle; 3],
    /// Radii of the unit to one unit of the baked frames.
    pub(super) scale: f32,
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
    pub(super) fn bake(bytes: &[u8], folder: &Path, names: &ClipNames, radius: Option<f32>) -> Result<Self> {
        let rig = Rig::read(&Document::parse(bytes, folder)?)?;
        let full = &rig.levels[&0];
        let step = full.iter().map(|part| part.vertices.len()).sum::<usize>() / 4000 + 1;
        let sample = |pose: &Vec<Mat4>| {
            full.iter().flat_map(|part| &part.vertices).step_by(step).map(|vertex| vertex.posed(pose)).collect()
        };
        let poses = |clip: Option<&Clip>| {
            (0..=STEPS).map(|frame| rig.pose(clip, frame as f32 / STEPS as f32)).collect::<Vec<_>>()
        };
        let film = |clip: Option<&Clip>| poses(clip).iter().map(sample).collect::<Vec<Vec<Vec3>>>();
        let clips = choose_clips(&rig.clips, names, |clip| liveliness(&film(Some(clip))) / clip.seconds)?;
        let mut films = clips.map(film);
        let mut poses = clips.map(poses);

        let (min, max) =
            films[0][0].iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &point| (min.min(point), max.max(point)));
        let size = max - min;
        ensure!(size.is_finite() && size.max_element() > 0.0, "its mesh has no size");
        let radius = radius
            .map_or(((size / FIT).max_element(), (min.midpoint(max)).with_y(min.y)), |radius| (radius, Vec3::ZERO));
        let (radius, origin) = radius;
        for (film, poses) in films.iter_mut().zip(&mut poses) {
            // The simulation moves the unit, so a clip that travels is made to stay in place.
            let drift =
                (film[STEPS].iter().sum::<Vec3>() - film[0].iter().sum::<Vec3>()).with_y(0.0) / film[0].len() as f32;
            for (frame, (points, pose)) in film.iter_mut().zip(poses).enumerate() {
                let shift = origin + drift * frame as f32 / STEPS as f32;
                points.iter_mut().for_each(|point| *point -= shift);
                pose.iter_mut().for_each(|bone| *bone = Mat4::from_translation(-shift) * *bone);
            }
        }
        let reach = 1.2 * films.iter().flatten().flatten().map(|point| point.abs().max_element()).fold(0.0, f32::max);
        ensure!(reach.is_finite(), "a clip moves its mesh infinitely far");

        let mut parts = full.clone();
        let levels = std::array::from_fn(|level| {
            let dense = level > 0 || parts.iter().map(|part| part.vertices.len()).sum::<usize>() > MAX_VERTICES;
            let merged = || {
                parts
                    .iter()
                    .map(|part| merge_vertices(part, &poses[0][0], size.max_element() / MERGE_CELLS[level]))
                    .collect::<Vec<_>>()
            };
            let simpler = rig.levels.get(&level).filter(|_| level > 0).cloned().or_else(|| dense.then(merged));
            if let Some(simpler) =
                simpler.filter(|parts| parts.iter().map(|part| part.indices.len()).sum::<usize>() >= 9)
            {
                parts = simpler;
            }
            parts.iter().map(|part| Arc::new(bake_part(part, &poses, reach))).collect()
        });
        let cycles = std::array::from_fn(|gait| {
            let stride = measure_stride(&films[gait], size.y).unwrap_or(size.y * [0.0, 0.8, 1.4][gait]);
            Cycle { seconds: clips[gait].map_or(1.0, |clip| clip.seconds), stride: stride / radius }
        });
        Ok(Self { levels, cycles, scale: reach / radius })
    }
}

/// How far a vertex travels in a clip, on average.
fn liveliness(film: &[Vec<Vec3>]) -> f32 {
    film.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| a.distance(*b))).sum::<f32>()
        / film[0].len() as f32
}

fn choose_clips<'a>(
    clips: &'a [Clip],
    names: &ClipNames,
    pace: impl Fn(&Clip) -> f32,
) -> Result<[Option<&'a Clip>; 3]> {
    let mut chosen = [None; 3];
    for (gait, slot) in chosen.iter_mut().enumerate() {
        let usual = |word: &&str| {
            clips.iter().filter(|clip| clip.name.to_lowercase().contains(word)).min_by_key(|clip| clip.name.len())
        };
        *slot = match &names[gait] {
            Some(name) => Some(clips.iter().find(|clip| clip.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
                let known: Vec<&str> = clips.iter().map(|clip| clip.name.as_str()).collect();
                Error::new(format!("it has no clip named `{name}`; its clips are: {}", known.join(", ")))
            })?),
            None => USUAL_NAMES[gait].iter().find_map(usual),
        };
    }
    let [idle, walk, run] = chosen;
    let mut by_pace: Vec<(f32, &Clip)> = Vec::new();
    if idle.is_none() || walk.or(run).is_none() {
        by_pace.extend(clips.iter().map(|clip| (pace(clip), clip)).filter(|(pace, _)| *pace > 1e-6));
        by_pace.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    let walk = walk.or(run).or(by_pace.last().map(|(_, clip)| *clip));
    Ok([idle.or(by_pace.first().map(|(_, clip)| *clip)), walk, run.or(walk)])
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
fn merge_vertices(part: &Part, pose: &[Mat4], cell: f32) -> Part {
    let mut merged = Part { texture: part.texture.clone(), ..default() };
    let mut of_cell = FxHashMap::default();
    let mut stand_in = |vertex: &super::rig::Skinned| {
        *of_cell.entry((vertex.posed(pose) / cell).floor().as_ivec3()).or_insert_with(|| {
            merged.vertices.push(*vertex);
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

fn bake_part(part: &Part, poses: &[Vec<Vec<Mat4>>; 3], reach: f32) -> Shape {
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SOLDIER: &[u8] = include_bytes!("../../../assets/models/soldier.glb");

    #[test]
    fn strides_are_measured_from_the_planted_feet() {
        let soldier = UnitModel::bake(SOLDIER, Path::new(""), &default(), Some(1.0)).unwrap();
        for (cycle, speed) in soldier.cycles[1..].iter().zip([1.4, 4.0]) {
            assert!((cycle.stride / cycle.seconds / speed - 1.0).abs() < 0.03, "{cycle:?} is not {speed} m/s");
        }
    }

    #[test]
    fn unusual_names_fall_back_to_the_calmest_clip_and_unknown_ones_are_listed() {
        let mut renamed = SOLDIER.to_vec();
        let at = renamed.windows(4).position(|word| word == b"Idle").unwrap();
        renamed[at..at + 4].copy_from_slice(b"Peer");
        assert_eq!(UnitModel::bake(&renamed, Path::new(""), &default(), None).unwrap().cycles[0].seconds, 3.0);
        let error = UnitModel::bake(&renamed, Path::new(""), &[Some("Nap".into()), None, None], None).unwrap_err();
        assert!(error.to_string().contains("Peer, Walk, Run"));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 200,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..default()
        })]

        #[test]
        fn a_damaged_model_is_baked_or_refused_with_a_reason(
            at in 0..SOLDIER.len(), digit in b'0'..=b'9', cut in any::<bool>(),
        ) {
            let mut bytes = SOLDIER.to_vec();
            let at = (at..bytes.len()).find(|&i| bytes[i].is_ascii_digit()).unwrap_or(at);
            if cut { bytes.truncate(at) } else { bytes[at] = digit }
            match UnitModel::bake(&bytes, Path::new(""), &default(), None) {
                Ok(model) => prop_assert!(!cut && model.scale.is_finite()),
                Err(error) => prop_assert!(!error.to_string().is_empty()),
            }
        }
    }
}
