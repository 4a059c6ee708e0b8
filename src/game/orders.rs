//! The player's orders: from gestures and keys to commands.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::formations::{Entry, Formations, shortened_to_fit};
use super::input::{Action, Press, Stroke, Tool};
use super::reform::Reform;
use super::selection::Selection;
use super::view::{Sight, View};
use super::{Notices, add_once};
use crate::files::Result;
use crate::formation::Formation;
use crate::math;
use crate::scenario::Script;
use crate::sim::{self, Battlefield, Body, Command, CommandQueue, Move, Roster, Task, Unit, UnitId};

/// A drag of the order button shorter than this many pixels is a wobble, and sets no facing.
const WOBBLE_PIXELS: f32 = 14.0;
const CURVE_STEP_METRES: f32 = 0.5;

/// Sends the [`Selection`] where the player points, and shows its places and queued orders on the ground.
#[derive(Debug, Default)]
pub struct OrdersPlugin;

impl Plugin for OrdersPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, super::input::InputPlugin);
        app.init_resource::<Selection>().init_resource::<Formations>().init_resource::<Notices>();
        app.add_plugins(super::order_marks::OrderMarksPlugin);
        app.add_observer(order_by_stroke).add_observer(order_by_key).add_observer(order_at);
    }
}

/// Sends the selection to a point of the map, as a click there would.
#[derive(Event, Debug, Clone, Copy)]
pub(crate) struct OrderAt {
    pub to: Vec2,
    pub queue: bool,
}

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
    commands: Commands<'w, 's>,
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

    fn order_selection(&mut self, task: Task, queue: bool) {
        self.order(self.selection.units().to_vec(), task, queue);
    }

    fn send_selection(&mut self, plan: Move, queue: bool, patrols: bool) {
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

/// The move that a stroke would give if it ended now.
pub(crate) fn plan_of_stroke(stroke: &Stroke, sight: &Sight, entry: &Entry, field: &Battlefield) -> Option<Move> {
    let view = sight.view()?;
    let plan = entry.plan(field.clamp(sight.pick(stroke.from())?), view.up());
    if stroke.trail.iter().all(|pixel| pixel.distance(stroke.from()) < WOBBLE_PIXELS) {
        return Some(plan);
    }
    if stroke.modifiers.freehand {
        let mut curve: Vec<Vec2> = stroke.trail.iter().map(|&pixel| field.clamp(view.ground(pixel))).collect();
        curve.dedup_by(|point, kept| point.distance(*kept) < CURVE_STEP_METRES);
        // The line is stored as a formation, so it is turned to face to the left of the way it was drawn.
        let (centre, facing) =
            (math::centroid(curve.iter().copied()), -(curve[curve.len() - 1] - curve[0]).perp().normalize_or(Vec2::Y));
        let to_local = math::rotation_between(facing, Vec2::NEG_Y);
        let formation = Formation::Curve(curve.iter().map(|&point| to_local.rotate(point - centre)).collect());
        return Some(Move {
            to: centre,
            formation,
            facing: Some(math::direction_to_bearing(facing)),
            tint: false,
            ..plan
        });
    }
    let dragged = stroke.from().distance(stroke.to()) >= WOBBLE_PIXELS;
    Some(if dragged {
        plan.facing(math::direction_to_bearing(view.ground(stroke.to()) - view.ground(stroke.from())))
    } else {
        plan
    })
}

fn order_by_stroke(
    stroke: On<Stroke>,
    sight: Sight,
    formations: Res<Formations>,
    mut tool: ResMut<Tool>,
    mut commander: Commander,
) {
    let patrols = stroke.uses(Tool::Patrol);
    if stroke.action != Action::Order && !patrols {
        return;
    }
    // As in most games, the order button first puts down a tool.
    if (std::mem::take(&mut *tool) == Tool::Select || patrols)
        && let Some(plan) = plan_of_stroke(&stroke, &sight, formations.current(), &commander.field)
    {
        commander.send_selection(plan, stroke.modifiers.add, patrols);
    }
}

fn order_at(order: On<OrderAt>, sight: Sight, formations: Res<Formations>, mut commander: Commander) {
    let plan =
        formations.current().plan(commander.field.clamp(order.to), sight.view().as_ref().map_or(Vec2::NEG_Y, View::up));
    commander.send_selection(plan, order.queue, false);
}

fn order_by_key(
    press: On<Press>,
    mut formations: ResMut<Formations>,
    mut tool: ResMut<Tool>,
    mut commander: Commander,
) {
    match press.action {
        Action::Stop => commander.order_selection(Task::Stop, press.modifiers.add),
        Action::Hold => commander.order_selection(Task::Hold, press.modifiers.add),
        Action::Use(Tool::Patrol) => *tool = Tool::Patrol,
        Action::NextFormation => {
            formations.chosen = (formations.chosen + 1) % formations.entries.len();
            commander.commands.queue(Reform::WhereTheyStand);
        }
        _ => {}
    }
}
