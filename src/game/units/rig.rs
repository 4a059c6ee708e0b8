//! A rigged model in memory, which can be posed at any moment of a clip.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use gltf::json;
use gltf::json::animation::{Interpolation, Property};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;

use super::document::{Document, valid};
use crate::files::{Error, Result, ensure};
use crate::game::draw::Vertex;

/// A material with this name takes the team's colour.
const TEAM_MATERIAL: &str = "team";

#[derive(Clone, Copy)]
pub(super) struct Skinned {
    pub vertex: Vertex,
    /// Indices into [`Rig::pose`], and their weights.
    bones: [(usize, f32); 4],
}

impl Skinned {
    pub fn posed(&self, pose: &[Mat4]) -> Vec3 {
        let used = self.bones.iter().filter(|(_, weight)| *weight > 0.0);
        used.map(|&(bone, weight)| pose[bone].transform_point3(self.vertex.position.into()) * weight).sum()
    }
}

/// The triangles of one level of detail that share a texture.
#[derive(Clone, Default)]
pub(super) struct Part {
    pub vertices: Vec<Skinned>,
    pub indices: Vec<u32>,
    pub texture: Option<Arc<image::RgbaImage>>,
}

struct Track {
    node: usize,
    property: Property,
    stepped: bool,
    times: Vec<f32>,
    values: Vec<Vec4>,
}

pub(super) struct Clip {
    pub name: String,
    pub start: f32,
    pub seconds: f32,
    tracks: Vec<Track>,
}

pub(super) struct Rig {
    /// By level of detail, from the `_LOD1` and so on that end the names of nodes.
    pub levels: BTreeMap<usize, Vec<Part>>,
    pub clips: Vec<Clip>,
    rest: Vec<Transform>,
    /// Each node with its parent, parents first.
    hierarchy: Vec<(usize, Option<usize>)>,
    /// A node, and the matrix from the mesh's space into its own.
    bones: Vec<(usize, Mat4)>,
}

