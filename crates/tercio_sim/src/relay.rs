//! Keeps the messages that a tick hears apart from those that frames hear.
//!
//! A reader's cursor cannot be rolled back. So nothing is ever left unread between two ticks: what one tick sends waits
//! in saved state, and all the systems of the next hear it, wherever they stand in it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Sends a [saved message](crate::SavedStateApp::add_saved_message) from a system in [`Tick`](crate::Tick).
///
/// Frames hear it when the tick is over, and `Tick` systems hear it in the next tick.
#[derive(Resource, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Outbox<M>(Vec<M>);

impl<M> Outbox<M> {
    /// Adds a message.
    pub fn write(&mut self, message: M) {
        self.0.push(message);
    }
}

impl<M> Default for Outbox<M> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The messages of the frames while a tick runs, and those of the ticks at any other time.
#[derive(Resource)]
struct Aside<M: Message>(Messages<M>);

#[derive(Clone, Copy)]
enum Step {
    BeginTick,
    EndTick,
    /// The game has gone to another state, so what its ticks have heard no longer counts.
    Forget,
    /// A tick has run with the frames' messages, and so there is nobody else to tell.
    Flush,
}

#[derive(Resource, Default)]
struct Relays {
    /// One for each type of message.
    relays: Vec<fn(&mut World, Step)>,
    is_in_tick: bool,
}

/// Adds a type of message.
pub(crate) fn add<M: Message + Clone>(app: &mut App) {
    if !app.world().contains_resource::<Aside<M>>() {
        app.add_message::<M>().insert_resource(Aside::<M>(default()));
        app.world_mut().get_resource_or_init::<Relays>().relays.push(relay::<M>);
    }
}

/// Sends a message to the frames alone.
pub(crate) fn tell_frames<M: Message>(world: &mut World, message: M) {
    if world.resource::<Relays>().is_in_tick {
        world.resource_mut::<Aside<M>>().0.write(message);
    } else {
        world.write_message(message);
    }
}

/// Gives readers the ticks' messages, until [`end_tick`].
pub(crate) fn begin_tick(world: &mut World) {
    take_step(world, Step::BeginTick);
    world.resource_mut::<Relays>().is_in_tick = true;
}

pub(crate) fn end_tick(world: &mut World) {
    take_step(world, Step::EndTick);
    world.resource_mut::<Relays>().is_in_tick = false;
}

pub(crate) fn forget(world: &mut World) {
    take_step(world, Step::Forget);
}

pub(crate) fn flush(world: &mut World) {
    take_step(world, Step::Flush);
}

fn take_step(world: &mut World, step: Step) {
    for relay in world.resource::<Relays>().relays.clone() {
        relay(world, step);
    }
}

fn relay<M: Message + Clone>(world: &mut World, step: Step) {
    let take_outbox =
        |world: &mut World| world.get_resource_mut::<Outbox<M>>().map(|mut outbox| std::mem::take(&mut outbox.0));
    match step {
        Step::BeginTick => {
            world.resource_mut::<Aside<M>>().0.update();
            swap::<M>(world);
            let waiting = take_outbox(world);
            world.write_message_batch(waiting.into_iter().flatten());
        }
        Step::EndTick => {
            swap::<M>(world);
            let sent = world.get_resource::<Outbox<M>>().map(|outbox| outbox.0.clone());
            world.write_message_batch(sent.into_iter().flatten());
        }
        Step::Forget => world.resource_mut::<Aside<M>>().0.clear(),
        Step::Flush => {
            let sent = take_outbox(world);
            world.write_message_batch(sent.into_iter().flatten());
        }
    }
}

fn swap<M: Message>(world: &mut World) {
    let mut held = std::mem::take(&mut world.resource_mut::<Aside<M>>().0);
    std::mem::swap(&mut held, &mut world.resource_mut::<Messages<M>>());
    world.resource_mut::<Aside<M>>().0 = held;
}
