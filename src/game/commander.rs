//! Sends commands in the player's name.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::formations::{shortened_to_fit, typical_radius};
use super::selection::Selection;
use super::{GameSystems, MapUnits, Notices};
use crate::formation::Formation;
use crate::math;
use crate::scenario::Script;
use crate::sim::{Battlefield, Command, CommandId, CommandQueue, Move, Space, Spawned, Task, UnitId};

/// A refused spawn is never heard of again, so only the latest so many are waited for.
const MAX_AWAITED_SPAWNS: usize = 16;

pub(super) struct CommanderPlugin;

impl Plugin for CommanderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<AwaitedSpawns>().init_resource::<Selection>().init_resource::<Notices>();
        app.add_systems(Update, welcome_recruits.before(GameSystems::Input));
    }
}

/// The units that the player has asked for, each lot with the order that it is to join.
#[derive(Resource, Default)]
struct AwaitedSpawns(Vec<(CommandId, Option<(Vec<Entity>, Move)>)>);

/// The player has sent units to a point.
#[derive(Event, Debug, Clone, Copy)]
pub(crate) struct Ordered(pub Vec2);

/// Sends commands in the player's name.
#[derive(SystemParam)]
pub(crate) struct Commander<'w, 's> {
    queue: ResMut<'w, CommandQueue>,
    pub selection: Res<'w, Selection>,
    pub battlefield: Res<'w, Battlefield>,
    pub units: MapUnits<'w, 's>,
    awaited: ResMut<'w, AwaitedSpawns>,
    script: Option<ResMut<'w, Script>>,
    pub notices: ResMut<'w, Notices>,
    pub commands: Commands<'w, 's>,
}

impl Commander<'_, '_> {
    /// Sends a command that is in cells.
    pub fn send(&mut self, command: Command) -> CommandId {
        self.queue.submit_in(Space::Cells, command)
    }

    /// Gives an order, and takes its units out of the scenario's script.
    pub fn order(&mut self, units: Vec<Entity>, task: Task, queue: bool) {
        let ids = self.release(&units);
        if !ids.is_empty() {
            self.send(Command::Order { units: ids.into(), task, queue });
        }
    }

    fn release(&mut self, units: &[Entity]) -> Vec<UnitId> {
        let ids: Vec<UnitId> = self.units.each(units).map(|unit| unit.id).collect();
        if let Some(script) = &mut self.script {
            script.released.extend(&ids);
        }
        ids
    }

    /// Adds units that the scenario's script leaves alone. Once they exist, they may join others in a move.
    pub fn recruit(&mut self, group: String, count: u32, at: Vec2, joins: Option<(Vec<Entity>, Move)>) {
        let id = self.send(Command::Spawn { group, count, at });
        self.awaited.0.insert(0, (id, joins));
        self.awaited.0.truncate(MAX_AWAITED_SPAWNS);
    }

    pub fn order_selection(&mut self, task: Task, queue: bool) {
        self.order(self.selection.units().to_vec(), task, queue);
    }

    pub fn send_selection(&mut self, plan: Move, queue: bool, patrols: bool) {
        let Some(radius) = typical_radius(self.units.each(self.selection.units())) else {
            return;
        };
        if let Formation::Blocks { step, scale, .. } = plan.formation
            && (step as f32 * scale) < 2.0 * radius
        {
            return self.notices.post("Held back: at this step and scale the units would crowd into each other.");
        }
        let plan = shortened_to_fit(plan, self.selection.units().len(), radius, self.battlefield.grid().size());
        self.commands.trigger(Ordered(plan.to));
        let home = math::centroid(self.units.each(self.selection.units()).map(|unit| unit.body.position));
        self.order_selection(if patrols { Task::Patrol(plan, vec![home]) } else { Task::Move(plan) }, queue);
    }
}

/// Takes new units out of the scenario's script, and gives the order that waited for them. A selection follows.
fn welcome_recruits(mut spawns: MessageReader<Spawned>, mut access: ParamSet<(Commander, ResMut<Selection>)>) {
    for spawned in spawns.read() {
        let mut commander = access.p0();
        let Some(index) = commander.awaited.0.iter().position(|(id, _)| *id == spawned.command) else { continue };
        commander.release(&spawned.units);
        let Some((mut units, plan)) = commander.awaited.0.remove(index).1 else { continue };
        units.extend(&spawned.units);
        commander.order(units.clone(), plan.into(), false);
        if !access.p1().units().is_empty() {
            access.p1().set(units);
        }
    }
}
