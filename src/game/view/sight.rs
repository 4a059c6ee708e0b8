//! Between the window's pixels and the battlefield, through the camera that gives commands.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier3d::prelude::{QueryFilter, ReadRapierContext};

use super::command_camera::Cameras;
use crate::map::{CellRect, Terrain};
use crate::sim::Battlefield;

/// A ray that misses the ground, near the horizon, counts as landing this far away.
const MAX_REACH: f32 = 5000.0;
/// A ray goes down to hills in steps of this share of its height above them, and at least so many metres.
const RAY_STEP_SHARE: f32 = 0.4;
const LEAST_RAY_STEP: f32 = 0.1;
const MAX_RAY_STEPS: usize = 500;

/// A position of the map at height 0.
pub(crate) fn level(position: Vec2) -> Vec3 {
    Vec3::new(position.x, 0.0, position.y)
}

/// Where a camera sees from. One with parallel rays counts as being as far back as its picture is high.
pub(crate) fn eye_of(transform: &GlobalTransform, clip_from_view: &Mat4) -> Vec3 {
    let is_parallel = clip_from_view.w_axis.w == 1.0;
    transform.transform_point(Vec3::Z * if is_parallel { 2.0 / clip_from_view.y_axis.y } else { 0.0 })
}

/// How tall a unit of some radius is taken to be.
pub(crate) fn body_height(radius: f32) -> f32 {
    (4.5 * radius).min(radius + 1.4).max(2.0 * radius)
}

/// The camera's projection of the map's space for one frame. Pixels are logical ones.
#[derive(Debug, Clone)]
pub(crate) struct View {
    clip_from_map: Mat4,
    clip_from_view: Mat4,
    transform: GlobalTransform,
    /// The pixels that a cell spans, one unit of depth from the eye.
    focal_pixels: f32,
    pub viewport: Rect,
    /// Without it the ground is level, at height 0.
    terrain: Option<Arc<Terrain>>,
}

impl View {
    /// `transform` is the camera's in the map's space.
    pub fn new(projection: &Projection, transform: GlobalTransform, viewport: Rect) -> Self {
        let mut projection = projection.clone();
        projection.update(viewport.width().max(1.0), viewport.height().max(1.0));
        let clip_from_view = projection.get_clip_from_view();
        let clip_from_map = clip_from_view * transform.to_matrix().inverse();
        let focal_pixels = clip_from_view.y_axis.y * viewport.half_size().y / transform.scale().y;
        Self { clip_from_map, clip_from_view, transform, focal_pixels, viewport, terrain: None }
    }

    /// The point on the ground at a position of the map.
    #[inline]
    pub fn lift(&self, position: Vec2) -> Vec3 {
        level(position).with_y(self.terrain.as_ref().map_or(0.0, |terrain| terrain.surface_at(position)))
    }

    pub fn eye(&self) -> Vec3 {
        eye_of(&self.transform, &self.clip_from_view)
    }

    /// A point's pixel, and the pixels that a metre spans there. `None` behind the camera.
    #[inline]
    pub fn project(&self, point: Vec3) -> Option<(Vec2, f32)> {
        let clip = self.clip_from_map * point.extend(1.0);
        let half = self.viewport.half_size() / clip.w;
        (clip.w > 0.0 && clip.z <= clip.w)
            .then(|| (self.viewport.center() + Vec2::new(clip.x, -clip.y) * half, self.focal_pixels / clip.w))
    }

    /// The pixels that a metre spans at a sphere's centre, if any of it may be on screen.
    #[inline]
    pub fn sees(&self, centre: Vec3, radius: f32) -> Option<f32> {
        match self.project(centre) {
            Some((pixel, scale)) => ((pixel - self.viewport.center()).abs() - 1.5 * radius * scale)
                .cmple(self.viewport.half_size())
                .all()
                .then_some(scale),
            None => (centre.distance_squared(self.eye()) < 4.0 * radius * radius).then_some(f32::MAX),
        }
    }

