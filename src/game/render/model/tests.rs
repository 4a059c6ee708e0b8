use std::path::Path;

use base64::prelude::*;
use bevy::prelude::*;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::clips::words;
use super::document::Document;
use super::rig::Rig;
use super::{STEPS, UnitModel};

const SOLDIER: &[u8] = include_bytes!("../../../../assets/models/soldier.glb");

#[test]
fn strides_are_measured_from_the_planted_feet() {
    let soldier = UnitModel::bake(SOLDIER, Path::new(""), &default(), Some(1.0)).unwrap();
    for (cycle, speed) in soldier.cycles[1..].iter().zip([1.4, 4.0]) {
        assert!((cycle.stride / cycle.seconds / speed - 1.0).abs() < 0.03, "{cycle:?} is not {speed} m/s");
    }
}

#[test]
fn unusual_names_fall_back_to_the_calmest_clip_and_unknown_ones_are_listed() {
    let mut renamed = SOLDIER.to_vec();
    let at = renamed.windows(4).position(|word| word == b"Idle").unwrap();
    renamed[at..at + 4].copy_from_slice(b"Peer");
    assert_eq!(UnitModel::bake(&renamed, Path::new(""), &default(), None).unwrap().cycles[0].seconds, 3.0);
    let settings = super::UnitModelSettings { idle: Some("Nap".into()), ..default() };
    let error = UnitModel::bake(&renamed, Path::new(""), &settings, None).unwrap_err();
    assert!(error.to_string().contains("Peer, Walk, Run"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..default()
    })]

    #[test]
    fn a_damaged_model_is_baked_or_refused_with_a_reason(
        at in 0..SOLDIER.len(), digit in b'0'..=b'9', cut in any::<bool>(),
    ) {
        let mut bytes = SOLDIER.to_vec();
        let at = (at..bytes.len()).find(|&i| bytes[i].is_ascii_digit()).unwrap_or(at);
        if cut { bytes.truncate(at) } else { bytes[at] = digit }
        match UnitModel::bake(&bytes, Path::new(""), &default(), None) {
            Ok(model) => prop_assert!(!cut && model.scale.is_finite()),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}

/// A file with one red triangle that faces +z.
struct File(Value);

impl File {
    fn new() -> Self {
        let mut file = Self(json!({
            "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] } }],
            "accessors": [], "bufferViews": [], "buffers": [], "animations": [],
        }));
        let corners = file.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        file.with("meshes", json!([{ "primitives": [{ "attributes": { "POSITION": corners }, "material": 0 }] }]))
    }

    /// Sets the value at a path such as `nodes/0/scale`.
    fn with(mut self, path: &str, value: Value) -> Self {
        *path.split('/').fold(&mut self.0, |at, key| match key.parse::<usize>() {
            Ok(index) => &mut at[index],
            Err(_) => &mut at[key],
        }) = value;
        self
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.0[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let buffer = self.push("buffers", json!({ "byteLength": bytes.len(), "uri": uri(bytes) }));
        self.push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }))
    }

    fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        let view = self.view(bytemuck::cast_slice(numbers));
        let count = numbers.len() / kind.strip_prefix("VEC").map_or(1, |size| size.parse().unwrap());
        self.push("accessors", json!({ "bufferView": view, "componentType": 5126, "type": kind, "count": count }))
    }

    /// Adds a clip of two seconds for the first node.
    fn clip(mut self, name: &str, path: &str, interpolation: &str, kind: &str, values: &[f32]) -> Self {
        let sampler = json!({
            "input": self.floats("SCALAR", &[0.0, 2.0]), "output": self.floats(kind, values), "interpolation": interpolation,
        });
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": path } });
        self.push("animations", json!({ "name": name, "samplers": [sampler], "channels": [channel] }));
        self
    }

    fn rig(&self) -> Rig {
        Rig::read(&Document::parse(self.0.to_string().as_bytes(), Path::new("")).unwrap()).unwrap()
    }

    /// At a phase of the first clip, if there is one.
    fn triangles(&self, phase: f32) -> Vec<[Vec3; 3]> {
        let rig = self.rig();
        let pose = rig.pose(rig.clips.first(), phase);
        let parts = rig.levels[&0].iter();
        let corners: Vec<Vec3> =
            parts.flat_map(|part| part.indices.iter().map(|&i| part.vertices[i as usize].posed(&pose))).collect();
        corners.as_chunks().0.to_vec()
    }

    /// For each triangle, 1 if it faces +z and -1 if it faces away.
    fn facings(&self) -> Vec<f32> {
        self.triangles(0.0).iter().map(|&[a, b, c]| (b - a).cross(c - a).z.signum()).collect()
    }
}

