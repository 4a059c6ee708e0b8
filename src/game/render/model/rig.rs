//! The default scene of a model in memory, which can be posed at any moment of a clip.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use gltf::json;

use super::animation::{Clip, NodePose};
use super::document::Document;
use super::material::{Material, Textures};
use super::mesh::{Mount, Part, Pose};
use crate::files::{Error, Result, ensure};

pub(super) struct Rig {
    /// By level of detail, from the `_LOD1` and so on that end the names of nodes.
    pub levels: BTreeMap<usize, Vec<Part>>,
    pub clips: Vec<Clip>,
    rest: Vec<NodePose>,
    /// By node, the matrix that it has in place of a transform. No clip may move such a node.
    matrices: Vec<Option<Mat4>>,
    /// Each node with its parent, parents first.
    hierarchy: Vec<(usize, Option<usize>)>,
    /// A node, and the matrix from the mesh's space into its own.
    bones: Vec<(usize, Mat4)>,
}

impl Rig {
    pub fn read(document: &Document) -> Result<Self> {
        let nodes = &document.root.nodes;
        let mut rig = Self {
            levels: default(),
            clips: document.root.animations.iter().map(|clip| Clip::read(document, clip)).collect::<Result<_>>()?,
            rest: nodes.iter().map(|node| rest_pose(document, node)).collect::<Result<_>>()?,
            matrices: nodes.iter().map(|node| node.matrix.as_ref().map(Mat4::from_cols_array)).collect(),
            hierarchy: hierarchy(document)?,
            bones: Vec::new(),
        };
        let is_shown = rig.default_scene(document)?;
        let meshes =
            nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.mesh.filter(|_| is_shown[index])?)));
        let mounts = meshes.map(|(node, mesh)| Ok((rig.mount(document, node)?, mesh))).collect::<Result<Vec<_>>>()?;
        let rest = rig.pose(None, 0.0);
        let mut textures = Textures::new();
        for (mount, mesh) in mounts {
            let level = nodes[mount.node].name.as_deref().and_then(|name| name.rsplit_once("_LOD")?.1.parse().ok());
            let parts = rig.levels.entry(level.unwrap_or(0)).or_default();
            for primitive in &document.get(mesh)?.primitives {
                let material = Material::read(document, primitive.material, &mut textures)?;
                let texture = material.texture.as_ref().map(Arc::as_ptr);
                let index = parts
                    .iter()
                    .position(|part| part.texture.as_ref().map(Arc::as_ptr) == texture)
                    .unwrap_or_else(|| {
                        parts.push(Part { texture: material.texture.clone(), ..default() });
                        parts.len() - 1
                    });
                parts[index].add(document, primitive, &material, &mount, &rest)?;
            }
        }
        rig.levels.values_mut().for_each(|parts| parts.retain(|part| !part.indices.is_empty()));
        rig.levels.retain(|_, parts| !parts.is_empty());
        ensure!(!rig.levels.is_empty(), "its scene has no triangles to show");
        Ok(rig)
    }

    /// By node, whether it is in the scene that the file names, or else its first with any nodes, or else at all.
    fn default_scene(&self, document: &Document) -> Result<Vec<bool>> {
        let named = document.root.scene.map(|scene| document.get(scene)).transpose()?;
        let scene = named.or(document.root.scenes.iter().find(|scene| !scene.nodes.is_empty()));
        let mut is_shown = vec![scene.is_none(); self.rest.len()];
        for &root in scene.iter().flat_map(|scene| &scene.nodes) {
            document.get(root)?;
            is_shown[root.value()] = true;
        }
        for &(node, parent) in &self.hierarchy {
            is_shown[node] |= parent.is_some_and(|parent| is_shown[parent]);
        }
        Ok(is_shown)
    }

    /// Adds bones for the joints of a node's skin, and for the node itself.
    fn mount(&mut self, document: &Document, node: usize) -> Result<Mount> {
        let first = self.bones.len();
        if let Some(skin) = document.root.nodes[node].skin.map(|skin| document.get(skin)).transpose()? {
            let unbind = skin.inverse_bind_matrices.map_or(Ok(Vec::new()), |matrices| document.read::<16>(matrices))?;
            for (index, &joint) in skin.joints.iter().enumerate() {
                document.get(joint)?;
                self.bones.push((joint.value(), unbind.get(index).map_or(Mat4::IDENTITY, Mat4::from_cols_array)));
            }
        }
        let own_bone = self.bones.len();
        self.bones.push((node, Mat4::IDENTITY));
        Ok(Mount { node, joints: first..own_bone, own_bone })
    }

    /// At a share of a clip's length, or at rest.
    pub fn pose(&self, clip: Option<&Clip>, phase: f32) -> Pose {
        let mut nodes = self.rest.clone();
        if let Some(clip) = clip {
            clip.apply(phase, &mut nodes);
        }
        let mut global = vec![Mat4::IDENTITY; nodes.len()];
        for &(node, parent) in &self.hierarchy {
            let local = self.matrices[node].unwrap_or(nodes[node].transform.to_matrix());
            global[node] = parent.map_or(local, |parent| global[parent] * local);
        }
        Pose {
            bones: self.bones.iter().map(|&(node, unbind)| global[node] * unbind).collect(),
            weights: nodes.into_iter().map(|node| node.weights).collect(),
        }
    }
}

fn hierarchy(document: &Document) -> Result<Vec<(usize, Option<usize>)>> {
    let nodes = &document.root.nodes;
    let mut has_parent = vec![false; nodes.len()];
    for &child in nodes.iter().flat_map(|node| node.children.iter().flatten()) {
        document.get(child)?;
        ensure!(!std::mem::replace(&mut has_parent[child.value()], true), "a node has two parents");
    }
    let mut hierarchy: Vec<_> = (0..nodes.len()).filter(|&node| !has_parent[node]).map(|node| (node, None)).collect();
    for next in 0..nodes.len() {
        let &(parent, _) = hierarchy.get(next).ok_or(Error::new("its nodes form a loop"))?;
        hierarchy.extend(nodes[parent].children.iter().flatten().map(|child| (child.value(), Some(parent))));
    }
    Ok(hierarchy)
}

fn rest_pose(document: &Document, node: &json::Node) -> Result<NodePose> {
    let mesh = node.mesh.map(|mesh| document.get(mesh)).transpose()?;
    let primitives = mesh.iter().flat_map(|mesh| &mesh.primitives);
    let targets = primitives.map(|primitive| primitive.targets.as_ref().map_or(0, Vec::len)).max().unwrap_or(0);
    let mut weights = node.weights.clone().or(mesh.and_then(|mesh| mesh.weights.clone())).unwrap_or_default();
    weights.resize(targets, 0.0);
    let transform = Transform {
        translation: node.translation.unwrap_or_default().into(),
        rotation: Quat::from_array(node.rotation.unwrap_or_default().0),
        scale: node.scale.unwrap_or([1.0; 3]).into(),
    };
    Ok(NodePose { transform, weights })
}
