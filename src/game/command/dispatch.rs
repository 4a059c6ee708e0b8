//! The default handler: from a [`PlayerOrder`] that a game has heard to commands.

use bevy::prelude::*;

use super::commander::Commander;
use super::marks::Ordered;
use super::player_order::{OrderKind, PlayerOrder};
use super::regroup;
use crate::battle::ATTACK;
use crate::game::view::sight::{Sight, View};
use crate::math::direction_to_bearing;
use crate::sim::{Aim, Approach, Deployment, UnitId};

/// Followers keep within this many metres of a friend, and so many more for the root of their number.
const FOLLOW_METRES: f32 = 2.0;
const FOLLOW_METRES_PER_ROOT: f32 = 1.2;

impl Command for PlayerOrder {
    type Out = ();

    fn apply(self, world: &mut World) {
        if let Some(order) = hear(world, self) {
            _ = world.run_system_cached_with(carry_out, order);
        }
    }
}

/// Lets a game's observers change an order. `None` if it is for nobody, or one of them has cancelled it.
fn hear(world: &mut World, mut order: PlayerOrder) -> Option<PlayerOrder> {
    if order.units.is_empty() {
        return None;
    }
    world.trigger_ref(&mut order);
    world.flush();
    (!order.is_cancelled).then_some(order)
}

/// Gives an order to re-form, and returns the units that the caller is to re-form once the game has heard it.
pub(super) fn ask_to_reform(world: &mut World, units: Vec<Entity>) -> Vec<Entity> {
    let Some(mut order) = hear(world, PlayerOrder::new(units, OrderKind::Reform)) else { return Vec::new() };
    let granted = if order.kind == OrderKind::Reform { std::mem::take(&mut order.units) } else { Vec::new() };
    _ = world.run_system_cached_with(carry_out, order);
    granted
}

fn carry_out(In(mut order): In<PlayerOrder>, sight: Sight, mut commander: Commander) {
    if let Some(to) = order.to {
        let on_map = commander.battlefield.frame().point_to_map(to);
        commander.commands.trigger(Ordered(on_map));
    }
    for (units, task) in std::mem::take(&mut order.diverted) {
        commander.order(commander.units.numbers(&units), task, order.queued);
    }
    let units = commander.units.numbers(&order.units);
    if units.is_empty() {
        return;
    }
    let up = direction_to_bearing(sight.view().as_ref().map_or(Vec2::NEG_Y, View::up));
    let is_in_formation = |other| {
        commander.units.get(other).is_some_and(|other| commander.units.state().order_of(other).members().len() > 1)
    };
    let aim = match (&order.kind, order.clicked) {
        (OrderKind::Task(task), _) => return commander.order(units, task.clone(), order.queued),
        (OrderKind::Merge, _) => return regroup::merge(&mut commander, units),
        (OrderKind::Split, _) => return regroup::split(&mut commander, &units),
        (OrderKind::Reform, _) => Aim::Here,
        (OrderKind::Follow, Some(other)) => return follow(&mut commander, units, other, order.queued),
        (OrderKind::Attack, Some(enemy)) if is_in_formation(enemy) => Aim::Pursue(enemy.into()),
        (OrderKind::Attack, Some(enemy)) => {
            return commander.order(units, Approach::to(enemy).tagged(ATTACK).into(), order.queued);
        }
        _ if !order.line.is_empty() => Aim::Line(order.line),
        _ => match order.to {
            Some(to) => Aim::Point { to, facing: order.facing },
            None => return,
        },
    };
    let attacks = matches!(order.kind, OrderKind::Attack | OrderKind::AttackMove);
    let mut deployment = Deployment::from(aim).tagged(if attacks { ATTACK } else { 0 });
    deployment.up = up;
    deployment.patrols = order.kind == OrderKind::Patrol;
    commander.deploy(units, deployment, order.queued);
}

fn follow(commander: &mut Commander, units: Vec<UnitId>, other: Entity, queue: bool) {
    let metres = FOLLOW_METRES + FOLLOW_METRES_PER_ROOT * ((units.len() - 1) as f32).sqrt();
    let within = metres * commander.battlefield.frame().cell_size();
    commander.order(units, Approach::to(other).within(within).into(), queue);
}
