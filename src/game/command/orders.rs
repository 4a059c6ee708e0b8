//! The player's orders: from gestures and keys to commands.

use bevy::prelude::*;

use super::commander::Commander;
use super::intent::Intent;
use super::marks::Ordered;
use super::reform::Reform;
use crate::battle::ATTACK;
use crate::game::add_once;
use crate::game::input::{Action, Gesture, Press, Tool};
use crate::game::selection::finder::Finder;
use crate::game::view::sight::{Sight, View};
use crate::sim::{Approach, Task};

/// Followers keep within this many metres of a friend, and so many more for the root of their number.
const FOLLOW_METRES: f32 = 2.0;
const FOLLOW_METRES_PER_ROOT: f32 = 1.2;

/// Sends the [`Selection`](crate::game::Selection) where the player points, and shows its places and queued orders on the ground.
#[derive(Debug, Default)]
pub struct OrdersPlugin;

impl Plugin for OrdersPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, crate::game::input::InputPlugin);
        add_once(app, super::commander::CommanderPlugin);
        app.add_plugins(super::marks::OrderMarksPlugin);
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
    finder: Finder,
    mut tool: ResMut<Tool>,
    mut commander: Commander,
) {
    // As in most games, the order button first puts down a tool.
    if gesture.action == Action::Order || gesture.tool.gives_an_order() {
        *tool = Tool::Select;
    }
    if let Some(intent) = Intent::of(&gesture, &sight, &finder, &commander.selection) {
        send(&mut commander, &sight, &intent, gesture.modifiers.add, gesture.tool);
    }
}

fn order_at(order: On<OrderAt>, sight: Sight, mut commander: Commander) {
    let intent = Intent::Point { to: commander.battlefield.grid().bounds().nearest_point(order.to), facing: None };
    send(&mut commander, &sight, &intent, order.queue, Tool::Select);
}

fn send(commander: &mut Commander, sight: &Sight, intent: &Intent, queue: bool, tool: Tool) {
    let units = commander.selected();
    if units.is_empty() {
        return;
    }
    let up = sight.view().as_ref().map_or(Vec2::NEG_Y, View::up);
    let marked = match *intent {
        Intent::Point { to, .. } | Intent::Charge(_, to) => to,
        Intent::Line(ref line) => line[line.len() / 2],
        Intent::Follow(other) | Intent::Fight(other) => {
            let within = FOLLOW_METRES + FOLLOW_METRES_PER_ROOT * ((units.len() - 1) as f32).sqrt();
            let approach = Approach::to(other);
            let approach =
                if matches!(intent, Intent::Fight(_)) { approach.tagged(ATTACK) } else { approach.within(within) };
            commander.order(units.clone(), approach.into(), queue);
            commander.units.state().unit(other).map_or(Vec2::ZERO, |other| other.body.position())
        }
    };
    commander.commands.trigger(Ordered(marked));
    if let Some(mut deployment) = intent.deployment(up) {
        deployment.patrols = tool == Tool::Patrol;
        let attacks = tool == Tool::Attack || matches!(intent, Intent::Charge(..));
        commander.deploy(units, if attacks { deployment.tagged(ATTACK) } else { deployment }, queue);
    }
}

fn order_by_key(press: On<Press>, mut tool: ResMut<Tool>, mut commander: Commander) {
    match press.action {
        Action::Stop => commander.order(commander.selected(), Task::Stop, press.modifiers.add),
        Action::Hold => commander.order(commander.selected(), Task::Hold, press.modifiers.add),
        Action::Use(picked) if picked.gives_an_order() => *tool = picked,
        Action::NextFormation => commander.commands.queue(Reform::Next),
        _ => {}
    }
}
