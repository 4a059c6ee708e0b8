// A fixed sun and sky, which a software adapter can afford.

fn to_clip(point: vec3f) -> vec4f {
    return scene.clip_from_map * vec4f(point, 1.0);
}

// The light that falls on smoke.
fn light_in_air() -> vec3f {
    return SKYLIGHT + 0.7 * SUNLIGHT;
}

// The brightness of the sky, as a share of the day's.
fn sky_share() -> vec3f {
    return vec3f(1.0);
}

fn develop(color: vec3f, from_eye: vec3f, pixel: vec4f) -> vec4f {
    return vec4f(mix(color, scene.haze, haze_share(from_eye)), 1.0);
}

fn shade(surface: Surface, pixel: vec4f) -> vec4f {
    let sunlight = SUNLIGHT * max(dot(surface.normal, TO_SUN), 0.0) * surface.sun;
    let skylight = SKYLIGHT * (0.9 + 0.15 * surface.normal.y + 0.1 * (1.0 - surface.sun));
    return develop(surface.albedo * (sunlight + skylight) + surface.glow, surface.from_eye, pixel);
}
