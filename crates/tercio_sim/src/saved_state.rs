//! A game's own resources, components and messages that are saved, restored and hashed with the simulation.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::relay::{self, Outbox};
use crate::resource_text;
use crate::saved_components::{Keepers, Owned, keep};
use crate::stand_ins::SavedTypes;
use tercio_core::error::{Context, Error, Result};

/// Lets an `App` save a game's own state with the simulation's.
pub trait SavedStateApp {
    /// Makes a resource part of the saved game, under a name that no other has.
    ///
    /// A [`Checkpoint`](crate::Checkpoint) keeps it by the names of its fields, and [`checksum`](crate::checksum) covers
    /// it. A field that it has gained since takes its value from the default. If it cannot be read even so, restoring
    /// fails with its name. It goes back to its default with a new game, or a save that does not have it.
    ///
    /// Change it only in [`Tick`](crate::Tick), name units in it by their numbers, and keep hash maps out of it.
    fn init_saved_state<R: Resource + Default + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self;

    /// Adds a message that rules send through an [`Outbox`]. One that a tick has yet to hear is saved and rolled back,
    /// under a name as for [`SavedStateApp::init_saved_state`].
    fn add_saved_message<M: Message + Clone + Serialize + DeserializeOwned>(&mut self, name: &'static str)
    -> &mut Self;

    /// Makes a component part of the saved game, under a name that no other has. It may be on units, links, buildings
    /// and the parents of buildings.
    ///
    /// A [`Checkpoint`](crate::Checkpoint) keeps it, and [`checksum`](crate::checksum) covers it. Restoring inserts it
    /// anew, on an entity that has been despawned since too, and removes it from those that did not have it. A save
    /// that does not have it leaves it alone. A field that it gains later needs `#[serde(default)]`.
    ///
    /// Change it only in [`Tick`](crate::Tick), name units in it by their numbers, and keep hash maps out of it.
    fn add_saved_component<C: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self;

    /// Has a unit, building or link that a rollback brings back get this component back too. It is for looks, such as
    /// a mesh or a sprite: it is cloned, not hashed, and not in a checkpoint's bytes.
    fn add_kept_component<C: Component + Clone>(&mut self) -> &mut Self;
}

impl SavedStateApp for App {
    fn init_saved_state<R: Resource + Default + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        let write = |world: &World| world.get_resource::<R>().map(resource_text::write);
        let read = |saved: &SavedStates, name: &str| -> Result<Insertion> {
            let resource: R = saved.read(name)?;
            Ok(Box::new(|world| world.insert_resource(resource)))
        };
        self.world_mut().get_resource_or_init::<Codecs>().0.insert(name, Codec { write, read });
        self.init_resource::<R>()
    }

    fn add_saved_message<M: Message + Clone + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        relay::add::<M>(self);
        self.init_saved_state::<Outbox<M>>(name)
    }

    fn add_saved_component<C: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self {
        let write = |world: &World| Some(resource_text::write(&Owned::gather(world, |entity| world.get::<C>(entity))));
        let read = |saved: &SavedStates, name: &str| -> Result<Insertion> {
            let Some(text) = saved.text.get(name) else { return Ok(Box::new(|_| {})) };
            let values: Owned<C> = ron::from_str(text).map_err(|error| Error::new(error.code))?;
            Ok(Box::new(|world| values.put_back(world)))
        };
        self.world_mut().get_resource_or_init::<Codecs>().0.insert(name, Codec { write, read });
        self.world_mut().get_resource_or_init::<SavedTypes>().add::<C>();
        self
    }

    fn add_kept_component<C: Component + Clone>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<Keepers>().0.push(keep::<C>);
        self
    }
}

/// The resources and components of a save, by name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SavedStates {
    /// In RON.
    pub text: BTreeMap<String, String>,
    /// In postcard, as saves of layout 3 had them. Only the game's own type can tell what the bytes mean.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub packed: BTreeMap<String, Vec<u8>>,
    /// Why a resource could not be written.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub faults: BTreeMap<String, String>,
}

impl SavedStates {
    pub(crate) fn of(world: &World) -> Self {
        let mut saved = world.get_resource::<Unclaimed>().map_or_else(Self::default, |unclaimed| unclaimed.0.clone());
        for (&name, codec) in world.get_resource::<Codecs>().into_iter().flat_map(|codecs| &codecs.0) {
            match (codec.write)(world) {
                Some(Ok(text)) => _ = saved.text.insert(name.into(), text),
                Some(Err(error)) => _ = saved.faults.insert(name.into(), error.to_string()),
                None => {}
            }
        }
        saved
    }

    /// Fails if any resource could not be written.
    pub fn check(&self) -> Result<()> {
        let fault = self.faults.first_key_value();
        fault.map_or(Ok(()), |(name, cause)| Err(cause).within(format!("the resource `{name}` cannot be saved")))
    }

    /// Reads every resource that a world saves, and returns what puts them all into it.
    pub(crate) fn prepare(&self, world: &World) -> Result<impl FnOnce(&mut World) + use<>> {
        self.check()?;
        let codecs = world.get_resource::<Codecs>().cloned().unwrap_or_default().0;
        let read = |(&name, codec): (&&str, &Codec)| {
            (codec.read)(self, name).within(format!("the saved resource `{name}` cannot be read"))
        };
        let insertions = codecs.iter().map(read).collect::<Result<Vec<_>>>()?;
        let unclaimed =
            Self { text: without(&self.text, &codecs), packed: without(&self.packed, &codecs), ..default() };
        Ok(move |world: &mut World| {
            insertions.into_iter().for_each(|insert| insert(world));
            world.insert_resource(Unclaimed(unclaimed));
        })
    }

    /// Mixes them into a hash of the rest of the state.
    pub(crate) fn hash(&self, rest: u64) -> u64 {
        self.text.values().fold(rest, |hash, text| xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), hash))
    }

    fn read<R: Default + Serialize + DeserializeOwned>(&self, name: &str) -> Result<R> {
        match (self.text.get(name).map(|text| resource_text::read(text)), self.packed.get(name)) {
            (None | Some(Err(_)), Some(bytes)) => match postcard::take_from_bytes(bytes) {
                Ok((resource, [])) => Ok(resource),
                _ => Err(Error::new("it was saved without the names of its fields, and its type has changed since")),
            },
            (Some(read), _) => read,
            (None, None) => Ok(R::default()),
        }
    }
}

fn without<T: Clone>(saved: &BTreeMap<String, T>, codecs: &BTreeMap<&str, Codec>) -> BTreeMap<String, T> {
    let unknown = saved.iter().filter(|(name, _)| !codecs.contains_key(name.as_str()));
    unknown.map(|(name, value)| (name.clone(), value.clone())).collect()
}

type Insertion = Box<dyn FnOnce(&mut World)>;

#[derive(Clone, Copy)]
struct Codec {
    write: fn(&World) -> Option<Result<String>>,
    read: fn(&SavedStates, &str) -> Result<Insertion>,
}

#[derive(Resource, Default, Clone)]
struct Codecs(BTreeMap<&'static str, Codec>);

/// The resources of the last save that this program has no type for. The next save carries them on.
#[derive(Resource)]
struct Unclaimed(SavedStates);
