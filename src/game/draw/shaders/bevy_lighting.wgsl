// Bevy's own lights, shadows, fog, exposure and tone mapping, through the functions that `StandardMaterial` calls.

#import bevy_pbr::{
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::{lights, view},
    pbr_functions::{apply_pbr_lighting, calculate_view, main_pass_post_lighting_processing},
    pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT, pbr_input_new},
}

// The ambient light of a day, once it is exposed.
const DAY_AMBIENT = 1.0;

fn to_clip(point: vec3f) -> vec4f {
    return view.clip_from_world * (scene.world_from_map * vec4f(point, 1.0));
}

fn light_in_air() -> vec3f {
    var light = 0.45 * lights.ambient_color.rgb;
    for (var index = 0u; index < lights.n_directional_lights; index += 1u) {
        light += 0.22 * lights.directional_lights[index].color.rgb;
    }
    return light * view.exposure;
}

fn sky_share() -> vec3f {
    return min(light_in_air() / DAY_AMBIENT, vec3f(1.0));
}

fn input_at(from_eye: vec3f, pixel: vec4f) -> PbrInput {
    var input = pbr_input_new();
    input.frag_coord = pixel;
    input.world_position = scene.world_from_map * vec4f(scene.eye + from_eye, 1.0);
    input.is_orthographic = view.clip_from_view[3].w == 1.0;
    input.V = calculate_view(input.world_position, input.is_orthographic);
    input.flags = MESH_FLAGS_SHADOW_RECEIVER_BIT;
    input.material.flags |= STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    return input;
}

fn develop(color: vec3f, from_eye: vec3f, pixel: vec4f) -> vec4f {
    let hazed = mix(color, scene.haze, haze_share(from_eye));
    return main_pass_post_lighting_processing(input_at(from_eye, pixel), vec4f(hazed, 1.0));
}

fn shade(surface: Surface, pixel: vec4f) -> vec4f {
    var input = input_at(surface.from_eye, pixel);
    input.world_normal = normalize((scene.world_from_map * vec4f(surface.normal, 0.0)).xyz);
    input.N = input.world_normal;
    input.material.base_color = vec4f(surface.albedo, 1.0);
    input.material.perceptual_roughness = surface.roughness;
    input.material.metallic = surface.metallic;
    return develop(apply_pbr_lighting(input).rgb + surface.glow, surface.from_eye, pixel);
}
