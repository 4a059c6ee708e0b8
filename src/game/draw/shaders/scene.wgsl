// What all the shaders share. `gpu/pipelines.rs` joins these files into one, with one of the two lightings.
// Positions are in the map's space.

struct Scene {
    clip_from_map: mat4x4f,
    world_from_map: mat4x4f,
    // It takes a point of the screen to a direction.
    ray_from_screen: mat4x4f,
    eye: vec3f,
    // The pixels that a metre spans, one metre from the eye.
    focal_pixels: f32,
    haze: vec3f,
    // It is zero where the game's own fog holds.
    inverse_haze_distance: f32,
    map_size: vec2f,
    // It is zero while the ground is all level grass.
    relief_size: vec2f,
    samples_per_metre: f32,
    seconds: f32,
    meadow_metres: f32,
}

@group(#{SCENE_GROUP}) @binding(0) var<uniform> scene: Scene;

const TO_SUN = vec3f(-0.46, 0.78, 0.42);
const SUNLIGHT = vec3f(0.80, 0.72, 0.56);
const SKYLIGHT = vec3f(0.42, 0.48, 0.60);
const UP = vec3f(0.0, 1.0, 0.0);

// What a lighting's `shade` turns into a colour.
struct Surface {
    albedo: vec3f,
    from_eye: vec3f,
    normal: vec3f,
    roughness: f32,
    metallic: f32,
    glow: vec3f,
    // The lean lighting has no shadow maps, and is told how much of the sun gets here.
    sun: f32,
}

fn matte(albedo: vec3f, from_eye: vec3f, normal: vec3f) -> Surface {
    return Surface(albedo, from_eye, normal, 1.0, 0.0, vec3f(0.0), 1.0);
}

// From sRGB, nearly.
fn to_linear(color: vec3f) -> vec3f {
    return color * (color * (color * 0.305 + 0.682) + 0.013);
}

fn haze_share(from_eye: vec3f) -> f32 {
    return min(dot(from_eye, from_eye) * scene.inverse_haze_distance * scene.inverse_haze_distance * 0.9, 1.0);
}

fn strip_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
}

fn facet_normal(from_eye: vec3f) -> vec3f {
    return normalize(cross(dpdy(from_eye), dpdx(from_eye)));
}

// A number from 0 to 1 for each whole point.
fn scatter(cell: vec2f) -> f32 {
    let mixed = fract(cell * vec2f(0.3183, 0.7071) + vec2f(0.13, 0.57)) * 23.0;
    return fract(mixed.x * mixed.y * (mixed.x + mixed.y));
}

// Smooth noise from 0 to 1, and then its gradient.
fn sloped_noise(at: vec2f) -> vec3f {
    let cell = floor(at);
    let inside = at - cell;
    let share = inside * inside * (3.0 - 2.0 * inside);
    let first = scatter(cell);
    let rise = vec2f(scatter(cell + vec2f(1.0, 0.0)), scatter(cell + vec2f(0.0, 1.0))) - first;
    let twist = scatter(cell + 1.0) - first - rise.x - rise.y;
    let gradient = 6.0 * inside * (1.0 - inside) * (rise + twist * share.yx);
    return vec3f(first + dot(rise, share) + twist * share.x * share.y, gradient);
}

fn noise(at: vec2f) -> f32 {
    return sloped_noise(at).x;
}

// How much of a pattern of some size shows at a distance. It fades before it would shimmer.
fn legibility(metres: f32, from_eye: vec3f) -> f32 {
    return saturate(metres * scene.focal_pixels / length(from_eye) * 0.4 - 0.5);
}
