//! Between the window's pixels and the battlefield, through the camera that gives commands.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use bevy_rapier3d::prelude::{QueryFilter, ReadRapierContext};

use crate::sim::Battlefield;

/// A ray that misses the ground, near the horizon, counts as landing this far away.
const MAX_REACH: f32 = 5000.0;

/// Marks the camera that the player selects and orders through, and that Tercio draws on.
#[derive(Component, Reflect, Debug, Clone, Copy, Default, bevy::render::extract_component::ExtractComponent)]
#[reflect(Component, Default)]
pub struct CommandCamera;

/// The point on the ground at a position of the map.
pub(crate) fn lift(position: Vec2) -> Vec3 {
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
#[derive(Debug, Clone, Copy)]
pub(crate) struct View {
    clip_from_map: Mat4,
    clip_from_view: Mat4,
    transform: GlobalTransform,
    /// The pixels that a cell spans, one unit of depth from the eye.
    focal_pixels: f32,
    pub viewport: Rect,
}

impl View {
    /// `transform` is the camera's in the map's space.
    pub fn new(projection: &Projection, transform: GlobalTransform, viewport: Rect) -> Self {
        let mut projection = projection.clone();
        projection.update(viewport.width().max(1.0), viewport.height().max(1.0));
        let clip_from_view = projection.get_clip_from_view();
        let clip_from_map = clip_from_view * transform.to_matrix().inverse();
        let focal_pixels = clip_from_view.y_axis.y * viewport.half_size().y / transform.scale().y;
        Self { clip_from_map, clip_from_view, transform, focal_pixels, viewport }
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
        (origin + direction * (origin.y / (-direction.y).max(1e-6)).clamp(0.0, MAX_REACH)).xz()
    }

    /// The ground under the corners of the window.
    pub fn footprint(&self) -> [Vec2; 4] {
        let Rect { min, max } = self.viewport;
        [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)].map(|pixel| self.ground(pixel))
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
    cameras: Query<
        'w,
        's,
        (&'static Camera, &'static Projection, &'static Transform, &'static GlobalTransform, Has<ChildOf>),
        With<CommandCamera>,
    >,
    windows: Query<'w, 's, &'static Window, With<PrimaryWindow>>,
    physics: ReadRapierContext<'w, 's>,
    battlefield: Res<'w, Battlefield>,
}

impl Sight<'_, '_> {
    pub fn view(&self) -> Option<View> {
        let ((camera, projection, local, global, has_parent), window) =
            (self.cameras.iter().next()?, self.windows.iter().next()?);
        let viewport = camera.logical_viewport_rect().filter(|_| camera.viewport.is_some());
        let transform = if has_parent { *global } else { (*local).into() };
        let transform = (self.battlefield.frame().world_from_map().inverse() * transform.affine()).into();
        Some(View::new(projection, transform, viewport.unwrap_or(Rect::from_corners(Vec2::ZERO, window.size()))))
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
