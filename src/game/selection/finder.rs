//! Finds units by where they are on screen.

use bevy::camera::primitives::Aabb;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::banners::Banners;
use super::list::Selection;
use crate::engine::UnitView;
use crate::game::MapUnits;
use crate::game::view::links::shown_height;
use crate::game::view::sight::{View, body_height, level};
use crate::sim::{Battlefield, Unit, UnitQuery};

/// A point is inside a block if its units stand all round, within this many of their radii.
const BLOCK_RADII: f32 = 14.0;
/// At its edge, a point within this many radii of a unit's middle is as good.
const NEAR_RADII: f32 = 2.0;
/// A ray is followed back from the ground in steps of this many cells, and for so many of them.
const RAY_STEP_CELLS: f32 = 0.25;
const RAY_STEPS: u32 = 400;

#[derive(SystemParam)]
pub(crate) struct Finder<'w, 's> {
    pub units: MapUnits<'w, 's>,
    pub battlefield: Res<'w, Battlefield>,
    transforms: Query<'w, 's, &'static GlobalTransform, With<Unit>>,
    query: UnitQuery<'w, 's>,
    banners: Option<Res<'w, Banners>>,
    children: Query<'w, 's, &'static Children>,
    boxes: Query<'w, 's, (&'static Aabb, &'static GlobalTransform)>,
}

/// What is at a pixel, of some units.
struct Pick {
    /// The nearest to the camera of those under it.
    hit: Option<Entity>,
    /// Between the units of a block, the nearest to it.
    beside: Option<Entity>,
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
            let standing = shown_height(self.units.state(), unit, position);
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
        let Pick { hit, beside } = self.pick(view, pixel, self.units.selectable());
        hit.or(beside)
    }

    /// The unit or building that an order at a pixel is meant for. Workers round a mine do not hide it, if they are
    /// selected or only near the pixel.
    pub fn clicked(&self, view: &View, pixel: Vec2, selection: &Selection) -> Option<Entity> {
        let flagged = self.banners.as_ref().and_then(|banners| banners.at(pixel)).into_iter();
        let bearer = flagged.flat_map(|regiment| self.query.members(regiment)).find(|&unit| self.units.is_seen(unit));
        if let Some(stranger) = bearer.filter(|&unit| !self.units.is_selectable(unit)) {
            return Some(stranger);
        }
        let Pick { hit, beside } = self.pick(view, pixel, self.units.all());
        let other = hit.filter(|&unit| !selection.contains(unit));
        other.or_else(|| self.building_under(view, pixel)).or(hit).or(beside)
    }

    /// A building is taken to rise from its cells to the top of its meshes.
    fn building_under(&self, view: &View, pixel: Vec2) -> Option<Entity> {
        let frame = self.battlefield.frame();
        let ground = view.lift(view.ground(pixel));
        let (_, direction) = view.ray(pixel);
        let towards_the_ground = (0..RAY_STEPS).rev().map(|step| ground - direction * RAY_STEP_CELLS * step as f32);
        let mut top = None;
        let mut hits = towards_the_ground.filter_map(|point| {
            let building = self.query.building_at(frame.point_to_world(point.xz()))?;
            top.take_if(|(known, _)| *known != building);
            let (_, height) = top.get_or_insert_with(|| (building, self.top_of(building)));
            (point.y <= height.max(ground.y)).then_some(building)
        });
        hits.next()
    }

    /// In the map's space.
    fn top_of(&self, building: Entity) -> f32 {
        let to_map = self.battlefield.frame().world_from_map().inverse();
        let parts = std::iter::once(building).chain(self.children.iter_descendants(building));
        let top = |(aabb, transform): (&Aabb, &GlobalTransform)| {
            let placement = to_map * transform.affine();
            placement.transform_point3a(aabb.center).y + aabb.relative_radius(&Vec3A::Y, &placement.matrix3)
        };
        self.boxes.iter_many(parts).map(top).fold(f32::MIN, f32::max)
    }

    fn pick<'a>(&self, view: &View, pixel: Vec2, units: impl Iterator<Item = (Entity, UnitView<'a>)>) -> Pick {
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
        let beside = || {
            let &(nearest, offset, order) = around.iter().min_by(|a, b| a.1.length().total_cmp(&b.1.length()))?;
            let mates = around.iter().filter(|(.., own)| *own == order).map(|&(_, offset, _)| offset);
            (offset.length() < NEAR_RADII || surround_the_origin(mates)).then_some(nearest)
        };
        Pick { hit: hit.map(|(entity, _)| entity), beside: beside() }
    }
}

/// Whether no half-plane through the origin is free of some points.
fn surround_the_origin(points: impl Iterator<Item = Vec2>) -> bool {
    let mut angles: Vec<f32> = points.map(Vec2::to_angle).collect();
    angles.sort_by(f32::total_cmp);
    angles.extend(angles.first().map(|first| first + std::f32::consts::TAU));
    angles.windows(2).all(|pair| pair[1] - pair[0] < std::f32::consts::PI)
}
