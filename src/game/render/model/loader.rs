//! Loads a [`UnitModel`] through Bevy's asset server.

use std::collections::BTreeMap;
use std::path::Path;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;

use super::bake::UnitModel;
use super::clips::UnitModelSettings;
use super::document::path_in;
use super::file::with_neighbours;

/// It claims no extension, so it is chosen by the handle's type alone, and a glTF scene still goes to Bevy's loader.
#[derive(TypePath)]
pub(crate) struct UnitModelLoader;

impl AssetLoader for UnitModelLoader {
    type Asset = UnitModel;
    type Settings = UnitModelSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &UnitModelSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<UnitModel> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let mut neighbours = BTreeMap::new();
        with_neighbours(&bytes, |uri| neighbours.insert(uri.to_owned(), Vec::new()).unwrap_or_default())?;
        for (uri, content) in &mut neighbours {
            let path = context.path().resolve_embed_str(&path_in(uri))?;
            *content = context.read_asset_bytes(path).await?;
        }
        let whole = with_neighbours(&bytes, |uri| neighbours[uri].clone())?.unwrap_or(bytes);
        Ok(UnitModel::bake(&whole, Path::new(""), settings, None)?)
    }
}
