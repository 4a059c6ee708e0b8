//! The list of the commands that have been applied, which is all that a recording needs.

use bevy::prelude::*;

use super::{Command, Core};

/// While this resource exists, each command that is applied is noted in it with its tick.
#[derive(Resource, Debug, Default)]
pub(crate) struct Journal(pub Vec<(u32, Command)>);

pub(super) fn note(world: &mut World, command: impl FnOnce() -> Command) {
    let tick = Core::state_of(world).tick;
    if let Some(mut journal) = world.get_resource_mut::<Journal>() {
        journal.0.push((tick, command()));
    }
}
