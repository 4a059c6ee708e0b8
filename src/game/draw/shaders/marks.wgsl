// Flat rings and rectangles, on the ground or on the screen.

struct MarkIn {
    @builtin(vertex_index) index: u32,
    @location(0) centre_and_axis: vec4f,
    @location(1) half_width_hole_and_height: vec3f,
    @location(2) color: vec4f,
}

struct MarkOut {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) color: vec4f,
    @location(2) hole: f32,
}

fn mark_position(in: MarkIn) -> vec2f {
    let axis = in.centre_and_axis.zw;
    let across = vec2f(-axis.y, axis.x) * (in.half_width_hole_and_height.x / max(length(axis), 1e-9));
    return in.centre_and_axis.xy + axis * strip_corner(in.index).x + across * strip_corner(in.index).y;
}

fn mark_out(in: MarkIn, clip: vec4f) -> MarkOut {
    return MarkOut(clip, strip_corner(in.index), vec4f(to_linear(in.color.rgb), in.color.a), in.half_width_hole_and_height.y);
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
    let inner = select(saturate((radius - in.hole) / pixel + 0.5), 1.0, abs(in.hole) < 1e-5);
    return vec4f(in.color.rgb, in.color.a * select(saturate((1.0 - radius) / pixel + 0.3) * inner, 1.0, in.hole < -0.5));
}
