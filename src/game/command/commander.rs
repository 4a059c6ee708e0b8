//! Sends commands in the player's name.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::player_order::PlayerCommand;
use crate::game::formations::list::Formations;
use crate::game::selection::list::Selection;
use crate::game::selection::tallies::TalliesPlugin;
use crate::game::view::shared::Shared;
use crate::game::{MapUnits, Notices, add_once};
use crate::scenario::Script;
use crate::sim::{Battlefield, Command, CommandQueue, Deployment, Refitted, Restarted, Task, UnitId, UnitQuery};

pub(in crate::game) struct CommanderPlugin;

impl Plugin for CommanderPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, TalliesPlugin);
        add_once(app, super::undo::UndoPlugin);
        #[cfg(feature = "network")]
        app.add_plugins(super::network::plugin);
        app.init_resource::<Notices>().init_resource::<Formations>();
        app.add_systems(PostUpdate, |mut changes: MessageReader<Refitted>, mut notices: ResMut<Notices>| {
            changes.read().for_each(|change| notices.post(&change.note));
        });
        app.add_observer(|_: On<Restarted>, mut formations: ResMut<Formations>| formations.stop_fitting_armies());
    }
}

/// The player has sent units to form up.
#[derive(Event, Debug, Clone)]
pub(crate) struct Posted(pub Vec<UnitId>);

#[derive(SystemParam)]
pub(crate) struct Commander<'w, 's> {
    query: UnitQuery<'w, 's>,
    pub selection: Res<'w, Selection>,
    pub battlefield: Res<'w, Battlefield>,
    pub units: MapUnits<'w, 's>,
    script: Option<ResMut<'w, Script>>,
    shared: Option<Res<'w, Shared>>,
    pub notices: ResMut<'w, Notices>,
    pub commands: Commands<'w, 's>,
}

/// Lets a game's observers see a command, and queues what they leave of it.
fn deliver(world: &mut World, command: Command) {
    let mut event = PlayerCommand { command, is_cancelled: false };
    world.trigger_ref(&mut event);
    world.flush();
    if !event.is_cancelled {
        world.trigger(super::undo::PlayerActs);
        world.flush();
        #[cfg(feature = "network")]
        if super::network::forward(world, &event.command) {
            return;
        }
        world.resource_mut::<CommandQueue>().send(event.command);
    }
}

impl Commander<'_, '_> {
    /// Sends a command that is in cells.
    pub fn send(&mut self, command: Command) {
        self.send_in_world(self.battlefield.frame().command_to_world(command));
    }

    fn send_in_world(&mut self, command: Command) {
        let command = self.query.by_number(command);
        self.commands.queue(|world: &mut World| deliver(world, command));
    }

    /// Gives some units one order, in the world's units.
    pub(super) fn order(&mut self, units: Vec<UnitId>, task: Task, queue: bool) {
        if self.take_over(&units) {
            self.send_in_world(Command::Order { units: units.into(), task, queue });
        }
    }

    /// Sends some units to form up by regiments, in the world's units.
    pub(super) fn deploy(&mut self, units: Vec<UnitId>, deployment: Deployment, queue: bool) {
        if self.take_over(&units) {
            self.send_in_world(Command::Deploy { units: units.clone().into(), deployment, queue });
            if !queue {
                self.commands.trigger(Posted(units));
            }
        }
    }

    /// Takes some units out of the scenario's script. Tells whether there are any.
    fn take_over(&mut self, units: &[UnitId]) -> bool {
        // In a game of two the script has to do the same at both ends.
        if let Some(script) = self.script.as_mut().filter(|_| self.shared.is_none()) {
            script.released.extend(units);
        }
        !units.is_empty()
    }
}
