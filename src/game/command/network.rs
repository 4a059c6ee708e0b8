//! Sends the player's commands over the network, while there is one.

use bevy::prelude::*;

use crate::game::Notices;
use crate::game::view::players_units::PlayerTeam;
use crate::game::view::shared::Shared;
use crate::network::Network;
use crate::sim::{Command, Simulator};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, |network: Option<Res<Network>>, shared: Option<Res<Shared>>, mut commands: Commands| {
        match network {
            Some(network) if network.is_added() || shared.is_none() => {
                commands.insert_resource(PlayerTeam(network.team()));
                commands.insert_resource(Shared::default());
            }
            None if shared.is_some() => commands.remove_resource::<Shared>(),
            _ => {}
        }
    });
}

/// Takes a command that no observer has cancelled. `false` if the game is not one of two.
pub(super) fn forward(world: &mut World, command: &Command) -> bool {
    let send = |world: &mut World, mut network: Mut<Network>| network.send(Simulator::state_of(world), command.clone());
    let Some(sent) = world.try_resource_scope(send) else { return false };
    sent.unwrap_or_else(|error| world.resource_mut::<Notices>().post(format!("Not sent: {error}.")));
    true
}
