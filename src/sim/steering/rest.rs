//! Coming to rest. A sleeper costs nothing and cannot tremble.

use bevy::prelude::*;

use super::behaviours::Situation;
use super::{Notes, Steer};
use crate::sim::movement::{agent_of, faces_front};
use crate::sim::orders::Orders;
use crate::sim::{Army, Avoidance, Battlefield, Soldier, Task, UnitId};

/// Within this many metres a unit has reached its place, and within `EXACT` it steps onto it and may sleep.
pub(super) const REACHED: f32 = 0.12;
const EXACT: f32 = 0.004;
/// An idle unit that is pushed further than this stops giving way, and makes its way back like any traveller.
const CARRIED_OFF: f32 = 1.6;
/// So does one that has not got back in this time, since idle units do not make way for each other.
const SHUT_OUT_TICKS: u16 = 120;
const CALM_TICKS: u8 = 8;
const CONTENT_TICKS: u8 = 90;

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
pub(super) fn settle(soldier: &mut Soldier, situation: &Situation) -> bool {
    let order = situation.order;
    if matches!(order.task, Task::Drive(_)) {
        return false;
    }
    if situation.distance <= EXACT || soldier.duty.settled && !soldier.steer.sidestep.is_over() {
        soldier.steer.stuck_ticks = 0;
    }
    soldier.rest.nearly_ticks = match () {
        () if situation.distance > REACHED => 0,
        () if situation.distance > EXACT => soldier.rest.nearly_ticks.saturating_add(1),
        // Not at once, because two whose places overlap take turns to get onto them.
        () => soldier.rest.nearly_ticks.saturating_sub(1),
    };
    if situation.distance > REACHED {
        soldier.rest.calm_ticks = 0;
        let carried_off = situation.distance >= CARRIED_OFF + 2.0 * soldier.unit.radius;
        let shut_out = soldier.steer.stuck_ticks > SHUT_OUT_TICKS;
        soldier.duty.settled &= !(carried_off || shut_out) || soldier.steer.sidestep.retreating;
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
