// The ground: an endless meadow, or land with a relief. In the lean lighting, shadows are painted on it.

// Each texel has the bits of a height, and a colour.
@group(#{SCENE_GROUP}) @binding(1) var relief: texture_2d<u32>;
@group(#{SCENE_GROUP}) @binding(2) var soils: texture_2d<f32>;
@group(#{SCENE_GROUP}) @binding(3) var covers: texture_2d<f32>;
@group(#{SCENE_GROUP}) @binding(4) var ground_sampler: sampler;

// The land's depth is this share of the true one, and less is further. So a coarse mesh of it hides nothing that lies on
// the true ground.
const LAND_DEPTH = 0.985;
// Beyond the map the ground is darker, and within so many metres all meadow.
const OFF_MAP_SHADE = 0.62;
const FADE_METRES = 30.0;
const FAR_MEADOW = vec4f(0.45, 0.57, 0.30, 0.0);

fn is_on_map(at: vec2f) -> bool {
    return all(abs(at * 2.0 - scene.map_size) < scene.map_size);
}

fn metres_off_map(at: vec2f) -> f32 {
    return distance(at, clamp(at, vec2f(0.0), scene.map_size));
}

fn sun_share() -> f32 {
#ifdef SHADED
    return 0.0;
#else
    return 1.0;
#endif
}

struct MeadowOut {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
}

fn on_meadow(at: vec2f) -> MeadowOut {
    return MeadowOut(to_clip(vec3f(at.x, 0.0, at.y)), at);
}

@vertex fn meadow(@builtin(vertex_index) index: u32) -> MeadowOut {
    return on_meadow(scene.eye.xz + strip_corner(index) * scene.meadow_metres);
}

@vertex fn meadow_shadow(in: MeshIn) -> MeadowOut {
    let point = placed(in);
    return on_meadow(point.xz - TO_SUN.xz * (point.y / TO_SUN.y));
}

// A smooth wave from 0 to 1 with period 1, cheaper than a sine.
fn wave(x: vec2f) -> vec2f {
    let saw = abs(fract(x) * 2.0 - 1.0);
    return saw * saw * (3.0 - 2.0 * saw);
}

// Broad patches of lush, dry and bare ground.
fn meadow_patches(at: vec2f, grain: f32) -> vec3f {
    let broad = wave(at * vec2f(0.019, 0.023) + wave(at.yx * 0.031) * 0.35);
    let fine = wave(at.yx * vec2f(0.083, 0.067) + broad * 0.6);
    let dryness = (broad.x + broad.y) * 0.34 + (fine.x + fine.y) * 0.16 + grain * 0.12;
    let color = mix(vec3f(0.115, 0.235, 0.062), vec3f(0.235, 0.325, 0.085), dryness);
    return mix(color, vec3f(0.35, 0.31, 0.14), saturate(dryness * 7.0 - 5.6) * 0.7);
}

@fragment fn meadow_color(in: MeadowOut) -> @location(0) vec4f {
    let from_eye = vec3f(in.at.x, 0.0, in.at.y) - scene.eye;
    let skewed = vec2f(in.at.x * 0.56 + in.at.y * 0.2, in.at.y * 0.6 - in.at.x * 0.12);
#ifdef DETAILED
    let grain = grass_grain(in.at, from_eye);
    let albedo = meadow_patches(skewed, 5.0 * (grain.r - 1.0)) * grain * select(OFF_MAP_SHADE, 1.0, is_on_map(in.at));
#else
    // Triangular facets.
    let inside = fract(skewed);
    let facet = floor(skewed) + select(vec2f(0.33, 0.67), vec2f(0.67, 0.33), inside.x > inside.y);
    let scrambled = fract(facet * vec2f(0.3183, 0.7071)) * 17.0;
    let grain = (fract(scrambled.x * scrambled.y + facet.x * 0.137) - 0.5) * legibility(0.8, from_eye);
    let albedo = meadow_patches(facet, grain) * (select(OFF_MAP_SHADE, 1.0, is_on_map(in.at)) + grain * 0.05);
#endif
    var surface = matte(albedo, from_eye, UP);
    surface.sun = sun_share();
    return shade(surface, in.clip);
}

// The four samples round a point, and their shares of it.
struct Around {
    heights: vec4f,
    colors: vec4u,
    weights: vec4f,
}

fn relief_around(at: vec2f) -> Around {
    let inside = clamp(at * scene.samples_per_metre, vec2f(0.0), scene.relief_size - 1.001);
    let first = vec2u(inside);
    let north = vec4u(textureLoad(relief, first, 0).xy, textureLoad(relief, first + vec2u(1u, 0u), 0).xy);
    let south = vec4u(textureLoad(relief, first + vec2u(0u, 1u), 0).xy, textureLoad(relief, first + 1u, 0).xy);
    let share = fract(inside);
    let across = vec2f(1.0 - share.x, share.x);
    let weights = vec4f(across * (1.0 - share.y), across * share.y);
    return Around(bitcast<vec4f>(vec4u(north.xz, south.xz)), vec4u(north.yw, south.yw), weights);
}

fn ground_height(at: vec2f) -> f32 {
    if scene.relief_size.x == 0.0 { return 0.0; }
    let around = relief_around(at);
    return dot(around.heights, around.weights);
}

struct LandOut {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
#ifndef DETAILED
    @location(1) color: vec4f,
#endif
}

fn on_land(point: vec3f, color: vec4f) -> LandOut {
    var out: LandOut;
    out.clip = to_clip(point);
    out.from_eye = point - scene.eye;
#ifndef DETAILED
    out.color = vec4f(to_linear(color.rgb), color.a);
#endif
    return out;
}

@vertex fn land(in: MeshIn) -> LandOut {
    var out = on_land(in.position, in.color);
    out.clip.z *= LAND_DEPTH;
    return out;
}

fn unpacked(color: u32) -> vec4f {
    return vec4f((vec4u(color) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0;
}

@vertex fn land_shadow(in: MeshIn) -> LandOut {
    let point = placed(in);
#ifdef ANIMATED
    let height = point.y - in.position_and_scale.y;
#else
    let height = point.y - ground_height(point.xz);
#endif
    let at = point.xz - TO_SUN.xz * (height / TO_SUN.y);
    let around = relief_around(at);
    let bits = around.colors;
    let color = mat4x4f(unpacked(bits.x), unpacked(bits.y), unpacked(bits.z), unpacked(bits.w)) * around.weights;
    return on_land(vec3f(at.x, dot(around.heights, around.weights), at.y), color);
}

#ifdef DETAILED
fn land_surface(in: LandOut) -> Surface {
    let at = in.from_eye.xz + scene.eye.xz;
    let uv = (at * scene.samples_per_metre + 0.5) / scene.relief_size;
    // The map's edge runs on, and would streak the distance with its roads. Only water does.
    let beyond = saturate(metres_off_map(at) / FADE_METRES);
    let soil = mix(textureSampleLevel(soils, ground_sampler, uv, 0.0), FAR_MEADOW, beyond);
    let cover = textureSampleLevel(covers, ground_sampler, uv, 0.0) * vec4f(vec3f(1.0 - beyond), 1.0);
    // Slopes from the table are smooth, and the same however coarse the mesh is.
    let reach = 0.6 / scene.samples_per_metre;
    let before = vec2f(ground_height(at - vec2f(reach, 0.0)), ground_height(at - vec2f(0.0, reach)));
    let rise = vec2f(ground_height(at + vec2f(reach, 0.0)), ground_height(at + vec2f(0.0, reach))) - before;
    var surface = covered(soil, cover, in.from_eye, normalize(vec3f(-rise.x, 2.0 * reach, -rise.y)));
    surface.albedo *= select(OFF_MAP_SHADE, 1.0, is_on_map(at));
    return surface;
}
#else
// Faint facets from close by, or square slabs with joints.
fn land_surface(in: LandOut) -> Surface {
    let at = in.from_eye.xz + scene.eye.xz;
    let is_paved = in.color.a > 0.6;
    let laid = select(vec2f(at.x * 0.9 + at.y * 0.4, at.y - at.x * 0.3), at * 0.8, is_paved);
    let scrambled = fract(floor(laid) * vec2f(0.3183, 0.7071)) * 17.0;
    let inside = fract(laid);
    let joint = select(0.0, 0.16, is_paved && min(inside.x, inside.y) < 0.07);
    let grain = (fract(scrambled.x * scrambled.y) - 0.5) * (0.05 + 0.12 * in.color.a);
    let tone = select(OFF_MAP_SHADE, 1.0, is_on_map(at)) + (grain - joint) * legibility(0.3, in.from_eye);
    return matte(in.color.rgb * tone, in.from_eye, facet_normal(in.from_eye));
}
#endif

@fragment fn land_color(in: LandOut) -> @location(0) vec4f {
    var surface = land_surface(in);
#ifdef SHADED
    surface.normal = UP;
#endif
    surface.sun = sun_share();
    return shade(surface, in.clip);
}
