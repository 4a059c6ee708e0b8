// What covers the ground from close by, at medium and high detail: grass, rock, roads, mud, slabs and water.

const ROAD = vec3f(0.47, 0.35, 0.18);
const MUD = vec3f(0.125, 0.078, 0.04);
const ROCK = vec3f(0.27, 0.235, 0.20);
const RIVER_BED = vec3f(0.30, 0.33, 0.19);
const DEEPS = vec3f(0.012, 0.075, 0.125);
const FOAM = vec3f(0.72, 0.78, 0.76);

// Blades and clumps, as a factor of the colour.
fn grass_grain(at: vec2f, from_eye: vec3f) -> vec3f {
    let skewed = vec2f(at.x * 0.8 + at.y * 0.6, at.y * 0.8 - at.x * 0.6);
    let clumps = (noise(skewed * 0.55) - 0.5) * legibility(1.8, from_eye);
    let tussocks = (noise(at * 2.3) - 0.5) * legibility(0.45, from_eye);
    let blades = (noise(skewed * 11.0) - 0.5) * legibility(0.1, from_eye);
    return 1.0 + clumps * vec3f(0.26, 0.16, 0.1) + tussocks * 0.17 + blades * 0.26;
}

// A share that fades over a cell becomes an edge, which wanders.
fn edged(share: f32, wander: f32, from_eye: vec3f) -> f32 {
    let width = clamp(length(from_eye) / scene.focal_pixels, 0.025, 0.4);
    return smoothstep(0.5 - width, 0.5 + width, share + wander * 4.0 * share * (1.0 - share));
}

fn with_slabs(bare: Surface, at: vec2f, share: f32) -> Surface {
    let laid = at * 1.1 + vec2f(0.5 * floor(at.y * 1.1), 0.0);
    let to_joint = 0.5 - abs(fract(laid) - 0.5);
    let joint = (1.0 - smoothstep(0.015, 0.05, min(to_joint.x, to_joint.y))) * legibility(0.2, bare.from_eye);
    let wear = (scatter(floor(laid)) - 0.5) * legibility(0.9, bare.from_eye);
    var surface = bare;
    surface.albedo *= 1.0 + share * (0.22 * wear - 0.35 * joint);
    return surface;
}

// Beds of rock lie level, and are split by cracks.
fn with_rock(bare: Surface, at: vec2f, height: f32, share: f32) -> Surface {
    let lumps = sloped_noise(at * 0.8 + height * 0.7);
    let bed = height * 1.3 + lumps.x * 0.9;
    let block = scatter(vec2f(floor(bed), floor((at.x + at.y) * 0.45 + scatter(vec2f(floor(bed))) * 7.0)));
    let ledge = smoothstep(0.0, 0.25, fract(bed));
    let pattern = (0.3 * block + 0.4 * ledge - 0.5) * legibility(0.8, bare.from_eye);
    var surface = bare;
    surface.albedo = mix(bare.albedo, ROCK * (1.0 + pattern + 0.3 * (lumps.x - 0.5)), share);
    surface.normal = normalize(bare.normal + share * vec3f(lumps.y, 0.5 - ledge, lumps.z) * 0.3);
    return surface;
}

// `depth` is in metres. The bed shows through the shallows, and the sky at a low angle.
fn with_water(bare: Surface, at: vec2f, depth: f32) -> Surface {
    let swell = sloped_noise(at * vec2f(0.3, 0.45) + scene.seconds * vec2f(0.16, 0.1));
    let ripple = sloped_noise(vec2f(at.x + at.y, at.y - at.x) * 1.1 + swell.x - scene.seconds * vec2f(0.5, 0.3));
    let slope = 0.07 * swell.yz * legibility(3.0, bare.from_eye) + 0.07 * ripple.yz * legibility(0.7, bare.from_eye);
    let normal = normalize(vec3f(-slope.x, 1.0, -slope.y));
    let mirrored = reflect(normalize(bare.from_eye), normal);
    let fresnel = 0.1 + 0.8 * pow(1.0 - saturate(dot(mirrored, normal)), 4.0);
    let bed = RIVER_BED * (0.85 + 0.3 * ripple.x);
    let lapping = 0.09 + 0.05 * sin(1.4 * scene.seconds + 9.0 * swell.x) + 0.1 * (ripple.x - 0.5);
    let foam = 0.7 * (1.0 - smoothstep(0.5 * lapping, lapping, depth));
    let body = mix(bed, DEEPS, 1.0 - exp(-depth * vec3f(1.9, 1.1, 0.8)));
    let wet = smoothstep(0.0, 0.03, depth);
    var surface = bare;
    surface.albedo = mix(bare.albedo, mix(body * (1.0 - fresnel), FOAM, foam), wet);
    surface.normal = mix(bare.normal, normal, wet);
    surface.roughness = mix(bare.roughness, 0.34, wet * (1.0 - foam));
    surface.glow = sky_color(vec3f(mirrored.x, abs(mirrored.y), mirrored.z)) * sky_share() * fresnel * wet;
    return surface;
}

// `cover` has the shares of road, mud and rock, and the water's depth. `soil` has a colour and the share of slabs.
fn covered(soil: vec4f, cover: vec4f, from_eye: vec3f, normal: vec3f) -> Surface {
    let point = scene.eye + from_eye;
    let at = point.xz;
    let grain = grass_grain(at, from_eye);
    let rough = noise(at * 1.4);
    let wander = (rough - 0.5) * 0.4;
    let slabs = edged(soil.a, 0.0, from_eye);
    var surface = matte(to_linear(soil.rgb) * mix(grain, vec3f(grain.b * 0.4 + 0.6), slabs), from_eye, normal);
    if slabs > 0.0 { surface = with_slabs(surface, at, slabs); }
    if cover.b > 0.0 { surface = with_rock(surface, at, point.y, edged(cover.b, 1.6 * wander, from_eye)); }
    if cover.g > 0.0 {
        let mud = edged(cover.g, 1.5 * wander, from_eye);
        let churn = sloped_noise(at * 0.6 + rough * 0.5);
        let puddle = mud * smoothstep(0.7, 0.74, churn.x * cover.g);
        surface.albedo = mix(surface.albedo, MUD * (1.35 - 0.8 * churn.x) * grain.b * grain.b, mud);
        surface.normal = normalize(surface.normal + (mud - puddle) * 0.15 * vec3f(churn.y, 0.0, churn.z));
        surface.roughness = 1.0 - 0.4 * mud - 0.4 * puddle;
        surface.glow = 0.1 * puddle * scene.haze * sky_share();
    }
    if cover.r > 0.0 {
        let road = edged(cover.r, 0.6 * wander, from_eye);
        let pebbles = smoothstep(0.78, 0.84, noise(at * 7.0)) * legibility(0.12, from_eye);
        let verge = 0.72 + 0.28 * smoothstep(0.5, 0.95, cover.r);
        surface.albedo = mix(surface.albedo, ROAD * (verge * (0.92 + 0.16 * rough) * grain.b + 0.22 * pebbles), road);
    }
    let depth = mix(#{LEAST_DEPTH}.0, #{GREATEST_DEPTH}.0, cover.a);
    // The bank is damp.
    surface.albedo *= 1.0 - 0.3 * smoothstep(-0.2, 0.0, depth);
    if depth > 0.0 { surface = with_water(surface, at, depth); }
    return surface;
}
