// The sky, and puffs of smoke.

const ZENITH = vec3f(0.13, 0.30, 0.66);
const CLOUD = vec3f(0.95, 0.94, 0.92);
const FLASH = vec3f(1.0, 0.66, 0.24);

fn sky_color(way: vec3f) -> vec3f {
    let height = max(way.y, 0.0);
    let clear = mix(scene.haze, ZENITH, 1.0 - exp(-3.6 * height));
    let overhead = way.xz / (height + 0.14) * 1.3 + scene.seconds * vec2f(0.012, -0.004);
    let density = 0.58 * noise(overhead) + 0.28 * noise(overhead * 2.3) + 0.14 * noise(overhead * 5.7);
    let cloud = CLOUD * (1.0 - 0.25 * smoothstep(0.62, 0.85, density));
    let clouded = mix(clear, cloud, smoothstep(0.52, 0.68, density) * smoothstep(0.01, 0.16, height));
    let towards_sun = max(dot(way, TO_SUN), 0.0);
    return clouded + SUNLIGHT * (0.25 * pow(towards_sun, 16.0) + 6.0 * pow(towards_sun, 500.0));
}

struct SkyOut {
    @builtin(position) clip: vec4f,
    @location(0) way: vec3f,
}

@vertex fn sky(@builtin(vertex_index) index: u32) -> SkyOut {
    let corner = strip_corner(index);
    return SkyOut(vec4f(corner, 0.0, 1.0), (scene.ray_from_screen * vec4f(corner, 1.0, 0.0)).xyz);
}

@fragment fn sky_above(in: SkyOut) -> @location(0) vec4f {
    if in.way.y < 0.0 { discard; }
    return vec4f(sky_color(normalize(in.way)), 1.0);
}

struct PuffOut {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) corner: vec2f,
    @location(2) opacity_flash_and_seed: vec3f,
}

@vertex fn puff(@builtin(vertex_index) index: u32, @location(0) sphere: vec4f, @location(1) looks: vec3f) -> PuffOut {
    let corner = strip_corner(index);
    let across = normalize(scene.ray_from_screen[0].xyz) * corner.x + normalize(scene.ray_from_screen[1].xyz) * corner.y;
    let point = sphere.xyz + across * sphere.w;
    return PuffOut(to_clip(point), point - scene.eye, corner, looks);
}

// The colour is premultiplied, so that a flash can add light.
@fragment fn puff_color(in: PuffOut) -> @location(0) vec4f {
    let looks = in.opacity_flash_and_seed;
    let core = saturate(1.0 - dot(in.corner, in.corner));
#ifdef DETAILED
    let billow = noise(in.corner * 1.9 + looks.z * 57.0);
#else
    let billow = 0.5;
#endif
    let opacity = looks.x * core * core * (0.4 + 1.2 * billow);
    let smoke = develop(light_in_air() * (0.72 + 0.12 * in.corner.y + 0.1 * billow), in.from_eye, in.clip).rgb;
    let flash = looks.y * core * core * core;
    return vec4f(smoke * opacity + (FLASH + core * core) * flash, min(opacity + 0.5 * flash, 1.0));
}
