//! Reads a model's JSON into the `gltf` crate's types, which refuse some things that the format allows.

use gltf::json::Root;
use serde_json::{Value, json};

use crate::files::{Context, Error, Result, ensure};

/// The required extensions that are followed, or that change nothing drawn here. Each is the start of a name.
const HARMLESS: [&str; 7] = [
    "KHR_texture_transform",
    "KHR_mesh_quantization",
    "KHR_materials_",
    "KHR_lights_",
    "EXT_lights_",
    "EXT_texture_webp",
    "KHR_animation_pointer",
];

pub(super) fn parse(json: &[u8]) -> Result<Root> {
    let mut root: Value = serde_json::from_slice(json).within("not a glTF 2.0 model")?;
    let version = root["asset"]["version"].as_str().unwrap_or_default();
    ensure!(version.starts_with("2."), "not a glTF 2.0 model");
    let required = root["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.into_iter().find(|name| !HARMLESS.iter().any(|start| name.starts_with(start))) {
        return Err(Error::new(format!("it needs the extension {name}; export it without compression or extensions")));
    }
    make_integers(&mut root);
    root["extensions"] = Value::Null;
    root["cameras"] = json!([]);
    each(&mut root, "nodes").for_each(|node| node["extensions"] = Value::Null);
    each(&mut root, "scenes").filter(|scene| scene["nodes"].is_null()).for_each(|scene| scene["nodes"] = json!([]));
    for texture in each(&mut root, "textures").filter(|texture| texture["source"].is_null()) {
        texture["source"] =
            texture["extensions"]["EXT_texture_webp"]["source"].as_u64().unwrap_or(u32::MAX.into()).into();
    }
    each(&mut root, "materials").for_each(take_diffuse_as_base_color);
    // A channel with no node animates something else, such as a material.
    let channels = each(&mut root, "animations").filter_map(|animation| animation["channels"].as_array_mut());
    channels.for_each(|channels| channels.retain(|channel| !channel["target"]["node"].is_null()));
    serde_json::from_value(root).within("not a glTF 2.0 model")
}

/// The format lets an integer be written as `64.0` or `6.4e1`. A field for a fraction takes an integer as well.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(fields) => fields.values_mut().for_each(make_integers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| number == number as i64 as f64) {
                *value = (whole as i64).into();
            }
        }
    }
}

fn each<'a>(root: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    root.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter(|item| item.is_object())
}

/// Older exporters describe a surface by its diffuse colour and glossiness.
fn take_diffuse_as_base_color(material: &mut Value) {
    let Some(old) = material["extensions"].get("KHR_materials_pbrSpecularGlossiness") else { return };
    let factor = old.get("diffuseFactor").cloned().unwrap_or(json!([1, 1, 1, 1]));
    material["pbrMetallicRoughness"] = json!({ "baseColorFactor": factor, "baseColorTexture": old["diffuseTexture"] });
}
