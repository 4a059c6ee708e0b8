//! Coming to rest. A sleeper costs nothing and cannot tremble.

use bevy::prelude::*;

use super::behaviours::Situation;
use super::{Notes, Steer};
use crate::sim::movement::{agent_of, faces_front};
use crate::sim::orders::Orders;
use crate::sim::paths::Leg;
use crate::sim::{Army, Avoidance, Battlefield, Soldier, TICKS_PER_SECOND, Task, UnitId};

/// Within this many metres a unit has reached its place, and within `EXACT` it steps onto it and may sleep.
const REACHED: f32 = 0.12;
const EXACT: f32 = 0.004;
/// An idle unit that is pushed further than this stops giving way, and makes its way back like any traveller.
const CARRIED_OFF: f32 = 1.6;
const CALM_TICKS: u8 = 8;
const CONTENT_TICKS: u8 = 90;
/// A unit that has got nowhere for this long, under an order that has got nowhere either, stands where it is.
const GIVE_UP_TICKS: u32 = 15 * TICKS_PER_SECOND;
/// So does one that has backed away for this long inside a passage. Two whose places are past each other there
/// would push each other up and down it for ever.
const MAX_BACKING_TICKS: u32 = 30 * TICKS_PER_SECOND;

#[derive(Component, Debug, Clone, Copy)]
pub(crate) struct Rest {
    pub asleep: bool,
    calm_ticks: u8,
    /// How long it has been next to its place without getting onto it.
    nearly_ticks: u8,
    /// Its index in the last crowd step, if it took part.
    pub agent: u32,
}

impl Default for Rest {
    fn default() -> Self {
        Self { asleep: false, calm_ticks: 0, nearly_ticks: 0, agent: u32::MAX }
    }
}

impl Rest {
    /// A neighbour overlaps its place by a hair, and pressing on would only keep both awake.
    pub(super) fn is_content(&self) -> bool {
        self.nearly_ticks > CONTENT_TICKS
    }

    pub fn wake(&mut self) {
        (self.asleep, self.calm_ticks) = (false, 0);
    }
}

/// Notes arrival, and tells whether the unit is ready to sleep.
#[inline]
pub(super) fn settle(soldier: &mut Soldier, situation: &Situation, tick: u32) -> bool {
    let (order, stuck_ticks) = (situation.order, u32::from(soldier.steer.stuck_ticks));
    if matches!(order.task, Task::Drive(_)) {
        return false;
    }
    let stuck = stuck_ticks > GIVE_UP_TICKS && tick - order.last_headway_tick > GIVE_UP_TICKS / 2;
    let driven_out = u32::from(soldier.duty.backing_ticks) > MAX_BACKING_TICKS && !soldier.steer.sidestep.retreating;
    if situation.distance <= EXACT || soldier.duty.settled && !soldier.steer.sidestep.is_over() {
        soldier.steer.stuck_ticks = 0;
    } else if (stuck || driven_out) && situation.distance > REACHED {
        (soldier.duty.place.spot, soldier.duty.place.given_up) = (soldier.body.position, true);
        (soldier.pilot.leg, soldier.steer.stuck_ticks, soldier.duty.backing_ticks) = (Leg::Direct, 0, 0);
    }
    let nearly = (EXACT..=REACHED).contains(&situation.distance);
    soldier.rest.nearly_ticks = if nearly { soldier.rest.nearly_ticks.saturating_add(1) } else { 0 };
    if situation.distance > REACHED {
        soldier.rest.calm_ticks = 0;
        soldier.duty.settled &=
            situation.distance < CARRIED_OFF + 2.0 * soldier.unit.radius || soldier.steer.sidestep.retreating;
        return false;
    }
    soldier.duty.settled = true;
    let still = soldier.body.velocity.length_squared() < 0.05 * 0.05 && soldier.steer.sidestep.is_over();
    soldier.rest.calm_ticks = if still { soldier.rest.calm_ticks.saturating_add(1) } else { 0 };
    let needed = match () {
        () if situation.distance > EXACT => 3 * CALM_TICKS,
        () if matches!(order.task, Task::Hold) => 1,
        () => CALM_TICKS,
    };
    soldier.rest.calm_ticks >= needed && faces_front(soldier.body, order)
}

pub(super) fn wake_and_sleep(
    orders: Res<Orders>,
    mut field: ResMut<Battlefield>,
    mut avoidance: ResMut<Avoidance>,
    mut notes: ResMut<Notes>,
    mut army: Army,
) {
    avoidance.crowd.bumped().for_each(|id| notes.in_the_way.push(UnitId(id)));
    for id in notes.in_the_way.drain() {
        if army
            .get(id)
            .is_some_and(|soldier| soldier.unit.yields && !matches!(orders[soldier.duty.order].task, Task::Hold))
        {
            army.wake(id);
        }
    }
    crate::sim::movement::release(&mut army.roster, &mut avoidance, &mut field);
    for id in notes.drowsy.drain() {
        let Some(soldier) = army.get_mut(id).filter(|soldier| soldier.rest.calm_ticks > 0) else { continue };
        let (order, spot) = (&orders[soldier.duty.order], soldier.duty.place.spot);
        let position = if soldier.body.position.distance(spot) <= EXACT { spot } else { soldier.body.position };
        *soldier.body = crate::sim::Body::at(position, soldier.body.heading);
        *soldier.steer = Steer { stuck_ticks: soldier.steer.stuck_ticks, anchor: position, ..default() };
        *soldier.rest = Rest { asleep: true, nearly_ticks: soldier.rest.nearly_ticks, ..default() };
        let mut agent = agent_of(soldier.as_ref(), order);
        if !soldier.unit.yields || matches!(order.task, Task::Hold) {
            agent.mobility = 0.0;
            field.add_blocker(id, position, soldier.unit.radius);
        }
        avoidance.crowd.put_to_sleep(agent);
    }
}
