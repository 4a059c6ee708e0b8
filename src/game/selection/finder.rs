//! Finds units by where they are on screen.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::list::Selection;
use crate::engine::UnitView;
use crate::game::MapUnits;
use crate::game::view::sight::{View, body_height, level};
use crate::sim::{Battlefield, Unit};

/// A point is inside a block if its units stand all round, within this many of their radii.
const BLOCK_RADII: f32 = 14.0;
/// At its edge, a point within this many radii of a unit's middle is as good.
const NEAR_RADII: f32 = 2.0;

#[derive(SystemParam)]
pub(crate) struct Finder<'w, 's> {
    pub units: MapUnits<'w, 's>,
    pub battlefield: Res<'w, Battlefield>,
    transforms: Query<'w, 's, &'static GlobalTransform, With<Unit>>,
}

impl Finder<'_, '_> {
    /// Where each unit stands in the map's space. A game's own entity is at the height that the game gives it.
    pub fn feet(&self) -> impl Fn(Entity, UnitView) -> Vec3 {
        let frame = self.battlefield.frame();
        let to_map = frame.world_from_map().inverse();
        // In 2D, z is only the order of drawing.
        let has_height = to_map.transform_vector3(Vec3::Y).y > 0.0;
        move |entity, unit| {
            let own = if has_height { self.transforms.get(entity).ok() } else { None };
            let position = self.units.drawn(unit);
            let standing = self.battlefield.terrain().height_for(unit.settings.class, position);
            // A transform that is left at 0, or is at the middle of a standing body, says nothing new.
            let is_own = |height: &f32| {
                *height != 0.0 && !(0.0..body_height(unit.settings.radius)).contains(&(height - standing))
            };
            level(position)
                .with_y(own.map(|at| to_map.transform_point3(at.translation()).y).filter(is_own).unwrap_or(standing))
        }
    }

    /// The player's units that a rectangle of pixels touches.
    pub fn within(&self, view: &View, rect: Rect) -> impl Iterator<Item = Entity> {
        let feet = self.feet();
        let touches =
            move |&(entity, unit): &(Entity, UnitView)| view.touches(rect, feet(entity, unit), unit.settings.radius);
        self.units.selectable().filter(touches).map(|(entity, _)| entity)
    }

    /// The player's unit at a pixel.
    pub fn under(&self, view: &View, pixel: Vec2) -> Option<Entity> {
        self.pick(view, pixel, self.units.selectable())
    }

    /// The unit at a pixel unless it is selected, and whether it is an enemy of those who are.
    pub fn other_at(&self, view: &View, pixel: Vec2, selection: &Selection) -> Option<(UnitView<'_>, bool)> {
        let own = self.units.each(selection.units()).next()?;
        let other = self.pick(view, pixel, self.units.all()).filter(|&entity| !selection.contains(entity))?;
        self.units.get(other).map(|other| (other, other.settings.is_enemy_of(own.settings)))
    }

    /// The unit nearest to the camera of those under a pixel. Between the units of a block, the nearest to the pixel.
    fn pick<'a>(
        &self,
        view: &View,
        pixel: Vec2,
        units: impl Iterator<Item = (Entity, UnitView<'a>)>,
    ) -> Option<Entity> {
        let feet = self.feet();
        let ground = view.ground(pixel);
        let mut hit: Option<(Entity, f32)> = None;
        let mut around = Vec::new();
        for (entity, unit) in units {
            let feet = feet(entity, unit);
            let radius = unit.settings.radius;
            let depth = feet.distance_squared(view.eye());
            if hit.is_none_or(|(_, least)| depth < least)
                && view.touches(Rect::from_corners(pixel, pixel), feet, radius)
            {
                hit = Some((entity, depth));
            }
            let offset = (feet.xz() - ground) / radius;
            if offset.length() < BLOCK_RADII && feet.y - view.lift(feet.xz()).y < radius {
                around.push((entity, offset, unit.order_id()));
            }
        }
        hit.map(|(entity, _)| entity).or_else(|| {
            let &(nearest, offset, order) = around.iter().min_by(|a, b| a.1.length().total_cmp(&b.1.length()))?;
            let mates = around.iter().filter(|(.., own)| *own == order).map(|&(_, offset, _)| offset);
            (offset.length() < NEAR_RADII || surround_the_origin(mates)).then_some(nearest)
        })
    }
}

/// Whether no half-plane through the origin is free of some points.
fn surround_the_origin(points: impl Iterator<Item = Vec2>) -> bool {
    let mut angles: Vec<f32> = points.map(Vec2::to_angle).collect();
    angles.sort_by(f32::total_cmp);
    angles.extend(angles.first().map(|first| first + std::f32::consts::TAU));
    angles.windows(2).all(|pair| pair[1] - pair[0] < std::f32::consts::PI)
}
