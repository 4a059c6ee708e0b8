//! Sends commands in the player's name.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::Notices;
use super::formations::shortened_to_fit;
use super::selection::Selection;
use crate::files::Result;
use crate::formation::Formation;
use crate::math;
use crate::scenario::Script;
use crate::sim::{self, Battlefield, Body, Command, CommandQueue, Move, Roster, Task, Unit, UnitId};

/// The player has sent units to a point.
#[derive(Event, Debug, Clone, Copy)]
pub(crate) struct Ordered(pub Vec2);

/// Sends commands in the player's name.
#[derive(SystemParam)]
pub(crate) struct Commander<'w, 's> {
    pub queue: ResMut<'w, CommandQueue>,
    pub selection: Res<'w, Selection>,
    pub field: Res<'w, Battlefield>,
    pub units: Query<'w, 's, (Entity, &'static UnitId, &'static Body, &'static Unit)>,
    script: Option<ResMut<'w, Script>>,
    notices: ResMut<'w, Notices>,
    pub commands: Commands<'w, 's>,
}

impl Commander<'_, '_> {
    /// Gives an order, and takes its units out of the scenario's script.
    pub fn order(&mut self, units: Vec<Entity>, task: Task, queue: bool) {
        let ids: Vec<UnitId> = self.units.iter_many(&units).map(|(_, id, ..)| *id).collect();
        if let Some(script) = &mut self.script {
            script.released.extend(&ids);
        }
        if !ids.is_empty() {
            self.queue.send(Command::Order { units: ids.into(), task, queue });
        }
    }

    /// Adds units that the scenario's script leaves alone.
    pub fn recruit(&mut self, group: String, count: u32, at: Vec2) {
        self.commands.queue(move |world: &mut World| match recruit(world, group, count, at) {
            Ok(recruits) => release(world, &recruits),
            Err(error) => world.resource_mut::<Notices>().post(error),
        });
    }

    pub fn order_selection(&mut self, task: Task, queue: bool) {
        self.order(self.selection.units().to_vec(), task, queue);
    }

    pub fn send_selection(&mut self, plan: Move, queue: bool, patrols: bool) {
        let Some(radius) = self.units.iter_many(self.selection.units()).map(|(.., unit)| unit.radius).reduce(f32::max)
        else {
            return;
        };
        if let Formation::Blocks { step, scale, .. } = plan.formation
            && (step as f32 * scale) < 2.0 * radius
        {
            return self.notices.post("Held back: at this step and scale the units would crowd into each other.");
        }
        let plan = shortened_to_fit(plan, self.selection.units().len(), radius, self.field.grid().size());
        self.commands.trigger(Ordered(plan.to));
        let home = math::centroid(self.units.iter_many(self.selection.units()).map(|(_, _, body, _)| body.position));
        self.order_selection(if patrols { Task::Patrol(plan, vec![home]) } else { Task::Move(plan) }, queue);
    }
}

/// Spawns units at once, so that their numbers are known.
pub(super) fn recruit(world: &mut World, group: String, count: u32, at: Vec2) -> Result<Vec<UnitId>> {
    sim::apply_commands(world);
    let first = world.resource::<Roster>().entities.len() as u32;
    sim::apply_command(world, Command::Spawn { group, count, at })?;
    Ok((first..first + count).map(UnitId).collect())
}

/// Takes units out of the scenario's script.
pub(super) fn release(world: &mut World, ids: &[UnitId]) {
    if let Some(mut script) = world.get_resource_mut::<Script>() {
        script.released.extend(ids);
    }
}
