//! The list of what to draw in this frame.

use std::sync::Arc;

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};

use super::Shape;

/// The colour that distance fades to.
pub(crate) const HAZE: Color = Color::srgb(0.72, 0.80, 0.84);

/// One copy of a [`Shape`].
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    pub position: [f32; 3],
    pub scale: f32,
    /// A rigid shape's quaternion. For an animated one, its heading and then two rows of baked frames.
    pub pose: [f32; 4],
    /// The share of the second row.
    pub blend: f32,
    /// The sRGB team colour. Its alpha is how much of it the rest of the shape takes too.
    pub color: [u8; 4],
}

impl Instance {
    pub fn rigid(position: Vec3, rotation: Quat, scale: f32) -> Self {
        Self { position: position.into(), scale, pose: rotation.into(), blend: 0.0, color: [255, 255, 255, 0] }
    }
}

/// A flat rectangle or ring on the ground, or on the screen from (0, 0) to (1, 1).
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Mark {
    centre: [f32; 2],
    /// From the centre to the middle of one end.
    axis: [f32; 2],
    half_width: f32,
    /// A ring's inner radius as a share of its outer one; negative for a rectangle.
    hole: f32,
    /// Metres above the ground.
    height: f32,
    color: [u8; 4],
}

impl Mark {
    pub fn ring(centre: Vec2, radius: f32, thickness: f32, color: [u8; 4]) -> Self {
        Self {
            centre: centre.into(),
            axis: [radius, 0.0],
            half_width: radius,
            hole: (1.0 - thickness / radius).max(0.0),
            height: 0.0,
            color,
        }
    }

    pub fn line(from: Vec2, to: Vec2, width: f32, color: [u8; 4]) -> Self {
        Self {
            centre: from.midpoint(to).into(),
            axis: ((to - from) / 2.0).into(),
            half_width: width / 2.0,
            hole: -1.0,
            height: 0.0,
            color,
        }
    }

    pub fn raised(self, height: f32) -> Self {
        Self { height, ..self }
    }

    pub fn rect(min: Vec2, max: Vec2, color: [u8; 4]) -> Self {
        Self::line(min.with_y(min.midpoint(max).y), max.with_y(min.midpoint(max).y), max.y - min.y, color)
    }
}

pub(super) struct Batch {
    pub shape: Arc<Shape>,
    pub instances: std::ops::Range<u32>,
}

#[derive(Resource, Default)]
pub(crate) struct Canvas {
    /// The size of the map, if its ground is to be drawn.
    pub ground: Option<Vec2>,
    /// All else here is in the map's space.
    pub(super) world_from_map: Mat4,
    pub marks: Vec<Mark>,
    pub screen_marks: Vec<Mark>,
    pub(super) instances: Vec<Instance>,
    pub(super) solids: Vec<Batch>,
    pub(super) shadows: Vec<Batch>,
}

impl Canvas {
    /// Draws copies of some shapes, and the shadows of others in the same places.
    pub fn draw(
        &mut self,
        solids: &[Arc<Shape>],
        shadows: &[Arc<Shape>],
        instances: impl IntoIterator<Item = Instance>,
    ) {
        let first = self.instances.len() as u32;
        self.instances.extend(instances);
        let instances = first..self.instances.len() as u32;
        for (batches, shapes) in [(&mut self.solids, solids), (&mut self.shadows, shadows)] {
            let shapes = shapes.iter().filter(|shape| !shape.indices.is_empty() && !instances.is_empty());
            batches.extend(shapes.map(|shape| Batch { shape: shape.clone(), instances: instances.clone() }));
        }
    }

    pub(super) fn clear(&mut self) {
        self.ground = None;
        self.marks.clear();
        self.screen_marks.clear();
        self.instances.clear();
        self.solids.clear();
        self.shadows.clear();
    }
}