impl Rig {
    pub fn read(document: &Document) -> Result<Self> {
        let nodes = &document.root.nodes;
        let mut parents = vec![None; nodes.len()];
        for (index, child) in nodes
            .iter()
            .enumerate()
            .flat_map(|(index, node)| node.children.iter().flatten().map(move |child| (index, child)))
        {
            document.get(*child)?;
            ensure!(parents[child.value()].replace(index).is_none(), "a node has two parents");
        }
        let mut hierarchy: Vec<_> =
            (0..nodes.len()).filter(|&node| parents[node].is_none()).map(|node| (node, None)).collect();
        for next in 0..nodes.len() {
            let &(parent, _) = hierarchy.get(next).ok_or(Error::new("its nodes form a loop"))?;
            hierarchy.extend(nodes[parent].children.iter().flatten().map(|child| (child.value(), Some(parent))));
        }
        let clips =
            document.root.animations.iter().map(|animation| read_clip(document, animation)).collect::<Result<_>>()?;
        let mut rig = Self {
            levels: default(),
            clips,
            rest: nodes.iter().map(rest_transform).collect(),
            hierarchy,
            bones: vec![],
        };
        let (mut parts, mut textures) = (BTreeMap::<_, Part>::new(), BTreeMap::new());
        for (index, node, mesh) in nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node, node.mesh?)))
        {
            let level = node.name.as_deref().and_then(|name| name.rsplit_once("_LOD")?.1.parse().ok()).unwrap_or(0);
            let bones = rig.add_bones(document, index, node)?;
            for primitive in document
                .get(mesh)?
                .primitives
                .iter()
                .filter(|primitive| primitive.mode == Checked::Valid(Mode::Triangles))
            {
                let material = primitive.material.map(|material| document.get(material)).transpose()?;
                let texture = material
                    .and_then(|material| material.pbr_metallic_roughness.base_color_texture.as_ref())
                    .map(|info| info.index);
                if let Some(texture) = texture.filter(|texture| !textures.contains_key(&texture.value())) {
                    textures.insert(texture.value(), Arc::new(document.texture(texture)?));
                }
                let part = parts.entry((level, texture.map(|texture| texture.value()))).or_default();
                part.texture = texture.map(|texture| textures[&texture.value()].clone());
                add_primitive(document, primitive, material, &bones, part)?;
            }
        }
        parts
            .into_iter()
            .filter(|(_, part)| !part.indices.is_empty())
            .for_each(|((level, _), part)| rig.levels.entry(level).or_default().push(part));
        ensure!(rig.levels.contains_key(&0), "it has no triangles");
        Ok(rig)
    }

    /// Adds the joints of a mesh's skin and then the mesh's own node, and returns where they went.
    fn add_bones(&mut self, document: &Document, index: usize, node: &json::Node) -> Result<std::ops::Range<usize>> {
        let first = self.bones.len();
        if let Some(skin) = node.skin.map(|skin| document.get(skin)).transpose()? {
            let unbind = skin.inverse_bind_matrices.map_or(Ok(Vec::new()), |matrices| document.read::<16>(matrices))?;
            for (i, &joint) in skin.joints.iter().enumerate() {
                document.get(joint)?;
                self.bones.push((joint.value(), unbind.get(i).map_or(Mat4::IDENTITY, Mat4::from_cols_array)));
            }
        }
        self.bones.push((index, Mat4::IDENTITY));
        Ok(first..self.bones.len())
    }

    /// Each bone's matrix at a share of a clip's length, or at rest.
    pub fn pose(&self, clip: Option<&Clip>, phase: f32) -> Vec<Mat4> {
        let mut local = self.rest.clone();
        for (clip, track) in clip.iter().flat_map(|clip| clip.tracks.iter().map(move |track| (clip, track))) {
            let time = clip.start + phase * clip.seconds;
            let next = track.times.partition_point(|&key| key <= time).min(track.times.len() - 1);
            let last = next.saturating_sub(1);
            let share =
                ((time - track.times[last]) / (track.times[next] - track.times[last]).max(1e-6)).clamp(0.0, 1.0);
            let from = track.values[last];
            let to = track.values[next];
            let share = if track.stepped { share.floor() } else { share };
            match track.property {
                Property::Translation => local[track.node].translation = from.lerp(to, share).xyz(),
                Property::Scale => local[track.node].scale = from.lerp(to, share).xyz(),
                _ => {
                    local[track.node].rotation =
                        Quat::from_vec4(from.lerp(to * from.dot(to).signum(), share).normalize_or(Vec4::W))
                }
            }
        }
        let mut global = vec![Mat4::IDENTITY; local.len()];
        for &(node, parent) in &self.hierarchy {
            global[node] = parent.map_or(Mat4::IDENTITY, |parent| global[parent]) * local[node].to_matrix();
        }
        self.bones.iter().map(|&(node, unbind)| global[node] * unbind).collect()
    }
}

fn rest_transform(node: &json::Node) -> Transform {
    let parts = || Transform {
        translation: node.translation.unwrap_or_default().into(),
        rotation: Quat::from_array(node.rotation.unwrap_or_default().0),
        scale: node.scale.unwrap_or([1.0; 3]).into(),
    };
    node.matrix.map_or_else(parts, |matrix| Transform::from_matrix(Mat4::from_cols_array(&matrix)))
}

