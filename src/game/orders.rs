//! The player's orders: from gestures and keys to commands.

use bevy::prelude::*;

use super::add_once;
use super::aim::Aim;
use super::commander::Commander;
use super::finder::Finder;
use super::input::{Action, Gesture, Press, Tool};
use super::order_marks::Ordered;
use super::pursuit::{Pursuit, PursuitPlugin};
use super::reform::Reform;
use super::view::{Sight, View};
use crate::battle::ATTACK;
use crate::sim::{Approach, Move, Task};

/// Followers keep within this many metres of a friend, and so many more for the root of their number.
const FOLLOW_METRES: f32 = 2.0;
const FOLLOW_METRES_PER_ROOT: f32 = 1.2;

/// Sends the [`Selection`](super::Selection) where the player points, and shows its places and queued orders on the ground.
#[derive(Debug, Default)]
pub struct OrdersPlugin;

impl Plugin for OrdersPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, super::input::InputPlugin);
        add_once(app, super::commander::CommanderPlugin);
        app.add_plugins((super::order_marks::OrderMarksPlugin, PursuitPlugin));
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
    if let Some(aim) = Aim::of(&gesture, &sight, &finder, &commander.selection) {
        send(&mut commander, &sight, &aim, gesture.modifiers.add, gesture.tool);
    }
}

fn order_at(order: On<OrderAt>, sight: Sight, mut commander: Commander) {
    let aim = Aim::Point { to: commander.battlefield.clamp(order.to), facing: None };
    send(&mut commander, &sight, &aim, order.queue, Tool::Select);
}

fn send(commander: &mut Commander, sight: &Sight, aim: &Aim, queue: bool, tool: Tool) {
    let patrols = tool == Tool::Patrol;
    let units = commander.selected();
    if units.is_empty() {
        return;
    }
    let up = sight.view().as_ref().map_or(Vec2::NEG_Y, View::up);
    let postings = aim.postings(commander.units.state(), &commander.regiments, &units, queue, up);
    let marked = match *aim {
        Aim::Point { to, .. } | Aim::Charge(_, to) => to,
        Aim::Line(ref line) => line[line.len() / 2],
        Aim::Follow(other) | Aim::Fight(other) => {
            let within = FOLLOW_METRES + FOLLOW_METRES_PER_ROOT * ((units.len() - 1) as f32).sqrt();
            let approach = Approach::to(other);
            let approach = if matches!(aim, Aim::Fight(_)) { approach.tagged(ATTACK) } else { approach.within(within) };
            commander.order(units, approach.into(), queue);
            commander.units.state().units.get(other).map_or(Vec2::ZERO, |other| other.body.position)
        }
    };
    commander.commands.trigger(Ordered(marked));
    if let Aim::Charge(enemy, _) = *aim
        && !queue
    {
        for posting in &postings {
            let plan = posting.plan.clone().tagged(ATTACK);
            let pursuit = Pursuit::new(commander.units.state(), posting.party.units.clone(), plan, enemy);
            pursuit.into_iter().for_each(|pursuit| commander.commands.trigger(pursuit));
        }
    }
    commander.post_as(postings, queue, |posting| match posting.plan.clone() {
        // A patrol faces the way that it goes, on each of its legs.
        plan if patrols && posting.party.entry.artwork.is_none() => {
            Task::Patrol(Move { facing: None, ..plan }, vec![posting.party.centre])
        }
        plan if patrols => Task::Patrol(plan, vec![posting.party.centre]),
        plan if tool == Tool::Attack || matches!(aim, Aim::Charge(..)) => plan.tagged(ATTACK).into(),
        plan => plan.into(),
    });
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
