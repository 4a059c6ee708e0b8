struct Scene {
    clip_from_map: mat4x4f,
    eye: vec3f,
    // Pixels that a metre spans, one metre from the eye.
    focal_pixels: f32,
    haze: vec3f,
    inverse_haze_distance: f32,
    map_size: vec2f,
    // Zero while the ground is all level grass.
    relief_size: vec2f,
    samples_per_metre: f32,
}

@group(0) @binding(0) var<uniform> scene: Scene;
// The bits of a height, and a colour.
@group(0) @binding(1) var<storage, read> relief: array<vec2u>;
@group(1) @binding(0) var<storage, read> frames: array<vec2u>;
@group(1) @binding(1) var skin: texture_2d<f32>;
@group(1) @binding(2) var skin_sampler: sampler;

// Five clips of 25 frames, as `model/bake.rs` lays them out.
const ROWS = 125u;
const TO_SUN = vec3f(-0.46, 0.78, 0.42);
const SUNLIGHT = vec3f(0.80, 0.72, 0.56);
const SKYLIGHT = vec3f(0.42, 0.48, 0.60);

// sRGB to linear, nearly.
fn linear(color: vec3f) -> vec3f {
    return color * (color * (color * 0.305 + 0.682) + 0.013);
}

fn hazed(color: vec3f, distance: f32) -> vec4f {
    let depth = distance * scene.inverse_haze_distance;
    return vec4f(mix(color, scene.haze, min(depth * depth * 0.9, 1.0)), 1.0);
}

// Meshes

struct MeshIn {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) uv_opacity_and_cutoff: vec4f,
    @location(2) color: vec4f,
    @location(3) position_and_scale: vec4f,
    @location(4) pose: vec4f,
    @location(5) blend: f32,
    @location(6) team: vec4f,
    @location(7) lean: vec4f,
}

struct MeshOut {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) color: vec4f,
    @location(2) uv_opacity_and_cutoff: vec4f,
}

fn baked(row: u32) -> vec3f {
    let packed = frames[row];
    return vec3f(unpack2x16snorm(packed.x), unpack2x16snorm(packed.y).x);
}

fn between_frames(vertex: u32, frame: f32) -> vec3f {
    let row = vertex * ROWS + u32(frame);
    return mix(baked(row), baked(row + 1u), fract(frame));
}

fn animated_position(in: MeshIn) -> vec3f {
    let local = mix(between_frames(in.index, in.pose.z), between_frames(in.index, in.pose.w), in.blend);
    let heading = in.pose.xy;
    let turned = vec3f(local.z * heading.x + local.x * heading.y, local.y, local.z * heading.y - local.x * heading.x);
    let leaning = turned + vec3f(-in.lean.x * turned.y, dot(in.lean.xy, turned.xz), -in.lean.y * turned.y);
    return in.position_and_scale.xyz + leaning * in.position_and_scale.w;
}

fn rigid_position(in: MeshIn) -> vec3f {
    let turned = in.position + 2.0 * cross(in.pose.xyz, cross(in.pose.xyz, in.position) + in.pose.w * in.position);
    return in.position_and_scale.xyz + turned * in.position_and_scale.w;
}

fn solid(in: MeshIn, world: vec3f) -> MeshOut {
    let team = linear(in.team.rgb);
    let painted = linear(in.color.rgb) * mix(vec3f(1.0), team, in.color.a);
    // Darker towards the ground, which stands in for ambient occlusion.
    let color = mix(painted, team, in.team.a) * min(0.7 + 0.3 * abs(world.y - in.position_and_scale.y), 1.0);
    return MeshOut(scene.clip_from_map * vec4f(world, 1.0), world - scene.eye, vec4f(color, in.team.a), in.uv_opacity_and_cutoff);
}

@vertex fn animated(in: MeshIn) -> MeshOut { return solid(in, animated_position(in)); }
@vertex fn rigid(in: MeshIn) -> MeshOut { return solid(in, rigid_position(in)); }

fn light(color: vec3f, from_eye: vec3f) -> vec4f {
    let normal = normalize(cross(dpdy(from_eye), dpdx(from_eye)));
    let light = SUNLIGHT * max(dot(normal, TO_SUN), 0.0) + SKYLIGHT * (0.9 + 0.15 * normal.y);
    return hazed(color * light, length(from_eye));
}

@fragment fn lit(in: MeshOut) -> @location(0) vec4f { return light(in.color.rgb, in.from_eye); }

@fragment fn lit_texture(in: MeshOut) -> @location(0) vec4f {
    let texel = textureSample(skin, skin_sampler, in.uv_opacity_and_cutoff.xy);
    let color = light(in.color.rgb * mix(texel.rgb, vec3f(1.0), in.color.a), in.from_eye);
    let cutoff = in.uv_opacity_and_cutoff.w;
    // An even scatter of thresholds over the screen, for a negative cutoff.
    let dither = 0.01 + 0.98 * fract(dot(floor(in.clip.xy), vec2f(0.7548777, 0.5698403)));
    if texel.a * in.uv_opacity_and_cutoff.z < select(cutoff - 1e-4, dither, cutoff < 0.0) { discard; }
    return color;
}