    /// Whether any of a box may be on screen.
    pub fn sees_box(&self, min: Vec3, max: Vec3) -> bool {
        let corner = |bits: u8| Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), max, min);
        let corners: [Vec4; 8] = std::array::from_fn(|bits| self.clip_from_map * corner(bits as u8).extend(1.0));
        let is_beyond = |side: Vec2| corners.iter().all(|clip| clip.xy().dot(side) > clip.w);
        ![Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].into_iter().any(is_beyond)
    }

    pub fn ray(&self, pixel: Vec2) -> (Vec3, Vec3) {
        let ndc = (pixel - self.viewport.center()) / self.viewport.half_size() * Vec2::new(1.0, -1.0);
        let [near, far] = [1.0, 0.01].map(|depth| self.clip_from_view.inverse().project_point3(ndc.extend(depth)));
        (
            self.transform.transform_point(near),
            self.transform.affine().transform_vector3(far - near).normalize_or_zero(),
        )
    }

    /// Where a pixel's ray meets the ground, ignoring walls.
    pub fn ground(&self, pixel: Vec2) -> Vec2 {
        let (origin, direction) = self.ray(pixel);
        let to_floor = self.reach_to_floor(origin, direction);
        let mut reach = if self.terrain.is_some() { 0.0 } else { to_floor };
        for _ in 0..MAX_RAY_STEPS {
            let point = origin + direction * reach;
            let height = point.y - self.lift(point.xz()).y;
            if height <= 0.0 || reach >= to_floor {
                break;
            }
            reach = to_floor.min(reach + (RAY_STEP_SHARE * height).max(LEAST_RAY_STEP));
        }
        (origin + direction * reach).xz()
    }

    /// How far a ray goes before it is below all the ground.
    fn reach_to_floor(&self, origin: Vec3, direction: Vec3) -> f32 {
        let floor = self.terrain.as_ref().map_or(0.0, |terrain| terrain.floor());
        ((origin.y - floor) / (-direction.y).max(1e-6)).clamp(0.0, MAX_REACH)
    }

    /// A rectangle round all the cells that may be in view.
    pub fn cells(&self) -> CellRect {
        let rays = self.corners().map(|pixel| self.ray(pixel));
        let far = rays.map(|(origin, direction)| (origin + direction * self.reach_to_floor(origin, direction)).xz());
        let near = self.terrain.is_some().then(|| self.eye().xz());
        CellRect::covering(crate::math::bounds(far.into_iter().chain(near)))
    }

    fn corners(&self) -> [Vec2; 4] {
        let Rect { min, max } = self.viewport;
        [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)]
    }

    /// The ground under the corners of the window.
    pub fn footprint(&self) -> [Vec2; 4] {
        self.corners().map(|pixel| self.ground(pixel))
    }

    /// The direction on the map that is up on the screen.
    pub fn up(&self) -> Vec2 {
        -self.transform.right().xz().perp().normalize_or(Vec2::Y)
    }

    /// The direction on the map for one that is right and up on the screen.
    pub fn along_ground(&self, screen: Vec2) -> Vec2 {
        self.up() * screen.y + self.up().perp() * screen.x
    }

    /// Whether any of a unit's body, seen as a capsule, lies in a rectangle of pixels.
    #[inline]
    pub fn touches(&self, rect: Rect, feet: Vec3, radius: f32) -> bool {
        let at_height = |height: f32| self.project(feet + Vec3::Y * height);
        let in_reach =
            |&(low, scale): &(Vec2, f32)| rect.inflate(2.0 * body_height(radius) * scale + 2.0).contains(low);
        let Some((low, scale)) = at_height(0.5 * radius).filter(in_reach) else { return false };
        let Some((high, _)) = at_height(body_height(radius) - 0.7 * radius) else { return false };
        let on_axis = |point: Vec2| {
            low.lerp(high, ((point - low).dot(high - low) / low.distance_squared(high).max(1e-6)).clamp(0.0, 1.0))
        };
        // Projecting back and forth between two convex shapes closes in on their nearest points.
        let nearest = (0..3).fold(low, |point, _| on_axis(point.clamp(rect.min, rect.max)));
        nearest.distance(nearest.clamp(rect.min, rect.max)) <= (radius * scale).max(2.0)
    }
}

#[derive(SystemParam)]
pub(crate) struct Sight<'w, 's> {
    cameras: Cameras<'w, 's>,
    lenses: Query<
        'w,
        's,
        (&'static Camera, &'static Projection, &'static Transform, &'static GlobalTransform, Has<ChildOf>),
    >,
    physics: ReadRapierContext<'w, 's>,
    battlefield: Res<'w, Battlefield>,
}

impl Sight<'_, '_> {
    /// `None` with no active camera, or while its window is minimised.
    pub fn view(&self) -> Option<View> {
        let (camera, projection, local, global, has_parent) = self.lenses.get(self.cameras.active()?).ok()?;
        let size = self.cameras.window_size()?;
        let viewport = if camera.viewport.is_some() { camera.logical_viewport_rect() } else { None };
        let transform = if has_parent { *global } else { (*local).into() };
        let transform = (self.battlefield.frame().world_from_map().inverse() * transform.affine()).into();
        let view = View::new(projection, transform, viewport.unwrap_or(Rect::from_corners(Vec2::ZERO, size)));
        let is_level = self.battlefield.terrain().is_level() && self.battlefield.terrain().floor() == 0.0;
        Some(View { terrain: (!is_level).then(|| self.battlefield.terrain().clone()), ..view })
    }

    /// The position under a pixel: on the first fixed collider that its ray hits, or else on the ground.
    pub fn pick(&self, pixel: Vec2) -> Option<Vec2> {
        let view = self.view()?;
        let (origin, direction) = view.ray(pixel);
        let to_world = self.battlefield.frame().world_from_map();
        let hit = self.physics.single().ok().and_then(|physics| {
            let solid = QueryFilter::only_fixed().exclude_sensors();
            physics.cast_ray(
                to_world.transform_point3(origin),
                to_world.transform_vector3(direction),
                MAX_REACH,
                false,
                solid,
            )
        });
        // A little further on, so that a hit on a wall's face is inside the wall.
        Some(hit.map_or(view.ground(pixel), |(_, distance)| (origin + direction * (distance + 0.02)).xz()))
    }
}
