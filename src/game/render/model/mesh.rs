//! A mesh's triangles, with the bones and morph targets that move each vertex.

use std::ops::Range;
use std::sync::Arc;

use bevy::prelude::*;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::document::{Document, valid};
use super::material::Material;
use crate::files::{Result, ensure};
use crate::game::draw::{Texture, Vertex};

/// All that places the vertices at one moment.
#[derive(Clone)]
pub(super) struct Pose {
    pub bones: Vec<Mat4>,
    /// By node, the weights of its morph targets.
    pub weights: Vec<Vec<f32>>,
}

#[derive(Clone)]
pub(super) struct Skinned {
    pub vertex: Vertex,
    /// Zero if the file gives none, and its triangles are lit flat.
    normal: Vec3,
    node: usize,
    /// Indices into [`Pose::bones`], and shares that add up to 1.
    bones: Vec<(usize, f32)>,
    /// How far each morph target moves it.
    morphs: Vec<Vec3>,
}

impl Skinned {
    pub fn posed(&self, pose: &Pose) -> Vec3 {
        let morphed: Vec3 =
            self.morphs.iter().zip(&pose.weights[self.node]).map(|(&shift, &weight)| shift * weight).sum();
        let point = Vec3::from(self.vertex.position) + morphed;
        self.bones.iter().map(|&(bone, share)| pose.bones[bone].transform_point3(point) * share).sum()
    }

    pub fn posed_normal(&self, pose: &Pose) -> Vec3 {
        if self.normal == Vec3::ZERO {
            return Vec3::Y;
        }
        let matrix: Mat3 = self.bones.iter().map(|&(bone, share)| Mat3::from_mat4(pose.bones[bone]) * share).sum();
        (matrix.inverse().transpose() * self.normal).normalize_or(Vec3::Y)
    }

    fn is_mirrored(&self, pose: &Pose) -> bool {
        self.bones.iter().map(|&(bone, share)| pose.bones[bone].determinant() * share).sum::<f32>() < 0.0
    }
}

/// The triangles of one level of detail that share a texture.
#[derive(Clone, Default)]
pub(super) struct Part {
    pub vertices: Vec<Skinned>,
    pub indices: Vec<u32>,
    pub texture: Option<Arc<Texture>>,
}

/// Where a mesh hangs in its rig.
pub(super) struct Mount {
    pub node: usize,
    /// The bones of its skin, and the one of its own node.
    pub joints: Range<usize>,
    pub own_bone: usize,
}

impl Part {
    /// Adds the triangles that can be seen, facing outwards in the rest pose, and only the vertices that they use.
    pub fn add(
        &mut self,
        document: &Document,
        primitive: &Primitive,
        material: &Material,
        mount: &Mount,
        rest: &Pose,
    ) -> Result<()> {
        let vertices = read_vertices(document, primitive, material, mount)?;
        let indices: Vec<usize> = match primitive.indices.filter(|_| !vertices.is_empty()) {
            Some(indices) => document.read(indices)?.into_iter().map(|[index]| index as usize).collect(),
            None => (0..vertices.len()).collect(),
        };
        ensure!(indices.iter().all(|&index| index < vertices.len()), "a triangle has a corner that is not in its mesh");
        let mut numbers = vec![None; vertices.len()];
        for corners in triangles(valid(primitive.mode)?, &indices) {
            if corners.iter().all(|&corner| vertices[corner].vertex.is_invisible()) {
                continue;
            }
            let [a, b, c] = corners.map(|corner| {
                *numbers[corner].get_or_insert_with(|| {
                    self.vertices.push(vertices[corner].clone());
                    self.vertices.len() as u32 - 1
                })
            });
            let is_mirrored = vertices[corners[0]].is_mirrored(rest);
            if !is_mirrored || material.is_double_sided {
                self.indices.extend([a, b, c]);
            }
            if is_mirrored || material.is_double_sided {
                self.indices.extend([a, c, b]);
            }
        }
        Ok(())
    }
}

/// Points and lines have none.
fn triangles(mode: Mode, indices: &[usize]) -> Vec<[usize; 3]> {
    let firsts = 0..indices.len().saturating_sub(2);
    match mode {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => firsts.map(|i| [indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2]]).collect(),
        Mode::TriangleFan => firsts.map(|i| [indices[0], indices[i + 1], indices[i + 2]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}

fn read_vertices(
    document: &Document,
    primitive: &Primitive,
    material: &Material,
    mount: &Mount,
) -> Result<Vec<Skinned>> {
    let accessor = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
    let read = |accessor: Option<_>| accessor.map_or(Ok(Vec::new()), |accessor| document.read::<4>(accessor));
    let positions = read(accessor(Semantic::Positions))?;
    let normals = read(accessor(Semantic::Normals))?;
    let colors = read(accessor(Semantic::Colors(0)))?;
    let uvs = read(accessor(Semantic::TexCoords(material.uv_set)))?;
    let morphs = primitive.targets.iter().flatten().map(|target| read(target.positions)).collect::<Result<Vec<_>>>()?;
    let sets = (0..).map_while(|set| accessor(Semantic::Joints(set)).zip(accessor(Semantic::Weights(set))));
    let sets =
        sets.map(|(joints, weights)| Ok((read(Some(joints))?, read(Some(weights))?))).collect::<Result<Vec<_>>>()?;

    let bones_of = |index: usize| {
        let own = sets.iter().filter_map(|(joints, weights)| joints.get(index).zip(weights.get(index)));
        let own = own.flat_map(|(joints, weights)| joints.iter().zip(weights));
        let used = own.filter(|&(&joint, &weight)| weight > 0.0 && (joint as usize) < mount.joints.len());
        let total: f32 = used.clone().map(|(_, weight)| weight).sum();
        let bones: Vec<_> =
            used.map(|(&joint, weight)| (mount.joints.start + joint as usize, weight / total)).collect();
        if bones.is_empty() { vec![(mount.own_bone, 1.0)] } else { bones }
    };
    let vertex = |(index, position): (usize, &[f32; 4])| {
        let uv = uvs.get(index).map_or(Vec2::ZERO, |uv| Vec2::from_slice(uv));
        let color = colors.get(index).map_or(Vec4::ONE, |&color| color.into());
        let shift = |shifts: &Vec<[f32; 4]>| shifts.get(index).map_or(Vec3::ZERO, |shift| Vec3::from_slice(shift));
        let normal = normals.get(index).map_or(Vec3::ZERO, |normal| Vec3::from_slice(normal));
        let mut vertex = material.paint(Vec3::from_slice(position), uv, color);
        vertex.finish.smoothness = if normal == Vec3::ZERO { 0 } else { u8::MAX };
        Skinned { vertex, normal, node: mount.node, bones: bones_of(index), morphs: morphs.iter().map(shift).collect() }
    };
    Ok(positions.iter().enumerate().map(vertex).collect())
}