// Dots

struct DotOut {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@vertex fn far_dot(@location(0) position: vec3f, @location(1) color: vec4f) -> DotOut {
    let lit_color = hazed(linear(color.rgb) * (0.7 * SKYLIGHT + 1.3 * color.a * color.a * SUNLIGHT), distance(position, scene.eye));
    return DotOut(scene.clip_from_map * vec4f(position, 1.0), lit_color);
}

@fragment fn flat_color(in: DotOut) -> @location(0) vec4f { return in.color; }

// Ground and shadows

struct GroundOut {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
}

fn on_ground(at: vec2f) -> GroundOut {
    return GroundOut(scene.clip_from_map * vec4f(at.x, 0.0, at.y, 1.0), at);
}

fn strip_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
}

fn cast_shadow(world: vec3f) -> GroundOut {
    return on_ground(world.xz - TO_SUN.xz * (world.y / TO_SUN.y));
}

@vertex fn plain(@builtin(vertex_index) index: u32) -> GroundOut {
    return on_ground(scene.eye.xz + strip_corner(index) * 1.1 / scene.inverse_haze_distance);
}

@vertex fn animated_shadow(in: MeshIn) -> GroundOut { return cast_shadow(animated_position(in)); }
@vertex fn rigid_shadow(in: MeshIn) -> GroundOut { return cast_shadow(rigid_position(in)); }

// A smooth wave from 0 to 1 with period 1, cheaper than a sine.
fn wave(x: vec2f) -> vec2f {
    let saw = abs(fract(x) * 2.0 - 1.0);
    return saw * saw * (3.0 - 2.0 * saw);
}

// Meadow in triangular facets. Each takes its colour from broad patches of lush, dry and bare ground.
fn ground(at: vec2f, light: vec3f) -> vec4f {
    let distance = length(vec3f(at - scene.eye.xz, scene.eye.y));
    let skewed = vec2f(at.x * 0.56 + at.y * 0.2, at.y * 0.6 - at.x * 0.12);
    let inside = fract(skewed);
    let facet = floor(skewed) + select(vec2f(0.33, 0.67), vec2f(0.67, 0.33), inside.x > inside.y);
    let scrambled = fract(facet * vec2f(0.3183, 0.7071)) * 17.0;
    let nearness = saturate(scene.focal_pixels / distance * 0.2 - 0.2);
    let grain = (fract(scrambled.x * scrambled.y + facet.x * 0.137) - 0.5) * nearness;
    let broad = wave(facet * vec2f(0.019, 0.023) + wave(facet.yx * 0.031) * 0.35);
    let fine = wave(facet.yx * vec2f(0.083, 0.067) + broad * 0.6);
    let dryness = (broad.x + broad.y) * 0.34 + (fine.x + fine.y) * 0.16 + grain * 0.12;
    var color = mix(vec3f(0.115, 0.235, 0.062), vec3f(0.235, 0.325, 0.085), dryness);
    color = mix(color, vec3f(0.35, 0.31, 0.14), saturate(dryness * 7.0 - 5.6) * 0.7);
    let on_map = all(abs(at * 2.0 - scene.map_size) < scene.map_size);
    return hazed(color * light * (select(0.62, 1.0, on_map) + grain * 0.05), distance);
}

@fragment fn sunny_ground(in: GroundOut) -> @location(0) vec4f { return ground(in.at, SKYLIGHT + SUNLIGHT * TO_SUN.y); }
@fragment fn shaded_ground(in: GroundOut) -> @location(0) vec4f { return ground(in.at, SKYLIGHT * 1.15); }

// Land: ground with a relief

// The land's depth is this share of the true one, and less is further. So a coarse mesh of it hides nothing that lies on
// the true ground.
const LAND_DEPTH = 0.985;

struct Around {
    samples: array<vec2u, 4>,
    weights: vec4f,
}

fn relief_around(at: vec2f) -> Around {
    let inside = clamp(at * scene.samples_per_metre, vec2f(0.0), scene.relief_size - 1.001);
    let width = u32(scene.relief_size.x);
    let first = u32(inside.y) * width + u32(inside.x);
    let share = fract(inside);
    let across = vec2f(1.0 - share.x, share.x);
    let samples = array(relief[first], relief[first + 1u], relief[first + width], relief[first + width + 1u]);
    return Around(samples, vec4f(across * (1.0 - share.y), across * share.y));
}

fn height_of(around: Around) -> f32 {
    let bits = vec4u(around.samples[0].x, around.samples[1].x, around.samples[2].x, around.samples[3].x);
    return dot(bitcast<vec4f>(bits), around.weights);
}

