//! Keeps an attack on a regiment aimed at it while it marches, by giving the order again.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::commander::Commander;
use crate::battle::{ATTACK, Battle};
use crate::engine::{Order, State};
use crate::sim::{Move, Restarted, TICKS_PER_SECOND, Task, UnitId};

const AIMING_TICKS: u32 = TICKS_PER_SECOND;
/// An order stands until its quarry has moved this many metres.
const SAME_PLACE_METRES: f32 = 6.0;

pub(super) struct PursuitPlugin;

impl Plugin for PursuitPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Pursuits>().add_systems(Update, aim_again);
        app.add_observer(|_: On<Restarted>, mut pursuits: ResMut<Pursuits>| pursuits.0.clear());
        app.add_observer(|pursuit: On<Pursuit>, mut pursuits: ResMut<Pursuits>| pursuits.0.push(pursuit.clone()));
    }
}

/// An attack that the player has sent against a regiment.
#[derive(Event, Debug, Clone, Serialize, Deserialize)]
pub(super) struct Pursuit {
    units: Vec<UnitId>,
    plan: Move,
    quarry: Vec<UnitId>,
    /// The quarry's centre and the tick, when the attack was last aimed.
    seen_at: Vec2,
    tick: u32,
}

impl Pursuit {
    /// The quarry is all of one enemy's group that share its order.
    pub fn new(state: &State, units: Vec<UnitId>, plan: Move, enemy: UnitId) -> Option<Self> {
        let enemy = state.units.get(enemy)?;
        let mut quarry = state.orders[enemy.assignment.order].members.clone();
        quarry.retain(|&unit| state.units.get(unit).is_some_and(|unit| unit.group == enemy.group));
        Some(Self { units, plan, seen_at: centre_of(state, &quarry)?, quarry, tick: state.tick })
    }
}

#[derive(Resource, Default)]
pub(super) struct Pursuits(pub Vec<Pursuit>);

fn aim_again(mut pursuits: ResMut<Pursuits>, battle: Option<Res<Battle>>, mut commander: Commander) {
    let Some(battle) = battle else { return pursuits.0.clear() };
    pursuits.0.retain_mut(|pursuit| {
        let state = commander.units.state();
        if state.tick.abs_diff(pursuit.tick) < AIMING_TICKS {
            return true;
        }
        pursuit.tick = state.tick;
        pursuit.units.retain(|&unit| attack_of(state, unit, &pursuit.plan).is_some());
        pursuit.quarry.retain(|&unit| !battle.is_running(unit));
        let order = pursuit.units.first().and_then(|&unit| attack_of(state, unit, &pursuit.plan));
        let Some((order, centre)) = order.zip(centre_of(state, &pursuit.quarry)) else { return false };
        let is_engaged = order.command.is_some_and(|command| battle.is_engaged(command));
        if !is_engaged && centre.distance(pursuit.seen_at) > SAME_PLACE_METRES {
            pursuit.plan.to = commander.battlefield.clamp(pursuit.plan.to + centre - pursuit.seen_at);
            pursuit.plan.facing = None;
            pursuit.seen_at = centre;
            commander.order(pursuit.units.clone(), Task::Move(pursuit.plan.clone()), false);
        }
        true
    });
}

/// `None` if none of them is left.
fn centre_of(state: &State, units: &[UnitId]) -> Option<Vec2> {
    let positions: Vec<Vec2> = units.iter().filter_map(|&unit| Some(state.units.get(unit)?.body.position)).collect();
    (!positions.is_empty()).then(|| positions.iter().sum::<Vec2>() / positions.len() as f32)
}

/// A unit's order, unless the player has since given or queued another.
fn attack_of<'a>(state: &'a State, unit: UnitId, plan: &Move) -> Option<&'a Order> {
    let order = &state.orders[state.units.get(unit)?.assignment.order];
    let is_same = order.task.tag() == ATTACK && order.task.plan()?.to == plan.to;
    let has_another = state.orders.queued.iter().any(|queued| queued.units.binary_search(&unit).is_ok());
    (is_same && !has_another).then_some(order)
}
