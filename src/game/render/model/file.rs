//! A model's file with all that it refers to inside it, so that a saved game can carry it.

use std::path::{Path, PathBuf};

use base64::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::UnitModel;
use super::document::{fetch, split};
use crate::files::{Context, Result, read_bytes};

const COMPRESSION_LEVEL: u8 = 3;
const MAX_MIB: u64 = 1024;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ModelFile {
    /// Where it was dropped from, which is all that a save has of a model that is too large for it.
    pub path: String,
    /// The glTF, deflated and in Base64.
    pub data: Option<String>,
}

impl ModelFile {
    pub fn load(path: &Path) -> Result<(Self, UnitModel)> {
        let model = UnitModel::load(path)?;
        let bytes = read_bytes(path, MAX_MIB)?;
        // The model has been loaded, so nothing draws a file that is missing.
        let neighbour = |uri: &str| fetch(uri, path.parent().unwrap_or(path)).unwrap_or_default();
        let whole = with_neighbours(&bytes, neighbour).in_file(path)?.unwrap_or(bytes);
        let data = BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec(&whole, COMPRESSION_LEVEL));
        let path = std::path::absolute(path).unwrap_or(path.into()).to_string_lossy().into();
        Ok((Self { path, data: Some(data) }, model))
    }

    pub fn bake(&self) -> Result<UnitModel> {
        let path = PathBuf::from(&self.path);
        let Some(data) = &self.data else { return UnitModel::load(path) };
        let packed = BASE64_STANDARD.decode(data).in_file(&path)?;
        let bytes =
            miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, (MAX_MIB << 20) as usize).in_file(&path)?;
        UnitModel::bake(&bytes, Path::new(""), &Default::default(), None).in_file(&path)
    }
}

/// The model as JSON with its buffers and pictures embedded. `None` if it refers to no other file.
pub(super) fn with_neighbours(bytes: &[u8], mut neighbour: impl FnMut(&str) -> Vec<u8>) -> Result<Option<Vec<u8>>> {
    let (json, binary) = split(bytes)?;
    let mut root: Value = serde_json::from_slice(json).within("not a glTF 2.0 model")?;
    let mut has_neighbours = false;
    for key in ["buffers", "images"] {
        for part in
            root.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter(|part| part.is_object())
        {
            let content = match part["uri"].as_str() {
                Some(uri) if !uri.starts_with("data:") => {
                    has_neighbours = true;
                    neighbour(uri)
                }
                None if key == "buffers" => binary.unwrap_or_default().to_vec(),
                _ => continue,
            };
            part["uri"] = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(content)).into();
        }
    }
    Ok(has_neighbours.then(|| root.to_string().into_bytes()))
}
