//! The player's orders: from gestures and keys to commands.

use bevy::prelude::*;

use super::commander::Commander;
use super::formations::Formations;
use super::input::{Action, Gesture, Press, Tool};
use super::order_gesture::plan_of_gesture;
use super::reform::Reform;
use super::selection::Selection;
use super::view::{Sight, View};
use super::{Notices, add_once};
use crate::sim::Task;

/// Sends the [`Selection`] where the player points, and shows its places and queued orders on the ground.
#[derive(Debug, Default)]
pub struct OrdersPlugin;

impl Plugin for OrdersPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, super::input::InputPlugin);
        add_once(app, super::commander::CommanderPlugin);
        app.init_resource::<Selection>().init_resource::<Formations>().init_resource::<Notices>();
        app.add_plugins(super::order_marks::OrderMarksPlugin);
        app.add_observer(order_by_gesture).add_observer(order_by_key).add_observer(order_at);
    }
}

/// Sends the selection to a point of the map, as a click there would.
#[derive(Event, Debug, Clone, Copy)]
pub(crate) struct OrderAt {
    pub to: Vec2,
    pub queue: bool,
}

fn order_by_gesture(
    gesture: On<Gesture>,
    sight: Sight,
    formations: Res<Formations>,
    mut tool: ResMut<Tool>,
    mut commander: Commander,
) {
    let patrols = gesture.uses(Tool::Patrol);
    if gesture.action != Action::Order && !patrols {
        return;
    }
    // As in most games, the order button first puts down a tool.
    if (std::mem::take(&mut *tool) == Tool::Select || patrols)
        && let Some(plan) = plan_of_gesture(&gesture, &sight, formations.current(), &commander.battlefield)
    {
        commander.send_selection(plan, gesture.modifiers.add, patrols);
    }
}

fn order_at(order: On<OrderAt>, sight: Sight, formations: Res<Formations>, mut commander: Commander) {
    let plan = formations
        .current()
        .plan(commander.battlefield.clamp(order.to), sight.view().as_ref().map_or(Vec2::NEG_Y, View::up));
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
