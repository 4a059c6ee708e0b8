//! From gestures and keys to the player's orders.

use bevy::prelude::*;

use super::intent::Intent;
use super::player_order::{OrderKind, PlayerOrder};
use super::reform::Reform;
use crate::game::add_once;
use crate::game::input::{Action, Gesture, Press, Tool};
use crate::game::selection::finder::Finder;
use crate::game::selection::list::Selection;
use crate::game::view::sight::Sight;
use crate::math::direction_to_bearing;
use crate::sim::{Battlefield, Task};

/// Sends the [`Selection`] where the player points, by way of a [`PlayerOrder`]. It shows the places and the queued
/// orders on the ground.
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
    (sight, finder): (Sight, Finder),
    selection: Res<Selection>,
    mut tool: ResMut<Tool>,
    mut commands: Commands,
) {
    // As in most games, the order button first puts down a tool.
    if gesture.action == Action::Order || gesture.tool.gives_an_order() {
        *tool = Tool::Select;
    }
    let Some((intent, clicked)) = Intent::of(&gesture, &sight, &finder, &selection) else { return };
    let kind = match (&intent, gesture.tool) {
        (Intent::Follow(_), _) => OrderKind::Follow,
        (Intent::Attack(_), _) => OrderKind::Attack,
        (_, Tool::Attack) => OrderKind::AttackMove,
        (_, Tool::Patrol) => OrderKind::Patrol,
        _ => OrderKind::Move,
    };
    let in_world = |point| finder.battlefield.frame().point_to_world(point);
    let mut order = PlayerOrder { clicked, queued: gesture.modifiers.add, ..PlayerOrder::new(selection.units(), kind) };
    match intent {
        Intent::Point { to, facing } => {
            order.to = Some(in_world(to));
            order.facing = facing.map(direction_to_bearing);
        }
        Intent::Line(line) => {
            order.to = Some(in_world(line[line.len() / 2]));
            order.line = line.into_iter().map(in_world).collect();
        }
        Intent::Follow(other) | Intent::Attack(other) => {
            order.to = finder.units.state().unit(other).map(|other| in_world(other.body.position()));
        }
    }
    commands.queue(order);
}

fn order_at(at: On<OrderAt>, selection: Res<Selection>, battlefield: Res<Battlefield>, mut commands: Commands) {
    let to = battlefield.frame().point_to_world(battlefield.grid().bounds().nearest_point(at.to));
    commands.queue(PlayerOrder { queued: at.queue, ..PlayerOrder::new(selection.units(), OrderKind::Move).to(to) });
}

fn order_by_key(press: On<Press>, selection: Res<Selection>, mut tool: ResMut<Tool>, mut commands: Commands) {
    let order = |task| PlayerOrder {
        queued: press.modifiers.add,
        ..PlayerOrder::new(selection.units(), OrderKind::Task(task))
    };
    match press.action {
        Action::Stop => commands.queue(order(Task::Stop)),
        Action::Hold => commands.queue(order(Task::Hold)),
        Action::Use(picked) if picked.gives_an_order() => *tool = picked,
        Action::NextFormation => commands.queue(Reform::Next),
        _ => {}
    }
}
