//! Where the map lies in a game's world. The engine works in cells, and this converts at its edge.

use bevy::math::Affine3A;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use tercio_core::engine::{Body, Setting, Unit};
use tercio_core::map::CellRect;

/// The plane that units move in.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Plane {
    /// For 3D games. A point is the world's x and z, north is −z, and a unit's `forward` is its heading.
    #[default]
    XZ,
    /// For 2D games. A point is the world's x and y, north is +y, and a unit's `up` is its heading.
    XY,
}

/// Where the map lies in the world. By default a cell is a metre, and the map begins at the origin.
///
/// Points, lengths and speeds in components, commands and answers are in the world's units. A [`CellRect`] and a
/// [`Grid`](tercio_core::map::Grid) are in cells, and so is everything in a scenario.
#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    pub(crate) origin: Vec3,
    pub(crate) cell_size: f32,
    pub(crate) plane: Plane,
}

impl Default for Frame {
    fn default() -> Self {
        Self { origin: Vec3::ZERO, cell_size: 1.0, plane: Plane::XZ }
    }
}

impl Frame {
    /// The side of a cell.
    pub fn cell_size(&self) -> f32 {
        self.cell_size
    }

    /// The point that a translation is at, or above.
    #[inline]
    pub fn point(&self, translation: Vec3) -> Vec2 {
        if self.plane == Plane::XZ { translation.xz() } else { translation.xy() }
    }

    /// The translation of a point, in the map's plane.
    #[inline]
    pub fn translation(&self, point: Vec2) -> Vec3 {
        self.moved_to(self.origin, point)
    }

    /// A point in cells from the map's north-west corner.
    #[inline]
    pub fn point_to_map(&self, point: Vec2) -> Vec2 {
        self.flip(point - self.point(self.origin)) / self.cell_size
    }

    /// The inverse of [`Frame::point_to_map`].
    #[inline]
    pub fn point_to_world(&self, cells: Vec2) -> Vec2 {
        self.point(self.origin) + self.flip(cells) * self.cell_size
    }

    /// The cells that a rectangle of the world touches.
    pub fn cells(&self, rect: Rect) -> CellRect {
        let Rect { min, max } = Rect::from_corners(self.point_to_map(rect.min), self.point_to_map(rect.max));
        CellRect { min: min.floor().as_ivec2(), max: max.ceil().as_ivec2() }
    }

    /// From the map's own space, where x and z are its x and y and y is up, all in cells.
    pub fn world_from_map(&self) -> Affine3A {
        let upright =
            if self.plane == Plane::XZ { Mat3::IDENTITY } else { Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::NEG_Y) };
        Affine3A::from_mat3_translation(upright * self.cell_size, self.origin)
    }

    /// A translation at another point, and the same height.
    #[inline]
    pub(crate) fn moved_to(&self, translation: Vec3, point: Vec2) -> Vec3 {
        if self.plane == Plane::XZ { Vec3::new(point.x, translation.y, point.y) } else { point.extend(translation.z) }
    }

    /// The rotation of a unit with a heading in the world.
    #[inline]
    pub(crate) fn rotation(&self, heading: Vec2) -> Quat {
        match self.plane {
            Plane::XZ => Quat::from_rotation_y(f32::atan2(-heading.x, -heading.y)),
            Plane::XY => Quat::from_rotation_z(f32::atan2(-heading.x, heading.y)),
        }
    }

    /// The heading on the map of a unit with a rotation.
    pub(crate) fn heading(&self, rotation: Quat) -> Vec2 {
        let front = if self.plane == Plane::XZ { Vec3::NEG_Z } else { Vec3::Y };
        self.flip(self.point(rotation * front)).normalize_or(Vec2::NEG_Y)
    }

    /// Turns a direction on the map into one in the world, or back.
    #[inline]
    pub(crate) fn flip(&self, direction: Vec2) -> Vec2 {
        if self.plane == Plane::XZ { direction } else { direction.with_y(-direction.y) }
    }

    #[inline]
    pub(crate) fn body_to_world(&self, body: &Body) -> Body {
        body.converted(|point| self.point_to_world(point), |direction| self.flip(direction), self.cell_size)
    }

    pub(crate) fn setting_to_map(&self, setting: Setting, value: f32) -> f32 {
        // The default is not a game's choice, and five pixels would leave a unit blind.
        let is_default = setting == Setting::NeighborDistance && value == Unit::default().neighbor_distance;
        if setting.is_length() && !(is_default && self.cell_size > 1.0) { value / self.cell_size } else { value }
    }

    /// The settings that the engine takes for a component's, within their ranges.
    pub(crate) fn unit_to_map(&self, unit: &Unit) -> Unit {
        Unit::default()
            .with_all(&Setting::ALL.map(|setting| (setting, self.setting_to_map(setting, unit.get(setting)))))
    }

    pub(crate) fn unit_to_world(&self, unit: &Unit) -> Unit {
        let mut shown = *unit;
        for setting in Setting::ALL.into_iter().filter(|setting| setting.is_length()) {
            shown.set(setting, unit.get(setting) * self.cell_size);
        }
        shown
    }

    /// The settings in which a component differs from what the engine has, by more than rounding on the way.
    pub(crate) fn changes(&self, shown: &Unit, held: &Unit) -> Vec<(Setting, f32)> {
        let mirrored = self.unit_to_world(held);
        let mut changes = self.unit_to_map(shown).changes_from(held);
        changes.retain(|&(setting, _)| shown.get(setting) != mirrored.get(setting));
        changes
    }

    /// Whether a component says just what the engine has, with nothing out of range.
    pub(crate) fn shows(&self, shown: &Unit, held: &Unit) -> bool {
        let mirrored = self.unit_to_world(held);
        *shown == mirrored
            || Setting::ALL.into_iter().all(|setting| {
                let value = shown.get(setting);
                value == mirrored.get(setting) || self.setting_to_map(setting, value) == held.get(setting)
            })
    }
}
