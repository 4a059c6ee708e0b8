//! A small instanced renderer. Each frame, plugins list what they want drawn on the [`Canvas`].
//!
//! It is one render pass with lean shaders, because `StandardMaterial` is too slow without a GPU. The ground is
//! flat, so a shadow is just its caster squashed along the sunlight and painted in darker ground.

mod pass;
mod pipelines;
mod shape;

use std::sync::Arc;

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

pub(crate) use shape::{Shape, Vertex};

use super::view::CommandCamera;

/// The colour that distance fades to.
pub(crate) const HAZE: Color = Color::srgb(0.72, 0.80, 0.84);

pub(crate) struct DrawPlugin;

impl Plugin for DrawPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Canvas>()
            .init_resource::<Quality>()
            .add_systems(First, |mut canvas: ResMut<Canvas>| canvas.clear());
    }

    fn finish(&self, app: &mut App) {
        pass::install(app);
    }
}

/// How much detail is drawn.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Quality {
    /// Simple meshes early and no anti-aliasing, for software adapters.
    Low,
    /// Anti-aliasing, and detail further away.
    Medium,
    /// Full meshes and shadows far into the distance.
    #[default]
    High,
}

impl Quality {
    /// Things are drawn as if they were this many times as large on screen.
    pub(crate) fn detail(self) -> f32 {
        match self {
            Self::Low => 1.0,
            Self::Medium => 2.0,
            Self::High => 4.0,
        }
    }
}

pub(crate) fn apply_quality(quality: Res<Quality>, mut cameras: Query<&mut Msaa, With<CommandCamera>>) {
    for mut msaa in &mut cameras {
        msaa.set_if_neq(if *quality == Quality::Low { Msaa::Off } else { Msaa::Sample4 });
    }
}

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
    color: [u8; 4],
}

impl Mark {
    pub fn ring(centre: Vec2, radius: f32, thickness: f32, color: [u8; 4]) -> Self {
        Self {
            centre: centre.into(),
            axis: [radius, 0.0],
            half_width: radius,
            hole: (1.0 - thickness / radius).max(0.0),
            color,
        }
    }

    pub fn line(from: Vec2, to: Vec2, width: f32, color: [u8; 4]) -> Self {
        Self {
            centre: from.midpoint(to).into(),
            axis: ((to - from) / 2.0).into(),
            half_width: width / 2.0,
            hole: -1.0,
            color,
        }
    }

    pub fn rect(min: Vec2, max: Vec2, color: [u8; 4]) -> Self {
        Self::line(min.with_y(min.midpoint(max).y), max.with_y(min.midpoint(max).y), max.y - min.y, color)
    }
}

struct Batch {
    shape: Arc<Shape>,
    instances: std::ops::Range<u32>,
}

#[derive(Resource, Default)]
pub(crate) struct Canvas {
    /// The size of the map, if its ground is to be drawn.
    pub ground: Option<Vec2>,
    pub marks: Vec<Mark>,
    pub screen_marks: Vec<Mark>,
    instances: Vec<Instance>,
    solids: Vec<Batch>,
    shadows: Vec<Batch>,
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

    fn clear(&mut self) {
        self.ground = None;
        self.marks.clear();
        self.screen_marks.clear();
        self.instances.clear();
        self.solids.clear();
        self.shadows.clear();
    }
}
