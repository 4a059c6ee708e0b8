// Instanced meshes, rigid or animated, and the dots that stand for the furthest.

// Each vertex has a run of texels: its position and its packed normal in every baked frame.
@group(#{SHAPE_GROUP}) @binding(0) var frames: texture_2d<i32>;
@group(#{SHAPE_GROUP}) @binding(1) var skin: texture_2d<f32>;
@group(#{SHAPE_GROUP}) @binding(2) var skin_sampler: sampler;

struct MeshIn {
    @location(0) position: vec3f,
    @location(1) uv_opacity_and_cutoff: vec4f,
    @location(2) color: vec4f,
    // Roughness, metal, the share of its colour that glows, and whether its normal is baked.
    @location(3) finish: vec4f,
    @location(4) first_frame: u32,
    @location(5) position_and_scale: vec4f,
    @location(6) pose: vec4f,
    @location(7) blend: f32,
    @location(8) team: vec4f,
    @location(9) lean: vec4f,
}

struct MeshOut {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) color: vec4f,
#ifdef TEXTURED
    @location(2) uv_opacity_and_cutoff: vec4f,
#endif
#ifdef DETAILED
    @location(3) normal: vec3f,
    @location(4) finish: vec4f,
#endif
}

fn baked(texel: u32) -> vec4i {
    return textureLoad(frames, vec2u(texel % #{FRAMES_WIDTH}u, texel / #{FRAMES_WIDTH}u), 0);
}

fn between_frames(first_frame: u32, frame: f32) -> vec3f {
    let texel = first_frame + u32(frame);
    return mix(vec3f(baked(texel).xyz), vec3f(baked(texel + 1u).xyz), fract(frame)) / 32767.0;
}

// A normal is two bytes of the octahedral mapping.
fn baked_normal(first_frame: u32, frame: f32) -> vec3f {
    let bits = baked(first_frame + u32(frame + 0.5)).w;
    let folded = vec2f(f32(bits & 255), f32((bits >> 8u) & 255)) / 127.5 - 1.0;
    let height = 1.0 - abs(folded.x) - abs(folded.y);
    return normalize(vec3f(folded - sign(folded) * max(-height, 0.0), height));
}

// From a figure's own space, by its heading and the lean of the ground.
fn turned(in: MeshIn, local: vec3f) -> vec3f {
    let heading = in.pose.xy;
    let level = vec3f(local.z * heading.x + local.x * heading.y, local.y, local.z * heading.y - local.x * heading.x);
    return level + vec3f(-in.lean.x * level.y, dot(in.lean.xy, level.xz), -in.lean.y * level.y);
}

fn placed(in: MeshIn) -> vec3f {
#ifdef ANIMATED
    let first = between_frames(in.first_frame, in.pose.z);
    let offset = turned(in, mix(first, between_frames(in.first_frame, in.pose.w), in.blend));
#else
    let offset = in.position + 2.0 * cross(in.pose.xyz, cross(in.pose.xyz, in.position) + in.pose.w * in.position);
#endif
    return in.position_and_scale.xyz + offset * in.position_and_scale.w;
}

@vertex fn solid(in: MeshIn) -> MeshOut {
    let point = placed(in);
    let team = to_linear(in.team.rgb);
    let painted = to_linear(in.color.rgb) * mix(vec3f(1.0), team, in.color.a);
    var out: MeshOut;
    out.clip = to_clip(point);
    out.from_eye = point - scene.eye;
    out.color = vec4f(mix(painted, team, in.team.a), in.team.a);
#ifndef LIT
    // Darker towards the ground, which stands in for the shadows that a mesh casts on itself.
    out.color *= vec4f(vec3f(min(0.7 + 0.3 * abs(point.y - in.position_and_scale.y), 1.0)), 1.0);
#endif
#ifdef TEXTURED
    out.uv_opacity_and_cutoff = in.uv_opacity_and_cutoff;
#endif
#ifdef DETAILED
    out.finish = in.finish;
#ifdef ANIMATED
    let normal = baked_normal(in.first_frame, in.pose.z);
    out.normal = turned(in, mix(normal, baked_normal(in.first_frame, in.pose.w), in.blend));
#endif
#endif
    return out;
}

#ifdef TEXTURED
fn is_cut_out(in: MeshOut, alpha: f32) -> bool {
    let cutoff = in.uv_opacity_and_cutoff.w;
    // A negative cutoff asks for an even scatter of thresholds over the screen.
    let dither = 0.01 + 0.98 * fract(dot(floor(in.clip.xy), vec2f(0.7548777, 0.5698403)));
    return alpha * in.uv_opacity_and_cutoff.z < select(cutoff - 1e-4, dither, cutoff < 0.0);
}
#endif

@fragment fn solid_color(in: MeshOut) -> @location(0) vec4f {
    var surface = matte(in.color.rgb, in.from_eye, facet_normal(in.from_eye));
#ifdef TEXTURED
    let texel = textureSample(skin, skin_sampler, in.uv_opacity_and_cutoff.xy);
    surface.albedo *= mix(texel.rgb, vec3f(1.0), in.color.a);
#endif
#ifdef DETAILED
    if in.finish.w > 0.5 {
        // The back of a double-sided triangle has the front's normals.
        surface.normal = normalize(in.normal) * select(1.0, -1.0, dot(in.normal, surface.normal) < 0.0);
    }
    surface.roughness = in.finish.x;
    surface.metallic = in.finish.y;
    surface.glow = surface.albedo * in.finish.z;
    surface.albedo -= surface.glow;
#endif
    let color = shade(surface, in.clip);
#ifdef TEXTURED
    if is_cut_out(in, texel.a) { discard; }
#endif
    return color;
}

// Into one of Bevy's shadow maps.
@vertex fn caster(in: MeshIn) -> MeshOut {
    var out: MeshOut;
    out.clip = to_clip(placed(in));
    // What lies between the sun and a cascade still casts into it.
    if out.clip.w == 1.0 { out.clip.z = min(out.clip.z, 1.0); }
#ifdef TEXTURED
    out.uv_opacity_and_cutoff = in.uv_opacity_and_cutoff;
#endif
    return out;
}

#ifdef TEXTURED
@fragment fn caster_holes(in: MeshOut) {
    if is_cut_out(in, textureSample(skin, skin_sampler, in.uv_opacity_and_cutoff.xy).a) { discard; }
}
#endif

struct DotOut {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) albedo: vec3f,
}

@vertex fn far_dot(@location(0) position: vec3f, @location(1) color: vec4f) -> DotOut {
    return DotOut(to_clip(position), position - scene.eye, to_linear(color.rgb) * (0.32 + 0.9 * color.a * color.a));
}

@fragment fn dot_color(in: DotOut) -> @location(0) vec4f {
    return shade(matte(in.albedo, in.from_eye, UP), in.clip);
}