fn uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

#[test]
fn only_the_default_scene_is_shown_whatever_else_the_file_holds() {
    let file = File::new()
        .with(
            "nodes",
            json!([{ "mesh": 0 }, { "children": [2] }, { "mesh": 0, "translation": [5, 0, 0], "camera": 0 }]),
        )
        .with("scenes", json!([{}, { "nodes": [0] }, { "nodes": [1] }]))
        .with("cameras", json!([{ "type": "orthographic" }]))
        .with("extensionsRequired", json!(["KHR_lights_punctual"]))
        .with("scene", json!(2));
    assert_eq!(file.triangles(0.0).iter().map(|corners| corners[0].x).collect::<Vec<_>>(), [5.0]);
    assert_eq!(file.with("scene", Value::Null).triangles(0.0), [[Vec3::ZERO, Vec3::X, Vec3::Y]]);
}

#[test]
fn triangles_face_outwards_in_strips_fans_and_mirrors_and_both_ways_if_asked() {
    for (mode, square) in [(5, [[0, 0], [1, 0], [0, 1], [1, 1]]), (6, [[0, 0], [1, 0], [1, 1], [0, 1]])] {
        let mut file = File::new().with("meshes/0/primitives/0/mode", json!(mode));
        let corners = file.floats("VEC3", square.map(|[x, y]| [x as f32, y as f32, 0.0]).as_flattened());
        assert_eq!(file.with("meshes/0/primitives/0/attributes/POSITION", json!(corners)).facings(), [1.0, 1.0]);
    }
    assert_eq!(File::new().with("nodes/0/scale", json!([-1, 1, 1])).facings(), [1.0]);
    assert_eq!(
        File::new().with("nodes/0/matrix", json!(Mat4::from_scale(vec3(1.0, 1.0, -1.0)).to_cols_array())).facings(),
        [-1.0]
    );
    assert_eq!(File::new().with("materials/0/doubleSided", json!(true)).facings(), [1.0, -1.0]);
}

#[test]
fn the_alpha_mode_decides_what_shows() {
    for (mode, alpha, cutoff, shows) in [
        ("OPAQUE", 0.0, 0.5, true),
        ("MASK", 0.3, 0.5, false),
        ("MASK", 0.3, 0.2, true),
        ("BLEND", 0.0, 0.5, false),
        ("BLEND", 0.1, 0.5, true),
    ] {
        let paint = json!({ "baseColorFactor": [0, 0, 1, alpha] });
        let mut file = File::new().with("nodes", json!([{ "mesh": 0, "children": [1] }, { "mesh": 1 }]));
        file.push("materials", json!({ "alphaMode": mode, "alphaCutoff": cutoff, "pbrMetallicRoughness": paint }));
        file.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 1 }] }));
        assert_eq!(file.triangles(0.0).len(), 1 + usize::from(shows), "{mode} at {alpha}");
    }
}

#[test]
fn a_texture_has_its_sampler_and_mipmaps_that_keep_its_brightness() {
    let checks = image::GrayImage::from_fn(4, 2, |x, y| [255 * ((x + y) % 2) as u8].into());
    let file = File::new()
        .with("images", json!([{ "uri": uri(&crate::files::encode_png(checks)) }]))
        .with("samplers", json!([{ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728 }]))
        .with("textures", json!([{ "source": 0, "sampler": 0 }]))
        .with("materials/0/pbrMetallicRoughness/baseColorTexture", json!({ "index": 0 }));
    let texture = file.rig().levels[&0][0].texture.clone().unwrap();
    assert_eq!(texture.sampler.address_mode_u, wgpu::AddressMode::ClampToEdge);
    assert_eq!(texture.sampler.address_mode_v, wgpu::AddressMode::MirrorRepeat);
    assert_eq!(texture.sampler.mag_filter, wgpu::FilterMode::Nearest);
    assert_eq!(texture.levels.iter().map(|level| level.dimensions()).collect::<Vec<_>>(), [(4, 2), (2, 1), (1, 1)]);
    assert!(texture.levels[2].get_pixel(0, 0)[0].abs_diff(188) <= 1);
}