fn read_clip(document: &Document, animation: &json::Animation) -> Result<Clip> {
    let mut tracks = Vec::new();
    for channel in &animation.channels {
        let Checked::Valid(property @ (Property::Translation | Property::Rotation | Property::Scale)) =
            channel.target.path
        else {
            continue;
        };
        document.get(channel.target.node)?;
        let sampler =
            animation.samplers.get(channel.sampler.value()).ok_or(Error::new("a clip lacks one of its samplers"))?;
        let interpolation = valid(sampler.interpolation)?;
        let times = document.read::<1>(sampler.input)?.into_flattened();
        // A spline's keys come between their tangents. Baking samples too coarsely for those to show.
        let tangents = usize::from(interpolation == Interpolation::CubicSpline);
        let values: Vec<Vec4> = document
            .read(sampler.output)?
            .into_iter()
            .skip(tangents)
            .step_by(1 + 2 * tangents)
            .map(Vec4::from)
            .collect();
        ensure!(!times.is_empty() && values.len() >= times.len(), "a clip has fewer values than keys");
        tracks.push(Track {
            node: channel.target.node.value(),
            property,
            stepped: interpolation == Interpolation::Step,
            times,
            values,
        });
    }
    let times = || tracks.iter().flat_map(|track| track.times.iter().copied());
    let start = times().reduce(f32::min).unwrap_or(0.0);
    let end = times().fold(0.0, f32::max);
    Ok(Clip { name: animation.name.clone().unwrap_or_default(), start, seconds: (end - start).max(1e-3), tracks })
}

fn add_primitive(
    document: &Document,
    primitive: &json::mesh::Primitive,
    material: Option<&json::Material>,
    bones: &std::ops::Range<usize>,
    part: &mut Part,
) -> Result<()> {
    let attribute = |semantic| {
        primitive
            .attributes
            .get(&Checked::Valid(semantic))
            .map_or(Ok(Vec::new()), |&accessor| document.read::<4>(accessor))
    };
    let paint = material.map(|material| &material.pbr_metallic_roughness);
    let texture = paint.and_then(|paint| paint.base_color_texture.as_ref());
    let uv_transform = texture.and_then(|info| info.extensions.as_ref()?.texture_transform.as_ref());
    let uv_transform = uv_transform
        .map(|t| bevy::math::Affine2::from_scale_angle_translation(t.scale.0.into(), -t.rotation.0, t.offset.0.into()));
    let positions = attribute(Semantic::Positions)?;
    let colors = attribute(Semantic::Colors(0))?;
    let uvs = attribute(Semantic::TexCoords(texture.map_or(0, |info| info.tex_coord)))?;
    let joints = attribute(Semantic::Joints(0))?;
    let weights = attribute(Semantic::Weights(0))?;
    let team = material
        .and_then(|material| material.name.as_deref())
        .is_some_and(|name| name.eq_ignore_ascii_case(TEAM_MATERIAL));

    let first = part.vertices.len() as u32;
    for (i, position) in positions.iter().enumerate() {
        let color = Vec4::from(paint.map_or([1.0; 4], |paint| paint.base_color_factor.0))
            * colors.get(i).map_or(Vec4::ONE, |&color| color.into());
        let color = Srgba::from(LinearRgba::from_vec4(color)).with_alpha(team.into()).to_u8_array();
        let uv =
            uv_transform.unwrap_or_default().transform_point2(uvs.get(i).map_or(Vec2::ZERO, |uv| Vec2::from_slice(uv)));
        let total: f32 = weights.get(i).map_or(0.0, |weights| weights.iter().sum());
        let bound = match joints.get(i).filter(|_| total > 0.0 && bones.len() > 1) {
            Some(joints) => std::array::from_fn(|j| {
                (bones.start + (joints[j] as usize).min(bones.len() - 1), weights[i][j] / total)
            }),
            None => [(bones.end - 1, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)],
        };
        part.vertices.push(Skinned {
            vertex: Vertex { position: Vec3::from_slice(position).into(), uv: uv.into(), color },
            bones: bound,
        });
    }
    let indices: Vec<u32> = match primitive.indices {
        Some(indices) => document.read(indices)?.into_iter().map(|[index]| index as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    ensure!(
        indices.iter().all(|&index| (index as usize) < positions.len()),
        "a triangle has a corner that is not in its mesh"
    );
    part.indices.extend(indices[..indices.len() / 3 * 3].iter().map(|index| first + index));
    Ok(())
}
