//! What is kept between runs: bindings, the list of formations, and how things look.

use std::path::Path;

use bevy::prelude::*;
use leafwing_input_manager::prelude::InputMap;
use serde::{Deserialize, Serialize};

use super::folders::{Folders, unused};
use crate::files::{Context, Result, ensure, read_text, store, write_whole};
use crate::game::Notices;
use crate::game::camera::Rig;
use crate::game::draw::Quality;
use crate::game::formations::list::{Entry, Formations};
use crate::game::input::{Action, Binding};
use crate::game::view::interface::Interface;

const VERSION: u32 = 1;
const SAVE_EVERY_SECONDS: f32 = 1.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rebound {
    action: Action,
    to: Vec<Binding>,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    version: u32,
    /// Unset, it goes by the graphics adapter.
    quality: Option<Quality>,
    edge_scrolling: Option<bool>,
    interface_scale: Option<f32>,
    /// Only those that differ from the defaults.
    binding: Vec<Rebound>,
    formation: Vec<Entry>,
}

impl Settings {
    fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let settings: Self = toml::from_str(&text).map_err(|error| error.message().to_owned()).in_file(path)?;
        ensure!(
            settings.version == VERSION,
            "{}: it has version {}, and this release reads {VERSION}",
            path.display(),
            settings.version
        );
        Ok(settings)
    }

    fn write(&self, path: &Path) -> Result<()> {
        let text = toml::to_string(self).in_file(path)?;
        path.parent().map_or(Ok(()), store::create_dir_all).in_file(path)?;
        write_whole(path, |out| out.write_all(text.as_bytes()))
    }
}

#[derive(Resource)]
struct Kept {
    /// What the file holds. `None` if it must not be written.
    settings: Option<Settings>,
    /// The quality at the last look. Only a change made while playing is the player's choice.
    quality: Quality,
    seconds_since: f32,
}

/// The detail that the player has chosen, if any.
pub(in crate::game) fn saved_quality(folders: &Folders) -> Option<Quality> {
    Settings::read(&folders.settings_file).ok()?.quality
}

/// Loads the settings into an app that has the game's plugins, and saves them when they change.
pub(in crate::game) fn install(app: &mut App, folders: Folders, forced_quality: Option<Quality>) {
    let world = app.world_mut();
    let path = &folders.settings_file;
    let loaded = if store::exists(path) { Settings::read(path) } else { Ok(default()) };
    let loaded = loaded.map(Some).unwrap_or_else(|error| {
        let aside = unused(&path.with_extension("damaged.toml"));
        let moved = store::rename(path, &aside).is_ok();
        let outcome = if moved {
            format!("It was set aside as {}.", aside.display())
        } else {
            "Settings will not be saved.".into()
        };
        world.resource_mut::<Notices>().warn(format!("{error}. {outcome}"));
        moved.then(default)
    });
    let Settings { quality, edge_scrolling, interface_scale, binding, formation, .. } =
        loaded.clone().unwrap_or_default();
    if let Some(quality) = forced_quality.or(quality) {
        world.insert_resource(quality);
    }
    world.resource_mut::<Rig>().edge_scrolling = edge_scrolling.unwrap_or(true);
    world.resource_mut::<Interface>().set_scale(interface_scale.unwrap_or(1.0));
    for mut table in world.query::<&mut InputMap<Action>>().iter_mut(world) {
        binding.iter().for_each(|rebound| Binding::claim(rebound.action, &rebound.to, &mut table));
    }
    if !formation.is_empty() {
        world.insert_resource(Formations::from_saved(formation));
    }
    let settings = loaded.map(|_| current(world, quality));
    let quality = *world.resource::<Quality>();
    app.insert_resource(Kept { settings, quality, seconds_since: 0.0 })
        .insert_resource(folders)
        .add_systems(Last, save_changes);
}

fn current(world: &mut World, quality: Option<Quality>) -> Settings {
    let table = world.query::<&InputMap<Action>>().iter(world).next().cloned().unwrap_or_default();
    let defaults = Action::default_table();
    let changed = Action::all().filter(|action| table.get_buttonlike(action) != defaults.get_buttonlike(action));
    Settings {
        version: VERSION,
        quality,
        edge_scrolling: Some(world.resource::<Rig>().edge_scrolling),
        interface_scale: Some(world.resource::<Interface>().scale).filter(|&scale| scale != 1.0),
        binding: changed.map(|action| Rebound { action, to: Binding::all_of(action, &table) }).collect(),
        formation: world.resource::<Formations>().0.clone(),
    }
}

fn save_changes(world: &mut World) {
    let elapsed = world.resource::<Time<Real>>().delta_secs();
    let exiting = !world.resource::<Messages<AppExit>>().is_empty();
    world.resource_scope(|world, mut kept: Mut<Kept>| {
        kept.seconds_since += elapsed;
        if !(exiting || kept.seconds_since >= SAVE_EVERY_SECONDS) {
            return;
        }
        let Some(saved) = kept.settings.as_ref() else {
            return;
        };
        let quality = *world.resource::<Quality>();
        let now = current(world, Some(quality).filter(|&quality| quality != kept.quality).or(saved.quality));
        if now != *saved
            && let Err(error) = now.write(&world.resource::<Folders>().settings_file)
        {
            world.resource_mut::<Notices>().warn(error);
        }
        *kept = Kept { settings: Some(now), quality, seconds_since: 0.0 };
    });
}