#[test]
fn clips_follow_their_interpolation() {
    let moved = |interpolation, values: &[f32]| File::new().clip("a", "translation", interpolation, "VEC3", values);
    let straight = [0.0, 0.0, 0.0, 4.0, 0.0, 0.0];
    assert_eq!(moved("LINEAR", &straight).triangles(0.25)[0][0].x, 1.0);
    assert_eq!([0.9, 1.0].map(|phase| moved("STEP", &straight).triangles(phase)[0][0].x), [0.0, 4.0]);
    // It leaves at 3 m/s upwards and comes back as fast, so it peaks at 1.5 m.
    let thrown = [[0.0; 3], [0.0; 3], [0.0, 3.0, 0.0], [0.0, -3.0, 0.0], [0.0; 3], [0.0; 3]];
    assert!((moved("CUBICSPLINE", thrown.as_flattened()).triangles(0.5)[0][0].y - 1.5).abs() < 1e-5);
    let turn = [Quat::IDENTITY, Quat::from_rotation_z(3.0)].map(|rotation| rotation.to_array());
    let corner = File::new().clip("a", "rotation", "LINEAR", "VEC4", turn.as_flattened()).triangles(0.25)[0][1];
    assert!((corner.xy().to_angle() - 0.75).abs() < 1e-3);
}

#[test]
fn sparse_morph_targets_move_their_vertices() {
    let mut file = File::new();
    let sparse = json!({
        "count": 1,
        "indices": { "bufferView": file.view(&[2]), "componentType": 5121 },
        "values": { "bufferView": file.view(bytemuck::cast_slice(&[0.0_f32, 2.0, 0.0])) },
    });
    let shifts = file.push("accessors", json!({ "componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse }));
    let file = file
        .with("meshes/0/primitives/0/targets", json!([{}, { "POSITION": shifts }]))
        .with("meshes/0/weights", json!([0, 1]));
    assert_eq!(file.triangles(0.0), [[Vec3::ZERO, Vec3::X, 3.0 * Vec3::Y]]);
    let file = file.clip("a", "weights", "LINEAR", "SCALAR", &[1.0, 0.0, 1.0, 0.5]);
    assert_eq!(file.triangles(0.5)[0][2], 1.5 * Vec3::Y);
}

#[test]
fn clips_are_found_by_whole_words_and_a_lone_walk_stands_still() {
    assert_eq!(words("Rig|NPCFastRun_02"), ["rig", "npc", "fast", "run"]);
    let moves = |name: &str| {
        let file = File::new().clip(name, "scale", "LINEAR", "VEC3", &[1.0, 1.0, 1.0, 1.0, 2.0, 1.0]);
        let model = UnitModel::bake(file.0.to_string().as_bytes(), Path::new(""), &default(), None).unwrap();
        let of_top_corner = model.levels[0][0].frames.chunks(STEPS + 1).skip(2 * super::clips::CLIPS);
        of_top_corner.map(|frames| u8::from(frames[0] != frames[STEPS])).collect::<Vec<_>>()
    };
    assert_eq!(moves("Grunt|Die"), [0, 0, 0, 0, 1]);
    assert_eq!(moves("Walking"), [0, 1, 1, 0, 0]);
    assert_eq!(moves("Take 001"), [0, 1, 1, 0, 0]);
}

#[test]
fn an_integer_may_be_written_as_a_fraction_or_with_an_exponent() {
    let plain = File::new();
    let text = plain.0.to_string().replace("5126", "5.126e3").replace(":36", ":36.0").replace(":0", ":0.0");
    let written = File(serde_json::from_str(&text).unwrap());
    assert!(written.0["buffers"][0]["byteLength"].is_f64() && written.0["nodes"][0]["mesh"].is_f64());
    assert_eq!(written.triangles(0.0), plain.triangles(0.0));
}

#[test]
fn a_model_in_several_files_is_carried_as_one() {
    let folder = tempfile::tempdir().unwrap();
    let corners: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    std::fs::write(folder.path().join("my mesh.bin"), bytemuck::cast_slice(&corners)).unwrap();
    let file = File::new().with("buffers/0/uri", json!("my%20mesh.bin"));
    std::fs::write(folder.path().join("model.gltf"), file.0.to_string()).unwrap();
    let (carried, model) = super::ModelFile::load(&folder.path().join("model.gltf")).unwrap();
    drop(folder);
    assert_eq!(carried.bake().unwrap().levels[0][0].frames, model.levels[0][0].frames);
}

#[test]
fn a_model_that_stays_dense_on_the_finest_lattice_is_simplified_until_it_fits() {
    const TRIANGLES: u64 = 60_000;
    let numbers: Vec<f32> = (0..9 * TRIANGLES).map(|index| crate::math::chance(&[index])).collect();
    let mut file = File::new();
    let positions = file.floats("VEC3", &numbers);
    let file = file.with("meshes/0/primitives", json!([{ "attributes": { "POSITION": positions } }]));
    let model = UnitModel::bake(file.0.to_string().as_bytes(), Path::new(""), &default(), None).unwrap();
    assert!((10_000..=40_000).contains(&model.levels[0][0].vertices.len()));
}