fn ground_height(at: vec2f) -> f32 {
    if scene.relief_size.x == 0.0 { return 0.0; }
    return height_of(relief_around(at));
}

struct LandOut {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) color: vec4f,
}

@vertex fn land(in: MeshIn) -> LandOut {
    let clip = scene.clip_from_map * vec4f(in.position, 1.0) * vec4f(1.0, 1.0, LAND_DEPTH, 1.0);
    return LandOut(clip, in.position - scene.eye, vec4f(linear(in.color.rgb), in.color.a));
}

// Faint facets from close by, or square slabs with joints.
fn land_color(in: LandOut) -> vec3f {
    let at = in.from_eye.xz + scene.eye.xz;
    let is_paved = in.color.a > 0.6;
    let laid = select(vec2f(at.x * 0.9 + at.y * 0.4, at.y - at.x * 0.3), at * 0.8, is_paved);
    let scrambled = fract(floor(laid) * vec2f(0.3183, 0.7071)) * 17.0;
    let inside = fract(laid);
    let joint = select(0.0, 0.16, is_paved && min(inside.x, inside.y) < 0.07);
    let grain = (fract(scrambled.x * scrambled.y) - 0.5) * (0.05 + 0.12 * in.color.a);
    let nearness = saturate(scene.focal_pixels * in.clip.w * 0.12 - 0.5);
    let on_map = all(abs(at * 2.0 - scene.map_size) < scene.map_size);
    return in.color.rgb * (select(0.62, 1.0, on_map) + (grain - joint) * nearness);
}

@fragment fn sunny_land(in: LandOut) -> @location(0) vec4f { return light(land_color(in), in.from_eye); }

fn cast_land_shadow(point: vec2f, height: f32) -> LandOut {
    let at = point - TO_SUN.xz * (height / TO_SUN.y);
    let around = relief_around(at);
    let world = vec3f(at.x, height_of(around), at.y);
    let colors = mat4x4f(
        unpack4x8unorm(around.samples[0].y), unpack4x8unorm(around.samples[1].y),
        unpack4x8unorm(around.samples[2].y), unpack4x8unorm(around.samples[3].y),
    );
    let color = colors * around.weights;
    return LandOut(scene.clip_from_map * vec4f(world, 1.0), world - scene.eye, vec4f(linear(color.rgb), color.a));
}

@vertex fn animated_land_shadow(in: MeshIn) -> LandOut {
    let world = animated_position(in);
    return cast_land_shadow(world.xz, world.y - in.position_and_scale.y);
}

@vertex fn rigid_land_shadow(in: MeshIn) -> LandOut {
    let world = rigid_position(in);
    return cast_land_shadow(world.xz, world.y - ground_height(world.xz));
}

@fragment fn shaded_land(in: LandOut) -> @location(0) vec4f {
    return hazed(land_color(in) * SKYLIGHT * 1.15, length(in.from_eye));
}

// Marks

struct MarkIn {
    @builtin(vertex_index) index: u32,
    @location(0) centre_and_axis: vec4f,
    @location(1) half_width_hole_and_height: vec3f,
    @location(2) color: vec4f,
}

struct MarkOut {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) hole: f32,
}

fn mark_position(in: MarkIn) -> vec2f {
    let axis = in.centre_and_axis.zw;
    let across = vec2f(-axis.y, axis.x) * (in.half_width_hole_and_height.x / max(length(axis), 1e-9));
    return in.centre_and_axis.xy + axis * strip_corner(in.index).x + across * strip_corner(in.index).y;
}

fn mark_out(in: MarkIn, clip: vec4f) -> MarkOut {
    return MarkOut(clip, strip_corner(in.index), vec4f(linear(in.color.rgb), in.color.a), in.half_width_hole_and_height.y);
}

// A little above the ground, so that marks show on a game's own ground mesh too.
@vertex fn ground_mark(in: MarkIn) -> MarkOut {
    let at = mark_position(in);
    return mark_out(in, scene.clip_from_map * vec4f(at.x, ground_height(at) + in.half_width_hole_and_height.z + 0.03, at.y, 1.0));
}

@vertex fn screen_mark(in: MarkIn) -> MarkOut {
    return mark_out(in, vec4f((mark_position(in) * 2.0 - 1.0) * vec2f(1.0, -1.0), 1.0, 1.0));
}

@fragment fn mark(in: MarkOut) -> @location(0) vec4f {
    let radius = length(in.corner);
    let pixel = max(fwidth(in.corner.x), 1e-4);
    let inner = select(saturate((radius - in.hole) / pixel + 0.5), 1.0, in.hole == 0.0);
    return vec4f(in.color.rgb, in.color.a * select(saturate((1.0 - radius) / pixel + 0.3) * inner, 1.0, in.hole < 0.0));
}
