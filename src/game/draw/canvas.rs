//! The list of what to draw in this frame.

use std::f32::consts::TAU;
use std::sync::Arc;

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};

use super::relief::Relief;
use super::shape::Shape;

/// The colour that distance fades to.
pub(crate) const HAZE: Color = Color::srgb(0.72, 0.80, 0.84);

/// On hills, marks are cut into pieces of this many metres, up to so many.
const PIECE_METRES: f32 = 3.0;
const MAX_PIECES: u32 = 128;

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
    /// How an animated one leans: the rise of the ground eastwards and southwards, in 127ths.
    pub lean: [i8; 4],
}

impl Instance {
    pub fn rigid(position: Vec3, rotation: Quat, scale: f32) -> Self {
        Self {
            position: position.into(),
            scale,
            pose: rotation.into(),
            blend: 0.0,
            color: [255, 255, 255, 0],
            lean: [0; 4],
        }
    }
}

/// One pixel, for something too far off to have a shape.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Dot {
    pub position: [f32; 3],
    /// sRGB. Its alpha is how much sun it gets, which should differ from dot to dot or a crowd looks like paint.
    pub color: [u8; 4],
}

/// A soft ball of smoke or fire, which faces the camera.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Puff {
    pub position: [f32; 3],
    pub radius: f32,
    /// How much of what lies behind its middle the smoke hides.
    pub opacity: f32,
    /// How brightly it burns.
    pub flash: f32,
    /// From 0 to 1. It picks the shape of its billows.
    pub seed: f32,
}

/// What lights the canvas.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Lighting {
    /// A fixed sun in our own shader, with shadows that are painted on the ground.
    #[default]
    Lean,
    /// Bevy's lights, which Tercio has put there.
    Daylight,
    /// The game's own lights and fog.
    Game,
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

    /// A long line or a large ring as short lines, which follow a hill.
    pub(super) fn in_pieces(&self) -> impl Iterator<Item = Self> {
        let [centre, axis] = [self.centre, self.axis].map(Vec2::from);
        let is_ring = self.hole > 0.0 && axis.x > PIECE_METRES;
        let length = if is_ring {
            TAU * axis.x
        } else if self.hole < 0.0 {
            2.0 * axis.length()
        } else {
            0.0
        };
        let longest = if is_ring { PIECE_METRES / 2.0 } else { PIECE_METRES.max(2.0 * self.half_width) };
        let count = ((length / longest).ceil() as u32).clamp(1, MAX_PIECES);
        let point = move |index: u32| {
            let share = index as f32 / count as f32;
            let on_ring = || Vec2::from_angle(TAU * share) * axis.x * (1.0 + self.hole) / 2.0;
            centre + if is_ring { on_ring() } else { axis * (2.0 * share - 1.0) }
        };
        let width = if is_ring { axis.x * (1.0 - self.hole) } else { 2.0 * self.half_width };
        let piece = move |index| Self::line(point(index), point(index + 1), width, self.color).raised(self.height);
        (0..count).map(move |index| if count == 1 { *self } else { piece(index) })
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
    /// The ground, unless it is all level grass, and its height in the middle of the picture.
    pub(super) relief: Option<Arc<Relief>>,
    pub(super) height_in_view: f32,
    pub(super) lighting: Lighting,
    pub(super) is_detailed: bool,
    pub(super) has_sky: bool,
    /// The time that water and clouds move by.
    pub(super) seconds: f32,
    /// Under a `Camera2d`, all but the marks on the screen is drawn as a sprite at this z would be.
    pub(super) sprite_z: f32,
    pub dots: Vec<Dot>,
    pub puffs: Vec<Puff>,
    pub marks: Vec<Mark>,
    pub screen_marks: Vec<Mark>,
    pub(super) instances: Vec<Instance>,
    pub(super) solids: Vec<Batch>,
    pub(super) shadows: Vec<Batch>,
    pub(super) land: Vec<Batch>,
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

    /// The animated instances, in the order in which they were drawn.
    #[cfg(test)]
    pub fn figures(&self) -> Vec<(&Arc<Shape>, Instance)> {
        let animated = self.solids.iter().filter(|batch| !batch.shape.frames.is_empty());
        animated
            .flat_map(|batch| batch.instances.clone().map(|index| (&batch.shape, self.instances[index as usize])))
            .collect()
    }

    #[cfg(test)]
    pub fn land_shapes(&self) -> impl Iterator<Item = &Shape> {
        self.land.iter().map(|batch| &*batch.shape)
    }

    /// Draws a piece of the ground, in place of the endless meadow.
    pub fn draw_land(&mut self, shape: &Arc<Shape>) {
        let first = self.instances.len() as u32;
        self.instances.push(Instance::rigid(Vec3::ZERO, Quat::IDENTITY, 1.0));
        self.land.push(Batch { shape: shape.clone(), instances: first..first + 1 });
    }

    pub(super) fn clear(&mut self) {
        self.ground = None;
        self.dots.clear();
        self.puffs.clear();
        self.marks.clear();
        self.screen_marks.clear();
        self.instances.clear();
        self.solids.clear();
        self.shadows.clear();
        self.land.clear();
    }
}
