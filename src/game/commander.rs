//! Sends commands in the player's name.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::array::Posting;
use super::formations::Formations;
use super::regiments::{RegimentListPlugin, Regiments};
use super::selected::Selection;
use super::{MapUnits, Notices, add_once};
use crate::scenario::Script;
use crate::sim::{Battlefield, Command, CommandQueue, Restarted, Space, Task, UnitId};

pub(super) struct CommanderPlugin;

impl Plugin for CommanderPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, RegimentListPlugin);
        add_once(app, super::undo::UndoPlugin);
        app.init_resource::<Notices>().init_resource::<Formations>();
        app.add_observer(|_: On<Restarted>, mut formations: ResMut<Formations>| formations.stop_fitting_armies());
    }
}

/// The player has sent units to form up.
#[derive(Event, Debug, Clone)]
pub(crate) struct Posted(pub Vec<UnitId>);

#[derive(SystemParam)]
pub(crate) struct Commander<'w, 's> {
    queue: ResMut<'w, CommandQueue>,
    pub selection: Res<'w, Selection>,
    pub battlefield: Res<'w, Battlefield>,
    pub units: MapUnits<'w, 's>,
    pub regiments: ResMut<'w, Regiments>,
    script: Option<ResMut<'w, Script>>,
    pub notices: ResMut<'w, Notices>,
    pub commands: Commands<'w, 's>,
}

impl Commander<'_, '_> {
    /// Sends a command that is in cells.
    pub fn send(&mut self, command: Command) {
        self.commands.trigger(super::undo::PlayerActs);
        self.queue.submit_in(Space::Cells, command);
    }

    /// By number.
    pub fn selected(&self) -> Vec<UnitId> {
        self.units.numbers(self.selection.units())
    }

    /// Gives an order, and takes its units out of the scenario's script.
    pub fn order(&mut self, units: Vec<UnitId>, task: Task, queue: bool) {
        if let Some(script) = &mut self.script {
            script.released.extend(&units);
        }
        if !units.is_empty() {
            self.send(Command::Order { units: units.into(), task, queue });
        }
    }

    /// Sends parties to form up.
    pub fn post(&mut self, postings: Vec<Posting>, queue: bool) {
        self.post_as(postings, queue, |posting| posting.plan.clone().into());
    }

    /// Gives each party a task made from its posting. Its regiments remember the formation.
    pub fn post_as(&mut self, postings: Vec<Posting>, queue: bool, task: impl Fn(&Posting) -> Task) {
        let array = self.regiments.next_array();
        let mut units = Vec::new();
        for posting in postings {
            let entry = &posting.party.entry;
            for &id in &posting.party.regiments {
                let regiment = self.regiments.get_mut(id);
                regiment.array = array;
                regiment.picture = entry.is_joint().then(|| entry.clone());
                if !entry.is_joint() {
                    regiment.shape = Some(entry.clone());
                }
            }
            posting.note.into_iter().for_each(|note| self.notices.post(note));
            units.extend(&posting.party.units);
            self.order(posting.party.units.clone(), task(&posting), queue);
        }
        if !units.is_empty() && !queue {
            self.commands.trigger(Posted(units));
        }
    }
}
