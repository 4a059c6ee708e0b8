//! Meshes for the renderer. Only baked frames have normals, and the shader lights any other triangle flat.

use std::sync::Arc;

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};

use super::texture::Texture;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub position: [f32; 3],
    pub uv: [f32; 2],
    /// With a texture, it is drawn only where this times the texture's alpha reaches `cutoff`.
    pub opacity: f32,
    pub cutoff: f32,
    /// sRGB. Its alpha is how much the team colour tints it.
    pub color: [u8; 4],
    pub finish: Finish,
    /// Where its run of [`Shape::frames`] starts.
    pub first_frame: u32,
}

/// How a surface takes light. Each is a share in 255ths.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Finish {
    pub roughness: u8,
    pub metallic: u8,
    /// How much of its colour is its own light.
    pub glow: u8,
    /// Whether it has a baked normal.
    pub smoothness: u8,
}

impl Vertex {
    /// A cutoff that differs from pixel to pixel, which stands in for blending.
    pub const DITHERED: f32 = -1.0;

    pub fn plain(position: Vec3, color: [u8; 4]) -> Self {
        let finish = Finish { roughness: u8::MAX, ..Finish::zeroed() };
        Self { position: position.into(), uv: [0.0; 2], opacity: 1.0, cutoff: 0.0, color, finish, first_frame: 0 }
    }

    /// Whether no texture could make it show.
    pub fn is_invisible(&self) -> bool {
        if self.cutoff == Self::DITHERED { self.opacity <= 0.0 } else { self.opacity < self.cutoff }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Shape {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// If it is animated: for each vertex, its position in every baked frame, from −1 to 1 in 16 bits, and then its
    /// normal in two bytes.
    pub frames: Vec<[i16; 4]>,
    pub texture: Option<Arc<Texture>>,
}

impl Shape {
    /// Adds a convex polygon whose corners run anticlockwise seen from outside.
    pub fn face(&mut self, corners: &[Vec3], [red, green, blue]: [u8; 3]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners.iter().map(|&corner| Vertex::plain(corner, [red, green, blue, 0])));
        self.indices.extend((2..corners.len() as u32).flat_map(|i| [first, first + i - 1, first + i]));
    }

    /// Adds a box with no bottom, whose top is `inset` smaller on each side: a block, a roof or a spire.
    pub fn block(&mut self, min: Vec3, max: Vec3, inset: Vec2, sides: [u8; 3], top: [u8; 3]) {
        let ring = |y: f32, inset: Vec2| {
            let min = min.xz() + inset;
            let max = max.xz() - inset;
            [(min.x, min.y), (min.x, max.y), (max.x, max.y), (max.x, min.y)].map(|(x, z)| Vec3::new(x, y, z))
        };
        let low = ring(min.y, Vec2::ZERO);
        let high = ring(max.y, inset);
        for (i, next) in (0..4).zip([1, 2, 3, 0]) {
            let corners = [low[i], low[next], high[next], high[i]];
            self.face(&corners[..if high[i].distance(high[next]) < 1e-3 { 3 } else { 4 }], sides);
        }
        if high[0].distance(high[1]).min(high[1].distance(high[2])) > 1e-3 {
            self.face(&high, top);
        }
    }

    pub fn cuboid(&mut self, min: Vec3, max: Vec3, color: [u8; 3]) {
        self.block(min, max, Vec2::ZERO, color, color);
    }

    /// Adds the four sides of a square beam between two points.
    pub fn beam(&mut self, from: Vec3, to: Vec3, thickness: f32, color: [u8; 3]) {
        let Some(along) = (to - from).try_normalize() else { return };
        let across = along.cross(Vec3::Y).normalize_or(Vec3::X) * thickness / 2.0;
        let above = along.cross(across);
        let rim = [across + above, above - across, -across - above, across - above];
        for (a, b) in rim.into_iter().zip(rim.into_iter().cycle().skip(1)) {
            self.face(&[from + a, from + b, to + b, to + a], color);
        }
    }

    /// Adds the sides of an upright cone.
    pub fn cone(&mut self, base: Vec3, radius: f32, height: f32, sides: u8, color: [u8; 3]) {
        let rim = |side: u8| {
            base + Quat::from_rotation_y(std::f32::consts::TAU * f32::from(side) / f32::from(sides)) * Vec3::Z * radius
        };
        (0..sides).for_each(|side| self.face(&[rim(side), rim(side + 1), base + Vec3::Y * height], color));
    }
}
