//! What the shaders know of a view.

use bevy::prelude::*;
use bevy::render::view::ExtractedView;

use crate::game::draw::canvas::{Canvas, HAZE, Lighting};
use crate::game::view::sight::eye_of;

/// Haze hides all at this many times the eye's height and so many metres, and so many more towards the horizon.
const HAZE_HEIGHTS: f32 = 6.0;
const HAZE_METRES: f32 = 90.0;
const VISTA_METRES: f32 = 330.0;
/// The vista opens once the sine of the camera's pitch is under this.
const VISTA_SINE: f32 = 0.45;
/// With no haze the meadow reaches this many metres.
const MEADOW_METRES: f32 = 4000.0;

pub(super) struct Scene {
    /// The shader's `Scene`.
    pub uniform: Vec<f32>,
    pub sees_sky: bool,
}

impl Scene {
    pub fn new(view: &ExtractedView, canvas: &Canvas) -> Self {
        let world_from_view = view.world_from_view.to_matrix();
        let clip_from_world = view.clip_from_world.unwrap_or_else(|| view.clip_from_view * world_from_view.inverse());
        let map_from_world = canvas.world_from_map.inverse();
        let eye = map_from_world.transform_point3(eye_of(&view.world_from_view, &view.clip_from_view));
        let is_parallel = view.clip_from_view.w_axis.w == 1.0;
        let lens = Vec2::new(view.clip_from_view.x_axis.x, view.clip_from_view.y_axis.y);
        let focal_pixels = view.viewport.w as f32 * if is_parallel { 1.0 } else { lens.y / 2.0 };
        let ray_from_screen = map_from_world * world_from_view * Mat4::from_scale(lens.recip().extend(-1.0));
        let rise = |screen: Vec2| ray_from_screen.transform_vector3(screen.extend(1.0)).normalize_or_zero().y;

        let vista = (1.0 + rise(Vec2::ZERO) / VISTA_SINE).clamp(0.0, 1.0) * VISTA_METRES;
        let haze_metres = HAZE_HEIGHTS * (eye.y - canvas.height_in_view).max(0.0) + HAZE_METRES + vista;
        let (inverse_haze, meadow_metres) = match canvas.lighting {
            Lighting::Game => (0.0, MEADOW_METRES),
            Lighting::Lean | Lighting::Daylight => (haze_metres.recip(), 1.1 * haze_metres),
        };
        let relief = canvas.relief.as_ref().map(|relief| relief.size.as_vec2().extend(1.0 / relief.step as f32));
        let relief = relief.unwrap_or_default();
        let vectors = [
            eye.extend(focal_pixels),
            HAZE.to_linear().to_vec3().extend(inverse_haze),
            canvas.ground.unwrap_or_default().extend(relief.x).extend(relief.y),
            Vec4::new(relief.z, canvas.seconds, meadow_metres, 0.0),
        ];
        let matrices = [clip_from_world * canvas.world_from_map, canvas.world_from_map, ray_from_screen];
        let uniform = matrices.iter().flat_map(Mat4::to_cols_array).chain(vectors.iter().flat_map(Vec4::to_array));
        Self { uniform: uniform.collect(), sees_sky: canvas.has_sky && !is_parallel && rise(Vec2::Y) > 0.0 }
    }
}
