//! A game's own resources that are part of the exact state, and so are saved, restored and hashed with it.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The bytes of each such resource that is not at its default, by name.
pub(super) type SavedStates = BTreeMap<String, Vec<u8>>;

/// Adds [`SavedStateApp::init_saved_state`] to `App`.
pub trait SavedStateApp {
    /// Makes a resource part of the exact state, under a name that no other has.
    ///
    /// A [`Checkpoint`](super::Checkpoint) keeps it, and [`checksum`](super::checksum) covers it. It goes back to its
    /// default with a new game, or a checkpoint whose copy cannot be read. Change it only in [`Tick`](super::Tick), and
    /// name units in it by their numbers.
    fn init_saved_state<R: Resource + Default + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self;
}

impl SavedStateApp for App {
    fn init_saved_state<R: Resource + Default + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        let write = |world: &World| {
            let bytes = postcard::to_allocvec(world.get_resource::<R>()?).ok();
            bytes.filter(|bytes| Some(bytes) != postcard::to_allocvec(&R::default()).ok().as_ref())
        };
        let read = |world: &mut World, bytes: Option<&[u8]>| {
            world.insert_resource::<R>(bytes.and_then(|bytes| postcard::from_bytes(bytes).ok()).unwrap_or_default());
        };
        self.world_mut().get_resource_or_init::<Codecs>().0.insert(name, Codec { write, read });
        self.init_resource::<R>()
    }
}

#[derive(Clone, Copy)]
struct Codec {
    write: fn(&World) -> Option<Vec<u8>>,
    read: fn(&mut World, Option<&[u8]>),
}

#[derive(Resource, Default, Clone)]
struct Codecs(BTreeMap<&'static str, Codec>);

pub(super) fn capture(world: &World) -> SavedStates {
    let codecs = world.get_resource::<Codecs>().into_iter().flat_map(|codecs| &codecs.0);
    codecs.filter_map(|(&name, codec)| Some((name.into(), (codec.write)(world)?))).collect()
}

pub(super) fn restore(world: &mut World, saved: &SavedStates) {
    for (name, codec) in world.get_resource::<Codecs>().cloned().unwrap_or_default().0 {
        (codec.read)(world, saved.get(name).map(Vec::as_slice));
    }
}

/// Mixes them into a hash of the rest of the state.
pub(super) fn hash(rest: u64, saved: &SavedStates) -> u64 {
    saved.values().fold(rest, |hash, bytes| xxhash_rust::xxh3::xxh3_64_with_seed(bytes, hash))
}
